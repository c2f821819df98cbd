"""The builder on which a rule's examples are made."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

from tosa_ir.bindings import Module
from tosa_ir.builder import Builder, Tensor
from tosa_ir.ops import Node
from tosa_ir.types import Array, integer_range, parse_element

T = TypeVar("T")

_MAX_INTEGER = 100


def random_array(rng: np.random.Generator, shape: Sequence[int], dtype: str) -> Array:
    """Floats from the standard normal distribution, small integers, or booleans."""
    element = parse_element(dtype)
    if element.kind == "f":
        return np.asarray(rng.standard_normal(shape)).astype(element.dtype)
    least, greatest = integer_range(element.bits, element.kind != "i")
    drawn = rng.integers(max(least, -_MAX_INTEGER), min(greatest, _MAX_INTEGER), shape, endpoint=True)
    return np.asarray(drawn).astype(element.dtype)


class Example(Builder):
    """A `Builder` that also makes seeded choices."""

    def __init__(self, seed: int, module: Module | None = None) -> None:
        super().__init__(module)
        self.rng = np.random.default_rng(seed)
        self._is_wide = self._drew_integers = False
        self._largest = 2 + min(seed // 2, 4)

    def pick(self, *choices: T) -> T:
        return choices[self.rng.integers(len(choices))]

    def sizes(self, count: int) -> list[int]:
        """Sizes of at least 2, which grow with the seed."""
        return [int(size) for size in self.rng.integers(2, self._largest, count, endpoint=True)]

    def random(self, shape: Sequence[int], dtype: str = "f32") -> Tensor:
        """A constant of random values."""
        array, element = random_array(self.rng, shape, dtype), parse_element(dtype)
        if self._is_wide and element.kind in "iu":
            self._drew_integers, ends = True, integer_range(element.bits, element.kind == "u")
            # Sums need room, so wider numbers come in all sizes.
            room = self.rng.integers(2, element.bits - 8) if element.bits > 16 else 0
            anywhere = self.rng.integers(*ends, shape, array.dtype.type, endpoint=True)
            extreme = self.rng.choice(np.array(ends, array.dtype), shape)
            array = np.asarray(np.where(self.rng.random(shape) < 0.25, extreme, anywhere) >> int(room))
        return self.constant(array, dtype)

    def foreign(
        self, kind: type[Node] | str, operands: Sequence[Tensor], like: Tensor, **attributes: Any
    ) -> Tensor:
        """An op that is no TOSA 1.0, by its class or its name. Its result has the type of `like`."""
        name = kind if isinstance(kind, str) else kind.op_name
        result = self._type(name, like.shape, like._elements)
        return self.wrap(self._create(name, [result], [x.value for x in operands], attributes).result)
