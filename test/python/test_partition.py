"""--tosa-partition."""

import itertools
import json
import random
import zlib

import numpy as np
import pytest

import tosa_ir
import tosa_passes
from random_graphs import random_graph
from tosa_ir import Builder, TosaError, ops
from tosa_ir.graph import Graph, walk
from tosa_ir.graph.functions import name_of
from tosa_passes import Partition, Price, Target
from tosa_passes.transforms.partition.phases import phases_of

NO_CURES = tuple(Partition.parts())


class Lacking(Target):
    name = "npu"

    def __init__(self, refuses):
        self.refuses = refuses

    def lacks(self, op):
        return "it is refused" if self.refuses(op) else None

    def price(self, module):
        return Price(len(self.ops_of(module)))


class OnlyPrices(Target):
    name = "old"

    def price(self, module):
        if any(op.name == "tosa.sigmoid" for op in self.ops_of(module)):
            raise TosaError("no sigmoid")
        return Price(1)


def without(*names):
    return Lacking(lambda op: op.name.removeprefix("tosa.") in names)


def functions_of(module):
    return {name_of(function): function for function in Graph(module.operation).functions()}


def names_in(function):
    return [node.name.split(".")[1] for node in walk(function)[1:-1] if not isinstance(node, ops.Constant)]


def partitioned(module, target, **options):
    (report,) = tosa_passes.run(module, Partition(target=target, **options))
    return report


@pytest.mark.parametrize("seed", range(60))
def test_random_graphs_with_random_refusals(seed):
    text, inputs = random_graph(seed)
    module, share = tosa_ir.load(text.encode()), random.Random(seed).choice([2, 3, 6])
    target = Lacking(lambda op: zlib.crc32(f"{seed} {op.name} {op.location}".encode()) % share == 0)
    expected = tosa_ir.evaluate(module, inputs)
    placement = partitioned(module, target, transfer_cost=seed % 2, skip=NO_CURES).placement
    for found, wanted in zip(tosa_ir.evaluate(module, inputs), expected, strict=True):
        assert found.tobytes() == wanted.tobytes()

    functions, groups = functions_of(module), {group.name for group in placement.groups}
    assert not [
        node
        for name in groups
        for node in walk(functions[name])[1:-1]
        if not isinstance(node, ops.Constant) and target.lacks(node)
    ]
    left = 0
    for function in [function for name, function in functions.items() if name not in groups]:
        # For each op: the groups that it waits for through some op of the host, and those that it waits for at all.
        through_host, at_all, calls, last_effect = {}, {}, [], None
        for node in function.blocks[0].nodes()[:-1]:
            is_group = isinstance(node, ops.Call) and node.callee in groups
            sources = {value.producer for inner in walk(node) for value in inner.inputs}
            if not (is_group or node.is_pure):
                sources, last_effect = sources | {last_effect}, node
            sources &= at_all.keys()
            at_all[node] = set().union(*[at_all[source] for source in sources], sources & {*calls})
            through_host[node] = set().union(*[through_host[s] if s in calls else at_all[s] for s in sources])
            calls += [node] * is_group
            left += not (is_group or isinstance(node, ops.Constant))
        assert all(first in through_host[second] for first, second in itertools.combinations(calls, 2))
    assert left == len(placement.host)


def test_each_op_is_looked_at_once():
    asked = []
    phases = phases_of(
        range(30_000), lambda op: asked.append(op) or [op - 1, op // 2], set(range(0, 30_000, 3))
    )
    assert len(asked) == 30_000 and len(phases) == 20_000


def sandwich():
    b = Builder()
    weight = b.transpose(
        b.constant(np.random.default_rng(0).standard_normal((4, 3, 3, 4)), "f32"), (3, 1, 2, 0)
    )
    x = b.conv2d(b.input((1, 6, 6, 4)), weight, pad=1)
    return b.finish(b.abs(b.sigmoid(b.conv2d(b.sigmoid(x), weight, pad=1) + x)))


@pytest.mark.parametrize("target", [without("sigmoid"), OnlyPrices()])
def test_constants_go_with_their_users_and_a_small_group_stays(target):
    module = sandwich()
    report = partitioned(module, target, skip=NO_CURES)
    assert {name: names_in(function) for name, function in functions_of(module).items()} == {
        "main_group0": ["transpose", "conv2d"],
        "main_group1": ["transpose", "conv2d", "add"],
        "main": ["call", "sigmoid", "call", "sigmoid", "abs"],
    }
    assert "const" not in str(functions_of(module)["main"].op)
    host = json.loads(report.format_for("a.json"))["placement"]["host"]
    assert [op["op"] for op in host] == ["tosa.sigmoid", "tosa.sigmoid", "tosa.abs"]
    assert host[0]["reason"] in ("it is refused", "no sigmoid") and __file__ in host[0]["location"]
    assert "tosa.abs: its group is too small for its transfer" in str(report)


def test_what_can_be_cured_is():
    @tosa_passes.rule(ops.Sigmoid, exact=True)
    def by_tanh(op, rw):
        """sigmoid(x) -> (tanh(x / 2) + 1) / 2"""
        return (rw.tanh(rw.mul(op.input, 0.5)) + 1) * 0.5

    placement = partitioned(sandwich(), without("sigmoid"), rules=[by_tanh]).placement
    assert len(placement.groups) == 1 and not placement.host


def test_groups_are_optimised_and_written(tmp_path):
    module, x = sandwich(), np.ones((1, 6, 6, 4), "f4")
    (expected,) = tosa_ir.evaluate(module, [x])
    report = partitioned(module, without("sigmoid"), optimize=True, output_dir=str(tmp_path / "groups"))
    assert [(group.target.before.cost, group.target.after.cost) for group in report.placement.groups] == [
        (2, 1),
        (3, 2),
    ]
    assert np.array_equal(tosa_ir.evaluate(module, [x])[0], expected)
    first, second = (tosa_ir.load(tmp_path / f"groups/main_group{number}.tosa") for number in range(2))
    (y,) = tosa_ir.evaluate(first, [x])
    (z,) = tosa_ir.evaluate(second, [1 / (1 + np.exp(-y)), y])
    assert np.allclose(1 / (1 + np.exp(-z)), expected, atol=1e-5)


def test_variables_keep_their_order():
    b = Builder()
    state, x = b.variable("state", np.ones(4, "f4")), b.input((4,))
    b.variable_write(state, b.exp(b.abs(x)))
    module = b.finish(b.exp(b.abs(b.variable_read(state))))
    partitioned(module, without())
    assert names_in(functions_of(module)["main"]) == ["call", "variable_write", "variable_read", "call"]


@pytest.mark.parametrize(
    ("pipeline", "message"),
    [
        ("tosa-partition", "needs the option 'target'"),
        ("tosa-partition{target=a io=free}", "cannot take io=free"),
        ("tosa-partition{target=a transfer-cost=-1}", "cannot be -1"),
        ("func.func(tosa-partition{target=a})", "cannot run on 'func.func'"),
    ],
)
def test_wrong_options(pipeline, message):
    with pytest.raises(TosaError, match=message):
        tosa_passes.run(sandwich(), pipeline)
