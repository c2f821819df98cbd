"""check_rule on rules that are wrong for few values, or on shapes that their examples lack."""

import numpy as np
import pytest

import tosa_ir
from test_numerics_faults import built
from tosa_ir import ops
from tosa_passes import RuleError, check_numerics, check_rule, rule, rules_pass

pytestmark = pytest.mark.filterwarnings("error")


def made(kind, body, example=None, exact=True):
    found = rule(kind, exact=exact)(body)
    if example:
        found.example(example)
    return found


def refusal(*arguments, exact=True, **options):
    with pytest.raises(RuleError) as raised:
        check_rule(made(*arguments, exact=exact), seeds=4, **options)
    return str(raised.value)


def clamped(dtype):
    return lambda b: b.clamp(b.input(b.sizes(2), dtype), -5, None)


def clamp_as_table(wrong_at=None):
    def body(op, rw):
        table = np.maximum(np.arange(-128, 128), op.min_val)
        return rw.table(op.input, (table ^ (np.arange(-128, 128) == wrong_at)).astype(np.int8))

    return body


@pytest.mark.parametrize("value", [-128, -127, -101, 0, 113, 126, 127])
def test_a_rule_that_is_wrong_for_one_byte_is_refused(value):
    assert "changed result 0" in refusal(ops.Clamp, clamp_as_table(value), clamped("i8"))


def test_a_rule_that_is_right_for_every_byte_is_proved():
    assert "proved for these constants" in check_rule(made(ops.Clamp, clamp_as_table(), clamped("i8")))


def test_a_rule_that_is_wrong_in_the_middle_of_sixteen_bits_is_refused():
    def body(op, rw):
        x = rw.cast(op.input, "i32")
        return rw.cast(rw.select(rw.equal(x * 3, 3 * 12345), x + 1, rw.maximum(x, op.min_val)), "i16")

    assert "for 12345 it was 12345, and is 12346" in refusal(ops.Clamp, body, clamped("i16"))


def test_every_pair_of_bytes_is_tried():
    def body(op, rw):
        x, y = (rw.cast(value, "i32") for value in op.inputs)
        either = x + y - rw.bitwise_and(x, y)
        return rw.cast(rw.select(rw.equal(x * 256 + y, 77 * 256 - 119), x, either), "i8")

    def example(b):
        return b.bitwise_or(b.input([2], "i8"), b.input([2], "i8"))

    assert "for 77 and -119" in refusal(ops.BitwiseOr, body, example)


def test_every_value_is_tried_in_every_channel():
    def body(op, rw):
        multipliers = op.multiplier.array
        return rw.copy(op, multiplier=multipliers | [0, 0, 2**10]) if not multipliers[2] & 2**10 else None

    def example(b):
        multipliers = np.array([2**30, 2**30, 1518499840 - 2**10], np.int32) & ~(2**10)
        return b.rescale_by(b.input([2, 3], "i16"), "i16", multipliers, np.full(3, 31))

    assert "one of all its values" in refusal(ops.Rescale, body, example)


def test_every_half_is_tried_by_a_rule_that_claims_to_be_exact():
    def body(op, rw):
        inner = op.input1.made_by(ops.Mul)
        return inner and inner.input1

    assert "one of all its values" in refusal(ops.Mul, body, lambda b: b.input([2], "f16") * 4 * 0.25)


@pytest.mark.parametrize(("scale", "exact"), [(16, False), (1 / 0.0235, True)])
def test_rounding_half_up_is_refused(scale, exact):
    def body(op, rw):
        return None if op.input.made_by(ops.Floor) else rw.cast(rw.floor(rw.add(op.input, 0.5)), "i8")

    assert "ties" in refusal(ops.Cast, body, lambda b: b.cast(b.input([4, 4]) * scale, "i8"), exact=exact)


@pytest.mark.parametrize("is_layer", [False, True])
def test_another_rounding_of_a_rescale_is_refused(is_layer):
    def body(op, rw):
        return rw.copy(op, rounding_mode="single_round") if op.rounding_mode == "double_round" else None

    def example(b):
        x = b.input([1, 3, 3, 64], "i8" if is_layer else "i32")
        sums = b.conv2d(x, b.random([4, 1, 1, 64], "i8")) if is_layer else x
        return b.rescale_by(sums, "i8", 1518500250, 45, rounding="double_round")

    assert "ties" in refusal(ops.Rescale, body, example)


def test_wide_integers_come_from_their_whole_range():
    def body(op, rw):
        if op.input.dtype == "i32":
            return rw.cast(rw.cast(rw.minimum(rw.maximum(op.input, -(2**31)), 2**31 - 1), "f32"), "i32")

    def example(b):
        return b.identity(b.reduce_max(b.clamp(b.input([64, 2], "i32"), -(2**24), 2**30), 1))

    assert "whole range" in refusal(ops.Identity, body, example)


def test_random_constants_come_from_their_whole_range():
    def body(op, rw):
        """Wrong for the constant -128."""
        constant = op.input2.made_by(ops.Cast)
        return constant and rw.add(op.input1, (-constant.input.array).astype(np.int32))

    def example(b):
        return b.input([32], "i32") - b.cast(b.random([32], "i8"), "i32")

    assert "seed 4" in refusal(ops.Sub, body, example)


def test_a_new_undefined_result_is_refused():
    def body(op, rw):
        return rw.add(op.input1, op.input1)

    assert "made a result undefined" in refusal(ops.Mul, body, lambda b: b.input([4], "i32") * 2)


def test_what_was_undefined_may_change_and_is_not_proved():
    def body(op, rw):
        return rw.cast(rw.clamp(rw.cast(op.input, "i32"), -512, 511), "i16")

    # With this shift, only inputs from -512 to 511 are defined.
    found = check_rule(made(ops.Rescale, body, lambda b: b.rescale_by(b.input([4], "i16"), "i16", 2**10, 10)))
    assert "passed" in found and "proved" not in found


def first_rows(op, rw):
    """Wrong if the rows are no multiple of 2."""
    rows, columns = op.input.sizes
    if op.axis == 0 and rows > 3:
        pairs = rw.reshape(rw.slice(op.input, [0, 0], [rows // 2 * 2, columns]), [rows // 2, 2, columns])
        return rw.reshape(rw.reduce_max(rw.reduce_max(pairs, 1), 0), [1, columns])


def highest(b, rows=4):
    return b.tanh(b.reduce_max(b.input([rows, 32]), 0))


def test_a_model_shows_what_the_examples_miss(tmp_path):
    def body(op, rw):
        return first_rows(op, rw) if len(op.input.shape) == 2 else None

    path = tmp_path / "odd.mlir"
    path.write_text(str(built(highest, 5)))
    found = check_rule(made(ops.ReduceMax, body, highest), models=[built(highest, 6), built(highest, 2)])
    assert "model 0: passed, with 1 rewrite\nmodel 1: did not fire" in found
    assert "odd.mlir:3:" in refusal(ops.ReduceMax, body, highest, models=[path])


def test_a_claim_to_be_exact_is_held_against_a_model():
    def body(op, rw):
        inner = op.input1.made_by(ops.Mul)
        return inner and rw.mul(inner.input1, inner.input2.array * op.input2.array)

    model = built(lambda b: b.input([64]) * 0.3 * 1.7)
    assert "passed" in check_rule(made(ops.Mul, body, exact=False), models=[model])
    assert "claims to be exact" in refusal(ops.Mul, body, models=[model])


@tosa_ir.meaning("highest", domain="acme")
def reference(x, *, axis):
    return np.broadcast_to(x.max(axis, keepdims=True), x.shape)


@pytest.mark.parametrize("error", [0, 1])
def test_a_fusion_is_held_against_its_meaning(error):
    def example(b):
        x = b.input([4, 4])
        return b.tile(b.reduce_max(b.tanh(x), 0), [4, 1])

    @rule(ops.Tile)
    def fuse(op, rw):
        top = op.input.producer
        settings = f"axis={top.axis + error}"
        return rw.custom("highest", [top.input], [([4, 4], "f32")], domain="acme", attributes=settings)[0]

    fuse.example(example)
    if not error:
        assert "passed" in check_rule(fuse)
        assert check_numerics(built(example), [rules_pass("mine", [fuse])()]).passed
        return
    with pytest.raises(RuleError, match="changed result 0"):
        check_rule(fuse)
    with pytest.raises(tosa_ir.TosaError, match="rule 'fuse' of pass 'mine' changed"):
        check_numerics(built(example), [rules_pass("mine", [fuse])()])
