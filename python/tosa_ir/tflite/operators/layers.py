"""Convolutions, products of matrices, and pools."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from tosa_ir.tflite import schema
from tosa_ir.tflite.fixed_point import Factor
from tosa_ir.tflite.model import Tensor
from tosa_ir.tflite.operators.op import (
    Lowering,
    Malformed,
    Op,
    Unexpressed,
    Value,
    dtype_of,
    scale_of,
    sizes_of,
    zero_of,
)

_MAX_GROUPS = 4096  # Each takes a convolution of its own.
_SAME = 0  # of TFLite's paddings
# For each type of input: that of the weights, and of the sums.
_TYPES = {"f32": ("f32", "f32"), "i8": ("i8", "i32"), "i16": ("i8", "i48")}


def _steps(op: Op) -> tuple[list[int], list[int]]:
    """The strides and the dilations."""
    found = [op.option(f"stride_{s}") for s in "hw"], [op.option(f"dilation_{s}_factor", 1) for s in "hw"]
    if min(found[0] + found[1]) < 1:
        raise Malformed("its strides and dilations must be positive")
    return found


def _padding_before(op: Op, size: int, reach: int, stride: int) -> int:
    return max((size - 1) // stride * stride + reach - size, 0) // 2 if op.option("padding") == _SAME else 0


def _windowed(op: Op, x: Value, kernel: Sequence[int]) -> tuple[Value, list[int]]:
    """The input and its padding. TOSA allows no rows or columns that the last window leaves over."""
    pad, used = [], sizes_of(x)
    for axis, taps, stride, dilation in zip((1, 2), kernel, *_steps(op), strict=True):
        size, reach = sizes_of(x)[axis], (taps - 1) * dilation + 1
        count = (size - (1 if op.option("padding") == _SAME else reach)) // stride + 1
        before = _padding_before(op, size, reach, stride)
        after = (count - 1) * stride + reach - before - size
        used[axis] += min(after, 0)
        pad += [before, max(after, 0)]
    return x if used == sizes_of(x) else op.b.slice(x, [0] * 4, used), pad


def _with_zero(op: Op, x: Value, tensor: Tensor) -> Value:
    """As the builder's products take it."""
    if x.dtype == "f32":
        return x
    if x.dtype == "i16" and zero_of(tensor):
        raise Unexpressed("TOSA has no zero point for int16")
    return op.b.with_scale(x, 1.0, zero_of(tensor))


class _Layer:
    """The input, weights and bias that are at these places, and the way from their sums to the result."""

    def __init__(self, op: Op, places: tuple[int, int, int] = (0, 1, 2)) -> None:
        self._op, self._input, self._weights = op, op.input(places[0]), op.input(places[1])
        weights_type, self._sums = _TYPES.get(dtype_of(self._input), ("", ""))
        if dtype_of(self._weights) != weights_type:
            raise Unexpressed(f"it is not expressed for {self._input.type} and {self._weights.type}")
        self._places = places
        self.x, self.shape = _with_zero(op, op[places[0]], self._input), self._weights.shape

    def weights(self, shape: Sequence[int], first: int = 0) -> Value:
        """In this shape, from the filter `first` on."""
        op, number = self._op, self._places[1]
        if self._weights.data is None:
            found = op.part(op.shaped(op[number], (-1, *shape[1:])), 0, first, shape[0])
        else:
            found = op.values.constant(
                op.array(number).reshape(-1, *shape[1:])[first : first + shape[0]], self._weights
            )
        return _with_zero(op, found, self._weights)

    def bias(self, first: int, count: int) -> Value:
        op, number = self._op, self._places[2]
        if op.has(number) and op.input(number).data is None and self._sums != "i48":
            return op.part(op.shaped(op[number], [-1]), 0, first, count)
        array = (
            op.array(number).ravel()[first : first + count] if op.has(number) else np.broadcast_to(0, count)
        )
        return op.b.constant(array, self._sums)

    def finished(self, sums: Value, first: int = 0) -> Value:
        """The result, from the sums of the filters from `first` on."""
        op, scales = self._op, self._weights.scales
        if sums.dtype == "f32":
            return op.activated(sums)
        own = scales[first : first + sizes_of(sums)[-1]] if len(scales) > 1 else [scale_of(self._weights)]
        factors = [Factor.of(scale_of(self._input) * scale / scale_of(op.result)) for scale in own]
        sums = op.b.with_scale(sums, None)
        if sums.dtype == "i48" and self._sums_in_32_bits():
            sums = op.saturated(sums, "i32")
        return op.activated(op.requantised(sums, *factors))

    def _sums_in_32_bits(self) -> bool:
        """Which kernel takes int16. Those that sum in 64 bits cut the multiplier to 16."""
        op, number = self._op, self._places[2]
        if op.name in ("DEPTHWISE_CONV_2D", "TRANSPOSE_CONV"):
            return False
        if op.has(number):
            return op.input(number).type == "INT32"
        return schema.names_in("TensorType").get(op.option("quantized_bias_type")) == "INT32"


def _conv(op: Op) -> Value:
    layer, (stride, dilation) = _Layer(op), _steps(op)
    filters, height, width, depth = layer.shape
    x, pad = _windowed(op, layer.x, (height, width))
    groups = sizes_of(x)[3] // depth
    if groups > _MAX_GROUPS:
        raise Unexpressed(f"it has more than {_MAX_GROUPS} groups")
    each, parts = filters // groups, []
    for group in range(groups):
        channels = op.part(x, 3, group * depth, depth) if groups > 1 else x
        weights, bias = (
            layer.weights((each, height, width, depth), group * each),
            layer.bias(group * each, each),
        )
        sums = op.b.conv2d(channels, weights, bias, pad=pad, stride=stride, dilation=dilation)
        parts.append(layer.finished(sums, group * each))
    return op.b.concat(parts, 3) if groups > 1 else parts[0]


def _depthwise(op: Op) -> Value:
    layer, (stride, dilation) = _Layer(op), _steps(op)
    _, height, width, filters = layer.shape
    x, pad = _windowed(op, layer.x, (height, width))
    channels = sizes_of(x)[3]
    weights, bias = layer.weights((height, width, channels, filters // channels)), layer.bias(0, filters)
    return layer.finished(op.b.depthwise_conv2d(x, weights, bias, pad=pad, stride=stride, dilation=dilation))


def _transposed_conv(op: Op) -> Value:
    layer, pad = _Layer(op, (2, 1, 3)), []
    for axis, stride in zip((1, 2), _steps(op)[0]):
        size, taps = op.result.shape[axis], layer.shape[axis]
        before = _padding_before(op, size, taps, stride)
        pad += [-before, size + before - (sizes_of(layer.x)[axis] - 1) * stride - taps]
    weights, bias = layer.weights(layer.shape), layer.bias(0, layer.shape[0])
    return layer.finished(op.b.transpose_conv2d(layer.x, weights, bias, out_pad=pad, stride=_steps(op)[0]))


def _fully_connected(op: Op) -> Value:
    if op.option("weights_format"):
        raise Unexpressed("its weights are shuffled")
    layer = _Layer(op)
    filters, depth = layer.shape
    x = op.shaped(layer.x, (op.input(0).size // depth, 1, 1, depth))
    sums = op.b.conv2d(x, layer.weights((filters, 1, 1, depth)), layer.bias(0, filters))
    return op.shaped(layer.finished(sums), op.result.shape)


def _batch_matmul(op: Op) -> Value:
    if dtype_of(op.input(0)) not in _TYPES or op.input(0).type != op.input(1).type:
        raise Unexpressed(f"it is not expressed for {op.input(0).type} and {op.input(1).type}")
    sides = []
    for number, flag in enumerate(["adj_x", "adj_y"]):
        x = _with_zero(op, op[number], op.input(number))
        sides.append(op.b.transpose(x, [*range(x.ndim - 2), -1, -2]) if op.option(flag) else x)
    sums = op.b.matmul(*sides)
    if sums.dtype == "f32":
        return sums
    ratio = scale_of(op.input(0)) * scale_of(op.input(1)) / scale_of(op.result)
    return op.requantised(op.b.with_scale(sums, None), Factor.of(ratio))


def _pool(method: str) -> Lowering:
    def lower(op: Op) -> Value:
        """The kernels round the mean of the stored integers, and so take no zero point."""
        op.require("FLOAT32", "INT8", "UINT8", "INT16")
        kernel = op.option("filter_height"), op.option("filter_width")
        x, pad = _windowed(op, op[0], kernel)
        pool: Callable[..., Value] = getattr(op.b, method)
        if op.input(0).type == "UINT8":  # Its ties round upwards, as its numbers are all positive.
            x = op.b.with_scale(x, 1.0, -128)
        return op.activated(pool(x, kernel, stride=_steps(op)[0], pad=pad))

    return lower


OPERATORS: dict[str, Lowering] = {
    "AVERAGE_POOL_2D": _pool("avg_pool2d"),
    "BATCH_MATMUL": _batch_matmul,
    "CONV_2D": _conv,
    "DEPTHWISE_CONV_2D": _depthwise,
    "FULLY_CONNECTED": _fully_connected,
    "MAX_POOL_2D": _pool("max_pool2d"),
    "TRANSPOSE_CONV": _transposed_conv,
}
