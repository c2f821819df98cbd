"""Which real numbers the integers of a tensor stand for."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from tosa_ir.types import Array, integer_range

# What a tensor that was never anything but zero may reach.
_LEAST_REACH = 2.0**-10


class Range(NamedTuple):
    low: float
    high: float

    @property
    def reach(self) -> float:
        return max(-self.low, self.high)

    def joined(self, other: Range) -> Range:
        return Range(min(self.low, other.low), max(self.high, other.high))


UNBOUNDED = Range(-np.inf, np.inf)


class Grid(NamedTuple):
    """The integer q stands for `scale * (q - zero_point)`."""

    scale: float
    zero_point: int
    bits: int

    @staticmethod
    def covering(wanted: Range, bits: int) -> Grid:
        """Zero is always exact, since it pads. TOSA gives int16 no zero point."""
        low, high = wanted.joined(Range(0, 0 if wanted.reach else _LEAST_REACH))
        # A scale is a float32, which is all that a .tflite file keeps.
        scale = float(np.float32(max(max(-low, high) / 32767 if bits == 16 else (high - low) / 255, 1e-30)))
        return Grid(scale, 0 if bits == 16 else round(-128 - low / scale), bits)

    @property
    def dtype(self) -> str:
        return f"i{self.bits}"

    @property
    def limits(self) -> tuple[int, int]:
        return integer_range(self.bits, False)

    @property
    def wide(self) -> Grid:
        """A grid of int16 that holds each number of this one."""
        return self if self.bits == 16 else Grid(self.scale / 128, 0, 16)

    def stored(self, real: Array | float | Range) -> Array:
        with np.errstate(over="ignore"):
            steps = np.rint(np.asarray(real, np.float32) / np.float32(self.scale))
        return np.asarray(np.clip(steps + self.zero_point, *self.limits), f"int{self.bits}")

    def real(self, stored: Array) -> Array:
        return np.asarray((stored.astype(np.float32) - self.zero_point) * np.float32(self.scale))

    def rounded(self, real: Array) -> Array:
        """The same as `real(stored(...))`, but quicker."""
        least, most = self.limits
        steps = np.asarray(real * np.float32(1 / self.scale))
        np.rint(steps, out=steps).clip(least - self.zero_point, most - self.zero_point, out=steps)
        steps *= np.float32(self.scale)
        return steps
