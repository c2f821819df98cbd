"""Whether our file is better than the one that Vela makes of the same .tflite file."""

from __future__ import annotations

from typing import NamedTuple

from tosa_passes.targets.objective import Objective
from tosa_passes.targets.report import kib
from tosa_passes.targets.target import Price
from tosa_passes.transforms.optimize import Optimize

# How much memory it is worth to take ops off the CPU.
_GROWTH, _SPARE_BYTES = 1.25, 32 * 1024


def sram_of(price: Price, options: Optimize) -> int:
    """What counts against a limit. For `fit-sram` that includes the file, if it lies in SRAM."""
    return Objective(0, counts_size=options.fit_sram is not None).sram_of(price)


class Contest(NamedTuple):
    """Against a file with this price, which leaves so many ops to the CPU."""

    price: Price
    on_cpu: int
    options: Optimize

    @property
    def must_shrink(self) -> bool:
        limit = self.options.fit_sram
        return limit == "least" or (limit is not None and sram_of(self.price, self.options) > limit)

    def sram_limit(self, on_cpu: int) -> int | None:
        """With fewer ops on the CPU a file may take some more, unless the user has said that SRAM matters."""
        options = self.options
        if options.fit_sram is not None:
            return None if options.fit_sram == "least" else options.fit_sram
        matters = options.max_sram or options.arena_cache_size or options.optimise == "size"
        if on_cpu < self.on_cpu and not matters:
            return max(int(self.price.sram * _GROWTH) + _SPARE_BYTES, self.price.cache)
        return max(self.price.sram, self.price.cache, options.max_sram)

    def is_hopeless(self, on_cpu: int) -> bool:
        return on_cpu > self.on_cpu and not self.must_shrink

    def verdict(self, price: Price, on_cpu: int) -> tuple[bool, str]:
        """Whether ours wins, and why or why not."""
        old, limit = self.price, self.sram_limit(on_cpu)
        sram, old_sram = (sram_of(each, self.options) for each in (price, old))
        if self.options.fit_sram == "least" and sram != old_sram:
            is_allowed = sram < old_sram
        else:
            dram = old.dram * _GROWTH + _SPARE_BYTES if on_cpu < self.on_cpu else old.dram
            is_allowed = limit is None or (sram <= limit and price.dram <= dram)
        if is_allowed and self.must_shrink and sram < old_sram:
            return True, "it takes less SRAM than Vela's own"
        if is_allowed and on_cpu < self.on_cpu:
            return True, "it leaves fewer ops to the CPU than Vela's own"
        if is_allowed and on_cpu == self.on_cpu and price.cost < old.cost:
            return True, "it takes fewer cycles than Vela's own"
        return False, f"ours would take {price.cost:,.0f} cycles and {kib(price.dram or sram)}"
