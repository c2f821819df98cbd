"""Which values depend on constants alone, and their data, worked out on demand by the interpreter."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from tosa_ir import ops
from tosa_ir.constants import compact, is_splat, stored_bytes
from tosa_ir.errors import TosaError
from tosa_ir.limits import MAX_FOLD_BYTES
from tosa_ir.ops import Node, Value
from tosa_ir.ops.nodes import UnknownError
from tosa_ir.types import Array

# An exporter leaves a constant behind a few reshapes and rescales, or behind a batch norm's square root.
_MAX_DEPTH = 8


def fixed_values(nodes: Iterable[Node]) -> set[Value]:
    """All that these ops compute from constants alone. Each op comes after those that it reads."""
    fixed: set[Value] = set()
    for node in nodes:
        if node.is_pure and fixed.issuperset(node.inputs):
            fixed.update(node.outputs)
    return fixed


def is_constant(value: Value, depth: int = _MAX_DEPTH) -> bool:
    """Whether it is a constant with data, or lies a few views and elementwise ops behind such ones."""
    node = value.producer
    if isinstance(node, ops.Constant):
        return value.maybe_numbers is not None or value.array is not None
    if not depth or not isinstance(node, ops.Elementwise | ops.View):
        return False
    return all(is_constant(each, depth - 1) for each in node.inputs)


def maybe_constant(value: Value) -> Array | None:
    """What a value holds, if that depends on constants alone and can be worked out."""
    if (array := value.array) is not None:
        return array
    known = Evaluator().take(value)
    return known.array if known else None


def constant_of(value: Value) -> Array:
    """The same, where it must be known. A rule that asks in vain leaves its op alone."""
    if (array := maybe_constant(value)) is None:
        raise UnknownError("the data of a constant is not known")
    return array


def number_in(value: Value) -> int:
    return int(constant_of(value).item())


def result_of(node: Node, operands: Sequence[Array]) -> Array:
    """What an op of one result gives for these operands, whatever their shapes."""
    from tosa_ir.interpreter import evaluate_node

    (result,) = evaluate_node(node, operands)
    return result


class Known(NamedTuple):
    array: Array
    resource: str | None = None  # the name of the resource that most of it came from


class Evaluator:
    """An array is kept only until its last user has had it."""

    def __init__(self) -> None:
        self._known: dict[Value, Known | None] = {}
        self._uses_left: dict[Value, int] = {}

    def take(self, value: Value) -> Known | None:
        """None if it is no constant, if some data is missing, or if running an op on the way is an error."""
        pending = [value]
        while pending:
            top = pending[-1]
            node = top.producer
            if top in self._known:
                pending.pop()
            elif node is None or not node.is_pure or len(node.outputs) > 1:
                self._known[top] = None
            elif missing := [operand for operand in node.inputs if operand not in self._known]:
                pending += missing
            else:
                self._known[top] = self._evaluate(node)
                self._uses_left[top] = len(top.uses)
                if self._known[top] is not None:
                    for operand in node.inputs:
                        self._used(operand)
        known = self._known[value]
        if known is not None:
            self._used(value)
        return known

    def _used(self, value: Value) -> None:
        self._uses_left[value] -= 1
        if self._uses_left[value] <= 0:
            self._known.pop(value, None)

    def _evaluate(self, node: Node) -> Known | None:
        if isinstance(node, ops.ConstShape):
            return Known(np.array(node.values, np.int64))
        if isinstance(node, ops.Constant):
            array = node.data()
            return None if array is None else Known(array, node.resource)
        operands = [known for value in node.inputs if (known := self._known[value]) is not None]
        if len(operands) < len(node.inputs):
            return None
        try:
            if node.output.maybe_type is None:
                return Known(result_of(node, [known.array for known in operands]))
            array = _compact_result(node, [known.array for known in operands])
        except TosaError:  # An op that is an error to run stays, for whoever runs it to be told.
            return None
        if array is None:
            return None
        tensors = [known for known, value in zip(operands, node.inputs) if value.maybe_type]
        largest = max(tensors, key=lambda known: (stored_bytes(known.array), bool(known.resource)))
        return Known(array, largest.resource)


def _compact_result(node: Node, operands: Sequence[Array]) -> Array | None:
    """A splat is computed on one element, wherever that gives the same."""
    shape, first = node.output.sizes, operands[0]
    if node.copies and is_splat(first) and first.size:
        return np.broadcast_to(compact(first).reshape(()), shape) if math.prod(shape) < 2**59 else None
    if isinstance(node, ops.Elementwise) and not node.needs_channel_last:
        operands = [*map(compact, operands[: node.data_count]), *operands[node.data_count :]]
    elif isinstance(node, ops.Reduction) and is_splat(first):
        line = [size if axis == node.axis else 1 for axis, size in enumerate(first.shape)]
        operands = [np.broadcast_to(compact(first), line)]
    if max(array.nbytes for array in operands) > MAX_FOLD_BYTES:
        return None
    result = result_of(node, operands)
    fits = result.ndim == len(shape) and all(size in (1, whole) for size, whole in zip(result.shape, shape))
    if not fits:  # Its type promises another shape.
        return None
    return result if result.shape == shape else np.broadcast_to(result, shape)
