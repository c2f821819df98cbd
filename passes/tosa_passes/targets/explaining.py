"""Why a search has left alone the ops at which a rule would fire, for `--explain-rules`."""

from __future__ import annotations

from tosa_ir.bindings import Operation
from tosa_ir.graph import Graph, Node
from tosa_passes.driver.watching import Watcher, watched_by, watcher
from tosa_passes.rewrite.attempt import Attempts
from tosa_passes.rewrite.rewriter import Skip
from tosa_passes.targets.trials import Gate, Proposals, fits


class _DryRun(Watcher):
    would_fire = False

    def allows(self, name: str, node: Node | None) -> bool:
        self.would_fire = True
        return False


def explain(op: Operation, proposals: Proposals, gate: Gate) -> None:
    listener, dry = watcher(), _DryRun()
    if not listener.follows_attempts:
        return
    graph = Graph(op)
    unpaid = f"the search found no gain in it on {gate.target.name}, within its limits and its trials"
    with watched_by(dry):
        attempts = Attempts(graph)
        for rule in (*proposals.rules, *proposals.rules_of_stages):
            for node in (node for node in graph.nodes() if fits(rule, node)):
                dry.would_fire = False
                if isinstance(outcome := attempts.attempt(rule, node), Skip):
                    listener.skipped(rule.name, outcome.reason, node)
                elif dry.would_fire:
                    listener.skipped(rule.name, gate.objection(rule, node) or unpaid, node)
