"""The check of a whole module: which functions are compared, and what is reported."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from tosa_ir.bindings import Module, Operation
from tosa_ir.diagnostics import listening
from tosa_ir.errors import Diagnostic, TosaError, position_of
from tosa_ir.graph import Node
from tosa_ir.graph.functions import visibility_of
from tosa_ir.interpreter.arguments import checked_inputs
from tosa_ir.interpreter.undefined import grouped
from tosa_ir.meanings import Meaning
from tosa_ir.types import Array
from tosa_passes.checking.numerics.blame.copies import copy_of
from tosa_passes.checking.numerics.blame.replay import blame
from tosa_passes.checking.numerics.function_check import FunctionCheck
from tosa_passes.checking.numerics.pairing.program import Version
from tosa_passes.checking.numerics.report import Changed, NotChecked, NumericsReport, Verdict
from tosa_passes.checking.numerics.stretches import changes_values, check_around
from tosa_passes.driver.pipeline import Pipeline, Step, run_steps, steps_of
from tosa_passes.driver.watching import watched_by
from tosa_passes.rewrite.meanings import meanings_of


def check_numerics(
    module: Module,
    pipeline: Pipeline,
    *,
    inputs: Sequence[Array] | None = None,
    seed: int = 0,
    meanings: Sequence[Meaning] = (),
) -> NumericsReport:
    """Run a pipeline on a copy of a module, and raise `NumericsError` if it changes what a function computes.

    `inputs` are for `main`, or without one for each function that they fit. Others get seeded random inputs.
    `meanings` are for custom ops, besides those that stand beside the passes and their rules.
    """
    steps = steps_of(pipeline, module.operation)
    copy, check = copy_of(module.operation, steps), partial(check_steps, seed=seed, meanings=meanings)
    if any(map(changes_values, steps)):
        return check_around(copy, steps, partial(run_steps, copy), check, inputs)
    return check(copy, steps, partial(run_steps, copy, steps), inputs=inputs, original=module.operation)


def check_steps(
    op: Operation,
    steps: Sequence[Step],
    execute: Callable[[], object],
    *,
    inputs: Sequence[Array] | None = None,
    seed: int = 0,
    meanings: Sequence[Meaning] = (),
    original: Operation | None = None,
) -> NumericsReport:
    """The same check, where `execute` runs the steps on `op` in place. `original` is a copy of `op`."""
    original = copy_of(op, steps) if original is None else original
    before = Version(original, [*meanings_of(step.action for step in steps), *meanings])
    given = {} if inputs is None else _assign(inputs, before.functions)
    execute()
    after = Version(op, before.meanings)
    verdicts, called, undefined = {}, set[Node](), dict[Node, str]()
    # Only its callers can observe a private function, so a pass may specialise it for them, or remove it.
    private = {path for path, function in before.functions.items() if visibility_of(function) == "private"}
    for path, function in sorted(before.functions.items(), key=lambda item: item[0] in private):
        position = position_of(function.location)
        is_internal = path in private and path not in given
        if is_internal and path not in after.functions:
            continue
        if is_internal and function in called:
            verdicts[path] = Verdict(path, True, "through its callers", position)
            continue
        check = FunctionCheck(path, before, given.get(path), seed)
        with watched_by(None), listening(None), np.errstate(all="ignore"):
            try:
                verdicts[path] = Verdict(path, True, check.run(after), position)
                called |= check.called
            except NotChecked as skipped:
                verdicts[path] = Verdict(path, False, str(skipped), skipped.position or position)
            except Changed as change:
                raise blame(original, steps, function, change, check.rerun) from None
        undefined |= check.undefined
    ordered = tuple(verdicts[path] for path in before.functions if path in verdicts)
    texts = grouped(undefined)
    warnings = (Diagnostic("warning", position_of(node.location), texts[node]) for node in texts)
    return NumericsReport(ordered, tuple(warnings))


def _assign(inputs: Sequence[Array], functions: dict[str, Node]) -> dict[str, list[Array]]:
    """The inputs, under each function that they are for."""
    assigned, errors = {}, []
    for path in ["main"] if "main" in functions else functions:
        try:
            assigned[path] = checked_inputs(functions[path], inputs)
        except TosaError as error:
            errors.append(error)
    if errors and not assigned:
        raise errors[0]
    return assigned
