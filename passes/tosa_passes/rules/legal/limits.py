"""Ranks and numbers of operands past the limits of TOSA's level 8K."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence

from tosa_ir import ops, permutation
from tosa_ir.builder import Tensor
from tosa_ir.ops import Node
from tosa_passes.rewrite import Example, Outcome, Rewriter, Skip, rule
from tosa_passes.rewrite.building import Data, joined, reshaped, sizes_of

MAX_RANK = 6
_MAX_OPERANDS = 64


@rule(ops.Concat, exact=True)
def concat_in_parts(concat: ops.Concat, rw: Rewriter) -> Outcome:
    """A concat of more than 64 tensors -> a concat of shorter ones."""
    parts = concat.inputs
    if len(parts) <= _MAX_OPERANDS:
        return None
    starts = range(0, len(parts), _MAX_OPERANDS)
    return rw.concat([joined(rw, parts[i : i + _MAX_OPERANDS], concat.axis) for i in starts], concat.axis)


@concat_in_parts.example
def _long(b: Example) -> Tensor:
    parts = [b.input([2, size]) for size in b.sizes(3)]
    return b.concat([b.pick(*parts) for _ in range(b.pick(65, 130))], 1)


@rule(ops.AnyOrder, ops.View, exact=True)
def lower_rank(node: Node, rw: Rewriter) -> Outcome:
    """An op on a rank above 6 -> the same on fewer, larger dimensions, between reshapes that then cancel."""
    x = node.inputs[0]
    if len(x.shape) <= MAX_RANK:
        return None
    found: Data | Skip
    if isinstance(node, ops.Reshape):
        if x.array is not None:
            return x.array.reshape(node.output.sizes)
        if not x.made_by(ops.Reshape):
            return rw.skip("nothing of a lower rank makes its operand")
        found = x
    elif isinstance(node, ops.Transpose):
        found = _transposed(rw, x, x.sizes, node.perms)
    elif isinstance(node, ops.Elementwise):
        found = _elementwise(rw, node)
    elif isinstance(node, ops.Concat):
        found = rw.concat([_around(rw, part, part.sizes, node.axis) for part in node.inputs], 1)
    elif isinstance(node, ops.HasAxis):
        found = rw.copy(node, input=_around(rw, x, x.sizes, node.axis), axis=1)
    else:
        found = _axis_by_axis(rw, node)
    return found if isinstance(found, Skip) else reshaped(rw, found, node.output.sizes)


def _around(rw: Rewriter, x: Data, sizes: Sequence[int], axis: int) -> Data:
    """As what comes before an axis, the axis, and what comes after it."""
    return reshaped(rw, x, [math.prod(sizes[:axis]), sizes[axis], -1])


def _axis_by_axis(rw: Rewriter, node: Node) -> Data:
    """A slice, a pad or a tile."""
    found: Data = node.inputs[0]
    sizes = list(node.inputs[0].sizes)
    for axis, size in enumerate(node.output.sizes):
        if size == sizes[axis]:
            continue
        found = _around(rw, found, sizes, axis)
        before, _, after = sizes_of(found)
        if isinstance(node, ops.Slice):
            found = rw.slice(found, [0, node.start.numbers[axis], 0], [before, size, after])
        elif isinstance(node, ops.Pad):
            found = rw.copy(node, input=found, padding=[0, 0, *node.padding.numbers[2 * axis :][:2], 0, 0])
        else:
            found = rw.tile(found, [1, size // sizes[axis], 1])
        sizes[axis] = size
    return found


def _elementwise(rw: Rewriter, node: ops.Elementwise) -> Tensor | Skip:
    """Neighbouring dimensions join where each operand has both, or broadcasts in both."""
    sizes, operands = node.output.sizes, node.data_inputs
    last = len(sizes) - 1 if node.needs_channel_last else None
    axes = [axis for axis, size in enumerate(sizes) if size > 1 or axis == last]
    runs = itertools.groupby(axes, lambda axis: (axis == last, [x.sizes[axis] == 1 for x in operands]))
    groups = [list(run) for _, run in runs]
    if len(groups) > MAX_RANK:
        return rw.skip("it broadcasts in too many ways")
    lower = [
        reshaped(rw, x, [math.prod(x.sizes[axis] for axis in group) for group in groups]) for x in operands
    ]
    return rw.copy(node, **dict(zip(node.operand_names, lower)))


def _transposed(rw: Rewriter, x: Data, sizes: Sequence[int], perms: Sequence[int]) -> Data:
    """Dimensions that stay neighbours join. While too many are left, the first stray one moves alone."""
    axes = [axis for axis, size in enumerate(sizes) if size > 1]
    runs: list[list[int]] = []
    for number in [axes.index(axis) for axis in perms if axis in axes]:
        if runs and runs[-1][-1] == number - 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    joint = [math.prod(sizes[axes[number]] for number in run) for run in sorted(runs)]
    order = [sorted(runs).index(run) for run in runs]
    if len(order) <= MAX_RANK:
        return rw.transpose(reshaped(rw, x, joint), order) if order != sorted(order) else x
    place, stray = next((place, axis) for place, axis in enumerate(order) if axis != place)
    step = [*range(place), stray, *[axis for axis in range(place, len(order)) if axis != stray]]
    moved = _transposed(rw, x, joint, step)
    return _transposed(rw, moved, permutation.apply(step, joint), [step.index(axis) for axis in order])


@lower_rank.example
def _rank_seven(b: Example) -> list[Tensor]:
    sizes, axis = [2, b.pick(1, 2), 2, 3, 2, 2, 2], b.pick(0, 3, 6)
    x = b.reshape(b.input([math.prod(sizes)], "i8"), sizes)
    other = b.random([b.pick(1, size) for size in sizes[:5]] + [2, 2], "i8")
    return [
        b.reshape(y, [-1])
        for y in (
            b.transpose(x, b.pick(b.rng.permutation(7).tolist(), [6, 5, 4, 3, 2, 1, 0])),
            b.bitwise_xor(x, other),
            b.rescale_by(x, "i8", [1 << 30, 1 << 29], [31, 31]),
            b.concat([x, b.reverse(x, 2)], axis),
            b.pick(b.reduce_max, b.argmax)(x, axis),
            b.slice(x, [1, 0, 0, 1, 0, 0, 0], [1, *sizes[1:3], 2, 2, 2, 2]),
            b.pad(x, [1, 0, *[0] * 10, 1, 2], 5),
            b.tile(x, [1, 2, 1, 1, 1, 1, 3]),
        )
    ]
