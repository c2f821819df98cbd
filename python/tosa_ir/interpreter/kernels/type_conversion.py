"""Cast and rescale."""

from __future__ import annotations

import numpy as np

from tosa_ir import ops
from tosa_ir.interpreter.kernels.scaling import apply_scale, saturated
from tosa_ir.interpreter.op import AnyOp, Kernel, Op, widened
from tosa_ir.types import Array, Element, integer_range, reinterpreted


def _cast(op: Op[ops.Cast], x: Array) -> Array:
    source, target, x = op.operand(0), op.result, widened(x)
    if source.kind == "i" and op.node.reads_unsigned:
        x = reinterpreted(x, unsigned=True)
    if target.kind == "b":
        return np.asarray(x != 0)
    if target.kind != "f":
        return _nearest_integer(x, target) if source.kind == "f" else x
    return _rounded_to_odd(x) if target.bits < 32 and x.dtype != np.float32 else x


def _nearest_integer(x: Array, target: Element) -> Array:
    """Rounded to the nearest integer, halves to even. NaN gives 0."""
    least, greatest = integer_range(target.bits, target.kind == "u")
    rounded = np.maximum(np.rint(np.where(np.isnan(x), 0, x).astype(np.float64)), float(least))
    # The greatest integer may be no float, but the power of two after it is.
    return np.where(
        rounded >= float(greatest + 1), np.array(greatest, target.dtype), rounded.astype(target.dtype)
    )


def _rounded_to_odd(x: Array) -> Array:
    """A float32 that rounds to a narrower float as `x` does. The nearest one would round twice."""
    exact = x.astype(np.float64)
    near = exact.astype(np.float32)
    other = np.nextafter(near, np.where(exact > near, np.float32(np.inf), np.float32(-np.inf)))
    return np.where((near != exact) & (near.view(np.uint32) % 2 == 0), other, near)


def _zero_point(op: AnyOp, array: Array, element: Element, unsigned: bool) -> int:
    value = reinterpreted(op.scalar(array, "zero point"), unsigned)
    return 2**15 if unsigned and element.bits == 16 and value == 2**15 else op.zero_point(value, element)


def rescale_input(op: Op[ops.Rescale], x: Array, input_zp: Array) -> Array:
    """The numbers that a rescale scales: its input less the zero point."""
    unsigned = op.node.input_unsigned
    return reinterpreted(x, unsigned).astype(np.int64) - _zero_point(op, input_zp, op.operand(0), unsigned)


def _rescale(
    op: Op[ops.Rescale], x: Array, multiplier: Array, shift: Array, input_zp: Array, output_zp: Array
) -> Array:
    source, target = op.operand(0), op.result
    if source.bits > 48 or target.bits > 32 or target.kind not in "iu":
        raise op.cannot_run(f"it is not defined from {source.name} to {target.name}")
    from_unsigned, to_unsigned = op.node.input_unsigned, op.node.output_unsigned
    scale32, double_round = op.node.scale32, op.node.rounding_mode == "double_round"
    # More than TOSA allows, as --tosa-legalize mends an unsigned side beside a wide or unsigned one.
    op.require(
        max(source.bits * from_unsigned, target.bits * to_unsigned) <= 16,
        "can be unsigned only in 8 or 16 bits",
    )
    op.require(not scale32 or source.bits <= 32, f"cannot have scale32 with an input of {source.name}")
    op.require(scale32 or not double_round, "needs scale32 for DOUBLE_ROUND")
    op.require_rank(1, multiplier, shift)
    channels = len(multiplier) if op.node.per_channel else 1
    op.require(len(multiplier) == len(shift) == channels, "needs one multiplier and one shift for each scale")
    if op.node.per_channel:
        # Folding hands over a splat cut to size 1, and the IR's type then says how many channels it has.
        sizes = (*x.shape[-1:], *(op.node.inputs[0].maybe_shape or ())[-1:])
        op.require(channels in sizes, f"has {channels} multipliers for an input of shape {list(x.shape)}")
    else:
        multiplier, shift = multiplier.reshape(()), shift.reshape(())
    op.require(multiplier.min() >= 0, f"has the negative multiplier {multiplier.min()}")
    op.require_within(shift, 2, 62, "shift")
    value = rescale_input(op, x, input_zp)
    if op.node.rounding_mode == "inexact_round":
        # The specification allows for float32 here, and Arm's reference model uses it.
        scale = np.ldexp(multiplier.astype(np.float32), -shift.astype(np.int32))
        scaled = np.rint(value.astype(np.float32) * scale).astype(np.int64)
    else:
        scaled = apply_scale(value, multiplier.astype(np.int64), shift.astype(np.int64), double_round)
    scaled += _zero_point(op, output_zp, target, to_unsigned)
    return saturated(scaled, target.bits, to_unsigned)


KERNELS: dict[str, Kernel] = {"tosa.cast": _cast, "tosa.rescale": _rescale}
