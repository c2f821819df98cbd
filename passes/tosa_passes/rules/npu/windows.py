"""Convolutions with strides and dilations that the NPU lacks, as ones that it has."""

from __future__ import annotations

from dataclasses import replace

from tosa_ir.analysis.layers import LAYER_ENDS, dense_layer_ending_at, layer_ending_at
from tosa_ir.builder import Tensor
from tosa_ir.ops import Node
from tosa_passes.rewrite import Example, Outcome, Rewriter, rule
from tosa_passes.rewrite.building import ceiling, framed, joined, reshaped, swapped
from tosa_passes.rules.npu.helpers import examples
from tosa_passes.rules.npu.limits import MAX_DILATION, MAX_KERNEL_SIDE, MAX_STRIDE

_MAX_SPREAD_KERNEL = 81


@rule(*LAYER_ENDS, exact=True)
def stride_as_patches(end: Node, rw: Rewriter) -> Outcome:
    """A convolution with a stride above 3 reads each patch of that size as one pixel."""
    if not (found := dense_layer_ending_at(end)) or max(found[1].stride) <= MAX_STRIDE:
        return None
    x, layer = found
    if max(layer.dilation) > 1:
        return rw.skip("it is dilated")
    (tall, wide), (outputs, rows, columns, channels) = layer.stride, layer.weight.shape
    kernel = ceiling(rows, tall), ceiling(columns, wide)
    weight = layer.zeros(outputs, kernel[0] * tall, kernel[1] * wide, channels)
    weight[:, :rows, :columns] = layer.weight
    weight = weight.reshape(outputs, kernel[0], tall, kernel[1], wide * channels)

    batch, result_height, result_width, _ = end.output.sizes
    height, width = result_height + kernel[0] - 1, result_width + kernel[1] - 1
    image = framed(rw, x, layer.pad[0], layer.pad[2], height * tall, width * wide, layer.input_zp)
    by_row_of_patch = swapped(rw, image, batch * height, tall)
    if kernel == (1, 1) and tall <= MAX_KERNEL_SIDE:  # Then the kernel can gather the rows of a patch.
        patches = reshaped(rw, by_row_of_patch, (1, tall, -1, wide * channels))
        weight = weight[:, 0]
    else:
        patches = swapped(rw, by_row_of_patch, tall, batch * height * width)
        patches = reshaped(rw, patches, (batch, height, width, -1))
        weight = weight.swapaxes(2, 3).reshape(outputs, *kernel, -1)
    unstrided = replace(layer, weight=weight, pad=(0, 0, 0, 0), stride=(1, 1))
    return reshaped(rw, unstrided.on(rw, patches), end.output.sizes)


@stride_as_patches.example
def _wide_stride(b: Example) -> Tensor:
    stride, channels, pad = b.pick((4, 4), (5, 4), (1, 6), (7, 2)), b.pick(1, 3), b.pick(0, 0, 1)
    kernel = [step + b.pick(0, 0, 1, 3) - (step > 4 and b.pick(0, 1)) for step in stride]
    sizes = [(count - 1) * step + size for count, step, size in zip(b.sizes(2), stride, kernel)]
    x = examples.narrow_input(b, (b.pick(1, 2), sizes[0] - pad, sizes[1] - pad, channels))
    return examples.layer(b, x, (3, *kernel, channels), stride=stride, pad=(pad, 0, 0, pad))


@rule(*LAYER_ENDS, exact=True)
def dilation_as_zeros(end: Node, rw: Rewriter) -> Outcome:
    """A convolution with a dilation above 2 takes a larger kernel, with zeros between the weights."""
    if not (found := layer_ending_at(end)) or max(found[1].dilation) <= MAX_DILATION:
        return None
    x, layer = found
    dilation = tuple(1 if old % MAX_DILATION else MAX_DILATION for old in layer.dilation)
    gaps = [old // new for old, new in zip(layer.dilation, dilation)]
    rows, columns = ((size - 1) * gap + 1 for size, gap in zip(layer.kernel, gaps))
    if rows * columns > _MAX_SPREAD_KERNEL:
        return rw.skip("the kernel would be too large")
    weight = layer.zeros(len(layer.weight), rows, columns, layer.weight.shape[3])
    weight[:, :: gaps[0], :: gaps[1]] = layer.weight
    return replace(layer, weight=weight, dilation=dilation).on(rw, x)


@rule(*LAYER_ENDS, exact=True)
def dilation_as_mosaic(end: Node, rw: Rewriter) -> Outcome:
    """A convolution with a dilation above 2 runs undilated, on the grids of pixels that it reads together."""
    if not (found := layer_ending_at(end)) or max(found[1].dilation) <= MAX_DILATION:
        return None
    x, layer = found
    if layer.stride != (1, 1):
        return rw.skip("it is strided")
    (batch, height, width, channels), (down, across) = x.sizes, layer.dilation
    rows, columns = ceiling(height + sum(layer.pad[:2]), down), ceiling(width + sum(layer.pad[2:]), across)
    image = framed(rw, x, layer.pad[0], layer.pad[2], rows * down, columns * across, layer.input_zp)
    # The grids lie one below the other. The rows of the result that straddle two of them are cut off last.
    grids = swapped(rw, swapped(rw, image, batch * rows, down), down * batch * rows * columns, across)
    undilated = replace(layer, dilation=(1, 1), pad=(0, layer.kernel[0] - 1, 0, 0))
    result = undilated.on(rw, reshaped(rw, grids, (1, -1, columns, channels)))
    columns -= layer.kernel[1] - 1
    woven = swapped(rw, swapped(rw, result, across, down * batch * rows * columns), down, batch * rows)
    woven = reshaped(rw, woven, (batch, rows * down, columns * across, -1))
    return framed(rw, woven, 0, 0, *end.output.sizes[1:3])


@dilation_as_zeros.example
@dilation_as_mosaic.example
def _dilated(b: Example) -> Tensor:
    dilation, (height, width, channels) = b.pick((3, 3), (4, 6), (1, 5), (3, 2)), b.sizes(3)
    x = examples.narrow_input(b, (b.pick(1, 2), height + 6, width + 6, channels))
    kind, weight = b.pick((b.conv2d, (3, 3, 2, channels)), (b.depthwise_conv2d, (3, 2, channels, 2)))
    return examples.layer(b, x, weight, kind, dilation=dilation, pad=(dilation[0], 1, 0, 2))


@rule(*LAYER_ENDS, exact=True)
def transposed_as_convolutions(end: Node, rw: Rewriter) -> Outcome:
    """A transposed convolution becomes a plain one for each row of its stride, and a concat."""
    if not (found := layer_ending_at(end, transposed=True)):
        return None
    x, layer = found
    (batch, height, width, outputs), (tall, wide) = end.output.sizes, layer.stride
    steps = ceiling(height, tall), ceiling(width, wide)
    across = _reach(range(wide), wide, layer.pad[2], layer.kernel[1], x.sizes[2] - steps[1])
    rows = []
    for row in range(tall):
        down = _reach(range(row, row + 1), tall, layer.pad[0], layer.kernel[0], x.sizes[1] - steps[0])
        weight = layer.zeros(wide, outputs, len(down), len(across), x.sizes[3])
        for y, old_y in _taps(down, row - layer.pad[0], tall, layer.kernel[0]):
            for column in range(wide):
                for z, old_z in _taps(across, column - layer.pad[2], wide, layer.kernel[1]):
                    weight[column, :, y, z] = layer.weight[:, old_y, old_z]
        pad = -down[0], steps[0] - x.sizes[1] + down[-1], -across[0], steps[1] - x.sizes[2] + across[-1]
        plain = layer.repeated(weight.reshape(-1, *weight.shape[2:]), pad=pad, stride=(1, 1))
        rows.append(plain.on(rw, x))
    image = reshaped(rw, joined(rw, rows, 2), (batch, steps[0] * tall, steps[1] * wide, outputs))
    return framed(rw, image, 0, 0, height, width)


def _reach(phases: range, stride: int, pad: int, kernel: int, surplus: int) -> range:
    """The offsets e such that input `q + e` adds to result `q * stride + phase`, for any of the phases.

    The range is widened until no padding is negative: the input has `surplus` more places than q has values.
    """
    first = min(ceiling(phases[0] - pad - kernel + 1, stride), 0)
    return range(first, max((phases[-1] - pad) // stride, surplus, first) + 1)


def _taps(offsets: range, origin: int, stride: int, kernel: int) -> list[tuple[int, int]]:
    """Pairs of a place in the new kernel, and the place in the old one whose weight it takes."""
    places = enumerate(origin - offset * stride for offset in offsets)
    return [(new, old) for new, old in places if 0 <= old < kernel]


@transposed_as_convolutions.example
def _transposed(b: Example) -> Tensor:
    stride, (height, width, channels) = b.pick((2, 2), (3, 3), (1, 2), (4, 1)), b.sizes(3)
    kernel = [b.pick(step, step, step + 1, 2 * step, 1) for step in stride]
    out_pad = [b.pick(0, 1, -(size // 3), -(size // 3)) for size in kernel for _ in "ab"]
    x = examples.narrow_input(b, (b.pick(1, 2), height, width, channels))
    return examples.layer(b, x, (3, *kernel, channels), b.transpose_conv2d, stride=stride, out_pad=out_pad)
