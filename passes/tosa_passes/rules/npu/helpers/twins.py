"""Ops that compute the same as others."""

from __future__ import annotations

import weakref
from collections.abc import Hashable

import numpy as np

from tosa_ir import ops
from tosa_ir.analysis.constants import constant_of, is_constant
from tosa_ir.constants import compact
from tosa_ir.ops import Node, Value
from tosa_passes.rewrite import Rewriter

_MAX_DEPTH = 8


def are_alike(first: Node, second: Node, depth: int = _MAX_DEPTH) -> bool:
    """Whether two ops do the same to their first operands, whatever those are."""
    return (
        first.name == second.name
        and first.attributes() == second.attributes()
        and all(are_equal(a, b, depth) for a, b in zip(first.inputs[1:], second.inputs[1:]))
    )


def are_equal(first: Value, second: Value, depth: int = _MAX_DEPTH) -> bool:
    """Whether they are equal constants, or come from equal values by the same few elementwise ops."""
    ours, theirs = first.producer, second.producer
    if first is second:
        return True
    if ours is None or theirs is None or first.maybe_type is not second.maybe_type:
        return False
    if is_constant(first) and is_constant(second):
        return np.array_equal(constant_of(first), constant_of(second))
    if not depth or not _is_compared(ours):
        return False
    return are_alike(ours, theirs, depth - 1) and are_equal(ours.inputs[0], theirs.inputs[0], depth - 1)


def _is_compared(node: Node) -> bool:
    """Floats are not, as two zeros are equal but may have different signs."""
    return isinstance(node, ops.Elementwise) and not node.output.is_float


def is_before(first: Node, second: Node) -> bool:
    return first.block is second.block and first.op.is_before_in_block(second.op)


# Made once for each run of a rule over a graph, as comparing all the readers of a value takes quadratic time.
_FIRSTS: weakref.WeakKeyDictionary[Rewriter, dict[Node, Node]] = weakref.WeakKeyDictionary()


def earlier_twin(node: Node, rw: Rewriter) -> Value | None:
    """The first value in the op's block that is equal to its result, if that is another."""
    firsts = _FIRSTS.setdefault(rw, {})
    if node not in firsts:
        firsts.update(_firsts_among(node.block.nodes()))
    twin = firsts[node]
    # Other rules may have changed the graph since.
    is_there = not twin.erased and is_before(twin, node)
    return twin.output if is_there and are_equal(twin.output, node.output) else None


def _firsts_among(nodes: list[Node]) -> dict[Node, Node]:
    by_form: dict[Hashable, Node] = {}
    firsts: dict[Value, Node] = {}

    def form(value: Value) -> Hashable:
        return firsts.get(value, value) if value.array is None else compact(value.array).tobytes()

    compared = list(filter(_is_compared, nodes))
    for node in compared:
        key = node.name, node.output.mlir.type, *node.attributes().values(), *map(form, node.inputs)
        firsts[node.output] = by_form.setdefault(key, node)
    return {node: firsts[node.output] for node in compared}
