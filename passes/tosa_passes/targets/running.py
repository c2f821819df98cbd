"""Runs a module on the target, and compares what it gives with the interpreter's results."""

from __future__ import annotations

import inspect
from typing import NamedTuple

import numpy as np

from tosa_ir import ops
from tosa_ir.errors import TosaError
from tosa_ir.graph import Node
from tosa_ir.interpreter import Interpreter
from tosa_ir.interpreter.comparison import compare, computed_elements, tolerance_of
from tosa_ir.interpreter.inputs import Attempt, Inputs, try_inputs
from tosa_ir.interpreter.probe import Probe
from tosa_ir.types import Array
from tosa_passes.targets.blame import can_end, cut_after, main_of
from tosa_passes.targets.target import Miscompiled, Target, TargetError
from tosa_passes.targets.trials import Gate, Trial

# The first call shows the initial values, the second what the first left, and the third what was replaced.
_CALLS_WITH_STATE = 3
# A tensor can show a fault before it if another input changes this share of its elements, and this many.
_LEAST_SHARE, _LEAST_COUNT = 0.1, 4
_SAMPLES = 512
_MAX_ENTRIES = 100_000


class Comparison(NamedTuple):
    wrong: str | None = None  # how the target's results differ
    unchecked: str | None = None  # why it is not known whether they do
    calls: int = 0
    inner_tensors: int = 0  # how many were compared as well, because the outputs may not show a fault

    @property
    def is_right(self) -> bool:
        return not (self.wrong or self.unchecked)


def can_run(target: Target) -> bool:
    """A subclass may also have a `run` that is meant for something else."""
    is_own = type(target).run is not Target.run and callable(target.run)
    return is_own and len(inspect.signature(target.run).parameters) == 2


def compared(gate: Gate, trial: Trial, looks_inside: bool = True) -> Comparison:
    trial.graph.store_constants()
    try:
        reference = _Reference(trial, gate)
        found = reference.against(gate.target)
        if found.is_right and looks_inside and (inner := reference.inner_tensors()):
            last = inner[-1].block.nodes()[-2]
            found = _Reference(cut_after(trial, last, inner), gate).against(gate.target, "inner tensor")
            found = found._replace(inner_tensors=len(inner))
        return found
    except TargetError:
        raise
    except TosaError as error:
        return Comparison(unchecked=error.message)


class _Sampler(Probe):
    """Keeps some elements of each tensor, and starts from the variables that an earlier call has left."""

    def __init__(self, variables: dict[Node, Array | None]) -> None:
        super().__init__(variables)
        self.samples: dict[Node, Array] = {}

    def evaluate(self, node: Node, operands: list[Array]) -> list[Array]:
        results = super().evaluate(node, operands)
        if results:
            size = results[0].size
            places = np.random.default_rng(0).integers(0, size, _SAMPLES) if size > _SAMPLES else slice(None)
            self.samples[node] = results[0].flat[places]
        return results


class _Reference:
    """The interpreter's results for some calls in a row."""

    def __init__(self, trial: Trial, gate: Gate) -> None:
        self._trial = trial
        self._interpreter = Interpreter(trial.module, max_entries=_MAX_ENTRIES, meanings=gate.meanings)
        if not (function := main_of(self._interpreter.graph)):
            raise TosaError("the module has no function")
        self._function, self._inputs = function, Inputs(self._interpreter.graph, function)
        self._samples: dict[int, dict[Node, Array]] = {}  # by the identity of an attempt's inputs
        self._guess, first = self._inputs.search(lambda guess: self._call(self._inputs.draw(guess, 0), {}))
        self._calls = [first]
        if any(isinstance(node, ops.Variable) for node in trial.graph.nodes()):
            self._calls = []
            for seed in range(_CALLS_WITH_STATE):
                state = self._interpreter.variables() if seed else {}
                self._calls.append(self._call(self._inputs.draw(self._guess, seed), state))
        elif others := self._of_other_magnitudes(first.inputs):
            call = self._call(others, {})
            self._calls += [call] * (not call.error and not call.undefined)
        for call in self._calls:
            if call.error:
                raise TosaError(f"the interpreter cannot run it: {call.error.message}")

    def _of_other_magnitudes(self, inputs: list[Array]) -> list[Array] | None:
        """Random 32-bit inputs are small, lest they overflow, and 16-bit ones so large that they saturate."""
        random, others = np.random.default_rng(0), list(inputs)
        for number, (array, role) in enumerate(zip(inputs, self._inputs.roles)):
            if role and role.least >= 0:  # an index, a shift or a count
                continue
            if array.dtype == np.int32:
                numbers = random.integers(-(2**31), 2**31, array.shape) >> random.integers(0, 24, array.shape)
                others[number] = np.asarray(numbers, np.int32)
            elif array.dtype == np.int16:
                others[number] = np.asarray(array >> 8, np.int16)
        return others if any(new is not old for new, old in zip(others, inputs)) else None

    def _call(self, inputs: list[Array], variables: dict[Node, Array | None]) -> Attempt:
        probe = _Sampler(variables)
        attempt = try_inputs(self._interpreter, self._function, inputs, probe)
        self._samples[id(attempt.inputs)] = probe.samples
        return attempt

    def against(self, target: Target, noun: str = "output") -> Comparison:
        try:
            found = target.run(self._trial.module, [call.inputs for call in self._calls])
        except Miscompiled as error:
            return Comparison(error.message)
        if [len(arrays) for arrays in found] != [len(call.outputs) for call in self._calls]:
            raise TargetError(f"the run of {target.name} must give a list of all results for each call")
        tolerance = tolerance_of(computed_elements(self._trial.graph.nodes()))
        for number, (call, arrays) in enumerate(zip(self._calls, found)):
            for output, (expected, array) in enumerate(zip(call.outputs, arrays)):
                if not (fault := compare(expected, np.asarray(array), tolerance).fault):
                    continue
                if undefined := next(iter(call.undefined.values()), None):
                    return Comparison(
                        unchecked=f"TOSA leaves its results open for random inputs: {undefined}"
                    )
                when = f"in call {number + 1} of {len(found)}, " * (len(found) > 1)
                return Comparison(f"{when}{noun} {output} {fault}")
        return Comparison(calls=len(found))

    def inner_tensors(self) -> list[Node]:
        """The reads of variables, and the last ops that depend on the input where an output hardly does."""
        other = self._call(self._inputs.draw(self._guess, _CALLS_WITH_STATE), {})
        first, second = (self._samples[id(call.inputs)] for call in (self._calls[0], other))
        *body, end = self._function.blocks[0].nodes()
        outputs = {value.producer for value in end.inputs}
        found: set[Node] = {node for node in body if isinstance(node, ops.VariableRead)}
        wanted = set(outputs)
        for node in reversed(body):
            if node in wanted and node in first and node in second:
                if _tells(first[node], second[node]) and (node in outputs or can_end(node)):
                    found.add(node)
                else:
                    wanted.update(value.producer for value in node.inputs)
        twins = zip(self._trial.graph.nodes(), self._interpreter.graph.nodes())
        return [own for own, node in twins if node in found and node not in outputs]


def _tells(one: Array, other: Array) -> bool:
    return int(np.count_nonzero(one != other)) >= max(_LEAST_SHARE * one.size, _LEAST_COUNT)
