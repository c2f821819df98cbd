"""--tosa-optimize-layout: a dimension order for every op at once, so that transposes move the fewest bytes.

The steps, each in its own module: flow (read the IR), cost, solver, plan, rewrite, census, report.
docs/layout.md states the rules under which the result is least.
"""

from __future__ import annotations

import dataclasses
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from tosa_ir import ops
from tosa_ir.bindings import Operation
from tosa_ir.graph import Graph, edit, editing
from tosa_ir.graph.functions import enclosing_name, named_symbols, uncalled_functions
from tosa_passes.driver.base import Pass
from tosa_passes.rewrite.rules_pass import exact_option
from tosa_passes.transforms.layout.census import Census, place
from tosa_passes.transforms.layout.flow import Flow, Permissions
from tosa_passes.transforms.layout.plan import make_plan
from tosa_passes.transforms.layout.report import LayoutReport, combined
from tosa_passes.transforms.layout.rewrite import PlanWriter

__all__ = ["Chooser", "LayoutOptions", "LayoutReport", "OptimizeLayout", "report_of"]

_MAX_ROUNDS = 8


@dataclass(frozen=True)
class LayoutOptions:
    io: Literal["fixed", "free"] = field(
        default="fixed", metadata={"help": "free: arguments and results may be permuted too"}
    )
    swap_matmul: bool = field(default=False, metadata={"help": "a matmul may swap its operands"})
    exact: bool = exact_option()
    time_limit: float = field(default=20.0, metadata={"help": "seconds for the solver of very wide graphs"})


@dataclass(frozen=True)
class OptimizeLayout(LayoutOptions, Pass):
    """Choose the dimension order of every op so that transposes move the fewest bytes."""

    name = "tosa-optimize-layout"

    def run(self, op: Operation) -> LayoutReport:
        with editing(op) as graph:
            chooser = Chooser(self)
            chooser.count_before(graph)
            chooser.choose(graph)
            return chooser.report(graph)


class Chooser:
    """Chooses the layouts of one graph, once or several times, and reports on the whole."""

    def __init__(self, options: LayoutOptions, doubt: str = "not proved: no layouts were chosen") -> None:
        self._options = options
        self._before = 0, 0, 0, 0
        self._doubts = [doubt]  # why the result may not be least

    def count_before(self, graph: Graph) -> None:
        before = Census(graph)
        self._before = len(before.running), before.bytes, before.ops, before.written

    def choose(self, graph: Graph) -> None:
        options = self._options
        edit.erase_unused(graph, graph.nodes())
        free = frozenset(
            uncalled_functions(graph, named_symbols(graph.root.op)) if options.io == "free" else ()
        )
        permissions, deadline = (
            Permissions(options.swap_matmul, options.exact, free),
            time.monotonic() + options.time_limit,
        )
        for _ in range(_MAX_ROUNDS):
            flow = Flow(graph, permissions)
            plan = make_plan(flow, deadline)
            if not plan.rewritten:
                break
            writer = PlanWriter(flow)
            writer.rewrite(plan.rewritten)
            # Solving again after mere permutations would give the same answer. In these cases it may not.
            shuffled = any(site.layout.shuffles for site in flow.sites)
            if not (shuffled or flow.pinned or writer.left_more_to_do or plan.unproved):
                break
        doubt = "not proved: the graph here is too wide, or its rank too high, to search"
        self._doubts = [f"{place(site.node.location)}: {doubt}" for site in plan.unproved]

    def report(self, graph: Graph) -> LayoutReport:
        after, (transposes, moved, count, written) = Census(graph), self._before
        notes = self._doubts if after.running else []
        left = "a transpose of a constant is left, as its data is missing or cannot be moved"
        return LayoutReport(
            transposes,
            moved,
            after.explain(),
            proved=not notes,
            notes=(*notes, *[f"{place(node.location)}: {left}" for node in after.of_constants]),
            scope=enclosing_name(graph.root),
            ops_before=count,
            ops_after=after.ops,
            written_before=written,
            written_after=after.written,
            permutations=after.permuted(),
        )


def report_of(op: Operation, results: Sequence[object]) -> LayoutReport:
    """The report from what a pipeline's passes returned; of the module as it is if none chose layouts."""
    reports = [result for result in results if isinstance(result, LayoutReport)]
    now = Census(Graph(op))
    if reports:
        report = combined(reports)
    else:
        best = _tried(op, LayoutOptions())
        is_least = best.bytes_after == best.bytes_before
        notes = (
            best.notes if is_least else (f"--tosa-optimize-layout would leave {best.bytes_after:,} bytes",)
        )
        report = dataclasses.replace(
            best,
            transposes=now.explain(),
            proved=best.proved and is_least,
            notes=notes,
            ops_after=now.ops,
            written_after=now.written,
        )
    if not (report.proved and now.bytes == report.bytes_after > 0):
        return report
    others = {"io=free": LayoutOptions(io="free", time_limit=0)}
    if any(isinstance(node, ops.MatMul) for node in now.nodes):
        others["swap-matmul"] = LayoutOptions(swap_matmul=True, time_limit=0)
    savings = [(name, now.bytes - _tried(op, options).bytes_after) for name, options in others.items()]
    return dataclasses.replace(report, savings=tuple(saving for saving in savings if saving[1] > 0))


def _tried(op: Operation, options: LayoutOptions) -> LayoutReport:
    """The report on a copy, whose permuted constants are never stored."""
    copy = op.clone(ip=False).operation
    graph, chooser = Graph(copy), Chooser(options)
    chooser.count_before(graph)
    chooser.choose(graph)
    return chooser.report(graph)
