"""The search runs its result on the target, and keeps nothing that the target gets wrong."""

import numpy as np
import pytest

import tosa_ir
from mock_targets import Mock, optimise, slow_at, without_our_cures  # noqa: F401
from tosa_ir import Builder, TosaError, ops
from tosa_ir.interpreter import Interpreter
from tosa_ir.interpreter.probe import Probe
from tosa_passes import Optimize, PassError, rule, run
from tosa_passes.targets.target import Miscompiled


class Buggy(Mock):
    """Runs the interpreter, in which the ops of one name give wrong results."""

    def __init__(self, cost, wrong, keeps_state=True):
        super().__init__(cost)
        self.wrong, self.keeps_state = wrong, keeps_state

    def run(self, module, calls):
        interpreter, state, wrong, found = Interpreter(module), {}, self.wrong, []

        class Fault(Probe):
            def initial_value(self, variable):
                return state.get(variable)

            def evaluate(self, node, operands):
                return [
                    array ^ 1 if node.name == wrong else array for array in super().evaluate(node, operands)
                ]

        for inputs in calls:
            found.append(interpreter.run(interpreter.function(), inputs, Fault()))
            state = interpreter.variables() if self.keeps_state else {}
        return found


@rule(ops.BitwiseNot, exact=True)
def not_as_xor(node, rw):
    return rw.bitwise_xor(node.input, -1)


@rule(ops.BitwiseNot, exact=True)
def not_as_table(node, rw):
    return rw.table(node.input, ~np.arange(-128, 128, dtype=np.int8))


COSTS = {"tosa.bitwise_not": 5000, "tosa.bitwise_xor": 1, "tosa.table": 2000, "tosa.reduce_max": 9000}
RULES = [not_as_xor, not_as_table]


def network(saturates=False):
    b = Builder()
    x = b.bitwise_not(b.reduce_max(b.input((64, 2), "i8"), 1))
    x = b.reverse(x, 0)
    return tosa_ir.load(str(b.finish(b.clamp(x, 127, 127) if saturates else x)).encode(), name="m.mlir")


def searched(module, target, **options):
    heard = []
    with tosa_ir.listening(heard.append):
        report = optimise(module, target, **options)
    return report, [str(warning) for warning in heard]


def buggy(wrong, costs=COSTS):
    return Buggy(lambda node: costs.get(node.name, 1), wrong)


def names(report):
    return sorted(saving.name for saving in report.rewrites)


def test_a_right_result_is_reported_as_run():
    report, warnings = searched(network(), buggy(None), rules=RULES)
    assert names(report) == ["extreme-by-halves", "not-as-xor"] and not warnings and not report.unchecked
    assert "the commands were run, and give the interpreter's results\n" in str(report)


@pytest.mark.parametrize(
    ("wrong", "dropped", "kept"),
    [
        ("tosa.bitwise_xor", "not-as-xor", ["extreme-by-halves", "not-as-table"]),
        ("tosa.maximum", "extreme-by-halves", ["not-as-xor"]),
    ],
)
def test_the_step_at_fault_is_dropped_and_the_others_stay(wrong, dropped, kept):
    report, (warning,) = searched(network(), buggy(wrong), rules=RULES)
    assert names(report) == kept and report.run.dropped == [dropped] and not report.unchecked
    assert warning.startswith("m.mlir:") and f"{dropped} is dropped, because mock compiles" in warning


def test_running_can_be_turned_off():
    report, _ = searched(network(), buggy("tosa.bitwise_xor"), rules=RULES, run_result=False)
    assert "not-as-xor" in names(report) and "the result was not run" in str(report)


def test_a_saturated_output_hides_no_fault():
    options = {"rules": RULES, "skip": ["simplify", "chain-as-table"]}
    report, _ = searched(network(saturates=True), buggy("tosa.bitwise_xor"), **options)
    assert report.run.dropped == ["not-as-xor"] and report.run.inner_tensors == 1


def test_a_wrong_input_is_cured_even_at_a_cost():
    costs = {"tosa.table": 9, "tosa.bitwise_xor": 9}
    report, (warning,) = searched(network(), buggy("tosa.bitwise_not", costs), rules=[not_as_table])
    assert report.after.cost > report.before.cost and not report.unchecked
    assert warning.startswith("m.mlir:4:") and "the first wrong op is this 'tosa.bitwise_not'" in warning
    assert warning.endswith("that is cured by not-as-table")


def test_the_search_does_not_undo_a_cure():
    @rule(ops.Table, exact=True)
    def table_as_not(node, rw):
        return rw.bitwise_not(node.input)

    target = buggy("tosa.bitwise_not", {"tosa.table": 9})
    report, _ = searched(network(), target, rules=[not_as_table, table_as_not])
    assert names(report) == ["not-as-table"] and not report.run.dropped


def test_a_wrong_input_is_named_if_the_search_happens_to_cure_it():
    report, (warning,) = searched(network(), buggy("tosa.bitwise_not"), rules=RULES)
    assert warning.endswith("the result is right") and "tosa.bitwise_not" in report.run.input_wrong


def test_a_wrong_input_without_a_cure_is_not_passed():
    report, (warning,) = searched(network(), buggy("tosa.bitwise_not"))
    assert warning.endswith("no rewrite cures that") and "WRONG" in report.unchecked


def test_a_cure_that_is_compiled_wrongly_is_no_cure():
    class Lacking(Buggy):
        def lacks(self, op):
            return "no such op" if op.name == "tosa.bitwise_not" else None

    report, _ = searched(network(), Lacking(slow_at(None), "tosa.bitwise_xor"), rules=RULES)
    assert names(report) == ["not-as-table"] and report.run.dropped == ["not-as-xor"]
    with pytest.raises(PassError, match=r"refuses 'tosa\.bitwise_not'"):
        run(network(), Optimize(target=Lacking(slow_at(None), "tosa.bitwise_xor"), rules=[not_as_xor]))


@pytest.mark.parametrize(("error", "said"), [(TosaError, "not checked on mock"), (Miscompiled, "wrongly")])
def test_a_run_that_fails_is_no_pass(error, said):
    class Failing(Mock):
        def run(self, module, calls):
            raise error("no board")

    report, (warning,) = searched(network(), Failing(slow_at(None)))
    assert said in warning and report.unchecked.endswith("no board")


def test_large_32_bit_inputs_are_tried_too():
    class Saturating(Mock):
        def run(self, module, calls):
            return [[x.clip(-32768, 32767).astype(np.int16)] for (x,) in calls]

    b = Builder()
    (report,) = run(
        b.finish(b.cast(b.input((64,), "i32"), "i16")), Optimize(target=Saturating(slow_at(None)))
    )
    assert "WRONG: in call 2 of 2" in report.target.unchecked


def test_small_16_bit_inputs_are_tried_too():
    class RightOnlyAtTheBounds(Mock):
        def run(self, module, calls):
            return [[np.where(x < 0, -3, 3).astype(np.int16)] for (x,) in calls]

    b = Builder()
    module = b.finish(b.clamp(b.input((256,), "i16"), -3, 3))
    (report,) = run(module, Optimize(target=RightOnlyAtTheBounds(slow_at(None))))
    assert "WRONG: in call 2 of 2" in report.target.unchecked


def test_a_run_that_is_meant_for_something_else_is_not_called():
    class Older(Mock):
        def run(self, command):
            raise AssertionError

    assert searched(network(), Older(slow_at(None)))[0].run is None


DELAY = b"""tosa.variable @past = dense<0> : tensor<16xi8>
func.func @main(%x: tensor<16xi8>) -> tensor<16xi8> {
  %0 = tosa.variable_read @past : tensor<16xi8>
  tosa.variable_write @past, %x : tensor<16xi8>
  return %0 : tensor<16xi8>
}"""


@pytest.mark.parametrize(
    ("keeps", "said"), [(True, "run 3 times in a row"), (False, "WRONG: in call 2 of 3")]
)
def test_a_model_with_variables_is_called_several_times(keeps, said):
    (report,) = run(tosa_ir.load(DELAY), Optimize(target=Buggy(slow_at(None), None, keeps)))
    assert said in str(report.target.run)


def test_lost_state_is_found_before_it_reaches_an_output():
    hidden = b"""%1 = tosa.bitwise_xor %0, %0 : (tensor<16xi8>, tensor<16xi8>) -> tensor<16xi8>
  %2 = tosa.bitwise_or %1, %x : (tensor<16xi8>, tensor<16xi8>) -> tensor<16xi8>
  return %2"""
    module = tosa_ir.load(DELAY.replace(b"return %0", hidden))
    (report,) = run(module, Optimize(target=Buggy(slow_at(None), None, keeps_state=False), trials=1))
    assert "in call 2 of 3, inner tensor 0 differs" in report.target.unchecked


@tosa_ir.meaning("flip")
def flip(x):
    return ~x


def test_a_custom_op_is_checked_by_its_meaning():
    class WithFlip(Mock):
        def run(self, module, calls):
            return [[~x] for (x,) in calls]

    @rule(ops.BitwiseNot, exact=True)
    def not_as_custom(node, rw):
        return rw.custom("flip", [node.input], [((64,), "i8")])

    b = Builder()
    module = b.finish(b.bitwise_not(b.input((64,), "i8")))
    (report,) = run(module, Optimize(target=WithFlip(slow_at("tosa.bitwise_not")), rules=[not_as_custom]))
    assert "tosa.custom" in str(module) and not report.target.unchecked


def test_a_rule_that_vela_miscompiles_is_dropped():
    """On the U55, Vela ignores a slice of rows that a MATMUL reads."""

    flip = ~np.arange(-128, 128, dtype=np.int8)

    @rule(ops.Table, exact=True)
    def flip_twice(node, rw):
        return inner.input if (inner := node.input.made_by(ops.Table)) else None

    b = Builder()
    rows = b.slice(b.input((1, 8, 16), "i8"), (0, 4, 0), (1, 1, 16))
    sums = b.matmul(b.table(b.table(rows, flip), flip), b.input((1, 16, 16), "i8"))
    module = b.finish(b.rescale(sums, "i8", 256))
    before, others = str(module), list(Optimize.parts())
    (report,) = run(module, Optimize(target="ethos-u55-128", rules=[flip_twice], skip=others))
    assert report.target.run.dropped == ["flip-twice"] and not report.target.unchecked
    assert str(module) == before
