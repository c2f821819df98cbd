"""An example in which each element of a result comes from one element of each argument.

Its ops can run on arrays of any length, so it can be given every value, or searched for its ties.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from tosa_ir import ops
from tosa_ir.analysis.constants import constant_of, fixed_values
from tosa_ir.constants import compact
from tosa_ir.errors import TosaError
from tosa_ir.graph import Node, Value
from tosa_ir.interpreter.inputs.rare import at_steps, every_value
from tosa_ir.interpreter.probe import Probe
from tosa_ir.ops.nodes import UnknownError
from tosa_ir.types import Array

# The arguments have at most this many bits between them: two bytes and a condition.
_MAX_BITS = 17
# All values are tried at each place at which a constant differs, in parts, unless they are too many.
_MAX_ELEMENTS, _PART_ELEMENTS = 2**25, 2**19
_TIES = 256


class Elementwise:
    """Two versions of a function. Raises `UnknownError` unless both are elementwise.

    Their `runs` take arrays of one shape: any length, and then the shape along which the constants vary.
    With views, trying every value `is_proof` no more, as it does not show where each element goes.
    """

    def __init__(self, before: Node, after: Node) -> None:
        self._arguments, self._constants = before.blocks[0].arguments, dict[Value, Array]()
        self._shapes: list[tuple[int, ...]] = []
        old, new = self._steps(before), self._steps(after)
        self.runs = functools.partial(self._run, before, old), functools.partial(self._run, after, new)
        self.is_proof = not any(isinstance(node, ops.View) for node in old + new)
        self._has_steps = any(isinstance(op, ops.Ceil | ops.Floor) or not op.output.is_float for op in old)
        if not self._arguments or (self._shapes and not self.is_proof):
            raise UnknownError("it has no argument, or moves the elements that a constant tells apart")
        try:
            self._shape = np.broadcast_shapes((1,), *self._shapes)
        except ValueError:
            raise UnknownError("its results have different shapes") from None

    def _steps(self, function: Node) -> list[Node]:
        """The ops that depend on the arguments. Their constants are noted."""
        *nodes, last = function.blocks[0].nodes()
        fixed = fixed_values(nodes)
        steps = [node for node in nodes if not (node.outputs and node.output in fixed)]
        data, shapes = [*last.inputs], []
        for node in steps:
            if isinstance(node, ops.Elementwise):
                data += node.data_inputs
                self._constants |= {x: constant_of(x) for x in node.inputs[len(node.data_inputs) :]}
                shapes += [node.multiplier.sizes] if isinstance(node, ops.Rescale) else []
            elif not isinstance(node, ops.View):
                raise UnknownError("an op is not elementwise")
        for value in fixed.intersection(data):
            self._constants[value] = constant_of(value)
            shapes.append(compact(self._constants[value]).shape)
        self._shapes += [shape for shape in shapes if math.prod(shape) > 1]
        return steps

    def _run(self, function: Node, steps: list[Node], inputs: Sequence[Array], probe: Probe) -> list[Array]:
        values = dict(zip(function.blocks[0].arguments, inputs))

        def data(value: Value) -> Array:
            if value in values:
                return values[value]
            array = compact(self._constants[value])
            return np.broadcast_to(array.reshape(array.shape if array.size > 1 else ()), inputs[0].shape)

        for node in steps:
            if isinstance(node, ops.Elementwise):
                others = (self._constants[value] for value in node.inputs[len(node.data_inputs) :])
                (values[node.output],) = probe.evaluate(node, [*map(data, node.data_inputs), *others])
            else:
                values[node.output] = values[node.inputs[0]]
        return [*map(data, function.blocks[0].nodes()[-1].inputs)]

    def every_value(self) -> list[list[Array]]:
        """Inputs that hold all combinations between them, or none if those are too many."""
        bits, places = sum(value.element.bits for value in self._arguments), math.prod(self._shape)
        if bits > _MAX_BITS or places << bits > _MAX_ELEMENTS:
            return []
        # The last argument changes slowest, as it is most often the one with invalid values.
        grids = np.meshgrid(*(every_value(x.element) for x in reversed(self._arguments)), indexing="ij")
        columns = [grid.reshape(-1, *[1] * len(self._shape)) for grid in reversed(grids)]
        whole = [np.broadcast_to(column, (2**bits, *self._shape)) for column in columns]
        length = max(_PART_ELEMENTS // places, 1)
        return [[array[start : start + length] for array in whole] for start in range(0, 2**bits, length)]

    def ties(self, random: np.random.Generator) -> Iterator[list[Array]]:
        """For each wide argument, inputs on both sides of the steps of each result."""
        shape = max(_TIES // math.prod(self._shape), 2), *self._shape

        def drawn(value: Value) -> Array:
            powers = random.uniform(-6, 12, shape) if value.is_float else random.uniform(0, 20, shape)
            numbers = random.standard_normal(shape) * 2**powers
            return (numbers if value.is_float else numbers.astype(np.int64)).astype(value.element.dtype)

        for number, argument in enumerate(self._arguments):
            if self._has_steps and argument.element.bits > 16:
                inputs = [*map(drawn, self._arguments)]
                try:
                    sides = at_steps(
                        functools.partial(self._joined, inputs, number), inputs[number], drawn(argument)
                    )
                except TosaError:  # It is a shift or a divisor.
                    continue
                yield from ([*inputs[:number], side, *inputs[number + 1 :]] for side in sides)

    def _joined(self, inputs: list[Array], number: int, array: Array) -> Array:
        """A number that changes wherever a result of the original does."""
        results = self.runs[0]([*inputs[:number], array, *inputs[number + 1 :]], Probe())
        return np.asarray(
            sum(result.astype(np.float64) * math.pi**place for place, result in enumerate(results))
        )
