"""What whole families of ops share: operands, traits, and the roles of their dimensions."""

from __future__ import annotations

import math
import weakref
from collections.abc import Callable
from typing import Any, ClassVar, TypeVar

from tosa_ir.bindings import MlirAttribute
from tosa_ir.constants import is_splat, read_attribute, resource_name
from tosa_ir.ops.attributes import Choice, ElementType, Flag, Integer, Integers
from tosa_ir.ops.nodes import Node, Operand, Value
from tosa_ir.types import Array

# Reading a resource copies it. A copy above this size is kept only while someone holds it.
_MAX_KEPT_BYTES = 2**16

T = TypeVar("T")


class Pure(Node):
    is_pure = True


class Constant(Pure):
    """An op that is its data. That of a new one may be `pending`: an array that the IR does not hold yet."""

    data_attribute: ClassVar[str] = "values"
    pending: Array | None = None
    # The name of the resource that holds the data, or will. It is known once the data has been read.
    resource: str | None = None
    _read: Callable[[], Array | None] | None = None
    _derived: dict[Callable[[Array], Any], Any] | None = None

    @property
    def stored(self) -> MlirAttribute:
        return self.op.attributes[self.data_attribute]

    @property
    def is_splat(self) -> bool:
        """Whether it is stored as one element. This reads no data."""
        if self.pending is not None:
            return is_splat(self.pending)
        return bool(getattr(self.stored, "is_splat", False))

    def data(self) -> Array | None:
        if self.pending is not None or self.output.maybe_type is None:
            return self.pending
        found = self._read() if self._read else None
        if found is None and (found := read_attribute(self.stored, self.output.type.element)) is not None:
            self.resource = resource_name(self.stored)
            self._read = weakref.ref(found) if found.nbytes > _MAX_KEPT_BYTES else lambda: found
        return found

    def derived(self, derive: Callable[[Array], T]) -> T | None:
        """What a function makes of its data, worked out once unless that is large. None if it has no data."""
        if self._derived is None:
            self._derived = {}
        elif derive in self._derived:
            known: T = self._derived[derive]
            return known
        found = None if (array := self.data()) is None else derive(array)
        if getattr(found, "nbytes", 0) <= _MAX_KEPT_BYTES:
            self._derived[derive] = found
        return found

    @property
    def was_read(self) -> bool:
        """Whether it is known to have data."""
        return self.pending is not None or self._read is not None

    def forget(self) -> None:
        """Drops what is known of its data, which is about to change."""
        self.pending = self._read = self._derived = None


class HasAxis(Node):
    axis = Integer()


class HasNanMode(Node):
    nan_mode = Choice("nan_mode", "propagate", "ignore", default="propagate")


class AnyOrder(Pure):
    """An op that works in any order of dimensions, once its axis and shape operands are in that order.

    Each shape operand has one or two entries for each dimension.
    """

    # How many leading operands have the op's dimensions; None for all of them.
    data_count: ClassVar[int | None] = 1

    @property
    def data_inputs(self) -> list[Value]:
        return self.inputs[: self.data_count]

    @property
    def needs_channel_last(self) -> bool:
        return False


class Elementwise(AnyOrder):
    """Each element of the result depends on one element of each data operand, which may broadcast."""


class Unary(Elementwise):
    input = Operand(0)


class Binary(Elementwise):
    data_count = 2
    commutes: ClassVar[bool] = False
    input1, input2 = Operand(0), Operand(1)


class Reduction(HasAxis, AnyOrder):
    """The result keeps the axis, with size 1."""

    input = Operand(0)


class View(Pure):
    """The same elements, each once, in another shape or order."""

    copies = True
    input = Operand(0)


class Image(Pure):
    """An op whose input and result are a batch, then spatial dimensions, then channels."""

    kinds = "fi"
    rank: ClassVar[int] = 4
    input = Operand(0)


class Pool(Image):
    kernel, stride, pad = Integers(), Integers(), Integers()


class Convolution(Image):
    weight, bias, input_zp, weight_zp = Operand(1), Operand(2), Operand(3), Operand(4)
    stride, acc_type, local_bound = Integers(), ElementType(), Flag()

    # The dimension of the weight that meets the input's channels, and those that make the result's.
    input_axis: ClassVar[int] = 3
    output_axes: ClassVar[tuple[int, ...]] = (0,)
    kernel_axes: ClassVar[tuple[int, ...]] = (1, 2)

    @property
    def factors(self) -> tuple[Value, Value]:
        return self.input, self.weight

    @property
    def kernel(self) -> tuple[int, ...]:
        return tuple(self.weight.sizes[axis] for axis in self.kernel_axes)

    @property
    def channels(self) -> int:
        """How many the result has."""
        return math.prod(self.weight.sizes[axis] for axis in self.output_axes)


class PaddedConvolution(Convolution):
    """A convolution that slides over its padded input, as all but the transposed one do."""

    pad, dilation = Integers(), Integers()


class ShapeOp(Pure):
    """An op that computes a `!tosa.shape`."""


class UnaryShapeOp(ShapeOp):
    input = Operand(0)


class BinaryShapeOp(ShapeOp):
    input1, input2 = Operand(0), Operand(1)
