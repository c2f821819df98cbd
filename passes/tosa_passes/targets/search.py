"""The search for the rewrites that a target prices lower.

The stages are tried on the whole graph, first and last. Between them come rounds of rules. A round begins
with a survey: one trial for each rule, at all its places, in which the costs of single ops tell what each
place gained. Each place goes to the rule that gained most there. Then the rules are confirmed, each on top of
those before it. The order of the trials depends on the prices alone, so the number of cores changes nothing.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from tosa_ir.errors import TosaError
from tosa_ir.graph import Node
from tosa_passes.driver.stages import Stage
from tosa_passes.rewrite import Rule
from tosa_passes.targets.places import Group, groups_of, likeness, share_out
from tosa_passes.targets.report import MoreSram
from tosa_passes.targets.target import Price, totals_of
from tosa_passes.targets.trials import (
    Answer,
    Kept,
    Priced,
    Pricing,
    Proposal,
    Step,
    Trial,
    anchors_of,
    mark_of,
)

# A rewrite that doubles the size must gain a tenth. Growth is measured against this many bytes at least.
_SIZE_WEIGHT, _SMALL_SIZE = 0.1, 2**16
# A place must gain this share of what its ops cost.
_LEAST_LOCAL_GAIN = 0.02
# Between rules for one place, each op that a rule makes there, constants included, takes this off its gain.
_OP_WEIGHT = 0.002
# So many steps are confirmed at once. Those after one that fails have to be tried again.
_WINDOW = 4


class Candidate(NamedTuple):
    proposal: Proposal
    groups: tuple[Group, ...] = ()  # the costliest first

    @property
    def step(self) -> Step:
        return Step(self.proposal, sorted(anchor for group in self.groups for anchor in group.anchors))

    @property
    def gain(self) -> float:
        return sum(group.gain or 0 for group in self.groups)

    def halves(self) -> list[Candidate]:
        middle = len(self.groups) // 2
        return [self._replace(groups=half) for half in (self.groups[:middle], self.groups[middle:])]

    def only(self, groups: Iterable[Group]) -> Candidate:
        chosen = set(groups)
        return self._replace(groups=tuple(group for group in self.groups if group in chosen))


class Search:
    def __init__(self, start: Priced, pricing: Pricing, max_sram: int, reserved: int) -> None:
        """`reserved` trials are left for the caller."""
        self.best = start
        self.rounds: list[list[Kept]] = []
        self._pricing, self._max_sram, self._reserved = pricing, max_sram, reserved
        self._noise = pricing.target.noise
        self._likenesses: Sequence[Hashable] = ()  # of the ops, as the round found them
        self._rejected: dict[tuple[Proposal, Hashable], int] = {}
        self._too_large: list[Price] = []

    def run(self, stages: Sequence[Stage], rules: Sequence[Rule], first_rules: Sequence[Rule]) -> None:
        """`first_rules` are those of a stage. They join the first round, in case the stage was refused."""
        self._confirm([Candidate(stage) for stage in stages], {})
        before = len(self.rounds)
        self._round([*rules, *first_rules])
        while self._round(rules):
            pass
        if len(self.rounds) > before:
            self._confirm([Candidate(stage) for stage in stages], {})

    def with_more_sram(self) -> MoreSram | None:
        """What the cheapest trial that took too much SRAM would save over the result."""
        found = min(self._too_large, key=lambda price: price.cost, default=None)
        pays = found and self._pays(found, self.best.price)
        return MoreSram(found.sram, self.best.price.cost - found.cost) if found and pays else None

    @property
    def _left(self) -> int:
        return max(self._pricing.left - self._reserved, 0)

    def _round(self, rules: Sequence[Rule]) -> bool:
        """Whether anything was kept."""
        if not self._left:
            return False
        nodes, costs = self.best.trial.graph.nodes(), self.best.costs()
        self._likenesses = [likeness(node) if node.inputs else None for node in nodes]
        surveys = list(self._surveys(rules, nodes, costs))
        surveys.sort(key=lambda survey: -sum(group.at_stake for group in survey[0].groups))
        # Half of the trials are kept for confirming.
        del surveys[(self._left + 1) // 2 :]
        answers = self._pricing.ask((candidate.proposal.name, trial) for candidate, trial in surveys)
        surveyed: dict[Candidate, tuple[Trial, Answer]] = {}
        measured, unmeasured = [], []
        for (candidate, trial), (_, price) in zip(surveys, answers):
            if isinstance(price, Price) and price.sram > self._max_sram:
                self._too_large.append(totals_of(price))
            surveyed[candidate] = trial, price
            if isinstance(price, Price) and price.ops and any(costs):
                share_out(candidate.groups, trial, costs, price)
                measured.append(candidate)
            else:
                unmeasured.append(candidate)

        for candidate in measured:
            self._reject(candidate.only(group for group in candidate.groups if not _gains(group)))
        count = len(self.rounds)
        self._confirm([*self._chosen(measured), *unmeasured], surveyed)
        return len(self.rounds) > count

    def _surveys(
        self, rules: Sequence[Rule], nodes: Sequence[Node], costs: Sequence[float]
    ) -> Iterator[tuple[Candidate, Trial]]:
        numbers = {node: number for number, node in enumerate(nodes)}
        users = [[numbers[user] for value in node.outputs for user in value.users] for node in nodes]
        trial = None
        for rule in rules:
            anchors = [n for n in anchors_of(rule, nodes) if self._is_open(rule, n)]
            if not anchors:
                continue
            if trial is None or trial.is_changed:
                trial = Trial(self.best.op)
            trial.apply(Step(rule, anchors))
            groups = groups_of(trial, self._likenesses, users)
            for group in groups:
                sizes = [nodes[number].output.type.nbytes() for number in group.anchors if not any(costs)]
                group.at_stake = sum(sizes) + sum(costs[number] for number in group.erased)
            groups.sort(key=lambda group: -group.at_stake)
            # A target may charge an op to the one before it, so those count too.
            nearby = {
                numbers[value.producer]
                for group in groups
                for number in group.erased
                for value in nodes[number].inputs
                if value.producer
            }
            reach = sum(costs[number] for number in nearby.union(*(group.erased for group in groups)))
            if groups and (not any(costs) or reach > self._noise * self.best.price.cost):
                yield Candidate(rule, tuple(groups)), trial

    def _chosen(self, measured: Sequence[Candidate]) -> list[Candidate]:
        """The groups that gained, and that erase no op which a better one does.

        Those that took too much SRAM give way to the others and come last, when those may have freed some.
        """
        offers = [group for candidate in measured for group in candidate.groups if _gains(group)]
        taken: set[int] = set()
        chosen = []
        for group in sorted(offers, key=lambda group: (not self._fits(group), -_worth(group))):
            if taken.isdisjoint(group.erased):
                taken |= group.erased
                chosen.append(group)
        queue = []
        for fits in True, False:
            groups = [group for group in chosen if self._fits(group) == fits]
            queue += sorted((each.only(groups) for each in measured), key=lambda each: -each.gain)
        return [candidate for candidate in queue if candidate.groups]

    def _fits(self, group: Group) -> bool:
        return group.sram <= self._max_sram

    def _confirm(self, queue: list[Candidate], surveyed: Mapping[Candidate, tuple[Trial, Answer]]) -> None:
        """Keep each candidate that improves on those before it, or its halves that do."""
        marks, latest = [mark_of(node) for node in self.best.trial.graph.nodes()], Trial(self.best.op)
        kept: list[Kept] = []

        def split(candidate: Candidate, lacks_sram: bool = False) -> None:
            queue.remove(candidate)
            if len(candidate.groups) > 1 and self._fits(candidate.groups[0]):
                queue.extend(candidate.halves())
            else:
                self._reject(candidate, self.best.price.sram if lacks_sram else 0)

        while queue := list(filter(self._may_pay, queue)):
            if not kept and queue[0] in surveyed:
                window = [(queue[0], *surveyed[queue[0]])]
            elif not (window := self._price_window(latest, queue)):
                break
            previous, is_sound = self.best.price, True
            # These pay, but take too much SRAM unless a later one brings that down again.
            pending: list[tuple[Candidate, Kept]] = []
            for candidate, trial, price in window:
                # A back end may drop an argument that nothing reads, and so change the signature.
                is_whole = trial.arguments_read() == self.best.trial.arguments_read()
                if isinstance(price, TosaError) or not (is_whole and self._pays(price, previous)):
                    is_sound = False
                    split(candidate)
                elif is_sound:
                    anchors = [marks[number] for number in trial.changes]
                    pending.append((candidate, Kept(candidate.step, previous.cost - price.cost, anchors)))
                    if price.sram > self._max_sram:
                        self._too_large.append(totals_of(price))
                    else:
                        for confirmed, step in pending:
                            queue.remove(confirmed)
                            kept.append(step)
                        self.best, latest, pending = Priced(trial, price), trial, []
                if isinstance(price, TosaError):
                    break
                previous = price
            if pending:
                split(pending[0][0], lacks_sram=True)
        if kept:
            self.rounds.append(kept)

    def _pays(self, new: Price, old: Price) -> bool:
        growth = max(new.size - old.size, 0) / max(old.size, _SMALL_SIZE)
        return old.cost - new.cost > old.cost * (self._noise + _SIZE_WEIGHT * growth)

    def _reject(self, candidate: Candidate, sram: int = 0) -> None:
        """Such places are not surveyed again, until the graph takes less than this much SRAM."""
        self._rejected.update(
            {(candidate.proposal, self._likenesses[n]): sram for n in candidate.step.anchors}
        )

    def _is_open(self, rule: Rule, anchor: int) -> bool:
        return self.best.price.sram < self._rejected.get((rule, self._likenesses[anchor]), math.inf)

    def _may_pay(self, candidate: Candidate) -> bool:
        is_measured = candidate.groups and candidate.groups[0].gain is not None
        return not is_measured or candidate.gain > self._noise * self.best.price.cost

    def _price_window(self, latest: Trial, queue: list[Candidate]) -> list[tuple[Candidate, Trial, Answer]]:
        """The first few of the queue, each on top of those before. One that changes nothing leaves it."""
        window: list[Candidate] = []

        def trials(latest: Trial) -> Iterator[tuple[str, Trial]]:
            for candidate in list(queue):
                if len(window) == _WINDOW or not self._left:
                    return
                if (trial := latest.continued().apply(candidate.step)).is_changed:
                    window.append(candidate)
                    yield candidate.proposal.name, (latest := trial)
                else:
                    queue.remove(candidate)

        answers = self._pricing.ask(trials(latest))
        return [(candidate, *answer) for candidate, answer in zip(window, answers)]


def _worth(group: Group) -> float:
    return (group.gain or 0) / (1 + _OP_WEIGHT * len(group.made) / len(group.anchors))


def _gains(group: Group) -> bool:
    return (group.gain or 0) > _LEAST_LOCAL_GAIN * group.at_stake
