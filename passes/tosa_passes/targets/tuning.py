"""A search from start to end: cure the input, search on copies, run the result, and change the module."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Sequence
from typing import Literal, NamedTuple

from tosa_ir.bindings import Operation
from tosa_ir.diagnostics import listening, warn
from tosa_ir.errors import Position, TosaError, position_of
from tosa_ir.graph.functions import function_type
from tosa_passes.driver.stages import Stage
from tosa_passes.driver.watching import watched_by, watcher
from tosa_passes.targets.explaining import explain
from tosa_passes.targets.mending import fault_in, mended, step_at_fault
from tosa_passes.targets.objective import Objective
from tosa_passes.targets.pricing import Pricing
from tosa_passes.targets.refusals import compiling
from tosa_passes.targets.report import MoreDram, MoreSram, Run, TargetReport, figures_of, kib, savings_of
from tosa_passes.targets.running import Comparison, can_run, compared
from tosa_passes.targets.search import Search
from tosa_passes.targets.target import Price, totals_of
from tosa_passes.targets.trials import (
    Gate,
    Kept,
    Proposal,
    Proposals,
    Result,
    Step,
    Trial,
    apply_step,
    mark_of,
    replay,
)

# With fewer trials than this, none is spent on what io=free would save.
_ENOUGH_TRIALS = 8
# If the result is right, running the input only adds a warning, which is not worth more operations than this.
_FEW_OPERATIONS = 500
# After so many proposals have been dropped for wrong results, the input is left as it is.
_MAX_DROPPED = 4


class Wishes(NamedTuple):
    """The options of `Optimize` that have these names."""

    trials: int
    max_sram: int
    max_dram: int
    fit_sram: int | Literal["least"] | None
    run_result: bool


class Tuning:
    def __init__(self, gate: Gate, proposals: Proposals, wishes: Wishes) -> None:
        self._gate, self._target, self._proposals, self._wishes = gate, gate.target, proposals, wishes
        self._is_fitting, self._runs = wishes.fit_sram is not None, wishes.run_result and can_run(gate.target)
        self._trials = wishes.trials * 3 // 2 if self._is_fitting else wishes.trials
        self._progress = watcher().progress
        self._pricings: list[Pricing] = []
        self._objective, self._too_large = Objective(), list[Price]()  # of the latest search
        self._warnings: list[tuple[str, Position | None]] = []  # for when the trials are over
        self._dropped: list[str] = []
        self._start_over()

    def _start_over(self) -> None:
        """A wrong result must not cost the user the trials that it took."""
        self._pricing = Pricing(self._gate, self._trials, self._progress)
        self._pricings.append(self._pricing)

    def run(self, op: Operation) -> TargetReport:
        """Apply the proposals that the target prices lower."""
        if op.name != "builtin.module":
            message = f"a target prices whole modules, so the pass cannot run on '{op.name}'"
            raise TosaError(message, op.location)
        try:
            with contextlib.closing(self._target), watched_by(None), listening(None):
                given = Trial(op)
                self._cure(given)
                result, run = self._right_result(given) if self._runs else (self._improved(self._start), None)
                io_free = self._io_free_saving(given.afresh(), result)
        finally:
            for message, position in self._warnings:
                warn(message, position or op.location)
        if refusal := self._refusal:
            cures = _names(self._start.steps())
            cure = f"{cures} cure{'s' * (' ' not in cures)} that"
            warn(f"{self._target.name} refuses the input, but {cure}: {refusal.message}", refusal.position)
        if 0 < self._wishes.max_sram < result.best.price.sram:
            exceeds = f"the result takes {kib(result.best.price.sram)} of SRAM, which is more than max-sram"
            warn(f"{exceeds}; that option only limits growth, and fit-sram asks for less", op.location)
        replay(op, result.rounds)
        explain(op, self._proposals, self._gate)
        return self._report(result, run, io_free)

    def _report(self, result: Result, run: Run | None, io_free: float | None) -> TargetReport:
        before, after = self._start.best, result.best
        more_sram, more_dram = self._with_more_memory(after.price)
        return TargetReport(
            self._target.name,
            self._target.unit,
            totals_of(before.price),
            totals_of(after.price),
            savings_of(result),
            trials=sum(pricing.used for pricing in self._pricings),
            io_free_saves=io_free,
            refusal=self._refusal.message if self._refusal else None,
            more_sram=more_sram,
            more_dram=more_dram,
            trials_ran_out=self._pricing.ran_out,
            command=self._target.compile_command,
            run=run,
            work_before=self._work_in(before.price),
            work_after=self._work_in(after.price),
            ops_before=figures_of(before),
            ops_after=figures_of(after),
        )

    def _cure(self, given: Trial) -> None:
        cures: list[Proposal] = [*self._proposals.cures, *self._proposals.stages]
        self._start, self._refusal = compiling(given, cures, self._pricing)

    def _improved(self, start: Result) -> Result:
        wishes, self._too_large = self._wishes, []
        if self._is_fitting:
            from tosa_passes.targets.fitting import fit

            limit = None if wishes.fit_sram == "least" else wishes.fit_sram
            # Running the result may compile it once more.
            with self._pricing.at_most(self._pricing.left - self._runs):
                return fit(start, self._pricing, limit, self._search, wishes.max_dram, self._advise)
        objective = Objective.no_worse_than(
            start.best.price, self._target.noise, wishes.max_sram, wishes.max_dram
        )
        return self._search(start, objective, self._pricing.left - bool(self._free_layout))

    def _advise(self, message: str) -> None:
        if (message, None) not in self._warnings:
            self._warnings.append((message, None))

    def _search(self, start: Result, objective: Objective, trials: int) -> Result:
        self._objective = objective
        search = Search(start, self._pricing, objective)
        proposals = self._proposals
        if cache := start.best.price.cache:
            from tosa_passes.targets.caching import strips_for

            proposals = dataclasses.replace(proposals, rules=[*proposals.rules, strips_for(cache)])
        with self._pricing.at_most(trials):
            search.run(proposals)
        self._too_large += search.too_large
        return search.result

    def _right_result(self, given: Trial) -> tuple[Result, Run]:
        """The best result that the target computes rightly, if there is one."""
        name, start, input_wrong = self._target.name, self._start, None
        result = self._improved(start)
        first = found = self._compared(result, "the result")
        if result.best is not start.best and (found.wrong or self._is_quick(start)):
            first = self._compared(start, "the input", inside=bool(found.wrong))
        if first.wrong:
            fault = fault_in(start.best.trial, first.wrong, self._pricing)
            outcome = "the result is right" if found.is_right else "no rewrite cures that"
            if found.wrong:
                self._start_over()
                if right := mended(start, fault, self._proposals.cures, self._pricing):
                    outcome = f"that is cured by {_names(right.steps()[len(start.steps()) :])}"
                    first, start, result = Comparison(), right, self._improved(right)
                    found = self._compared(result, "the result")
                elif cure := fault.made_by(start.steps()):
                    self._drop(cure, fault.how)
                    self._cure(given)
                    return self._right_result(given)
            self._warnings.append((f"{name} compiles the input wrongly: {fault}; {outcome}", fault.position))
            input_wrong = f"{fault.position}: {fault}" if fault.position else str(fault)
        while found.wrong and not first.wrong and result.best is not start.best:
            self._drop(step_at_fault(given, start, result, self._pricing), found.wrong)
            result = self._improved(start) if len(self._dropped) < _MAX_DROPPED else self._given_up(start)
            found = self._compared(result, "the result")
        if found.unchecked:
            self._warnings.append((f"the result was not checked on {name}: {found.unchecked}", None))
        run = Run(found.wrong, found.unchecked, found.calls, found.inner_tensors, input_wrong, self._dropped)
        return result, run

    def _is_quick(self, start: Result) -> bool:
        return self._work_in(start.best.price).get("operations", 0) <= _FEW_OPERATIONS

    def _compared(self, result: Result, what: str, inside: bool = True) -> Comparison:
        self._pricing.show(f"running {what}")
        return compared(self._gate, result.best.trial, inside)

    def _drop(self, kept: Kept, how: str) -> None:
        self._dropped.append(name := kept.step.proposal.name)
        self._gate.dropped.add(name)
        message = f"{name} is dropped, because {self._target.name} compiles its result wrongly: {how}"
        self._warnings.append((message, position_of(kept.anchors[0][1]) if kept.anchors else None))
        self._start_over()

    def _given_up(self, start: Result) -> Result:
        if self._is_fitting:
            raise TosaError(f"{self._target.name} compiles every result for fit-sram wrongly")
        return start

    @property
    def _free_layout(self) -> Stage | None:
        is_asked = self._trials >= _ENOUGH_TRIALS and not self._is_fitting
        return self._proposals.free_layout if is_asked else None

    def _io_free_saving(self, trial: Trial, result: Result) -> float | None:
        """The same rewrites, at the ops of the same names, after the layout has been set free."""

        def signatures() -> list[object]:
            return [function_type(function.op) for function in trial.graph.functions()]

        if not self._free_layout:
            return None
        fixed = signatures()
        trial.apply(Step(self._free_layout))
        if signatures() == fixed:
            return 0
        for kept in result.steps():
            proposal, marks, nodes = kept.step.proposal, set(kept.anchors), trial.graph.nodes()
            anchors = [n for n in self._gate.anchors(proposal, nodes) if mark_of(nodes[n]) in marks]
            apply_step(trial.graph, Step(proposal, anchors), nodes)
        prices = [price for _, price in self._pricing.ask([("io=free", trial)]) if isinstance(price, Price)]
        return max(result.best.price.cost - prices[0].cost, 0) if prices else None

    def _with_more_memory(self, best: Price) -> tuple[MoreSram | None, MoreDram | None]:
        """What the cheapest trial that took too much of one memory alone would save over the result."""
        limits = self._objective
        paying = [price for price in self._too_large if limits.pays(price, best) and not self._is_fitting]
        paying.sort(key=lambda price: price.cost)
        sram = (MoreSram(each.sram, best.cost - each.cost) for each in paying if each.dram <= limits.dram)
        dram = (MoreDram(each.dram, best.cost - each.cost) for each in paying if limits.has_room(each.sram))
        return next(sram, None), next(dram, None)

    def _work_in(self, price: Price) -> dict[str, int]:
        with contextlib.suppress(TosaError):
            return dict(self._target.work_in(price))
        return {}


def _names(steps: Sequence[Kept]) -> str:
    *others, last = dict.fromkeys(kept.step.proposal.name for kept in steps)
    return f"{', '.join(others)} and {last}" if others else last
