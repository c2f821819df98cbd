"""Functions of one tensor. On integers, most are a table of what the kernel gives for every number."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from tosa_ir.builder import Builder
from tosa_ir.tflite import fixed_point as fixed
from tosa_ir.tflite.fixed_point import Factor
from tosa_ir.tflite.operators.conversions import requantised
from tosa_ir.tflite.operators.op import (
    UNIT,
    Lowering,
    Op,
    Unexpressed,
    Value,
    is_quantised,
    range_of,
    scale_of,
    zero_of,
)
from tosa_ir.types import Array

# From every input less its zero point to its result, which is not yet saturated and lacks its zero point.
Kernel: TypeAlias = Callable[[Op, Array], Array]

# The int16 kernels interpolate in a table of `65536 * sigmoid(n / 24)`, rounded, plus these digits.
_SIGMOID_NUDGES = (
    "00001000100010111101111001011111011101011101111001100010000000111010000000000000001000"
    "10000001000000100100000000100010000000000000000001000000000000000000000000000000000000"
    "000000000000000000000000000000000000000000000000000000000000000000000000000000000001"
)


def _unary(on_floats: Callable[[Op, Value], Value], on_integers: Lowering | None = None) -> Lowering:
    def lower(op: Op) -> Value | list[Value]:
        if on_integers and is_quantised(op.result) and op.input(0).type == op.result.type:
            return on_integers(op)
        op.require("FLOAT32")
        return on_floats(op, op[0])

    return lower


def _tabled(narrow: Kernel, wide: Kernel | None = None) -> Lowering:
    """`narrow` is the kernel for 8 bits, and `wide` that for 16, whose table is too long for `tosa.table`."""

    def lower(op: Op) -> Value:
        x, (least, most) = op[0], range_of(op.result)
        if not (kernel := narrow if x.dtype == "i8" else wide):
            raise Unexpressed("it is not expressed for INT16")
        results = kernel(op, np.arange(least, most + 1) - zero_of(op.input(0))) + zero_of(op.result)
        entries = np.clip(np.nan_to_num(results), least, most)
        if x.dtype == "i8":
            return op.b.table(x, entries)
        return op.looked_up(entries.astype(np.int16), op.b.cast(x, "i32") - least)

    return lower


def _sampled(function: Callable[[Op, Array], Array]) -> Lowering:
    """For the kernels that make their own table from a function on floats."""

    def kernel(op: Op, x: Array) -> Array:
        real = function(op, (np.float32(scale_of(op.input(0))) * x.astype(np.float32)).astype(np.float64))
        return fixed.rounded(real.astype(np.float32) * np.float32(1 / scale_of(op.result)))

    def lower(op: Op) -> Value | list[Value]:
        if op[0].dtype == "i8":
            return _tabled(kernel)(op)
        scaling = scale_of(op.input(0)), zero_of(op.input(0)), scale_of(op.result)
        table = fixed.interpolated_table(lambda x: function(op, x), *scaling)
        return op.scaled(op.b.table(op[0], table), "i16", Factor(2**23, 30))

    return lower


def _sigmoid8(op: Op, x: Array) -> Array:
    """LOGISTIC and TANH, whose results have fixed scales."""
    factor = Factor.of(scale_of(op.input(0)) * 2**27)
    radius = math.floor(15 * 2.0 ** (factor.shift - 4))
    inner = factor.times(np.clip(x, -radius, radius))
    if op.name == "LOGISTIC":
        found = fixed.rounded_shift(fixed.logistic(inner, 4), 23) - 128
    else:
        found = fixed.rounded_shift(fixed.tanh(inner, 4), 24)
    return np.where(x <= -radius, -128, np.where(x >= radius, 127, found)) - zero_of(op.result)


def _sigmoid16(op: Op, x: Array) -> Array:
    scale, is_tanh = scale_of(op.input(0)), op.name == "TANH"
    power = round(math.log2(scale))
    if abs(math.log2(scale) - power) < 1e-3 and 0 <= power + 12 <= is_tanh:
        x = x * (3 << (power + 12))
    else:
        shift = next((n for n in range(31) if scale * 3 * 2 ** (12 + n) > 32767 / 2), 31)
        x = (x * int(scale * 3 * 2 ** (12 + shift)) + (1 << shift >> 1)) >> shift
    table = np.rint(65536 / (1 + np.exp(-np.arange(256) / 24))).astype(np.int64)
    table += [int(digit) for digit in _SIGMOID_NUDGES]
    bits = 8 if is_tanh else 9
    index, rest = np.minimum(np.abs(x) >> bits, 255), np.abs(x) & (2**bits - 1)
    found = (table[index] << bits) + rest * (table[np.minimum(index + 1, 255)] - table[index])
    if is_tanh:
        found = np.where(index == 255, 0xFFFF << 8, found) - 2**23
        return np.asarray(np.where(x >= 0, found + 128, 127 - found) >> 8)
    found = np.where(index == 255, 0x7FFF << 10, found)
    return np.asarray(np.where(x >= 0, found + 512, 2**25 + 511 - found) >> 10)


def _hard_swish(op: Op, x: Array) -> Array:
    """The kernel works on 16 bits, with the input 7 bits to the left."""
    fine, x = scale_of(op.input(0)) / 128, x << 7
    gain, ramp = (Factor.of(fine / unit).narrowed() for unit in (scale_of(op.result), 3 / 2**15))
    if gain.shift < 15:
        raise Unexpressed("its scales are too far apart")
    left = 15 - ramp.shift
    gate = fixed.high_product(fixed.saturated_shift(x, max(left - 1, 0), 15), ramp.multiplier, 15)
    gate = fixed.saturated_shift(gate, 1, 15) if left > 0 else fixed.rounded_shift(gate, -left)
    product = ((gate + 2**15) >> 1) * fixed.high_product(x, gain.multiplier, 15)
    return fixed.rounded_shift(np.sign(product) * (np.abs(product) >> 15), gain.shift - 15)


def _rsqrt(op: Op, x: Array) -> Array:
    """The kernel fails on negative numbers; here they give the largest result, as 0 does."""
    factor = Factor.of(1 / (math.sqrt(scale_of(op.input(0))) * scale_of(op.result)))
    roots = [fixed.inverse_root(number) for number in x.tolist()]
    fine = np.array([Factor(root.multiplier, root.shift - 20).times(np.array(1)) for root in roots])
    return np.where(x > 0, Factor(factor.multiplier, factor.shift + 20).times(fine), 255)


def _ratio(op: Op, gain: float = 1) -> float:
    return scale_of(op.input(0)) * gain / scale_of(op.result)


def _joined(op: Op, x: Value, above: Factor, below: Value) -> Value:
    """`x * above` where `x` is positive, and elsewhere `below`, which is 0 there."""
    return op.requantised(op.scaled(op.b.maximum(x, 0), "i32", above) + below, UNIT)


def _leaky(op: Op) -> Value | list[Value]:
    alpha = op.option("alpha")
    above, below, sign = Factor.of(_ratio(op)), Factor.of(_ratio(op, abs(alpha))), -1 if alpha < 0 else 1
    if op[0].dtype == "i8":
        return _tabled(lambda _, x: np.where(x < 0, sign * below.times(x), above.times(x)))(op)
    x = op.centred(0)
    return _joined(op, x, above, op.scaled(op.b.minimum(x, 0), "i32", below) * sign)


def _prelu(op: Op) -> Value:
    if not is_quantised(op.result):
        op.require("FLOAT32")
        return op.b.select(op.b.greater_equal(op[0], 0), op[0], op[0] * op[1])
    given, slope, wanted = (scale_of(tensor) for tensor in (op.input(0), op.input(1), op.result))
    x = op.centred(0)
    below = op.scaled(op.b.minimum(x, 0) * op.centred(1), "i32", Factor.of(given * slope / wanted))
    return _joined(op, x, Factor.of(given / wanted), below)


def _relu(op: Op) -> Value:
    if is_quantised(op.result):
        return op.activated(requantised(op, _ratio(op)), op.name)
    op.require("FLOAT32")
    return op.activated(op[0], op.name)


def _relu6(op: Op) -> Value:
    """TFLite Micro's kernel only clamps, as if the result had the input's scale."""
    given = op.input(0)
    if not is_quantised(given):
        return _relu(op)
    six = fixed.rounded(np.float32(6 / scale_of(given))) + zero_of(given)
    return op.b.clamp(op[0], zero_of(given), min(int(six), range_of(given)[1]))


def _gelu(op: Op, x: Value) -> Value:
    if op.option("approximate"):
        return x * 0.5 * (op.b.tanh((x + x * x * x * 0.044715) * math.sqrt(2 / math.pi)) + 1)
    return x * 0.5 * (op.b.erf(x * math.sqrt(0.5)) + 1)


def _gelu_of(op: Op, x: Array) -> Array:
    if op.option("approximate"):
        return np.asarray(x / 2 * (np.tanh((x + 0.044715 * x**3) * math.sqrt(2 / math.pi)) + 1))
    return np.asarray(x / 2 * np.vectorize(math.erfc)(-x * math.sqrt(0.5)))


def _plain(method: Callable[[Builder, Value], Value]) -> Callable[[Op, Value], Value]:
    return lambda op, x: method(op.b, x)


OPERATORS: dict[str, Lowering] = {
    "ABS": _unary(
        _plain(Builder.abs), lambda op: op.requantised(op.b.abs(op.centred(0)), Factor.of(_ratio(op)))
    ),
    "CEIL": _unary(_plain(Builder.ceil)),
    "COS": _unary(_plain(Builder.cos)),
    "ELU": _unary(
        lambda op, x: op.b.select(op.b.greater(0, x), op.b.exp(x) - 1, x),
        _sampled(lambda _, x: np.where(x < 0, np.exp(x).astype(np.float32) - 1, x)),
    ),
    "EXP": _unary(_plain(Builder.exp), _sampled(lambda _, x: np.exp(x))),
    "FLOOR": _unary(_plain(Builder.floor)),
    "GELU": _unary(_gelu, _sampled(_gelu_of)),
    "HARD_SWISH": _unary(lambda op, x: x * op.b.clamp(x + 3, 0, 6) * (1 / 6), _tabled(_hard_swish)),
    "LEAKY_RELU": _unary(
        lambda op, x: op.b.select(op.b.greater(x, 0), x, x * op.option("alpha")),
        _leaky,
    ),
    "LOG": _unary(_plain(Builder.log), _sampled(lambda _, x: np.log(np.maximum(x, 0)))),
    "LOGISTIC": _unary(_plain(Builder.sigmoid), _tabled(_sigmoid8, _sigmoid16)),
    "NEG": _unary(_plain(Builder.negate), lambda op: op.requantised(-op.centred(0), Factor.of(_ratio(op)))),
    "PRELU": _prelu,
    "RELU": _relu,
    "RELU6": _relu6,
    "RELU_0_TO_1": _relu,
    "RELU_N1_TO_1": _relu,
    "RSQRT": _unary(_plain(Builder.rsqrt), _tabled(_rsqrt)),
    "SIN": _unary(_plain(Builder.sin)),
    "SQRT": _unary(lambda op, x: op.b.pow(x, 0.5)),
    "SQUARE": _unary(lambda _, x: x * x),
    "TANH": _unary(_plain(Builder.tanh), _tabled(_sigmoid8, _sigmoid16)),
}
