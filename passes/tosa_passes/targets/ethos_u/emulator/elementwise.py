"""Operations on one or two maps, element by element."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from tosa_ir.types import Array
from tosa_passes.targets.ethos_u.emulator.memory import Memory
from tosa_passes.targets.ethos_u.emulator.operation import UNARY, Operation, signed
from tosa_passes.targets.ethos_u.emulator.scaling import Scale, rounding_of, scale_of

# A comparison sets all the bits for true.
_BINARY: dict[str, Callable[[Array, Array], Array]] = {
    "mul": np.multiply,
    "add": np.add,
    "sub": np.subtract,
    "min": np.minimum,
    "max": np.maximum,
    "div": lambda a, b: np.sign(a) * np.sign(b) * (abs(a) // np.maximum(abs(b), 1)),
    "eq": lambda a, b: -1 * (a == b),
    "ne": lambda a, b: -1 * (a != b),
    "ge": lambda a, b: -1 * (a >= b),
    "gt": lambda a, b: -1 * (a > b),
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
    "and_not": lambda a, b: a & ~b,
}


def elementwise(op: Operation, memory: Memory) -> Array:
    """The result, scaled."""
    mode, size, a = op.mode, op.dtype("ifm").itemsize, _operand(op, memory, "ifm")
    if mode == "lrelu":
        above = scale_of(op, "ifm").on(a) if op.is_u85 else a
        return np.where(a < 0, scale_of(op, "ifm2" if op.is_u85 else "ofm").on(a), above)
    if mode in UNARY:
        a = scale_of(op, "ifm").on(a) if op.is_u85 else a
        x = abs(a) if mode == "abs" else ~a if mode == "not" else 32 - np.frexp(a & 0xFFFFFFFF)[1]
    else:
        a, b = _scaled_operands(op, a, _operand(op, memory, "ifm2"))
        if mode == "shr":
            return Scale(1, b & 63, rounding_of(op, "ofm")).on(np.broadcast_to(a, op.extent))
        if mode in ("shl", "lsr"):
            shifted = a << (b & 63) if mode == "shl" else (a & (1 << 8 * size) - 1) >> (b & 63)
            return np.asarray(shifted).astype(np.int32)
        x = _BINARY[mode](a, b)
    if mode == "div" or not op.bits("ofm_precision", 8):
        return x
    scale = scale_of(op, "ofm")
    only_shifts = size == 4 and (mode == "mul" or not op.is_u85)
    return (scale._replace(multiplier=1) if only_shifts else scale).on(x)


def _operand(op: Operation, memory: Memory, name: str) -> Array:
    if extent := op.inputs.get(name):
        values = memory.read(op, name, extent).astype(np.int64)
    else:
        scalar = signed(op.word("scalar"), 32) if op.is_u85 else op.as_type_of(name, "scalar16")
        values = np.full((1, 1, 1), scalar, np.int64)
    if zero_point := op.zero_point(name):
        values -= zero_point
    return values


def _scaled_operands(op: Operation, a: Array, b: Array) -> tuple[Array, Array]:
    if op.is_u85:
        return (
            (a, b) if op.mode in ("mul", "div") else (scale_of(op, "ifm").on(a), scale_of(op, "ifm2").on(b))
        )
    if op.bits("ifm2_broadcast", 6):  # Only IFM2 can be broadcast, so it may be the first operand.
        a, b = b, a
    if op.mode not in ("add", "sub") or op.dtype("ifm").itemsize > 2:
        return a, b
    if not (which := op.bits("ifm_precision", 8, 2)):
        return a * op.bits("ifm_scale", 16, 16), b * op.bits("ifm2_scale", 16, 16)
    # As in TFLite: both are shifted left, and then one is halved and the other scaled to match.
    ahead = 20 if op.dtype("ifm").itemsize == 1 else 15
    fine = scale_of(op, "ifm")._replace(ahead=ahead)
    return (fine.on(a), b << ahead - 1) if which == 1 else (a << ahead - 1, fine.on(b))
