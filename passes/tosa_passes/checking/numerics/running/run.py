"""One run of one version of a function, for one trial."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple, TypeAlias

import numpy as np

from tosa_ir import ops
from tosa_ir.graph import Node, Value
from tosa_ir.interpreter import evaluate_node
from tosa_ir.interpreter.probe import Probe
from tosa_ir.types import Array, parse_element
from tosa_passes.checking.numerics.pairing.arithmetic import is_float, is_small_float
from tosa_passes.checking.numerics.pairing.layers import LayerEnd
from tosa_passes.checking.numerics.pairing.opaque import has_effect, mixture, stand_in
from tosa_passes.checking.numerics.pairing.pair import Pair
from tosa_passes.checking.numerics.pairing.program import Program, is_plain, path_of
from tosa_passes.checking.numerics.pairing.signature import reordered
from tosa_passes.checking.numerics.report import NotChecked
from tosa_passes.checking.numerics.running.noise import Noise
from tosa_passes.checking.numerics.running.trials import Stimulus

# A place at which the versions are compared: the number of a pair of layers, or the name of a result.
Point: TypeAlias = int | str
# Sees an op, its operands and its results.
Watch: TypeAlias = Callable[[Node, list[Array], list[Array]], None]
_EFFECT_SIZE = 16


class Cuts(NamedTuple):
    """The layers at which a run is cut, and the noise between them.

    If `held` is given, it replaces the output of each that is not `kept`. Those that are `wanted` are
    computed first, and noted. Ops that neither they nor the results need do not run.
    """

    layers: Mapping[int, LayerEnd] = {}
    wanted: Collection[int] = ()
    held: Callable[[int], Array] | None = None
    kept: Collection[int] = ()
    noise: Noise | None = None


class Run(Probe):
    def __init__(self, pair: Pair, program: Program, trial: Stimulus, cuts: Cuts, *watches: Watch) -> None:
        super().__init__()
        self._pair, self._program, self._trial = pair, program, trial
        self._cuts, self._noise, self._watches, self._seen = cuts, cuts.noise, watches, dict[Point, Array]()
        self._numbers = {layer.last: number for number, layer in cuts.layers.items()}
        self._replaced = {node for node, key in self._numbers.items() if cuts.held and key not in cuts.kept}
        self._idle: Collection[Node] = ()
        if cuts.held:
            wanted = [cuts.layers[number].last for number in cuts.wanted]
            wanted += [node for node in program.body if not is_plain(node)]
            self._idle = {*program.body} - program.needed_for(wanted, self._replaced)

    def outputs(self) -> dict[Point, Array]:
        """The wanted layers, the results and the effects, in the terms of the earlier version."""
        program, ours, theirs = self._program, self._pair.before.signature, self._program.signature
        inputs = reordered(self._trial.inputs, ours.argument_orders, theirs.argument_orders)
        inputs = list(map(_passed_as, inputs, program.arguments, range(len(inputs))))
        results = program.interpreter.run(program.function, inputs, self)
        for number, array in enumerate(reordered(results, theirs.result_orders, ours.result_orders)):
            self._seen[f"result {number}"] = array
        values = program.interpreter.variables() if self._pair.variables else {}
        for path in self._pair.variables:
            if (value := values[program.version.variables[path]]) is not None:
                self._seen[f"variable '{path}'"] = value
        return self._seen

    def instead_of(self, node: Node) -> list[Array] | None:
        if node not in self._idle:
            return None
        is_read = node in self._replaced and any(user not in self._idle for user in node.output.users)
        return [self._held(node)] if is_read else []

    def _held(self, node: Node) -> Array:
        number, element = self._numbers[node], node.output.element
        assert self._cuts.held is not None
        dtype = np.float32 if self._trial.wide and is_small_float(element) else element.dtype
        return self._cuts.layers[number].shaped(self._cuts.held(number).astype(dtype, copy=False))

    def initial_value(self, variable: Node) -> Array | None:
        array = self._trial.state.get(path_of(variable))
        assert isinstance(variable, ops.Variable)
        return None if array is None else array.astype(parse_element(variable.type).dtype)

    def constant(self, node: Node, data: Array) -> Array:
        if self._pair.narrowed:
            data = self._pair.with_sentinels(data, node.output.element)
        return self._noise.on_constant(node.output, data) if self._noise else data

    def evaluate(self, node: Node, operands: list[Array]) -> list[Array]:
        if self._noise:
            operands = self._noise.on_operands(node, operands)
        if node in self._pair.opaque:
            results = self._stand_in(node, operands)
        else:
            # Constants are computed in their own types, as a pass that folds them does.
            results = evaluate_node(node, operands, wide=self._trial.wide and node not in self._program.fixed)
        if self._noise:
            results = [self._noise.on_result(node, *result) for result in zip(node.outputs, results)]
        for watch in self._watches:
            watch(node, operands, results)
        if (number := self._numbers.get(node, -1)) in self._cuts.wanted:
            self._seen[number] = self._cuts.layers[number].flat(results[0])
        return [self._held(node)] if node in self._replaced else results

    def _stand_in(self, node: Node, operands: list[Array]) -> list[Array]:
        if has_effect(node):
            name = f"what the '{node.name}' ops are given"
            mixed = mixture(node, operands, _EFFECT_SIZE, -1).astype(np.float32)
            self._seen[name] = mixed + self._seen.get(name, 0)
        results = stand_in(node, operands)
        if self._trial.wide:
            return results
        return [array.astype(value.element.dtype) for array, value in zip(results, node.outputs)]


def _passed_as(array: Array, argument: Value, number: int) -> Array:
    dtype = argument.element.dtype
    passed = array.astype(dtype or array.dtype, copy=False)
    is_cut = passed.itemsize < array.itemsize and (
        (np.isfinite(array) != np.isfinite(passed)).any() if is_float(array) else (passed != array).any()
    )
    if dtype is None or is_cut:
        raise NotChecked(f"after the pipeline, input{number} cannot be passed as a {argument.mlir.type}")
    return passed
