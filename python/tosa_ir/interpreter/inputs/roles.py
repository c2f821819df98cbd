"""What a function does with an argument, and so which values of it are valid, and which are telling."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from tosa_ir import ops
from tosa_ir.constants import compact
from tosa_ir.graph import Node, Value
from tosa_ir.graph.functions import name_of
from tosa_ir.types import Array

# Besides those that copy, the ops that a range is taken to pass. Exporters compute indices with them.
_PASSING = ops.Add | ops.Cast | ops.Concat | ops.Mul | ops.Pad | ops.ReduceSum | ops.Select
_SHIFTS = ops.ArithmeticRightShift | ops.LogicalLeftShift | ops.LogicalRightShift
COMPARISONS = ops.Equal | ops.Greater | ops.GreaterEqual
# What is multiplied by this much is taken for a mask, on its way to the scores of an attention.
_MASKING = 1000
_MAX_MARKS = 16


class Role(NamedTuple):
    """The least and the greatest valid value, and whether each row must be free of repeats."""

    least: int
    greatest: int
    distinct: bool = False


class Marks(NamedTuple):
    """The numbers that a value is compared with, and whether it says yes or no."""

    numbers: list[float]
    is_mask: bool


def role_of(argument: Value, functions: list[Node]) -> Role | None:
    """What all the argument's readers can take; None if none of them minds."""
    uses = _readers(argument, functions, lambda user: isinstance(user, _PASSING))
    roles = [role for use in uses if (role := _role_in(*use))]
    if not roles:
        return None
    least, greatest, distinct = zip(*roles)
    return Role(min(max(least), *greatest), min(greatest), any(distinct))


def marks_of(argument: Value, functions: list[Node], constant: Callable[[Value], Array | None]) -> Marks:
    def passes(user: Node) -> bool:
        if isinstance(user, ops.Add | ops.Sub):
            return any(constant(value) is not None for value in user.inputs)
        return isinstance(user, ops.Cast | ops.Concat | ops.Pad | ops.Abs)

    numbers, is_mask = set[float](), False
    for user, number in _readers(argument, functions, passes):
        if isinstance(user, ops.Cast) and user.output.element.kind == "b":
            numbers.add(0)
            is_mask |= not argument.is_float
        elif isinstance(user, COMPARISONS | ops.Mul) and number != ops.Mul.shift:
            other = constant(user.input2 if number == ops.Binary.input1 else user.input1)
            found = np.unique(compact(other).astype(np.float64)) if other is not None else np.zeros(0)
            if isinstance(user, ops.Mul):
                is_mask |= user.output.is_float and found.size == 1 and abs(found[0]) >= _MASKING
            else:
                numbers.update(found[np.isfinite(found)][:_MAX_MARKS].tolist())
    return Marks(sorted(numbers), is_mask)


def _readers(
    argument: Value, functions: list[Node], passes: Callable[[Node], bool]
) -> Iterator[tuple[Node, int]]:
    """Each use of a value, looking through copies, calls, regions and the ops that `passes` takes."""
    seen, pending = {argument}, [argument]
    while pending:
        for user, number in pending.pop().uses:
            yield user, number
            is_gathered = isinstance(user, ops.Gather) and number == ops.Gather.values
            is_passed = user.copies or is_gathered or passes(user)
            onward = user.outputs if is_passed else _entered(user, number, functions)
            pending += [value for value in onward if value not in seen]
            seen.update(onward)


def _entered(user: Node, number: int, functions: list[Node]) -> list[Value]:
    """The arguments, of a callee or of regions, that an operand becomes."""
    if isinstance(user, ops.Call):
        blocks = [function.blocks[0] for function in functions if name_of(function) == user.callee]
    else:
        blocks, number = list(user.blocks), number - isinstance(user, ops.CondIf)
    return [block.arguments[number] for block in blocks if 0 <= number < len(block.arguments)]


def _role_in(user: Node, number: int) -> Role | None:
    value = user.inputs[number]
    element = value.element
    if isinstance(user, ops.Gather) and number == ops.Gather.indices:
        return Role(0, _rows(user.values) - 1)
    if isinstance(user, ops.Scatter) and number == ops.Scatter.indices:
        return Role(0, _rows(user.values_in) - 1, distinct=True)
    if isinstance(user, _SHIFTS) and number == ops.Binary.input2:
        return Role(0, element.bits - 1)
    if isinstance(user, ops.IntDiv) and number == ops.IntDiv.input2:
        return Role(1, 9)
    if isinstance(user, ops.Mul) and number == ops.Mul.shift:
        return Role(0, 0)
    if number in user.zero_points:
        return None if element.bits == 8 and element.kind != "f" else Role(0, 0)
    if isinstance(user, ops.Rescale):
        bits = user.multiplier.element.bits
        if number == ops.Rescale.multiplier:
            return Role(2 ** (bits - 2), 2 ** (bits - 1) - 1)
        if number == ops.Rescale.shift:
            return Role(bits, bits + 4)
        # As large as a convolution's sums, or all would round to 0.
        return Role(-(2**14), 2**14) if element.bits > 16 else None
    if isinstance(user, ops.WhileLoop) and element.kind in "iu" and set(value.maybe_shape or ()) <= {1}:
        return Role(1, 4)  # perhaps a count of iterations
    return None


def _rows(table: Value) -> int:
    return (table.maybe_shape or (None, None))[1] or 2
