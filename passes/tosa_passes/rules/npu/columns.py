"""A convolution on the same bytes, seen with another width: the NPU works on fixed blocks of channels."""

from __future__ import annotations

import math
from dataclasses import replace

from tosa_ir import ops
from tosa_ir.analysis.layers import LAYER_ENDS, Layer, dense_layer_ending_at
from tosa_ir.builder import Tensor
from tosa_ir.ops import Node, Value
from tosa_passes.rewrite import Example, Outcome, Rewriter, rule
from tosa_passes.rewrite.building import Data, ceiling, framed, part, reshaped, sliced
from tosa_passes.rules.npu.helpers import examples

_MAX_FOLDED_CHANNELS = 32
_MIN_SPLIT_CHANNELS = 8
_BLOCK_WIDTH = 4


@rule(*LAYER_ENDS, exact=True)
def fold_columns(end: Node, rw: Rewriter) -> Outcome:
    """A convolution of few channels reads two or four columns as one, with zeros in a wider kernel."""
    if not (found := dense_layer_ending_at(end)):
        return None
    x, layer = found
    batch, height, width, channels = x.sizes
    if channels > _MAX_FOLDED_CHANNELS or width == 1:
        return None
    if layer.dilation[1] > 1:
        return rw.skip("its columns are dilated")
    fold = 4 if channels <= 2 else 2
    # Each step of the new kernel gives this many of the old columns of the result.
    pixels = fold // math.gcd(fold, layer.stride[1])
    outputs, rows, columns = len(layer.weight), layer.kernel[0], layer.kernel[1]
    left = ceiling(layer.pad[2], fold)
    starts = [left * fold - layer.pad[2] + pixel * layer.stride[1] for pixel in range(pixels)]
    span = ceiling(starts[-1] + columns, fold)
    weight = layer.zeros(pixels, outputs, rows, span * fold, channels)
    for pixel, start in enumerate(starts):
        weight[pixel, :, :, start : start + columns] = layer.weight

    _, result_height, result_width, _ = end.output.sizes
    steps, stride = ceiling(result_width, pixels), layer.stride[1] * pixels // fold
    needed = (steps - 1) * stride + span - left
    folded_width = min(ceiling(width, fold), needed)
    wider = layer.repeated(
        weight.reshape(pixels * outputs, rows, span, fold * channels),
        pad=(*layer.pad[:2], left, needed - folded_width),
        stride=(layer.stride[0], stride),
    )
    result = wider.on(rw, _folded(rw, x, layer, fold, (batch, height, folded_width, fold * channels)))
    return part(rw, reshaped(rw, result, (batch, result_height, -1, outputs)), 2, 0, result_width)


def _folded(rw: Rewriter, x: Value, layer: Layer, fold: int, shape: tuple[int, int, int, int]) -> Data:
    _, height, width, channels = shape
    cut = x.made_by(ops.Slice)
    # Exporters cut off the columns that a stride leaves over. With no padding, only zero weights meet those.
    if cut and not layer.pad[3] and not any(cut.start.numbers):
        whole = cut.input.sizes
        if whole[2] % fold == 0 and whole[3] == x.sizes[3]:
            folded = reshaped(rw, cut.input, (*whole[:2], -1, channels))
            return sliced(rw, folded, (0, 0, 0, 0), shape)
    return reshaped(rw, framed(rw, x, 0, 0, height, width * fold, layer.input_zp), shape)


@fold_columns.example
def _few_channels(b: Example) -> Tensor:
    channels, kernel, stride = b.pick(1, 2, 3, 12), b.pick(1, 2, 3, 5), b.pick(1, 2, 3)
    (height, steps), left, right = b.sizes(2), b.pick(0, kernel // 2), b.pick(0, kernel // 2)
    width = steps * stride + kernel - left - right
    x = examples.narrow_input(b, (b.pick(1, 2), height, width + b.pick(0, 1), channels))
    x = x if x.shape[2] == width else b.slice(x, (0, 0, 0, 0), (-1, -1, width, -1))
    return examples.layer(b, x, (3, 2, kernel, channels), pad=(1, 0, left, right), stride=(1, stride))


def _split_channels(end: Node, rw: Rewriter, parts: int) -> Outcome:
    if not (found := dense_layer_ending_at(end)):
        return None
    x, layer = found
    batch, height, width, channels = x.sizes
    if channels % parts or channels // parts < _MIN_SPLIT_CHANNELS:
        return None
    if layer.stride[1] > 1 or layer.dilation[1] > 1:
        return rw.skip("its columns are strided or dilated")
    narrower = replace(
        layer,
        weight=layer.weight.reshape(*layer.weight.shape[:2], -1, channels // parts),
        pad=(*layer.pad[:2], layer.pad[2] * parts, layer.pad[3] * parts),
        stride=(layer.stride[0], parts),
    )
    return narrower.on(rw, reshaped(rw, x, (batch, height, width * parts, channels // parts)))


@rule(*LAYER_ENDS, exact=True)
def halve_channels(end: Node, rw: Rewriter) -> Outcome:
    """A convolution reads each pixel as two columns of half the channels, with a stride of 2."""
    return _split_channels(end, rw, 2)


@rule(*LAYER_ENDS, exact=True)
def third_channels(end: Node, rw: Rewriter) -> Outcome:
    """A convolution reads each pixel as three columns of a third of the channels, with a stride of 3."""
    return _split_channels(end, rw, 3)


@halve_channels.example
@third_channels.example
def _many_channels(b: Example) -> Tensor:
    channels, kernel = b.pick(24, 30, 48), b.pick(1, 3)
    x = examples.narrow_input(b, (b.pick(1, 2), *b.sizes(2), channels))
    return examples.layer(b, x, (3, kernel, kernel, channels), pad=(1, 1, kernel // 2, kernel - 1))


@rule(*LAYER_ENDS, exact=True)
def pointwise_in_one_row(end: Node, rw: Rewriter) -> Outcome:
    """A 1x1 convolution reads all its pixels as one row, so that only their last block is part empty."""
    if not (found := dense_layer_ending_at(end)) or not found[1].is_pointwise:
        return None
    x, layer = found
    batch, height, width, channels = x.sizes
    if batch == 1 and (height == 1 or width % _BLOCK_WIDTH == 0):
        return None
    return reshaped(rw, layer.on(rw, reshaped(rw, x, (1, 1, -1, channels))), end.output.sizes)


@pointwise_in_one_row.example
def _odd_width(b: Example) -> Tensor:
    height, channels = b.sizes(2)
    x = examples.narrow_input(b, (b.pick(1, 2), height, b.pick(1, 3, 7), channels))
    return examples.layer(b, x, (3, 1, 1, channels))
