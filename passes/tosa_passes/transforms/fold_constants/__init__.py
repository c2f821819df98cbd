"""--tosa-fold-constants: replace what is computed from constants by its value."""

from __future__ import annotations

from dataclasses import dataclass

from tosa_ir import ops
from tosa_ir.analysis.constants import Evaluator
from tosa_ir.bindings import Operation
from tosa_ir.constants import elided_attribute, is_elided
from tosa_ir.graph import Graph, Node, Value, edit, editing
from tosa_passes.driver.base import Pass
from tosa_passes.driver.stages import Stage
from tosa_passes.driver.watching import watcher
from tosa_passes.rewrite import apply_rules
from tosa_passes.rules.views import view_into_constants
from tosa_passes.transforms.fold_constants.plan import Folds

__all__ = ["FOLD_CONSTANTS", "FoldConstants", "fold_constants"]


@dataclass(frozen=True)
class FoldConstants(Pass):
    """Evaluate ops on constants, without inflating a splat, a broadcast or a compressed weight."""

    name = "tosa-fold-constants"

    def run(self, op: Operation) -> None:
        with editing(op) as graph:
            fold_constants(graph)
            while apply_rules(graph, [view_into_constants]):
                fold_constants(graph)


def fold_constants(graph: Graph) -> None:
    edit.erase_unused(graph, graph.nodes())
    plan = Folds(graph)
    evaluator, pending, folded = Evaluator(), plan.ends()[::-1], []
    settled: set[Value] = set()
    while pending:
        value = pending.pop()
        node = value.producer
        if value in settled or node is None or isinstance(node, ops.Constant):
            continue
        settled.add(value)
        if known := evaluator.take(value):
            folded.append((node, edit.const_array(graph, known.array, value.type, node, known.resource)))
        elif _views_elided_data(node):
            values = elided_attribute(value.sizes, value.type.element_type)
            folded.append((node, edit.const(graph, values, value.type, node)))
        else:
            pending += [operand for operand in node.inputs[::-1] if plan.may_stand_alone(operand)]
    for node, constant in folded:
        graph.replace(node.output, constant)
    edit.erase_unused(graph, [node for node, _ in folded])
    if folded:
        watcher().count("constants folded", len(folded))


def _views_elided_data(node: Node | None) -> bool:
    while isinstance(node, ops.View):
        node = node.input.producer
    return isinstance(node, ops.Constant) and is_elided(node.stored)


FOLD_CONSTANTS = Stage("fold-constants", "Evaluate ops on constants.", fold_constants)
