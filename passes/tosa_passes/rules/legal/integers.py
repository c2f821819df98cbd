"""Integer arithmetic that MLIR accepts and TOSA 1.0 forbids."""

from __future__ import annotations

from typing import Any

import numpy as np

from tosa_ir import ops
from tosa_ir.builder import Tensor
from tosa_ir.ops import Node, Value
from tosa_passes.rewrite import Example, Outcome, Rewriter, rule
from tosa_passes.rewrite.building import Data
from tosa_passes.rewrite.matching import uniform

_ONE = {"multiplier": [1 << 30], "shift": [30], "scale32": True}
_PLAIN = {"rounding_mode": "single_round", "per_channel": False}


def _bits(x: Data) -> int:
    return int(x.dtype.removeprefix("u").removeprefix("i"))


def recentred(rw: Rewriter, x: Data, *, to_signed: bool) -> Tensor:
    """Unsigned integers less half their range, as signed ones; or the way back. Both are held signless."""
    half = -(2 ** (_bits(x) - 1))  # has the same bits as its negative
    if isinstance(x, Value) and x.array is not None:
        return rw.constant(x.array ^ half, x.dtype)
    if x.dtype == "i32":
        return rw.bitwise_xor(x, half)
    sides = {"input_zp": [half * to_signed], "output_zp": [half * (not to_signed)]}
    flags = {"input_unsigned": to_signed, "output_unsigned": not to_signed}
    return rw.make(ops.Rescale, x.dtype, input=x, **_ONE, **_PLAIN, **sides, **flags)


def zero_extended(rw: Rewriter, x: Data) -> Tensor:
    """Unsigned integers of 8 or 16 bits, held signless, as i32."""
    return rw.bitwise_and(rw.cast(x, "i32"), 2 ** _bits(x) - 1)


def saturated(rw: Rewriter, wide: Tensor, dtype: str) -> Tensor:
    """i32 as the nearest unsigned integers of this signless type."""
    return rw.cast(rw.minimum(rw.maximum(wide, 0), 2 ** int(dtype[1:]) - 1), dtype)


@rule(ops.Mul, exact=True)
def shift_in_i32(mul: ops.Mul, rw: Rewriter) -> Outcome:
    """A product of i8 or i16 with a shift -> that of i32, the only type that has a shift."""
    if mul.input1.dtype not in ("i8", "i16") or uniform(mul.shift) == 0:
        return None
    wide = rw.copy(mul, "i32", input1=rw.cast(mul.input1, "i32"), input2=rw.cast(mul.input2, "i32"))
    return rw.cast(wide, mul.output.dtype)


@shift_in_i32.example
def _shifted(b: Example) -> Tensor:
    sizes, dtype = b.sizes(2), b.pick("i8", "i16")
    operands = [b.input(sizes, dtype), b.input(sizes, dtype), b.constant([b.pick(1, 3, 9)], "i8")]
    return b.foreign(ops.Mul, operands, b.constant(np.zeros(sizes), b.pick("i32", dtype)))


@rule(ops.Rescale, exact=True)
def rescale_in_steps(rescale: ops.Rescale, rw: Rewriter) -> Outcome:
    """An unsigned side of a rescale whose other side is wide or unsigned -> a step of its own."""
    x, y = rescale.input, rescale.output
    splits_input = rescale.input_unsigned and (rescale.output_unsigned or _bits(y) > 16)
    if not splits_input and not (rescale.output_unsigned and _bits(x) > 16):
        return None
    side, zero_point = (x, rescale.input_zp) if splits_input else (y, rescale.output_zp)
    if side.dtype not in ("i8", "i16"):
        return rw.skip("only i8 and i16 can stand for unsigned integers")
    if (stored := uniform(zero_point)) is None:
        return rw.skip("the zero point is no constant")
    signed = [int(stored) ^ -(2 ** (_bits(side) - 1))]
    # An i16 has no zero point, so one that is not the middle of the range needs i32.
    needs_i32 = side.dtype == "i16" and not stored
    zero = rw.constant([0], "i32") if needs_i32 else signed
    if splits_input:
        read = zero_extended(rw, x) if needs_i32 else recentred(rw, x, to_signed=True)
        return rw.copy(rescale, input=read, input_zp=zero, input_unsigned=False)
    found = rw.copy(rescale, "i32" if needs_i32 else y.dtype, output_zp=zero, output_unsigned=False)
    return saturated(rw, found, y.dtype) if needs_i32 else recentred(rw, found, to_signed=False)


@rescale_in_steps.example
def _unsigned(b: Example) -> Tensor:
    source, result = b.pick(
        ("i32", "u8"), ("i32", "u16"), ("u8", "i32"), ("u16", "i32"), ("u8", "u16"), ("u16", "u8")
    )
    zero_points = {"i32": [0], "u8": [10, -56], "u16": [0, -32768]}
    x = b.input(sizes := b.sizes(2), "i" + source[1:])
    own, theirs = (b.constant([b.pick(*zero_points[name])], "i" + name[1:]) for name in (source, result))
    flags = {"input_unsigned": source[0] == "u", "output_unsigned": result[0] == "u"}
    operands = [x, b.constant([1500000000]), b.constant([b.pick(32, 36)], "i8"), own, theirs]
    like = b.random(sizes, theirs.dtype)
    return b.foreign(ops.Rescale, operands, like, scale32=True, **_PLAIN, **flags)


@rule(ops.Convolution, ops.MatMul, ops.Resize, exact=True)
def sums_in_i48(node: Node, rw: Rewriter) -> Outcome:
    """Sums of i16 as i32 -> as i48, which is what TOSA gives, and a rescale by one."""
    if (node.inputs[0].dtype, node.output.dtype) != ("i16", "i32"):
        return None
    changes: dict[str, Any] = {}
    later: Value | int | None = None
    if isinstance(node, ops.Convolution):
        if node.weight.dtype != "i8":
            return rw.skip("TOSA has i16 convolutions only with i8 weights")
        if (bias := node.bias.array) is None:
            bias, later = np.zeros(node.channels), node.bias
        elif any(isinstance(user, ops.Rescale) for user in node.output.users):
            # Vela fuses the next rescale into one by exactly one, and cuts its multiplier short.
            bias, later = bias.astype(np.int64) - 1, 1
        changes = {"bias": rw.constant(bias, "i48"), "acc_type": "i48"}
    sums = rw.rescale_by(rw.copy(node, "i48", **changes), "i32", 1 << 14, 14, scale32=False)
    return sums if later is None else sums + later


@sums_in_i48.example
def _sums(b: Example) -> list[Tensor]:
    x, zero = b.input([1, 2, 2, 3], "i16"), b.constant([0], "i16")
    bias = b.pick(b.random([2], "i16"), b.input([2], "i16"))
    operands = [x, b.random([2, 1, 1, 3], "i8"), b.cast(bias, "i32"), zero, b.constant([0], "i8")]
    window = {"pad": [0] * 4, "stride": [1, 1], "dilation": [1, 1]}
    rows = b.reshape(x, [1, 4, 3])
    return [
        b.foreign(ops.Conv2d, operands, b.random([1, 2, 2, 2], "i32"), acc_type="i48", **window),
        b.foreign(
            ops.MatMul, [rows, b.constant([[[3], [-70], [9]]], "i16"), zero, zero], b.random([1, 4, 1], "i32")
        ),
    ]
