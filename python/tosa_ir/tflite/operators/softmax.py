"""SOFTMAX. On integers it uses only ops that every Ethos-U has."""

from __future__ import annotations

import math

import numpy as np

from tosa_ir.tflite import fixed_point as fixed
from tosa_ir.tflite.fixed_point import Factor
from tosa_ir.tflite.operators.op import UNIT, Lowering, Op, Unexpressed, Value, dtype_of, range_of, scale_of
from tosa_ir.types import Array

_SUM_BITS = 12  # the integer bits of the sum of the exponentials


def _softmax(op: Op) -> Value:
    op.require("FLOAT32", "INT8", "UINT8", "INT16")
    b, x, beta = op.b, op[0], op.option("beta")
    if x.dtype == "f32":
        shifted = x - b.reduce_max(x, -1)
        powers = b.exp(shifted if beta == 1 else shifted * beta)
        return powers * b.reciprocal(b.reduce_sum(powers, -1))
    if not beta > 0 or dtype_of(op.result) not in ("i16", x.dtype):
        raise Unexpressed(f"it is not expressed with a beta of {beta} and a result of {op.result.type}")
    gain = beta * scale_of(op.input(0))
    if x.dtype == "i16":
        return _wide(op, x, gain)
    factor, below = Factor.of(min(gain * 2**26, fixed.ONE)), np.arange(-255, 1)
    is_near = below >= -math.floor(31 * 2.0 ** (factor.shift - 5))
    table = fixed.exp_of_negative(factor.times(below * is_near), 5) * is_near
    return _of_two(op, x, table) if x.shape[-1] == 2 and op.result.type != "INT16" else _narrow(op, x, table)


def _difference(op: Op, x: Value, y: Value) -> Value:
    return op.saturated(x, "i32") - op.saturated(y, "i32")


def _exponentials(op: Op, x: Value, table: Array) -> Value:
    """An Ethos-U55 has no table with wide results, so each byte has its own, and then pairs are joined."""
    largest = op.b.reduce_max(x, -1)

    def byte(entries: Array, left: int, less: int) -> Value:
        # Each has its own subtraction, with which the NPU runs the table as one op.
        index = op.scaled(_difference(op, x, largest), "i8", UNIT, plus=127)
        return op.scaled(op.b.table(index, entries + less), "i32", Factor(2**30, 30 - left), less=less)

    def half(entries: Array) -> Value:
        # With the upper byte 19 bits to the left, since Vela fuses that rightly and other amounts wrongly.
        return op.scaled(byte(entries >> 8, 19, 0) + byte(entries & 255, 11, -128), "i16", Factor(2**19, 30))

    # The upper half reaches 2**15, which int16 holds only as a negative number.
    upper = (table + 2**15) >> 16
    halved = op.b.mul(half(-upper), -(2**15))
    return halved + op.b.cast(half(table - (upper << 16)), "i32") + halved


def _narrow(op: Op, x: Value, table: Array) -> Value:
    """`table` has the exponential for each distance from the largest number, from 255 down to 0."""
    b, (least, most) = op.b, range_of(op.result)
    powers = _exponentials(op, x, table)
    total = b.reduce_sum(b.arithmetic_right_shift(powers, _SUM_BITS, round=True), -1)
    zeros = b.clz(total)
    half = b.logical_left_shift(total, zeros - 1)
    inverse = b.mul(half, fixed.START_SLOPE, shift=31) + fixed.START_OFFSET
    for _ in range(fixed.NEWTON_STEPS):
        inverse = inverse + b.mul(inverse, 2**29 - b.mul(half, inverse, shift=31), shift=31) * 4
    if np.any((table > 2**30) & (table % 2**14 == 0)):
        # The kernel doubles the inverse, which saturates at 1. Only such a tie would show that.
        shares = b.mul(powers, inverse + b.minimum(inverse, 2**30 - 1), shift=31)
    else:
        shares = b.mul(powers, inverse, shift=30)
    # The kernel aborts on a sum so large that the shift passes 31. TFLite's other kernels then give 0.
    shift = (_SUM_BITS + 31 - (most - least).bit_length()) - zeros
    if (x.shape[-1] or 0) > 2 * (most - least) + 1:
        shares = b.arithmetic_right_shift(shares, b.maximum(shift - 31, 0))
        shift = b.minimum(shift, 31)
    return op.scaled(
        b.arithmetic_right_shift(shares, shift, round=True), dtype_of(op.result), UNIT, plus=least
    )


def _of_two(op: Op, x: Value, table: Array) -> Value:
    """Of two numbers, the result depends only on their difference: one table for each of its signs."""
    total = fixed.rounded_shift(table, _SUM_BITS) + 2 ** (31 - _SUM_BITS)
    zeros = 32 - np.frexp(total)[1].astype(np.int64)
    inverse = fixed.saturated_shift(fixed.reciprocal(total << (zeros - 1)), 1)
    behind, ahead = (
        np.minimum(fixed.rounded_shift(fixed.high_product(inverse, powers), _SUM_BITS + 23 - zeros), 255)
        for powers in (table, fixed.ONE)
    )
    pairs = op.shaped(x, (1, op.result.size // 2, 1, 2))
    halves = [
        op.b.table(
            op.scaled(op.b.conv2d(pairs, [[[[1, -1]]], [[[-1, 1]]]], [0, 0]), "i8", UNIT, plus=start), entries
        )
        for start, entries in ((127, behind - 128), (-128, ahead[::-1] - ahead[-1]))
    ]
    return op.shaped(
        op.saturated(op.saturated(halves[0], "i32") + op.saturated(halves[1], "i32"), "i8"), op.result.shape
    )


def _wide(op: Op, x: Value, gain: float) -> Value:
    b, span = op.b, np.float32(2**16 - 1)

    def interpolated(index: Value, table: Array) -> Value:
        return op.saturated(
            op.scaled(b.table(op.saturated(index, "i16"), table), "i16", Factor(2**23, 30)), "i32"
        )

    exponentials = fixed.interpolated_table(np.exp, float(10 / span), 2**15 - 1, float(2 / span))
    reciprocals = fixed.interpolated_table(
        lambda t: 1 / (1 + t.astype(np.float32)), float(1 / span), -(2**15), float(2 / span)
    )
    below = op.scaled(_difference(op, x, b.reduce_max(x, -1)), "i32", Factor.of(gain / (10 / 65535)))
    powers = interpolated(below + (2**15 - 1), exponentials)
    total = b.reduce_sum(powers, -1)
    zeros = b.clz(total)
    fraction = b.arithmetic_right_shift(b.logical_left_shift(total, zeros - 1), 14, round=True)
    inverse = interpolated(fraction - 3 * 2**15, reciprocals)
    return op.saturated(b.arithmetic_right_shift(powers * inverse, 31 - zeros, round=True), "i16")


OPERATORS: dict[str, Lowering] = {"SOFTMAX": _softmax}
