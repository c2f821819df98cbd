"""The survey's winners are priced again, each on top of those before it, and kept if they still pay."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from tosa_passes.targets.objective import Objective
from tosa_passes.targets.pricing import Pricing
from tosa_passes.targets.survey import Candidate, Rejections
from tosa_passes.targets.target import Price
from tosa_passes.targets.trials import Answer, Kept, Priced, Trial, mark_of

# So many steps are confirmed at once. Those after one that fails have to be tried again.
_WINDOW = 4

Surveyed: TypeAlias = Mapping[Candidate, tuple[Trial, Answer]]


class Verdict(NamedTuple):
    """On some steps, each on top of those before it. One that is not named has to be tried again."""

    kept: int  # the first so many
    failed: list[int]
    too_large: list[int]  # These pay, but exceed a limit. Those below `kept` were saved by a later one.


def judge(prices: Sequence[Price | None], best: Price, objective: Objective) -> Verdict:
    """None stands for a refusal."""
    kept, failed, too_large, previous = 0, list[int](), list[int](), best
    for number, price in enumerate(prices):
        if price is None:
            failed.append(number)
            break
        if not objective.pays(price, previous):
            failed.append(number)
        elif not failed and objective.excess(price) > objective.excess(best):
            too_large.append(number)
        elif not failed:
            kept, best = number + 1, price
        previous = price
    return Verdict(kept, failed, too_large)


class Confirmation:
    """One round. It ends with the `best` graph, the steps that were `kept`, and the prices `too_large`."""

    def __init__(self, best: Priced, pricing: Pricing, objective: Objective, rejections: Rejections) -> None:
        self.best, self.kept, self.too_large = best, list[Kept](), list[Price]()
        self._pricing, self._objective, self._rejections = pricing, objective, rejections
        self._marks = [mark_of(node) for node in best.trial.graph.nodes()]
        self._latest = Trial(best.op)  # like the best, but its ops have this round's numbers
        self._queue: list[Candidate] = []

    def run(self, queue: Sequence[Candidate], surveyed: Surveyed) -> None:
        """Keep each candidate that improves on those before it, or its halves that do."""
        self._queue = list(queue)
        while True:
            self._queue = list(filter(self._may_pay, self._queue))
            if self._queue and not self.kept and self._queue[0] in surveyed:
                self._settle([(self._queue[0], *surveyed[self._queue[0]])])
            elif window := self._next_window():
                self._settle(window)
            else:
                return

    def _may_pay(self, candidate: Candidate) -> bool:
        return candidate.gain is None or self._objective.is_worth_a_trial(candidate.gain, self.best.price)

    def _next_window(self) -> list[tuple[Candidate, Trial, Answer]]:
        """The first few of the queue, each on top of those before. One that changes nothing leaves it."""
        window: list[Candidate] = []

        def trials(latest: Trial) -> Iterator[tuple[str, Trial]]:
            for candidate in list(self._queue):
                if len(window) == _WINDOW or not self._pricing.has_trials():
                    return
                if (trial := latest.continued().apply(candidate.step)).is_changed:
                    window.append(candidate)
                    yield candidate.proposal.name, (latest := trial)
                else:
                    self._queue.remove(candidate)

        answers = self._pricing.ask(trials(self._latest))
        return [(candidate, *answer) for candidate, answer in zip(window, answers)]

    def _settle(self, window: Sequence[tuple[Candidate, Trial, Answer]]) -> None:
        # A back end may drop an argument that nothing reads, and so change the signature.
        read = self.best.trial.arguments_read()
        prices = [
            answer if isinstance(answer, Price) and trial.arguments_read() == read else None
            for _, trial, answer in window
        ]
        verdict = judge(prices, self.best.price, self._objective)
        for (candidate, trial, _), price in zip(window[: verdict.kept], filter(None, prices)):
            anchors = [self._marks[number] for number in trial.changes]
            self.kept.append(Kept(candidate.step, self.best.price.cost - price.cost, anchors))
            self.best, self._latest = Priced(trial, price), trial
            self._queue.remove(candidate)
        self._pricing.best = self.best.price
        self.too_large += filter(None, (prices[number] for number in verdict.too_large))
        for number in verdict.failed:
            self._split(window[number][0])
        if verdict.kept in verdict.too_large:
            self._split(window[verdict.kept][0], until_sram=self.best.price.sram)

    def _split(self, candidate: Candidate, until_sram: int = 0) -> None:
        self._queue.remove(candidate)
        if len(candidate.groups) > 1 and self._objective.has_room(candidate.groups[0].sram):
            self._queue += candidate.halves()
        else:
            self._rejections.add(candidate, until_sram)
