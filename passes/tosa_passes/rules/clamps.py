"""Clamps, and the maxima and minima that are clamps."""

from __future__ import annotations

import math
from typing import NamedTuple

from tosa_ir import ops
from tosa_ir.builder import Tensor
from tosa_ir.ops import Value
from tosa_passes.rewrite import Example, Outcome, Rewriter, Skip, rule
from tosa_passes.rewrite.matching import FLOATS, is_not_broadcast, maker, uniform, with_constant

_Bounding = ops.Maximum | ops.Minimum | ops.Clamp


class _Bounds(NamedTuple):
    """What an op does to `input`. `for_nan` is what it makes of NaN."""

    input: Value
    low: float
    high: float
    for_nan: float

    def applied_to(self, number: float) -> float:
        return self.for_nan if math.isnan(number) else min(max(number, self.low), self.high)


def _bounds_of_clamp(clamp: ops.Clamp) -> _Bounds:
    ignores = clamp.nan_mode == "ignore" and clamp.input.is_float
    return _Bounds(clamp.input, clamp.min_val, clamp.max_val, clamp.min_val if ignores else math.nan)


def _bounds_of(node: _Bounding) -> _Bounds | None:
    """None unless the op does what a clamp does."""
    if isinstance(node, ops.Clamp):
        return _bounds_of_clamp(node)
    if (pair := with_constant(node)) is None:
        return None
    if (bound := uniform(pair[1])) is None or math.isnan(bound) or not is_not_broadcast(pair[0], node):
        return None
    low, high = (bound, math.inf) if isinstance(node, ops.Maximum) else (-math.inf, bound)
    return _Bounds(pair[0], low, high, bound if node.nan_mode == "ignore" else math.nan)


def _one_clamp(inner: _Bounds, outer: _Bounds, rw: Rewriter) -> Tensor | Skip:
    if outer.input.is_shared:
        return rw.skip("the first result has another use")
    low, high, for_nan = map(outer.applied_to, (inner.low, inner.high, inner.for_nan))
    if not math.isnan(for_nan) and for_nan != low:
        return rw.skip("one clamp would make another number of NaN")
    return rw.clamp(inner.input, low, high, nan_mode="propagate" if math.isnan(for_nan) else "ignore")


@rule(ops.Clamp, exact=True, reads=ops.Clamp)
def clamp_of_clamp(clamp: ops.Clamp, rw: Rewriter) -> Outcome:
    """clamp(clamp(x)) -> clamp(x)."""
    if clamp.output.element.kind == "u":
        return rw.skip("the bounds are unsigned")
    inner, outer = _bounds_of_clamp(maker(clamp.input, ops.Clamp)), _bounds_of_clamp(clamp)
    if clamp.output.is_float and _zeros_may_differ(inner, outer):
        return rw.skip("a zero could change its sign")
    return _one_clamp(inner, outer, rw)


def _zeros_may_differ(inner: _Bounds, outer: _Bounds) -> bool:
    """Back ends disagree on the larger of 0 and -0. A clamp from 0 to 0 may even let -0 through."""
    zeros = {repr(bound) for bound in (inner.low, inner.high, outer.low, outer.high) if bound == 0}
    return len(zeros) > 1 or outer.applied_to(inner.low) == outer.applied_to(inner.high) == 0


@clamp_of_clamp.example
def _clamps(b: Example) -> Tensor:
    x = b.clamp(b.input(b.sizes(2), b.pick("i8", *FLOATS)), -1, 2, nan_mode=b.pick("propagate", "ignore"))
    return b.clamp(x, *b.pick((1, 6), (3, 4), (-9, -2)))


@rule(ops.Maximum, ops.Minimum, ops.Clamp, reads=(ops.Maximum, ops.Minimum, ops.Clamp))
def bounds_as_clamp(node: _Bounding, rw: Rewriter) -> Outcome:
    """minimum(maximum(x, a), b) -> clamp(x, a, b), for floats. A zero may change its sign."""
    if not node.output.is_float or (outer := _bounds_of(node)) is None:
        return None
    assert isinstance(outer.input.producer, _Bounding)
    inner = _bounds_of(outer.input.producer)
    return _one_clamp(inner, outer, rw) if inner else None


@bounds_as_clamp.example
def _relu6(b: Example) -> list[Tensor]:
    x = b.input(b.sizes(2), b.pick(*FLOATS))
    return [b.minimum(b.maximum(x, 0), 1), b.maximum(-1, b.minimum(x, 0.5)), b.minimum(b.clamp(x, 0), 1)]


RULES = (clamp_of_clamp, bounds_as_clamp)
