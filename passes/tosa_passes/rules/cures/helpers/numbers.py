"""Arithmetic in the few ops on i32 that every Ethos-U has.

A `Number` knows its range. That lets a formula be written once, for all of i32 and with no overflow, and
still take few ops where the numbers are small or constant.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from tosa_ir.analysis.constants import constant_of, is_constant
from tosa_ir.builder import Tensor
from tosa_ir.errors import TosaError
from tosa_ir.ops import Value
from tosa_ir.types import Array
from tosa_passes.rewrite import Rewriter
from tosa_passes.rewrite.building import Data
from tosa_passes.rules.cures.helpers.ranges import Range, at_corners, limits_of, range_of

LEAST, GREATEST = limits_of("i32")
Operand: TypeAlias = "Number | Array | int"


def number(rw: Rewriter, x: Data | Array | int) -> Number:
    """The numbers in a tensor of signed integers, or in an array. A rule that has wider ones is skipped."""
    if isinstance(x, Value) and x.element.bits > 32:
        raise TosaError("its numbers have more than 32 bits")
    if isinstance(x, Value) and not is_constant(x):
        return Number(rw, x, *range_of(x))
    if isinstance(x, Tensor):
        return Number(rw, x, *limits_of(x.dtype))
    array = np.asarray(constant_of(x) if isinstance(x, Value) else x, np.int64)
    return Number(rw, array, int(array.min()), int(array.max()))


@dataclass(frozen=True, eq=False)
class Number:
    """`data` lies from `low` to `high`. Its shape may be one that only broadcasts to the true one."""

    rw: Rewriter
    data: Data | Array
    low: int
    high: int

    def __add__(self, other: Operand) -> Number:
        other = self._coerced(other)
        if 0 in (self.only, other.only):
            return other if self.only == 0 else self
        return self._with(other, self.rw.add, operator.add)

    def __sub__(self, other: Operand) -> Number:
        other = self._coerced(other)
        return self if other.only == 0 else self._with(other, self.rw.sub, operator.sub)

    def __rsub__(self, other: int) -> Number:
        return self._coerced(other) - self

    def __mul__(self, other: Operand) -> Number:
        other = self._coerced(other)
        if 1 in (self.only, other.only):
            return other if self.only == 1 else self
        return self._with(other, self.rw.mul, operator.mul)

    def __lshift__(self, other: Operand) -> Number:
        """The bits that pass the 32nd are lost."""
        other = self._coerced(other).within(0, 31)
        if self._is_known(other):
            return number(self.rw, (self.data << other.data).astype(np.int32))  # type: ignore[operator]
        low, high = at_corners(operator.lshift, self.range, other.range)
        shifted = self.rw.logical_left_shift(self.wide, other.wide)
        fits = low >= LEAST and high <= GREATEST
        return number(self.rw, shifted).within(low, high) if fits else number(self.rw, shifted)

    def __rshift__(self, other: Operand) -> Number:
        """Rounded down. On a U55, Vela's right shift rounds to the nearest, so a half goes first."""
        other = self._coerced(other).within(0, 31)
        if self._is_known(other):
            return number(self.rw, self.data >> other.data)  # type: ignore[operator]
        if other.only == 0:
            return self
        shifts = other.at_most(1)
        half = shifts << (other - 1).at_least(0)
        if self.low - half.high >= LEAST:
            shifted = (self - half).rounded_shift(other)
        else:  # A negative number gains the half instead, and so gives one too many.
            sign = self.clipped(-1, 0)
            shifted = (self - (sign * 2 + 1) * half).rounded_shift(other) + sign * shifts
        return shifted.within(*at_corners(operator.rshift, self.range, other.range))

    def rounded_shift(self, amount: Number) -> Number:
        return number(self.rw, self.rw.arithmetic_right_shift(self.wide, amount.wide, round=True))

    def at_least(self, other: Operand) -> Number:
        other = self._coerced(other)
        return self if self.low >= other.high else self._with(other, self.rw.maximum, np.maximum)

    def at_most(self, other: Operand) -> Number:
        other = self._coerced(other)
        return self if self.high <= other.low else self._with(other, self.rw.minimum, np.minimum)

    def clipped(self, low: Operand, high: Operand) -> Number:
        return self.at_least(low).at_most(high)

    def exceeds(self, other: Operand) -> Number:
        """1 where it is the greater, and 0 elsewhere."""
        other = self._coerced(other)
        if self.low - other.high >= LEAST and self.high - other.low <= GREATEST:
            return (self - other).clipped(0, 1)
        return (self.clipped(other, other.at_most(GREATEST - 1) + 1) - other).within(0, 1)

    def differs_from(self, other: Operand) -> Number:
        other = self._coerced(other)
        if self.low - other.high >= LEAST and self.high - other.low <= GREATEST:
            sign = (self - other).clipped(-1, 1)
            return (sign * sign).within(0, 1)
        return self.at_least(other).exceeds(self.at_most(other))

    def wrapped(self, dtype: str) -> Number:
        """Its lowest bits, as a number of this type."""
        (low, high), bits = limits_of(dtype), int(dtype[1:])
        if low <= self.low and self.high <= high:
            return self
        unsigned = self.digits(bits, 2)[0]
        return (unsigned - unsigned.exceeds(high) * (1 << bits)).within(low, high)

    def digits(self, bits: int, count: int) -> list[Number]:
        """The lowest first. The last has the sign, and all that is left over."""
        found, rest = [], self
        for _ in range(count - 1):
            above = rest >> bits
            found.append((rest - above * (1 << bits)).within(0, (1 << bits) - 1))
            rest = above
        return [*found, rest]

    def digit_count(self, bits: int) -> int:
        """How many digits it takes for the last to be a signed number of so many bits."""
        return max(self.high, -1 - self.low, 0).bit_length() // bits + 1

    def looked_up(self, entries: Array) -> Number:
        """The entry for each number, which must be an i8. The entries are i8 too, and begin at -128."""
        reached = entries[self.low + 128 : self.high + 129]
        found = number(self.rw, self.rw.table(self.stored("i8"), entries))
        return found.within(int(reached.min()), int(reached.max()))

    def within(self, low: int, high: int) -> Number:
        """The same, where more is known of its range than its ops show."""
        found = replace(self, low=max(low, self.low), high=min(high, self.high))
        if found.low > found.high or (isinstance(self.data, np.ndarray) and found.range != self.range):
            raise TosaError("an operand is out of range")
        return number(self.rw, found.low) if found.low == found.high else found

    @property
    def range(self) -> Range:
        return self.low, self.high

    @property
    def only(self) -> int | None:
        return self.low if self.low == self.high else None

    @property
    def wide(self) -> Data:
        return self.stored("i32")

    def stored(self, dtype: str, sizes: Sequence[int] | None = None) -> Data:
        """A tensor of a type that holds its range, and in these sizes if they are given."""
        if isinstance(self.data, np.ndarray):
            return self.rw.constant(
                np.broadcast_to(self.data, self.data.shape if sizes is None else sizes), dtype
            )
        # A cast, as Vela loses the place of a wide RESCALE that stands beside a slice or a concat.
        x = self.rw.cast(self.data, dtype)
        return x if sizes is None else self.rw.broadcast_to(x, sizes)

    def _coerced(self, other: Operand) -> Number:
        return other if isinstance(other, Number) else number(self.rw, other)

    def _is_known(self, other: Number) -> bool:
        return isinstance(self.data, np.ndarray) and isinstance(other.data, np.ndarray)

    def _with(
        self, other: Number, op: Callable[[Data, Data], Tensor], function: Callable[..., Any]
    ) -> Number:
        if self._is_known(other):
            return number(self.rw, function(self.data, other.data))
        low, high = at_corners(function, self.range, other.range)
        return number(self.rw, op(self.wide, other.wide)).within(int(low), int(high))


def from_digits(digits: Sequence[Number], bits: int) -> Number:
    """The inverse of `digits`."""
    total = digits[-1]
    for digit in reversed(digits[:-1]):
        total = total * (1 << bits) + digit
    return total


def rounded_sum(terms: Sequence[tuple[Number, int]], shift: int) -> Number:
    """The sum of each term times 2 to its power, shifted right and rounded. Only the result needs to fit."""
    ordered = sorted([(number(terms[0][0].rw, 1), shift - 1), *terms], key=lambda pair: pair[1])
    total, reached = number(terms[0][0].rw, 0), 0
    for term, power in ordered:
        place = min(power, shift)
        total, reached = (total >> min(place - reached, 31)) + term * (1 << power - place), place
    return total >> shift - reached


def on_narrow(rw: Rewriter, op: Callable[[Data, Data], Tensor], first: Data, second: Data) -> Data:
    """A maximum or a minimum of any integers. TOSA has those of i32 alone, but an NPU fuses the rescales."""

    def converted(x: Data, dtype: str) -> Data:
        return x if x.dtype == dtype else rw.rescale_by(x, dtype, 1 << 30, 30)

    return converted(op(converted(first, "i32"), converted(second, "i32")), first.dtype)
