"""The values that a builder hands out."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias, cast

import numpy as np

from tosa_ir.bindings import Context, MlirType, MlirValue
from tosa_ir.builder.quantisation import Quantisation
from tosa_ir.builder.scope import Scope
from tosa_ir.ops import Value
from tosa_ir.shapes.sizes import Shape, spell
from tosa_ir.types import Array, Element, parse_element


class Owner(Protocol):
    """What a tensor asks of the builder that made it."""

    _context: Context

    def _value(self, operand: Tensor) -> MlirValue: ...
    def add(self, a: TensorLike, b: TensorLike, /) -> Tensor: ...
    def sub(self, a: TensorLike, b: TensorLike, /) -> Tensor: ...
    def mul(self, a: TensorLike, b: TensorLike, /) -> Tensor: ...
    def matmul(self, a: TensorLike, b: TensorLike, /) -> Tensor: ...
    def negate(self, x: TensorLike, /) -> Tensor: ...


class Elements(NamedTuple):
    """What a tensor holds: its MLIR element type, and what its integers stand for."""

    mlir: MlirType
    quantisation: Quantisation | None = None

    @property
    def element(self) -> Element:
        return parse_element(str(self.mlir))

    @property
    def zero_point(self) -> int:
        return self.quantisation.zero_point if self.quantisation else 0

    def __str__(self) -> str:
        return f"{self.element.name} with {self.quantisation}" if self.quantisation else self.element.name


class Tensor:
    """A value in a graph that is being built. Only a `Builder` makes one."""

    # Makes NumPy leave `array + tensor` to the reflected operators below.
    __array_ufunc__ = None

    def __init__(self, owner: object, shape: Shape, elements: Elements, source: Computed | Constant) -> None:
        self.shape = shape
        self._builder = cast(Owner, owner)
        self._elements = elements
        self._source = source

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def dtype(self) -> str:
        """The element type as MLIR spells it, such as `f32`. For a quantised tensor, that of its integers."""
        return self._elements.element.name

    @property
    def scale(self) -> float | tuple[float, ...] | None:
        """None unless the tensor is quantised. A tuple holds a scale for each channel."""
        found = self._elements.quantisation
        return None if found is None else found.scales[0] if found.axis is None else found.scales

    @property
    def zero_point(self) -> int:
        return self._elements.zero_point

    @property
    def value(self) -> MlirValue:
        """The MLIR value."""
        return self._builder._value(self)

    def __repr__(self) -> str:
        return f"<Tensor {spell(self.shape)} of {self._elements}>"

    def __bool__(self) -> bool:
        raise TypeError("a Tensor has no value until the graph runs: use Builder.select or Builder.cond_if")

    def __add__(self, other: TensorLike) -> Tensor:
        return self._builder.add(self, other)

    def __radd__(self, other: TensorLike) -> Tensor:
        return self._builder.add(other, self)

    def __sub__(self, other: TensorLike) -> Tensor:
        return self._builder.sub(self, other)

    def __rsub__(self, other: TensorLike) -> Tensor:
        return self._builder.sub(other, self)

    def __mul__(self, other: TensorLike) -> Tensor:
        return self._builder.mul(self, other)

    def __rmul__(self, other: TensorLike) -> Tensor:
        return self._builder.mul(other, self)

    def __matmul__(self, other: TensorLike) -> Tensor:
        return self._builder.matmul(self, other)

    def __rmatmul__(self, other: TensorLike) -> Tensor:
        return self._builder.matmul(other, self)

    def __neg__(self) -> Tensor:
        return self._builder.negate(self)


class Computed(NamedTuple):
    value: MlirValue
    scope: Scope


class Constant(NamedTuple):
    """Data that becomes a `tosa.const` where it is first used, so any region may use it."""

    array: Array
    location: Any
    resource: str | None = None


TensorLike: TypeAlias = Tensor | Value | Array | np.generic | float | Sequence[Any]
