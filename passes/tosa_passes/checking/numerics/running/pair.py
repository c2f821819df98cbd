"""Two versions of a function, side by side, and their comparison on one trial."""

from __future__ import annotations

import functools
from collections.abc import Sequence

import numpy as np

from tosa_ir.graph import Value
from tosa_ir.types import Array, Element
from tosa_passes.checking.numerics.findings import NotChecked
from tosa_passes.checking.numerics.pairing.arithmetic import (
    Arithmetic,
    is_float,
    is_small_float,
    narrowed_types,
)
from tosa_passes.checking.numerics.pairing.changes import rounded_constants, untouched_values
from tosa_passes.checking.numerics.pairing.opaque import opaque_ops
from tosa_passes.checking.numerics.pairing.program import Program
from tosa_passes.checking.numerics.pairing.signature import reordered
from tosa_passes.checking.numerics.running.noise import Noise, Sites, constant_sites, operand_sites
from tosa_passes.checking.numerics.running.run import NO_CUTS, Cuts, Point, Run, Watch
from tosa_passes.checking.numerics.running.trials import Stimulus


class Pair:
    """Runs either version on a trial, and gives what it computed in the terms of the earlier one."""

    def __init__(self, before: Program, after: Program) -> None:
        self.before, self.after = before, after
        self.shapes = before.signature.fitting(after.signature)
        self.narrowed = narrowed_types(before.signature, after.signature, before.elements, after.elements)
        self.has_small_floats = any(map(is_small_float, before.elements | after.elements))
        self.untouched, self.is_same = untouched_values(before, after)
        old, new = opaque_ops(before), opaque_ops(after)
        # One that only the later version has gets no stand-in: it does what known ops did before.
        self.opaque = {*old, *(node for node, kind in new.items() if kind in old.values())}
        self.lost_opaque = next((node for node, kind in old.items() if kind not in new.values()), None)
        old_writes, new_writes = before.writes(), after.writes()
        shared = before.version.variables.keys() & after.version.variables.keys()
        self._variables = sorted((old_writes.keys() | new_writes.keys()) & shared)
        # The values of the earlier version that the results and the variables are.
        self.sources = {f"result {number}": value for number, value in enumerate(before.body[-1].inputs)}
        self.sources |= {f"variable '{path}'": value for path, value in old_writes.items()}
        self._sites: dict[tuple[Program, bool], Sites] = {}

    def arithmetic(self, trial: Stimulus) -> Arithmetic:
        return Arithmetic(trial.wide, self.narrowed)

    def probe(
        self,
        program: Program,
        trial: Stimulus,
        cuts: Cuts = NO_CUTS,
        noise: Noise | None = None,
        watches: Sequence[Watch] = (),
    ) -> Run:
        return Run(program, self.arithmetic(trial), trial.state, self.opaque, cuts, noise, watches)

    def run(
        self,
        program: Program,
        trial: Stimulus,
        cuts: Cuts = NO_CUTS,
        noise: Noise | None = None,
        watches: Sequence[Watch] = (),
    ) -> dict[Point, Array]:
        """The outputs of the wanted layers, the results, and the variables that are written."""
        probe, ours, theirs = (
            self.probe(program, trial, cuts, noise, watches),
            self.before.signature,
            program.signature,
        )
        inputs = reordered(trial.inputs, ours.argument_orders, theirs.argument_orders)
        inputs = list(map(_passed_as, inputs, program.arguments, range(len(inputs))))
        results = program.interpreter.run(program.function, inputs, probe)
        for number, array in enumerate(reordered(results, theirs.result_orders, ours.result_orders)):
            probe.seen[f"result {number}"] = array
        values = program.interpreter.variables() if self._variables else {}
        for path in self._variables:
            if (value := values[program.version.variables[path]]) is not None:
                probe.seen[f"variable '{path}'"] = value
        return probe.seen

    def noise_sites(self, program: Program, trial: Stimulus) -> Sites:
        """The later version gets noise only for constants, and only where they are all that is rounded.

        Otherwise a pass that computes in too narrow a type would loosen its own check.
        """
        key = program, trial.wide
        if key not in self._sites:
            is_before = program is self.before
            self._sites[key] = Sites(
                operand_sites(program, self.untouched, self.arithmetic(trial)) if is_before else {},
                constant_sites(program, self._rounded) if is_before or trial.wide else {},
            )
        return self._sites[key]

    @functools.cached_property
    def _rounded(self) -> dict[Value, Element]:
        return rounded_constants(self.before, self.after) if self.has_small_floats else {}


def _passed_as(array: Array, argument: Value, number: int) -> Array:
    element = argument.element
    if element.dtype == array.dtype:
        return array
    passed = array.astype(element.dtype or array.dtype)
    is_cut = passed.itemsize < array.itemsize and (
        (np.isfinite(array) != np.isfinite(passed)).any() if is_float(array) else (passed != array).any()
    )
    if element.dtype is None or is_cut:
        raise NotChecked(f"after the pipeline, input{number} cannot be passed as a {argument.mlir.type}")
    return passed
