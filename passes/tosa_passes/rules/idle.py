"""Ops that change nothing."""

from __future__ import annotations

import math

from tosa_ir import ops, permutation
from tosa_ir.builder import Tensor
from tosa_ir.ops import Value
from tosa_ir.types import integer_range
from tosa_passes.rewrite import Example, Outcome, Rewriter, rule
from tosa_passes.rewrite.matching import ANY_TYPE, FLOATS, NUMBERS, uniform


@rule(ops.Identity, ops.Cast, exact=True)
def idle_copy(copy: ops.Unary, rw: Rewriter) -> Outcome:
    """identity(x) -> x, and so for a cast to the same type."""
    if copy.input.dtype != copy.output.dtype:
        return None
    return copy.input if copy.input.type is copy.output.type else rw.skip("it changes the type")


@idle_copy.example
def _copy(b: Example) -> Tensor:
    return b.identity(b.input(b.sizes(2), b.pick(*ANY_TYPE)))


@rule(ops.Reshape, ops.Transpose, exact=True)
def idle_view(view: ops.Reshape | ops.Transpose, rw: Rewriter) -> Outcome:
    """reshape(x) -> x, if the shape stays; and so for a transpose that moves nothing."""
    if view.input.type is not view.output.type:
        return None
    if isinstance(view, ops.Transpose):
        return view.input if permutation.keeps_element_order(view.perms, view.input.shape) else None
    if view.output.shape.count(None) > 1:
        return rw.skip("equal types with two unknown sizes can still be different shapes")
    return view.input


@idle_view.example
def _view(b: Example) -> Tensor:
    x = b.input([1, *b.sizes(2), 1], b.pick(*ANY_TYPE))
    return b.transpose(b.reshape(x, x.shape), [3, 1, 2, 0])


def _has_one_along(x: Value, axis: int) -> bool:
    return not x.shape or x.shape[axis] == 1


@rule(ops.Slice, ops.Pad, ops.Tile, ops.Concat, ops.Reverse, exact=True)
def idle_movement(move: ops.Slice | ops.Pad | ops.Tile | ops.Concat | ops.Reverse, rw: Rewriter) -> Outcome:
    """A whole slice, an empty pad, a tile by one, a concat of one or a reverse of one element -> x."""
    x = move.inputs[0]
    if x.type is not move.output.type or len(move.data_inputs) > 1:
        return None
    if isinstance(move, ops.Slice):
        if any(move.start.numbers) or any(
            n not in (-1, whole) for n, whole in zip(move.size.numbers, x.shape)
        ):
            return rw.skip("the slice may be a part of an unknown size")
    elif isinstance(move, ops.Pad | ops.Tile):
        amounts, nothing = (move.padding, 0) if isinstance(move, ops.Pad) else (move.multiples, 1)
        if any(amount != nothing for amount in amounts.numbers):
            return rw.skip("it adds to an unknown size")
    elif isinstance(move, ops.Reverse) and not _has_one_along(x, move.axis):
        return None
    return x


@idle_movement.example
def _movement(b: Example) -> Tensor:
    sizes = [1, *b.sizes(2)]
    x = b.slice(b.input(sizes, b.pick(*ANY_TYPE)), [0, 0, 0], sizes)
    return b.reverse(b.concat([b.tile(b.pad(x, 0), [1, 1, 1])]), 0)


@rule(ops.Clamp, exact=True)
def idle_clamp(clamp: ops.Clamp, rw: Rewriter) -> Outcome:
    """clamp(x) -> x, if the bounds are those of the type."""
    # TFLite writes a quantised ReLU so when the zero point is the least integer.
    element = clamp.output.element
    whole = (-math.inf, math.inf) if element.kind == "f" else integer_range(element.bits, element.kind == "u")
    if (clamp.min_val, clamp.max_val) != whole:
        return None
    if element.kind == "f" and clamp.nan_mode == "ignore":
        return rw.skip("it replaces NaN")
    return clamp.input


@idle_clamp.example
def _clamp(b: Example) -> Tensor:
    return b.clamp(b.input(b.sizes(2), b.pick("i8", "i16", *FLOATS)))


@rule(ops.Reduction, ops.ArgMax, exact=True)
def idle_reduction(reduce: ops.Reduction | ops.ArgMax, rw: Rewriter) -> Outcome:
    """reduce(x) -> x, over one element; and argmax(x) -> 0."""
    x = reduce.input
    if not _has_one_along(x, reduce.axis) or (isinstance(reduce, ops.ReduceSum) and x.is_float):
        return None
    return 0 if isinstance(reduce, ops.ArgMax) else x


@idle_reduction.example
def _reduction(b: Example) -> list[Tensor]:
    x = b.input([1, *b.sizes(1)], b.pick(*NUMBERS))
    return [b.reduce_max(x, 0), b.reduce_product(x, 0), b.argmax(x, 0)]


def _is_one_by_one(pool: ops.Pool) -> bool:
    return pool.kernel == (1, 1) and pool.stride == (1, 1) and not any(pool.pad)


@rule(ops.MaxPool2d, ops.AvgPool2d, exact=True)
def idle_pool(pool: ops.Pool, rw: Rewriter) -> Outcome:
    """A max pool of 1x1, or an average pool of 1x1 integers -> x."""
    if not _is_one_by_one(pool):
        return None
    if isinstance(pool, ops.AvgPool2d):
        if pool.input.is_float:
            return None
        if pool.input.element.bits > 16:
            return rw.skip("TOSA's division by 1 changes integers as large as these can be")
        if (before := uniform(pool.input_zp)) is None or before != uniform(pool.output_zp):
            return rw.skip("it changes the zero point")
    return pool.input


@idle_pool.example
def _pool(b: Example) -> list[Tensor]:
    integers = b.input([1, *b.sizes(3)], "i8", scale=1.0, zero_point=b.pick(0, -3))
    return [b.avg_pool2d(integers, 1), b.max_pool2d(b.input([1, *b.sizes(3)], b.pick(*FLOATS)), 1)]


@rule(ops.ReduceSum, ops.AvgPool2d)
def sum_of_one(total: ops.ReduceSum | ops.AvgPool2d, rw: Rewriter) -> Outcome:
    """A sum or an average of one float -> x. The sum would have turned -0 into 0."""
    x = total.input
    if not x.is_float:
        return None
    is_one = _is_one_by_one(total) if isinstance(total, ops.Pool) else _has_one_along(x, total.axis)
    return x if is_one else None


@sum_of_one.example
def _sum(b: Example) -> Tensor:
    return b.reduce_sum(b.avg_pool2d(b.input([1, *b.sizes(3)], b.pick(*FLOATS)), 1), 0)


def _samples_each_pixel(resize: ops.Resize) -> bool:
    (y_n, y_d, x_n, x_d), edges = resize.scale.numbers, resize.offset.numbers + resize.border.numbers
    return (y_n, x_n) == (y_d, x_d) and not any(edges)


@rule(ops.Resize, exact=True)
def idle_resize(resize: ops.Resize, rw: Rewriter) -> Outcome:
    """resize(x) -> x, by a scale of one, if it copies the nearest pixel."""
    return resize.input if resize.mode == "nearest_neighbor" and _samples_each_pixel(resize) else None


@idle_resize.example
def _resize(b: Example) -> Tensor:
    return b.resize_by(
        b.input([1, *b.sizes(3)], b.pick("i8", *FLOATS)), [2, 2, 1, 1], [0, 0], [0, 0], "nearest"
    )


@rule(ops.Resize)
def idle_interpolation(resize: ops.Resize, rw: Rewriter) -> Outcome:
    """resize(x) -> x, by a scale of one, of floats. An infinity no longer makes its neighbours NaN."""
    return resize.input if resize.input.is_float and _samples_each_pixel(resize) else None


@idle_interpolation.example
def _interpolation(b: Example) -> Tensor:
    finite = b.clamp(b.input([1, *b.sizes(3)], b.pick(*FLOATS)), -9, 9, nan_mode="ignore")
    return b.resize_by(finite, [2, 2, 1, 1], [0, 0], [0, 0])


RULES = (
    idle_copy,
    idle_view,
    idle_movement,
    idle_clamp,
    idle_reduction,
    idle_pool,
    sum_of_one,
    idle_resize,
    idle_interpolation,
)
