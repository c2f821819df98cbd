"""Ops that work on the stored integers as they did on floats, once all their operands share a grid."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from tosa_ir import ops
from tosa_ir.builder import Tensor
from tosa_ir.interpreter import evaluate_node
from tosa_ir.types import Array
from tosa_passes.transforms.quantize.layers.base import Kept, Layer

if TYPE_CHECKING:
    from tosa_passes.transforms.quantize.emitting import Emitter


class Move(Layer):
    """Its inputs are the operands of `op`. Without one, it is a reshape of its only input."""

    op: ops.Node | None = None

    @property
    def sources(self) -> list[Layer]:
        """The inputs that hold its numbers."""
        return (
            self.inputs[:1] if isinstance(self.op, ops.AvgPool2d) else [x for x in self.inputs if x.is_real]
        )

    @property
    def is_bilinear(self) -> bool:
        return isinstance(self.op, ops.Resize) and self.op.mode == "bilinear"

    @property
    def averages(self) -> bool:
        return self.is_bilinear or isinstance(self.op, ops.AvgPool2d)

    @property
    def selects(self) -> bool:
        """Whether each number of its result is a number of its first input, so that a clamp may go first."""
        return self.op is None or self.op.copies or isinstance(self.op, ops.MaxPool2d)

    def compute(self, *inputs: Array) -> Array:
        if self.op is None:
            return inputs[0].reshape(self.shape)
        return evaluate_node(self.op, inputs, wide=True)[0].astype(np.float32, copy=False)

    def emit(self, to: Emitter) -> Tensor:
        b, op, grid = to.b, self.op, to.grids[self]
        if op is None:
            return to.stored(self.inputs[0], grid)
        if isinstance(op, ops.AvgPool2d):
            return b.avg_pool2d(to.stored(self.inputs[0], grid), op.kernel, stride=op.stride, pad=op.pad)
        if isinstance(op, ops.Maximum | ops.Minimum):  # which TOSA has only for i32
            sides = [to.plain(to.stored(x, grid)).value for x in self.inputs]
            return b.with_scale(to.copy(op, sides, "i32"), grid.scale)
        operands = [to.stored(x, grid).value if x.is_real else to.native(x) for x in self.inputs]
        if isinstance(op, ops.Resize) and self.is_bilinear:
            # Its weights are whole numbers, and the zero point goes through it like any other number.
            sums = to.copy(op, operands, "i32" if grid.bits == 8 else "i48")
            found = b.rescale(sums, grid.dtype, math.prod(op.scale.numbers[::2]))
        else:
            found = to.copy(op, operands, grid.dtype)
        return b.with_scale(found, grid.scale, grid.zero_point)


class Ranking(Kept):
    """An argmax, which finds the same place among the stored integers, ties aside."""

    stays_float = False

    def emit(self, to: Emitter) -> Tensor:
        return to.copy(self.node, [to.stored(self.inputs[0]).value], self.value.dtype)
