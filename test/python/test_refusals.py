"""What a target refuses is cured, in as many steps as it takes, or listed."""

import numpy as np
import pytest

import tosa_ir
from mock_targets import Mock, optimise, refusing, without_our_cures  # noqa: F401
from tosa_ir import Builder, TosaError, ops
from tosa_ir.graph import editing
from tosa_passes import Optimize, PassError, Price, Target, rule, run
from tosa_passes.driver.watching import Watcher, watched_by
from tosa_passes.targets.curing import cure_in_place


@rule(ops.MaxPool2d, exact=True)
def peel_pool(pool, rw):
    if min(pool.kernel) <= 3:
        return None
    return rw.max_pool2d(rw.max_pool2d(pool.input, 3, stride=1), pool.kernel[0] - 2, stride=1)


@rule(ops.BitwiseNot, exact=True)
def dead_end(node, rw):
    return rw.bitwise_xor(node.input, -1)


@rule(ops.BitwiseNot, exact=True)
def not_as_table(node, rw):
    return rw.table(node.input, ~np.arange(-128, 128, dtype=np.int8))


RULES = [peel_pool, dead_end, not_as_table]


def obstacle(op):
    if isinstance(op, ops.MaxPool2d):
        return "its kernel is above 3" if max(op.kernel) > 3 else None
    return "no such op; ask for one" if op.name.startswith("tosa.bitwise") else None


class Lacking(Mock):
    def __init__(self):
        super().__init__(lambda node: 1)

    def lacks(self, op):
        return obstacle(op)


def raising(is_located):
    def cost(node):
        if why := obstacle(node):
            raise TosaError(why, node.location if is_located else None)
        return 1

    return Mock(cost)


def refused(incurable=0):
    b = Builder()
    x = b.bitwise_not(b.max_pool2d(b.input((1, 12, 12, 2), "i8"), 9, stride=1))
    for _ in range(incurable):
        x = b.bitwise_or(x, b.input((1, 4, 4, 2), "i8"))
    return tosa_ir.load(str(b.finish(x)).encode(), name="m.mlir")


@pytest.mark.parametrize("make", [Lacking, lambda: raising(True), lambda: raising(False)])
def test_a_cure_may_take_several_steps_and_rules_and_leave_a_dead_end(make):
    module = refused()
    report = optimise(module, make(), rules=RULES, skip=["pool-rows-then-columns"])
    assert [saving[:2] for saving in report.rewrites[:2]] == [("peel-pool", 3), ("not-as-table", 1)]
    assert not any(map(obstacle, Target.ops_of(module))) and "above 3" in report.refusal


def test_a_step_that_only_changes_what_the_refused_op_reads_is_no_part_of_its_cure():
    b = Builder()
    module = b.finish(b.reduce_max(b.bitwise_not(b.input((3, 4), "i8")), 1))
    report = optimise(module, Mock(refusing("tosa.reduce_max")), rules=[not_as_table])
    assert [saving.name for saving in report.rewrites] == ["extreme-by-halves"]


def test_what_is_lacked_is_cured_without_trials_and_is_never_priced():
    class Strict(Lacking):
        def price(self, module):
            assert not any(map(obstacle, self.ops_of(module)))
            return super().price(module)

    assert optimise(refused(), Strict(), rules=RULES, trials=1).rewrites


def test_a_price_overrules_a_guess_of_what_is_lacked():
    class Guessing(Lacking):
        lacks_is_a_guess = True

    assert optimise(refused(2), Guessing(), trials=1).refusal is None


def test_one_error_lists_all_that_is_left_and_advises_once():
    module = refused(2)
    before = str(module)
    with pytest.raises(
        PassError, match="mock refuses 2 ops, which no rewrite cures: no such op; ask for one"
    ) as caught:
        run(module, Optimize(target=Lacking(), rules=RULES))
    first, second = caught.value.diagnostics[0].notes
    assert first.message == second.message and first.position < second.position
    assert second.message == "'tosa.bitwise_or': no such op" and str(module) == before


def test_the_error_of_a_target_that_only_raises_is_at_the_op_that_has_no_cure():
    with pytest.raises(PassError, match=r"mock refuses 'tosa\.bitwise_or': no such op; ask for one\n"):
        run(refused(1), Optimize(target=raising(True), rules=RULES))
    with pytest.raises(PassError, match="trials=2 ran out before a cure was found"):
        run(refused(), Optimize(target=raising(True), rules=RULES, trials=2))


def test_curing_in_place_leaves_the_rest_and_no_half_cure():
    module = refused(1)
    with module.context, module.operation.location, editing(module.operation) as graph:
        left = cure_in_place(graph, Lacking(), [peel_pool, dead_end])
    assert [node.name for node in left] == ["tosa.bitwise_not", "tosa.bitwise_or"]
    assert str(module).count("tosa.max_pool2d") == 4


def test_ops_of_one_name_are_cured_apart_if_they_cannot_be_together():
    @rule(ops.BitwiseNot, exact=True)
    def either(node, rw):
        return (not_as_table if node.input.dtype == "i8" else dead_end).function(node, rw)

    b = Builder()
    module = b.finish(*[b.bitwise_not(b.input((4,), dtype)) for dtype in ("i16", "i8")])
    with module.context, module.operation.location, editing(module.operation) as graph:
        (left,) = cure_in_place(graph, Lacking(), [either])
    assert (left.name, left.output.dtype) == ("tosa.bitwise_not", "i16")


class Counting(Target):
    name = "counting"

    def price(self, module):
        nodes = self.ops_of(module)
        return Price(len(nodes), ops=dict.fromkeys(nodes, 1), peaks=dict.fromkeys(nodes, 8))


@pytest.mark.parametrize(("allows", "exact", "left"), [(False, False, 2), (True, False, 1), (True, True, 2)])
def test_a_target_may_allow_rules_that_round_differently(allows, exact, left):
    b, target = Builder(), Counting()
    module, target.allows_inexact = b.finish(b.input((4,)) * 0.1 * 0.3), allows
    watcher, reasons = Watcher(), []
    watcher.follows_attempts, watcher.skipped = True, lambda rule, reason, node: reasons.append(reason)
    with watched_by(watcher):
        (report,) = run(module, Optimize(target=target, exact=exact))
    assert any("may round floats differently" in reason for reason in reasons) == (left == 2)
    assert str(module).count("tosa.mul") == left
    assert [op[1:] for op in report.target.ops_after] == [("tosa.mul", "tensor<4xf32>", 1, 8)] * left
