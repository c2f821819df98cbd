"""Copies: of one run of bytes, of rows and planes of them, and of rows that indices choose."""

from __future__ import annotations

import numpy as np

from tosa_ir.types import Array
from tosa_passes.targets.ethos_u.emulator.commands import CommandError
from tosa_passes.targets.ethos_u.emulator.memory import INTERNAL, Memory, checked, store
from tosa_passes.targets.ethos_u.emulator.operation import Extent, Operation, signed


def extent_of(op: Operation) -> Extent:
    """The planes, the rows, and the bytes of a row."""
    axes = op.bits("source_region", 9, 2) or (0 if op.is_u85 else op.bits("target_region", 9, 2))
    return op.registers["size1"] if axes > 1 else 1, op.registers["size0"] if axes else 1, op.word("length")


def _region(op: Operation, end: str) -> int:
    return INTERNAL if op.bits(f"{end}_region", 8) else op.bits(f"{end}_region", 0, 3)


def _strides(op: Operation, end: str) -> tuple[int, int, int]:
    planes, rows, length = extent_of(op)
    if op.is_u85:
        used = planes > 1, rows > 1 or op.bits(f"{end}_region", 11)
        plane, row = (signed(op.word(f"{end}_stride{n}"), 32) if used[1 - n] else 0 for n in (1, 0))
        return plane, row, 1
    # The U65 gives the bytes between the end of a row or plane and the start of the next.
    axes = op.bits(f"{end}_region", 9, 2)
    row = length + (signed(op.word("skip0"), 32) if axes else 0)
    return (rows - 1) * row + length + (signed(op.word("skip1"), 32) if axes > 1 else 0), row, 1


def copy(op: Operation, memory: Memory) -> None:
    planes, rows, length = extent = checked(extent_of(op))
    views, chosen = {}, {}
    for end in "source", "target":
        is_indexed = op.is_u85 and op.bits(f"{end}_region", 11)
        shape = (planes, op.word("index_max") + 1, length) if is_indexed else extent
        views[end] = memory.view(_region(op, end), op.word(end), shape, _strides(op, end))
        if is_indexed:
            chosen[end] = np.arange(planes)[:, None], _indices(op, memory, planes, rows)
    store(views["target"], views["source"][chosen.get("source", ...)], chosen.get("target", ...))


def _indices(op: Operation, memory: Memory, planes: int, rows: int) -> Array:
    strides = 4 * rows + (op.word("index_skip") if planes > 1 else 0), 4
    indices = memory.view(op.registers["index_region"], op.word("index"), (planes, rows), strides, "<u4")
    if (indices > op.word("index_max")).any():
        raise CommandError("a copy has an index that is out of range")
    return indices
