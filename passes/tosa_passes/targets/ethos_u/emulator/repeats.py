"""The U55 transposes with a tiny operation for each row, up to 100,000 of them. These are run as one."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from tosa_ir.types import Array
from tosa_passes.targets.ethos_u.emulator.commands import Registers
from tosa_passes.targets.ethos_u.emulator.memory import Memory, store, strides_of
from tosa_passes.targets.ethos_u.emulator.operation import Extent, Operation

_MOVING = {"ifm_base0", "ofm_base0"}
_MAX_ELEMENTS = 2**22


def runs_of(operations: Iterable[Operation]) -> Iterator[list[Operation]]:
    """The operations of a run differ only in where they read and write."""
    run: list[Operation] = []
    for op in operations:
        if run and not (
            op.kind == run[0].kind and op.parameter == run[0].parameter and op.changed <= _MOVING
        ):
            yield run
            run = []
        run.append(op)
    yield from [run] * bool(run)


def _is_pointwise(op: Operation) -> bool:
    """Whether it makes each element of one plain map from the same element of another."""
    if op.is_u85 or op.mode != "average" or op.is_padded or op.registers["upscale"]:
        return False
    height, width, _ = op.extent
    return op.window.kernel == op.window.stride == (1, 1) and all(
        op.registers[f"{name}_height0"] + 1 >= height
        and op.registers[f"{name}_width0"] + 1 >= width
        and not op.bits(f"{name}_precision", 6)
        for name in ("ifm", "ofm")
    )


class Stacked(Memory):
    """Shows the maps of a run's operations as if each lay below the one before."""

    def __init__(self, regions: Mapping[int, Array], run: Sequence[Operation]) -> None:
        super().__init__(regions)
        (self._source, self._read), (self._target, self._written) = (
            self._maps(run, "ifm"),
            self._maps(run, "ofm"),
        )

    def _maps(self, run: Sequence[Operation], name: str) -> tuple[Array, Array]:
        """A view with a map at every byte, and which of those are meant."""
        op, starts = run[0], np.array([each.word(f"{name}_base0") for each in run])
        shape, strides = (
            (int(np.ptp(starts)) + 1, *op.extent),
            (1, *strides_of(op, name), op.dtype(name).itemsize),
        )
        region, first = op.registers[f"{name}_region"], int(starts.min())
        return self.view(region, first, shape, strides, op.dtype(name)), starts - first

    @property
    def reads_what_it_writes(self) -> bool:
        return bool(np.may_share_memory(self._source, self._target))

    def read(self, op: Operation, name: str, extent: Extent) -> Array:
        return np.reshape(self._source[self._read], extent)

    def write(self, op: Operation, values: Array) -> None:
        store(self._target, values.reshape(-1, *self._target.shape[1:]), self._written)


def as_one(run: Sequence[Operation], regions: Mapping[int, Array]) -> tuple[Operation, Memory] | None:
    op = run[0]
    if len(run) == 1 or not _is_pointwise(op) or len(run) * np.prod(op.extent) > _MAX_ELEMENTS:
        return None
    stacked, taller = Stacked(regions, run), Registers(op.registers, ofm_height=len(run) * op.extent[0] - 1)
    return (
        None
        if stacked.reads_what_it_writes
        else (Operation(op.hardware, op.kind, op.parameter, taller), stacked)
    )
