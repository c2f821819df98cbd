"""What is done about a graph that the target compiles wrongly."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import NamedTuple

from tosa_ir import ops
from tosa_ir.errors import Position, position_of
from tosa_ir.graph import Node
from tosa_passes.rewrite import Rule
from tosa_passes.targets.blame import can_end, cut_after, first_failure, main_of, op_at_fault
from tosa_passes.targets.curing import Rewritten, rewrites_of
from tosa_passes.targets.pricing import Pricing
from tosa_passes.targets.running import compared
from tosa_passes.targets.target import Price, working_ops
from tosa_passes.targets.trials import Kept, Priced, Result, Trial, mark_of, replay

# The most ops that are mended one after the other, and the most rules that are tried for each.
_MAX_FAULTS, _MAX_RULES = 8, 12


class Fault(NamedTuple):
    op: Node | None  # the first whose result is wrong, if that can be told
    how: str

    @property
    def position(self) -> Position | None:
        return position_of(self.op.location) if self.op else None

    def made_by(self, steps: Sequence[Kept]) -> Kept | None:
        """The last of these steps that rewrote the op's place. New ops have the old one's location."""
        place = str(self.op.location) if self.op else ""
        return next((kept for kept in reversed(steps) if place in (mark[1] for mark in kept.anchors)), None)

    def __str__(self) -> str:
        if isinstance(self.op, ops.VariableRead):
            return f"it has variables, and {self.how}"
        return f"the first wrong op is this '{self.op.name}', and {self.how}" if self.op else self.how


def _wrong(pricing: Pricing, doing: str, trial: Trial) -> str | None:
    pricing.show(doing)
    return compared(pricing.gate, trial, looks_inside=False).wrong


def fault_in(trial: Trial, how: str, pricing: Pricing) -> Fault:
    # A beginning would lack the writes, so with variables it would not show what is wrong.
    if reads := [node for node in trial.graph.nodes() if isinstance(node, ops.VariableRead)]:
        return Fault(reads[0], how)
    found = op_at_fault(trial, functools.partial(_wrong, pricing, "finding the first wrong op"))
    return Fault(found[0] if found else None, how)


def step_at_fault(given: Trial, start: Result, result: Result, pricing: Pricing) -> Kept:
    """A step after which the graph is wrong, though it was not before. `start` is right, and `result` not."""
    later = result.rounds[len(start.rounds) :]
    places = [(round, count) for round, steps in enumerate(later) for count in range(len(steps))]

    def fails(number: int) -> str | None:
        (round, count), trial = places[number], given.afresh()
        replay(trial.module.operation, [*start.rounds, *later[:round], later[round][: count + 1]])
        pricing.show("finding the step at fault")
        return compared(pricing.gate, Trial(trial.module.operation)).wrong

    found = first_failure(len(places) - 1, fails)
    round, count = places[found[0] if found else -1]
    return later[round][count]


def mended(start: Result, fault: Fault, rules: Sequence[Rule], pricing: Pricing) -> Result | None:
    """With rewrites after which the target gets it right, whatever they cost. Their new ops have to stay."""
    old = set(map(mark_of, start.best.trial.graph.nodes()))
    for _ in range(_MAX_FAULTS):
        if not fault.op or not (further := _past(start, fault.op, rules, pricing)):
            break
        start, found = further, compared(pricing.gate, further.best.trial)
        if found.is_right:
            made = [node for node in working_ops(start.best.trial.graph) if mark_of(node) not in old]
            pricing.gate.needed.update(mark_of(node) for node in made if not isinstance(node, ops.Reshape))
            return start
        if not found.wrong:
            break
        fault = fault_in(start.best.trial, found.wrong, pricing)
    return None


def _past(start: Result, wrong: Node, rules: Sequence[Rule], pricing: Pricing) -> Result | None:
    """With a step after which the graph is right as far as this op. It goes to all ops of that name."""
    trial = start.best.trial
    focus = {node for node in working_ops(trial.graph) if node.name == wrong.name}
    if not can_end(wrong):  # It runs as one with its RESCALE, which may be the one at fault.
        focus.update(user for node in list(focus) for value in node.outputs for user in value.users)
    later = wrong.block.nodes()[wrong.block.nodes().index(wrong) :]
    end = next((node for node in later if can_end(node)), later[-1])
    numbers = {node: number for number, node in enumerate(trial.graph.nodes())}
    for _, after in zip(range(_MAX_RULES), rewrites_of(Rewritten(trial), focus, rules, pricing.gate)):
        step, main = after.steps[0].step, main_of(after.trial.graph)
        assert main is not None
        # New ops come before the one that they replace, so the first old op that follows marks the place.
        old = {after.trial.numbered[numbers[node]] for node in later[later.index(end) + 1 :]}
        body = main.blocks[0].nodes()
        stop = next((n for n, node in enumerate(body) if node in old), len(body))
        ends = list(filter(can_end, body[:stop])) if not isinstance(wrong, ops.VariableRead) else []
        pricing.show(f"running {step.proposal.name}")
        beginning = cut_after(after.trial, ends[-1]) if ends else after.trial
        if compared(pricing.gate, beginning, looks_inside=False).is_right:
            for _, price in pricing.ask([(step.proposal.name, after.trial)]):
                if isinstance(price, Price):
                    return start.after(step, Priced(after.trial, price))
    return None
