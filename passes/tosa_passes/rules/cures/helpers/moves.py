"""Any choice of rows along an axis, as few slices and concats."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tosa_ir.errors import TosaError
from tosa_ir.ops import Node
from tosa_ir.types import Array
from tosa_passes.rewrite import Rewriter
from tosa_passes.rewrite.building import Data, joined, part, reshaped, sizes_of
from tosa_passes.rules.npu.limits import MAX_PIECES

# Each piece is an op of the NPU, with commands of its own in flash.
MAX_COPIES = 1024
_MAX_PERIOD = 16


class _Repeat(NamedTuple):
    """From `start`, the indices come in groups of `period`, each `step` rows on from the one before."""

    start: int
    period: int
    step: int
    groups: int

    def split(self, indices: Array) -> list[Array]:
        """What comes before, the first group, and what comes after."""
        end = self.start + self.period * self.groups
        return [indices[: self.start], indices[self.start : self.start + self.period], indices[end:]]


def taken(rw: Rewriter, x: Data, axis: int, indices: Array) -> Data:
    """As NumPy's `take`. A pattern that repeats is copied for all its groups at once."""
    sizes = sizes_of(x)

    def copies(repeat: _Repeat) -> int:
        return 2 + sum(len(_runs(each)) for each in repeat.split(indices))

    repeat = min(_repeats(indices, sizes[axis]), key=copies, default=None)
    if repeat is None or copies(repeat) >= len(_runs(indices)):
        return all_joined(rw, _pieces(rw, x, axis, indices), axis)
    before, group, after = repeat.split(indices)
    covered = part(rw, x, axis, int(group[0]), repeat.step * repeat.groups)
    groups = reshaped(rw, covered, (-1, repeat.step, math.prod(sizes[axis + 1 :])))
    middle = all_joined(rw, _pieces(rw, groups, 1, group - group[0]), 1)
    middle = reshaped(rw, middle, (*sizes[:axis], -1, *sizes[axis + 1 :]))
    return all_joined(rw, [*_pieces(rw, x, axis, before), middle, *_pieces(rw, x, axis, after)], axis)


def all_joined(rw: Rewriter, parts: Sequence[Data], axis: int) -> Data:
    """A concat, or one of concats where there are more parts than one may have."""
    while len(parts) > MAX_PIECES:
        parts = [joined(rw, parts[at : at + MAX_PIECES], axis) for at in range(0, len(parts), MAX_PIECES)]
    return joined(rw, parts, axis)


def by_name(node: Node, operands: Sequence[object]) -> dict[str, object]:
    """New operands for an op, as `copy` and `make` take them."""
    return dict(zip(node.operand_names, operands)) or {"inputs": operands}


def _runs(indices: Array) -> list[Array]:
    return np.split(indices, np.flatnonzero(np.diff(indices) != 1) + 1) if len(indices) else []


def _pieces(rw: Rewriter, x: Data, axis: int, indices: Array) -> list[Data]:
    runs = [(int(run[0]), len(run)) for run in _runs(indices)]
    if len(runs) > MAX_COPIES:
        raise TosaError(f"it would take more than {MAX_COPIES} copies")
    slices = {run: part(rw, x, axis, *run) for run in dict.fromkeys(runs)}
    return [slices[run] for run in runs]


def _repeats(indices: Array, size: int) -> Iterator[_Repeat]:
    for period, start in itertools.product(range(1, _MAX_PERIOD + 1), range(_MAX_PERIOD)):
        whole = (len(indices) - start) // period
        if whole < 2:
            continue
        groups = indices[start : start + whole * period].reshape(whole, period) - indices[start]
        step = int(groups[1, 0])
        if groups[0].min() >= 0 and groups[0].max() < step:
            agrees = (groups == groups[0] + step * np.arange(whole)[:, None]).all(axis=1)
            count = int(np.argmin([*agrees, False]))
            yield _Repeat(start, period, step, min(count, (size - int(indices[start])) // step))
