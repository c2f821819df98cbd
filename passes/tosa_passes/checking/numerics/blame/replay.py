"""Which pass of a pipeline, and which rewrite inside it, made a function differ."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Sequence

from tosa_ir.bindings import Operation
from tosa_ir.errors import Diagnostic, Position, TosaError, position_of
from tosa_ir.graph import Node
from tosa_passes.checking.numerics.blame.copies import copy_of
from tosa_passes.checking.numerics.pairing.program import path_of
from tosa_passes.checking.numerics.report import Changed, NotChecked, NumericsError
from tosa_passes.driver.pipeline import Step, run_steps
from tosa_passes.driver.watching import Watcher, watched_by

# Checks the function in a later version of the module, and raises `Changed` or `NotChecked`.
Recheck = Callable[[Operation], object]
# The name of a stage; or that of a rule, with the name and the place of the op that it rewrote.
_Rewrite = tuple[str, str | None, Position | None]


class _Limit(Watcher):
    """Allows so many changes, and notes the name and place of each."""

    def __init__(self, count: int | None) -> None:
        self._count = count
        self.changes: list[_Rewrite] = []

    def allows(self, name: str, node: Node | None) -> bool:
        if len(self.changes) == self._count:
            return False
        self.changes.append((name, node.name, position_of(node.location)) if node else (name, None, None))
        return True


def blame(
    original: Operation, steps: Sequence[Step], function: Node, change: Changed, recheck: Recheck
) -> NumericsError:
    """Replay the steps up to the first after which the function differs, then bisect that step's changes."""
    current, culprit, unchecked = copy_of(original, steps), len(steps) - 1, list[str]()
    for number, step in enumerate(steps[:-1]):
        later = copy_of(current, [step])
        run_steps(later, [step], verify_each=False)
        try:
            recheck(later)
            unchecked.clear()
        except NotChecked:
            unchecked.append(step.name)
        except Changed as earlier:
            culprit, change = number, earlier
            break
        current = later
    rewrite, change = _bisect(current, steps[culprit], change, recheck) if steps else (None, change)

    name = steps[culprit].name if steps else "the pipeline"
    who = f"pass '{name}'" + (f" (step {culprit + 1} of {len(steps)})" if len(steps) > 1 else "")
    notes = []
    if parting := change.locate():
        notes.append((position_of(parting.location), f"the values first part at this '{parting.name}'"))
    rule, op, position = rewrite or (None, None, None)
    if rewrite:
        who = f"{'rule' if op else 'stage'} '{rule}' of {who}"
        notes += [(position, f"the rule rewrote this '{op}'")] if op else []
    home = position_of(function.location)
    if unchecked:
        names = ", ".join(map(repr, unchecked))
        notes.append((home, f"it could not be checked after {names}, so the fault may lie there"))
    position = (parting and position_of(parting.location)) or home
    message = f"{who} changed the values of '{path_of(function)}': {change}"
    error = NumericsError(name, message, position, rule)
    error.diagnostics += [Diagnostic("note", position or home, note) for position, note in notes]
    return error


def _bisect(start: Operation, step: Step, change: Changed, check: Recheck) -> tuple[_Rewrite | None, Changed]:
    def replay(limit: _Limit) -> Operation:
        copy = copy_of(start, [step])
        with watched_by(limit):
            run_steps(copy, [step], verify_each=False)
        return copy

    try:
        replay(everything := _Limit(None))
        # The fault shows with `wrong` changes, and not with `right`. It may lie outside them all.
        right, wrong = -1, len(everything.changes)
        while wrong - right > 1:
            middle = (right + wrong) // 2
            try:
                with contextlib.suppress(NotChecked):
                    check(replay(_Limit(middle)))
                right = middle
            except Changed as found:
                wrong, change = middle, found
    except TosaError:  # The fault in the values is the news, not that the pass cannot stop halfway.
        return None, change
    return (everything.changes[wrong - 1] if wrong else None), change
