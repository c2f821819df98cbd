"""Equal ops once, and equal constants once."""

from __future__ import annotations

from collections.abc import Hashable

from tosa_ir import ops
from tosa_ir.analysis.int8 import is_in_fused_group
from tosa_ir.constants import is_elided
from tosa_ir.graph import Graph, Node, Value, edit
from tosa_passes.driver.watching import watcher


def merge_equal_ops(graph: Graph) -> None:
    """Constants are compared by value, but stay apart: a weight with one user can still be changed."""
    first: dict[Hashable, Node] = {}  # by operands alone, since reading attributes is slow and rarely needed
    exact: dict[Hashable, Node] = {}
    identities: dict[Value, Hashable] = {}
    merged = []
    for node in graph.nodes():
        if isinstance(node, ops.Constant):
            identities[node.output] = _identity(node) or node.output
        elif node.is_pure:
            operands = [identities.get(value, value) for value in node.inputs]
            if isinstance(node, ops.Binary) and node.commutes and not isinstance(node, ops.HasNanMode):
                operands[:2] = [frozenset(operands[:2])]
            alike = first.setdefault((node.block, node.name, *operands), node)
            if alike is node or is_in_fused_group(node):
                continue
            if not is_in_fused_group(alike):
                exact.setdefault((alike, _details(alike)), alike)
            if (kept := exact.setdefault((alike, _details(node)), node)) is not node:
                for old, new in zip(node.outputs, kept.outputs):
                    graph.replace(old, new)
                merged.append(node)
    edit.erase_unused(graph, merged)
    if merged:
        watcher().count("equal ops merged", len(merged))


def _details(node: Node) -> Hashable:
    held = node.op.attributes
    attributes = [(named.name, named.attr) for named in [held[i] for i in range(len(held))]]
    return *attributes, *[value.maybe_type or value.mlir.type for value in node.outputs]


def _identity(node: ops.Constant) -> Hashable:
    """What equal constants have in common; None if that cannot be told."""
    if node.pending is not None or is_elided(stored := node.stored):  # Elided weights only look alike.
        return None
    return stored, node.output.maybe_type or node.output.mlir.type


def merge_equal_constants(graph: Graph) -> None:
    graph.store_constants()
    first: dict[Hashable, Value] = {}
    for node in graph.nodes():
        if isinstance(node, ops.Const | ops.ConstShape) and (identity := _identity(node)):
            kept = first.setdefault((node.block, identity), node.output)
            if kept is not node.output:
                graph.replace(node.output, kept)
                graph.erase(node)
