"""The regions that the commands address, and the feature maps that lie in them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from tosa_ir.types import Array
from tosa_passes.targets.ethos_u.emulator.commands import CommandError, NotModelled
from tosa_passes.targets.ethos_u.emulator.operation import CHAINED, IN_MEMORY, Extent, Operation, Pair, signed

INTERNAL = -1  # the region of the NPU's own memory
_BRICK = 16
_MAX_ELEMENTS = 2**28  # A stride of 0 could make a map of any size fit in its region.


def noise(size: int, seed: int) -> Array:
    """What memory holds before anything is written to it."""
    return np.frombuffer(bytearray(np.random.default_rng(seed).bytes(size)), np.uint8)


class Memory:
    def __init__(self, regions: Mapping[int, Array]) -> None:
        self._regions = regions
        self._chained: dict[int, Array] = {}  # The U85 hands these from one operation to the next.

    def view(
        self, region: int, start: int, shape: Sequence[int], strides: Sequence[int] = (1,), dtype: Any = "u1"
    ) -> Array:
        try:
            return np.ndarray(shape, dtype, self._regions[region], start, strides)
        except (KeyError, TypeError, ValueError):
            name = "the NPU's own memory" if region == INTERNAL else f"region {region}"
            size = len(self._regions.get(region, ()))
            raise CommandError(f"an access from byte {start:,} leaves the {size:,} bytes of {name}") from None

    def read(self, op: Operation, name: str, extent: Extent) -> Array:
        """A copy of a map, in its own type."""
        if op.storage(name) == CHAINED:
            found = self._chained.get(op.registers[f"{name}_region"])
            if found is None or found.shape != extent:
                raise CommandError("an operation reads a chained map that none before it has made")
            return found
        values = np.empty(checked(extent), op.dtype(name))
        for place, stored in self._parts(op, name, extent):
            values[place] = stored.reshape(values[place].shape)
        return values

    def write(self, op: Operation, values: Array) -> None:
        if op.storage("ofm") == CHAINED:
            self._chained[op.registers["ofm_region"]] = values
            return
        for place, stored in self._parts(op, "ofm", (values.shape[0], values.shape[1], values.shape[2])):
            store(stored, values[place].reshape(stored.shape))

    def _parts(self, op: Operation, name: str, extent: Extent) -> Iterator[tuple[tuple[slice, ...], Array]]:
        """A map is up to four tiles, so that a buffer of rows can roll. Its channels may come in bricks."""
        if op.storage(name) != IN_MEMORY:
            raise NotModelled("a feature map is stored in three tiles")
        (height, width, depth), registers, dtype = extent, op.registers, op.dtype(name)
        down, across = strides_of(op, name)
        in_bricks, brick_stride = op.bits(f"{name}_precision", 6), op.word(f"{name}_stride_c")
        bricks, rest = divmod(depth, _BRICK) if in_bricks else (0, depth)
        middle = min(registers[f"{name}_width0"] + 1, width)
        for side, (left, right) in enumerate([(0, middle), (middle, width)][: 1 + (middle < width)]):
            crossing = min(registers[f"{name}_height{side}"] + 1, height)
            for level, (top, bottom) in enumerate([(0, crossing), (crossing, height)]):
                if top == bottom or left == right:
                    continue
                region, start = registers[f"{name}_region"], op.word(f"{name}_base{side + 2 * level}")
                for first, count, size in (0, bricks, _BRICK), (bricks, 1, rest):
                    if count and size:
                        shape = bottom - top, right - left, count, size
                        strides = down, across, brick_stride, dtype.itemsize
                        stored = self.view(region, start + first * brick_stride, shape, strides, dtype)
                        channels = slice(first * _BRICK, first * _BRICK + count * size)
                        yield (slice(top, bottom), slice(left, right), channels), stored


def checked(extent: Extent) -> Extent:
    if extent[0] * extent[1] * extent[2] > _MAX_ELEMENTS:
        raise NotModelled(f"a feature map has more than {_MAX_ELEMENTS:,} elements")
    return extent


def strides_of(op: Operation, name: str) -> Pair:
    """The U55 reverses an axis with a negative one."""
    return signed(op.word(f"{name}_stride_y"), 32), signed(op.word(f"{name}_stride_x"), 32)


def store(stored: Array, values: Array, index: Any = ...) -> None:
    if not stored.flags.writeable:
        raise CommandError("an operation writes over the constants")
    stored[index] = values
