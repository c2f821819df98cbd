"""A copy of a module with some steps applied, and the target's prices for such copies."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from tosa_ir.bindings import Module, Operation, ir_of
from tosa_ir.errors import TosaError
from tosa_ir.graph import Graph, Node
from tosa_passes.driver.stages import Stage, run_stage
from tosa_passes.rewrite import Rule
from tosa_passes.rewrite.attempt import Attempts, Change
from tosa_passes.targets.target import Price, Target

Proposal: TypeAlias = Rule | Stage
Answer: TypeAlias = Price | TosaError
Mark: TypeAlias = tuple[str, str]

# Below this many ops, constants included, a trial's time hardly depends on them.
_FEW_OPS = 2000


class Step(NamedTuple):
    """A stage, or a rule at some ops. Those are given by their numbers in the graph as the round found it."""

    proposal: Proposal
    anchors: Sequence[int] = ()


def anchors_of(proposal: Proposal, nodes: Sequence[Node]) -> list[int]:
    """The numbers of the ops at which a rule may fire without changing any bits."""
    if isinstance(proposal, Stage):
        return []
    return [
        number
        for number, node in enumerate(nodes)
        if isinstance(node, proposal.kinds)
        and (proposal.exact or not any(value.is_float for value in node.inputs + node.outputs))
    ]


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
        if node and not node.erased and isinstance(node, rule.kinds):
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
        ir = ir_of(original)
        self.module: Module = ir.Module.create(original.location)
        for index in range(len(original.attributes)):
            named = original.attributes[index]
            self.module.operation.attributes[named.name] = named.attr
        for child in original.regions[0].blocks[0].operations:
            child.operation.clone(ip=ir.InsertionPoint(self.module.body))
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

    def continued(self) -> Trial:
        """A copy for a further step of the same round, in which the ops keep their numbers."""
        self.graph.store_constants()
        copy = Trial(self.module.operation)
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

    def peaks(self) -> list[int]:
        """The SRAM in use at each op, by its number; 0 where the target has not said."""
        return [self.price.peaks.get(node.op, 0) for node in self.trial.graph.nodes()]


class Kept(NamedTuple):
    step: Step
    saved: float
    anchors: Sequence[Mark]


class Result(NamedTuple):
    """A priced graph, and the steps that lead to it from the input. Each round numbers the ops afresh."""

    best: Priced
    rounds: tuple[Sequence[Kept], ...] = ()

    def after(self, step: Step, priced: Priced) -> Result:
        """With a round of one step. `priced` is `Trial(self.best.op).apply(step)`, with its price."""
        nodes = self.best.trial.graph.nodes()
        marks = [mark_of(nodes[number]) for number in priced.trial.changes]
        return Result(priced, (*self.rounds, [Kept(step, self.best.price.cost - priced.price.cost, marks)]))


class Pricing:
    """Asks the target, at most `limit` times.

    A trial with several times the input's ops takes that much longer, and so takes that many from `left`.
    """

    def __init__(self, target: Target, limit: int, show: Callable[[str], None]) -> None:
        self.target, self.limit, self.used, self._show = target, limit, 0, show
        self._spent, self._usual_ops = 0.0, 0
        self.dropped: set[str] = set()  # the rules and stages whose results the target has compiled wrongly

    @property
    def left(self) -> int:
        return max(self.limit - math.ceil(self._spent), 0)

    def ask(self, trials: Iterable[tuple[str, Trial]]) -> list[tuple[Trial, Answer]]:
        """Each trial comes with what it tries. Those past the limit get no answer."""
        sent: list[Trial] = []

        def modules() -> Iterator[Module]:
            for doing, trial in trials:
                if self.used == self.limit:
                    return
                count = len(trial.graph.nodes())
                self._usual_ops = self._usual_ops or max(count, _FEW_OPS)
                self.used += 1
                self._spent += max(count / self._usual_ops, 1)
                self._show(f"{self.target.name}, trial {self.used} of at most {self.limit}: {doing}")
                sent.append(trial)
                trial.graph.store_constants()
                yield trial.module

        answers = list(self.target.price_all(modules()))
        if len(answers) != len(sent) or (self.used == 0 and not sent):
            raise TosaError(f"the target {self.target.name} must give one answer for each module")
        for answer in answers:
            if not isinstance(answer, TosaError) and not _is_price(answer):
                wanted = "a tosa_passes.Price whose cost is finite and not negative"
                raise TosaError(f"the target {self.target.name} must give {wanted}, not {answer!r}")
        return list(zip(sent, answers))


def _is_price(answer: object) -> bool:
    return isinstance(answer, Price) and 0 <= answer.cost < math.inf
