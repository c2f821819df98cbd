"""A function as a network of layers, each of which gives one tensor that the integer graph stores."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from tosa_ir import ops
from tosa_ir.builder import Tensor
from tosa_ir.interpreter import evaluate_node
from tosa_ir.ops import Node, Value
from tosa_ir.types import Array
from tosa_passes.transforms.quantize.grids import UNBOUNDED, Grid, Range

if TYPE_CHECKING:
    from tosa_passes.transforms.quantize.emitting import Emitter
    from tosa_passes.transforms.quantize.layers.weighted import Weighted, Weights


class Plan(NamedTuple):
    """All that is chosen about a network. A layer without a grid keeps its type."""

    grids: dict[Layer, Grid]
    weights: dict[Weighted, Weights]


class Layer:
    """`value` is what it stands for in the float function, or what it is a part of."""

    is_real = True  # if not, it holds indices, booleans or a shape, and is never quantised
    bounds = UNBOUNDED  # a clamp that ends it
    known: Range | None = None  # its range, if that needs no samples
    pinned: Grid | None = None  # its grid, if the model states one
    is_statistic = False  # if so it has int16, whatever the activations have

    def __init__(self, value: Value, inputs: Sequence[Layer], shape: Sequence[int] | None = None) -> None:
        self.value, self.inputs = value, list(inputs)
        self.shape = tuple(shape if shape is not None else value.sizes if value.maybe_type else ())
        self.users: list[Layer] = []
        self.is_result = False

    @property
    def node(self) -> Node:
        found = self.value.producer or self.value.block.parent
        assert found is not None
        return found

    @property
    def only_user(self) -> Layer | None:
        return self.users[0] if len(set(self.users)) == 1 and not self.is_result else None

    def compute(self, *inputs: Array) -> Array:
        raise NotImplementedError

    def simulation(self, plan: Plan) -> Callable[..., Array]:
        """What its integer ops compute before the result is rounded, in floats."""
        return self.compute

    def emit(self, to: Emitter) -> Tensor:
        """Its integer ops. The emitter brings the result to the layer's grid, shape and bounds."""
        raise NotImplementedError

    def bounded(self, array: Array) -> Array:
        return array if self.bounds == UNBOUNDED else np.clip(array, self.bounds.low, self.bounds.high)


class Input(Layer):
    def __init__(self, value: Value, number: int) -> None:
        super().__init__(value, [])
        self.number, self.is_real = number, value.is_float

    def compute(self, *inputs: Array) -> Array:
        return inputs[0].astype(np.float32) if self.is_real else inputs[0]


class Constant(Layer):
    def __init__(self, value: Value, data: Array) -> None:
        super().__init__(value, [], data.shape)
        self.data = data.astype(np.float32, copy=False)

    def compute(self, *inputs: Array) -> Array:
        return self.data


class Kept(Layer):
    """An op that stays as it is: one without floats, or one that has no integer form."""

    def __init__(self, value: Value, inputs: Sequence[Layer]) -> None:
        super().__init__(value, inputs)
        self.is_real = value.is_float
        self._data: Array | None = None

    @property
    def stays_float(self) -> bool:
        values = self.node.inputs + self.node.outputs
        return not isinstance(self.node, ops.Constant) and any(value.is_float for value in values)

    def compute(self, *inputs: Array) -> Array:
        if self._data is not None:
            return self._data
        found = evaluate_node(self.node, inputs, wide=True)[self.node.outputs.index(self.value)]
        found = found.astype(np.float32, copy=False) if self.is_real else found
        self._data = None if inputs else found
        return found


class Network:
    """The layers that the results need, each after those that it reads."""

    def __init__(self, function: Node, inputs: Sequence[Layer], results: Sequence[Layer]) -> None:
        self.function, self.inputs, self.results = function, list(inputs), list(results)
        self.layers: list[Layer] = []
        self.relink()

    def relink(self) -> None:
        """To be called after an edit."""
        placed, pending = dict.fromkeys(self.inputs), self.results[::-1]
        while pending:
            if missing := [source for source in pending[-1].inputs if source not in placed]:
                pending += missing[::-1]
            else:
                placed[pending.pop()] = None
        self.layers = list(placed)
        for layer in self.layers:
            layer.users, layer.is_result = [], layer in self.results
            for source in layer.inputs:
                source.users.append(layer)

    def bypass(self, layer: Layer, source: Layer) -> None:
        """Whatever reads the layer reads the source instead."""
        for user in layer.users:
            user.inputs = [source if each is layer else each for each in user.inputs]
        source.users = [user for user in source.users if user is not layer] + layer.users
        source.is_result |= layer.is_result
        self.results = [source if each is layer else each for each in self.results]

    def sweep(self, arguments: Sequence[Any], step: Callable[[Layer, list[Any]], Any]) -> list[Any]:
        """Gives `step` each layer with what it returned for that layer's inputs, and holds no more."""
        held, left = dict[Layer, Any](), {layer: len(layer.users) + layer.is_result for layer in self.layers}
        with np.errstate(all="ignore"):
            for layer in self.layers:
                given = [arguments[layer.number]] if isinstance(layer, Input) else map(held.get, layer.inputs)
                held[layer] = step(layer, list(given))
                for source in layer.inputs:
                    left[source] -= 1
                    if not left[source]:
                        del held[source]
        return [held[result] for result in self.results]
