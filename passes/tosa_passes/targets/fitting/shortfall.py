"""The error for a limit that was not met."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from tosa_ir.errors import Diagnostic, TosaError, position_of
from tosa_passes.targets.fitting.footprint import Footprint
from tosa_passes.targets.objective import Objective
from tosa_passes.targets.report import kib
from tosa_passes.targets.trials import Priced

_MOST_LISTED = 12


def shortfall(least: Priced, goal: Objective, advice: Sequence[str]) -> TosaError:
    """It stands at the op at which the SRAM is fullest, with a note for each tensor that is alive."""
    price, footprint = least.price, Footprint(least)
    step, guessed = footprint.fullest()
    # Rounded up, so that the figure can be given as the limit.
    reached = f"the least that was reached is {-(-goal.sram_of(price) // 1024)}KiB"
    limit = f"{goal.sram // 1024:.0f}KiB" if goal.sram % 1024 == 0 else goal.sram
    where = footprint.ops[step][-1] if footprint.ops[step] else least.trial.graph.root
    error = TosaError(f"fit-sram={limit} cannot be met: {reached}", where.location)
    notes = _alive(price.alive or guessed)
    if price.size_in_sram:
        notes.append(
            Diagnostic("note", None, f"{kib(price.size)} are the weights and commands, which lie in SRAM")
        )
    notes += [Diagnostic("note", None, sentence) for sentence in advice]
    error.diagnostics = [error.diagnostics[0]._replace(notes=notes)]
    return error


def _alive(sizes: Mapping[Any, int]) -> list[Diagnostic]:
    """The keys are MLIR's values, or the target's names for them."""
    ranked = sorted(sizes.items(), key=lambda pair: -pair[1])
    notes = []
    for key, size in ranked[:_MOST_LISTED]:
        position, name = (None, repr(key)) if isinstance(key, str) else (position_of(key.location), key.type)
        notes.append(Diagnostic("note", position, f"alive at the peak: {kib(size)}, {name}"))
    if rest := [size for _, size in ranked[_MOST_LISTED:]]:
        notes.append(Diagnostic("note", None, f"alive at the peak: {kib(sum(rest))} in {len(rest)} more"))
    return notes
