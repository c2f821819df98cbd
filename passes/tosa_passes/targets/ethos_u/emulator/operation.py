"""What the registers say about one operation. The input maps are called IFM and IFM2, and the output OFM."""

from __future__ import annotations

from collections.abc import Iterator, Set
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from tosa_passes.targets.ethos_u.emulator.commands import Hardware, NotModelled, Registers, started, unpacked

Extent: TypeAlias = tuple[int, int, int]  # height, width, depth
Pair: TypeAlias = tuple[int, int]  # down, across

_TYPES = [[np.dtype(f"<{kind}{size}") for size in (1, 2, 4, 8)] for kind in "ui"]
_POOLS = ["max", "average", "reduce_sum", "sum", "none", "min", "argmax_x", "argmax_y"]
_ELEMENTWISE = {
    **dict(enumerate(["mul", "add", "sub", "min", "max", "lrelu", "abs", "clz", "shr", "shl", "lsr", "div"])),
    **{16: "eq", 17: "ne", 18: "ge", 19: "gt", 33: "and", 34: "or", 35: "xor", 36: "not", 42: "and_not"},
}
UNARY = "lrelu", "abs", "clz", "not"
IN_MEMORY, CHAINED = 0, 2  # where the U85 keeps a map


def signed(value: int, bits: int) -> int:
    return ((value + (1 << bits - 1)) & ((1 << bits) - 1)) - (1 << bits - 1)


class Window(NamedTuple):
    kernel: Pair
    stride: Pair
    dilation: Pair
    pad: tuple[Pair, Pair]  # before and after, for the rows and for the columns
    covered: Pair  # the rows and columns under all the windows, after upscaling and without the padding


@dataclass
class Operation:
    hardware: Hardware
    kind: str
    parameter: int
    registers: Registers
    changed: Set[str] = frozenset()  # the registers that were set for it

    @property
    def is_u85(self) -> bool:
        return self.hardware.family == 85

    def bits(self, register: str, first: int, count: int = 1) -> int:
        return self.registers[register] >> first & (1 << count) - 1

    def word(self, register: str) -> int:
        """An address, a length or a multiplier."""
        return self.registers[register] >> 16

    @property
    def mode(self) -> str:
        """Which pool or elementwise operation it is."""
        if self.kind == "pool":
            return _POOLS[self.parameter & 7]
        if self.kind == "elementwise" and self.parameter not in _ELEMENTWISE:
            raise NotModelled(f"the elementwise operation {self.parameter} is unknown")
        return _ELEMENTWISE[self.parameter] if self.kind == "elementwise" else ""

    @cached_property
    def extent(self) -> Extent:
        """Of the output, before it is transposed."""
        registers = self.registers
        return registers["ofm_height"] + 1, registers["ofm_width"] + 1, registers["ofm_depth"] + 1

    def dtype(self, name: str) -> np.dtype[Any]:
        precision = self.registers[f"{name}_precision"]
        return _TYPES[precision & 1][precision >> (1 if name == "ofm" else 2) & 3]

    def as_type_of(self, name: str, register: str) -> int:
        """A register of 16 bits, which is signed if the map is."""
        value = self.registers[register]
        return signed(value, 16) if self.registers[f"{name}_precision"] & 1 else value

    def zero_point(self, name: str) -> int:
        return self.as_type_of(name, f"{name}_zero_point")

    def storage(self, name: str) -> int:
        return self.bits(f"{name}_precision", 14, 2) if self.is_u85 else IN_MEMORY

    @property
    def has_weight_stream(self) -> bool:
        return self.kind == "depthwise" or (self.kind == "convolution" and not self.parameter & 1)

    @property
    def has_channel_scales(self) -> bool:
        """The U55's maximum and its padded average have no scale at all, whatever their flag says."""
        if self.bits("ofm_precision", 8) or self.kind in ("elementwise", "resize"):
            return False
        return self.is_u85 or not (self.mode == "max" or (self.mode == "average" and self.is_padded))

    @cached_property
    def is_padded(self) -> bool:
        return any(self.registers[f"pad_{side}"] for side in ("top", "bottom", "left", "right"))

    @property
    def first_sums(self) -> str:
        """What the accumulators hold at the start."""
        return ("zeros", "kept", "ifm2", "zeros")[self.bits("accumulator", 4, 2)] if self.is_u85 else "zeros"

    @property
    def has_output(self) -> bool:
        """If not, it leaves its sums for the next operation."""
        return not self.is_u85 or self.kind in ("elementwise", "resize") or not self.bits("accumulator", 6)

    @cached_property
    def window(self) -> Window:
        registers, steps = self.registers, self.registers["kernel_stride"]
        stride = 1 + (steps >> 1 & 1) + 2 * (steps >> 9 & 1), 1 + (steps & 1) + 2 * (steps >> 6 & 1)
        dilation = 1 + (steps >> 4 & 1), 1 + (steps >> 3 & 1)
        span = registers["kernel_height"] + 1, registers["kernel_width"] + 1
        pad = (registers["pad_top"], registers["pad_bottom"]), (registers["pad_left"], registers["pad_right"])
        rows, columns = (
            max((size - 1) * step + reach - sum(ends), 0)
            for size, step, reach, ends in zip(self.extent, stride, span, pad)
        )
        kernel = (span[0] - 1) // dilation[0] + 1, (span[1] - 1) // dilation[1] + 1
        return Window(kernel, stride, dilation, pad, (rows, columns))

    @cached_property
    def inputs(self) -> dict[str, Extent]:
        """The maps that it reads. No register gives their sizes, which follow from the output's."""
        depth = self.extent[2]
        if self.kind == "elementwise":
            names = ["ifm"] if self.mode in UNARY else ["ifm", "ifm2"]
            return {name: extent for name in names if (extent := self._broadcast(name))}
        if self.kind == "resize":
            return {"ifm": (self.registers["kernel_height"] + 1, self.registers["kernel_width"] + 1, depth)}
        found = {"ifm2": self.extent} if self.first_sums == "ifm2" else {}
        if self.mode == "none":
            return found
        window, factor = self.window, 2 if self.registers["upscale"] else 1
        mixes = self.kind == "convolution" or self.mode == "reduce_sum"
        channels = self.registers["ifm_depth"] + 1 if mixes else depth
        found["ifm"] = -(-window.covered[0] // factor), -(-window.covered[1] // factor), channels
        if self.kind == "convolution" and not self.has_weight_stream:
            found["ifm2"] = window.kernel[0] * window.kernel[1], depth, channels
        return found

    def _broadcast(self, name: str) -> Extent | None:
        """None for a scalar, which is in a register."""
        flags = self.registers[f"{name}_broadcast"] if self.is_u85 or name == "ifm2" else 0
        if flags & (8 if self.is_u85 else 128):
            return None
        height, width, depth = (1 if flags >> axis & 1 else size for axis, size in enumerate(self.extent))
        return height, width, depth


def operations_in(payload: bytes) -> Iterator[Operation]:
    hardware, words = unpacked(payload)
    return (Operation(hardware, *found) for found in started(hardware, words))
