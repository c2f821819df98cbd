"""The first op at which a target fails, found by giving it ever shorter beginnings of the function."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

from tosa_ir import ops
from tosa_ir.graph import Graph, Node, Value, edit
from tosa_ir.graph.functions import function_type, name_of, set_function_type
from tosa_ir.ops.emit import emit
from tosa_passes.targets.trials import Trial

F = TypeVar("F")


def main_of(graph: Graph) -> Node | None:
    return min(graph.functions(), key=lambda function: name_of(function) != "main", default=None)


def first_failure(count: int, fails: Callable[[int], F | None]) -> tuple[int, F] | None:
    """A number below `count` that fails while the one before it does not, and how it fails."""
    low, high, found = -1, count, None
    while high - low > 1:
        middle = (low + high) // 2
        if failure := fails(middle):
            high, found = middle, (middle, failure)
        else:
            low = middle
    return found


def op_at_fault(whole: Trial, fails: Callable[[Trial], F | None]) -> tuple[Node, F] | None:
    """The last op of the shortest beginning that fails, and how it does."""
    function = main_of(whole.graph)
    ends = [node for node in function.blocks[0].nodes() if can_end(node)] if function else []
    if not (found := first_failure(len(ends), lambda number: fails(cut_after(whole, ends[number])))):
        return None
    node = ends[found[0]]
    fused = node.input.producer if isinstance(node, ops.Rescale) else None
    is_fused = fused and fused.inputs and not can_end(fused) and not isinstance(fused, ops.View | ops.Rescale)
    return fused if fused and is_fused else node, found[1]


def can_end(node: Node) -> bool:
    """Wide sums may be legal only as long as a RESCALE takes them."""
    if not node.inputs or not node.outputs or any(value.maybe_type is None for value in node.outputs):
        return False
    first = node.outputs[0]
    is_wide = first.element.kind == "i" and first.element.bits > 16
    return not (is_wide and all(isinstance(user, ops.Rescale) for user in first.users))


def cut_after(whole: Trial, last: Node, results: Sequence[Node] = ()) -> Trial:
    """A copy that ends with this op, and returns what these ops make, or else all that is still needed."""
    nodes = last.block.nodes()
    kept = dict.fromkeys(nodes[: nodes.index(last) + 1])
    values = [value for node in results for value in node.outputs] or [
        value
        for node in filter(can_end, kept)
        for value in node.outputs
        if node is last or any(user not in kept for user in value.users)
    ]
    cut = whole.afresh()
    twins = dict(zip(whole.graph.nodes(), cut.graph.nodes()))
    returned = [_twin(value, twins).mlir for value in values]
    for node in reversed(nodes[len(kept) :]):
        twins[node].op.erase()
    assert last.block.parent is not None
    function = twins[last.block.parent].op
    place = cut.graph.ir.InsertionPoint(function.regions[0].blocks[0])
    emit(ops.Return.op_name, [], returned, None, last.location, place)
    set_function_type(function, function_type(function)[0], [value.type for value in returned])
    if "res_attrs" in function.attributes:
        del function.attributes["res_attrs"]
    cut.graph = Graph(cut.module.operation)
    edit.erase_unused(cut.graph, cut.graph.nodes())
    cut.numbered = cut.graph.nodes()
    return cut


def _twin(value: Value, twins: dict[Node, Node]) -> Value:
    assert value.producer is not None
    return twins[value.producer].outputs[value.producer.outputs.index(value)]
