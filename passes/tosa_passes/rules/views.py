"""Reshapes and transposes that meet, or can be brought to. The layout pass decides where transposes go."""

from __future__ import annotations

import math

import numpy as np

from tosa_ir import ops, permutation
from tosa_ir.builder import Tensor
from tosa_ir.constants import compact
from tosa_ir.graph import edit
from tosa_ir.ops import Value
from tosa_ir.types import Array
from tosa_passes.rewrite import Example, Outcome, Rewriter, Skip, rule
from tosa_passes.rewrite.matching import ANY_TYPE, FLOATS, data_of, is_not_broadcast, maker
from tosa_passes.rules import factors

# How many elementwise ops a view is moved across.
_MAX_CHAIN = 16

_NOT_MOVABLE = Skip("a type has no rank, or speaks of its dimensions")


@rule(ops.Reshape, exact=True, reads=ops.Reshape)
def reshape_of_reshape(outer: ops.Reshape, rw: Rewriter) -> Outcome:
    """reshape(reshape(x)) -> reshape(x)."""
    x = maker(outer.input, ops.Reshape).input
    return rw.copy(outer, input=x) if all(map(edit.is_movable, (x, outer.input))) else _NOT_MOVABLE


@reshape_of_reshape.example
def _reshapes(b: Example) -> Tensor:
    rows, columns = b.sizes(2)
    return b.reshape(b.reshape(b.input([rows, columns], b.pick(*ANY_TYPE)), -1), [columns, 1, rows])


@rule(ops.Transpose, exact=True, reads=ops.Transpose)
def transpose_of_transpose(outer: ops.Transpose, rw: Rewriter) -> Outcome:
    """transpose(transpose(x)) -> transpose(x), or x."""
    inner = maker(outer.input, ops.Transpose)
    if not all(map(edit.is_movable, (inner.input, outer.input))):
        return _NOT_MOVABLE
    perms = permutation.apply(outer.perms, inner.perms)
    if perms == permutation.identity(len(perms)):
        return inner.input
    if outer.input.is_shared:
        return rw.skip("the first result has another use")
    return rw.copy(outer, input=inner.input, perms=perms)


@transpose_of_transpose.example
def _transposes(b: Example) -> Tensor:
    return b.transpose(
        b.transpose(b.input(b.sizes(3), b.pick(*ANY_TYPE)), [1, 2, 0]), b.pick([2, 0, 1], [0, 2, 1])
    )


@rule(ops.Transpose, exact=True)
def transpose_as_reshape(transpose: ops.Transpose, rw: Rewriter) -> Outcome:
    """transpose(x) -> reshape(x), if it moves only dimensions of size 1."""
    x = transpose.input
    if not permutation.keeps_element_order(transpose.perms, x.shape):
        return None
    if not edit.is_movable(x):
        return _NOT_MOVABLE
    if x.shape.count(None) > 1:
        return rw.skip("a reshape can leave only one size unknown")
    return rw.reshape(x, permutation.apply(transpose.perms, x.shape))


@transpose_as_reshape.example
def _unit_dimensions(b: Example) -> Tensor:
    return b.transpose(b.input([1, *b.sizes(2)], b.pick(*ANY_TYPE)), [1, 0, 2])


def _chain_before(view: ops.View) -> list[tuple[ops.Elementwise, Value]]:
    """The elementwise ops that lead only to a view, last first, each with its running operand."""
    chain: list[tuple[ops.Elementwise, Value]] = []
    value = view.input
    while (
        isinstance(node := value.producer, ops.Elementwise)
        and not value.is_shared
        and len(chain) < _MAX_CHAIN
    ):
        computed = [operand for operand in node.data_inputs if not operand.made_by(ops.Constant)]
        whole = [operand for operand in computed or node.data_inputs if is_not_broadcast(operand, node)]
        if len(computed) > 1 or not whole:
            break
        value = whole[0]
        chain.append((node, value))
    return chain


def _moved_up(view: ops.View, chain: list[tuple[ops.Elementwise, Value]], rw: Rewriter) -> Outcome:
    """The chain computed in the shape and order that the view gives."""
    if not all(map(edit.is_movable, [view.output, *[x for node, _ in chain for x in node.data_inputs]])):
        return _NOT_MOVABLE
    if any(node.needs_channel_last for node, _ in chain) and not _keeps_channels(view):
        return rw.skip("a rescale would lose its channels")
    # For each op, its constants as the view sees them.
    constants = [
        {value: _factor(value, view) for value in node.data_inputs if value is not running}
        for node, running in chain
    ]
    if any(factor is None for own in constants for factor in own.values()):
        return rw.skip("a constant would not broadcast in the other shape")
    source = chain[-1][1]
    if isinstance(view, ops.Transpose):
        result = rw.transpose(source, view.perms)
    else:
        result = rw.reshape(source, view.output.shape)
    for (node, _), own in zip(reversed(chain), reversed(constants)):
        operands = zip(node.operand_names, node.data_inputs)
        result = rw.copy(node, **{name: own.get(value, result) for name, value in operands})
    return result


def _keeps_channels(view: ops.View) -> bool:
    """Whether each element keeps its index in the last dimension."""
    *others, channels = view.input.shape or (1,)
    moved = factors.after_view(np.arange(channels or 0).reshape([1] * len(others) + [-1]), view)
    return moved is not None and moved.shape[-1:] == (channels,)


def _factor(constant: Value, view: ops.View) -> Array | None:
    """None if it would grow."""
    array = compact(data_of(constant))
    moved = factors.after_view(array, view)
    return moved if moved is not None and moved.size <= array.size else None


@rule(ops.Reshape, exact=True, reads=ops.Elementwise)
def reshapes_together(reshape: ops.Reshape, rw: Rewriter) -> Outcome:
    """reshape(reshape(x) + c) -> reshape(x) + c, across any elementwise ops with constants."""
    chain = _chain_before(reshape)
    return _moved_up(reshape, chain, rw) if chain and chain[-1][1].made_by(ops.Reshape) else None


@reshapes_together.example
def _linear(b: Example) -> Tensor:
    (batch, rows, columns), dtype = b.sizes(3), b.pick(*FLOATS)
    flat = b.reshape(b.input([batch, rows, columns], dtype), [-1, columns])
    return b.reshape(b.abs(flat + b.random([columns], dtype)), [batch, rows, 1, columns])


@rule(ops.Reshape, ops.Transpose, exact=True, reads=ops.Elementwise)
def view_into_constants(view: ops.View, rw: Rewriter) -> Outcome:
    """transpose(cast(w) * s) -> cast(transpose(w)) * s, which leaves a compressed weight compressed."""
    chain = _chain_before(view)
    if not chain or not (weight := chain[-1][1]).made_by(ops.Constant):
        return None
    if weight.is_shared and math.prod(weight.sizes) > 1:
        return rw.skip("the weight has another use")
    return _moved_up(view, chain, rw)


@view_into_constants.example
def _compressed(b: Example) -> Tensor:
    rows, columns = b.sizes(2)
    weight = b.cast(b.random([rows, columns], "i8"), "f32") * b.random([rows, 1])
    return b.input([1, 1]) * b.pick(b.transpose, lambda x: b.reshape(x, [1, rows, columns]))(weight)


RULES = (
    reshape_of_reshape,
    transpose_of_transpose,
    transpose_as_reshape,
    reshapes_together,
    view_into_constants,
)
