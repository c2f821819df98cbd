"""Narrow integer tensors, and the groups of ops round wide ones that an NPU runs as one op."""

from __future__ import annotations

import math

from tosa_ir import ops
from tosa_ir.analysis.constants import is_constant, number_in
from tosa_ir.ops import Node, Value

ACTIVATIONS = ops.Clamp, ops.Table


def is_integer(value: Value) -> bool:
    """Whether it is a tensor of plain signed integers."""
    return value.maybe_type is not None and value.element.kind == "i" and not value.element.quantised


def is_narrow(value: Value) -> bool:
    """Whether it holds the integers that an NPU keeps in memory, and not the wide sums between two ops."""
    return is_integer(value) and value.element.bits in (8, 16)


def only_user(value: Value) -> Node | None:
    return value.users[0] if len(value.uses) == 1 else None


def widens(rescale: ops.Rescale) -> bool:
    """Whether it begins a group. An NPU applies it as the next op reads the narrow tensor."""
    return rescale.input.element.bits < rescale.output.element.bits


def is_in_fused_group(node: Node) -> bool:
    """An NPU's compiler fuses rescales with the op between them only if each has that one user."""
    if isinstance(node, ops.Rescale):
        return True
    result = node.output
    is_wide = result.maybe_type is not None and result.element.bits > 16
    return is_wide and not result.is_shared and any(isinstance(user, ops.Rescale) for user in result.users)


def activation_of(node: Node | None) -> Node | None:
    """The activation that alone reads the op's result."""
    user = only_user(node.output) if node and len(node.outputs) == 1 else None
    is_fused = isinstance(user, ACTIVATIONS) and all(map(is_constant, user.inputs[1:]))
    return user if is_fused and node and user and user.block is node.block else None


def is_plain_rescale(rescale: ops.Rescale) -> bool:
    """Whether it is between signed integers, by constants."""
    is_signed = not (rescale.input_unsigned or rescale.output_unsigned)
    return (
        is_signed
        and is_integer(rescale.input)
        and is_integer(rescale.output)
        and all(map(is_constant, rescale.inputs[1:]))
    )


def left_shift_of(value: Value) -> int | None:
    """If a RESCALE widens a narrow tensor to this i32 one by a factor of exactly 2**k, then k."""
    rescale = value.made_by(ops.Rescale)
    if not rescale or rescale.per_channel or value.dtype != "i32" or not is_narrow(rescale.input):
        return None
    if not is_plain_rescale(rescale):
        return None
    multiplier = number_in(rescale.multiplier)
    bits = multiplier.bit_length() - 1 - number_in(rescale.shift)
    return bits if multiplier.bit_count() == 1 and 0 <= bits < 30 - rescale.input.element.bits else None


def is_fused_widening(rescale: ops.Rescale) -> bool:
    """Whether every Ethos-U applies it as the next op reads the narrow tensor. The U55 is the strictest."""
    op = only_user(rescale.output)
    if not isinstance(op, ops.Add | ops.Sub | ops.Mul | ops.Maximum | ops.Minimum):
        return False
    end = only_user(op.output)
    if not isinstance(end, ops.Rescale) or not is_narrow(end.output):
        return False
    low, high = sorted(map(_widening_scale, op.data_inputs))
    # An add scales one side at will, if it shifts the other by the amount that the hardware has fixed.
    fixed = 2**19 if rescale.input.dtype == "i8" else 2**14
    return low == high == 1 or (isinstance(op, ops.Add | ops.Sub) and 0 < low < high == fixed)


def _widening_scale(value: Value) -> float:
    """0 unless a RESCALE makes the value from a narrow one, with one scale."""
    while reshape := value.made_by(ops.Reshape):
        value = reshape.input
    rescale = value.made_by(ops.Rescale)
    if not rescale or not is_narrow(rescale.input) or rescale.per_channel or not is_plain_rescale(rescale):
        return 0
    return math.ldexp(number_in(rescale.multiplier), -number_in(rescale.shift))
