"""The edits that passes share: new constants and views, an op under a permutation, dead code."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from tosa_ir import permutation
from tosa_ir.bindings import Attribute, Location
from tosa_ir.constants import compact, elided_attribute, is_elided, is_splat, make_attribute, resource_name
from tosa_ir.graph import Graph, Node, Value
from tosa_ir.ops import ANY_ORDER, PURE
from tosa_ir.permutation import Permutation
from tosa_ir.types import Array, Shape, TensorType


def const(
    graph: Graph, values: Attribute, like: TensorType, before: Node, location: Location = None
) -> Value:
    """A `tosa.const` of these values, with the element type of `like`."""
    result = graph.with_shape(like, tuple(values.type.shape))
    return graph.create("tosa.const", [], result.mlir, {"values": values}, before, location)


def const_array(
    graph: Graph,
    array: Array,
    like: TensorType,
    before: Node,
    resource: str | None = None,
    location: Location = None,
) -> Value:
    return const(graph, make_attribute(array, like.mlir.element_type, resource), like, before, location)


def can_rearrange(graph: Graph, value: Value) -> bool:
    """Whether a value is a constant whose elements `rearranged` can move."""
    attribute = graph.constant_attribute(value)
    if attribute is None or not is_movable(value):
        return False
    return graph.constant(value) is not None or is_elided(attribute)


def rearranged(
    graph: Graph, constant: Value, shape: Sequence[int], move: Callable[[Array], Array], before: Node
) -> Value:
    """A new constant of this shape, stored and located like the old one, with its elements moved."""
    attribute, array = graph.constant_attribute(constant), graph.constant(constant)
    element_type = constant.tensor.mlir.element_type
    if array is None:
        values = elided_attribute(tuple(shape), element_type)
    else:
        moved = np.broadcast_to(compact(array).reshape(()), shape) if is_splat(array) else move(array)
        values = make_attribute(moved.reshape(shape), element_type, resource_name(attribute))
    return const(graph, values, constant.tensor, before, constant.mlir.location)


def const_shape(graph: Graph, sizes: Sequence[int], before: Node) -> Value:
    ir = graph.ir
    values = make_attribute(np.array(sizes, np.int64), ir.IndexType.get(graph.context))
    result = ir.Type.parse(f"!tosa.shape<{len(sizes)}>", graph.context)
    return graph.create("tosa.const_shape", [], result, {"values": values}, before)


def reshape(graph: Graph, value: Value, shape: Shape, before: Node, location: Location = None) -> Value:
    """A `tosa.reshape`. At most one size may be unknown."""
    assert shape.count(None) <= 1
    sizes = const_shape(graph, [-1 if size is None else size for size in shape], before)
    result = graph.with_shape(value.tensor, shape)
    return graph.create("tosa.reshape", [value, sizes], result.mlir, None, before, location)


def transpose(
    graph: Graph, value: Value, perms: Permutation, before: Node, location: Location = None
) -> Value:
    attributes = {"perms": graph.ir.DenseI32ArrayAttr.get(perms, graph.context)}
    result = graph.with_shape(value.tensor, permutation.apply(perms, value.dims))
    return graph.create("tosa.transpose", [value], result.mlir, attributes, before, location)


def data_inputs(node: Node) -> list[Value]:
    """The operands of an any-order op that have its dimensions."""
    return node.inputs[: ANY_ORDER[node.name].data]


def can_permute(graph: Graph, node: Node) -> bool:
    """Whether `permute` can rewrite the op. See also `needs_channel_last`."""
    dimensions = ANY_ORDER.get(node.name)
    if dimensions is None:
        return False
    inputs = node.inputs[: dimensions.data]
    if not all(is_movable(value) for value in (*inputs, node.outputs[0])):
        return False
    rank = len(node.outputs[0].dims) + (node.name == "tosa.argmax")
    return all(len(value.dims) == rank for value in inputs) and all(
        graph.shape_operand(node.inputs[number]) is not None for number in dimensions.shapes
    )


def is_movable(value: Value) -> bool:
    """Whether a value may be given another dimension order.

    A per-axis quantised type and an encoding both speak of dimensions, and we cannot restate them.
    """
    type = value.type
    return type is not None and type.shape is not None and not type.element.per_axis and not type.encoded


def needs_channel_last(node: Node) -> bool:
    return node.name == "tosa.rescale" and bool(node.op.attributes["per_channel"].value)


def permute_type(graph: Graph, value: Value, perms: Permutation) -> None:
    graph.set_type(value, graph.with_shape(value.tensor, permutation.apply(perms, value.dims)))


def permute(graph: Graph, node: Node, perms: Permutation) -> None:
    """Make an any-order op work on data permuted by `perms`. The caller supplies the new data operands."""
    dimensions, output = ANY_ORDER[node.name], node.outputs[0]
    result_perms = perms
    if dimensions.axis:
        axis = node.op.attributes["axis"]
        node.op.attributes["axis"] = graph.ir.IntegerAttr.get(axis.type, perms.index(axis.value))
        if node.name == "tosa.argmax":
            result_perms = permutation.without(perms, axis.value)
    permute_type(graph, output, result_perms)
    for number in dimensions.shapes:
        old = graph.shape_operand(node.inputs[number])
        assert old is not None
        width = len(old) // len(perms)
        new = tuple(old[source * width + offset] for source in perms for offset in range(width))
        if new != old:
            replace_input(graph, node, number, const_shape(graph, new, node))


def replace_input(graph: Graph, node: Node, number: int, value: Value) -> None:
    """Change an operand, and erase whatever served only the old one."""
    old = node.inputs[number]
    graph.set_input(node, number, value)
    erase_unused(graph, [old.producer])


def erase_unused(graph: Graph, candidates: Iterable[Node | None]) -> None:
    """Erase those of the ops that are pure and unused, then those that served only them."""
    pending = list(candidates)
    while pending:
        node = pending.pop()
        if node is None or node.erased or node.name not in PURE:
            continue
        for value in node.outputs:
            if value.uses:
                break
        else:
            graph.erase(node)
            pending += [value.producer for value in node.inputs]
