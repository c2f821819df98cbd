"""Which of two graphs is better: first by refused ops, then by memory over the limits, then by cost.

It sees numbers, and never IR.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

from tosa_passes.targets.target import Price

# A rewrite that doubles the size must gain a tenth. Growth is measured against this many bytes at least.
_SIZE_WEIGHT, _SMALL_SIZE = 0.1, 2**16
# A place must gain this share of what its ops cost.
_LEAST_LOCAL_GAIN = 0.02


@dataclass(frozen=True)
class Objective:
    noise: float = 0  # the share of the cost below which a gain is not believed
    sram: float = math.inf
    dram: float = math.inf
    counts_size: bool = False  # whether a size that lies in SRAM counts towards that limit

    @staticmethod
    def no_worse_than(start: Price, noise: float, max_sram: int = 0, max_dram: int = 0) -> Objective:
        """SRAM may grow up to `max_sram`, or without that until it fills the target's cache."""
        return Objective(noise, max(start.sram, max_sram or start.cache), max(start.dram, max_dram))

    def sram_of(self, price: Price) -> int:
        return price.sram + price.size * (self.counts_size and price.size_in_sram)

    def excess(self, price: Price) -> float:
        """The bytes by which the limits are exceeded."""
        return max(self.sram_of(price) - self.sram, 0) + max(price.dram - self.dram, 0)

    def allows(self, price: Price) -> bool:
        return not self.excess(price)

    def has_room(self, sram: int) -> bool:
        return sram <= self.sram

    def rank(self, price: Price | None, refused: int = 0) -> tuple[float, float, float]:
        """Lower is better. A graph with no price has at least one op that is refused."""
        if price is None:
            return max(refused, 1), math.inf, math.inf
        return 0, self.excess(price), price.cost

    def pays(self, new: Price, old: Price) -> bool:
        """Whether the cost falls by more than the noise, and by enough for the growth in size."""
        growth = max(new.size - old.size, 0) / max(old.size, _SMALL_SIZE)
        return self.is_worth_a_trial(old.cost - new.cost - old.cost * _SIZE_WEIGHT * growth, old)

    def prefers(self, new: Price, old: Price) -> bool:
        before, after = self.excess(old), self.excess(new)
        return after < before or (after == before and self.pays(new, old))

    def is_worth_a_trial(self, gain: float, price: Price) -> bool:
        return gain > self.noise * price.cost

    @staticmethod
    def pays_locally(gain: float, at_stake: float) -> bool:
        """Whether a place has gained enough, if the ops that it replaced cost `at_stake`."""
        return gain > _LEAST_LOCAL_GAIN * at_stake
