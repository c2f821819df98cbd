"""Any resize of integers, for an NPU that can only repeat pixels 2, 4 or 8 times."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tosa_ir import ops, profiles
from tosa_ir.analysis.int8 import is_narrow
from tosa_ir.builder import Tensor
from tosa_ir.ops import Node
from tosa_ir.types import Array
from tosa_passes.rewrite import Example, Outcome, Rewriter, rule
from tosa_passes.rewrite.building import Data, reshaped, sizes_of
from tosa_passes.rules.cures.helpers.moves import taken
from tosa_passes.rules.cures.helpers.numbers import number
from tosa_passes.rules.cures.helpers.sums import finisher, summing_op
from tosa_passes.rules.npu.limits import MAX_STRIDE

_NATIVE_FACTORS, _MAX_FACTOR, _MAX_WEIGHT = (2, 4, 8), 8, 127


class _Axis(NamedTuple):
    """Of the `results`, number `i` lies at pixel `(i * step + offset) / unit` of `size`."""

    size: int
    results: int
    unit: int
    step: int
    offset: int

    @property
    def places(self) -> Array:
        return np.arange(self.results) * self.step + self.offset

    def pixels(self, places: Array) -> Array:
        """The pixel at or before each place. The first and the last ones go on for ever."""
        return np.asarray(np.clip(places // self.unit, 0, self.size - 1))


def _is_of_integers(resize: ops.Resize, mode: str) -> bool:
    return resize.mode == mode and is_narrow(resize.input) and profiles.is_in_tosa_1_0(resize)


def _axes(resize: ops.Resize) -> list[_Axis]:
    scale = resize.scale.numbers
    columns = (
        resize.input.sizes[1:3],
        resize.output.sizes[1:3],
        scale[::2],
        scale[1::2],
        resize.offset.numbers,
    )
    return [_Axis(*numbers) for numbers in zip(*columns)]


def _repeated(rw: Rewriter, x: Data, axes: Sequence[_Axis]) -> Data:
    """The pixel at or before each place. The NPU's own resize does what it can of that."""
    factor, left_over = divmod(axes[0].unit, axes[0].step)
    if not left_over and factor in _NATIVE_FACTORS and axes[1].unit == factor * axes[1].step:
        batch, height, width, channels = sizes_of(x)
        tall = reshaped(rw, x, (1, batch * height, width, channels))  # It takes no batch.
        tall = rw.resize_by(tall, (2 * factor, 2) * 2, (1 - factor,) * 2, (factor - 1,) * 2, "nearest")
        x = reshaped(rw, tall, (batch, height * factor, width * factor, channels))
        axes = [axis._replace(size=axis.size * factor, unit=axis.step) for axis in axes]
    for index in 2, 1:
        x = taken(rw, x, index, axes[index - 1].pixels(axes[index - 1].places))
    return x


@rule(ops.Resize, exact=True)
def nearest_as_copies(resize: ops.Resize, rw: Rewriter) -> Outcome:
    """A resize to the nearest pixels becomes copies of rows and columns."""
    if not _is_of_integers(resize, "nearest_neighbor"):
        return None
    axes, factor = _axes(resize), resize.scale.numbers[0] // 2
    is_centred = all(axis[1:] == (axis.size * factor, 2 * factor, 2, 1 - factor) for axis in axes)
    if is_centred and factor in _NATIVE_FACTORS and resize.input.sizes[0] == 1:
        return None
    halfway = [_Axis(a.size, a.results, 2 * a.unit, 2 * a.step, 2 * a.offset + a.unit) for a in axes]
    return _repeated(rw, resize.input, halfway)


@rule(ops.Resize, ops.Rescale, exact=True)
def bilinear_as_convolution(end: Node, rw: Rewriter) -> Outcome:
    """A bilinear resize by a simple ratio repeats each pixel, and blurs that by a depthwise convolution."""
    resize = summing_op(end, ops.Resize)
    if not resize or not _is_of_integers(resize, "bilinear"):
        return None
    repeats, kernels, strides = [], [], []
    for axis in _axes(resize):
        width = math.gcd(axis.unit, axis.step)  # of one of the repeats
        factor, stride, late = axis.unit // width, axis.step // width, axis.offset % width
        if factor > _MAX_FACTOR or stride > MAX_STRIDE:
            return rw.skip("the ratio is not simple")
        kernels.append(np.trim_zeros(np.array([width - late, *[width] * (factor - 1), late])))
        repeats.append(axis._replace(results=(axis.results - 1) * stride + len(kernels[-1]), step=width))
        strides.append(stride)
    kernel, channels = np.outer(*kernels), resize.input.sizes[3]
    if kernel.max() > _MAX_WEIGHT:
        return rw.skip("a weight would not fit in a byte")
    weight = rw.constant(np.tile(kernel[:, :, None, None], (channels, 1)), "i8")
    sums = rw.depthwise_conv2d(_repeated(rw, resize.input, repeats), weight, [0] * channels, stride=strides)
    return finisher(rw, end)(sums)


@rule(ops.Resize, ops.Rescale, exact=True)
def bilinear_as_products(end: Node, rw: Rewriter) -> Outcome:
    """A bilinear resize by any ratio adds up copies of the neighbouring pixels, times their weights."""
    resize = summing_op(end, ops.Resize)
    if not resize or not _is_of_integers(resize, "bilinear"):
        return None
    axes = _axes(resize)
    if resize.input.dtype == "i16" and (end is resize or axes[0].unit * axes[1].unit > 1 << 16):
        return rw.skip("the sums need 48 bits")
    x: Data = resize.input
    for index in 2, 1:
        axis = axes[index - 1]
        before, after = (taken(rw, x, index, axis.pixels(axis.places + by)) for by in (0, axis.unit))
        late = (axis.places % axis.unit).reshape(-1, *[1] * (3 - index))
        x = (number(rw, before) * (axis.unit - late) + number(rw, after) * late).stored(
            "i32", sizes_of(before)
        )
    return finisher(rw, end)(x)


def _resized(b: Example, mode: str, *ratios: tuple[int, int]) -> Tensor:
    sizes, first = [size + 3 for size in b.sizes(2)], b.pick(*ratios)
    scale, offsets, borders = list[int](), list[int](), list[int]()
    for size, (unit, step) in zip(sizes, (first, b.pick(first, first, *ratios))):
        offset = int(b.rng.integers(-unit, unit))
        scale, offsets = [*scale, unit, step], [*offsets, offset]
        borders.append(unit - 1 - (size * unit - 1 - offset) % step - step)
    x = b.input((b.pick(1, 2), *sizes, 3), b.pick("i8", "i16"))
    y = b.resize_by(x, scale, offsets, borders, mode)  # type: ignore[arg-type]
    if y.dtype == "i48" or (y.dtype == "i32" and b.pick(True, False)):
        return b.rescale_by(y, x.dtype, 23456, 15 + (scale[0] * scale[2]).bit_length(), scale32=False)
    return y


_SIMPLE, _OTHER = ((2, 1), (4, 2), (8, 2), (6, 2), (6, 4), (2, 4)), ((9, 4), (15, 7), (1, 4))
nearest_as_copies.example(lambda b: _resized(b, "nearest", *_SIMPLE, *_OTHER))
bilinear_as_convolution.example(lambda b: _resized(b, "bilinear", *_SIMPLE))
bilinear_as_products.example(lambda b: _resized(b, "bilinear", *_SIMPLE, *_OTHER))
