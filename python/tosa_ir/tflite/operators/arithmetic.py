"""Operators of two tensors, and reductions."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from tosa_ir.builder import Builder
from tosa_ir.tflite.fixed_point import Factor
from tosa_ir.tflite.operators.op import (
    UNIT,
    Lowering,
    Op,
    Value,
    dtype_of,
    is_quantised,
    range_of,
    scale_of,
    zero_of,
)
from tosa_ir.types import Array

_NUMBERS = "FLOAT32", "INT32"


def _shifted(factor: Factor, bits: int) -> Factor:
    return factor._replace(shift=factor.shift - bits)


def _on_common_scale(op: Op, number: int, left: int, factor: Factor) -> Value:
    """An input less its zero point, shifted left and then scaled, as sums and comparisons start."""
    if factor.shift <= 31 or (
        factor.multiplier == 2**30 and factor.shift - left <= 30
    ):  # one rounding at most
        return op.centred(number, _shifted(factor, left))
    return op.scaled(op.centred(number, _shifted(UNIT, left)), "i32", factor)


def _sum(op: Op) -> Value:
    method = op.b.add if op.name == "ADD" else op.b.sub
    if not is_quantised(op.result):
        op.require(*_NUMBERS)
        return op.activated(method(op[0], op[1]))
    left = 15 if op.result.type == "INT16" else 20
    *given, wanted = (scale_of(tensor) for tensor in (op.input(0), op.input(1), op.result))
    factors = [Factor.of(scale / (2 * max(given))) for scale in given]
    last = Factor.of(2 * max(given) / (2**left * wanted))
    if fused := _fused_sum(op, left, factors, last):
        sides, last = [op.centred(number, factor) for number, factor in enumerate(fused[:2])], fused[2]
    else:
        sides = [_on_common_scale(op, number, left, factor) for number, factor in enumerate(factors)]
    return op.activated(op.requantised(method(*sides), last))


def _fused_sum(op: Op, left: int, factors: list[Factor], last: Factor) -> list[Factor] | None:
    """One factor for each side and one for the sum, which an NPU runs as one op, if all pairs agree."""
    if dtype_of(op.result) != "i8":
        return None
    sides = [np.arange(-128, 128) - zero_of(op.input(number)) for number in range(2)]

    def results(a: Array, b: Array, factor: Factor) -> Array:
        sums = a[:, None] + (b if op.name == "ADD" else -b)
        return np.asarray(np.clip(factor.times(sums) + zero_of(op.result), *range_of(op.result)))

    exact = results(factors[0].times(sides[0] << left), factors[1].times(sides[1] << left), last)
    # Equal sides fuse only with factors of 16 bits.
    less = 5 if factors[0] == factors[1] else 0
    first, second, third = (*(_shifted(factor, left - less) for factor in factors), _shifted(last, less))
    is_same = np.array_equal(exact, results(first.times(sides[0]), second.times(sides[1]), third))
    return [first, second, third] if is_same else None


def _mul(op: Op) -> Value:
    if not is_quantised(op.result):
        op.require(*_NUMBERS)
        return op.activated(op.b.mul(op[0], op[1]))
    ratio = scale_of(op.input(0)) * scale_of(op.input(1)) / scale_of(op.result)
    return op.activated(op.requantised(op.b.mul(op.centred(0), op.centred(1)), Factor.of(ratio)))


def _squared_difference(op: Op) -> Value:
    if not is_quantised(op.result):
        op.require(*_NUMBERS)
        difference = op[0] - op[1]
        return difference * difference
    left, given = 0 if op.result.type == "INT16" else 7, [scale_of(op.input(n)) for n in range(2)]
    a, b = (_on_common_scale(op, n, left, Factor.of(given[n] / (2 * max(given)))) for n in range(2))
    difference, ratio = a - b, (2 * max(given)) ** 2 / (4**left * scale_of(op.result))
    return op.requantised(difference * difference, Factor.of(ratio))


def _div(op: Op) -> Value:
    op.require(*_NUMBERS)
    return op.activated(op.b.intdiv(op[0], op[1]) if op[0].dtype == "i32" else op[0] * op.b.reciprocal(op[1]))


def _floor_div(op: Op) -> Value:
    op.require("INT32")
    b, quotient = op.b, op.b.intdiv(op[0], op[1])
    rest = op[0] - quotient * op[1]
    is_above = b.select(b.greater(op[1], 0), b.greater(0, rest), b.greater(rest, 0))
    return quotient - b.cast(is_above, "i32")


def _comparison(compare: Callable[[Builder, Value, Value], Value]) -> Lowering:
    def lower(op: Op) -> Value:
        if dtype_of(op.input(0)) == "i8" and op.input(0).scales:
            factors = [Factor.of(scale_of(op.input(number))) for number in range(2)]
            a, b = (_on_common_scale(op, number, 8, factor) for number, factor in enumerate(factors))
        else:
            op.require(*_NUMBERS, "INT8", "INT16", "BOOL")
            a, b = (x if x.dtype == "f32" else op.b.cast(x, "i32") for x in (op[0], op[1]))
        return compare(op.b, a, b)

    return lower


def _extreme(method: Callable[[Builder, Value, Value], Value]) -> Lowering:
    """Of the stored numbers, which TOSA takes only in int32."""

    def lower(op: Op) -> Value:
        if not is_quantised(op.result):
            op.require(*_NUMBERS)
            return method(op.b, op[0], op[1])
        return op.saturated(method(op.b, *[op.saturated(op[n], "i32") for n in range(2)]), op[0].dtype)

    return lower


def _select(op: Op) -> Value:
    condition = op[0]
    if op.name == "SELECT" and condition.ndim == 1:  # It then picks along the first axis.
        condition = op.shaped(condition, [-1, *[1] * (op[1].ndim - 1)])
    return op.b.select(condition, op[1], op[2])


def _reduced(op: Op, x: Value, method: Callable[[Builder, Value, int], Value]) -> Value:
    for axis in sorted(set(op.axes(1, x.ndim))):
        x = method(op.b, x, axis) if x.shape[axis] != 1 else x
    return x


def _reduction(method: Callable[[Builder, Value, int], Value]) -> Lowering:
    return lambda op: _reduced(op, op[0], method)


def _mean_or_sum(op: Op) -> Value:
    shape = op.input(0).shape
    count = math.prod(shape[axis] for axis in set(op.axes(1, len(shape)))) if op.name == "MEAN" else 1
    if not is_quantised(op.result):
        op.require(*_NUMBERS[: 1 if op.name == "MEAN" else 2])
        sums = _reduced(op, op[0], Builder.reduce_sum)
        return sums * (1 / count) if count > 1 else sums
    multiplier, shift = Factor.of(scale_of(op.input(0)) / scale_of(op.result))
    more = min(count.bit_length() - 1, 62 - shift)
    sums = _reduced(op, op.centred(0), Builder.reduce_sum)
    return op.requantised(sums, Factor((multiplier << more) // count, shift + more))


def _first_extreme(method: Callable[[Builder, Value, int], Value]) -> Lowering:
    return lambda op: op.b.cast(method(op.b, op[0], op.axes(1, op[0].ndim)[0]), dtype_of(op.result))


OPERATORS: dict[str, Lowering] = {
    "ADD": _sum,
    "ARG_MAX": _first_extreme(Builder.argmax),
    "ARG_MIN": _first_extreme(Builder.argmin),
    "DIV": _div,
    "EQUAL": _comparison(Builder.equal),
    "FLOOR_DIV": _floor_div,
    "GREATER": _comparison(Builder.greater),
    "GREATER_EQUAL": _comparison(Builder.greater_equal),
    "LESS": _comparison(lambda b, x, y: b.greater(y, x)),
    "LESS_EQUAL": _comparison(lambda b, x, y: b.greater_equal(y, x)),
    "LOGICAL_AND": lambda op: op.b.logical_and(op[0], op[1]),
    "LOGICAL_NOT": lambda op: op.b.logical_not(op[0]),
    "LOGICAL_OR": lambda op: op.b.logical_or(op[0], op[1]),
    "MAXIMUM": _extreme(Builder.maximum),
    "MEAN": _mean_or_sum,
    "MINIMUM": _extreme(Builder.minimum),
    "MUL": _mul,
    "NOT_EQUAL": _comparison(lambda b, x, y: b.logical_not(b.equal(x, y))),
    "REDUCE_ALL": _reduction(Builder.reduce_all),
    "REDUCE_ANY": _reduction(Builder.reduce_any),
    "REDUCE_MAX": _reduction(Builder.reduce_max),
    "REDUCE_MIN": _reduction(Builder.reduce_min),
    "SELECT": _select,
    "SELECT_V2": _select,
    "SQUARED_DIFFERENCE": _squared_difference,
    "SUB": _sum,
    "SUM": _mean_or_sum,
}
