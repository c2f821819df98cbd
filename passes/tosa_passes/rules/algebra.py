"""Identities of arithmetic and logic."""

from __future__ import annotations

import math

import numpy as np

from tosa_ir import ops, profiles
from tosa_ir.builder import Tensor
from tosa_ir.constants import compact
from tosa_ir.ops import Value
from tosa_ir.types import Element
from tosa_passes.rewrite import Example, Outcome, Rewriter, Skip, rule
from tosa_passes.rewrite.matching import (
    ANY_TYPE,
    FLOATS,
    NUMBERS,
    data_of,
    is_not_broadcast,
    maker,
    uniform,
    with_constant,
)

# The bits of a float's significand, and its largest exponent.
_PRECISION = {"f8E4M3FN": (4, 8), "f8E5M2": (3, 15), "f16": (11, 15), "bf16": (8, 127), "f32": (24, 127)}
_PRECISION["f64"] = 53, 1023


def _unchanged(x: Value, node: ops.Elementwise) -> Value | Skip:
    if x.type is not node.output.type or not is_not_broadcast(x, node):
        return Skip("it also broadcasts or widens its operand")
    return x


def _with_number(node: ops.Binary) -> tuple[Value, float | None] | None:
    """The operand that is computed, and the number that the op applies to it from the right, if it is one."""
    pair = with_constant(node)
    if pair is None or not (node.commutes or pair[0] is node.input1):
        return None
    return pair[0], uniform(pair[1])


@rule(ops.Add, ops.Sub, reads=ops.Constant)
def add_zero(node: ops.Binary, rw: Rewriter) -> Outcome:
    """x + 0 -> x, and x - 0 -> x. The sum would have turned -0 into 0."""
    found = _with_number(node)
    return _unchanged(found[0], node) if found and found[1] == 0 else None


@add_zero.example
def _add_zero(b: Example) -> Tensor:
    return (0 + b.input(b.sizes(2), b.pick(*NUMBERS))) - 0


@rule(ops.Mul, ops.IntDiv, ops.Pow, exact=True)
def times_one(node: ops.Binary, rw: Rewriter) -> Outcome:
    """x * 1 -> x, and so for a division by one and a power of one."""
    if (found := _with_number(node)) is None:
        return None
    shift = uniform(node.shift) if isinstance(node, ops.Mul) else 0
    return _unchanged(found[0], node) if shift is not None and found[1] == 2**shift else None


@times_one.example
def _times_one(b: Example) -> list[Tensor]:
    integers = b.input(b.sizes(2), "i32")
    return [1 * b.input(b.sizes(2), b.pick(*NUMBERS)), b.mul(integers, 8, shift=3), b.intdiv(integers, 1)]


@rule(ops.Mul, ops.LogicalAnd, ops.LogicalOr, exact=True)
def constant_decides(node: ops.Binary, rw: Rewriter) -> Outcome:
    """x * 0 -> 0 for integers, x and false -> false, and x or true -> true."""
    found, deciding = _with_number(node), int(isinstance(node, ops.LogicalOr))
    if found is None or found[1] != deciding:
        return None
    return rw.skip("NaN or an infinity times zero is NaN") if node.output.is_float else deciding


@constant_decides.example
def _decides(b: Example) -> list[Tensor]:
    flags = b.input(b.sizes(2), "i1")
    return [
        b.input(b.sizes(2), b.pick("i8", "i32")) * 0,
        b.logical_and(flags, False),
        b.logical_or(True, flags),
    ]


@rule(ops.LogicalAnd, ops.LogicalOr, ops.LogicalXor, exact=True)
def idle_logic(node: ops.Binary, rw: Rewriter) -> Outcome:
    """x and true -> x, and x or false -> x."""
    found = _with_number(node)
    return _unchanged(found[0], node) if found and found[1] == isinstance(node, ops.LogicalAnd) else None


@idle_logic.example
def _logic(b: Example) -> Tensor:
    return b.logical_xor(b.logical_or(b.logical_and(True, b.input(b.sizes(2), "i1")), False), False)


@rule(ops.Equal, ops.GreaterEqual, ops.Greater, exact=True)
def compared_with_itself(node: ops.Binary, rw: Rewriter) -> Outcome:
    """x == x -> true, x >= x -> true, and x > x -> false."""
    if node.input1 is not node.input2:
        return None
    if isinstance(node, ops.Greater):
        return False
    return rw.skip("NaN is not equal to itself") if node.input1.is_float else True


@compared_with_itself.example
def _compared(b: Example) -> list[Tensor]:
    x, y = b.input(b.sizes(2), "i32"), b.input(b.sizes(2), b.pick(*FLOATS))
    return [b.equal(x, x), b.greater_equal(x, x), b.greater(y, y)]


@rule(ops.Negate, ops.LogicalNot, ops.BitwiseNot, ops.Reverse, exact=True)
def double_negation(outer: ops.Unary | ops.Reverse, rw: Rewriter) -> Outcome:
    """-(-x) -> x, not not x -> x, and reverse(reverse(x)) -> x."""
    inner = outer.input.made_by(type(outer))
    if inner is None:
        return None
    if inner.attributes() != outer.attributes():
        return rw.skip("the two reverse different axes")
    if isinstance(outer, ops.Negate) and not outer.input.is_float:
        return rw.skip("the least integer has no negative")
    return inner.input


@double_negation.example
def _negation(b: Example) -> list[Tensor]:
    x, bits = b.input(b.sizes(2), b.pick(*FLOATS)), b.input(b.sizes(2), "i8")
    return [b.negate(b.negate(x)), b.bitwise_not(b.bitwise_not(bits)), b.reverse(b.reverse(x, 1), 1)]


@rule(ops.Abs, ops.Floor, ops.Ceil, exact=True)
def applied_twice(outer: ops.Unary, rw: Rewriter) -> Outcome:
    """abs(abs(x)) -> abs(x), and so for floor and ceil."""
    return outer.input if outer.input.made_by(type(outer)) else None


@applied_twice.example
def _twice(b: Example) -> list[Tensor]:
    return [b.abs(b.abs(b.input(b.sizes(2), b.pick(*NUMBERS)))), b.floor(b.floor(b.input(b.sizes(2))))]


@rule(ops.Select, exact=True)
def idle_select(select: ops.Select, rw: Rewriter) -> Outcome:
    """select(true, a, b) -> a, select(false, a, b) -> b, and select(c, a, a) -> a."""
    condition, number = uniform(select.condition), uniform(select.on_true)
    is_same_number = number is not None and repr(number) == repr(uniform(select.on_false))
    if condition is None and select.on_true is not select.on_false and not is_same_number:
        return None
    chosen = select.on_false if condition == 0 else select.on_true
    return number if (number := uniform(chosen)) is not None else _unchanged(chosen, select)


@idle_select.example
def _select(b: Example) -> list[Tensor]:
    sizes, dtype = b.sizes(2), b.pick(*ANY_TYPE)
    x, y, condition = b.input(sizes, dtype), b.input(sizes, dtype), b.input(sizes, "i1")
    return [b.select(b.pick(True, False), x, y), b.select(condition, x, x), b.select(True, 3, y)]


@rule(ops.Select, exact=True, reads=ops.LogicalNot)
def select_on_not(select: ops.Select, rw: Rewriter) -> Outcome:
    """select(not c, a, b) -> select(c, b, a)."""
    negation = select.condition.made_by(ops.LogicalNot)
    if negation is None:
        return None
    return rw.copy(select, condition=negation.input, on_true=select.on_false, on_false=select.on_true)


@select_on_not.example
def _select_on_not(b: Example) -> Tensor:
    sizes = b.sizes(2)
    return b.select(b.logical_not(b.input(sizes, "i1")), b.input(sizes), b.input([1, sizes[1]]))


def _holds_every(wide: Element, narrow: Element) -> bool:
    """Whether one type has every value of another."""
    if narrow.kind == "b":
        return True
    if wide.kind != "f":
        return narrow.kind == wide.kind and narrow.bits <= wide.bits
    digits, exponent = _PRECISION.get(wide.name, (0, 0))
    if narrow.kind != "f":
        return narrow.bits <= digits
    needed = _PRECISION.get(narrow.name, (math.inf, math.inf))
    return needed[0] <= digits and needed[1] <= exponent


@rule(ops.Cast, exact=True, reads=ops.Cast)
def cast_of_cast(outer: ops.Cast, rw: Rewriter) -> Outcome:
    """cast(cast(x)) -> cast(x), if the first loses nothing."""
    inner = maker(outer.input, ops.Cast)
    if inner.reads_unsigned or outer.reads_unsigned:
        return rw.skip("a cast reads its operand as unsigned")
    source, middle, result = inner.input.element, outer.input.element, outer.output.element
    if source.quantised or middle.quantised or result.quantised or not _holds_every(middle, source):
        return rw.skip("the first cast may change a value")
    if source == result:
        return inner.input
    if source.kind != "f" and middle.kind == "f" and result.kind in "iu" and not _holds_every(result, source):
        return rw.skip("a float saturates where an integer wraps")
    is_direct = profiles.Signature((source.name,), (result.name,)) in profiles.signatures(outer.name)
    if not is_direct and profiles.is_in_tosa_1_0(outer):
        return rw.skip("TOSA has no such cast")
    return rw.copy(outer, input=inner.input)


@cast_of_cast.example
def _casts(b: Example) -> Tensor:
    types = b.pick(("f16", "f32", "f16"), ("i8", "i32", "f32"), ("i8", "f32", "i16"), ("i1", "i8", "i32"))
    return b.cast(b.cast(b.input(b.sizes(2), types[0]), types[1]), types[2])


@rule(ops.Add, ops.Mul, exact=True, reads=(ops.Add, ops.Mul))
def integer_constants_together(outer: ops.Add | ops.Mul, rw: Rewriter) -> Outcome:
    """(x + a) + b -> x + (a + b), and (x * a) * b -> x * (a * b), for i32."""
    if outer.output.dtype != "i32" or (last := with_constant(outer)) is None:
        return None
    if (inner := last[0].made_by(type(outer))) is None or (first := with_constant(inner)) is None:
        return None
    if first[0].dtype != "i32" or outer.output.element.quantised:
        return rw.skip("the operand is narrower or quantised")
    if any(uniform(node.shift) != 0 for node in (inner, outer) if isinstance(node, ops.Mul)):
        return rw.skip("a product is rounded")
    if last[0].is_shared:
        return rw.skip("the first result has another use")
    a, b = data_of(first[1]), data_of(last[1])
    shape = np.broadcast_shapes(a.shape, b.shape)
    a, b = compact(a).astype(np.int64), compact(b).astype(np.int64)
    if math.prod(np.broadcast_shapes(a.shape, b.shape)) > max(a.size, b.size):
        return rw.skip("one constant would be larger than the two")
    both = a * b if isinstance(outer, ops.Mul) else a + b
    if (both != both.astype(np.int32)).any():
        return rw.skip("the constant would overflow")
    return rw.copy(outer, input1=first[0], input2=np.broadcast_to(both, shape))


@integer_constants_together.example
def _integers(b: Example) -> Tensor:
    sizes = b.sizes(2)
    x, row = b.input(sizes, "i32"), b.random(sizes[1:], "i32")
    return b.pick(b.add, b.mul)(row, b.pick(b.add, b.mul)(x, 3)) * 2 * 5


RULES = (
    add_zero,
    times_one,
    constant_decides,
    idle_logic,
    compared_with_itself,
    double_negation,
    applied_twice,
    idle_select,
    select_on_not,
    cast_of_cast,
    integer_constants_together,
)
