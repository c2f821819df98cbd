"""Follows a scale and a shift back to the constants that make a value, and says how those must change."""

from __future__ import annotations

from typing import TypeAlias

import numpy as np

from tosa_ir import ops
from tosa_ir.ops import Value
from tosa_ir.types import Array
from tosa_passes.rewrite import Skip
from tosa_passes.rewrite.matching import is_not_broadcast
from tosa_passes.rules import factors
from tosa_passes.rules.scales.affine import (
    MAX_DISTANCE,
    MAY_CANCEL,
    OUT_OF_RANGE,
    Edit,
    affine_of,
    cancels_exactly,
    constant_edit,
    is_moderate,
    is_plain_float,
    is_safe_inside,
)

Factor: TypeAlias = Array | None
Edits: TypeAlias = list[Edit] | Skip

_NO_CONSTANT = Skip("no weights before it can take it")
_NOT_BY_CHANNEL = Skip("the constant varies along more than the channels")


def edits_before(value: Value, scale: Factor, shift: Factor, distance: int = 0) -> Edits:
    """The edits after which `value` is what `value * scale + shift` was."""
    if value.is_shared and value.producer:
        return Skip("a value on the way has another use")
    return edits_at(value, scale, shift, distance)


def edits_at(value: Value, scale: Factor, shift: Factor, distance: int = 0) -> Edits:
    """The same, for a value all of whose users expect the change."""
    node = value.producer
    if distance > MAX_DISTANCE or not is_plain_float(value):
        return _NO_CONSTANT
    step = _WayBack(scale, shift, distance + 1)
    if isinstance(node, ops.Convolution):
        return step.convolution(node)
    if isinstance(node, ops.MatMul):
        return step.matmul(node)
    if isinstance(node, ops.Add | ops.Sub | ops.Mul):
        return step.arithmetic(node)
    if isinstance(node, ops.View):
        moved = [None if factor is None else factors.before_view(factor, node) for factor in (scale, shift)]
        is_lost = any(new is None and old is not None for new, old in zip(moved, (scale, shift)))
        return _NOT_BY_CHANNEL if is_lost else edits_before(node.input, moved[0], moved[1], distance + 1)
    if isinstance(node, ops.Slice):
        return step.slice(node)
    if isinstance(node, ops.Concat):
        return step.concat(node)
    if isinstance(node, ops.Cast) and scale is not None and shift is None:
        return step.inside(node.input, scale)
    return _NO_CONSTANT


class _WayBack:
    """The factors as they reach one op, and what each kind of op does with them."""

    def __init__(self, scale: Factor, shift: Factor, distance: int) -> None:
        self.scale, self.shift, self.distance = scale, shift, distance
        self.axes = {
            axis for factor in (scale, shift) if factor is not None for axis in factors.varies(factor)
        }

    def inside(self, value: Value, scale: Array) -> Edits:
        """On to a value that had no scale like this one on it before."""
        if not is_safe_inside(scale, value, arriving=True):
            return OUT_OF_RANGE
        return edits_before(value, scale, None, self.distance)

    def convolution(self, conv: ops.Convolution) -> Edits:
        if not (conv.weight.made_by(ops.Constant) and conv.bias.made_by(ops.Constant)):
            return _NO_CONSTANT
        if not is_plain_float(conv.weight):
            return _NO_CONSTANT
        if self.axes - {conv.rank - 1}:
            return _NOT_BY_CHANNEL
        scale, shift = (None if factor is None else factor.reshape(-1) for factor in (self.scale, self.shift))
        edits = [Edit(conv, "bias", scale, shift)]
        if scale is not None:
            varied = conv.output_axes if scale.size > 1 else ()
            shape = [size if axis in varied else 1 for axis, size in enumerate(conv.weight.sizes)]
            edits.append(Edit(conv, "weight", scale.reshape(shape), is_weight=True))
        return edits

    def matmul(self, matmul: ops.MatMul) -> Edits:
        if self.scale is None or self.shift is not None:
            return _NO_CONSTANT
        # The rows of the result are those of a, and its columns those of b.
        sides = [
            (name, value)
            for name, value, other in (("b", matmul.b, 1), ("a", matmul.a, 2))
            if other not in self.axes
        ]
        found: Edits = _NOT_BY_CHANNEL
        for name, value in sides:
            if value.made_by(ops.Constant) and is_plain_float(value):
                return [Edit(matmul, name, self.scale, is_weight=True)]
        if not any(value.made_by(ops.Constant) for value in matmul.factors):
            for _, value in reversed(sides):
                if not isinstance(found := self.inside(value, self.scale), Skip):
                    break
        return found

    def arithmetic(self, node: ops.Binary) -> Edits:
        own = affine_of(node)
        if own is None:
            return self._product(node) if isinstance(node, ops.Mul) else self._sum(node)
        if isinstance(node, ops.Mul) and self.shift is not None:
            return _NO_CONSTANT
        if not isinstance(node, ops.Mul) and cancels_exactly(own.input):
            return MAY_CANCEL
        edit = constant_edit(node, self.scale, self.shift)
        if isinstance(edit, Skip):
            return edit
        if isinstance(node, ops.Mul) or self.scale is None:
            return [edit]
        return _both([edit], edits_before(own.input, self.scale, None, self.distance))

    def _product(self, node: ops.Binary) -> Edits:
        found: Edits = _NO_CONSTANT
        if self.scale is not None and self.shift is None:
            for value in filter(self._spans, node.data_inputs):
                if not isinstance(found := self.inside(value, self.scale), Skip):
                    break
        return found

    def _sum(self, node: ops.Binary) -> Edits:
        if not all(is_not_broadcast(value, node) for value in node.data_inputs):
            return _NO_CONSTANT
        # A term may be far larger than the sum.
        if self.shift is not None and not is_moderate(self.shift, node.output):
            return MAY_CANCEL
        if self.scale is not None:
            if not is_safe_inside(self.scale, node.output, arriving=True):
                return OUT_OF_RANGE
            first = edits_before(node.input1, self.scale, self.shift, self.distance)
            return (
                first
                if isinstance(first, Skip)
                else _both(first, edits_before(node.input2, self.scale, None, self.distance))
            )
        found = edits_before(node.input1, None, self.shift, self.distance)
        if isinstance(found, Skip) and isinstance(node, ops.Add):
            return edits_before(node.input2, None, self.shift, self.distance)
        return found

    def _spans(self, value: Value) -> bool:
        """Whether an operand has every dimension in which the factors vary."""
        assert self.scale is not None
        return all(value.shape[axis] == self.scale.shape[axis] for axis in self.axes)

    def slice(self, node: ops.Slice) -> Edits:
        if any(node.input.shape[axis] != node.output.shape[axis] for axis in self.axes):
            return _NOT_BY_CHANNEL
        return edits_before(node.input, self.scale, self.shift, self.distance)

    def concat(self, concat: ops.Concat) -> Edits:
        edits, start = list[Edit](), 0
        for part in concat.inputs:
            scale, shift = self.scale, self.shift
            if concat.axis in self.axes:
                taken = range(start, start := start + part.sizes[concat.axis])
                scale, shift = (_part(factor, taken, concat.axis) for factor in (scale, shift))
            if isinstance(found := edits_before(part, scale, shift, self.distance), Skip):
                return found
            edits += found
        return edits


def _part(factor: Factor, taken: range, axis: int) -> Factor:
    return factor if factor is None or factor.shape[axis] == 1 else np.take(factor, taken, axis)


def _both(first: list[Edit], second: Edits) -> Edits:
    return second if isinstance(second, Skip) else first + second
