"""Slices, concats, pads and tiles that meet."""

from __future__ import annotations

import bisect
from typing import NamedTuple

import numpy as np

from tosa_ir import ops
from tosa_ir.builder import Tensor
from tosa_ir.ops import Node, Value
from tosa_ir.ops.nodes import UnknownError
from tosa_ir.shapes.any_rank import slice as sliced_shape
from tosa_passes.rewrite import Example, Outcome, Rewriter, rule
from tosa_passes.rewrite.building import Data, sliced
from tosa_passes.rewrite.matching import ANY_TYPE, NUMBERS, maker, padding_of, uniform

_MAX_CONCAT_INPUTS = 64


class Box(NamedTuple):
    """A part of a tensor. A size is -1 only where it runs to the end of an unknown size."""

    source: Value
    start: list[int]
    size: list[int]

    @staticmethod
    def of(node: ops.Slice) -> Box:
        sizes = sliced_shape(node.input.shape, node.start.numbers, node.size.numbers)
        return Box(node.input, list(node.start.numbers), [-1 if size is None else size for size in sizes])

    def taken(self, rw: Rewriter) -> Data:
        return sliced(rw, *self)

    def along(self, axis: int, source: Value, start: int, size: int) -> Box:
        starts, sizes = list(self.start), list(self.size)
        starts[axis], sizes[axis] = start, size
        return Box(source, starts, sizes)


def _known(size: int | None) -> int:
    if size is None or size == -1:
        raise UnknownError("a size is not known")
    return size


@rule(ops.Slice, exact=True, reads=ops.Slice)
def slice_of_slice(outer: ops.Slice, rw: Rewriter) -> Outcome:
    """slice(slice(x)) -> slice(x)."""
    first, second = Box.of(maker(outer.input, ops.Slice)), Box.of(outer)
    start = [a + b for a, b in zip(first.start, second.start)]
    size = [
        whole - offset if count == -1 and whole != -1 else count
        for whole, offset, count in zip(first.size, second.start, second.size)
    ]
    return Box(first.source, start, size).taken(rw)


@slice_of_slice.example
def _slices(b: Example) -> Tensor:
    rows, columns = b.sizes(2)
    x = b.input([rows + 2, columns + 1], b.pick(*ANY_TYPE))
    return b.slice(b.slice(x, [1, 0], [rows, -1]), [1, 1], [-1, columns - 1])


@rule(ops.Slice, exact=True, reads=ops.Concat)
def slice_of_concat(node: ops.Slice, rw: Rewriter) -> Outcome:
    """slice(concat(a, b)) -> slice(a), or a slice of fewer parts."""
    concat = maker(node.input, ops.Concat)
    box, axis = Box.of(node), concat.axis
    begin, count = box.start[axis], _known(box.size[axis])
    starts = concat.starts()
    if starts[-1] < begin + count:
        return rw.skip("a part of the concat has an unknown size")
    first, end = bisect.bisect_right(starts, begin) - 1, bisect.bisect_left(starts, begin + count)
    parts, begin = concat.inputs[first:end], begin - starts[first]
    if len(parts) == 1:
        return box.along(axis, parts[0], begin, count).taken(rw)
    if len(parts) == len(concat.inputs) or node.input.is_shared:
        return rw.skip("the concat is still needed")
    fewer = rw.copy(concat, inputs=parts)
    return rw.slice(fewer, box.along(axis, node.input, begin, count).start, box.size)


@slice_of_concat.example
def _slice_of_concat(b: Example) -> Tensor:
    (rows, size), dtype = b.sizes(2), b.pick(*ANY_TYPE)
    joined = b.concat([b.input([rows, size], dtype) for _ in range(3)], 1)
    return b.slice(joined, [1, size + b.pick(0, 1)], [-1, b.pick(size - 1, size + 1)])


@rule(ops.Slice, exact=True, reads=ops.Pad)
def slice_of_pad(node: ops.Slice, rw: Rewriter) -> Outcome:
    """slice(pad(x)) -> slice(x), or x with less padding."""
    pad = maker(node.input, ops.Pad)
    box, inner, amounts = Box.of(node), Box(pad.input, [], []), []
    for begin, count, whole, (before, after) in zip(box.start, box.size, pad.input.shape, padding_of(pad)):
        if before or after:
            first, end = begin - before, begin - before + _known(count)
            begin, count = max(first, 0), min(end, _known(whole)) - max(first, 0)
            if count < 1:
                return rw.skip("it takes only padding") if (fill := uniform(pad.pad_const)) is None else fill
            before, after = begin - first, end - begin - count
        inner.start.append(begin)
        inner.size.append(count)
        amounts += [before, after]
    if not any(amounts):
        return inner.taken(rw)
    if node.input.is_shared or inner.taken(rw) is not pad.input:
        return rw.skip("both a pad and a slice are still needed")
    return rw.copy(pad, padding=amounts)


@slice_of_pad.example
def _slice_of_pad(b: Example) -> Tensor:
    rows, columns = b.sizes(2)
    padded = b.pad(b.input([rows, columns], b.pick(*ANY_TYPE)), [(2, 2), (0, 1)], 7)
    return b.slice(padded, *b.pick(([3, 0], [1, 2]), ([1, 0], [rows + 2, columns]), ([0, 0], [2, 2])))


def _joins(node: Node | None, axis: int) -> bool:
    return isinstance(node, ops.Concat) and node.axis == axis


@rule(ops.Concat, exact=True, reads=ops.Concat)
def concat_of_concats(concat: ops.Concat, rw: Rewriter) -> Outcome:
    """concat(concat(a, b), c) -> concat(a, b, c)."""
    inner = [value for value in concat.inputs if _joins(value.producer, concat.axis)]
    if not inner:
        return None
    if all(value.is_shared for value in inner):
        return rw.skip("the inner concat has another use")
    if not concat.output.is_shared and any(_joins(user, concat.axis) for user in concat.output.users):
        return None  # The outermost one takes them all at once.
    parts, pending = [], concat.inputs[::-1]
    while pending:
        value = pending.pop()
        if _joins(value.producer, concat.axis) and not value.is_shared:
            pending += maker(value, ops.Concat).inputs[::-1]
        else:
            parts.append(value)
    if len(parts) > max(len(concat.inputs), _MAX_CONCAT_INPUTS):
        return rw.skip("a concat would have more inputs than TOSA's level 8K allows")
    return rw.copy(concat, inputs=parts)


@concat_of_concats.example
def _concats(b: Example) -> Tensor:
    rows, dtype = b.sizes(1)[0], b.pick(*ANY_TYPE)
    w, x, y, z = (b.input([rows, size], dtype) for size in b.sizes(4))
    return b.concat([w, b.concat([b.concat([x, y], 1), z], 1)], 1)


def _side_by_side(first: Box, second: Box, axis: int) -> Box | None:
    """One box for two that lie side by side."""
    if -1 in (first.size[axis], second.size[axis]):
        return None
    following = first.along(axis, first.source, first.start[axis] + first.size[axis], second.size[axis])
    whole = first.along(axis, first.source, first.start[axis], first.size[axis] + second.size[axis])
    return whole if following == second else None


@rule(ops.Concat, exact=True, reads=ops.Slice)
def concat_of_slices(concat: ops.Concat, rw: Rewriter) -> Outcome:
    """concat(x[a:b], x[b:c]) -> x[a:c]."""
    parts: list[Value | Box] = []
    last: Box | None = None
    for value in concat.inputs:
        box = Box.of(value.producer) if isinstance(value.producer, ops.Slice) else None
        if last and box and (whole := _side_by_side(last, box, concat.axis)):
            parts[-1] = last = whole
        else:
            parts.append(value)
            last = box
    if len(parts) == len(concat.inputs):
        return None
    inputs = [part.taken(rw) if isinstance(part, Box) else part for part in parts]
    return inputs[0] if len(inputs) == 1 else rw.copy(concat, inputs=inputs)


@concat_of_slices.example
def _adjacent(b: Example) -> Tensor:
    x = b.input([3 * b.sizes(1)[0], 2], b.pick(*ANY_TYPE))
    first, second, third = b.split(x, 3)
    return b.concat(b.pick([first, second, third], [second, third, first]))


@rule(ops.Pad, exact=True, reads=ops.Pad)
def pad_of_pad(outer: ops.Pad, rw: Rewriter) -> Outcome:
    """pad(pad(x)) -> pad(x)."""
    inner = outer.input.made_by(ops.Pad)
    if inner is None:
        return None
    if outer.input.is_shared:
        return rw.skip("the first result has another use")
    if (fill := uniform(inner.pad_const)) is None or repr(fill) != repr(uniform(outer.pad_const)):
        return rw.skip("the two fills may differ")
    return rw.copy(inner, padding=np.add(padding_of(inner), padding_of(outer)).ravel())


@pad_of_pad.example
def _pads(b: Example) -> Tensor:
    return b.pad(b.pad(b.input(b.sizes(2), b.pick(*ANY_TYPE)), [(1, 0), (0, 2)], 3), 1, 3)


@rule(ops.Binary, ops.Select, exact=True, reads=ops.Tile)
def tile_before_broadcast(node: ops.Elementwise, rw: Rewriter) -> Outcome:
    """tile(x) + y -> x + y, where y alone gives the result its shape."""
    skipped = None
    for number, (name, operand) in enumerate(zip(node.operand_names, node.data_inputs)):
        if (tile := operand.made_by(ops.Tile)) is None:
            continue
        others = [value.shape for i, value in enumerate(node.data_inputs) if i != number]
        axes = [axis for axis, count in enumerate(tile.multiples.numbers) if count != 1]
        if any(tile.input.shape[axis] != 1 for axis in axes):
            skipped = rw.skip("the tile repeats more than one element")
        elif not all(any(shape[axis] == tile.multiples.numbers[axis] for shape in others) for axis in axes):
            skipped = rw.skip("the tile gives the result its shape")
        else:
            return rw.copy(node, **{name: tile.input})
    return skipped


@tile_before_broadcast.example
def _tile(b: Example) -> Tensor:
    (rows, columns), dtype = b.sizes(2), b.pick(*NUMBERS)
    return b.tile(b.input([1, columns], dtype), [rows, 1]) - b.input([rows, b.pick(1, columns)], dtype)


RULES = (
    slice_of_slice,
    slice_of_concat,
    slice_of_pad,
    concat_of_concats,
    concat_of_slices,
    pad_of_pad,
    tile_before_broadcast,
)
