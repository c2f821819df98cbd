"""The parts of softmax and of norms. Their statistics have 16 or 32 bits, and need no calibration."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from tosa_ir.builder import Tensor
from tosa_ir.ops import Value
from tosa_ir.types import Array
from tosa_passes.transforms.quantize.layers.base import Layer, Plan
from tosa_passes.transforms.quantize.layers.functions import KNOTS

if TYPE_CHECKING:
    from tosa_passes.transforms.quantize.emitting import Emitter


class BelowPeak(Layer):
    """`x - max(x)` along an axis. If it is `guarded`, a line that is all masked stays far below zero."""

    meets_mask = False  # which calibration finds out

    def __init__(self, value: Value, source: Layer, axis: int, guarded: bool) -> None:
        super().__init__(value, [source], source.shape)
        self.axis, self.guarded = axis, guarded

    def compute(self, *inputs: Array, least: float = -np.inf) -> Array:
        peak = np.maximum(inputs[0].max(self.axis, keepdims=True), np.float32(least))
        return np.asarray(inputs[0] - np.where(self.guarded & np.isneginf(peak), np.float32(0), peak))

    def _least(self, plan: Plan) -> float:
        """Calibration puts what is masked into the lower half of the negative numbers, and nothing else."""
        grid = plan.grids[self.inputs[0]]
        return (
            grid.scale * (grid.limits[0] - grid.zero_point) / 2
            if self.guarded and self.meets_mask
            else -np.inf
        )

    def simulation(self, plan: Plan) -> Callable[..., Array]:
        return lambda x: self.compute(x, least=self._least(plan))

    def emit(self, to: Emitter) -> Tensor:
        x = to.stored(self.inputs[0])
        peak = to.b.reduce_max(x, self.axis)
        if math.isfinite(least := self._least(to.plan)):
            peak = to.b.clamp(peak, int(to.grids[self.inputs[0]].stored(least)))
        return to.paired(self, to.b.sub, x, peak)


class Centred(Layer):
    """`x - mean(x)` along an axis."""

    is_statistic = True

    def __init__(self, value: Value, source: Layer, axis: int) -> None:
        super().__init__(value, [source], source.shape)
        self.axis = axis

    def compute(self, *inputs: Array) -> Array:
        return np.asarray(inputs[0] - inputs[0].mean(self.axis, keepdims=True))

    def emit(self, to: Emitter) -> Tensor:
        b, x, grid = to.b, to.stored(self.inputs[0]), to.grids[self.inputs[0]]
        mean = b.with_scale(b.reduce_sum(to.plain(x), self.axis), grid.scale / self.shape[self.axis])
        return to.paired(self, b.sub, x, to.on_grid(mean, grid.wide))


class Normalised(Layer):
    """`x / sum(terms)`, where the greatest term is 1. With an `epsilon`, `x / sqrt(mean(terms²) + epsilon)`.

    The sum has 32 bits. It is shifted until its first digits index a table, and the shift is then undone,
    so the result is as precise for a quiet line as for a loud one.
    """

    def __init__(self, value: Value, x: Layer, terms: Layer, axis: int, epsilon: float | None = None) -> None:
        super().__init__(value, [x, terms], x.shape)
        self.axis, self.epsilon = axis, epsilon

    def compute(self, *inputs: Array) -> Array:
        x, terms = inputs
        if self.epsilon is None:
            return np.asarray(x / np.maximum(terms.sum(self.axis, keepdims=True), np.float32(0.5)))
        squares = np.square(terms).mean(self.axis, keepdims=True)
        return np.asarray(x / np.sqrt(squares + np.float32(max(self.epsilon, 1e-37))))

    def emit(self, to: Emitter) -> Tensor:
        b, (own, other) = to.b, [to.grids[layer] for layer in self.inputs]
        x, terms = (to.plain(to.stored(layer)) for layer in self.inputs)
        count = self.inputs[1].shape[self.axis]
        if self.epsilon is None:
            root, unit, least = 1, other.scale, round(0.5 / other.scale)
            total = b.maximum(b.reduce_sum(terms, self.axis), least)
        else:
            shift = max((count - 1).bit_length() + (30 if other.bits == 16 else 16) - 30, 0)
            root, unit = 2, other.scale**2 * 2**shift / count
            least = min(max(round(self.epsilon / unit), 1), 2**30 - 1)
            total = b.reduce_sum(b.mul(terms, terms, shift=shift), self.axis) + least
        # The total is `digits / 2**(root * places)`. An Ethos-U55 shifts right only with rounding.
        places = b.clz(total) - 1 if root == 1 else b.arithmetic_right_shift(b.clz(total) - 2, 1, round=True)
        digits = b.logical_left_shift(total, places if root == 1 else places + places)
        first, most_places = 2 ** (15 - root), (31 - least.bit_length()) // root
        entries = np.rint(32767 * (first / np.maximum(KNOTS, first)) ** (1 / root))
        inverse = b.rescale_by(b.table(b.rescale_by(digits, "i16", 2**30, 46), entries), "i16", 2**30, 37)
        factor = b.arithmetic_right_shift(b.cast(inverse, "i32") * 2**15, most_places - places, round=True)
        worth = 2.0 ** (most_places - 15) / 32767 / (unit * first * 2**16) ** (1 / root)
        return b.with_scale(b.mul(x, factor, shift=own.bits), own.scale * worth * 2**own.bits)
