"""Float ops that scale or shift by a constant, and the changes to constants that can take their place."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tosa_ir import ops
from tosa_ir.constants import as_splat, compact, stored_bytes
from tosa_ir.graph import edit
from tosa_ir.graph.storage import MAX_EAGER_ELEMENTS
from tosa_ir.ops import Node, Value
from tosa_ir.types import Array
from tosa_passes.rewrite import Rewriter, Skip
from tosa_passes.rewrite.building import frozen
from tosa_passes.rewrite.matching import data_of, is_not_broadcast, maker, with_constant

# How many ops a scale or a shift is followed through.
MAX_DISTANCE = 24
# A larger shift may be there to cancel a large operand, as a mean does, or to round it, as in
# (x + 2**23) - 2**23. Rounded anew or applied later, it would drown values of the order of 1.
_MAX_SHIFT = {"bf16": 2**4, "f16": 2**5, "f32": 2**6, "f64": 2**32}
# Scaled by less, a weight may fall below the normal range of f32.
_LEAST_SCALE = 2.0**-80

OUT_OF_RANGE = Skip("a value on the way might leave its type's range")
MAY_CANCEL = Skip("the shift may cancel a large value, whose digits would then be lost")


class Affine(NamedTuple):
    """`input * scale + shift`. Each is a factor in f64, or None if there is none."""

    input: Value
    scale: Array | None
    shift: Array | None


def is_plain_float(value: Value) -> bool:
    return value.dtype in _MAX_SHIFT and edit.is_movable(value)


def affine_of(node: Node | None) -> Affine | None:
    found = affine_or_reason(node) if isinstance(node, ops.Add | ops.Sub | ops.Mul) else None
    return found if isinstance(found, Affine) else None


def affine_or_reason(node: ops.Binary) -> Affine | Skip | None:
    """Of an add, a subtraction or a multiply. None unless it has floats and one constant."""
    if (pair := with_constant(node)) is None or pair[0].dtype not in _MAX_SHIFT:
        return None
    x, constant = pair
    if x.type is not node.output.type or not edit.is_movable(x) or not is_not_broadcast(x, node):
        return Skip("the operand may be broadcast, or its type speaks of its dimensions")
    if (factor := maker(constant, ops.Constant).derived(_finite_factor)) is None:
        return Skip("the constant has no data, or is not finite")
    if isinstance(node, ops.Mul):
        return Affine(x, factor, None)
    if isinstance(node, ops.Add):
        return Affine(x, None, factor)
    if x is node.input1:
        return Affine(x, None, -factor)
    return Affine(x, np.full([1] * factor.ndim, -1.0), factor)


def _finite_factor(array: Array) -> Array | None:
    factor = compact(array).astype(np.float64)
    return frozen(factor) if np.isfinite(factor).all() else None


def are_mergeable(first: Array, second: Array) -> bool:
    """Whether one factor for both would be no larger than the larger."""
    return math.prod(map(max, first.shape, second.shape)) <= max(first.size, second.size)


def is_safe_inside(scale: Array, value: Value, *, arriving: bool) -> bool:
    """Whether a running value can gain or lose this scale with no risk to its range."""
    sizes = np.abs(scale)
    if value.dtype != "f16":
        return bool(((sizes >= 2.0**-16) & (sizes <= 2.0**16)).all())
    return bool(((sizes >= 2.0**-4) & (sizes <= 1) if arriving else (sizes >= 1) & (sizes <= 2.0**4)).all())


def is_moderate(shift: Array, value: Value) -> bool:
    """Whether a value of this type keeps its digits beside this shift."""
    return bool(np.abs(shift).max() <= _MAX_SHIFT[value.dtype])


def cancels_exactly(x: Value) -> bool:
    """Whether a shift of `x` may show small differences that any new rounding of a 16-bit float would hide.

    What an op has computed is rounded already, so one more rounding at its size does little harm.
    """
    if x.element.bits > 16:
        return False
    for _ in range(MAX_DISTANCE):
        if x.producer and x.producer.copies:
            x = x.producer.inputs[0]
    if cast := x.made_by(ops.Cast):
        return cast.input.dtype != "f32"
    return not isinstance(x.producer, ops.Add | ops.Sub | ops.Mul | ops.MatMul | ops.Convolution)


class Edit(NamedTuple):
    """The constant operand `name` of an op is to become `operand * scale + shift`."""

    node: Node
    name: str
    scale: Array | None
    shift: Array | None = None
    is_weight: bool = False

    @property
    def old(self) -> Value:
        value: Value = getattr(self.node, self.name)
        return value

    @property
    def is_shared_weight(self) -> bool:
        """Whether the edit alone would copy a weight. A splat or a few inline numbers do not count."""
        old = self.old
        if not (self.is_weight and old.is_shared) or _is_splat(old):
            return False
        if math.prod(old.sizes) > MAX_EAGER_ELEMENTS:
            return True
        data_of(old)  # How a constant is stored is known once it has been read.
        return bool(maker(old, ops.Constant).resource)


def constant_edit(node: ops.Binary, scale: Array | None, shift: Array | None) -> Edit | Skip:
    """The edit to an affine op's own constant, which must not grow by it."""
    name = "input1" if node.input1.made_by(ops.Constant) else "input2"
    array = getattr(node, name).array
    if not all(factor is None or are_mergeable(compact(array), factor) for factor in (scale, shift)):
        return Skip("one constant would be larger than the two")
    is_subtracted = isinstance(node, ops.Sub) and name == "input2"
    return Edit(node, name, scale, -shift if is_subtracted and shift is not None else shift)


def neutralised(mul: ops.Mul) -> Edit:
    """The edit that makes a multiply one by ones, which a rule then removes."""
    ones = np.ones([1] * len(mul.output.shape))
    edit = constant_edit(mul, 0 * ones, ones)
    assert isinstance(edit, Edit)
    return edit


def carry_out(edits: Sequence[Edit], rw: Rewriter, freed: Value | None = None) -> Skip | None:
    """Ask for the edits, unless one is unsafe. `freed` is the constant that they make needless."""
    shared: dict[Value, Array] = {}  # Such a weight gets one scale at all its uses.
    growth, changes = -_bytes_freed(freed) if freed else 0, []
    for change in edits:
        if (new := shared.get(change.old)) is None:
            if isinstance(edited := _edited(change), Skip):
                return edited
            new = edited
            if change.is_shared_weight:
                shared[change.old] = new
            else:
                growth += stored_bytes(new) - _bytes_freed(change.old)
        changes.append((change, new))
    if not rw.may_grow(growth):
        return Skip("the constants would grow too much")
    for change, array in changes:
        rw.update(change.node, **{change.name: array})
    return None


def _is_splat(value: Value) -> bool:
    return maker(value, ops.Constant).is_splat


def _bytes_freed(constant: Value) -> int:
    return 0 if constant.is_shared or _is_splat(constant) else constant.type.nbytes()


def _edited(change: Edit) -> Array | Skip:
    old = data_of(change.old)
    factors = [factor.shape for factor in (change.scale, change.shift) if factor is not None]
    shape = np.broadcast_shapes(old.shape, *factors)
    wide = np.float32 if change.is_weight and old.itemsize < 8 else np.float64
    overflow = Skip("a new constant would overflow or underflow its type")
    try:
        with np.errstate(over="raise", invalid="raise", under="ignore"):
            new = compact(old)
            if change.scale is not None:
                if ((change.scale != 0) & (np.abs(change.scale) < _LEAST_SCALE)).any():
                    return overflow
                new = np.multiply(new, change.scale.astype(wide), dtype=wide, order="C")
            if _is_shift(change) and not is_moderate(new, change.old):
                return MAY_CANCEL
            if change.shift is not None:
                new = np.add(new, change.shift, dtype=wide)
            new = np.asarray(new)
            rounded = new.astype(old.dtype, copy=False)
    except FloatingPointError:
        return overflow
    if rounded is not new and (np.isfinite(rounded) != np.isfinite(new)).any():
        return overflow
    if change.scale is not None and _underflows(new, change.scale, change, old.dtype):
        return overflow
    return np.broadcast_to(frozen(as_splat(rounded)), shape)


def _is_shift(change: Edit) -> bool:
    """Whether the edit rounds a constant that is added to a value which may be more precise."""
    # The sums of a convolution of 32 bits have been rounded at the size of their bias all along.
    return isinstance(change.node, ops.Add | ops.Sub) or (
        change.name == "bias" and change.old.element.bits < 32
    )


def _underflows(new: Array, scale: Array, change: Edit, dtype: np.dtype[np.generic]) -> bool:
    """Whether all that one element of the scale multiplies would fall below the type's normal range."""
    is_multiplier = isinstance(change.node, ops.Mul)
    if not (is_multiplier or (change.is_weight and dtype == np.float16)):
        return False
    axes = () if is_multiplier else tuple(axis for axis, size in enumerate(scale.shape) if size == 1)
    largest = np.abs(new).max(axis=axes)
    tiny = np.finfo(np.float16 if dtype == np.float16 else np.float32).tiny
    return bool(((largest > 0) & (largest < tiny)).any())
