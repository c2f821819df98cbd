"""Has the target price another order of the branches, and plans of strips."""

from __future__ import annotations

from tosa_ir.graph import Graph, Node
from tosa_passes.driver.stages import Stage
from tosa_passes.rewrite.attempt import Attempts, Change
from tosa_passes.rules.fitting import strips
from tosa_passes.rules.fitting.branches import branch_of, hungriest_branch_first
from tosa_passes.targets.fitting.footprint import Footprint, figures_of
from tosa_passes.targets.fitting.planner import Plan, Planner, Strips
from tosa_passes.targets.objective import Objective
from tosa_passes.targets.pricing import Pricing
from tosa_passes.targets.target import Price
from tosa_passes.targets.trials import Priced, Result, Step

# So many plans in a row may fail to improve on the best.
_PATIENCE = 4
# After a plan that was thought to fit and did not, the next one aims lower by this share.
_CAUTION = 0.01


def reordered(base: Result, pricing: Pricing, goal: Objective) -> Result:
    """With the hungriest branch first, wherever a branch exceeds the limit; if that helps."""
    nodes, peaks = base.best.trial.graph.nodes(), base.best.price.peaks

    def has_excess(join: Node) -> bool:
        inside = (node for value in join.inputs for node in branch_of(join, value))
        return not peaks or any(peaks.get(node.op, 0) > goal.sram for node in inside)

    anchors = pricing.gate.anchors(hungriest_branch_first, nodes)
    step = Step(hungriest_branch_first, [number for number in anchors if has_excess(nodes[number])])
    trial = base.best.trial.afresh().apply(step)
    if trial.is_changed and pricing.has_trials():
        for _, price in pricing.ask([(step.proposal.name, trial)]):
            if isinstance(price, Price) and goal.prefers(price, base.best.price):
                return base.after(step, Priced(trial, price))
    return base


def with_strips(base: Result, pricing: Pricing, goal: Objective) -> Result:
    """The best of a row of plans. Each price corrects the estimates from which the next plan is made."""
    if goal.allows(base.best.price) or strips.NAME in pricing.dropped:
        return base
    footprint = Footprint(base.best)
    planner = Planner(footprint.steps, footprint.options)
    # What no step accounts for: gaps between the tensors, and weights that lie in SRAM.
    unseen = goal.sram_of(base.best.price) - footprint.used.max()
    tried: set[tuple[Strips, ...]] = {()}
    best, failures, margin = base, 0, 0.0
    while failures < _PATIENCE and pricing.has_trials():
        budget = goal.sram * (1 - margin) - unseen
        plan = planner.plan(budget)
        failures += 1
        if plan.strips in tried:
            if goal.allows(best.best.price) or plan.peak > budget:
                break
            margin += _CAUTION * failures
            continue
        tried.add(plan.strips)
        stage = _InStrips(base.best.trial.graph, footprint, plan)
        step = Step(Stage(strips.NAME, strips.SUMMARY, stage.run, has_rules=True))
        ((trial, price),) = pricing.ask([(strips.NAME, base.best.trial.afresh().apply(step))])
        if not isinstance(price, Price):
            for each in plan.strips:
                planner.forbid(each)
            continue
        measured, costs = figures_of(stage.made, price)
        planner.learn(plan, measured, costs / (base.best.price.cost or 1))
        unseen = goal.sram_of(price) - (measured.max() or plan.peak)
        margin = 0 if goal.allows(price) else margin + _CAUTION
        if goal.prefers(price, best.best.price):
            best, failures = base.after(step, Priced(trial, price)), 0
    return best


class _InStrips:
    """A plan as an edit of any copy of the graph that it was made for."""

    def __init__(self, graph: Graph, footprint: Footprint, plan: Plan) -> None:
        numbers = {node: number for number, node in enumerate(graph.nodes())}
        self._steps = [[numbers[node] for node in own] for own in footprint.ops]
        self._strips = [
            (each, [numbers[node] for node in footprint.ops_in(each.steps)]) for each in plan.strips
        ]
        self.made: list[list[Node]] = []  # the ops of each step, in the copy that was last edited

    def run(self, graph: Graph) -> None:
        nodes, attempts = graph.nodes(), Attempts(graph)
        self.made = [[nodes[number] for number in own] for own in self._steps]
        for each, numbers in self._strips:
            members = [nodes[number] for number in numbers]
            change = attempts.attempt(strips.in_strips(members, each.axis, each.pieces), members[-1])
            if isinstance(change, Change):
                self.made[each.steps[-1]] = change.made
