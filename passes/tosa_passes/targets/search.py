"""The search for the rewrites that a target prices lower.

The stages are tried on the whole graph, first and last. Between them come rounds of rules. A round begins
with a survey: one trial for each rule, at all its places, in which the costs of single ops tell what each
place gained. Each place goes to the rule that gained most there. Then the rules are confirmed, each on top of
those before it. The order of the trials depends on the prices alone, so the number of cores changes nothing.
"""

from __future__ import annotations

from collections.abc import Sequence

from tosa_passes.rewrite import Rule
from tosa_passes.targets.confirm import Confirmation, Surveyed
from tosa_passes.targets.objective import Objective
from tosa_passes.targets.places import likeness, share_out
from tosa_passes.targets.pricing import Pricing
from tosa_passes.targets.survey import Candidate, Rejections, chosen, has_gained, surveys
from tosa_passes.targets.target import Price, totals_of
from tosa_passes.targets.trials import Proposals, Result


class Search:
    def __init__(self, start: Result, pricing: Pricing, objective: Objective) -> None:
        self.result = start
        self.too_large: list[Price] = []  # of the trials that exceeded a limit
        self._pricing, self._objective, self._rejections = pricing, objective, Rejections()

    def run(self, proposals: Proposals) -> Result:
        stages = [Candidate(each) for each in proposals.stages if each.name not in self._pricing.dropped]
        self._pricing.best = self.result.best.price
        self._confirm(stages, {})
        before = self.result
        # The stages' own rules join the first round, in case their stage was refused.
        self._round([*proposals.rules, *proposals.rules_of_stages])
        while self._round(proposals.rules):
            pass
        if self.result is not before:
            self._confirm(stages, {})
        return self.result

    def _round(self, rules: Sequence[Rule]) -> bool:
        """Whether anything was kept."""
        if not self._pricing.has_trials():
            return False
        best, rejections = self.result.best, self._rejections
        nodes, costs, sram = best.trial.graph.nodes(), best.costs(), best.price.sram
        rejections.likenesses = [likeness(node) if node.inputs else None for node in nodes]
        places = [
            (rule, [n for n in self._pricing.gate.anchors(rule, nodes) if rejections.is_open(rule, n, sram)])
            for rule in rules
        ]
        found = sorted(
            surveys(best, places, rejections.likenesses, self._is_worth_a_trial),
            key=lambda survey: -sum(group.at_stake for group in survey[0].groups),
        )
        # Half of the trials are kept for confirming.
        allowed = (self._pricing.left + 1) // 2
        self._pricing.ran_out |= len(found) > allowed
        del found[allowed:]
        answers = self._pricing.ask((candidate.proposal.name, trial) for candidate, trial in found)
        surveyed = {candidate: answer for (candidate, _), answer in zip(found, answers)}
        measured, unmeasured = [], []
        for candidate, (trial, price) in surveyed.items():
            if isinstance(price, Price) and not self._objective.allows(price):
                self.too_large.append(totals_of(price))
            if isinstance(price, Price) and price.ops and any(costs):
                share_out(candidate.groups, trial, costs, price)
                rejections.add(candidate.only(group for group in candidate.groups if not has_gained(group)))
                measured.append(candidate)
            else:
                unmeasured.append(candidate)
        return self._confirm([*chosen(measured, self._objective), *unmeasured], surveyed)

    def _is_worth_a_trial(self, gain: float) -> bool:
        return self._objective.is_worth_a_trial(gain, self.result.best.price)

    def _confirm(self, queue: Sequence[Candidate], surveyed: Surveyed) -> bool:
        confirmation = Confirmation(self.result.best, self._pricing, self._objective, self._rejections)
        confirmation.run(queue, surveyed)
        self.too_large += map(totals_of, confirmation.too_large)
        if confirmation.kept:
            self.result = Result(confirmation.best, (*self.result.rounds, confirmation.kept))
        return bool(confirmation.kept)
