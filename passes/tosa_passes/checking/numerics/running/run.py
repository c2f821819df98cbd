"""One run of one version of a function, for one trial."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from tosa_ir import ops
from tosa_ir.graph import Node
from tosa_ir.interpreter import evaluate_node
from tosa_ir.interpreter.probe import Probe
from tosa_ir.interpreter.undefined import undefined_in
from tosa_ir.types import Array, parse_element
from tosa_passes.checking.numerics.pairing.arithmetic import Arithmetic, is_small_float
from tosa_passes.checking.numerics.pairing.layers import LayerEnd
from tosa_passes.checking.numerics.pairing.opaque import has_effect, mixture, stand_in
from tosa_passes.checking.numerics.pairing.program import Program, is_plain, path_of
from tosa_passes.checking.numerics.running.noise import Noise

# A place at which the versions are compared: the number of a pair of layers, or the name of a result.
Point: TypeAlias = int | str
# Sees an op, its operands and its results.
Watch: TypeAlias = Callable[[Node, list[Array], list[Array]], None]
_EFFECT_SIZE = 16


class Cuts(NamedTuple):
    """The layers at which a run is cut.

    Each one's output is replaced by what `held` gives, if that is given. Those that are `wanted` are computed
    first, and kept. Ops that neither they nor the results need do not run.
    """

    layers: Mapping[int, LayerEnd]
    wanted: Collection[int]
    held: Callable[[int], Array] | None


NO_CUTS = Cuts({}, (), None)


class Undefined:
    """Watches for ops that do something to which TOSA gives no result."""

    def __init__(self) -> None:
        self.found: dict[Node, str] = {}

    def __call__(self, node: Node, operands: list[Array], results: list[Array]) -> None:
        if node not in self.found and (message := undefined_in(node, operands)):
            self.found[node] = message


class Run(Probe):
    """`seen` gets the outputs of the wanted layers, and what the ops with unknown effects were given."""

    def __init__(
        self,
        program: Program,
        arithmetic: Arithmetic,
        state: Mapping[str, Array],
        opaque: Collection[Node],
        cuts: Cuts = NO_CUTS,
        noise: Noise | None = None,
        watches: Sequence[Watch] = (),
    ) -> None:
        super().__init__()
        self._program, self._arithmetic, self._state, self._opaque = program, arithmetic, state, opaque
        self._cuts, self._noise, self._watches = cuts, noise, watches
        self._numbers = {layer.last: number for number, layer in cuts.layers.items()}
        self._idle: Collection[Node] = ()
        if cuts.held:
            wanted = [cuts.layers[number].last for number in cuts.wanted]
            wanted += [node for node in program.body if not is_plain(node)]
            self._idle = {*program.body} - program.needed_for(wanted, self._numbers)
        self.seen: dict[Point, Array] = {}

    def instead_of(self, node: Node) -> list[Array] | None:
        if node not in self._idle:
            return None
        is_read = node in self._numbers and any(user not in self._idle for user in node.output.users)
        return [self._held(node)] if is_read else []

    def _held(self, node: Node) -> Array:
        number, element = self._numbers[node], node.output.element
        assert self._cuts.held is not None
        dtype = np.float32 if self._arithmetic.wide and is_small_float(element) else element.dtype
        return self._cuts.layers[number].shaped(self._cuts.held(number).astype(dtype, copy=False))

    def initial_value(self, variable: Node) -> Array | None:
        array = self._state.get(path_of(variable))
        assert isinstance(variable, ops.Variable)
        return None if array is None else array.astype(parse_element(variable.type).dtype)

    def constant(self, node: Node, data: Array) -> Array:
        if self._arithmetic.narrowed:
            data = self._arithmetic.with_sentinels(data, node.output.element)
        return self._noise.on_constant(node.output, data) if self._noise else data

    def evaluate(self, node: Node, operands: list[Array]) -> list[Array]:
        if self._noise:
            operands = self._noise.on_operands(node, operands)
        if node in self._opaque:
            results = self._stand_in(node, operands)
        else:
            # Constants are computed in their own types, as a pass that folds them does.
            wide = self._arithmetic.wide and node not in self._program.fixed
            results = evaluate_node(node, operands, wide=wide)
        if self._noise:
            results = [self._noise.on_result(node, *result) for result in zip(node.outputs, results)]
        for watch in self._watches:
            watch(node, operands, results)
        if node not in self._numbers:
            return results
        if (number := self._numbers[node]) in self._cuts.wanted:
            self.seen[number] = self._cuts.layers[number].flat(results[0])
        return [self._held(node)] if self._cuts.held else results

    def _stand_in(self, node: Node, operands: list[Array]) -> list[Array]:
        if has_effect(node):
            name = f"what the '{node.name}' ops are given"
            mixed = mixture(node, operands, _EFFECT_SIZE, -1).astype(np.float32)
            self.seen[name] = mixed + self.seen.get(name, 0)
        results = stand_in(node, operands)
        if self._arithmetic.wide:
            return results
        return [array.astype(value.element.dtype) for array, value in zip(results, node.outputs)]
