"""The last steps of every operation: scale, zero point, clamp, table, and the order of the axes."""

from __future__ import annotations

from typing import Any

import numpy as np

from tosa_ir.types import Array, integer_range
from tosa_passes.targets.ethos_u.emulator.commands import NotModelled
from tosa_passes.targets.ethos_u.emulator.memory import INTERNAL, Memory
from tosa_passes.targets.ethos_u.emulator.operation import Operation
from tosa_passes.targets.ethos_u.emulator.scaling import Scale, rounding_of, scale_of

TABLE_BYTES = 2048
_RANGES = {size: integer_range(8 * size, False) for size in (2, 4, 8)}
_RECORD = 10  # bytes for each channel: a bias, a multiplier and a shift
_U85_TABLE_INPUTS = {1: "u1", 4: "i1", 5: "i1", 7: "i1", 8: "i2", 9: "i2"}
_U55_FORCED_TYPES = {2: "u1", 3: "i1", 5: "i2"}
_U55_FIRST_TABLE = 16
_TRANSPOSES = {0: (0, 1, 2), 1: (1, 0, 2), 2: (0, 2, 1), 3: (1, 2, 0), 6: (2, 0, 1), 7: (2, 1, 0)}


def scaled_sums(op: Operation, memory: Memory, sums: Array) -> Array:
    if not op.has_channel_scales:
        return scale_of(op, "ofm").on(sums) if op.bits("ofm_precision", 8) else sums
    cores, records = 1 if op.is_u85 else op.hardware.cores, np.empty((sums.shape[2], _RECORD), np.int64)
    for core in range(min(cores, len(records))):
        own = records[core::cores]
        own[:] = memory.view(op.registers["scale_region"], op.word(f"scale{core}"), own.shape, (_RECORD, 1))

    def field(first: int, end: int) -> Array:
        return records[:, first:end] @ (1 << 8 * np.arange(end - first))

    middle, end = (5, 9) if not op.is_u85 else (6, 8) if op.bits("accumulator", 0, 2) else (4, 8)
    bias = field(0, middle) << 64 - 8 * middle >> 64 - 8 * middle
    return Scale(field(middle, end), records[:, end] & 63, rounding_of(op, "ofm")).on(sums + bias)


def write_output(op: Operation, memory: Memory, x: Array) -> None:
    dtype, table_input = op.dtype("ofm"), table_input_of(op)
    # The U55 has no zero point for 32 bits, and older versions of Vela leave any value in that register.
    has_zero_point = op.is_u85 or dtype.itemsize < 4 or op.bits("activation", 12, 3)
    if has_zero_point and (zero_point := op.zero_point("ofm")):
        x = x.astype(np.int64, copy=False) + zero_point
    x = _clipped(x, *_bounds(op))
    if table_input is not None:
        x = _looked_up(op, memory, _clipped(x, np.iinfo(table_input).min, np.iinfo(table_input).max))
    # What is still too wide loses its high bits, which is how the U85 casts.
    x = x.astype(dtype, copy=False)
    x = x if x.shape == op.extent else np.broadcast_to(x, op.extent)
    if op.is_u85:
        if axis := op.bits("ofm_precision", 9, 2):
            x = np.flip(x, axis - 1)
        if (order := op.bits("ofm_precision", 11, 3)) not in _TRANSPOSES:
            raise NotModelled(f"the transposition {order} is unknown")
        x = x.transpose(_TRANSPOSES[order])
    memory.write(op, x)


def _clipped(x: Array, lowest: int, highest: int) -> Array:
    least, most = _RANGES[x.itemsize]
    return x if lowest <= least and most <= highest else x.clip(max(lowest, least), min(highest, most))


def _bounds(op: Operation) -> tuple[int, int]:
    dtype, clipping = op.dtype("ofm"), op.bits("activation", 12, 3)
    if not clipping if op.is_u85 else clipping or dtype.itemsize < 4:
        return op.as_type_of("ofm", "lowest"), op.as_type_of("ofm", "highest")
    return _RANGES[max(dtype.itemsize, 4)]


def table_input_of(op: Operation) -> np.dtype[Any] | None:
    """The type of the numbers that are looked up, if there is a table."""
    function = op.bits("activation", 0, 5)
    if not function:
        return None
    if op.is_u85 and function in _U85_TABLE_INPUTS:
        return np.dtype(_U85_TABLE_INPUTS[function])
    if op.is_u85 or function < _U55_FIRST_TABLE:
        raise NotModelled("the NPU's own tanh and sigmoid are not modelled")
    dtype = np.dtype(_U55_FORCED_TYPES.get(op.bits("activation", 12, 3)) or op.dtype("ofm"))
    if dtype.itemsize > 2:
        raise NotModelled("a table of 32-bit inputs is not modelled")
    return dtype


def _looked_up(op: Operation, memory: Memory, x: Array) -> Array:
    table_input, dtype = table_input_of(op), op.dtype("ofm")
    assert table_input is not None
    start, index = op.hardware.buffer_bytes - TABLE_BYTES, x.astype(np.int32) - np.iinfo(table_input).min
    if table_input.itemsize == 1:
        slot = op.bits("activation", 5, 3) * dtype.itemsize if op.is_u85 else op.bits("activation", 0, 3)
        return memory.view(INTERNAL, start + 256 * slot, (256,), (dtype.itemsize,), dtype).take(index)
    base, slope = memory.view(INTERNAL, start, (2, 512), (2, 4), "<i2").astype(np.int32)
    fine: Array = (base.take(index >> 7) << 7) + slope.take(index >> 7) * (index & 127)
    return fine if dtype.itemsize == 4 else _clipped(fine + 64 >> 7, *_RANGES[2])
