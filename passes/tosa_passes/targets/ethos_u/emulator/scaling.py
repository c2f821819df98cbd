"""Multiplying by a fraction, in each of the NPU's ways to round."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from tosa_ir.types import Array
from tosa_passes.targets.ethos_u.emulator.commands import NotModelled
from tosa_passes.targets.ethos_u.emulator.operation import Operation

_U55_ROUNDINGS = "double", "to_zero", "half_up"
_U85_ROUNDINGS = "double", "half_up", "double_up", "half_away", "to_zero", "down"


class Scale(NamedTuple):
    """A double rounding first rounds at bit 31 of a number that is `ahead` bits further left."""

    multiplier: int | Array
    shift: int | Array
    rounding: str
    ahead: int = 0

    def on(self, x: Array) -> Array:
        multiplier: Any = self.multiplier
        shift: Any = self.shift
        if isinstance(multiplier, int) and isinstance(shift, int) and multiplier == 1 << shift:
            return x
        largest = 1 << 31 if x.itemsize < 8 else max(int(x.max()), -int(x.min()))
        if largest * _most(multiplier) > 1 << 62 or _most(shift) > 62:
            exact = [np.asarray(each).astype(object) for each in (x, multiplier, np.atleast_1d(shift))]
            return self._rounded(exact[0] * exact[1], exact[2]).clip(-(1 << 62), 1 << 62).astype(np.int64)
        return self._rounded(np.multiply(x, multiplier, dtype=np.int64), shift)

    def _rounded(self, product: Array, shift: Any) -> Array:
        half, nudge = (1 << shift) >> 1, (shift > 31 - self.ahead) * (1 << 30 >> self.ahead)
        # What is added before the shift, and what more to a negative number.
        offset, more = {
            "half_up": (half, 0),
            "half_away": (half, -1 * (shift > 0)),
            "double": (half + nudge, -2 * nudge),
            "double_up": (half + nudge, 0),
            "to_zero": (0, (1 << shift) - 1),
            "down": (0, 0),
        }[self.rounding]
        if _most(abs(more)):
            product += (product < 0) * more
        product += offset
        product >>= shift
        return product


def _most(numbers: int | Array) -> int:
    return numbers if isinstance(numbers, int) else int(numbers.max())


def rounding_of(op: Operation, name: str) -> str:
    known = _U85_ROUNDINGS if op.is_u85 else _U55_ROUNDINGS
    number = op.bits(f"{name}_scale", 13, 3) if op.is_u85 else op.bits(f"{name}_precision", 14, 2)
    if number >= len(known):
        raise NotModelled(f"the rounding mode {number} is unknown")
    return known[number]


def scale_of(op: Operation, name: str) -> Scale:
    """The one scale that a register gives to a whole map."""
    register = f"{name}_scale"
    ahead = op.bits(register, 6, 5) if op.is_u85 else 0
    return Scale(op.word(register), op.bits(register, 0, 6), rounding_of(op, name), ahead)
