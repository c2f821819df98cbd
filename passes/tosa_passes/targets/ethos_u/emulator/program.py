"""A compiled model, and running it as a board's runtime would."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from tosa_ir.types import Array
from tosa_passes.targets.ethos_u.emulator.commands import CommandError
from tosa_passes.targets.ethos_u.emulator.memory import Memory, noise, store
from tosa_passes.targets.ethos_u.emulator.npu import Npu

CONSTANTS, ARENA, FAST = 0, 1, 2


class Placed(NamedTuple):
    region: int
    offset: int
    shape: tuple[int, ...]
    itemsize: int

    @property
    def end(self) -> int:
        return self.offset + math.prod(self.shape) * self.itemsize


class Program(NamedTuple):
    """`arena` and `fast` are the bytes of scratch memory that it needs. The latter is a cache in SRAM."""

    commands: bytes
    constants: bytes
    arena: int
    fast: int
    inputs: Sequence[Placed]
    outputs: Sequence[Placed]
    variables: Sequence[Placed] = ()

    @staticmethod
    def from_raw(arrays: Mapping[str, Any]) -> Program:
        """From the .npz file that Vela writes with `--output-format raw`."""

        def placed(role: str) -> list[Placed]:
            fields = [np.asarray(arrays[f"{role}_{key}"]).tolist() for key in _PLACE_KEYS]
            return [Placed(region, at, tuple(shape), size) for region, at, shape, size in zip(*fields)]

        data = (np.asarray(arrays[key]).tobytes() for key in ("cmd_data", "weight_data"))
        sizes = int(arrays["scratch_size"]), int(arrays["scratch_fast_size"])
        return Program(next(data), next(data), *sizes, placed("input"), placed("output"), placed("variable"))


_PLACE_KEYS = "region", "offset", "shape", "elem_size"


class Emulator:
    """Memory starts as noise, and lasts from one run to the next."""

    def __init__(self, program: Program) -> None:
        self._program, self._npu = program, Npu(program.commands)
        sizes = {ARENA: program.arena, FAST: program.fast}
        for placed in (*program.inputs, *program.outputs):
            if placed.region > FAST:  # The ends can have regions of their own.
                sizes[placed.region] = max(sizes.get(placed.region, 0), placed.end)
        self._regions = {region: noise(size, region) for region, size in sizes.items()}
        self._regions[CONSTANTS] = np.frombuffer(program.constants, np.uint8)

    def run(self, inputs: Sequence[Array]) -> list[Array]:
        """The results, as signed integers in Vela's shapes."""
        if [array.size for array in inputs] != [math.prod(placed.shape) for placed in self._program.inputs]:
            raise CommandError("the compiled model has other inputs than the model")
        for array, placed in zip(inputs, self._program.inputs):
            store(self._view(placed), array.reshape(-1).astype(f"<i{placed.itemsize}"))
        self._npu.execute(self._regions)
        return [self._view(placed).reshape(placed.shape).copy() for placed in self._program.outputs]

    def _view(self, placed: Placed) -> Array:
        region, offset, shape, size = placed
        return Memory(self._regions).view(region, offset, (math.prod(shape),), (size,), f"<i{size}")
