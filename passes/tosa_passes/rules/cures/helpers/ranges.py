"""The least and the greatest number that an integer tensor can hold, whatever the model's inputs."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from tosa_ir import ops
from tosa_ir.analysis.constants import constant_of, is_constant, number_in, result_of
from tosa_ir.analysis.int8 import is_integer, is_plain_rescale
from tosa_ir.ops import Node, Value
from tosa_ir.types import integer_range
from tosa_passes.rewrite.matching import before_reshapes

Range: TypeAlias = tuple[int, int]

_MAX_DEPTH = 8
_MONOTONE: dict[type[Node], Callable[[int, int], int]] = {
    ops.Add: operator.add,
    ops.Sub: operator.sub,
    ops.Mul: operator.mul,
    ops.Maximum: max,
    ops.Minimum: min,
}


def limits_of(dtype: str) -> Range:
    return integer_range(int(dtype[1:]), False)


def at_corners(function: Callable[[int, int], int], first: Range, second: Range) -> Range:
    """The range of a function that only rises or only falls with each of its operands."""
    corners = [function(*pair) for pair in itertools.product(first, second)]
    return min(corners), max(corners)


def range_of(value: Value, depth: int = _MAX_DEPTH) -> Range:
    least, greatest = limits = limits_of(value.dtype)
    if (array := value.array) is not None:
        return int(array.min()), int(array.max())
    if not depth or not value.producer:
        return limits
    low, high = _unwrapped(value.producer, lambda operand: range_of(operand, depth - 1)) or limits
    return (low, high) if least <= low and high <= greatest else limits


def _unwrapped(node: Node, inner: Callable[[Value], Range]) -> Range | None:
    if not node.inputs or not is_integer(node.inputs[0]):
        return None
    is_plain_cast = isinstance(node, ops.Cast) and not node.reads_unsigned
    if node.copies or is_plain_cast or isinstance(node, ops.ReduceMax | ops.ReduceMin):
        return inner(node.inputs[0])
    if isinstance(node, ops.Table) and is_constant(node.table):
        entries = constant_of(node.table).astype(np.int64) << (0 if node.input.dtype == "i8" else 7)
        return int(entries.min()), int(entries.max())
    if isinstance(node, ops.Rescale) and keeps_order(node):
        ends = np.array(inner(node.input), node.input.element.dtype)
        low, high = result_of(node, [ends, *map(constant_of, node.inputs[1:])]).tolist()
        return low, high
    if type(node) not in _MONOTONE:
        return None
    if isinstance(node, ops.Mul) and (not is_constant(node.shift) or number_in(node.shift)):
        return None
    low, high = at_corners(_MONOTONE[type(node)], *map(inner, node.inputs[:2]))
    return low, (0 if isinstance(node, ops.Sub) and _is_maximum_of(node.input2, node.input1) else high)


def keeps_order(rescale: ops.Rescale) -> bool:
    """Whether it is one rising function of all its elements, defined for each number of its input's type."""
    if not is_plain_rescale(rescale) or rescale.per_channel or rescale.input.dtype not in ("i8", "i16"):
        return False
    return number_in(rescale.shift) > rescale.input.element.bits


def _is_maximum_of(maximum: Value, x: Value) -> bool:
    """As in a softmax, where the maximum may be taken before both are widened."""
    outer, twin = maximum.made_by(ops.Rescale), x.made_by(ops.Rescale)
    if outer and twin and all(map(keeps_order, (outer, twin))) and _scale_of(outer) == _scale_of(twin):
        maximum, x = outer.input, twin.input
    reduction = maximum.made_by(ops.ReduceMax)
    if reduction is None or reduction.input.sizes != x.sizes:
        return False
    return before_reshapes(reduction.input) is before_reshapes(x)


def _scale_of(rescale: ops.Rescale) -> Sequence[object]:
    return [rescale.rounding_mode, *map(number_in, rescale.inputs[1:])]
