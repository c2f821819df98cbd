"""What every op of the builder rests on: operands, constants, attributes, and making one op."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import Any, Concatenate, ParamSpec, TypeAlias, TypeVar

import numpy as np

from tosa_ir.bindings import (
    Context,
    Location,
    MlirType,
    MlirValue,
    Operation,
    ir_of,
    mlir_errors,
    verify,
)
from tosa_ir.builder.data import DType, converted, element_name, natural_name
from tosa_ir.builder.quantisation import checked_quantisation, quantisation_of
from tosa_ir.builder.scope import Scope, caller
from tosa_ir.builder.tensor import Computed, Constant, Elements, Tensor, TensorLike
from tosa_ir.constants import make_attribute, storage_type
from tosa_ir.errors import TosaError, position_of
from tosa_ir.limits import MAX_RANK
from tosa_ir.ops.emit import emit, emit_shape
from tosa_ir.shapes.rules import result_shapes
from tosa_ir.shapes.sizes import Shape, broken, overflows, spell
from tosa_ir.types import make_type, tensor_type

# A tensor, or the numbers of a `!tosa.shape`.
Operand: TypeAlias = Tensor | tuple[int, ...]

_KINDS = {"f": "floats", "i": "signed integers", "u": "unsigned integers", "b": "booleans"}
# Up to this size, constants are shared by value; above it, only the uses of one Tensor share.
_MAX_SHARED_ELEMENTS = 256

B = TypeVar("B", bound="Core")
P = ParamSpec("P")
R = TypeVar("R")


def call(method: Callable[Concatenate[B, P], R]) -> Callable[Concatenate[B, P], R]:
    """A public method: if it fails, it leaves no ops behind, and the error points at its caller."""

    @functools.wraps(method)
    def guarded(self: B, /, *args: P.args, **kwargs: P.kwargs) -> R:
        scope = self._here
        keep = len(scope.journal)
        scope.calls += 1
        try:
            return method(self, *args, **kwargs)
        except Exception as error:
            scope.undo(keep)
            if isinstance(error, TosaError) and error.position is None:
                position = caller() if self._located is None else position_of(self._located)
                error.diagnostics[0] = error.diagnostics[0]._replace(position=position)
            raise
        finally:
            scope.calls -= 1
            if not scope.calls:
                scope.journal.clear()

    return guarded


class Core:
    def __init__(self, context: Context, insertion_point: Any) -> None:
        self._context = context
        self._ir = ir_of(context)
        self._tensor_classes: tuple[type, ...] = (Tensor, self._ir.Value)  # what is no array or number
        self._outermost = Scope(insertion_point)
        self._scope: Scope | None = self._outermost
        self._located: Location | None = None

    @contextlib.contextmanager
    def at(self, location: Location | str) -> Iterator[None]:
        """In this block, new ops and errors have this location, or this name, and not the caller's line."""
        if isinstance(location, str):
            location = self._ir.Location.name(location, context=self._context)
        outer, self._located = self._located, location
        try:
            yield
        finally:
            self._located = outer

    @call
    def constant(
        self,
        data: TensorLike,
        dtype: DType | None = None,
        *,
        scale: float | Sequence[float] | None = None,
        zero_point: int = 0,
        axis: int = 0,
        resource: str | None = None,
    ) -> Tensor:
        """A copy of an array. With a `scale`, or one for each index of `axis`, it holds stored integers.

        With a `resource`, it is stored as a `dense_resource` of that name.
        """
        plain = self._elements(natural_name(data) if dtype is None else dtype)
        tensor = self._constant(data, plain)
        quantisation = checked_quantisation(plain.element, tensor.shape, scale, zero_point, axis)
        assert isinstance(tensor._source, Constant)
        source = tensor._source._replace(resource=resource)
        return Tensor(self, tensor.shape, Elements(plain.mlir, quantisation), source)

    @call
    def wrap(self, value: MlirValue, *, scale: float | None = None, zero_point: int = 0) -> Tensor:
        """A value of the caller's own IR, which must be visible where the builder inserts."""
        if not isinstance(value, self._ir.Value) or value.context is not self._context:
            raise TosaError("wrap takes an MLIR value from the builder's context")
        described = tensor_type(value.type)
        if described is None or described.shape is None or 0 in described.shape:
            raise TosaError(f"the builder needs a ranked tensor that is not empty, not {value.type}")
        element_type = value.type.element_type
        given = checked_quantisation(described.element, described.shape, scale, zero_point)
        elements = Elements(element_type, given or quantisation_of(str(element_type)))
        return Tensor(self, described.shape, elements, Computed(value, self._outermost))

    @property
    def _here(self) -> Scope:
        if self._scope is None:
            raise TosaError("the builder has finished", caller())
        return self._scope

    def _location(self) -> Location:
        return self._located or self._ir.Location.file(*caller(), self._context)

    def _elements(self, dtype: DType) -> Elements:
        name = element_name(dtype)
        try:
            with mlir_errors(self._context):
                return Elements(self._ir.Type.parse(name, self._context))
        except TosaError:
            raise TosaError(f"{dtype!r} is not an element type") from None

    def _type(self, op: str, shape: Shape, elements: Elements) -> MlirType:
        if len(shape) > MAX_RANK or overflows(shape) or any(size is not None and size < 1 for size in shape):
            limits = f"at most {MAX_RANK} dimensions, positive sizes and fewer than 2**63 elements"
            raise broken(op, f"a tensor has {limits}, but this one is {spell(shape)}")
        return make_type(shape, elements.mlir)

    def _constant(self, data: Any, elements: Elements) -> Tensor:
        array = converted(data, elements.element)
        return Tensor(self, array.shape, elements, Constant(array, self._location()))

    def _tensor(self, value: TensorLike, like: Tensor | None = None) -> Tensor:
        """An operand. Arrays and numbers become constants, with the elements of `like`."""
        if isinstance(value, Tensor):
            return value
        if isinstance(value, self._ir.Value):
            return self.wrap(value)
        return self.constant(value) if like is None else self._constant(value, like._elements)

    def _alike(self, op: str, values: Sequence[TensorLike]) -> list[Tensor]:
        """Operands that must have one element type, scale and zero point."""
        given = [self._tensor(value) for value in values if isinstance(value, self._tensor_classes)]
        arrays = [value for value in values if isinstance(value, np.ndarray)]
        like = given[0] if given else self._tensor((arrays or values)[0])
        for other in given:
            if other._elements != like._elements:
                raise TosaError(
                    f"{op}: the operands must be alike, but hold {like._elements} and {other._elements}"
                )
        return [self._tensor(value, like) for value in values]

    def _require(self, op: str, tensor: Tensor, kinds: str, *, quantised: bool = True) -> None:
        """Refuse what the op would misread. Only some ops know what to do with a scale."""
        elements = tensor._elements
        if not elements.element.kind or elements.element.kind not in kinds:
            wanted = " or ".join(_KINDS[kind] for kind in kinds)
            raise TosaError(f"{op} takes {wanted}, not {tensor.dtype}")
        if elements.quantisation and not quantised:
            advice = "use rescale, or cast to work on the stored integers"
            raise TosaError(f"{op} would ignore the scale and zero point of its operand: {advice}")
        self._one_scale(op, tensor)

    def _one_scale(self, op: str, tensor: Tensor) -> Tensor:
        if isinstance(tensor.scale, tuple):
            raise TosaError(f"{op} cannot take a tensor with a scale for each channel: rescale it first")
        return tensor

    def _seen_as(self, tensor: Tensor, elements: Elements) -> Tensor:
        """The same value, with another scale and zero point."""
        return Tensor(self, tensor.shape, elements, tensor._source)

    def _stored(self, tensor: Tensor) -> Tensor:
        return self._seen_as(tensor, Elements(tensor._elements.mlir))

    def _scalar(self, value: float, like: Elements) -> Tensor:
        """An operand such as a zero point, which is one number of the stored type."""
        return self._constant([value], Elements(storage_type(like.mlir)))

    def _zero_point(self, tensor: Tensor) -> Tensor:
        return self._scalar(tensor.zero_point, tensor._elements)

    def _value(self, operand: Operand) -> MlirValue:
        if isinstance(operand, tuple):
            return self._shared(operand, lambda: self._const_shape(operand))
        source = operand._source
        if isinstance(source, Computed):
            if source.scope is not (self._scope or self._outermost):
                advice = "a region sees only the inputs that it is given"
                raise TosaError(f"{operand!r} belongs to another builder or region: {advice}")
            return source.value
        if operand._builder._context is not self._context:
            raise TosaError(f"{operand!r} belongs to another builder's context")
        small = source.array.size <= _MAX_SHARED_ELEMENTS
        key = (operand._elements.mlir, operand.shape, source.array.tobytes()) if small else operand
        return self._shared(key, lambda: self._const(operand, source))

    def _shared(self, key: Hashable, make: Callable[[], Operation]) -> MlirValue:
        scope = self._here
        if key not in scope.constants:
            op = make()
            scope.constants[key] = op.result
            # `Tensor.value` comes here outside any call, and then there is nothing to undo.
            scope.journal[-1:] = [(op, key)] if scope.calls else []
        return scope.constants[key]

    def _const(self, tensor: Tensor, source: Constant) -> Operation:
        result = self._type("const", tensor.shape, tensor._elements)
        values = make_attribute(source.array, tensor._elements.mlir, source.resource)
        return self._create("tosa.const", [result], [], {"values": values}, location=source.location)

    def _const_shape(self, numbers: tuple[int, ...]) -> Operation:
        op = emit_shape(numbers, self._location(), self._here.insertion_point)
        self._here.journal.append((op, None))
        return op

    def _create(
        self,
        name: str,
        results: Sequence[MlirType],
        operands: Sequence[MlirValue],
        attributes: Mapping[str, Any],
        *,
        regions: int = 0,
        location: Location | None = None,
    ) -> Operation:
        scope = self._here
        op = emit(
            name, results, operands, attributes, location or self._location(), scope.insertion_point, regions
        )
        scope.journal.append((op, None))
        return op

    def _emit_each(
        self, name: str, operands: Sequence[Operand], results: Sequence[Elements], **attributes: Any
    ) -> list[Tensor]:
        """One op, with results in the shapes that its rule gives, checked by MLIR's verifier."""
        given = [operand.shape if isinstance(operand, Tensor) else operand for operand in operands]
        shapes = [shape or () for shape in result_shapes(name, *given, **attributes)]
        types = [self._type(name, shape, elements) for shape, elements in zip(shapes, results)]
        op = self._create(f"tosa.{name}", types, list(map(self._value, operands)), attributes)
        return self._tensors(self._verified(op).results, shapes, results)

    def _verified(self, op: Operation) -> Operation:
        verify(op)
        return op

    def _emit(self, name: str, operands: Sequence[Operand], result: Elements, **attributes: Any) -> Tensor:
        return self._emit_each(name, operands, [result], **attributes)[0]

    def _tensors(
        self, values: Sequence[MlirValue], shapes: Sequence[Shape], elements: Sequence[Elements]
    ) -> list[Tensor]:
        sources = [Computed(value, self._here) for value in values]
        return [Tensor(self, *parts) for parts in zip(shapes, elements, sources)]
