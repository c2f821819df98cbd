"""Which tensors not to keep whole, so that each step stays within a budget. It sees numbers, and never IR.

A tensor that is dropped is computed again, strip by strip, for each kept one that needs it. So the set of
dropped tensors is all that there is to choose: each step then takes the cheapest count of strips that fits.
A local search changes that set, while a byte over the budget is made ever more costly.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tosa_ir.types import Array

COUNTS = np.array([2, 3, 4, 5, 6, 8, 10, 12, 16])
# What exceeding the budget by its own size costs, as a multiple of the whole graph's cost.
_PENALTIES = 0.01, 0.05, 0.25, 2, 1000
# As shares of the peak: the lowest budget that is aimed at in one go, and the steps down from there.
_FIRST_AIM, _FIRST_STRIDE, _LAST_STRIDE = 0.1, 0.25, 0.02
# A step is taken to set the peak if it reaches this share of it.
_NEAR_THE_PEAK = 0.97


class Steps(NamedTuple):
    """For each step, in the order in which they run. The last one returns the results."""

    sizes: Array  # of the tensor that it makes
    sources: Sequence[Sequence[int]]  # the steps whose tensors it reads
    begins: Array  # the step from which its tensor is held: a concat's is, once any part has been written
    can_drop: Sequence[bool]
    costs: Array  # as shares of the whole
    temporaries: Array  # what it takes beside the tensors; below 0 if the target holds only parts of them

    def last_readers(self) -> Array:
        last = np.arange(len(self.sizes))
        for step, sources in enumerate(self.sources):
            for source in sources:
                last[source] = max(last[source], self.read_at(step, source))
        return last

    def read_at(self, step: int, source: int) -> int:
        """A concat that begins early has by then taken in the sources that are ready."""
        return int(self.begins[step]) if source < self.begins[step] else step

    def held(self, last_readers: Array, dropped: Iterable[int] = ()) -> Array:
        """The bytes of the tensors at each step."""
        sizes, ends, count = self.sizes.copy(), last_readers + 1, len(self.sizes) + 1
        sizes[list(dropped)] = 0
        return np.cumsum(np.bincount(self.begins, sizes, count) - np.bincount(ends, sizes, count))[:-1]


class Options(NamedTuple):
    """For each of `COUNTS`: the memory beside the tensors that are whole, the cost, and the axis."""

    memory: Array
    cost: Array
    axes: Array


class Strips(NamedTuple):
    steps: tuple[int, ...]  # the last of them is kept, and the others are dropped
    axis: int
    pieces: int


class State(NamedTuple):
    """`memory` and `cost` have a row for each step. Column 0 is the step as it is, and then come `COUNTS`."""

    dropped: frozenset[int]
    last_reader: Array
    memory: Array
    cost: Array


class Plan(NamedTuple):
    strips: tuple[Strips, ...]
    held: Array  # at each step, the bytes of the tensors that are whole
    used: Array  # and all the memory in use; 0 at a step that is dropped
    state: State

    @property
    def peak(self) -> float:
        return float(self.used.max())


class Planner:
    def __init__(self, steps: Steps, options: Callable[[tuple[int, ...]], Options]) -> None:
        self._steps, self._sources, self._options = steps, steps.sources, functools.cache(options)
        self._readers: list[list[int]] = [[] for _ in steps.sources]
        for step, own in enumerate(steps.sources):
            for source in own:
                self._readers[source].append(step)
        # What the target's answers have added to the estimates: a factor for strips, and a term for any step.
        self._factors, self._terms = np.ones(len(steps.sizes)), np.zeros(len(steps.sizes))
        self._smallest: State | None = None  # where to go on from, if the last budget was out of reach

    def plan(self, budget: float) -> Plan:
        """The cheapest that was found within the budget, or else the smallest."""
        last_readers = self._steps.last_readers()
        blank = np.zeros((len(last_readers), 1 + len(COUNTS)))
        state = self._smallest or State(frozenset(), last_readers, blank, blank)
        state = self._changed(state, state.dropped, range(len(blank)))
        aim = max(budget, _FIRST_AIM * (self._steps.held(last_readers) + self._steps.temporaries).max(), 1)
        for penalty in () if self._smallest else _PENALTIES:
            state = self._improved(state, aim, penalty)
        best, stride = self._finished(state, max(budget, 1)), _FIRST_STRIDE
        if best.peak <= budget and not self._smallest:
            return best
        # An aim that is out of reach would shrink every step, and not the worst. So come down in strides.
        while best.peak > budget and stride > _LAST_STRIDE:
            found = self._aimed(best.state, aim := max(budget, best.peak * (1 - stride), 1))
            stride /= 2 if found.peak > aim or found.peak == best.peak else 1
            best = min(best, found, key=lambda plan: plan.peak)
        self._smallest = best.state if best.peak > budget else None
        return self._aimed(best.state, max(best.peak, budget, 1))

    def learn(self, plan: Plan, measured: Array, costs: Array) -> None:
        """Take in what the target says of each step under this plan; 0 where it has said nothing."""
        # A target may fill spare memory with buffers, so only the steps at its peak can have needed more.
        is_known, is_at_peak = measured > 0, measured >= _NEAR_THE_PEAK * measured.max()
        beside = np.where(is_at_peak, measured, np.minimum(measured, plan.used)) - plan.held
        self._terms[is_known] = (beside - self._steps.temporaries)[is_known]
        for strips in plan.strips:
            end, options, column = strips.steps[-1], self._options(strips.steps), strips.pieces == COUNTS
            if costs[end]:
                options.cost[:] *= costs[end] / options.cost[column].item()
            if is_known[end]:
                expected = options.memory[column].item()
                self._factors[list(strips.steps)] = np.clip(beside[end] / (expected or 1), 0.2, 1)
                self._terms[list(strips.steps)] = max(beside[end] - expected, 0)

    def forbid(self, strips: Strips) -> None:
        self._options(strips.steps).cost[strips.pieces == COUNTS] = np.inf
        self._smallest = None

    def _aimed(self, state: State, budget: float) -> Plan:
        return self._finished(self._improved(state, budget, _PENALTIES[-1]), budget)

    def _improved(self, state: State, budget: float, penalty: float) -> State:
        score, is_better = self._scores(state, budget, penalty).min(axis=1).sum(), True
        while is_better:
            is_better = False
            for flips in self._moves(state, budget):
                other = self._flipped(state, flips)
                if (found := self._scores(other, budget, penalty).min(axis=1).sum()) < score - 1e-5:
                    state, score, is_better = other, found, True
        return state

    def _moves(self, state: State, budget: float) -> Iterator[frozenset[int]]:
        """The tensors that are dropped, or alive where the budget binds; alone and with each neighbour."""
        cheapest = self._used(state)[np.arange(len(state.cost)), state.cost.argmin(axis=1)]
        is_over = np.cumsum(np.append(0, cheapest > budget))
        is_in_the_way = is_over[state.last_reader + 1] > is_over[:-1]
        for step in np.argsort(-self._steps.sizes, kind="stable").tolist():
            if self._steps.can_drop[step] and (is_in_the_way[step] or step in state.dropped):
                yield frozenset([step])
                for other in (*self._sources[step], *self._readers[step]):
                    if self._steps.can_drop[other]:
                        yield frozenset([step, other])

    def _flipped(self, state: State, flips: frozenset[int]) -> State:
        dropped = state.dropped ^ flips
        last_reader = state.last_reader.copy()
        for step in reversed(_reached(flips, self._sources, dropped, and_beyond=True)):
            last_reader[step] = step
            for reader in self._readers[step]:
                turn = reader if step in dropped else self._steps.read_at(reader, step)
                last_reader[step] = max(last_reader[step], last_reader[reader] if reader in dropped else turn)
        changed = _reached(flips, self._readers, dropped, and_beyond=True)
        return self._changed(state._replace(last_reader=last_reader), dropped, changed)

    def _changed(self, state: State, dropped: frozenset[int], steps: Iterable[int]) -> State:
        memory, cost = state.memory.copy(), state.cost.copy()
        for step in steps:
            if step in dropped:
                memory[step], cost[step] = -np.inf, 0
                continue
            cone = _reached([step], self._sources, dropped)
            options = self._options(cone)
            memory[step, 0] = self._steps.temporaries[step] + self._terms[step]
            memory[step, 1:] = options.memory * self._factors[step] + max(self._terms[step], 0)
            cost[step, 0], cost[step, 1:] = np.inf if cone[1:] else self._steps.costs[step], options.cost
        return State(dropped, state.last_reader, memory, cost)

    def _used(self, state: State) -> Array:
        return self._steps.held(state.last_reader, state.dropped)[:, None] + state.memory

    def _scores(self, state: State, budget: float, penalty: float) -> Array:
        scores: Array = state.cost + penalty / budget * np.maximum(self._used(state) - budget, 0)
        return scores

    def _finished(self, state: State, budget: float) -> Plan:
        choices, strips = self._scores(state, budget, _PENALTIES[-1]).argmin(axis=1), []
        for step in np.flatnonzero(choices).tolist():
            cone, column = _reached([step], self._sources, state.dropped), choices[step] - 1
            strips.append(Strips(cone, int(self._options(cone).axes[column]), int(COUNTS[column])))
        used = np.maximum(self._used(state)[np.arange(len(choices)), choices], 0)
        return Plan(tuple(strips), self._steps.held(state.last_reader, state.dropped), used, state)


def _reached(
    first: Iterable[int], edges: Sequence[Sequence[int]], dropped: frozenset[int], and_beyond: bool = False
) -> tuple[int, ...]:
    """These steps and the dropped ones that they lead to, in order; and if asked, the next kept ones."""
    found, pending = set(first), list(first)
    while pending:
        for step in edges[pending.pop()]:
            if step not in found and (and_beyond or step in dropped):
                found.add(step)
                pending += [step] * (step in dropped)
    return tuple(sorted(found))
