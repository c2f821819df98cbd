"""One trial for each rule, at all its places, and the choice of a rule for each place."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from tosa_passes.rewrite import Rule
from tosa_passes.targets.objective import Objective
from tosa_passes.targets.places import Group, groups_of
from tosa_passes.targets.trials import Priced, Proposal, Step, Trial

# Between rules for one place, each op that a rule makes there, constants included, takes this off its gain.
_OP_WEIGHT = 0.002


class Candidate(NamedTuple):
    proposal: Proposal
    groups: tuple[Group, ...] = ()  # the costliest first

    @property
    def step(self) -> Step:
        return Step(self.proposal, sorted(anchor for group in self.groups for anchor in group.anchors))

    @property
    def gain(self) -> float | None:
        """None if the target has not said."""
        is_measured = self.groups and self.groups[0].gain is not None
        return sum(group.gain or 0 for group in self.groups) if is_measured else None

    def halves(self) -> list[Candidate]:
        middle = len(self.groups) // 2
        return [self._replace(groups=half) for half in (self.groups[:middle], self.groups[middle:])]

    def only(self, groups: Iterable[Group]) -> Candidate:
        chosen = set(groups)
        return self._replace(groups=tuple(group for group in self.groups if group in chosen))


class Rejections:
    """The kinds of places at which a rule did not pay, and which are not surveyed again."""

    def __init__(self) -> None:
        self.likenesses: Sequence[Hashable] = ()  # of the ops, as the round found them
        self._until: dict[tuple[Proposal, Hashable], int] = {}

    def add(self, candidate: Candidate, until_sram: int = 0) -> None:
        """They open again if the graph comes to take less than this much SRAM."""
        for anchor in candidate.step.anchors:
            self._until[candidate.proposal, self.likenesses[anchor]] = until_sram

    def is_open(self, rule: Rule, anchor: int, sram: int) -> bool:
        return sram < self._until.get((rule, self.likenesses[anchor]), math.inf)


def surveys(
    best: Priced,
    places: Iterable[tuple[Rule, Sequence[int]]],
    likenesses: Sequence[Hashable],
    is_worth_a_trial: Callable[[float], bool],
) -> Iterator[tuple[Candidate, Trial]]:
    """Each rule that fires at some of its anchors, if the ops there cost enough."""
    nodes, costs = best.trial.graph.nodes(), best.costs()
    numbers = {node: number for number, node in enumerate(nodes)}
    users = [[numbers[user] for value in node.outputs for user in value.users] for node in nodes]
    trial = None
    for rule, anchors in places:
        if not anchors:
            continue
        if trial is None or trial.is_changed:
            trial = Trial(best.op)
        groups = groups_of(trial.apply(Step(rule, anchors)), likenesses, users)
        for group in groups:
            results = [value for number in group.anchors if not any(costs) for value in nodes[number].outputs]
            group.at_stake = sum(value.type.nbytes() for value in results if value.maybe_type)
            group.at_stake += sum(costs[number] for number in group.erased)
        groups.sort(key=lambda group: -group.at_stake)
        erased = {number for group in groups for number in group.erased}
        # A target may charge an op to the one before it, so those count too.
        before = {numbers[value.producer] for n in erased for value in nodes[n].inputs if value.producer}
        if groups and (not any(costs) or is_worth_a_trial(sum(costs[n] for n in erased | before))):
            yield Candidate(rule, tuple(groups)), trial


def has_gained(group: Group) -> bool:
    return Objective.pays_locally(group.gain or 0, group.at_stake)


def chosen(measured: Sequence[Candidate], objective: Objective) -> list[Candidate]:
    """The groups that gained, and that erase no op which a better one does; the best candidate first.

    Those that took too much SRAM give way to the others and come last, when those may have freed some.
    """
    offers = [group for candidate in measured for group in candidate.groups if has_gained(group)]
    taken: set[int] = set()
    winners: dict[bool, list[Group]] = {True: [], False: []}
    for group in sorted(offers, key=lambda group: (not objective.has_room(group.sram), -_worth(group))):
        if taken.isdisjoint(group.erased):
            taken |= group.erased
            winners[objective.has_room(group.sram)].append(group)
    queue = []
    for groups in winners.values():
        queue += sorted((each.only(groups) for each in measured), key=lambda each: -(each.gain or 0))
    return [candidate for candidate in queue if candidate.groups]


def _worth(group: Group) -> float:
    return (group.gain or 0) / (1 + _OP_WEIGHT * len(group.made) / len(group.anchors))
