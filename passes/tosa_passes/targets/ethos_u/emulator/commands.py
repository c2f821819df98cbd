"""The binary form: a header for the driver, and then commands that set a register or start an operation."""

from __future__ import annotations

import struct
from collections.abc import Iterator, Set
from typing import NamedTuple

from tosa_ir.errors import TosaError


class NotModelled(TosaError):
    """The commands may be right, but the emulator cannot tell."""


class CommandError(TosaError):
    """The commands are wrong on any NPU, as when they write outside their memory."""


class Hardware(NamedTuple):
    family: int  # 55, 65 or 85
    macs: int
    cores: int  # each decodes a stream of weights of its own
    buffer_bytes: int  # of one core's own memory, at whose end the tables lie


def _named(first: int, names: str, prefix: str = "") -> dict[int, str]:
    return {first + n: prefix + name for n, name in enumerate(names.split()) if name != "-"}


_TILES = "precision - - - zero_point width0 height0 height1 - - region"
_ADDRESSES = "base0 base1 base2 base3 stride_x stride_y stride_c"
# A command with this bit has a second word. A register then holds that word, above the first one's 16 bits.
_LONG = 0x4000
_REGISTERS = {
    **_named(0x100, "pad_top pad_left pad_right pad_bottom ifm_depth - - upscale ifm_broadcast"),
    **_named(0x105, _TILES, "ifm_"),
    **_named(0x111, "width height depth precision - - block_depth zero_point", "ofm_"),
    **_named(0x11A, "width0 height0 height1 - - region", "ofm_"),
    **_named(0x120, "kernel_width kernel_height kernel_stride - accumulator activation lowest highest"),
    **_named(0x128, "weight_region scale_region resize_x_n resize_y_n resize_x_offset resize_y_offset"),
    **_named(0x12E, "weight_format - source_region target_region size0 size1 index_region"),
    **_named(0x180, "ifm2_broadcast scalar16"),
    **_named(0x185, _TILES, "ifm2_"),
    **_named(_LONG + 0x00, _ADDRESSES, "ifm_"),
    **_named(_LONG + 0x10, _ADDRESSES, "ofm_"),
    **_named(
        _LONG + 0x20, "weight0 weight0_length scale0 scale0_length ofm_scale ifm_scale ifm2_scale scalar"
    ),
    **_named(_LONG + 0x30, "source target length"),
    **_named(_LONG + 0x80, _ADDRESSES, "ifm2_"),
    **_named(_LONG + 0x90, "weight1 weight1_length"),
}
_U65_REGISTERS = {**_named(_LONG + 0x33, "skip0 skip1"), **_named(_LONG + 0x92, "scale1 scale1_length")}
_U85_REGISTERS = {
    **_named(_LONG + 0x33, "source_stride0 source_stride1 target_stride0 target_stride1"),
    **_named(_LONG + 0x37, "index index_max index_skip"),
    **_named(_LONG + 0x92, "weight2 weight2_length weight3 weight3_length resize_x_step resize_y_step"),
}
_OPERATIONS = {2: "convolution", 3: "depthwise", 5: "pool", 6: "elementwise", 7: "resize", 0x10: "dma"}
_STOP, _BRANCH = 0, _LONG + 0x100
# Interrupts, waits and counters; the blocks, buffers and cores that share the work. None changes a value.
_TIMING = {0x01, 0x11, 0x12, 0x13, 0x10D, 0x115, 0x116, 0x123, 0x12F, 0x18D}
_U55_BUFFER_START = 0x12D


class Registers(dict[str, int]):
    def __missing__(self, name: str) -> int:
        raise CommandError(f"an operation uses the register '{name}', which no command has set")


def unpacked(payload: bytes) -> tuple[Hardware, list[int]]:
    """The NPU that a driver's payload is for, and the words of its commands."""
    words = list(struct.unpack_from(f"<{len(payload) // 4}I", payload))
    if payload[:4] == b"COP2" and len(words) > 10:
        return _hardware(words[10]), words[7 + words[6] // 4 :]
    if payload[:4] != b"COP1" or len(words) < 5 or words[1] & 0xFF != 1:
        raise CommandError("the commands do not begin with the header of an Ethos-U driver")
    start = next((at for at in range(4, len(words)) if words[at] & 0xFF != 5), len(words))  # past the fillers
    return _hardware(words[2]), words[start + 1 :]


def _hardware(config: int) -> Hardware:
    product, macs = config >> 28, 1 << (config & 15)
    if product == 2 and 128 <= macs <= 2048:
        return Hardware(85, macs, 1 << (config >> 12 & 3), 2048)
    if product < 2 and 32 <= macs <= 512 and (kib := config >> 8 & 0xFF) >= 16:
        cores = 2 if macs == 512 else 1
        return Hardware(55 + 10 * product, macs, cores, kib * 1024 // cores)
    raise NotModelled(f"the commands are for an unknown NPU (configuration {config:#010x})")


def started(hardware: Hardware, words: list[int]) -> Iterator[tuple[str, int, Registers, Set[str]]]:
    """Each operation's kind, parameter and registers, and which of those were set since the last one."""
    is_u85, registers, changes, stream = hardware.family == 85, Registers(), dict[str, int](), iter(words)
    kinds = _OPERATIONS | ({_BRANCH: "branch"} if is_u85 else {})
    names = _REGISTERS | (_U85_REGISTERS if is_u85 else _U65_REGISTERS)
    ignored = _TIMING if is_u85 else _TIMING | {_U55_BUFFER_START}
    for word in stream:
        code, value = word & 0xFFFF, word >> 16
        if code & _LONG:
            value |= next(stream, 0) << 16
        if code in ignored:
            continue
        if code in names:
            changes[names[code]] = value
        elif code in kinds:
            registers = Registers(registers, **changes)
            yield kinds[code], value, registers, changes.keys()
            changes = {}
        elif code == _STOP:
            return
        else:
            raise NotModelled(f"the command {code:#06x} is unknown")
    raise CommandError("the commands end without a stop")
