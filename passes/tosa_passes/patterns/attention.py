"""Softmax, also with its division moved behind attention's product with the values."""

from __future__ import annotations

import math
from typing import NamedTuple

from tosa_ir import ops
from tosa_ir.builder import Tensor
from tosa_ir.ops import Node, Value
from tosa_passes.patterns.terms import both_orders, matcher, plain
from tosa_passes.rewrite import Rewriter
from tosa_passes.rewrite.matching import before_reshapes, uniform


class Softmax(NamedTuple):
    """The softmax of `input` along `axis`. If it is `masked`, a line of minus infinity gives zeros, not NaN.

    --tosa-optimize divides after attention's product with the values, which is then `product`.
    """

    input: Value
    axis: int
    masked: bool
    output: Value
    product: ops.MatMul | None = None

    def finish(self, rw: Rewriter, probabilities: Tensor, *, is_masked: bool = False) -> Tensor:
        """What replaces the matched op: the softmax, with the mask unless it has one, and the product."""
        if self.masked and not is_masked:
            is_empty = rw.equal(rw.reduce_max(self.input, self.axis), -math.inf)
            probabilities = rw.select(is_empty, 0, probabilities)
        if self.product is None:
            return probabilities
        a = rw.cast(rw.reshape(probabilities, self.product.a.shape), self.product.a.dtype)
        return rw.reshape(rw.copy(self.product, a=a), self.output.shape)


@matcher
def softmax(op: Node) -> Softmax | None:
    """`exp(x - max(x)) / sum(exp(x - max(x)))`, with or without the maximum, and with PyTorch's mask."""
    if not isinstance(op, ops.Select):
        return _divided(op.output)
    found, every = _divided(op.on_false), op.condition.made_by(ops.ReduceAll)
    if (
        not (found and every)
        or found.product
        or uniform(op.on_true) != 0
        or op.on_false.type is not op.output.type
    ):
        return None
    is_of_input = _compared_with_minus_infinity(every.input, op.output) is found.input
    return found._replace(masked=True, output=op.output) if is_of_input and every.axis == found.axis else None


def _divided(result: Value) -> Softmax | None:
    for terms, factor in both_orders(result, ops.Mul, result):
        guard, scale = _zeroed(before_reshapes(factor))
        reciprocal = scale.made_by(ops.Reciprocal)
        total = plain(reciprocal.input, result).made_by(ops.ReduceSum) if reciprocal else None
        exp = plain(total.input, result).made_by(ops.Exp) if total else None
        if not (total and exp) or terms.type is not result.type or exp.output.dtype != result.dtype:
            continue
        x = _before_subtraction(exp.input, total.axis, guard)
        if x is None or x.type is not exp.output.type:
            continue
        found = Softmax(x, total.axis, guard is not None, result)
        if terms is exp.output and factor.shape == before_reshapes(factor).shape == total.output.shape:
            return found
        product = before_reshapes(terms).made_by(ops.MatMul)
        if product and _weighs_lines(product, exp.output, total.axis, terms, factor):
            return found._replace(product=product)
    return None


def _weighs_lines(product: ops.MatMul, exponentials: Value, axis: int, terms: Value, factor: Value) -> bool:
    """Whether each line of the exponentials is a row of the product, with one number in the factor."""
    weights = before_reshapes(product.a)
    if weights is not exponentials and weights.is_float and (cast := weights.made_by(ops.Cast)):
        weights = before_reshapes(cast.input)
    return (
        weights is exponentials
        and product.output.dtype == terms.dtype
        and axis == len(exponentials.sizes) - 1
        and product.a.sizes[-1] == exponentials.sizes[-1]
        and terms.sizes[-1:] == product.output.sizes[-1:]
        and factor.sizes == (*terms.sizes[:-1], 1)
    )


def _zeroed(value: Value) -> tuple[Value | None, Value]:
    """The condition and the value in `select(condition, 0, value)`; else None and the value itself."""
    select = value.made_by(ops.Select)
    return (select.condition, select.on_false) if select and uniform(select.on_true) == 0 else (None, value)


def _before_subtraction(shifted: Value, axis: int, guard: Value | None) -> Value | None:
    """The `x` in `x - max(x)`. With a guard, the maximum must be zeroed by it, where it is minus infinity."""
    for x, subtracted in both_orders(shifted, ops.Sub, shifted):
        own, peak = _zeroed(subtracted)
        maximum = peak.made_by(ops.ReduceMax)
        if maximum and plain(maximum.input, shifted) is x and maximum.axis == axis and own is guard:
            is_masked = (
                guard and maximum.nan_mode == "propagate" and _compared_with_minus_infinity(guard, x) is peak
            )
            return x if guard is None or is_masked else None
    return None if guard else shifted


def _compared_with_minus_infinity(condition: Value, like: Value) -> Value | None:
    return next((x for x, c in both_orders(condition, ops.Equal, like) if uniform(c) == -math.inf), None)
