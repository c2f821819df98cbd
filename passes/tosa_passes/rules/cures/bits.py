"""Bitwise ops, shifts and division, in the arithmetic that every Ethos-U has."""

from __future__ import annotations

import operator

import numpy as np

from tosa_ir import ops
from tosa_ir.analysis.int8 import is_integer, is_narrow
from tosa_ir.builder import Tensor
from tosa_passes.rewrite import Example, Outcome, Rewriter, rule
from tosa_passes.rules.cures.helpers.numbers import GREATEST, Number, from_digits, number
from tosa_passes.rules.cures.helpers.ranges import limits_of

_NIBBLE = 4
_FUNCTIONS = {ops.BitwiseAnd: operator.and_, ops.BitwiseOr: operator.or_, ops.BitwiseXor: operator.xor}


@rule(ops.BitwiseNot, *_FUNCTIONS, exact=True)
def bitwise_by_tables(op: ops.Elementwise, rw: Rewriter) -> Outcome:
    """A bitwise op looks up four bits of each operand at a time. A bitwise not is `-1 - x`."""
    if not is_integer(op.output):
        return None
    operands = [number(rw, x) for x in op.inputs]
    if isinstance(op, ops.BitwiseNot):
        return (-1 - operands[0]).stored(op.output.dtype, op.output.sizes)
    count, results = max(x.digit_count(_NIBBLE) for x in operands), []
    for place, (first, second) in enumerate(zip(*[x.digits(_NIBBLE, count) for x in operands])):
        least = -8 if place == count - 1 else 0
        nibbles = np.arange(least, least + 16)
        entries = _FUNCTIONS[type(op)](nibbles[:, None], nibbles).reshape(-1)  # type: ignore[index]
        results.append((second * 16 - (128 + 17 * least) + first).looked_up(entries))
    return from_digits(results, _NIBBLE).stored(op.output.dtype, op.output.sizes)


@bitwise_by_tables.example
def _bitwise(b: Example) -> list[Tensor]:
    shape, dtype = b.sizes(2), b.pick("i8", "i16", "i32")
    x, y = b.input(shape, dtype), b.pick(b.input((1, shape[1]), dtype), b.random((1, 1), dtype))
    return [b.pick(b.bitwise_and, b.bitwise_or, b.bitwise_xor)(x, y), b.bitwise_not(x)]


@rule(ops.ArithmeticRightShift, ops.LogicalLeftShift, ops.LogicalRightShift, exact=True)
def shift_by_rounding(shift: ops.Binary, rw: Rewriter) -> Outcome:
    """A shift becomes left shifts of i32, and right shifts of i32 that round to the nearest."""
    if not is_integer(shift.output):
        return None
    dtype, bits = shift.output.dtype, shift.output.element.bits
    x, amount = number(rw, shift.input1), number(rw, shift.input2).within(0, bits - 1)
    if isinstance(shift, ops.LogicalRightShift):
        sign = 0 - x.clipped(-1, 0)
        rest = (x - sign * limits_of(dtype)[0]).within(0, GREATEST)
        result = ((rest >> amount) + (sign << (bits - 1) - amount)).wrapped(dtype)
    elif isinstance(shift, ops.ArithmeticRightShift) and not shift.round:
        result = x >> amount
    elif bits == 32:
        return None
    else:
        result = (
            (x << amount).wrapped(dtype)
            if isinstance(shift, ops.LogicalLeftShift)
            else x.rounded_shift(amount)
        )
    return result.stored(dtype, shift.output.sizes)


@shift_by_rounding.example
def _shifts(b: Example) -> list[Tensor]:
    bits = b.pick(8, 16, 32)
    x = b.input((bits, 3), f"i{bits}")
    amount = b.pick(np.arange(bits)[:, None], b.rng.integers(0, bits, (1, 1)))
    rounded = b.arithmetic_right_shift(x, amount, round=True)
    return [
        rounded,
        *(op(x, amount) for op in (b.arithmetic_right_shift, b.logical_left_shift, b.logical_right_shift)),
    ]


@rule(ops.Cast, exact=True)
def wrap_before_cast(cast: ops.Cast, rw: Rewriter) -> Outcome:
    """A cast to fewer bits gets numbers that fit, as a U55 saturates where TOSA drops the top bits."""
    if not is_integer(cast.input) or not is_narrow(cast.output):
        return None
    x = number(rw, cast.input)
    if (wrapped := x.wrapped(cast.output.dtype)) is x:
        return None
    # The bounds change nothing, but show that the new cast needs no cure.
    bounded = number(rw, wrapped.wide).clipped(*limits_of(cast.output.dtype))
    return bounded.stored(cast.output.dtype, cast.output.sizes)


@wrap_before_cast.example
def _narrowing(b: Example) -> Tensor:
    source, result = b.pick(("i32", "i8"), ("i32", "i16"), ("i16", "i8"))
    return b.cast(b.input(b.sizes(2), source), result)


@rule(ops.IntDiv, exact=True)
def long_division(division: ops.IntDiv, rw: Rewriter) -> Outcome:
    """A division finds the quotient bit by bit. For one constant, a RESCALE finds all but two bits."""
    if division.output.dtype != "i32":
        return None
    x, divisor = number(rw, division.input1), number(rw, division.input2)
    sign = x.clipped(-1, 1) * divisor.clipped(-1, 1)
    # Magnitudes are negative here, as the least i32 has no positive one. Past one subtraction, they all fit.
    minus_x, minus_divisor = (each.at_most(0) - each.at_least(0) for each in (x, divisor))
    minus_divisor = minus_divisor.within(min(divisor.low, -divisor.high), -1)
    left_over = minus_divisor - minus_x.within(min(x.low, -x.high), 0)
    further = _quotient(left_over.at_least(0), 0 - minus_divisor.at_least(-GREATEST))
    return (sign * (left_over.clipped(-1, 0) + 1) + sign * further).stored("i32", division.output.sizes)


def _quotient(rest: Number, divisor: Number) -> Number:
    """Of numbers that are not negative."""
    rw, quotient, greatest = rest.rw, number(rest.rw, 0), rest.high // divisor.low
    if divisor.only == 1:
        return rest
    if divisor.only:
        shift = 30 + divisor.only.bit_length()
        # The product is rounded as a RESCALE does it, and is then at most one too large or too small.
        estimate = number(rw, rw.rescale_by(rest.wide, "i32", ((1 << shift) - 1) // divisor.only, shift))
        quotient = (estimate.within(0, GREATEST) - 1).at_least(0)
        rest, greatest = (rest - quotient * divisor).within(0, GREATEST), 2
    for place in reversed(range(greatest.bit_length())):
        bit = (rest >> place).exceeds(divisor - 1) * (1 << place)
        rest, quotient = (rest - bit * divisor).within(0, GREATEST), quotient + bit
    return quotient


@long_division.example
def _division(b: Example) -> list[Tensor]:
    x, y = (b.cast(b.input((4, 9), b.pick("i8", "i32", "i32")), "i32") for _ in range(2))
    constant = b.pick(1, 2, -3, 7, 255, -1000, 1 << 20, GREATEST, -GREATEST - 1)
    return [b.intdiv(x, constant), b.intdiv(x, b.pick(b.maximum(y, 1), b.minimum(y, -2)))]
