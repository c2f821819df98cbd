"""A transpose as convolutions whose weights are 0 and 1. They copy exactly, on the NPU's fastest unit.

Two long dimensions that keep their order become the image's height and width. Of the short ones, those before
the width become rows that the kernel gathers, and those after it channels. On the way out, those before the
width take a convolution each, and those after it are its channels. A block of columns is read as one pixel.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tosa_ir.analysis.layers import Layer
from tosa_passes.rewrite import Rewriter
from tosa_passes.rewrite.building import Data, ceiling, joined, reshaped, swapped
from tosa_passes.rules.npu.limits import BRICK, MAX_STRIDE

# Beyond these, so many of the weights are zeros that the plain transpose is faster.
_MAX_GATHERED_ROWS, _MAX_CONVOLUTIONS, _MAX_CHANNELS, _MAX_BLOCK = 16, 32, 512, 16


@dataclass(frozen=True)
class Gathering:
    shape: tuple[int, ...]
    perms: tuple[int, ...]
    height_axis: int
    width_axis: int
    block: int

    def _around(self, order: Sequence[int]) -> tuple[int, int, int]:
        """The sizes before the height, between it and the width, and after that."""
        sizes = [self.shape[axis] for axis in order]
        first, second = order.index(self.height_axis), order.index(self.width_axis)
        return math.prod(sizes[:first]), math.prod(sizes[first + 1 : second]), math.prod(sizes[second + 1 :])

    @property
    def _is_strided(self) -> bool:
        """Whether a stride takes the kernel from one row to the next, with no copy first."""
        planes, rows, _ = self._around(range(len(self.shape)))
        return planes == 1 and rows <= MAX_STRIDE

    def cost(self) -> float:
        """Roughly its cycles, only to choose among them: 8 channels in and out, and 4 taps, take one."""
        planes, rows, channels = self._around(range(len(self.shape)))
        new_planes, new_rows, new_channels = self._around(self.perms)
        height, width = self.shape[self.height_axis], self.shape[self.width_axis]
        copied = [width * channels] * (rows > 1 and not self._is_strided)
        copied += [width * new_channels] * (new_rows > 1 and (new_planes > 1 or not self._is_strided))
        if (
            planes * rows > _MAX_GATHERED_ROWS
            or new_planes * new_rows > _MAX_CONVOLUTIONS
            or self.block * max(channels, new_channels) > _MAX_CHANNELS
            or min(copied, default=BRICK) < BRICK
        ):
            return math.inf
        reading = ceiling(planes * rows, 4) * ceiling(self.block * channels, 8)
        writing = new_planes * new_rows * ceiling(self.block * new_channels, 8)
        pixels = height * 4 * ceiling(width // self.block, 4)
        return pixels * writing * max(reading, 2) + len(copied) * math.prod(self.shape) / 2

    def build(self, rw: Rewriter, x: Data) -> Data:
        planes, rows, channels = self._around(range(len(self.shape)))
        new_planes, new_rows, _ = self._around(self.perms)
        height, depth = self.shape[self.height_axis], self.block * channels
        if self._is_strided:
            image = reshaped(rw, x, (1, height * rows, -1, depth))
        else:
            image = reshaped(rw, swapped(rw, x, planes * height, rows), (1, rows * planes, -1, depth))

        # Where in the kernel's window each element of one block lies.
        window = np.arange(rows * planes * depth).reshape(rows, planes, depth).swapaxes(0, 1)
        one_block = list(self.shape)
        one_block[self.height_axis], one_block[self.width_axis] = 1, self.block
        picks = window.reshape(one_block).transpose(self.perms).reshape(new_planes, new_rows, -1)
        stride = rows if self._is_strided else 1, 1
        pieces = []
        for picked in picks.swapaxes(0, 1).reshape(new_planes * new_rows, -1):
            weight = (picked[:, None] == np.arange(window.size)).astype(np.int8)
            copying = Layer.unscaled(
                weight.reshape(len(picked), -1, 1, depth), x.dtype, x.dtype, stride=stride
            )
            pieces.append(copying.on(rw, image))
        if self._is_strided and new_planes == 1:
            return joined(rw, pieces, 2)
        return swapped(rw, joined(rw, pieces, 1), new_rows, new_planes * height)


def cheapest_gathering(shape: Sequence[int], perms: Sequence[int]) -> Gathering | None:
    best = min(_gatherings(tuple(shape), tuple(perms)), key=Gathering.cost)
    return best if best.cost() < math.inf else None


def _gatherings(shape: tuple[int, ...], perms: tuple[int, ...]) -> Iterator[Gathering]:
    for width in range(len(shape)):
        place = perms.index(width)
        # A height of 1, just before the width, stands for none.
        shifted = tuple(axis + (axis >= width) for axis in perms)
        alone = (*shape[:width], 1, *shape[width:]), (*shifted[:place], width, *shifted[place:])
        for block in range(_MAX_BLOCK, 0, -1):
            if shape[width] % block == 0:
                yield Gathering(*alone, width, width + 1, block)
                yield from (
                    Gathering(shape, perms, axis, width, block) for axis in perms[:place] if axis < width
                )
