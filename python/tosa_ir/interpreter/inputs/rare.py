"""Values that random inputs seldom hold."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from tosa_ir.types import Array, Element, integer_range


def every_value(element: Element) -> Array:
    """All that a type of up to 16 bits can hold."""
    if element.kind == "f" and element.dtype:
        return np.arange(2**element.bits).astype(f"u{element.dtype.itemsize}").view(element.dtype)
    least, greatest = integer_range(element.bits, element.kind != "i")
    return np.arange(least, greatest + 1).astype(element.dtype)


def at_steps(function: Callable[[Array], Array], one: Array, other: Array) -> tuple[Array, Array]:
    """Neighbouring numbers on the two sides of a step of an elementwise function, found by bisection.

    One of the two is a tie if the function rounds, and the bound if it compares.
    """
    start, wide = function(one), np.int64 if one.dtype.kind in "iu" else np.float64
    for _ in range(8 * one.itemsize + 8):
        middle = np.asarray((one.astype(wide) + other.astype(wide)) / 2).astype(one.dtype)
        is_level = function(middle) == start
        one, other = np.where(is_level, middle, one), np.where(is_level, other, middle)
    return one, other
