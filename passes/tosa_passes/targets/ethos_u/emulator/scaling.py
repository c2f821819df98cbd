"""Multiplying by a fraction, in each of the NPU's ways to round."""

from __future__ import annotations

from typing import NamedTuple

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
        multiplier, shift = self.multiplier, self.shift
        if isinstance(multiplier, int) and isinstance(shift, int) and multiplier == 1 << shift:
            return x
        largest = max(int(x.max()), -int(x.min())) * int(np.max(multiplier))
        wide = np.int64 if largest < 1 << 62 and np.max(shift) < 63 else object
        multiplier, shift = np.asarray(multiplier).astype(wide), np.asarray(shift).astype(wide)
        product = x.astype(wide, copy=False) * multiplier
        positive, negative = self._offsets(np.atleast_1d(shift))
        product += np.where(x < 0, negative, positive) if (positive != negative).any() else positive
        product >>= shift
        return np.asarray(product if wide is np.int64 else product.clip(-(1 << 62), 1 << 62), np.int64)

    def _offsets(self, shift: Array) -> tuple[Array, Array]:
        """What is added before the shift, to numbers from 0 up and to those below."""
        half, nudge = (1 << shift) >> 1, (shift > 31 - self.ahead) * (1 << 30 >> self.ahead)
        return {
            "half_up": (half, half),
            "half_away": (half, half - (shift > 0)),
            "double": (half + nudge, half - nudge),
            "double_up": (half + nudge, half + nudge),
            "to_zero": (0 * half, (1 << shift) - 1),
            "down": (0 * half, 0 * half),
        }[self.rounding]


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
