"""A search from start to end: price the input, search on copies, change the module, and report."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass

from tosa_ir.bindings import Operation
from tosa_ir.diagnostics import listening, warn
from tosa_ir.errors import TosaError, position_of
from tosa_ir.graph import Graph, Node
from tosa_ir.graph.functions import function_type
from tosa_passes.driver.stages import Stage
from tosa_passes.driver.watching import watched_by, watcher
from tosa_passes.rewrite import Rule
from tosa_passes.targets.refusals import cure, op_at_fault
from tosa_passes.targets.report import OpCost, Saving, TargetReport
from tosa_passes.targets.search import Search
from tosa_passes.targets.target import Price, Target, totals_of
from tosa_passes.targets.trials import (
    Kept,
    Priced,
    Pricing,
    Step,
    Trial,
    anchors_of,
    apply_step,
    mark_of,
    twins_in,
)

_COSTLIEST = 8
# With fewer trials than this, none is spent on what io=free would save.
_ENOUGH_TRIALS = 8


@dataclass(frozen=True)
class Proposals:
    stages: Sequence[Stage]
    rules: Sequence[Rule]
    rules_of_stages: Sequence[Rule]
    free_layout: Stage | None  # the stage that io=free would run, if it was not asked for


def tune(op: Operation, target: Target, proposals: Proposals, trials: int, max_sram: int) -> TargetReport:
    """Apply the proposals that the target prices lower. SRAM may grow only up to `max_sram`."""
    if op.name != "builtin.module":
        raise TosaError(f"a target prices whole modules, so the pass cannot run on '{op.name}'", op.location)
    pricing = Pricing(target, trials, watcher().progress)
    with contextlib.closing(target), watched_by(None), listening(None):
        start, curing, refusal = _start(Trial(op), proposals, pricing)
        asks_io = proposals.free_layout is not None and trials >= _ENOUGH_TRIALS
        search = Search(
            start, pricing, max(start.price.sram, max_sram or start.price.cache), reserved=asks_io
        )
        search.run(proposals.stages, proposals.rules, proposals.rules_of_stages)
        rounds = [[curing], *search.rounds] if curing else search.rounds
        io_free, more_sram = None, search.with_more_sram()
        if asks_io and proposals.free_layout:
            io_free = _io_free_saving(Trial(op), proposals.free_layout, rounds, search.best.price, pricing)
    if curing and refusal:
        cured = f"{target.name} refuses the input, but {curing.step.proposal.name} cures that"
        warn(f"{cured}: {refusal.message}", refusal.position)
    for steps in rounds:
        _replay(op, steps)
    return TargetReport(
        target.name,
        target.unit,
        totals_of(start.price),
        totals_of(search.best.price),
        _savings([kept for steps in rounds for kept in steps]),
        _costliest(search.best),
        pricing.used,
        io_free,
        refusal.message if refusal else None,
        more_sram,
    )


def _start(
    given: Trial, proposals: Proposals, pricing: Pricing
) -> tuple[Priced, Kept | None, TosaError | None]:
    """A graph that compiles. If the input does not, also the step that cured it, and why it needed that."""
    ((_, answer),) = pricing.ask([("the input", given)])
    if isinstance(answer, Price):
        return Priced(given, answer), None, None
    fault, refusal = (None, answer) if answer.position else op_at_fault(given, answer, pricing)
    where = refusal.position or (fault or given.graph.root).location
    reason = f"'{fault.name}': {refusal.message}" if fault else refusal.message
    if not (cured := cure(given, fault, [*proposals.stages, *proposals.rules], pricing)):
        raise TosaError(f"{pricing.target.name} refuses {'' if fault else 'the input: '}{reason}", where)
    (step, start), nodes = cured, given.graph.nodes()
    return start, Kept(step, 0, [mark_of(nodes[number]) for number in step.anchors]), TosaError(reason, where)


def _replay(op: Operation, steps: Sequence[Kept]) -> None:
    """Make a round's changes in the real module, where a watcher sees them."""
    graph = Graph(op)
    numbered: Sequence[Node | None] = graph.nodes()
    for kept in steps:
        try:
            if changes := apply_step(graph, kept.step, numbered):
                watcher().count(kept.step.proposal.name, len(changes))
        finally:
            graph.store_constants()
        # Each step meets a fresh mirror, as it did in its trial, so that it does the same.
        earlier, graph = graph, Graph(op)
        numbered = twins_in(graph, earlier, numbered)


def _io_free_saving(
    trial: Trial, layout: Stage, rounds: Sequence[Sequence[Kept]], best: Price, pricing: Pricing
) -> float | None:
    """The same rewrites, at the ops of the same names, after the layout has been set free."""

    def signatures() -> list[object]:
        return [function_type(function.op) for function in trial.graph.functions()]

    fixed = signatures()
    trial.apply(Step(layout))
    if signatures() == fixed:
        return 0
    for kept in (kept for steps in rounds for kept in steps):
        proposal, marks, nodes = kept.step.proposal, set(kept.anchors), trial.graph.nodes()
        anchors = [number for number in anchors_of(proposal, nodes) if mark_of(nodes[number]) in marks]
        apply_step(trial.graph, Step(proposal, anchors), nodes)
    answers = pricing.ask([("io=free", trial)])
    return max(best.cost - price.cost, 0) if answers and isinstance(price := answers[0][1], Price) else None


def _savings(steps: Sequence[Kept]) -> list[Saving]:
    totals: dict[str, Saving] = {}
    for step, saved, anchors in steps:
        name, places, earlier = totals.get(step.proposal.name, (step.proposal.name, 0, 0))
        totals[name] = Saving(name, places + len(anchors), earlier + saved)
    return list(totals.values())


def _costliest(priced: Priced) -> list[OpCost]:
    pairs = [pair for pair in zip(priced.trial.graph.nodes(), priced.costs()) if pair[1] and pair[0].outputs]
    return [
        OpCost(str(position_of(node.location) or "unknown"), node.name, str(node.output.mlir.type), cost)
        for node, cost in sorted(pairs, key=lambda pair: -pair[1])[:_COSTLIEST]
    ]
