"""Convolutions whose windows or weights an NPU lacks."""

from __future__ import annotations

import math

import numpy as np

from tosa_ir import ops
from tosa_ir.analysis.constants import constant_of, is_constant, number_in
from tosa_ir.analysis.int8 import is_narrow
from tosa_ir.builder import Tensor
from tosa_ir.ops import Node
from tosa_passes.rewrite import Example, Outcome, Rewriter, rule
from tosa_passes.rewrite.building import Data, part, reshaped, sizes_of, sliced
from tosa_passes.rules.cures.helpers.moves import all_joined, by_name, taken
from tosa_passes.rules.cures.helpers.numbers import number
from tosa_passes.rules.cures.helpers.sums import finisher, summing_op
from tosa_passes.rules.npu.helpers import examples
from tosa_passes.rules.npu.limits import MAX_STRIDE

_MAX_TAPS = 128


def _taps(rw: Rewriter, conv: ops.PaddedConvolution, x: Data, axis: int) -> list[Data]:
    """What each weight along one spatial axis meets in `x`, which has the input's size there."""
    before, after = conv.pad[2 * axis - 2 : 2 * axis]
    if before or after:
        padding = [(before, after) if index == axis else (0, 0) for index in range(len(x.shape))]
        x = rw.pad(x, padding, number_in(conv.input_zp))
    starts = np.arange(conv.output.sizes[axis]) * conv.stride[axis - 1]
    return [
        taken(rw, x, axis, starts + tap * conv.dilation[axis - 1]) for tap in range(conv.kernel[axis - 1])
    ]


@rule(ops.Conv3d, ops.Rescale, exact=True)
def frames_as_channels(end: Node, rw: Rewriter) -> Outcome:
    """A 3-D convolution becomes a 2-D one, on the frames that it reads together, joined as channels."""
    if not (conv := summing_op(end, ops.Conv3d)) or not is_narrow(conv.input):
        return None
    (batch, frames, height, width, channels), outputs = conv.input.sizes, conv.channels
    taps = _taps(rw, conv, reshaped(rw, conv.input, (batch, frames, height * width, channels)), 1)
    images = reshaped(rw, all_joined(rw, taps, 3), (-1, height, width, len(taps) * channels))
    if (array := conv.weight.array) is not None:
        weight: Data = rw.constant(
            np.moveaxis(array, 1, 3).reshape(outputs, *conv.kernel[1:], -1), conv.weight.dtype
        )
    else:
        weight = reshaped(rw, rw.transpose(conv.weight, (0, 2, 3, 1, 4)), (outputs, *conv.kernel[1:], -1))
    operands = by_name(conv, [images, weight, *conv.inputs[2:]])
    window = {"pad": conv.pad[2:], "stride": conv.stride[1:], "dilation": conv.dilation[1:]}
    sums = rw.make(ops.Conv2d, conv.output.dtype, **operands, **window, acc_type=conv.acc_type)
    return reshaped(rw, finisher(rw, end)(sums), end.output.sizes)


@frames_as_channels.example
def _video(b: Example) -> Tensor:
    x, stride = examples.narrow_input(b, (b.pick(1, 2), 7, 5, 3, 2)), (b.pick(1, 2), b.pick(1, 2), 1)
    pad, dilation = (*b.pick((0, 0), (1, 1), (2, 0)), 1, 1, 0, 1), (b.pick(1, 2), 1, 2)
    return examples.layer(b, x, (4, 3, 3, 2, 2), b.conv3d, stride=stride, pad=pad, dilation=dilation)


@rule(ops.Conv2d, ops.DepthwiseConv2d, ops.Rescale, exact=True)
def stride_by_dropping(end: Node, rw: Rewriter) -> Outcome:
    """A convolution with a stride above 3 takes a shorter one, and the pixels in between are dropped."""
    conv = summing_op(end, ops.Conv2d) or summing_op(end, ops.DepthwiseConv2d)
    if not conv or not is_narrow(conv.input) or max(conv.stride) <= MAX_STRIDE:
        return None
    if isinstance(conv, ops.Conv2d) and max(conv.dilation) == 1 and end is not conv:
        return rw.skip("stride-as-patches wastes less")
    stride = [max(short for short in range(1, MAX_STRIDE + 1) if step % short == 0) for step in conv.stride]
    x = finisher(rw, end)(rw.copy(conv, stride=stride))
    for axis, old, new in zip((1, 2), conv.stride, stride):
        x = taken(rw, x, axis, np.arange(0, sizes_of(x)[axis], old // new))
    return x


@stride_by_dropping.example
def _long_stride(b: Example) -> Tensor:
    stride = b.pick((4, 4), (5, 1), (2, 6))
    x = examples.narrow_input(b, (1, *(step * size + 2 for step, size in zip(stride, b.sizes(2))), 2))
    kind, weight, dilation = b.pick((b.conv2d, (4, 2, 2, 2), 2), (b.depthwise_conv2d, (3, 3, 2, 1), 1))
    return examples.layer(b, x, weight, kind, stride=stride, pad=(1, 0, 0, 1), dilation=dilation)


@rule(ops.Conv2d, ops.DepthwiseConv2d, exact=True)
def convolution_as_products(conv: ops.Conv2d | ops.DepthwiseConv2d, rw: Rewriter) -> Outcome:
    """An int8 convolution by computed weights becomes a matmul, or multiplies. A computed bias is added."""
    if [x.dtype for x in (*conv.factors, conv.output)] != ["i8", "i8", "i32"] or all(
        map(is_constant, conv.inputs[1:3])
    ):
        return None
    if is_constant(conv.weight):
        return rw.copy(conv, bias=[0] * conv.channels) + conv.bias
    if math.prod(conv.kernel) > _MAX_TAPS:
        return rw.skip("the kernel is too large")
    taps = [tap for row in _taps(rw, conv, conv.input, 1) for tap in _taps(rw, conv, row, 2)]
    if isinstance(conv, ops.Conv2d):
        rows = reshaped(rw, all_joined(rw, taps, 3), (1, math.prod(conv.output.sizes[:3]), -1))
        columns = rw.transpose(reshaped(rw, conv.weight, (1, conv.channels, -1)), (0, 2, 1))
        sums = rw.make(ops.MatMul, "i32", a=rows, b=columns, a_zp=conv.input_zp, b_zp=conv.weight_zp)
        return rw.add(reshaped(rw, sums, conv.output.sizes), conv.bias)
    channels, multiplier = conv.weight.sizes[2:]
    weights = number(rw, reshaped(rw, conv.weight, (-1, channels, multiplier))) - number_in(conv.weight_zp)
    products = [
        (number(rw, reshaped(rw, tap, (-1, channels, 1))) - number_in(conv.input_zp))
        * number(rw, part(rw, weights.wide, 0, index, 1))
        for index, tap in enumerate(taps)
    ]
    return rw.add(reshaped(rw, sum(products[1:], products[0]).wide, conv.output.sizes), conv.bias)


@convolution_as_products.example
def _computed_weights(b: Example) -> Tensor:
    kind, shape = b.pick((b.conv2d, (4, 3, 2, 2)), (b.depthwise_conv2d, (3, 2, 2, 2)))
    x, weight = (
        b.input(each, "i8", scale=1.0, zero_point=examples.zero_point(b, "i8"))
        for each in ((2, 7, 4, 2), shape)
    )
    bias = b.cast(b.input((4,), "i16"), "i32")
    weight = b.pick(weight, weight, b.constant(b.rng.integers(-128, 128, shape), "i8", scale=1.0))
    return kind(x, weight, bias, pad=(1, 1, 0, 2), stride=(b.pick(1, 2), 1), dilation=(1, b.pick(1, 2)))


@rule(ops.TransposeConv2d, ops.Rescale, exact=True)
def transposed_by_spreading(end: Node, rw: Rewriter) -> Outcome:
    """A transposed convolution becomes a plain one by the reversed kernel, on pixels with gaps between."""
    if not (conv := summing_op(end, ops.TransposeConv2d)) or not is_narrow(conv.input):
        return None
    if end is not conv and all(map(is_constant, conv.inputs[1:3])):
        return rw.skip("transposed-as-convolutions wastes less")
    (batch, height, width, channels), (down, across) = conv.input.sizes, conv.stride
    x: Data = conv.input
    if conv.stride != (1, 1):
        gaps = [0, 0, 0, down - 1, 0, 0, 0, (across - 1) * channels]
        x = rw.pad(reshaped(rw, x, (batch * height, 1, width, channels)), gaps, number_in(conv.input_zp))
        x = reshaped(rw, x, (batch, height * down, width * across, channels))
        x = sliced(rw, x, (0, 0, 0, 0), (batch, (height - 1) * down + 1, (width - 1) * across + 1, channels))
    if is_constant(conv.weight):
        weight = rw.constant(constant_of(conv.weight)[:, ::-1, ::-1], conv.weight.dtype)
    else:
        weight = rw.reverse(rw.reverse(conv.weight, 1), 2)
    operands = by_name(conv, [x, weight, *conv.inputs[2:]])
    pad = [conv.kernel[side // 2] - 1 + border for side, border in enumerate(conv.out_pad)]
    window = {"pad": pad, "stride": (1, 1), "dilation": (1, 1), "acc_type": conv.acc_type}
    return finisher(rw, end)(rw.make(ops.Conv2d, conv.output.dtype, **operands, **window))


@transposed_by_spreading.example
def _transposed(b: Example) -> Tensor:
    x = b.input((b.pick(1, 2), *b.sizes(2), 2), "i8", scale=1.0, zero_point=examples.zero_point(b, "i8"))
    weight = b.pick(b.input((3, 3, 2, 2), "i8"), b.random((3, 3, 2, 2), "i8"))
    weight = b.wrap(weight.value, scale=1.0, zero_point=3)
    return b.transpose_conv2d(
        x, weight, [1, 2, 3], stride=b.pick((1, 1), (2, 2), (3, 1)), out_pad=(-1, 2, 0, b.pick(-1, 1))
    )
