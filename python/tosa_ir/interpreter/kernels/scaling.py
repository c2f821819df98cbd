"""The specification's fixed-point arithmetic."""

from __future__ import annotations

import numpy as np

from tosa_ir.types import Array, integer_range


def saturated(value: Array, bits: int, unsigned: bool) -> Array:
    return np.asarray(np.clip(value, *integer_range(bits, unsigned)))


def apply_scale(value: Array, multiplier: Array, shift: Array, double_round: bool = False) -> Array:
    """`value * multiplier / 2**shift` to the nearest integer, halves upwards. All three are int64."""
    scaled: Array = value * multiplier + (1 << (shift - 1))
    if double_round:
        nudge = np.where(shift > 31, 1 << 30, 0)
        scaled += np.where(value >= 0, nudge, -nudge)
    scaled >>= shift
    return scaled


def divide(value: Array, count: Array) -> Array:
    """Integer division as an average pool does it: by a 31-bit reciprocal of the count."""
    bits = np.frexp(count - 1)[1].astype(np.int64)
    return apply_scale(value, (((1 << 30) + 1) << bits) // count, 30 + bits)
