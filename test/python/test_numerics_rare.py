"""Faults that need a rare value, or that the next op hides."""

import numpy as np
import pytest

from test_numerics_faults import built, caught, compared, source_line
from tosa_ir import ops
from tosa_passes import NumericsError, check_numerics, rule, rules_pass
from tosa_passes.checking.numerics.judging.judge import Judge

pytestmark = pytest.mark.filterwarnings("error")


def filters(*shape):
    return np.random.default_rng(shape).integers(-127, 128, shape).astype(np.int8)


def layer(b, x, weights, shift=40, dtype="i8", bias=0, **options):
    sums = b.conv2d(x, weights, np.zeros(len(weights), np.int32) + bias, pad=weights.shape[1] // 2)
    return b.rescale_by(sums, dtype, 2**30, shift, **options)


def refused(build, old, new):
    """An error, or a verdict that does not vouch for it."""
    try:
        return not compared(build, old, new).passed
    except NumericsError:
        return True


def test_a_new_infinity_is_a_fault_however_near_the_original_came():
    def build(b, is_late):
        x = b.input([8], "f16")
        return x * 320 - 40960 if is_late else (x - 128) * 320

    with pytest.raises(NumericsError, match="which is inf"):
        compared(build, False, True, inputs=[np.full(8, 255, np.float16)])


def test_a_new_infinity_does_not_pass_on_large_values_either():
    def build(b, gain):
        x = b.exp(b.clamp(b.input([64], "f32"), -9, 87))
        return x * gain * (1 / gain)

    assert refused(build, 2.0, 16.0)
    assert compared(build, 2.0, 4.0).passed


@pytest.mark.parametrize(("dtype", "bits"), [("i8", 8), ("i16", 16), ("i32", 32)])
def test_the_least_integer_is_tried(dtype, bits):
    def build(b, step):
        x = b.input([3], dtype)
        return b.maximum(b.cast(x, "i32"), step - 2 ** (bits - 1))

    caught(build, 0, 1, "on extreme values")


@pytest.mark.parametrize("depth", [0, 2])
@pytest.mark.parametrize("kind", ["conv2d", "depthwise", "matmul", "matmul from the left"])
def test_inputs_follow_the_signs_of_a_filter(kind, depth):
    def build(b, wraps):
        x = b.input([1, 8, 8, 16], "i8")
        for number in range(depth):
            x = layer(b, x, np.roll(filters(16, 1, 1, 16), number), 39)
        x = b.pad(b.transpose(x, [0, 2, 1, 3]), [(0, 0), (0, 1), (0, 0), (0, 0)])
        if kind == "conv2d":
            sums, shift = b.conv2d(x, filters(4, 3, 3, 16), pad=1), 43
        elif kind == "depthwise":
            sums, shift = b.depthwise_conv2d(x, filters(7, 7, 16, 1)), 41
        elif kind == "matmul":
            sums, shift = b.matmul(b.reshape(x, [1, 9, 128]), filters(1, 128, 4)), 42
        else:
            sums, shift = b.matmul(filters(1, 4, 128), b.reshape(x, [1, 128, 9])), 42
        y = b.rescale_by(sums, "i16" if wraps else "i8", 2**30, shift)
        return b.cast(y, "i8") if wraps else y

    caught(build, False, True, "on extreme values")


@pytest.mark.parametrize("axis", [1, 2])
def test_a_sum_gets_bright_and_dark_lines(axis):
    def build(b, least):
        sums = b.reduce_sum(b.cast(b.input([1, 200, 200], "i8"), "i32"), axis)
        return b.maximum(sums, least)

    caught(build, -(2**20), -25000, "on extreme values")


@pytest.mark.parametrize("entry", [1, 77, 200])
@pytest.mark.parametrize("is_inside", [False, True])
def test_a_changed_chain_gets_every_value_of_its_byte(entry, is_inside):
    def build(b, error):
        table, x = filters(256) // 2, b.input([1, 1, 1, 4], "i8")
        table[entry] += error
        y = b.table(layer(b, x, filters(4, 1, 1, 4)) if is_inside else x, table)
        return layer(b, y, filters(3, 1, 1, 4), 44)

    assert refused(build, 0, 1)


def test_a_short_chain_gets_every_value_of_sixteen_bits():
    def build(b, value):
        x = b.cast(b.input([1024], "i16"), "i32")
        return b.maximum(b.abs(x * 3 - 3 * 12345), value)

    caught(build, 0, 1, "on every value")


@pytest.mark.parametrize("scale", [16, 1 / 0.0235])
def test_a_cast_gets_ties(scale):
    def build(b, is_half_up):
        x = b.transpose(b.input([4, 8], "f32"), [1, 0]) * scale
        return b.cast(b.floor(x + 0.5) if is_half_up else x, "i8")

    caught(build, False, True, "on rounding ties")


def test_a_chain_that_broadcasts_its_input_is_checked_without_ties():
    def build(b, name):
        bounds, x = np.arange(12).reshape(3, 4) / 7, b.input([1, 4])
        return b.greater(x, bounds) if name == "greater" else b.logical_not(b.greater_equal(bounds, x))

    assert compared(build, "greater", "not").passed


def test_a_rescale_gets_ties():
    def build(b, rounding):
        sums = b.conv2d(b.input([1, 3, 3, 256], "i8"), filters(4, 1, 1, 256))
        return b.rescale_by(sums, "i8", 1518500250, 45, rounding=rounding)

    caught(build, "double_round", "single_round", "on rounding ties")


@pytest.mark.parametrize("size", [1, 6])
def test_lost_weights_do_not_pass_behind_a_dead_relu(size):
    def build(b, gain):
        weights = filters(8, 1, 1, 8)
        weights[2] *= gain
        y = layer(b, b.input([1, size, size, 8], "i8"), weights, bias=np.eye(8, dtype=np.int32)[2] * -(2**22))
        return b.clamp(y, 0, 127)

    (verdict,) = compared(build, 1, 0).verdicts
    assert not verdict.checked and "b.conv2d" in source_line(layer, verdict)


def test_lost_float_weights_do_not_pass_behind_a_dead_relu():
    def build(b, gain):
        weights = filters(8, 1, 1, 8) / 64
        weights[2] *= gain
        return b.clamp(b.conv2d(b.input([1, 6, 6, 8]), weights, np.eye(8)[2] * -1e5), 0, None)

    assert refused(build, 1, 0)


def test_a_bias_may_leave_the_sums():
    def build(b, inside):
        bias = np.arange(4, dtype=np.int32) * 900
        sums = b.conv2d(b.input([1, 4, 4, 8], "i8"), filters(4, 1, 1, 8), bias * inside)
        return b.rescale_by(sums if inside else sums + bias, "i8", 2**30, 39)

    assert compared(build, True, False).passed


def grouped(b, blocks):
    """Blocks of RegNet: grouped convolutions whose batch norm follows their concat."""
    random, x = np.random.default_rng(0), b.input([1, 6, 6, 12])
    for _ in range(blocks):
        parts = [b.slice(x, [0, 0, 0, start], [1, 6, 6, 4]) for start in (0, 4, 8)]
        y = b.concat([b.conv2d(part, random.normal(0, 0.2, (4, 3, 3, 4)), pad=1) for part in parts], 3)
        y = (y - random.normal(0, 0.2, 12)) * random.uniform(0.8, 1.2, 12) + random.normal(0, 0.2, 12)
        x = b.tanh(x + b.conv2d(b.clamp(y, 0, None), random.normal(0, 0.3, (12, 1, 1, 12))))
    return x


@pytest.mark.parametrize("blocks", [1, 5])
def test_a_batch_norm_may_move_into_the_groups_of_a_convolution(blocks):
    assert check_numerics(built(grouped, blocks), "tosa-optimize").passed


def test_blame_repeats_only_the_trial_that_showed_the_fault(monkeypatch):
    @rule(ops.Clamp)
    def unbound(op, rw):
        """Wrong for large values."""
        return rw.maximum(op.input, 0)

    def build(b):
        x = b.input([8])
        for bound in [np.inf] * 9 + [50]:
            x = b.clamp(x, 0, bound) + 1
        return x

    names, run = [], Judge.run
    monkeypatch.setattr(Judge, "run", lambda self: names.append(self._trial.name) or run(self))
    with pytest.raises(NumericsError) as raised:
        check_numerics(built(build), [rules_pass("mine", [unbound])()])
    assert raised.value.rule_name == "unbound"
    assert names[0] == "" and {*names[1:]} == {"on large values"} and len(names) > 3
