"""Maxima of i32 and any argmax, for an NPU that reduces only i8 and i16."""

from __future__ import annotations

import math

import numpy as np

from tosa_ir import ops
from tosa_ir.analysis.int8 import is_integer, is_narrow
from tosa_ir.builder import Tensor
from tosa_passes.rewrite import Example, Outcome, Rewriter, rule
from tosa_passes.rewrite.building import Data, ceiling, part, reshaped
from tosa_passes.rewrite.matching import before_reshapes
from tosa_passes.rules.cures.helpers.numbers import number
from tosa_passes.rules.cures.helpers.ranges import keeps_order, limits_of
from tosa_passes.rules.npu.helpers import examples


@rule(ops.ReduceMax, ops.ReduceMin, exact=True)
def extreme_before_widening(reduction: ops.ReduceMax | ops.ReduceMin, rw: Rewriter) -> Outcome:
    """The maximum or minimum of widened numbers is taken before they are widened."""
    widening = before_reshapes(reduction.input).producer
    if not isinstance(widening, ops.Rescale | ops.Cast) or reduction.input.dtype != "i32":
        return None
    if not is_narrow(widening.input) or (isinstance(widening, ops.Cast) and widening.reads_unsigned):
        return None
    if isinstance(widening, ops.Rescale) and not keeps_order(widening):
        return rw.skip("the rescale may not keep the order of the numbers")
    narrow = reshaped(rw, widening.input, reduction.input.sizes)
    extreme = (rw.reduce_max if isinstance(reduction, ops.ReduceMax) else rw.reduce_min)(
        narrow, reduction.axis
    )
    return rw.copy(widening, input=extreme)


@extreme_before_widening.example
def _widened(b: Example) -> Tensor:
    x = examples.narrow_input(b, b.sizes(3))
    wide = b.pick(b.cast(x, "i32"), examples.widened(b, x, 1234567890, b.pick(20, 33)))
    return b.pick(b.reduce_max, b.reduce_min)(b.pick(wide, b.reshape(wide, (x.shape[0], -1))), b.pick(0, 1))


@rule(ops.ReduceMax, ops.ReduceMin, exact=True)
def wide_extreme_by_halves(reduction: ops.ReduceMax | ops.ReduceMin, rw: Rewriter) -> Outcome:
    """The maximum or minimum of i32 is that of two halves, again and again, unless the numbers fit in i16."""
    if not is_integer(reduction.input) or reduction.input.dtype != "i32":
        return None
    is_maximum, axis, numbers = (
        isinstance(reduction, ops.ReduceMax),
        reduction.axis,
        number(rw, reduction.input),
    )
    if numbers.digit_count(16) == 1:
        narrow = numbers.stored("i16", reduction.input.sizes)
        return rw.cast((rw.reduce_max if is_maximum else rw.reduce_min)(narrow, axis), "i32")
    x: Data = reduction.input
    size = reduction.input.sizes[axis]
    while size > 1:
        half = ceiling(size, 2)  # The halves of an odd size share an element.
        halves = [part(rw, x, axis, start, half) for start in (0, size - half)]
        x, size = (rw.maximum if is_maximum else rw.minimum)(*halves), half
    return x


@wide_extreme_by_halves.example
def _wide(b: Example) -> Tensor:
    shape = (*b.sizes(2), b.pick(1, 7, 16))
    x = b.pick(b.input(shape, "i32"), b.mul(b.input(shape, "i8"), b.input(shape, "i8")))
    return b.pick(b.reduce_max, b.reduce_min)(x, b.pick(0, 1, 2, 2))


@rule(ops.ArgMax, exact=True)
def argmax_of_rows(argmax: ops.ArgMax, rw: Rewriter) -> Outcome:
    """An argmax over the last axis of a batch of images becomes one over the rows of a single image."""
    sizes = argmax.input.sizes
    if not is_narrow(argmax.input) or argmax.axis != len(sizes) - 1 or math.prod(sizes[:-3]) == 1:
        return None
    return reshaped(
        rw, rw.copy(argmax, input=reshaped(rw, argmax.input, (-1, *sizes[-2:])), axis=2), argmax.output.sizes
    )


@argmax_of_rows.example
def _batch(b: Example) -> Tensor:
    return b.argmax(b.input(b.sizes(b.pick(4, 5)), "i8"), -1)


@rule(ops.ArgMax, exact=True)
def argmax_by_maxima(argmax: ops.ArgMax, rw: Rewriter) -> Outcome:
    """An argmax becomes two maxima: that of the numbers, and that of minus the indices at which it stands."""
    if not is_narrow(argmax.input):
        return None
    x, axis, sizes = argmax.input, argmax.axis, argmax.input.sizes
    indices = np.arange(sizes[axis]).reshape(-1, *[1] * (len(sizes) - 1 - axis))
    below = (number(rw, x) - number(rw, rw.reduce_max(x, axis))).at_least(-1).within(-1, 0)
    keys = below * sizes[axis] - indices
    best = rw.reduce_max(keys.stored("i16" if keys.low >= limits_of("i16")[0] else "i32", sizes), axis)
    return reshaped(rw, (0 - number(rw, best)).stored(argmax.output.dtype), argmax.output.sizes)


@argmax_by_maxima.example
def _classes(b: Example) -> Tensor:
    x = examples.narrow_input(b, b.pick((3, 200), (2, 3, 4), (1, 20000), (5,)))
    return b.argmax(x, b.pick(0, -1, -1))
