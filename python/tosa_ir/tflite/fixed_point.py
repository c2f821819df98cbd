"""The fixed-point arithmetic of TFLite's reference kernels, on arrays of int64.

A number with n integer bits is an int32 that stands for itself over `2**(31 - n)`.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tosa_ir.types import Array

ONE = 2**31 - 1  # as near as a number with no integer bits gets
# The line that Newton's method for 1 / x starts from, with 2 integer bits.
START_OFFSET, START_SLOPE = round(48 / 17 * 2**29), round(-32 / 17 * 2**29)
NEWTON_STEPS = 3


class Factor(NamedTuple):
    """`multiplier / 2**shift`, as `tosa.rescale` takes it. TFLite rounds twice if the shift is above 31."""

    multiplier: int
    shift: int

    @staticmethod
    def of(ratio: float) -> Factor:
        fraction, exponent = math.frexp(ratio)
        multiplier = math.floor(fraction * 2**31 + 0.5)
        if multiplier == 2**31:
            multiplier, exponent = 2**30, exponent + 1
        return Factor(multiplier, 31 - exponent) if exponent >= -31 else Factor(0, 31)

    def narrowed(self) -> Factor:
        """With a multiplier of 16 bits."""
        return Factor(min((self.multiplier + 2**15) >> 16, 2**15 - 1), self.shift - 16)

    def times(self, x: Array) -> Array:
        product = high_product(x << max(31 - self.shift, 0), self.multiplier)
        return rounded_shift(product, max(self.shift - 31, 0))


def rounded(x: Any) -> Array:
    """Halves away from zero."""
    x = np.asarray(x, np.float64)
    return np.asarray(np.trunc(x + np.copysign(0.5, x)))


def high_product(a: Array, b: Array | int, bits: int = 31) -> Array:
    """Halves upwards."""
    return np.asarray((np.multiply(a, b) + (1 << (bits - 1))) >> bits)


def rounded_shift(x: Array, bits: Any) -> Array:
    """Halves away from zero."""
    return np.asarray(np.sign(x) * ((np.abs(x) + (1 << bits >> 1)) >> bits))


def saturated_shift(x: Array, bits: int, width: int = 31) -> Array:
    return np.asarray(np.clip(x << bits, -(2**width), 2**width - 1))


def exp_of_negative(x: Array, integer_bits: int) -> Array:
    """A Taylor series around -1/8 for the last quarter, and a factor for each higher bit."""
    quarter, centre = 1 << (29 - integer_bits), round(math.exp(-1 / 8) * 2**31)
    rest = (x & (quarter - 1)) - quarter
    t = (rest << integer_bits) + 2**28
    square = high_product(t, t)
    higher = rounded_shift(high_product(square, square), 2) + high_product(square, t)
    series = t + rounded_shift(high_product(higher, round(2**31 / 3)) + square, 1)
    result = centre + high_product(series, centre)
    for bit in range(integer_bits + 2):
        factor = round(math.exp(-(2 ** (bit - 2))) * 2**31)
        result = np.where((rest - x) & (quarter << bit), high_product(result, factor), result)
    return np.where(x == 0, ONE, result)


def reciprocal(x: Array) -> Array:
    """Of a number from 1/2 to 1, with 2 integer bits."""
    result = START_OFFSET + high_product(x, START_SLOPE)
    for _ in range(NEWTON_STEPS):
        result = result + (high_product(result, 2**29 - high_product(x, result)) << 2)
    return result


def logistic(x: Array, integer_bits: int) -> Array:
    positive = saturated_shift(reciprocal((exp_of_negative(-np.abs(x), integer_bits) + 2**31) >> 1), 1)
    return np.where(x == 0, 2**30, np.where(x > 0, positive, ONE - positive))


def tanh(x: Array, integer_bits: int) -> Array:
    twice = reciprocal((exp_of_negative(-np.abs(x), integer_bits + 1) + 2**31) >> 1)
    return np.asarray(np.sign(x) * saturated_shift(twice - 2**29, 2))


def inverse_root(number: int) -> Factor:
    """1 / sqrt of a small positive integer, by five steps of Newton's method with 3 integer bits."""
    if number <= 1:
        return Factor(ONE, 31)
    pairs = (31 - number.bit_length()) // 2 - 1
    half, x = rounded_shift(np.array(number << 2 * pairs >> 1), 1), np.array(2**28)
    for _ in range(5):
        cube = saturated_shift(high_product(high_product(x, x), x), 6)
        x = saturated_shift(high_product(x, 3 * 2**27) - high_product(half, cube), 3)
    root = int(high_product(x, round(math.sqrt(0.5) * 2**31)))
    return Factor(root << max(pairs - 11, 0), 31 + max(11 - pairs, 0))


def interpolated_table(
    function: Callable[[Array], Array], scale: float, zero_point: int, result_scale: float
) -> Array:
    """513 entries for int16, each moved to halve the error in the middle of its interval. All in float32."""
    real = np.float32
    low, high = (real(scale) * real(end - zero_point) for end in (-(2**15), 2**15 - 1))
    gain = real(2**16) / (real(result_scale) * real(2**15 - 1) - real(result_scale) * real(-(2**15)))
    step = (high - low) / real(512)
    points = low + np.arange(513, dtype=real) * step

    def sampled(x: Array) -> Array:
        return np.asarray(function(x.astype(np.float64)).astype(real) * gain)

    values = rounded(sampled(points[:-1])).astype(real)
    error = rounded((sampled(points[1:]) + values) / real(2)) - rounded(sampled(points[:-1] + step / real(2)))
    entries = np.append(values - rounded(error / 2), rounded(sampled(np.array(high))))
    return np.asarray(np.clip(np.nan_to_num(entries), -(2**15), 2**15 - 1), np.int16)
