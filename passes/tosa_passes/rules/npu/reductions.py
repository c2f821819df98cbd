"""Sums as convolutions by ones, and maxima in steps."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from tosa_ir import ops
from tosa_ir.analysis.constants import is_constant, number_in
from tosa_ir.analysis.int8 import is_narrow, left_shift_of, only_user
from tosa_ir.analysis.layers import Layer
from tosa_ir.builder import Tensor
from tosa_ir.ops import Value
from tosa_passes.rewrite import Example, Outcome, Rewriter, rule
from tosa_passes.rewrite.building import Data, ceiling, framed, part, reshaped
from tosa_passes.rules.npu.helpers import examples
from tosa_passes.rules.npu.limits import BRICK, MAX_KERNEL_SIDE

_MAX_TERMS = MAX_KERNEL_SIDE**2  # so few that no sum of 16-bit numbers passes 32 bits
_MAX_PLAIN_POOL = 3


@rule(ops.ReduceSum, exact=True)
def sum_as_convolution(last: ops.ReduceSum, rw: Rewriter) -> Outcome:
    """A sum of 8-bit or 16-bit numbers, over one axis or several neighbours, becomes a convolution."""
    if isinstance(only_user(last.output), ops.ReduceSum):
        return None
    wide, axes = last.input, {last.axis}
    while (before := wide.made_by(ops.ReduceSum)) and not wide.is_shared:
        wide, axes = before.input, axes | {before.axis}
    if not (widening := wide.made_by(ops.Rescale)) or not is_narrow(widening.input):
        return None
    if left_shift_of(wide) != 0:
        return rw.skip("the terms are scaled")
    sizes, first, end = wide.sizes, min(axes), max(axes) + 1
    terms = math.prod(sizes[axis] for axis in axes)
    if terms != math.prod(sizes[first:end]):
        return rw.skip("the axes are not neighbours")
    if terms > _MAX_TERMS:
        return rw.skip("there are too many terms")
    x, layer = _summing(rw, widening.input, math.prod(sizes[:first]), terms, number_in(widening.input_zp))
    return reshaped(rw, layer.on(rw, x), last.output.sizes)


def _summing(rw: Rewriter, source: Value, count: int, terms: int, zero_point: int) -> tuple[Data, Layer]:
    """An image, and the layer that gives from it the i32 sums of `[count, terms, rest]` over the middle."""
    rest = math.prod(source.sizes) // (count * terms)

    def ones(x: Data, kernel: tuple[int, int], dtype: str, zero_point: int) -> Layer:
        weight = np.ones((x.shape[3] or 0, *kernel, 1), np.int8)
        return Layer.unscaled(weight, x.dtype, dtype, depthwise=True, input_zp=zero_point)

    if rest == 1:
        weight = np.ones((1, 1, 1, terms), np.int8)
        layer = Layer.unscaled(weight, source.dtype, "i32", input_zp=zero_point)
        return reshaped(rw, source, (1, 1, count, terms)), layer
    # The weights are all alike, so channels may be read as columns. A wide result keeps the NPU busy.
    depth = BRICK if rest % BRICK == 0 else rest
    x: Data = source
    if terms <= MAX_KERNEL_SIDE:
        shape, kernel = (
            ((1, terms, -1, depth), (terms, 1)) if count == 1 else ((1, count, terms, -1), (1, terms))
        )
        x = reshaped(rw, x, shape)
        return x, ones(x, kernel, "i32", zero_point)
    fewest = ceiling(terms, MAX_KERNEL_SIDE)
    rows = min(range(MAX_KERNEL_SIDE, fewest - 1, -1), key=lambda rows: -terms % rows)
    columns = ceiling(terms, rows)
    if rows * columns > terms:
        x = framed(rw, reshaped(rw, x, (1, count, terms, rest)), 0, 0, count, rows * columns, zero_point)
    if x.dtype != "i8":
        x = reshaped(rw, x, (count, rows, columns, rest))
        return x, ones(x, (rows, columns), "i32", zero_point)
    x = reshaped(rw, x, (count, rows, -1, depth))
    x = reshaped(rw, ones(x, (rows, 1), "i16", zero_point).on(rw, x), (count, columns, -1, depth))
    return x, ones(x, (columns, 1), "i32", 0)


@sum_as_convolution.example
def _sum(b: Example) -> Tensor:
    x = examples.narrow_input(b, (b.pick(1, 2), b.pick(3, 9, 67), b.pick(1, 8), b.pick(3, 32)))
    total = examples.widened(b, x)
    for axis in b.pick((1, 2), (2, 1), (3,), (1,), (0,)):
        total = b.reduce_sum(total, axis)
    return total


@rule(ops.AvgPool2d, exact=True)
def average_as_convolution(pool: ops.AvgPool2d, rw: Rewriter) -> Outcome:
    """An average pool becomes a convolution by ones, and a RESCALE by the pool's own reciprocal."""
    if not is_narrow(pool.input) or not all(map(is_constant, pool.inputs[1:])):
        return None
    if any(pool.pad):
        return rw.skip("it is padded")
    (batch, height, width, channels), terms = pool.input.sizes, math.prod(pool.kernel)
    is_global, zero_point = pool.kernel == (height, width), number_in(pool.input_zp)
    if terms > _MAX_TERMS or (not is_global and max(pool.kernel) > MAX_KERNEL_SIDE):
        return rw.skip("there are too many terms")
    x: Data = pool.input
    if is_global:
        x, layer = _summing(rw, pool.input, batch, terms, zero_point)
    else:
        weight = np.ones((channels, *pool.kernel, 1), np.int8)
        layer = Layer.unscaled(
            weight, x.dtype, "i32", depthwise=True, input_zp=zero_point, stride=pool.stride
        )
    bits = (terms - 1).bit_length()
    multiplier, shift = (((1 << 30) + 1) << bits) // terms, 30 + bits
    dtype, output_zp = pool.output.dtype, number_in(pool.output_zp)
    if x.dtype == "i8":
        scale = {"multiplier": np.full_like(layer.multiplier, multiplier), "shift": layer.shift * 0 + shift}
        means = replace(layer, dtype=dtype, output_zp=output_zp, **scale).on(rw, x)
    else:  # 48-bit sums cannot take a multiplier of 32 bits
        means = rw.rescale_by(layer.on(rw, x), dtype, multiplier, shift, output_zero_point=output_zp)
    return reshaped(rw, means, pool.output.sizes)


@average_as_convolution.example
def _average(b: Example) -> Tensor:
    shape, dtype = (b.pick(1, 2), b.pick(2, 12, 134), b.pick(3, 6), b.pick(1, 3, 32)), b.pick("i8", "i16")
    x = b.input(shape, dtype, scale=1.0, zero_point=examples.zero_point(b, dtype))
    return b.avg_pool2d(x, b.pick(shape[1:3], shape[1:3], (2, 3)))


@rule(ops.ReduceMax, ops.ReduceMin, exact=True)
def extreme_by_halves(reduction: ops.ReduceMax | ops.ReduceMin, rw: Rewriter) -> Outcome:
    """The maximum or minimum over an axis becomes that of its two halves, again and again."""
    if not is_narrow(reduction.input):
        return None
    x: Data = reduction.input
    axis, size = reduction.axis, reduction.input.sizes[reduction.axis]
    if size == 1:
        return None
    combine = rw.maximum if isinstance(reduction, ops.ReduceMax) else rw.minimum
    # TOSA compares only 32-bit integers. An NPU fuses the rescales, and never stores those.
    while size > 1:
        half = ceiling(size, 2)  # The halves of an odd size share an element.
        halves = [rw.rescale_by(part(rw, x, axis, at, half), "i32", 1 << 30, 30) for at in (0, size - half)]
        x, size = rw.rescale_by(combine(*halves), x.dtype, 1 << 30, 30), half
    return x


@extreme_by_halves.example
def _extreme(b: Example) -> Tensor:
    x = examples.narrow_input(b, (*b.sizes(2), b.pick(2, 7, 16, 21)))
    return b.pick(b.reduce_max, b.reduce_min)(x, b.pick(0, 1, 2, 2))


@rule(ops.MaxPool2d, exact=True)
def pool_rows_then_columns(pool: ops.MaxPool2d, rw: Rewriter) -> Outcome:
    """A max pool of more than 3x3 whose windows overlap becomes one over rows and one over columns."""
    if not is_narrow(pool.input) or min(pool.kernel) <= _MAX_PLAIN_POOL or pool.stride == pool.kernel:
        return None
    (rows, columns), (down, across) = pool.kernel, pool.stride
    tall = rw.copy(pool, kernel=(rows, 1), stride=(down, 1), pad=(*pool.pad[:2], 0, 0))
    return rw.copy(pool, input=tall, kernel=(1, columns), stride=(1, across), pad=(0, 0, *pool.pad[2:]))


@pool_rows_then_columns.example
def _wide_pool(b: Example) -> Tensor:
    height, width, channels = b.sizes(3)
    x = examples.narrow_input(b, (1, 2 * height + 1, 2 * width + 1, channels))
    return b.max_pool2d(x, (5, 7), stride=b.pick(1, 2), pad=(2, 2, 3, 1))
