"""A pipeline with a pass that is meant to change values, as quantising is: the rest is checked around it."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from tosa_ir.bindings import Operation
from tosa_ir.errors import Diagnostic, position_of
from tosa_ir.graph import Graph
from tosa_ir.graph.functions import name_of
from tosa_ir.interpreter.floats import stored_inputs
from tosa_ir.types import Array
from tosa_passes.checking.numerics.report import NumericsReport, Verdict
from tosa_passes.driver.pipeline import Step


def changes_values(step: Step) -> bool:
    return bool(getattr(step.action, "changes_values", False))


def check_around(
    op: Operation,
    steps: Sequence[Step],
    execute: Callable[[Sequence[Step]], object],
    check: Callable[..., NumericsReport],
    inputs: Sequence[Array] | None,
) -> NumericsReport:
    """`execute` runs some of the steps on `op` in place, and `check` is `check_steps`."""
    verdicts, warnings, place = list[Verdict](), list[Diagnostic](), ""
    stretches = [(is_lossy, list(group)) for is_lossy, group in itertools.groupby(steps, changes_values)]
    for number, (is_lossy, stretch) in enumerate(stretches):
        if is_lossy:
            execute(stretch)
            place = f"after {stretch[-1].name}"
            functions = list(Graph(op).functions())
            main = next((function for function in functions if name_of(function) == "main"), functions[0])
            inputs = inputs and stored_inputs(main, inputs)
            continue
        found = check(op, stretch, partial(execute, stretch), inputs=inputs)
        place = place or f"before {stretches[number + 1][1][0].name}"
        verdicts += [replace(each, detail=f"{place}, {each.detail}") for each in found.verdicts]
        warnings += found.warnings
    if all(map(changes_values, steps)):
        reason = f"{steps[0].name} is meant to change values, and reports by how much"
        verdicts.append(Verdict(name_of(main), False, reason, position_of(main.location)))
    return NumericsReport(tuple(verdicts), tuple(warnings))
