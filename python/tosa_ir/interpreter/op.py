"""An op as its kernel sees it: attributes, element types, and a way to fail at its location."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from tosa_ir import limits
from tosa_ir.errors import TosaError
from tosa_ir.graph import Graph, Node, Value
from tosa_ir.types import Array, Element, parse_element

# Takes the op and its operands. The caller converts what it returns to the results' element types.
Kernel: TypeAlias = Callable[..., Array | tuple[Array, ...]]


class CannotRunError(TosaError):
    """The program may well be right, but it needs a kernel, data or room that the interpreter lacks."""


class GatherIndexError(TosaError):
    """A gather was given an index that is out of range."""


def element_of(value: Value) -> Element:
    """The element type of a tensor, a scalar or a `!tosa.shape`."""
    if value.type:
        return value.type.element
    text = str(value.mlir.type)
    return parse_element("index" if text.startswith("!tosa.shape") else text)


def widened(array: Array) -> Array:
    """Floats of fewer than 32 bits as float32, which holds them exactly; anything else as it is."""
    return array.astype(np.float32) if array.itemsize < 4 and array.dtype.kind not in "iub" else array


def reinterpreted(array: Array, unsigned: bool) -> Array:
    """The same bits as signed or unsigned integers."""
    return array.view(f"{'u' if unsigned else 'i'}{array.itemsize}")


class Op:
    __slots__ = ("graph", "node")

    def __init__(self, graph: Graph, node: Node) -> None:
        self.graph = graph
        self.node = node

    @property
    def result(self) -> Element:
        return element_of(self.node.outputs[0])

    def operand(self, number: int) -> Element:
        return element_of(self.node.inputs[number])

    def integers(self, name: str) -> tuple[int, ...]:
        return self.graph.integers(self.node, name)

    def number(self, name: str) -> Any:
        return self.node.op.attributes[name].value

    def flag(self, name: str) -> bool:
        return name in self.node.op.attributes and bool(self.number(name))

    def is_case(self, name: str, case: str) -> bool:
        """Whether an enumeration is present and has that case."""
        attributes = self.node.op.attributes
        return name in attributes and case in str(attributes[name])

    @property
    def ignores_nan(self) -> bool:
        return self.is_case("nan_mode", "IGNORE")

    def axis(self, array: Array) -> int:
        axis: int = self.number("axis")
        self.require(0 <= axis < array.ndim, f"has axis {axis}, but its input has rank {array.ndim}")
        return axis

    def error(self, complaint: str, kind: type[TosaError] = TosaError) -> TosaError:
        return kind(f"'{self.node.name}' op {complaint}", self.node.op.location)

    def cannot_run(self, reason: str) -> CannotRunError:
        return CannotRunError(f"cannot run '{self.node.name}': {reason}", self.node.op.location)

    def require(self, condition: object, complaint: str) -> None:
        if not condition:
            raise self.error(complaint)

    def require_rank(self, rank: int, *arrays: Array) -> None:
        for array in arrays:
            self.require(array.ndim == rank, f"needs an operand of rank {rank}, not {array.ndim}")

    def require_within(
        self, array: Array, least: int, greatest: int, what: str, kind: type[TosaError] = TosaError
    ) -> None:
        for found in (int(array.min()), int(array.max())):
            if not least <= found <= greatest:
                raise self.error(f"has {what} {found}, outside {least} to {greatest}", kind)

    def scalar(self, array: Array, what: str) -> Array:
        self.require(array.size == 1, f"needs one value for its {what}, not {array.size}")
        return array.reshape(())

    def zero_point(self, array: Array, of: Element) -> int:
        value = self.scalar(array, "zero point")
        if value == 0:
            return 0
        self.require(
            of.bits == 8 and of.kind != "f", f"has zero point {value}, but that of {of.name} must be 0"
        )
        return int(value)

    def reserve(self, shape: Sequence[int], itemsize: int | None = None) -> None:
        """Refuse an array past the limits before it is made. By default its elements are the result's."""
        self.reserve_rank(len(shape))
        size = math.prod(shape) * (itemsize or (self.result.bits + 7) // 8)
        if size > limits.MAX_RUN_BYTES:
            raise self.cannot_run(
                f"a tensor of shape {list(shape)} takes {size} bytes, and the limit is {limits.MAX_RUN_BYTES}"
            )

    def reserve_rank(self, rank: int) -> None:
        if rank > limits.MAX_RANK:
            raise self.cannot_run(f"a tensor has rank {rank}, and the limit is {limits.MAX_RANK}")
