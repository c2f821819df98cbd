"""Functions of one tensor, element by element."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from tosa_ir.builder import Tensor
from tosa_ir.ops import Value
from tosa_ir.types import Array
from tosa_passes.transforms.quantize.grids import Grid, Range
from tosa_passes.transforms.quantize.layers.base import Layer, Plan

if TYPE_CHECKING:
    from tosa_passes.transforms.quantize.emitting import Emitter

# Where a table of int16 has its entries, between which it interpolates.
KNOTS = np.arange(-256, 257) * 128


class Table(Layer):
    """Any function. `clamp` has the bounds, if that is all it does."""

    clamp: Range | None = None

    def __init__(self, value: Value, source: Layer, function: Callable[[Array], Array]) -> None:
        super().__init__(value, [source], source.shape)
        self.function = function

    def compute(self, *inputs: Array) -> Array:
        return self.function(inputs[0]).astype(np.float32, copy=False)

    def entries(self, plan: Plan) -> tuple[Grid, Grid, Array]:
        """The grids of the table's input and result, and what it holds."""
        given, result = plan.grids[self.inputs[0]], plan.grids[self]
        is_wide = 16 in (given.bits, result.bits)
        given, result = (given.wide, result.wide) if is_wide else (given, result)
        points = np.arange(-512, 513) * 64 if is_wide else np.arange(-128, 128)
        with np.errstate(all="ignore"):
            real = np.nan_to_num(self.bounded(self.compute(given.real(points))))
        if not is_wide:
            return given, result, result.stored(real)
        # On average, a curve is off the line between two entries by 2/3 of the gap in the middle.
        real = np.clip(real, *result.real(np.array(result.limits)))
        gaps = np.pad(real[1::2] - (real[:-1:2] + real[2::2]) / 2, 1, "edge")
        # Where the two sides disagree, as at a corner or a jump, the entry stays on the curve.
        shift = np.median([gaps[:-1], gaps[1:], np.zeros(len(KNOTS))], 0) * 2 / 3
        entries = result.stored(real[::2] + shift).astype(np.int32)
        # TOSA leaves a step of more than 15 bits undefined, as at the pole of 1/x, so the lower end rises.
        neighbours = np.pad(entries, 1, "edge")
        return given, result, np.maximum(entries, np.maximum(neighbours[2:], neighbours[:-2]) - 32767)

    def simulation(self, plan: Plan) -> Callable[..., Array]:
        given, result, entries = self.entries(plan)
        if given.bits == 16:
            entries = np.interp(np.arange(-(2**15), 2**15), KNOTS, entries)
        table = result.real(entries)
        return lambda x: table.take(given.stored(x).astype(np.intp) - given.limits[0])

    def emit(self, to: Emitter) -> Tensor:
        given, result, entries = self.entries(to.plan)
        found = to.b.table(to.stored(self.inputs[0], given), entries)
        if given.bits == 16:  # The table gives seven more bits.
            found = to.b.rescale_by(found, "i16", 2**30, 37)
        return to.b.with_scale(found, result.scale, result.zero_point)


class Affine(Layer):
    """`gain * x + offset`, for a positive gain and whole steps. It changes only what the integers mean."""

    def __init__(self, value: Value, source: Layer, gain: float, offset: float = 0) -> None:
        super().__init__(value, [source], source.shape)
        self.gain, self.offset = gain, offset

    def compute(self, *inputs: Array) -> Array:
        return np.asarray(inputs[0] * np.float32(self.gain) + np.float32(self.offset))

    def after(self, grid: Grid) -> Grid:
        scale = grid.scale * self.gain
        return Grid(scale, grid.zero_point - round(self.offset / scale), grid.bits)

    def before(self, grid: Grid) -> Grid:
        return Grid(grid.scale / self.gain, grid.zero_point + round(self.offset / grid.scale), grid.bits)

    def emit(self, to: Emitter) -> Tensor:
        grid = to.grids[self]
        return to.b.with_scale(to.stored(self.inputs[0], self.before(grid)), grid.scale, grid.zero_point)


class Converted(Layer):
    """Booleans or integers, as real numbers."""

    def compute(self, *inputs: Array) -> Array:
        return inputs[0].astype(np.float32)

    def emit(self, to: Emitter) -> Tensor:
        x = to.b.wrap(to.native(self.inputs[0]))
        return to.b.with_scale(to.b.cast(x, "i8") if x.dtype == "i1" else x, 1.0)
