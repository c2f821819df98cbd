"""Back ends for the tests of the search, which need no compiler."""

import math

import numpy as np
import pytest

import tosa_ir
from tosa_ir import TosaError
from tosa_ir.graph import Graph
from tosa_passes import Optimize, Price, Target, rule, run


def elements(node):
    return math.prod(node.output.sizes)


class Mock(Target):
    """Each op costs what `cost` says of it. `sram` and `size` are functions of the list of all ops."""

    name = "mock"

    def __init__(self, cost, sram=lambda _: 0, size=lambda _: 0, by_op=True):
        self.cost, self.sram, self.size, self.by_op = cost, sram, size, by_op
        self.calls = self.closings = 0

    def price(self, module):
        self.calls += 1
        module.operation.verify()
        nodes = [node for node in Graph(module.operation).nodes() if node.inputs and node.outputs]
        costs = {node.op: self.cost(node) for node in nodes}
        return Price(sum(costs.values()), self.sram(nodes), self.size(nodes), costs if self.by_op else {})

    def close(self):
        self.closings += 1


def slow_at(name):
    """A cost under which one kind of op is all that matters."""
    return lambda node: 1000 * elements(node) if node.name == name else 1


def refusing(name, otherwise=lambda _: 1):
    def cost(node):
        if node.name == name:
            raise TosaError("no such op here")
        return otherwise(node)

    return cost


def optimise(module, target, **options):
    """The report, once the module is known to give the same bits and to cost what the report says."""
    rng = np.random.default_rng(0)
    types = module.body.operations[0].type
    inputs = [rng.integers(-128, 128, type.shape, np.int8) for type in types.inputs]
    expected = tosa_ir.evaluate(module, inputs)
    (report,) = run(module, Optimize(target=target, **options))
    assert target.calls == report.target.trials and target.closings == 1
    assert module.body.operations[0].type == types
    np.testing.assert_equal(tosa_ir.evaluate(module, inputs), expected)
    assert target.price(module).cost == report.target.after.cost
    return report.target


@pytest.fixture(autouse=True)
def without_our_cures(monkeypatch):
    """They would leave these back ends nothing to refuse. A test file that imports this has it."""
    monkeypatch.setattr("tosa_passes.rules.cures.CURES", ())
    monkeypatch.setattr(
        "tosa_passes.rules.cures.tables.tables_of_bytes", rule("no.op")(lambda node, rw: None)
    )
