"""What the matchers share: where a pattern ends, and arithmetic seen apart from how it is spelt."""

from __future__ import annotations

import functools
import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias, TypeVar

from tosa_ir import ops
from tosa_ir.ops import Node, Value
from tosa_ir.ops.nodes import UnknownError
from tosa_passes.rewrite.matching import before_reshapes, uniform

T = TypeVar("T")
# The coefficient of each product of powers of the unknowns.
Polynomial: TypeAlias = dict[tuple[int, ...], float]

_MAX_DEPTH = 6
_EPSILONS = {"bf16": 2.0**-7, "f16": 2.0**-10, "f32": 2.0**-23, "f64": 2.0**-23}


def matcher(match: Callable[[Node], T | None]) -> Callable[[Node], T | None]:
    """Only for a float op, and not if the same pattern goes on into its only user."""

    def tried(op: Node) -> T | None:
        try:
            return match(op) if isinstance(op, ops.Elementwise) and op.output.dtype in _EPSILONS else None
        except UnknownError:
            return None

    @functools.wraps(match)
    def at_its_end(op: Node) -> T | None:
        found = tried(op)
        if found is None or len(op.output.uses) != 1:
            return found
        longer = tried(op.output.users[0])
        return None if longer and getattr(longer, "input") is getattr(found, "input") else found  # noqa: B009

    return at_its_end


def is_near(found: float, wanted: float, like: Value, roundings: int = 1) -> bool:
    """Whether a constant is `wanted`, as far as the value's type can tell."""
    return math.isclose(found, wanted, rel_tol=roundings * _EPSILONS[like.dtype])


def plain(value: Value, like: Value) -> Value:
    """The value before reshapes that cancel, and before casts that keep at least the precision of `like`."""
    while True:
        if (source := before_reshapes(value)).shape == value.shape:
            value = source
        cast = value.made_by(ops.Cast)
        if cast is None or not all(
            x.dtype == like.dtype or (x.is_float and x.element.bits > like.element.bits)
            for x in (cast.input, value)
        ):
            return value
        value = cast.input


def both_orders(value: Value, kind: type[ops.Binary], like: Value) -> Iterator[tuple[Value, Value]]:
    """The operands of an op of this kind, and if it commutes the same the other way round."""
    if op := value.made_by(kind):
        first, second = plain(op.input1, like), plain(op.input2, like)
        yield first, second
        if op.commutes:
            yield second, first


def polynomial(value: Value, unknowns: Sequence[Value], depth: int = _MAX_DEPTH) -> Polynomial | None:
    """The value as sums and products of the unknowns and of numbers, if a few ops make it of nothing else."""
    if value in unknowns:
        return {tuple(int(value is each) for each in unknowns): 1.0}
    if (number := uniform(value)) is not None:
        return {(0,) * len(unknowns): number}
    op = value.producer
    if not depth or not isinstance(op, ops.Add | ops.Sub | ops.Mul | ops.Pow):
        return None
    left = polynomial(op.input1, unknowns, depth - 1)
    right = left and polynomial(op.input2, unknowns, depth - 1)
    if not (left and right):
        return None
    if isinstance(op, ops.Pow):
        exponent = uniform(op.input2)
        return functools.reduce(_product, [left] * int(exponent)) if exponent in (2, 3) else None
    if isinstance(op, ops.Mul):
        return _product(left, right)
    sign = 1 if isinstance(op, ops.Add) else -1
    return {powers: left.get(powers, 0) + sign * right.get(powers, 0) for powers in left | right}


def _product(left: Polynomial, right: Polynomial) -> Polynomial:
    found: Polynomial = defaultdict(float)
    for own, a in left.items():
        for theirs, b in right.items():
            found[tuple(map(sum, zip(own, theirs)))] += a * b
    return dict(found)


def terms_of(value: Value) -> list[Value]:
    """The value and those that its arithmetic reads, the nearest first."""
    found, level = [value], [value]
    for _ in range(_MAX_DEPTH):
        made = [x.producer for x in level if isinstance(x.producer, ops.Add | ops.Sub | ops.Mul | ops.Pow)]
        level = [*dict.fromkeys(x for op in made for x in op.data_inputs if x not in found)]
        found += level
    return [x for x in found if not x.made_by(ops.Constant)]
