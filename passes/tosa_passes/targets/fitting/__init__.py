"""fit-sram: the cheapest graph that the target runs within a limit, or else the smallest.

`footprint` reads a priced graph as numbers, `planner` chooses strips from those, and `attempts` has the
target price what it chose. `shortfall` says why a limit was not met.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Callable

from tosa_passes.targets.fitting.attempts import reordered, with_strips
from tosa_passes.targets.fitting.shortfall import shortfall
from tosa_passes.targets.objective import Objective
from tosa_passes.targets.pricing import Pricing
from tosa_passes.targets.trials import Result


def fit(
    start: Result, pricing: Pricing, limit: int | None, improve: Callable[[Result, Objective, int], Result]
) -> Result:
    """`improve` lowers the cost in so many trials. With no limit, the smallest result is taken."""
    given = start.best.price
    goal = Objective(pricing.target.noise, limit or 0, given.dram, counts_size=True)

    def cheaper(result: Result, trials: int) -> Result:
        room = max(goal.sram, goal.sram_of(result.best.price))
        return improve(result, dataclasses.replace(goal, sram=room), trials)

    def best_of(*results: Result) -> Result:
        return min(results, key=lambda result: goal.rank(result.best.price))

    if goal.allows(given):
        return cheaper(start, pricing.left)
    # Cheaper ops often need less memory as well, and are found sooner before strips have multiplied them.
    best = fast = cheaper(start, pricing.left // 2)
    was_cut_short = pricing.ran_out
    for base in fast, *[start] * (fast.best is not start.best):
        if not goal.allows(best.best.price):
            with pricing.at_most(-(-pricing.left // 2)):
                best = best_of(best, with_strips(reordered(base, pricing, goal), pricing, goal))
    if limit is not None and not goal.allows(best.best.price):
        raise shortfall(best.best, goal)
    if best is fast and not was_cut_short:
        return best
    pricing.ran_out = False
    return cheaper(best, pricing.left)
