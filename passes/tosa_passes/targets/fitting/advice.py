"""Whether an option of the target's own would do, without any rewrite of ours."""

from __future__ import annotations

import contextlib

from tosa_passes.targets.objective import Objective
from tosa_passes.targets.pricing import Pricing
from tosa_passes.targets.report import kib
from tosa_passes.targets.target import Price, totals_of
from tosa_passes.targets.trials import Priced


def alternatives(given: Priced, pricing: Pricing, limit: int | None) -> dict[str, Price]:
    """The input's price under each such option."""
    found: dict[str, Price] = {}
    for option, target in pricing.target.thrifty_variants(limit).items():
        with contextlib.closing(target):
            for _, price in pricing.ask([(option, given.trial)] * pricing.has_trials(), target):
                found |= {option: totals_of(price)} if isinstance(price, Price) else {}
    return found


def advice(others: dict[str, Price], result: Price, goal: Objective, unit: str) -> list[str]:
    """A sentence for each of them that meets the limit, or comes nearer to it than the result."""
    return [
        f"{option} would {'do' if goal.has_room(sram) else 'need less'}: "
        f"with it, the input takes {kib(sram)} and {price.cost:,.0f} {unit}"
        for option, price in others.items()
        if goal.has_room(sram := goal.sram_of(price)) or sram < goal.sram_of(result)
    ]
