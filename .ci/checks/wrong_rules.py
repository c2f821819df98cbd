"""check_rule refuses each of the shared rules that are subtly wrong; some only on a model that shows them."""

import runpy
import sys

import numpy as np
from common import SHARED, report

import tosa_ir
from tosa_passes import Rule, RuleError, check_rule

RANDOM = np.random.default_rng(0)
MODELS = {
    "pool-in-two": lambda b: b.max_pool2d(b.input([1, 8, 12, 2]), (4, 6)),
    "split-by-sixteen": lambda b: b.conv2d(b.input([1, 4, 4, 24]), RANDOM.standard_normal((8, 1, 1, 24))),
    "add-as-row": lambda b: b.input([2, 4, 4]) + RANDOM.standard_normal((1, 4, 1)),
}


def fault_in(rule: Rule) -> str | None:
    b = tosa_ir.Builder()
    models = [b.finish(MODELS[rule.name](b))] if rule.name in MODELS else []
    try:
        return check_rule(rule, models=models)
    except RuleError as error:
        return None if "changed" in error.message else str(error)


if __name__ == "__main__":
    found = runpy.run_path(str(SHARED / "edges/wrong_rules.py")).values()
    sys.exit(report({rule.name: fault_in(rule) for rule in found if isinstance(rule, Rule)}))
