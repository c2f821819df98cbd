"""The RESCALEs round an add, in the form that an NPU fuses with it."""

from __future__ import annotations

import numpy as np

from tosa_ir import ops
from tosa_ir.analysis.constants import constant_of, is_constant, number_in, result_of
from tosa_ir.analysis.int8 import is_narrow, is_plain_rescale, left_shift_of
from tosa_ir.builder import Tensor
from tosa_ir.ops import Node, Value
from tosa_ir.types import Array, integer_range
from tosa_passes.rewrite import Example, Outcome, Rewriter, rule
from tosa_passes.rewrite.building import reshaped
from tosa_passes.rewrite.matching import before_reshapes
from tosa_passes.rules.npu.helpers import examples

_MAX_PAIRS = 2**22
# Where the nearest multiplier rounds some pair otherwise, one of its neighbours mostly does not.
_NUDGES = 0, -1, 1, -2, 2, -4, 4, -8, 8, -16, 16, -32, 32


@rule(ops.Rescale, exact=True)
def merge_rescales(end: ops.Rescale, rw: Rewriter) -> Outcome:
    """Two RESCALEs on one side of an add or subtract become one, if every pair of inputs gives the same."""
    op = end.input.producer
    if not isinstance(op, ops.Add | ops.Sub) or end.input.is_shared or not _scaling(end.output):
        return None
    doubled = {side: pair for side, value in enumerate(op.inputs) if (pair := _two_rescales(value))}
    if not doubled:
        return None
    held, merged = [_possible(value) for value in op.inputs], {}
    for side, (first, second) in doubled.items():
        product = number_in(first.multiplier) * number_in(second.multiplier)
        excess = product.bit_length() - 31
        multiplier = (product << 31) >> product.bit_length()
        shift = number_in(first.shift) + number_in(second.shift) - excess
        if not first.input.element.bits < shift < 63:
            return rw.skip("one RESCALE cannot have that scale")
        source, old, others = _possible(first.input), held[side], held[1 - side]
        assert source is not None and old is not None
        for nudged in (min(multiplier + nudge, 2**31 - 1) for nudge in _NUDGES):
            new = _given(first, source, np.array([nudged], np.int32), np.array([shift], np.int8))
            if not (differs := new != old).any():
                break
            if others is None or differs.sum() * others.size > _MAX_PAIRS:
                return rw.skip("there are too many pairs of inputs to try")
            before, after = (_ends(end, op, side, own[differs], others) for own in (old, new))
            if np.array_equal(before, after):
                break
        else:
            return rw.skip("some pair of inputs would round otherwise")
        held[side] = new
        one = rw.copy(first, multiplier=[nudged], shift=[shift])
        merged[f"input{side + 1}"] = reshaped(rw, one, op.inputs[side].sizes)
    return rw.copy(end, input=rw.copy(op, **merged))


def _scaling(value: Value) -> ops.Rescale | None:
    """The RESCALE by one 32-bit multiplier that makes a value, in any shape."""
    rescale = before_reshapes(value).made_by(ops.Rescale)
    if not rescale or not is_plain_rescale(rescale) or not rescale.scale32 or rescale.per_channel:
        return None
    return None if rescale.rounding_mode == "inexact_round" else rescale


def _two_rescales(value: Value) -> tuple[ops.Rescale, ops.Rescale] | None:
    if not (second := _scaling(value)) or second.input.dtype != "i32":
        return None
    first = _scaling(second.input)
    return (first, second) if first and is_narrow(first.input) else None


def _possible(value: Value, depth: int = 2) -> Array | None:
    """Each number that it can hold, if those are few. A RESCALE keeps them in the order of its input's."""
    if not is_narrow(value) and depth and (rescale := _scaling(value)):
        before = _possible(rescale.input, depth - 1)
        return None if before is None else _given(rescale, before)
    if is_constant(value):
        return np.unique(constant_of(value))
    least, greatest = integer_range(value.element.bits, unsigned=False)
    return np.arange(least, greatest + 1).astype(value.element.dtype) if is_narrow(value) else None


def _given(node: Node, *operands: Array) -> Array:
    """What an op gives with these in place of its first operands."""
    return result_of(node, [*operands, *map(constant_of, node.inputs[len(operands) :])])


def _ends(end: Node, op: Node, side: int, own: Array, others: Array) -> Array:
    pair = own[:, None], others[None, :]
    return _given(end, _given(op, pair[side], pair[1 - side]))


@merge_rescales.example
def _converted(b: Example) -> Tensor:
    """As converters of TFLite models write an add."""
    shape = b.sizes(2)

    def twice(x: Tensor) -> Tensor:
        multiplier = int(b.rng.integers(1 << 30, 1 << 31))
        return b.rescale_by(examples.widened(b, x, shift=10), "i32", multiplier, 33, rounding="double_round")

    other = b.pick(b.input(shape, "i8"), b.random((1, shape[1]), "i8"))
    sides = (
        twice(b.input(shape, "i8")),
        twice(other) if b.pick(True, False) else examples.widened(b, other, shift=11),
    )
    return examples.narrowed(b, b.pick(b.add, b.sub)(*b.pick(sides, sides[::-1])), 50)


@rule(ops.Rescale, exact=True)
def drop_common_shift(end: ops.Rescale, rw: Rewriter) -> Outcome:
    """A left shift of both sides of an add or subtract cancels against the right shift of its result."""
    op = end.input.producer
    if not isinstance(op, ops.Add | ops.Sub) or end.input.is_shared or not is_plain_rescale(end):
        return None
    if not (bits := left_shift_of(op.input1)):
        return None
    if left_shift_of(op.input2) != bits:
        return rw.skip("the two sides are not shifted alike")
    if end.rounding_mode != "single_round":
        return rw.skip("it does not round once")
    if (shift := constant_of(end.shift) - bits).min() < 2:
        return rw.skip("the shift would be too small")
    unshifted = []
    for widening in op.input1.made_by(ops.Rescale), op.input2.made_by(ops.Rescale):
        assert widening is not None
        zero_point = number_in(widening.input_zp)
        unshifted.append(rw.rescale_by(widening.input, "i32", 1 << 30, 30, input_zero_point=zero_point))
    return rw.copy(end, input=rw.copy(op, input1=unshifted[0], input2=unshifted[1]), shift=shift)


@drop_common_shift.example
def _softmax(b: Example) -> Tensor:
    (rows, columns), (dtype, bits) = b.sizes(2), b.pick(("i8", 19), ("i16", 11))
    sides = [examples.widened(b, b.input((rows, size), dtype), shift=30 - bits) for size in (columns, 1)]
    return examples.narrowed(b, b.pick(b.add, b.sub)(*sides), 31 + bits, dtype)
