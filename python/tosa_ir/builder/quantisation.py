"""Scales and zero points.

TOSA's types cannot carry them (`--tosa-validate` refuses `!quant` types), so the builder keeps them beside
plain integers, and they reach the IR as the operands that need them.
"""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tosa_ir.errors import TosaError
from tosa_ir.shapes.sizes import Shape, agreed, normal_axis
from tosa_ir.types import Element, integer_range

_MAX_SHIFT, _MIN_SHIFT = 62, 2


class Quantisation(NamedTuple):
    """A stored integer q stands for `scale * (q - zero_point)`."""

    scales: tuple[float, ...]
    zero_point: int = 0
    axis: int | None = None  # the dimension along which the scales vary, if they do

    def __str__(self) -> str:
        scale = f"scale {self.scales[0]}" if self.axis is None else f"a scale along axis {self.axis}"
        return f"{scale} and zero point {self.zero_point}"


def checked_quantisation(
    element: Element, shape: Shape, scale: float | Sequence[float] | None, zero_point: int, axis: int = 0
) -> Quantisation | None:
    if scale is None:
        if zero_point:
            raise TosaError("a zero point needs a scale")
        return None
    if element.kind not in ("i", "u"):
        raise TosaError(f"only integers can have a scale, not {element.name}")
    scales = tuple(np.asarray(scale, float).ravel().tolist())
    if not scales or not all(0 < value < math.inf for value in scales):
        raise TosaError(f"a scale must be positive and finite, but is {scale}")
    least, most = integer_range(element.bits, element.kind != "i")
    if not least <= operator.index(zero_point) <= most:
        raise TosaError(f"a zero point of {zero_point} does not fit {element.name}")
    if np.ndim(scale) == 0:
        return Quantisation(scales, int(zero_point))
    axis = normal_axis("scale", axis, len(shape))
    agreed("scale", f"the number of scales and the size of dimension {axis}", len(scales), shape[axis])
    return Quantisation(scales, int(zero_point), axis)


def quantisation_of(element_type: str) -> Quantisation | None:
    """What a printed element type says, for a value that comes from the caller's IR."""
    if not element_type.startswith("!quant."):
        return None
    found = re.fullmatch(r"!quant\.uniform<\w+(?:<[^>]*>)?:\w+(?::(\d+))?, \{?([^{}]*)\}?>", element_type)
    pairs = [entry.partition(":") for entry in found[2].split(",")] if found else []
    zero_points = {int(zero_point or 0) for _, _, zero_point in pairs}
    if not found or len(zero_points) != 1:
        raise TosaError(f"only uniform quantisation with one zero point can be built on, not {element_type}")
    scales = tuple(float(scale) for scale, _, _ in pairs)
    return Quantisation(scales, zero_points.pop(), int(found[1]) if found[1] else None)


def multiplier_and_shift(ratio: float, bits: int) -> tuple[int, int]:
    """The `multiplier / 2**shift` just above `ratio`, which makes every tie round away from zero."""
    shift = min(bits - 1 - math.frexp(ratio)[1], _MAX_SHIFT)
    multiplier = math.floor(math.ldexp(ratio, shift)) + 1
    if multiplier == 2 ** (bits - 1):
        multiplier, shift = multiplier // 2, shift - 1
    if shift < _MIN_SHIFT:
        raise TosaError(f"rescale: a ratio of scales of {ratio} is too large")
    if ratio.is_integer():  # There are no ties, and the product can be exact.
        multiplier = round(math.ldexp(ratio, shift))
    return multiplier, shift
