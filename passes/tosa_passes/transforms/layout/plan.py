"""Choose a layout for every site."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from tosa_ir.graph import Node
from tosa_passes.transforms.layout.cost import OrderProblem, ReshapeProblem, transposes_in
from tosa_passes.transforms.layout.flow import Flow, Site, Source, loop_around
from tosa_passes.transforms.layout.solver import Choices, Problem, Share, Solution, solve


class LayoutPlan(NamedTuple):
    """The layouts themselves are left on the sites."""

    rewritten: list[Source]  # the tensors whose reshapes and transposes must be made anew
    unproved: list[Site]  # one from each part of the graph whose cost may not be least


def make_plan(flow: Flow, deadline: float) -> LayoutPlan:
    unproved = []
    order_problem = OrderProblem(flow)
    for part in order_problem.problem.components():
        sites = [site for site in part.costs if isinstance(site, Site)]
        choices, proved = solve(part, deadline)
        if order_problem.loops and _burdens_a_loop(part, choices, order_problem.loops):
            choices, proved = _solve_outside_loops(part, deadline)
        cost = part.cost_of(choices)
        if not proved:
            unproved.append(sites[0])
        if transposes_in(cost) < transposes_in(part.cost_of(dict.fromkeys(choices, 0))):
            for site in sites:
                site.choice = choices[site]
                site.layout = site.menu.layouts[site.choice]
    rewritten = _rewritten(flow)
    for part in ReshapeProblem(flow, rewritten).problem.components():
        # A few reshapes more are not worth the integer solver's time.
        for placed, placement in solve(part, deadline=0).choices.items():
            if placement and isinstance(placed, Site):
                placed.layout = placed.menu.placements(placed.choice)[placement]
    unproved += [site for site in flow.sites if not site.menu.complete][:1]
    return LayoutPlan(_rewritten(flow) if rewritten else [], unproved)


def _burdens_a_loop(part: Problem, choices: Choices, loops: Mapping[int, Node]) -> bool:
    """Whether some loop would move more bytes on each of its rounds, whose number we do not know."""
    shares: dict[Node, list[Share]] = {}
    for share in part.shares:
        if id(share) in loops:
            shares.setdefault(loops[id(share)], []).append(share)
    present = dict.fromkeys(choices, 0)
    inside = [Problem({}, own, []) for own in shares.values()]
    return any(loop.cost_of(choices).real > loop.cost_of(present).real for loop in inside)


def _solve_outside_loops(part: Problem, deadline: float) -> Solution:
    """The ops inside loops keep their layouts."""
    options = {
        variable: range(1 if isinstance(variable, Site) and loop_around(variable.node.block) else len(costs))
        for variable, costs in part.costs.items()
    }
    return solve(part.restricted(options), deadline)


def _rewritten(flow: Flow) -> list[Source]:
    changed: set[Source | None] = set()
    for site in flow.sites:
        if site.layout is not site.menu.layouts[0]:
            changed.update([site.result, *[read.tensor for read in site.reads]])
    return [tensor for tensor in flow.tensors if tensor in changed or _has_spare_transposes(flow, tensor)]


def _has_spare_transposes(flow: Flow, tensor: Source) -> bool:
    if not tensor.transposes:
        return False
    needed = {read.view.order for read in tensor.reads} - {tensor.view.order}
    return tensor.transposes > len(needed) or flow.is_constant(tensor)
