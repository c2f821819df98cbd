"""Where each tensor lies in TFLite Micro's arena."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

from tosa_ir.tflite.model import Subgraph, Tensor
from tosa_ir.tflite.schema import ALIGNMENT

# Tensors that must keep their distances: an NPU's scratch memory, and the inputs and outputs inside it.
Block: TypeAlias = dict[Tensor, int]


def plan(graph: Subgraph, blocks: Sequence[Block]) -> int:
    """Set the offsets, and return the arena's size. The largest block goes first, each as low as it can."""
    lives = _lives(graph)
    bound = {tensor for block in blocks for tensor in block}
    free = [{x: 0} for x in lives if x not in bound and x.nbytes and x.data is None and not x.is_variable]
    placed: Block = {}
    for block in sorted([*blocks, *free], key=lambda block: -max(x.nbytes for x in block)):
        # The ranges of starts at which a tensor of the block would overlap one that is alive with it.
        clashes = sorted(
            (start - inside - tensor.nbytes, start - inside + other.nbytes)
            for tensor, inside in block.items()
            for other, start in placed.items()
            if lives[tensor][0] <= lives[other][1] and lives[other][0] <= lives[tensor][1]
        )
        base = 0
        for low, high in clashes:
            if low < base < high:
                base = aligned(high)
        placed |= {tensor: base + inside for tensor, inside in block.items()}
    for tensor in lives:
        tensor.offset = placed.get(tensor)
    return max((aligned(start + tensor.nbytes) for tensor, start in placed.items()), default=0)


def aligned(offset: int) -> int:
    return -(-offset // ALIGNMENT) * ALIGNMENT


def _lives(graph: Subgraph) -> dict[Tensor, tuple[int, int]]:
    """The numbers of the first and the last operator that need each tensor."""
    lives: dict[Tensor, tuple[int, int]] = {}
    for time, used in enumerate(
        [graph.inputs, *(op.operands + op.outputs for op in graph.operators), graph.outputs]
    ):
        lives |= {tensor: (lives.get(tensor, [time])[0], time) for tensor in used}
    return lives
