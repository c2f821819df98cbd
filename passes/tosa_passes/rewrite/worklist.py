"""Applies rules until none fires.

Ops are visited in order. A rewrite puts the ops around it at the front of the queue, so the work is in
proportion to the graph and to the number of rewrites, and the same graph always gives the same result.
"""

from __future__ import annotations

import time
from collections import Counter, deque
from collections.abc import Callable, Sequence

from tosa_ir.errors import TosaError
from tosa_ir.graph import Graph, Node, edit
from tosa_passes.driver.watching import watcher
from tosa_passes.rewrite.attempt import Attempts, Change
from tosa_passes.rewrite.rewriter import Skip
from tosa_passes.rewrite.rule import Rule, names_of

# How many rewrites may follow from one op of the input, each on what the one before made. Each op of the
# graph allows one more, since a rule may carry an op past all of them, one at a time.
MAX_GENERATIONS = 200
# A value with more users than this is not about to have one alone, so they are not visited again.
_MAX_SIBLINGS = 4


def apply_rules(
    graph: Graph,
    rules: Sequence[Rule],
    *,
    exact: bool = False,
    where: Callable[[Rule, Node], bool] | None = None,
) -> Counter[str]:
    """How often each rule fired. With `exact`, one that is not exact sees only ops without floats."""
    nodes = graph.nodes()
    worklist = _Worklist(graph, len(nodes), rules, exact, where)
    edit.erase_unused(graph, nodes)
    # A rule may look further than its neighbours, so only a sweep that changes nothing shows the end.
    while worklist.sweep():
        pass
    for name, count in worklist.fired.items():
        watcher().count(name, count)
    return worklist.fired


class _Worklist:
    def __init__(
        self,
        graph: Graph,
        size: int,
        rules: Sequence[Rule],
        exact: bool,
        where: Callable[[Rule, Node], bool] | None,
    ) -> None:
        self.fired = Counter[str]()
        self._graph, self._rules, self._exact, self._where = graph, rules, exact, where
        self._attempts, self._watcher = Attempts(graph), watcher()
        # By the kinds of an op and of those that it reads.
        self._by_kinds: dict[tuple[object, ...], list[Rule]] = {}
        # How many rewrites led to each op, and the rules of the latest.
        self._history: dict[Node, tuple[int, tuple[str, ...]]] = {}
        self._max_generations = MAX_GENERATIONS + size

    def sweep(self) -> bool:
        queue, changed = deque(self._graph.nodes()), False
        queued = set(queue)
        while queue:
            node = queue.popleft()
            queued.remove(node)
            if not node.erased and (change := self._visit(node)):
                changed = True
                again = [other for other in dict.fromkeys(_around(change)) if other not in queued]
                queue.extendleft(reversed(again))
                queued.update(again)
        return changed

    def _visit(self, node: Node) -> Change | None:
        kinds = names_of(node), *[type(value.producer) for value in node.inputs]
        rules = self._by_kinds.get(kinds)
        if rules is None:
            rules = self._by_kinds[kinds] = [rule for rule in self._rules if rule.is_for(node)]
        for rule in rules:
            if self._where and not self._where(rule, node):
                continue
            if self._exact and not rule.exact and any(value.is_float for value in node.inputs + node.outputs):
                continue
            if self._watcher.follows_attempts:
                outcome = self._watched_attempt(rule, node)
            else:
                outcome = self._attempts.attempt(rule, node)
            if isinstance(outcome, Change):
                self._record(rule, node, outcome)
                return outcome
        return None

    def _watched_attempt(self, rule: Rule, node: Node) -> Change | Skip | None:
        start = time.perf_counter()
        outcome = self._attempts.attempt(rule, node)
        self._watcher.spent(rule.name, time.perf_counter() - start)
        if isinstance(outcome, Skip):
            self._watcher.skipped(rule.name, outcome.reason, node)
        return outcome

    def _record(self, rule: Rule, node: Node, change: Change) -> None:
        self.fired[rule.name] += 1
        count, latest = self._history.pop(node, (0, ()))
        latest = (*latest[-MAX_GENERATIONS // 2 :], rule.name)
        heirs = change.made if node.erased else [node, *change.made]
        if count >= self._max_generations and heirs:
            names = [f"'{name}'" for name in dict.fromkeys(latest)]
            who = f"rule {names[0]} loops" if len(names) == 1 else f"rules {' and '.join(names)} loop"
            raise TosaError(f"{who}: this op has been rewritten {count} times", heirs[-1].location)
        self._history.update(dict.fromkeys(heirs, (count + 1, latest)))


def _around(change: Change) -> list[Node]:
    """The ops on which a rule may fire now that did not before."""
    found = [*change.made, *change.affected]
    for node in change.erased:
        for value in node.inputs:
            if value.producer and value.producer.inputs and len(value.uses) <= _MAX_SIBLINGS:
                found += [value.producer, *value.users]
    return found
