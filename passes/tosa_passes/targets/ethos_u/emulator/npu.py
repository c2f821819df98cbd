"""Runs the operations one after another."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping

import numpy as np

from tosa_ir.types import Array
from tosa_passes.targets.ethos_u.emulator import dma, windows
from tosa_passes.targets.ethos_u.emulator.commands import CommandError, NotModelled, unpacked
from tosa_passes.targets.ethos_u.emulator.elementwise import elementwise
from tosa_passes.targets.ethos_u.emulator.memory import INTERNAL, Memory, checked, noise
from tosa_passes.targets.ethos_u.emulator.operation import Operation, operations_in
from tosa_passes.targets.ethos_u.emulator.output import scaled_sums, table_input_of, write_output
from tosa_passes.targets.ethos_u.emulator.repeats import as_one, runs_of
from tosa_passes.targets.ethos_u.emulator.scaling import scale_of
from tosa_passes.targets.ethos_u.emulator.weights import Weights

# A U55 with no more memory than this keeps none for tables, and uses all of it where it has no table.
_SMALL_BUFFER = 16 * 1024


class Npu:
    """An NPU of the kind and size that the commands are for. It decodes their weights only once."""

    def __init__(self, commands: bytes) -> None:
        self.hardware, self._commands, self._weights = unpacked(commands)[0], commands, Weights()
        self._noise = noise(self.hardware.buffer_bytes, 0)
        self._kept: Array | None = None

    def execute(self, regions: Mapping[int, Array]) -> None:
        """`regions` has the bytes behind each of the driver's base addresses."""
        own = self._noise.copy()
        regions = {**regions, INTERNAL: own}
        memory, is_small = Memory(regions), self.hardware.family == 55 and len(own) <= _SMALL_BUFFER
        with contextlib.closing(self._weights):
            for run in runs_of(operations_in(self._commands)):
                whole = as_one(run, regions)
                for op, seen in [whole] if whole else [(op, memory) for op in run]:
                    self._perform(op, seen)
                    if is_small and op.kind != "dma" and table_input_of(op) is None:
                        own[:] = self._noise

    def _perform(self, op: Operation, memory: Memory) -> None:
        if op.kind == "branch":
            raise NotModelled("a branch is not modelled: Vela does not say what sets its condition")
        if op.kind == "dma":
            dma.copy(op, memory)
        elif checked(op.extent) and (result := self._result(op, memory)) is not None:
            write_output(op, memory, result)

    def _result(self, op: Operation, memory: Memory) -> Array | None:
        if op.kind == "elementwise":
            return elementwise(op, memory)
        if op.kind == "resize":
            return scale_of(op, "ofm").on(windows.resize(op, memory))
        if op.kind == "pool":
            sums = windows.pool(op, memory)
        elif op.kind == "depthwise":
            sums = windows.depthwise(op, memory, self._weights.of(op, memory))
        else:
            sums = windows.convolution(
                op, memory, self._weights.of(op, memory) if op.has_weight_stream else None
            )
        self._kept = sums = _wrapped(op, self._added_to_first(op, memory, sums))
        if not op.has_output:
            return None
        return sums if op.mode == "max" and not op.is_u85 else scaled_sums(op, memory, sums)

    def _added_to_first(self, op: Operation, memory: Memory, sums: Array) -> Array:
        if op.first_sums == "zeros":
            return sums
        first = self._kept if op.first_sums == "kept" else memory.read(op, "ifm2", op.extent)
        if first is None or first.shape != sums.shape:
            raise CommandError("an operation goes on from sums that the one before it has not left")
        if op.first_sums == "ifm2":
            first = first.astype(np.int64) - op.zero_point("ifm2")
        combine = {"max": np.maximum, "min": np.minimum}.get(op.mode, np.add)
        return np.asarray(combine(sums.astype(np.int64, copy=False), first))


def _wrapped(op: Operation, sums: Array) -> Array:
    """Without the bits that the accumulators lack."""
    width = op.bits("accumulator", 0, 2)
    if width > 1:
        raise NotModelled("accumulators of 16-bit floats are not modelled")
    if not width:
        return sums.astype(np.int32, copy=False)
    spare = 16 if op.is_u85 else 24
    return sums.astype(np.int64, copy=False) << spare >> spare
