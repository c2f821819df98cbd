"""The tidying that --tosa-optimize does for itself.

MLIR's canonicalizer would do more, but it miscompiles some slices, and a host may not ship it.
"""

from __future__ import annotations

from tosa_ir import edit
from tosa_ir.constants import is_elided
from tosa_ir.graph import Block, Graph, Node, Value

_CONSTANTS = ("tosa.const", "tosa.const_shape")


def simplify_views(graph: Graph) -> None:
    """Make one reshape of several, and drop the reshapes and identities that change nothing."""
    for node in graph.nodes():
        if node.erased or node.name not in ("tosa.reshape", "tosa.identity"):
            continue
        source = node.inputs[0]
        is_reshape = node.name == "tosa.reshape"
        if is_reshape and source.producer and source.producer.name == "tosa.reshape":
            first = source.producer.inputs[0]
            if edit.is_movable(first) and edit.is_movable(source):
                edit.replace_input(graph, node, 0, source := first)
        # Equal types with two unknown sizes can still be different shapes.
        if source.type is node.output.type and (
            not is_reshape or (source.shape or (None,) * 2).count(None) < 2
        ):
            graph.replace(node.output, source)
            edit.erase_unused(graph, [node])


def tidy_constants(graph: Graph) -> None:
    """Give a constant the shape of its only reshape, and keep one of each constant in a block."""
    for node in graph.nodes():
        if node.name == "tosa.reshape" and len(node.inputs[0].uses) == 1:
            _fold_reshape(graph, node)
    first: dict[tuple[Block, object, object], Value] = {}
    for node in graph.nodes():
        if node.name in _CONSTANTS:
            values = node.op.attributes["values"]
            kept = first.setdefault((node.block, values, node.output.type), node.output)
            if kept is not node.output and not is_elided(values):  # Elided weights only look alike.
                graph.replace(node.output, kept)
                graph.erase(node)


def _fold_reshape(graph: Graph, node: Node) -> None:
    source, shape = node.inputs[0], node.output.tensor.static_shape
    if shape is not None and edit.is_movable(node.output) and edit.can_rearrange(graph, source):
        graph.replace(node.output, edit.rearranged(graph, source, shape, lambda array: array, node))
        edit.erase_unused(graph, [node])
