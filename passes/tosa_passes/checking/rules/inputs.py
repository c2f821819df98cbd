"""The inputs on which an example is run."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator

import numpy as np

from tosa_ir.analysis.constants import maybe_constant
from tosa_ir.graph import Graph, Node, Value
from tosa_ir.interpreter.inputs.roles import marks_of
from tosa_ir.types import Array, integer_range
from tosa_passes.rewrite.example import random_array

_UNKNOWN_SIZE = 3
# Wide integers often overflow in the original, which voids the trial. So they come in these sizes.
_BITS = (64, 30, 24, 16)


def trials(graph: Graph, function: Node, random: np.random.Generator) -> Iterator[tuple[str, list[Array]]]:
    """Each with its name. The ordinary ones come first."""
    arguments = function.blocks[0].arguments

    def inputs(change: Callable[[Array, Value], Array]) -> list[Array]:
        drawn = [
            random_array(random, [size or _UNKNOWN_SIZE for size in x.shape], x.dtype) for x in arguments
        ]
        return [np.asarray(change(array, x)).astype(array.dtype) for array, x in zip(drawn, arguments)]

    def with_special(for_floats: float, end: int) -> list[Array]:
        def change(array: Array, x: Value) -> Array:
            # A few only, so that they do not hide the other results.
            places = random.integers(array.size, size=1 + array.size // 16)
            array.flat[places] = for_floats if x.is_float else _range(x)[end]
            return array

        return inputs(change)

    def below(bits: int) -> list[Array]:
        def change(array: Array, x: Value) -> Array:
            least, greatest = (0, 0) if x.is_float else _range(x)
            bounds = max(least, -(2 ** (bits - 1))), min(greatest, 2 ** (bits - 1) - 1)
            return array if x.is_float else random.integers(*bounds, array.shape, endpoint=True)

        return inputs(change)

    def tied(array: Array, x: Value) -> Array:
        """Few distinct values, and halves at many scales; and the numbers that it is compared with."""
        steps = 2.0 ** random.integers(0, 8, array.shape)
        array = np.rint(array.astype(np.float64) * steps) / steps + 0.0 if x.is_float else array % 4
        numbers = marks_of(x, list(graph.functions()), maybe_constant).numbers
        marks = random.choice(numbers or [0], array.shape).astype(array.dtype)
        return np.where(random.random(array.shape) < 0.5 * bool(numbers), marks, array)

    yield "ordinary inputs", inputs(lambda array, x: array)
    yield "inputs ten times as large", inputs(lambda array, x: array * 10.0 if x.is_float else array)
    for kind, special, end in (
        ("NaN", math.nan, 0),
        ("infinity", math.inf, 1),
        ("-infinity", -math.inf, 0),
        ("-0", -0.0, 1),
    ):
        yield f"inputs with {kind}, or an integer's extremes", with_special(special, end)
    yield "inputs with ties", inputs(tied)
    widest = max((x.element.bits for x in arguments if x.element.kind in "iu"), default=0)
    for bits in (bits for bits in _BITS if widest and not widest <= bits < _BITS[0]):
        yield "integers from their whole range", below(bits)


def _range(value: Value) -> tuple[int, int]:
    return integer_range(value.element.bits, value.element.kind != "i")
