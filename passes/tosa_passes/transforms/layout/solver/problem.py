"""The problem: give each variable one of its options, at the least total cost.

Costs are complex numbers, which NumPy orders by real part and then by imaginary part. That gives a main
objective and a tie-breaker, each exact to 2**53, where one integer would overflow.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tosa_ir.unions import Unions

Variable: TypeAlias = Hashable
Keys: TypeAlias = tuple[int, ...]  # one for each option of a variable
Choices: TypeAlias = dict[Variable, int]


class Share(NamedTuple):
    """Costs `weight` for each distinct key but the first, among `fixed` and those that the members choose."""

    weight: complex
    fixed: frozenset[int]
    members: tuple[tuple[Variable, Keys], ...]


class Pairing(NamedTuple):
    """Which options of two variables go together."""

    first: Variable
    second: Variable
    allowed: NDArray[np.bool_]


class Problem(NamedTuple):
    """`costs` lists the variables, with the cost of each option. Option 0 of all of them is allowed."""

    costs: dict[Variable, tuple[complex, ...]]
    shares: list[Share]
    pairings: list[Pairing]

    def cost_of(self, choices: Mapping[Variable, int]) -> complex:
        if not all(allowed[choices[first], choices[second]] for first, second, allowed in self.pairings):
            return complex(math.inf)
        total = sum([costs[choices[variable]] for variable, costs in self.costs.items()], 0j)
        for weight, fixed, members in self.shares:
            total += weight * (len(fixed.union([keys[choices[variable]] for variable, keys in members])) - 1)
        return total

    def floor(self) -> float:
        """The main cost that no choice avoids."""
        return sum([weight.real * (len(fixed) - 1) for weight, fixed, _ in self.shares if fixed])

    def components(self) -> list[Problem]:
        """The independent parts."""
        unions = Unions[Variable]()
        for share in self.shares:
            for variable, _ in share.members[1:]:
                unions.join(variable, share.members[0][0])
        for first, second, _ in self.pairings:
            unions.join(first, second)
        leader = unions.leader
        parts = {variable: Problem({}, [], []) for variable in self.costs if leader(variable) is variable}
        for variable, costs in self.costs.items():
            parts[leader(variable)].costs[variable] = costs
        for share in self.shares:
            parts[leader(share.members[0][0])].shares.append(share)
        for pairing in self.pairings:
            parts[leader(pairing.first)].pairings.append(pairing)
        return list(parts.values())

    def restricted(self, options: Mapping[Variable, Sequence[int]]) -> Problem:
        """The problem with only these options, renumbered. A variable with one becomes a fixed key."""
        costs = {variable: tuple([own[i] for i in options[variable]]) for variable, own in self.costs.items()}
        shares = []
        for weight, fixed, members in self.shares:
            kept = [(variable, tuple([keys[i] for i in options[variable]])) for variable, keys in members]
            varying = tuple([member for member in kept if len(set(member[1])) > 1])
            if varying:
                settled = [keys[0] for _, keys in kept if len(set(keys)) == 1]
                shares.append(Share(weight, fixed.union(settled), varying))
        pairings = [Pairing(a, b, allowed[np.ix_(options[a], options[b])]) for a, b, allowed in self.pairings]
        return Problem(costs, shares, pairings)


def ranking(cost: complex) -> tuple[float, float]:
    return cost.real, cost.imag
