"""Whether our file is better than the one that Vela makes of the same .tflite file."""

from __future__ import annotations

from typing import NamedTuple

from tosa_passes.targets.report import kib
from tosa_passes.targets.target import Price
from tosa_passes.transforms.optimize import Optimize


class Contest(NamedTuple):
    """Against a file with this price, which leaves so many ops to the CPU."""

    price: Price
    on_cpu: int
    options: Optimize

    @property
    def must_shrink(self) -> bool:
        limit = self.options.fit_sram
        return limit == "least" or (limit is not None and self.price.sram > limit)

    def sram_limit(self, on_cpu: int) -> int | None:
        """With fewer ops on the CPU a file may take more SRAM, unless the user has said that it matters."""
        options = self.options
        if options.fit_sram is not None:
            return None if options.fit_sram == "least" else options.fit_sram
        matters = options.max_sram or options.arena_cache_size or options.optimise == "size"
        if on_cpu < self.on_cpu and not matters:
            return None
        return max(self.price.sram, self.price.cache, options.max_sram)

    def is_hopeless(self, on_cpu: int) -> bool:
        return on_cpu > self.on_cpu and not self.must_shrink

    def verdict(self, price: Price, on_cpu: int) -> tuple[bool, str]:
        """Whether ours wins, and why or why not."""
        old, limit = self.price, self.sram_limit(on_cpu)
        if self.options.fit_sram == "least" and price.sram != old.sram:
            is_allowed = price.sram < old.sram
        else:
            is_allowed = limit is None or (price.sram <= limit and price.dram <= old.dram)
        if is_allowed and self.must_shrink and price.sram < old.sram:
            return True, "it takes less SRAM than Vela's own"
        if is_allowed and on_cpu < self.on_cpu:
            return True, "it leaves fewer ops to the CPU than Vela's own"
        if is_allowed and on_cpu == self.on_cpu and price.cost < old.cost:
            return True, "it takes fewer cycles than Vela's own"
        return False, f"ours would take {price.cost:,.0f} cycles and {kib(price.dram or price.sram)}"
