"""Rewrites that rid a graph of the ops that a target refuses. A cure may take several steps and rules.

What `Target.lacks` names is cured here, without a trial. `refusals` has what shows only in a price.
"""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from tosa_ir.graph import Graph, Node
from tosa_passes.driver.stages import Stage
from tosa_passes.driver.watching import watched_by
from tosa_passes.targets.places import likeness
from tosa_passes.targets.target import Target
from tosa_passes.targets.trials import Gate, Kept, Proposal, Step, Trial, apply_step, lacked_in, mark_of

# A rule that removes an op may be called on one that is this many ops further on, as at the end of a softmax.
_REACH = 8
# The most steps that are tried for one kind of op, and the most in one cure.
_MAX_TRIES, _MAX_STEPS = 48, 16


class Rewritten(NamedTuple):
    """Each step numbers the ops afresh."""

    trial: Trial
    steps: tuple[Kept, ...] = ()

    @property
    def ends_in_a_stage(self) -> bool:
        """A stage changes the whole graph, so it is of use only if it completes a cure."""
        return isinstance(self.steps[-1].step.proposal, Stage)


def rewrites_of(
    now: Rewritten, focus: Collection[Node], proposals: Sequence[Proposal], gate: Gate
) -> Iterator[Rewritten]:
    """What each proposal makes of the graph, if it changes some of these ops. A rule goes to no others."""
    nodes, near = now.trial.graph.nodes(), _near(focus)
    copy = None
    for proposal in proposals:
        anchors = [number for number in gate.anchors(proposal, nodes) if nodes[number] in near]
        if not (anchors or (isinstance(proposal, Stage) and proposal.name not in gate.dropped)):
            continue
        if copy is None or copy.is_changed:
            copy = now.trial.afresh()
        twins = {twin for node, twin in zip(nodes, copy.numbered) if node in focus}
        trial = copy.apply(Step(proposal, anchors))
        anchors = [n for n, change in trial.changes.items() if twins & {*change.erased, *change.affected}]
        if anchors and len(anchors) < len(trial.changes):
            trial = now.trial.afresh().apply(Step(proposal, anchors))
        if anchors or (isinstance(proposal, Stage) and trial.is_changed):
            marks = [mark_of(nodes[number]) for number in anchors]
            yield Rewritten(trial, (*now.steps, Kept(Step(proposal, anchors), 0, marks)))


def _near(focus: Iterable[Node]) -> set[Node]:
    near, edge = set(focus), set(focus)
    before = {value.producer for node in near for value in node.inputs if value.producer}
    for _ in range(_REACH):
        edge = {user for node in edge for value in node.outputs for user in value.users} - near
        near |= edge
    return near | before


def cure_in_place(
    graph: Graph, target: Target, rules: Sequence[Proposal], exact: bool = False
) -> dict[Node, str]:
    """Cure what can be cured in a module, by `lacks` alone. The result is what is left, with the reasons."""
    graph.store_constants()
    with watched_by(None):
        cured = without_lacked(Rewritten(Trial(graph.root.op)), rules, Gate(target, exact))
    for kept in cured.steps:
        apply_step(graph, kept.step, graph.nodes())
    return lacked_in(graph, target)


def without_lacked(now: Rewritten, proposals: Sequence[Proposal], gate: Gate) -> Rewritten:
    """All ops of one name are cured together, if they can be; else those of one shape."""
    hopeless: set[Hashable] = set()
    untouched: set[str] = set()  # the names of the ops that no rule changes
    while True:
        lacked, kinds = lacked_in(now.trial.graph, gate.target), dict[tuple[str, Hashable], set[Node]]()
        for node in lacked:
            kinds.setdefault((node.name, None), set()).add(node)
        for node in lacked:
            if len(kinds[node.name, None]) > 1:
                kinds.setdefault((node.name, likeness(node)), set()).add(node)
        for (name, shape), focus in kinds.items():
            if name in untouched or (name, shape) in hopeless:
                continue
            cure = _Cure(proposals, gate, len(lacked))
            if cured := cure.of(now, focus, set(lacked)):
                now = cured
                break
            hopeless.add((name, shape))
            if not cure.tries and shape is None:
                untouched.add(name)
        else:
            return now


class _Cure:
    """Steps after which fewer than `count` ops are lacked, and none that was not before."""

    def __init__(self, proposals: Sequence[Proposal], gate: Gate, count: int) -> None:
        self._proposals, self._gate, self._count, self.tries = proposals, gate, count, 0

    def of(self, now: Rewritten, focus: set[Node], old: set[Node], steps: int = 0) -> Rewritten | None:
        """`old` are the ops that were lacked before the first step, and `focus` those to be cured next."""
        nodes = now.trial.graph.nodes()
        for after in rewrites_of(now, focus, self._proposals, self._gate):
            lacked = set(lacked_in(after.trial.graph, self._gate.target))
            still = lacked.intersection(
                twin for node, twin in zip(nodes, after.trial.numbered) if node in old
            )
            if lacked == still and len(lacked) < self._count:
                return after
            if after.ends_in_a_stage:
                continue
            self.tries += 1
            if self.tries > _MAX_TRIES:
                break
            may_go_on = lacked != still and steps < _MAX_STEPS
            if may_go_on and (cured := self.of(after, lacked - still, still, steps + 1)):
                return cured
        return None
