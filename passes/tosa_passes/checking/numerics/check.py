"""The check of a whole module: which functions are compared, and what is reported."""

from __future__ import annotations

from collections.abc import Callable, Sequence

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
from tosa_passes.checking.numerics.findings import Changed, NotChecked
from tosa_passes.checking.numerics.function_check import FunctionCheck
from tosa_passes.checking.numerics.pairing.program import Version
from tosa_passes.checking.numerics.report import NumericsReport, Verdict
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
    original = module.operation
    steps = steps_of(pipeline, original)
    copy = copy_of(original, steps)
    return _check(original, copy, steps, lambda: run_steps(copy, steps), inputs, seed, meanings)


def check_steps(
    op: Operation,
    steps: Sequence[Step],
    execute: Callable[[], object],
    *,
    inputs: Sequence[Array] | None = None,
    seed: int = 0,
) -> NumericsReport:
    """The same check, where `execute` runs the steps on `op` in place."""
    return _check(copy_of(op, steps), op, steps, execute, inputs, seed)


def _check(
    original: Operation,
    op: Operation,
    steps: Sequence[Step],
    execute: Callable[[], object],
    inputs: Sequence[Array] | None,
    seed: int,
    meanings: Sequence[Meaning] = (),
) -> NumericsReport:
    meanings = [*meanings_of(step.action for step in steps), *meanings]
    before = Version(original, meanings)
    given = {} if inputs is None else _assign(inputs, before.functions)
    execute()
    after = Version(op, meanings)
    verdicts, called, undefined = {}, set[Node](), dict[Node, str]()
    # Only its callers can observe a private function, so a pass may specialise it for them, or remove it.
    for path, function in sorted(before.functions.items(), key=lambda item: _is_private(item[1])):
        position = position_of(function.location)
        if _is_private(function) and path not in given:
            if path not in after.functions:
                continue
            if function in called:
                verdicts[path] = Verdict(path, True, "through its callers", position)
                continue

        def check_of(later: Version, path: str = path) -> FunctionCheck:
            return FunctionCheck(path, before, later, given.get(path), seed)

        with watched_by(None), listening(None), np.errstate(all="ignore"):
            check = check_of(after)
            try:
                verdicts[path] = Verdict(path, True, check.run(), position)
                called |= check.called
            except NotChecked as skipped:
                verdicts[path] = Verdict(path, False, str(skipped), skipped.position or position)
            except Changed as change:
                raise blame(
                    original, steps, function, path, change, lambda op: check_of(Version(op, meanings)).run()
                ) from None
        undefined |= check.undefined
    ordered = tuple(verdicts[path] for path in before.functions if path in verdicts)
    warnings = (
        Diagnostic("warning", position_of(node.location), text) for node, text in grouped(undefined).items()
    )
    return NumericsReport(ordered, tuple(warnings))


def _is_private(function: Node) -> bool:
    return visibility_of(function) == "private"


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
