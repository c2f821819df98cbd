"""Steps, where they may be tried, and copies of a module with some of them applied."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from tosa_ir.bindings import Module, Operation, copy_module
from tosa_ir.errors import TosaError
from tosa_ir.graph import Graph, Node
from tosa_ir.meanings import Meaning
from tosa_passes.driver.stages import Stage, run_stage
from tosa_passes.driver.watching import watcher
from tosa_passes.rewrite import Rule
from tosa_passes.rewrite.attempt import Attempts, Change
from tosa_passes.targets.target import Price, Target, working_ops

Proposal: TypeAlias = Rule | Stage
Answer: TypeAlias = Price | TosaError
Mark: TypeAlias = tuple[str, str]


class Step(NamedTuple):
    """A stage, or a rule at some ops. Those are given by their numbers in the graph as the round found it."""

    proposal: Proposal
    anchors: Sequence[int] = ()


@dataclass(frozen=True)
class Proposals:
    stages: Sequence[Stage]
    rules: Sequence[Rule]
    rules_of_stages: Sequence[Rule]
    cures: Sequence[Rule]  # the rules for ops that are refused or compiled wrongly, the likeliest first
    free_layout: Stage | None  # the stage that io=free would run, if it was not asked for


@dataclass(frozen=True)
class Gate:
    """A target, and where a rule may be tried for it. The user's `exact` overrules the target."""

    target: Target
    exact: bool = False
    # The proposals that the user has turned off, or whose results the target has got wrong.
    dropped: set[str] = field(default_factory=set)
    meanings: Sequence[Meaning] = ()  # of the custom ops that the rules may make
    # The ops that keep the target from going wrong, however idle they look.
    needed: set[Mark] = field(default_factory=set)

    def objection(self, rule: Rule, node: Node) -> str | None:
        if rule.name in self.dropped:
            return f"{self.target.name} compiles its result wrongly"
        may_round = not rule.exact and any(value.is_float for value in node.inputs + node.outputs)
        if may_round and (self.exact or not self.target.allows_inexact):
            forbids = "exact=true" if self.exact else f"{self.target.name} does not set allows_inexact"
            return f"it may round floats differently, and {forbids}"
        return self.target.declines(rule.name, node)

    def anchors(self, proposal: Proposal, nodes: Sequence[Node]) -> list[int]:
        if isinstance(proposal, Stage):
            return []
        return [n for n, op in enumerate(nodes) if fits(proposal, op) and not self.objection(proposal, op)]


def fits(rule: Rule, node: Node) -> bool:
    """Whether a rule is called on an op."""
    return rule.is_for(node) and (
        not rule.reads or any(isinstance(value.producer, rule.reads) for value in node.inputs)
    )


def lacked_in(graph: Graph, target: Target) -> dict[Node, str]:
    return {node: reason for node in working_ops(graph) if (reason := target.lacks(node))}


def mark_of(node: Node) -> Mark:
    """What tells an op in another copy of the module. Unlike a node, it may outlive its module."""
    return node.name, str(node.location)


def apply_step(graph: Graph, step: Step, numbered: Sequence[Node | None]) -> dict[int, Change]:
    """What a rule changed at each of its anchors."""
    if isinstance(step.proposal, Stage):
        run_stage(graph, step.proposal)
        return {}
    rule, attempts, changes = step.proposal, Attempts(graph), {}
    for number in step.anchors:
        node = numbered[number] if number < len(numbered) else None
        if node and not node.erased and fits(rule, node):
            change = attempts.attempt(rule, node)
            if isinstance(change, Change):
                changes[number] = change
    return changes


def twins_in(copy: Graph, original: Graph, nodes: Sequence[Node | None]) -> list[Node | None]:
    twins: dict[Node | None, Node] = dict(zip(original.nodes(), copy.nodes()))
    return [twins.get(node) for node in nodes]


class Trial:
    """A copy of a module. `numbered` holds its ops by their numbers in the round; None if one has gone."""

    def __init__(self, original: Operation) -> None:
        self.module: Module = copy_module(original)
        self.graph = Graph(self.module.operation)
        self.numbered: Sequence[Node | None] = self.graph.nodes()
        self.changes: dict[int, Change] = {}  # of the last step
        self.is_changed = False  # by the last step

    def apply(self, step: Step) -> Trial:
        edits = self.graph.edits
        self.changes = apply_step(self.graph, step, self.numbered)
        self.is_changed = self.graph.edits != edits
        return self

    def arguments_read(self) -> list[bool]:
        return [bool(value.uses) for each in self.graph.functions() for value in each.blocks[0].arguments]

    def afresh(self) -> Trial:
        """A copy for a new round."""
        self.graph.store_constants()
        return Trial(self.module.operation)

    def continued(self) -> Trial:
        """A copy for a further step of the same round, in which the ops keep their numbers."""
        copy = self.afresh()
        copy.numbered = twins_in(copy.graph, self.graph, self.numbered)
        return copy


class Priced(NamedTuple):
    trial: Trial
    price: Price

    @property
    def op(self) -> Operation:
        return self.trial.graph.root.op

    def costs(self) -> list[float]:
        """The cost of each op, by its number."""
        return [self.price.ops.get(node.op, 0) for node in self.trial.graph.nodes()]


class Kept(NamedTuple):
    step: Step
    saved: float
    anchors: Sequence[Mark]


class Result(NamedTuple):
    """A priced graph, and the steps that lead to it from the input. Each round numbers the ops afresh."""

    best: Priced
    rounds: tuple[Sequence[Kept], ...] = ()

    def steps(self) -> list[Kept]:
        return [kept for steps in self.rounds for kept in steps]

    def after(self, step: Step, priced: Priced) -> Result:
        """With a round of one step. `priced` is `Trial(self.best.op).apply(step)`, with its price."""
        nodes = self.best.trial.graph.nodes()
        marks = [mark_of(nodes[number]) for number in priced.trial.changes]
        return Result(priced, (*self.rounds, [Kept(step, self.best.price.cost - priced.price.cost, marks)]))


def replay(op: Operation, rounds: Iterable[Sequence[Kept]]) -> None:
    """Make the changes in another copy of the input, where a watcher sees them."""
    for steps in rounds:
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
