"""Every pass keeps the values of random graphs.

For a long run, set TOSA_RANDOM_GRAPHS to the number of graphs for each pipeline, and TOSA_RANDOM_SEED to the first.
"""

import os
import re

import pytest

import rule_graphs
import tosa_ir
from random_graphs import random_graph
from tosa_ir import ops
from tosa_ir.ops.emit import SPECS
from tosa_passes import PassError, check_numerics, run
from tosa_passes.driver.registry import OUR_PASSES

COUNT = int(os.environ.get("TOSA_RANDOM_GRAPHS", "30"))
FIRST = int(os.environ.get("TOSA_RANDOM_SEED", "0"))
# These need samples or a target, and have random graphs of their own.
WITH_OPTIONS = "tosa-quantize", "tosa-partition"
PIPELINES = [
    *(name for name in OUR_PASSES if name not in WITH_OPTIONS),
    *(f"tosa-optimize-layout{{{option}}}" for option in ("io=free", "swap-matmul=true", "exact=true")),
    "tosa-optimize-layout{io=free},tosa-optimize-layout{io=free swap-matmul=true}",
    "tosa-optimize,tosa-to-tensor",
]


# What the manual says that these passes refuse.
REFUSALS = re.compile("'tosa-legalize'|no operand or result has a known rank")


def graph_for(seed):
    """By turns, one with ops and types of every kind, and one that is dense in what rules match."""
    if seed % 3:
        text, inputs = random_graph(seed)
        return tosa_ir.load(text.encode(), name=f"seed {seed}"), inputs
    return rule_graphs.rule_graph(seed)


@pytest.mark.parametrize("pipeline", PIPELINES)
def test_the_pass_fires_and_values_are_kept(pipeline):
    first, unchecked, fired = FIRST + COUNT * PIPELINES.index(pipeline), [], 0
    for seed in range(first, first + COUNT):
        module, inputs = graph_for(seed)
        before = str(module)
        try:
            report = check_numerics(module, pipeline, inputs=inputs)
        except PassError as error:
            assert REFUSALS.search(str(error))
            continue
        if not report.passed:
            unchecked.append(str(report))
        run(module, pipeline)
        fired += str(module) != before
    assert fired
    assert len(unchecked) <= COUNT // 10, unchecked


@pytest.mark.parametrize("pipeline", ["tosa-optimize", "tosa-optimize{exact=true}"])
def test_rules_together_keep_values_and_finish_in_one_run(pipeline):
    assert (
        list(filter(None, [rule_graphs.fault(seed, pipeline) for seed in range(FIRST, FIRST + 2 * COUNT)]))
        == []
    )


def test_the_graphs_hold_every_op_that_a_pass_rewrites():
    found = {name for seed in range(400) for name in re.findall(r'"(\w+\.\w+)"\(', random_graph(seed)[0])}
    others = {"tosa.matmul", "tosa.gather", "tosa.cond_if", "tosa.while_loop", "func.call"}
    rewritten = {
        name for name, spec in SPECS.items() if issubclass(spec, ops.AnyOrder | ops.View | ops.Convolution)
    }
    assert rewritten | others <= found


def test_a_seed_gives_one_graph():
    assert random_graph(7)[0] == random_graph(7)[0] != random_graph(8)[0]


# In these, a value keeps an unknown size for the sake of a user that the first round removes.
@pytest.mark.parametrize("seed", [95, 152, 163, 451, 480, 502, 559, 945, *range(20)])
def test_optimize_is_never_worse_and_finishes_in_one_run(seed):
    module = tosa_ir.load(random_graph(seed)[0].encode())
    (report,) = run(module, "tosa-optimize")
    assert report.bytes_after <= report.bytes_before
    once = str(module)
    run(module, "tosa-optimize")
    assert str(module) == once
