"""Sums and products of activations."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from tosa_ir.builder import Tensor
from tosa_ir.ops import Value
from tosa_ir.types import Array
from tosa_passes.transforms.quantize.layers.base import Layer

if TYPE_CHECKING:
    from tosa_passes.transforms.quantize.emitting import Emitter

_MAX_KERNEL = 64  # the most rows or columns that every Ethos-U sums in one convolution


class Add(Layer):
    def __init__(self, value: Value, inputs: Sequence[Layer], subtracts: bool) -> None:
        super().__init__(value, inputs)
        self.subtracts = subtracts

    def compute(self, *inputs: Array) -> Array:
        return np.asarray((np.subtract if self.subtracts else np.add)(*inputs))

    def emit(self, to: Emitter) -> Tensor:
        return to.paired(self, to.b.sub if self.subtracts else to.b.add, *map(to.stored, self.inputs))


class Mul(Layer):
    def compute(self, *inputs: Array) -> Array:
        return np.asarray(inputs[0] * inputs[1])

    def emit(self, to: Emitter) -> Tensor:
        return to.paired(self, to.b.mul, *map(to.stored, self.inputs))


class Product(Layer):
    """Of two batches of matrices."""

    def compute(self, *inputs: Array) -> Array:
        return np.asarray(np.matmul(*map(np.ascontiguousarray, inputs)))

    def emit(self, to: Emitter) -> Tensor:
        a, b = map(to.stored, self.inputs)
        return to.b.matmul(*((a, b) if a.dtype == b.dtype else (to.widened(a), to.widened(b))))


class Sum(Layer):
    """Along some axes, times a factor."""

    def __init__(self, value: Value, source: Layer, axes: Sequence[int], factor: float = 1) -> None:
        super().__init__(value, [source])
        self.axes, self.factor = tuple(sorted(axes)), factor
        self.is_statistic = len(self.shape) - 1 in axes

    def compute(self, *inputs: Array) -> Array:
        return np.asarray(inputs[0].sum(self.axes, keepdims=True) * np.float32(self.factor))

    def emit(self, to: Emitter) -> Tensor:
        b, x, shape = to.b, to.stored(self.inputs[0]), self.inputs[0].shape
        kernel = [shape[axis] for axis in self.axes]
        if len(shape) == 4 and self.axes == (1, 2) and max(kernel) <= _MAX_KERNEL:
            ones = b.constant(np.ones((*kernel, shape[3], 1), np.int8), scale=self.factor)
            return b.depthwise_conv2d(x, ones, np.zeros(shape[3], int))
        # So many int16 that their sum could pass 30 bits each lose their last bits first.
        spare = max(2 ** (math.prod(kernel).bit_length() + to.grids[self.inputs[0]].bits - 30), 1)
        total = to.plain(x, spare)
        for axis in self.axes:
            total = b.reduce_sum(total, axis)
        return b.with_scale(total, to.grids[self.inputs[0]].scale * spare * self.factor)
