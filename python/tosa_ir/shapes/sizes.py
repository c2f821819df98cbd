"""Arithmetic on sizes that may be unknown, and the error that every rule raises."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

from tosa_ir.errors import TosaError
from tosa_ir.types import Shape as Shape

Size: TypeAlias = int | None
Sizes: TypeAlias = Sequence[Size]
# What a rule takes for a tensor: None when even the rank is unknown.
Operand: TypeAlias = Sizes | None

MAX_SIZE = 2**63 - 1


class ShapeError(TosaError, ValueError):
    """Sizes that break a rule of an op."""


def broken(op: str, rule: str, where: Any = None) -> ShapeError:
    return ShapeError(f"{op}: {rule}", where)


def spell(shape: Operand) -> str:
    """A shape as MLIR writes it."""
    if shape is None:
        return "*"
    return "x".join(["?" if size is None else str(size) for size in shape]) or "scalar"


def ranked(op: str, what: str, shape: Operand, rank: int) -> Shape:
    """The shape of an operand that must have this rank."""
    if shape is None:
        return (None,) * rank
    if len(shape) != rank:
        raise broken(op, f"{what} must have rank {rank}, but is {spell(shape)}")
    return tuple(shape)


def check_length(op: str, what: str, values: Sizes, length: int) -> None:
    if len(values) != length:
        raise broken(op, f"{what} must hold {length} values, but is {list(values)}")


def check_at_least(op: str, what: str, values: Sizes, least: int) -> None:
    if any(value is not None and value < least for value in values):
        raise broken(op, f"{what} must be at least {least}, but is {list(values)}")


def normal_axis(op: str, axis: int, rank: int) -> int:
    """An axis counted from the front."""
    if not -rank <= axis < rank:
        raise broken(op, f"axis {axis} is out of range for rank {rank}")
    return axis % rank


def agreed(op: str, what: str, *sizes: Size) -> Size:
    """The one size that all of these stand for."""
    found = None
    for size in sizes:
        if found is None:
            found = size
        elif size is not None and size != found:
            raise broken(op, f"{what} must agree, but are {found} and {size}")
    return found


def product(sizes: Iterable[Size]) -> Size:
    result = 1
    for size in sizes:
        if size is None:
            return None
        result *= size
    return result


def overflows(shape: Sizes) -> bool:
    """Whether MLIR, which counts in 64 bits, would miscount the elements."""
    return math.prod([size for size in shape if size]) > MAX_SIZE


def total(sizes: Iterable[Size]) -> Size:
    result = 0
    for size in sizes:
        if size is None:
            return None
        result += size
    return result


def quotient(op: str, what: str, size: Size, divisor: int) -> Size:
    if size is None:
        return None
    if size % divisor:
        raise broken(op, f"{what} must be divisible by {divisor}, but is {size}")
    return size // divisor


def replaced(shape: Sizes, axis: int, size: Size) -> Shape:
    return (*shape[:axis], size, *shape[axis + 1 :])


def compatible(first: Operand, second: Operand) -> bool:
    """Whether one tensor could have both shapes."""
    if first is None or second is None:
        return True
    return len(first) == len(second) and all(a is None or b is None or a == b for a, b in zip(first, second))


def both(first: Shape | None, second: Shape | None) -> Shape | None:
    """What is known of a tensor that has both of these compatible shapes."""
    if first is None or second is None:
        return second if first is None else first
    return tuple([b if a is None else a for a, b in zip(first, second)])


def either(first: Shape | None, second: Shape | None) -> Shape | None:
    """What is known of a tensor that has one shape or the other."""
    if first is None or second is None or len(first) != len(second):
        return None
    return tuple([a if a == b else None for a, b in zip(first, second)])
