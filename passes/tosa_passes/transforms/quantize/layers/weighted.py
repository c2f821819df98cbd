"""Convolutions, linear layers, and a factor for each channel."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tosa_ir import ops
from tosa_ir.builder import Tensor
from tosa_ir.interpreter import evaluate_node
from tosa_ir.interpreter.kernels.windows import windows
from tosa_ir.interpreter.op import Op
from tosa_ir.ops import Value
from tosa_ir.types import Array
from tosa_passes.transforms.quantize.layers.base import Layer, Plan

if TYPE_CHECKING:
    from tosa_passes.transforms.quantize.emitting import Emitter

_ZERO = np.zeros(1, np.float32)


class Weights(NamedTuple):
    stored: Array  # int8, in the shape of the layer's matrix
    steps: Array  # the scale of each channel, as [groups, channels of a group, 1]
    bias: Array  # in real numbers


class Weighted(Layer):
    """`matrix` is [groups, channels of a group, terms]. The taps of one input channel are adjacent terms.

    Without a convolution `op`, it works on the last axis alone. A depthwise one has a group per channel.
    """

    def __init__(
        self,
        value: Value,
        source: Layer,
        matrix: Array,
        bias: Array = _ZERO,
        op: ops.Convolution | None = None,
    ) -> None:
        super().__init__(value, [source])
        self.matrix, self.op = np.ascontiguousarray(matrix, np.float32), op
        self.bias = np.broadcast_to(bias, self.shape[-1]).astype(np.float32)
        self.is_depthwise = isinstance(op, ops.DepthwiseConv2d) or len(matrix) > 1
        self._exact: Callable[[Array], Array] | None = None

    @staticmethod
    def of_convolution(op: ops.Convolution, source: Layer, weight: Array, bias: Array) -> Weighted:
        if isinstance(op, ops.DepthwiseConv2d):
            matrix = weight.transpose(2, 3, 0, 1).reshape(*weight.shape[2:], -1)
        else:
            matrix = np.moveaxis(weight, -1, 1).reshape(1, len(weight), -1)
        return Weighted(op.output, source, matrix, bias, op)

    @property
    def kernel(self) -> tuple[int, ...]:
        return self.op.kernel if self.op else (1, 1)

    def _as_operand(self, matrix: Array) -> Array:
        if self.is_depthwise:
            return np.ascontiguousarray(matrix.reshape(*matrix.shape[:2], *self.kernel).transpose(2, 3, 0, 1))
        return np.ascontiguousarray(np.moveaxis(matrix.reshape(matrix.shape[1], -1, *self.kernel), 1, -1))

    def using(self, matrix: Array, bias: Array) -> Callable[[Array], Array]:
        """The layer with these weights."""
        if self.op:
            return partial(_convolved, self.op, self._as_operand(matrix), bias)
        if self.is_depthwise:
            return lambda x: x * matrix.ravel() + bias
        return lambda x: (x.reshape(-1, x.shape[-1]) @ matrix[0].T + bias).reshape(self.shape)

    def compute(self, *inputs: Array) -> Array:
        """The weights must not change after the first call."""
        self._exact = self._exact or self.using(self.matrix, self.bias)
        return self._exact(inputs[0])

    def simulation(self, plan: Plan) -> Callable[..., Array]:
        stored, steps, bias = plan.weights[self]
        return self.using(stored * steps, bias)

    def patches(self, x: Array, most: int, random: np.random.Generator) -> Array | None:
        """What the matrix multiplies, as [groups, positions, terms], for at most so many positions."""
        if not isinstance(op := self.op, ops.PaddedConvolution | None):
            return None
        rows = np.sort(random.permutation(math.prod(self.shape[:-1]))[:most])
        view = windows(Op(op), x, self.kernel, op.dilation, 0) if op else x
        taken = view[np.unravel_index(rows, self.shape[:-1])] if len(self.shape) > 1 else view[None]
        return np.moveaxis(taken, -1, 1).reshape(len(rows), len(self.matrix), -1).transpose(1, 0, 2)

    def emit(self, to: Emitter) -> Tensor:
        b, op, (stored, steps, bias) = to.b, self.op, to.plan.weights[self]
        x, scales = to.stored(self.inputs[0]), steps.ravel().astype(float)
        bias = np.rint(bias / (scales * to.grids[self.inputs[0]].scale))
        if op is None and x.ndim != 4:
            shape = (1, *self.inputs[0].shape)
            x = b.reshape(x, (1, math.prod(shape[:-2]), *shape[-2:]))
        weight = b.constant(self._as_operand(stored), scale=1.0)
        name = op.name.removeprefix("tosa.") if op else "depthwise_conv2d" if self.is_depthwise else "conv2d"
        window = {
            key: getattr(op, key) for key in ("pad", "out_pad", "stride", "dilation") if hasattr(op, key)
        }
        sums = getattr(b, name)(x, weight, bias, **window)
        return b.with_scale(sums, (scales * sums.scale).tolist())


def _convolved(op: ops.Convolution, weight: Array, bias: Array, x: Array) -> Array:
    return evaluate_node(op, [x, weight, bias, _ZERO, _ZERO], wide=True)[0].astype(np.float32, copy=False)
