"""From one type or scale to another."""

from __future__ import annotations

import numpy as np

from tosa_ir.tflite.fixed_point import Factor, rounded
from tosa_ir.tflite.operators.op import (
    UNIT,
    Lowering,
    Op,
    Unexpressed,
    Value,
    dtype_of,
    is_quantised,
    range_of,
    scale_of,
    zero_of,
)


def requantised(op: Op, ratio: float) -> Value:
    factor, given = Factor.of(ratio), op.input(0)
    if (factor, zero_of(given), dtype_of(given)) == (UNIT, zero_of(op.result), dtype_of(op.result)):
        return op[0]
    return op.requantised(op[0], factor, less=zero_of(given))


def _quantize(op: Op) -> Value:
    if op.input(0).type != "FLOAT32":
        op.require("INT8", "UINT8", "INT16", "INT32")
        return requantised(op, scale_of(op.input(0)) / scale_of(op.result))
    if not is_quantised(op.result):
        raise Unexpressed(f"it is not expressed for {op.result.type}")
    # TOSA cannot divide, and a product with the reciprocal rounds some numbers the other way. So that only
    # finds the two nearest integers, and a table gives the least float that belongs to the upper one.
    b, scale, zero, (least, most) = (
        op.b,
        np.float32(scale_of(op.result)),
        zero_of(op.result),
        range_of(op.result),
    )
    upper = np.arange(least + 1, most + 1) - zero
    edges = ((upper - 0.5 - abs(upper - 0.5) * 2**-21) * scale).astype(np.float32)  # a few floats too low
    for _ in range(16):
        edges = np.where(rounded(edges / scale) < upper, np.nextafter(edges, np.float32(np.inf)), edges)
    lower = b.cast(
        b.clamp(b.floor(op[0] * (1 / scale)), least - zero, most - zero - 1, nan_mode="ignore"), "i32"
    )
    is_upper = b.greater_equal(op[0], op.looked_up(edges, lower + (zero - least)))
    return b.cast(lower + b.cast(is_upper, "i32") + zero, dtype_of(op.result))


def _dequantize(op: Op) -> Value:
    if op.input(0).type == "FLOAT16":
        return op.b.cast(op[0], "f32")
    op.require("INT8", "UINT8", "INT16")
    return (op.b.cast(op[0], "f32") - zero_of(op.input(0))) * scale_of(op.input(0))


def _cast(op: Op) -> Value:
    """As in C: floats are cut towards zero, and integers wrap."""
    b, x, dtype = op.b, op[0], dtype_of(op.result)
    if "ui" in (x.dtype[:2], dtype[:2]):
        raise Unexpressed("TOSA has no unsigned integers of more than 8 bits")
    if op.input(0).type == "UINT8":
        x = op.scaled(x, "i32", UNIT, less=-128)
    if x.dtype[0] == "f" and dtype == "i1":
        return b.logical_not(b.equal(x, 0))
    if x.dtype[0] == "f" and dtype[0] == "i":
        x = b.cast(b.select(b.greater(0, x), b.ceil(x), b.floor(x)), "i64" if dtype == "i64" else "i32")
    if op.result.type == "UINT8":
        x = b.cast(x, "i32") - 128
    return b.cast(b.cast(x, "i8") if x.dtype == "i1" else x, dtype)


OPERATORS: dict[str, Lowering] = {"CAST": _cast, "DEQUANTIZE": _dequantize, "QUANTIZE": _quantize}
