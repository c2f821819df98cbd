"""fit-sram: the cheapest graph that the target runs within a limit, or else the smallest.

`footprint` reads a priced graph as numbers, `planner` chooses strips from those, and `attempts` has the
target price what it chose. `shortfall` says why a limit was not met, and `advice` what else would.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from typing import TypeAlias

from tosa_passes.targets.fitting.advice import advice, alternatives
from tosa_passes.targets.fitting.attempts import reordered, with_strips
from tosa_passes.targets.fitting.shortfall import shortfall
from tosa_passes.targets.objective import Objective
from tosa_passes.targets.pricing import Pricing
from tosa_passes.targets.trials import Result

# Lowers the cost of a result within these limits, in so many trials.
Improve: TypeAlias = Callable[[Result, Objective, int], Result]


def fit(
    start: Result,
    pricing: Pricing,
    limit: int | None,
    improve: Improve,
    max_dram: int,
    advise: Callable[[str], None],
) -> Result:
    """With no limit, the smallest result is taken. `advise` hears if the target does better alone."""
    goal = Objective(pricing.target.noise, limit or 0, max(start.best.price.dram, max_dram), counts_size=True)

    def cheaper(result: Result, trials: int) -> Result:
        room = max(goal.sram, goal.sram_of(result.best.price))
        return improve(result, dataclasses.replace(goal, sram=room), trials)

    if goal.allows(start.best.price):
        return cheaper(start, pricing.left)
    others = alternatives(start.best, pricing, limit)
    # Cheaper ops often need less memory as well, and are found sooner before strips have multiplied them.
    best = fast = cheaper(start, pricing.left // 2)
    was_cut_short = pricing.ran_out
    # But they may also stand in the way of strips, so the input has its turn too.
    for base in [fast] if fast.best is start.best else [fast, start]:
        if not goal.allows(best.best.price):
            with pricing.at_most(-(-pricing.left // 2)):
                found = with_strips(reordered(base, pricing, goal), pricing, goal)
            best = min(best, found, key=lambda result: goal.rank(result.best.price))
    is_met = limit is None or goal.allows(best.best.price)
    if is_met and (best is not fast or was_cut_short):
        pricing.ran_out = False
        best = cheaper(best, pricing.left)
    said = advice(others, best.best.price, goal, pricing.target.unit)
    if not is_met:
        raise shortfall(best.best, goal, said)
    for sentence in said:
        advise(sentence)
    return best
