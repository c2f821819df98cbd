"""Elementwise binary operators."""

from __future__ import annotations

import numpy as np

from tosa_ir import ops
from tosa_ir.interpreter.op import AnyOp, Kernel, Op, widened
from tosa_ir.types import Array, reinterpreted


def _plain(function: np.ufunc) -> Kernel:
    return lambda op, a, b: function(widened(a), widened(b))


def _extreme(propagating: np.ufunc, ignoring: np.ufunc) -> Kernel:
    return lambda op, a, b: (ignoring if op.ignores_nan else propagating)(widened(a), widened(b))


def shifted_product(a: Array, b: Array, shift: int) -> Array:
    # Rounded in two steps, because the product plus a half may not fit in 64 bits.
    return np.asarray(((a.astype(np.int64) * b.astype(np.int64) >> (shift - 1)) + 1) >> 1)


def _mul(op: AnyOp, a: Array, b: Array, shift: Array) -> Array:
    element, amount = op.operand(0), int(op.scalar(shift, "shift"))
    if amount:
        # Exporters give narrower integers a shift too, which MLIR lowers as that of i32.
        op.require(element.bits <= 32 and element.kind != "f", f"has shift {amount}, which only i32 may have")
        op.require_within(shift, 0, 63, "shift")
        return shifted_product(a, b, amount)
    if element.kind == "f":
        return np.asarray(widened(a) * widened(b))
    return np.asarray(a.astype(op.result.dtype, copy=False) * b.astype(op.result.dtype, copy=False))


def truncating_quotient(op: AnyOp, a: Array, b: Array) -> Array:
    op.require(b.all(), "divides by zero")
    return np.asarray((a - np.fmod(a, b)) // b)


def _distance(op: AnyOp, amount: Array) -> Array:
    op.require_within(amount, 0, op.result.bits - 1, "shift")
    return amount


def _arithmetic_right_shift(op: Op[ops.ArithmeticRightShift], a: Array, b: Array) -> Array:
    shifted: Array = a >> _distance(op, b)
    if op.node.round:
        one = b.dtype.type(1)
        shifted = shifted + ((a >> (np.maximum(b, one) - one)) & (b > 0))
    return shifted


def _logical_right_shift(op: AnyOp, a: Array, b: Array) -> Array:
    bits = reinterpreted(a, unsigned=True)
    mask = bits.dtype.type(2**op.result.bits - 1)
    return np.asarray((bits & mask) >> reinterpreted(_distance(op, b), unsigned=True))


def _table(op: AnyOp, x: Array, table: Array) -> Array:
    element = op.operand(0)
    if element.kind != "i" or element.bits not in (8, 16):
        raise op.cannot_run(f"it is not defined for {element.name}")
    entries = 256 if element.bits == 8 else 513
    op.require(table.shape == (entries,), f"needs a table of {entries} entries, not {list(table.shape)}")
    position = x.astype(np.int32) + 2 ** (element.bits - 1)
    if element.bits == 8:
        return np.asarray(table[position])
    table, index, fraction = table.astype(np.int32), position >> 7, position & 127
    return np.asarray((table[index] << 7) + (table[index + 1] - table[index]) * fraction)


KERNELS: dict[str, Kernel] = {
    "tosa.add": _plain(np.add),
    "tosa.arithmetic_right_shift": _arithmetic_right_shift,
    "tosa.bitwise_and": _plain(np.bitwise_and),
    "tosa.bitwise_or": _plain(np.bitwise_or),
    "tosa.bitwise_xor": _plain(np.bitwise_xor),
    "tosa.intdiv": truncating_quotient,
    "tosa.logical_and": _plain(np.logical_and),
    "tosa.logical_left_shift": lambda op, a, b: a << _distance(op, b),
    "tosa.logical_or": _plain(np.logical_or),
    "tosa.logical_right_shift": _logical_right_shift,
    "tosa.logical_xor": _plain(np.logical_xor),
    "tosa.maximum": _extreme(np.maximum, np.fmax),
    "tosa.minimum": _extreme(np.minimum, np.fmin),
    "tosa.mul": _mul,
    "tosa.pow": _plain(np.power),
    "tosa.sub": _plain(np.subtract),
    "tosa.table": _table,
}
