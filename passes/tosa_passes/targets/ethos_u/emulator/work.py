"""What the commands themselves count, which needs no model of the NPU's speed."""

from __future__ import annotations

import math
from typing import NamedTuple

from tosa_passes.targets.ethos_u.emulator import dma
from tosa_passes.targets.ethos_u.emulator.operation import IN_MEMORY, Operation, operations_in


class Work(NamedTuple):
    """Each operation reads its maps and its weights once. The NPU may fetch some of them again."""

    operations: int  # copies by DMA among them
    bytes_read: int
    bytes_written: int
    macs: int


def work_of(commands: bytes) -> Work:
    """The operations of a loop count once."""
    works = [_work(op) for op in operations_in(commands) if op.kind != "branch"]
    return Work(*map(sum, zip(Work(0, 0, 0, 0), *works)))


def _work(op: Operation) -> Work:
    if op.kind == "dma":
        size = math.prod(dma.extent_of(op))
        return Work(1, size, size, 0)
    inputs = op.inputs
    sizes = {
        name: math.prod(extent) * op.dtype(name).itemsize
        for name, extent in {**inputs, "ofm": op.extent}.items()
        if op.storage(name) == IN_MEMORY
    }
    written, streams, macs = sizes.pop("ofm", 0), list[str](), 0
    if op.has_weight_stream:
        streams += [f"weight{core}_length" for core in range(op.hardware.cores)]
    if op.has_channel_scales:
        streams += [f"scale{core}_length" for core in range(1 if op.is_u85 else op.hardware.cores)]
    if op.kind in ("convolution", "depthwise"):
        depth = inputs["ifm"][2] if op.kind == "convolution" else 1
        macs = math.prod(op.extent) * math.prod(op.window.kernel) * depth
    return Work(1, sum(sizes.values()) + sum(map(op.word, streams)), written, macs)
