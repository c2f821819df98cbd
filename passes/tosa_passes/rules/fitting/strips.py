"""A tensor computed strip by strip, so that those before it never exist whole."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence

from tosa_ir import ops
from tosa_ir.analysis.int8 import ACTIVATIONS, is_integer
from tosa_ir.analysis.windows import Window
from tosa_ir.ops import Node
from tosa_passes.rewrite import Outcome, Rewriter, Rule
from tosa_passes.rewrite.building import reshaped
from tosa_passes.rewrite.windows import computed

NAME = "in-strips"
SUMMARY = "Ops run on one strip of their result at a time, with the halo that it needs."
# Vela copies what these make into a concat, last piece first. Other ops write in place, first piece first.
_MOVES = ops.Concat, ops.Transpose, ops.Pad, ops.Reverse, ops.Tile


def in_strips(members: Sequence[Node], axis: int, count: int) -> Rule:
    """The rule for the last of these ops, which are all copied. Each comes after those that it reads."""

    def rewrite(end: Node, rw: Rewriter) -> Outcome:
        sizes = end.output.sizes
        edges = [sizes[axis] * number // count for number in range(count + 1)]
        is_direct = _can_write_into_concat(end)
        if any(isinstance(node, ops.Concat) for node in members[:-1]) and edges[1] > 1:
            # Vela may begin a concat before it has computed a source. What then waits should be small.
            is_first_first = is_direct and not isinstance(end, _MOVES)
            edges = sorted([*edges, 1 if is_first_first else sizes[axis] - 1])
        strips = [computed(rw, members, Window(axis, *ends)) for ends in itertools.pairwise(edges)]
        if is_direct:
            return rw.concat(strips, axis)
        # Joined in another shape, the strips are copied into place.
        rows = math.prod(sizes[:axis])
        return reshaped(rw, rw.concat([reshaped(rw, each, (rows, -1)) for each in strips], 1), sizes)

    return Rule(rewrite, (Node,), True, NAME)


def _can_write_into_concat(end: Node) -> bool:
    """Vela loses the offset in a concat if it takes the op apart, as it does a MATMUL or a lone RESCALE."""
    if not is_integer(end.output):
        return True
    if math.prod(end.output.sizes[:-3]) > 1:
        return False
    while isinstance(end, (ops.Reshape, *ACTIVATIONS)) and end.input.producer:
        end = end.input.producer
    if not isinstance(end, ops.Rescale):
        return not isinstance(end, ops.MatMul | ops.ArgMax | ops.Reduction)
    sums = end.input.producer
    if isinstance(sums, ops.Add | ops.Sub | ops.Mul):
        return all(x.made_by(ops.Rescale) for x in sums.data_inputs)
    return isinstance(sums, ops.Conv2d | ops.DepthwiseConv2d)
