"""A proposal for a target whose SRAM is a cache: tensors that would spill from it are computed in strips."""

from __future__ import annotations

import math

from tosa_ir.analysis.constants import is_constant
from tosa_ir.ops import Node
from tosa_passes.rewrite import Outcome, Rewriter, Rule
from tosa_passes.rules.fitting import strips
from tosa_passes.rules.fitting.stored import is_copyable, is_stored

_ROWS = 1


def strips_for(cache: int) -> Rule:
    """An op needs room for what it reads and what it writes, so a tensor fits if it takes half the cache."""

    def rewrite(end: Node, rw: Rewriter) -> Outcome:
        """A chain of ops whose tensors are too large for the cache runs on one strip of rows at a time."""
        if not is_copyable(end) or not is_stored(end.output) or len(end.output.sizes) != 4:
            return None
        members, largest = _chain_before(end, cache // 2)
        if not largest or end.output.type.nbytes() > cache // 2:
            return None
        count = math.ceil(largest / (cache // 2))
        if count > end.output.sizes[_ROWS]:
            return rw.skip("one row would not fit in the cache")
        return strips.in_strips(members, _ROWS, count).function(end, rw)

    return Rule(rewrite, (Node,), True, strips.NAME)


def _chain_before(end: Node, room: int) -> tuple[list[Node], int]:
    """The ops back to a tensor that fits or that others read too, and the largest tensor between them."""
    members, largest = [end], 0
    while len(read := [value for value in members[-1].inputs if not is_constant(value)]) == 1:
        (value,) = read
        if value.is_shared or not value.producer or not is_copyable(value.producer):
            break
        if is_stored(value):
            if value.type.nbytes() <= room:
                break
            largest = max(largest, value.type.nbytes())
        members.append(value.producer)
    return members[::-1], largest
