"""What runs on each Ethos-U: every sample goes through Vela and the emulator, as it is and after a search.

    npu_ops.py [--write] [PATTERN]

It prints the table of docs/npu-ops.md, or with --write puts it there. It exits 1 if Vela and `Target.lacks`
disagree on a sample.
"""

import argparse
import contextlib
import re
import sys
from pathlib import Path

import numpy as np

import tosa_passes
from npu_samples import SAMPLES, module_of
from tosa_ir import TosaError, evaluate
from tosa_ir.diagnostics import listening
from tosa_ir.graph import Graph
from tosa_ir.types import integer_range
from tosa_passes.targets.ethos_u.emulator import NotModelled
from tosa_passes.targets.lookup import find_target
from tosa_passes.targets.target import Miscompiled

NPUS = {"U55": "ethos-u55-128", "U65": "ethos-u65-256", "U85": "ethos-u85-256"}
PAGE = Path(__file__).parents[1] / "docs/npu-ops.md"
HEAD = f"| Op | Forms | {' | '.join(NPUS)} |\n|---|---|{'---|' * len(NPUS)}\n"
TRIALS = 12


class Disagreement(Exception):
    pass


def warm_target(name):
    """A target whose process outlives each search, as starting Vela takes longer than a sample does."""
    target = find_target(name)
    target.close = lambda: None
    return target


def compiles(target, module):
    try:
        target.price(module)
    except TosaError:
        return False
    return True


def inputs_for(module):
    """Over the whole range of each type, since a wrong bit may show only in large numbers."""
    rng, arguments = np.random.default_rng(0), next(Graph(module.operation).functions()).blocks[0].arguments
    ranges = [integer_range(x.element.bits, x.element.kind != "i") for x in arguments]
    return [
        rng.integers(*ends, x.sizes, endpoint=True).astype(x.element.dtype)
        for x, ends in zip(arguments, ranges)
    ]


def verdict(target, module):
    """What stands in the table for a module, which is changed if it needs a cure."""
    is_taken = compiles(target, module)
    if is_taken == any(map(target.lacks, target.ops_of(module))):
        raise Disagreement(f"Vela {'takes' if is_taken else 'refuses'} it, and lacks() says otherwise")
    inputs = inputs_for(module)
    expected = evaluate(module, inputs)

    def is_right():
        with contextlib.suppress(Miscompiled):
            return all(map(np.array_equal, target.run(module, [inputs])[0], expected))

    try:
        if is_taken and is_right():
            return "yes"
    except NotModelled:
        return "yes, not run"
    try:
        with listening(None):
            tosa_passes.run(module, tosa_passes.Optimize(target=target, trials=TRIALS))
    except TosaError:
        return "**no**"
    return "**wrong**" if not is_right() else "mended" if is_taken else "cured"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true")
    parser.add_argument("pattern", nargs="?", default="", help="only the samples whose op and form match")
    arguments = parser.parse_args()
    targets, table = [warm_target(name) for name in NPUS.values()], HEAD
    for op, forms in SAMPLES.items():
        rows = {}
        for form, build in forms.items():
            if re.search(arguments.pattern, f"{op} {form}"):
                try:
                    rows.setdefault(tuple(verdict(each, module_of(build)) for each in targets), []).append(
                        form
                    )
                except Disagreement as fault:
                    sys.exit(f"{op}, {form}: {fault}")
        for verdicts, alike in rows.items():
            table += f"| `{op}` | {'; '.join(alike)} | {' | '.join(verdicts)} |\n"
    if arguments.write:
        PAGE.write_text(re.sub(rf"{re.escape(HEAD)}(\|.*\n)*", table, PAGE.read_text()))
    else:
        print(table, end="")


if __name__ == "__main__":
    main()
