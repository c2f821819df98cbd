"""Follows a scale or a shift on to the constants that a value meets, and says how those must change."""

from __future__ import annotations

import numpy as np

from tosa_ir import ops
from tosa_ir.ops import Node, Value
from tosa_ir.types import Array
from tosa_passes.rewrite import Skip
from tosa_passes.rewrite.matching import data_of
from tosa_passes.rules import factors
from tosa_passes.rules.scales.affine import (
    MAX_DISTANCE,
    MAY_CANCEL,
    OUT_OF_RANGE,
    Edit,
    affine_of,
    constant_edit,
    is_moderate,
    is_plain_float,
    is_safe_inside,
)

# Every user must take the factor, so this bounds the whole search.
_MAX_USES = 2 * MAX_DISTANCE

_NO_CONSTANT = Skip("a user has no weights that can take it")
_NOT_BY_CHANNEL = Skip("the constant varies along more than the channels")


def edits_after(value: Value, factor: Array, *, is_scale: bool) -> list[Edit] | Skip:
    """The edits after which the users of `value` compute the same without this scale, or shift, on it."""
    edits: dict[tuple[Node, str], Edit] = {}
    pending, uses = [(value, factor)], 0
    while pending:
        value, factor = pending.pop()
        if (uses := uses + len(value.uses)) > _MAX_USES or not is_plain_float(value):
            return _NO_CONSTANT
        for user, number in value.uses:
            found = (_scale_at if is_scale else _shift_at)(user, number, factor)
            if isinstance(found, Skip):
                return found
            if not isinstance(found, Edit):
                pending.append((user.output, found))
            elif edits.setdefault((found.node, found.name), found) is not found:
                return Skip("it reaches one constant by two ways")
    return list(edits.values())


def _scale_at(user: Node, number: int, scale: Array) -> Edit | Array | Skip:
    """The edit that takes the scale, or the scale as it is on the user's result."""
    if isinstance(user, ops.Convolution):
        spread = _over_weight(user, number, scale)
        return spread if isinstance(spread, Skip) else Edit(user, "weight", spread, is_weight=True)
    if isinstance(user, ops.MatMul):
        side = _weight_of(user, number, scale)
        return side if isinstance(side, Skip) else Edit(user, side, scale.transpose(0, 2, 1), is_weight=True)
    if isinstance(user, ops.Mul) and affine_of(user):
        return constant_edit(user, scale, None)
    is_sum = isinstance(user, ops.ReduceSum) and user.axis not in factors.varies(scale)
    if is_sum or isinstance(user, ops.Mul | ops.Cast):
        if not is_safe_inside(scale, user.output, arriving=False):
            return OUT_OF_RANGE
        return scale
    return _moved(user, scale)


def _shift_at(user: Node, number: int, shift: Array) -> Edit | Array | Skip:
    if not user.outputs or not is_plain_float(user.output):
        return _NO_CONSTANT
    if isinstance(user, ops.Convolution):
        return _shifted_bias(user, number, shift)
    if isinstance(user, ops.MatMul):
        side = _weight_of(user, number, shift)
        if isinstance(side, Skip):
            return side
        weight = data_of(getattr(user, side))
        rows = weight if side == "b" else weight.transpose(0, 2, 1)
        line = np.broadcast_to(shift.reshape(len(shift), 1, -1), (len(rows), 1, rows.shape[1]))
        sums = _wide(line, weight) @ _wide(rows, weight)
        if _drowns_products(shift, weight, sums, user.output):
            return MAY_CANCEL
        return (sums if side == "b" else sums.transpose(0, 2, 1)).astype(np.float64)
    if (own := affine_of(user)) is None:
        return _moved(user, shift)
    assert isinstance(user, ops.Binary)
    through = shift if own.scale is None else shift * own.scale
    if not is_moderate(through, user.output):
        return MAY_CANCEL
    return through if isinstance(user, ops.Mul) else constant_edit(user, None, through)


def _drowns_products(shift: Array, weight: Array, sums: Array, result: Value) -> bool:
    """Whether the shift is large in the sums of a layer, or in one of their terms."""
    largest = max(float(weight.max()), -float(weight.min()))
    return not (is_moderate(sums, result) and is_moderate(shift * largest, result))


def _wide(array: Array, weight: Array) -> Array:
    return array.astype(np.float64 if weight.itemsize == 8 else np.float32, copy=False)


def _moved(user: Node, factor: Array) -> Array | Skip:
    """The factor on the result of an op that only moves elements."""
    if isinstance(user, ops.View):
        moved = factors.after_view(factor, user)
        return _NOT_BY_CHANNEL if moved is None else moved
    if isinstance(user, ops.Slice):
        for axis in factors.varies(factor):
            start = user.start.numbers[axis]
            factor = factor.take(range(start, start + user.output.sizes[axis]), axis)
        return factor
    return _NO_CONSTANT


def _weight_of(matmul: ops.MatMul, number: int, factor: Array) -> str | Skip:
    """The name of the other operand, if that is a weight and the factor varies only along what is summed."""
    side, free_axis = ("b", 1) if number == ops.MatMul.a else ("a", 2)
    weight = getattr(matmul, side)
    if number not in (ops.MatMul.a, ops.MatMul.b):
        return _NO_CONSTANT
    if not (weight.made_by(ops.Constant) and is_plain_float(weight)):
        return _NO_CONSTANT
    return _NOT_BY_CHANNEL if free_axis in factors.varies(factor) else side


def _over_weight(conv: ops.Convolution, number: int, factor: Array) -> Array | Skip:
    """A factor of the input's channels, as one of the weight."""
    if number != ops.Convolution.input or not (
        conv.weight.made_by(ops.Constant) and is_plain_float(conv.weight)
    ):
        return _NO_CONSTANT
    if factors.varies(factor) - {conv.rank - 1}:
        return _NOT_BY_CHANNEL
    return factor.reshape([-1 if axis == conv.input_axis else 1 for axis in range(conv.rank)])


def _shifted_bias(conv: ops.Convolution, number: int, shift: Array) -> Edit | Skip:
    spread = _over_weight(conv, number, shift)
    if isinstance(spread, Skip):
        return spread
    if not isinstance(conv, ops.PaddedConvolution) or any(conv.pad):
        return Skip("the padding would be shifted too")
    if not conv.bias.made_by(ops.Constant):
        return _NO_CONSTANT
    weight = data_of(conv.weight)
    products = _wide(weight, weight).sum(conv.kernel_axes, np.float64, keepdims=True) * spread
    summed = tuple(axis for axis in range(conv.rank) if axis not in conv.output_axes)
    sums = products.sum(summed).reshape(-1)
    return (
        MAY_CANCEL if _drowns_products(shift, weight, sums, conv.output) else Edit(conv, "bias", None, sums)
    )
