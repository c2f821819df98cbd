"""Booleans as the numbers 0 and 1, for an NPU that has none.

A rule cannot change a type, so these fire where a boolean turns into a number again.
"""

from __future__ import annotations

import numpy as np

from tosa_ir import ops
from tosa_ir.analysis.constants import constant_of, is_constant, maybe_constant
from tosa_ir.analysis.int8 import is_integer
from tosa_ir.builder import Tensor
from tosa_ir.ops import Node, Value
from tosa_ir.types import Array
from tosa_passes.rewrite import Example, Outcome, Rewriter, rule
from tosa_passes.rewrite.building import Data
from tosa_passes.rules.cures.helpers.moves import by_name
from tosa_passes.rules.cures.helpers.numbers import Number, number, on_narrow
from tosa_passes.rules.cures.helpers.ranges import limits_of


@rule(ops.Select, exact=True)
def select_by_bounds(select: ops.Select, rw: Rewriter) -> Outcome:
    """A select by a constant mask becomes minima and a maximum, with constants that let one side through."""
    if not is_integer(select.output) or select.output.element.bits > 32:
        return None
    if (mask := maybe_constant(select.condition)) is None:
        return None
    dtype, (low, high) = select.output.dtype, limits_of(select.output.dtype)

    def side(x: Value, where: Array) -> Data:
        """`x` where it is chosen, and the least number elsewhere."""
        if is_constant(x):
            return rw.constant(np.where(where, constant_of(x), low), dtype)
        return on_narrow(rw, rw.minimum, x, rw.constant(np.where(where, high, low), dtype))

    return on_narrow(rw, rw.maximum, side(select.on_true, mask), side(select.on_false, ~mask))


@select_by_bounds.example
def _masked(b: Example) -> Tensor:
    shape, dtype = b.sizes(3), b.pick("i8", "i16", "i32")
    sides = b.input(shape, dtype), b.pick(b.random((1, 1, 1), dtype), b.input((1, 1, shape[2]), dtype))
    return b.select(b.random((1, *shape[1:]), "i1"), *b.pick(sides, sides[::-1]))


@rule(ops.Select, ops.Cast, exact=True)
def booleans_as_numbers(end: ops.Select | ops.Cast, rw: Rewriter) -> Outcome:
    """The comparisons and the logic before a select or a cast become arithmetic on 0 and 1."""
    if end.inputs[0].dtype != "i1" or not is_integer(end.output):
        return None
    flags: dict[Value, Number] = {}
    pending = [end.inputs[0]]
    while pending:
        value, node = pending[-1], pending[-1].producer
        if is_constant(value):
            flags[pending.pop()] = number(rw, value)
        elif not isinstance(node, ops.AnyOrder | ops.View):
            return rw.skip("a boolean comes from an argument or a region")
        elif not all(x.dtype == "i1" or is_integer(x) for x in node.inputs if x.maybe_type):
            return rw.skip("what is compared is no plain integer")
        elif missing := [x for x in node.inputs if x.dtype == "i1" and x not in flags]:
            pending.append(missing[0])
        else:
            flags[pending.pop()] = _computed(rw, node, flags).within(0, 1)
    return _computed(rw, end, flags).stored(end.output.dtype, end.output.sizes)


def _computed(rw: Rewriter, node: Node, flags: dict[Value, Number]) -> Number:
    """The op's result, given each of its boolean operands as 0 or 1."""
    if not isinstance(node, ops.Elementwise):
        return number(rw, _moved(rw, node, flags))
    first, *others = (flags.get(x) or number(rw, x) for x in node.data_inputs)
    match node:
        case ops.Greater():
            return first.exceeds(others[0])
        case ops.GreaterEqual():
            return 1 - others[0].exceeds(first)
        case ops.Equal():
            return 1 - first.differs_from(others[0])
        case ops.LogicalXor() | ops.BitwiseXor():
            return first.differs_from(others[0])
        case ops.LogicalAnd() | ops.BitwiseAnd():
            return first.at_most(others[0])
        case ops.LogicalOr() | ops.BitwiseOr():
            return first.at_least(others[0])
        case ops.LogicalNot() | ops.BitwiseNot():
            return 1 - first
        case ops.Select():
            return first * others[0] + (1 - first) * others[1]
    assert isinstance(node, ops.Cast | ops.Identity)
    return first if node.input.dtype == "i1" else first.differs_from(0)


def _moved(rw: Rewriter, node: Node, flags: dict[Value, Number]) -> Tensor:
    """An op that moves or reduces booleans, on bytes."""
    operands = [flags[x].stored("i8", x.sizes) if x in flags else x for x in node.inputs]
    if isinstance(node, ops.ReduceAny | ops.ReduceAll):
        return (rw.reduce_max if isinstance(node, ops.ReduceAny) else rw.reduce_min)(operands[0], node.axis)
    return rw.make(type(node), "i8", **by_name(node, operands), **node.attributes())


def _compared(b: Example, shape: list[int]) -> Tensor:
    x, y = (b.input(shape, b.pick("i8", "i32")) for _ in range(2))
    if b.pick(True, False, False, False):
        return b.cast(x, "i1")
    sides = b.cast(x, "i32"), b.pick(b.cast(y, "i32"), b.cast(y, "i32"), b.random([1] * len(shape), "i32"))
    return b.pick(b.greater, b.greater_equal, b.equal)(*b.pick(sides, sides[::-1]))


@booleans_as_numbers.example
def _logic(b: Example) -> Tensor:
    shape, dtype = b.sizes(2), b.pick("i8", "i16", "i32")
    first, second = _compared(b, shape), b.pick(_compared(b, [1, shape[1]]), b.random(shape, "i1"))
    both = b.pick(b.logical_and, b.logical_or, b.logical_xor)(first, second)
    condition = b.pick(both, b.logical_not(both), b.select(both, second, b.logical_not(first)))
    return b.select(condition, b.input(shape, dtype), b.pick(b.input(shape, dtype), b.constant(0, dtype)))


@booleans_as_numbers.example
def _moves(b: Example) -> list[Tensor]:
    x = _compared(b, b.sizes(2))
    moved = b.pad(b.transpose(b.concat([x, b.reverse(x, 0)], 1), (1, 0)), [1, 0, 0, 1], True)
    results = b.reshape(moved, (-1,)), b.reduce_any(x, 0), b.reduce_all(x, 1), b.identity(x)
    return [b.cast(result, b.pick("i8", "i32")) for result in results]
