"""Where each element of a tensor comes from, through ops that only move data."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tosa_ir import ops
from tosa_ir.errors import TosaError
from tosa_ir.ops import Node, Value
from tosa_ir.types import Array

MOVES = ops.Reshape, ops.Transpose, ops.Slice, ops.Concat
# The work of a trace is the sum of the sizes on its way.
_MAX_ELEMENTS = 2**25


@dataclass(frozen=True)
class Trace:
    """The sources have equally many pixels, and their channels are numbered through.

    Each element of `origins` is its source's `pixel * channels + channel`.
    """

    sources: Sequence[Value]
    origins: Array

    @property
    def pixels(self) -> int:
        return math.prod(self.sources[0].sizes[:-1])

    def channels(self, origins: Array) -> Array | None:
        """If the elements lie as `[planes, pixels, depth]`, the channel at each `[plane, depth]`."""
        count, flat = sum(source.sizes[-1] for source in self.sources), origins.reshape(-1)
        depth = int(np.argmax(flat >= count))
        if not depth or flat.size % (self.pixels * depth):
            return None
        found = flat.reshape(-1, self.pixels, depth) - count * np.arange(self.pixels)[:, None]
        return found[:, 0] if (found == found[:, :1]).all() else None

    def runs(self, channels: Array) -> Iterator[tuple[Value, int, int]]:
        """The source, start and size of each run of neighbours among these channels."""
        starts = np.cumsum([0, *(source.sizes[-1] for source in self.sources)])
        owners = np.searchsorted(starts, channels, side="right") - 1
        cuts = np.flatnonzero((np.diff(channels) != 1) | (np.diff(owners) != 0)) + 1
        for first, last in zip([0, *cuts], [*cuts, len(channels)]):
            yield self.sources[owners[first]], int(channels[first] - starts[owners[first]]), int(last - first)


def trace(value: Value) -> Trace | None:
    """None unless a transpose is on the way, and the sources have equally many pixels."""
    moves, sources = _moves_before(value)
    if not any(isinstance(move, ops.Transpose) for move in moves):
        return None
    if len({math.prod(source.sizes[:-1]) for source in sources}) > 1 or not all(s.sizes for s in sources):
        return None
    if sum(math.prod(each.sizes) for each in [*sources, *(move.output for move in moves)]) > _MAX_ELEMENTS:
        raise TosaError("the tensors are too large to trace")
    depths = [source.sizes[-1] for source in sources]
    numbered = np.arange(math.prod(sources[0].sizes[:-1]) * sum(depths), dtype=np.int32).reshape(
        -1, sum(depths)
    )
    parts = np.split(numbered, np.cumsum(depths)[:-1], axis=1)
    origins = {source: own.reshape(source.sizes) for source, own in zip(sources, parts)}
    for move in moves:
        origins[move.output] = _moved(move, [origins[each] for each in _data(move)])
    return Trace(sources, origins[value])


def _data(move: Node) -> Sequence[Value]:
    return move.inputs if isinstance(move, ops.Concat) else move.inputs[:1]


def _moves_before(value: Value) -> tuple[list[Node], list[Value]]:
    """The moves, each after those that it reads, and the values at which they begin."""
    moves: list[Node] = []
    sources: list[Value] = []
    seen: set[Value] = set()
    pending = [(value, False)]
    while pending:
        top, is_ready = pending.pop()
        if is_ready and top.producer:
            moves.append(top.producer)
        elif top not in seen:
            seen.add(top)
            if isinstance(top.producer, MOVES):
                pending += [(top, True), *((each, False) for each in reversed(_data(top.producer)))]
            else:
                sources.append(top)
    return moves, sources


def _moved(move: Node, data: Sequence[Array]) -> Array:
    if isinstance(move, ops.Concat):
        return np.concatenate(data, move.axis)
    if isinstance(move, ops.Transpose):
        return data[0].transpose(move.perms)
    if isinstance(move, ops.Slice):
        window = zip(move.start.numbers, move.output.sizes)
        return data[0][tuple(slice(start, start + size) for start, size in window)]
    return data[0].reshape(move.output.sizes)
