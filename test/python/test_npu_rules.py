"""The NPU rules keep the bits of random int8 and int16 graphs, also on what the others have made.

For a long run, set TOSA_RANDOM_GRAPHS to the number of graphs, and TOSA_RANDOM_SEED to the first.
"""

import os
import random
import re
from pathlib import Path

import numpy as np
import pytest

import tosa_ir
from int8_graphs import STEPS, int8_graph
from tosa_ir.bindings import verify
from tosa_ir.graph import editing
from tosa_passes.rewrite.attempt import Attempts, Change
from tosa_passes.rules.npu import PROPOSALS

FIRST = int(os.environ.get("TOSA_RANDOM_SEED", "0"))
SEEDS = range(FIRST, FIRST + int(os.environ.get("TOSA_RANDOM_GRAPHS", "150")))
FIRED = {}


def rewritten(seed):
    """Tries each rule once at each op, as a search does, and gives the names of those that fired."""
    names = list(STEPS)  # Each step comes first in turn.
    module, inputs = int8_graph(
        seed, [names[seed % len(names)], *random.Random(seed).sample(names, seed % 3)]
    )
    expected, fired = tosa_ir.evaluate(module, inputs), []
    with editing(module.operation) as graph, module.context:
        # An earlier rule takes places from a later one, so the order changes.
        for rule in PROPOSALS[:: (-1) ** (seed // len(names))]:
            attempts, nodes = (
                Attempts(graph),
                [node for node in graph.nodes() if isinstance(node, rule.kinds)],
            )
            outcomes = [attempts.attempt(rule, node) for node in nodes if not node.erased]
            fired += [rule.name] * any(isinstance(outcome, Change) for outcome in outcomes)
    verify(module.operation)
    warnings = []
    with tosa_ir.listening(warnings.append):
        results = tosa_ir.evaluate(module, inputs)
    assert not warnings, fired
    for old, new in zip(expected, results, strict=True):
        np.testing.assert_array_equal(new, old, err_msg=f"after {fired}", strict=True)
    return fired


@pytest.mark.parametrize("seed", SEEDS)
def test_the_bits_are_kept(seed):
    FIRED[seed] = rewritten(seed)


def test_every_rule_meets_a_graph():
    fired = {name for seed in SEEDS for name in (FIRED[seed] if seed in FIRED else rewritten(seed))}
    assert [rule.name for rule in PROPOSALS if rule.name not in fired] == []


def test_the_manual_lists_each_proposal_once():
    page = (Path(__file__).parents[2] / "docs/proposals.md").read_text()
    assert sorted(re.findall(r"^\| `(.*?)` \|", page, re.MULTILINE)) == sorted(
        rule.name for rule in PROPOSALS
    )
