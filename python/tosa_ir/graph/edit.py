"""The edits that passes share: new constants and views, an op under a permutation, dead code."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from tosa_ir import ops, permutation
from tosa_ir.bindings import Location, MlirAttribute
from tosa_ir.constants import compact, elided_attribute, is_elided, is_splat, make_attribute
from tosa_ir.graph import storage
from tosa_ir.graph.mirror import Graph
from tosa_ir.ops import Node, Value
from tosa_ir.ops.emit import emit_shape
from tosa_ir.permutation import Permutation
from tosa_ir.types import Array, Shape, TensorType


def const(
    graph: Graph, values: MlirAttribute, like: TensorType, before: Node, location: Location | None = None
) -> Value:
    """A `tosa.const` of these values, with the element type of `like`."""
    described = graph.describe(values.type)
    result = graph.with_shape(like, described and described.shape)
    return graph.create("tosa.const", [], result.mlir, {"values": values}, before, location)


def const_array(
    graph: Graph,
    array: Array,
    like: TensorType,
    before: Node,
    resource: str | None = None,
    location: Location | None = None,
) -> Value:
    """A `tosa.const` of an array that nothing writes to afterwards. A large one is stored only at the end."""
    if _is_stored_at_once(array, resource):
        return const(graph, make_attribute(array, like.element_type), like, before, location)
    value = const(graph, storage.placeholder(array, like.element_type), like, before, location)
    assert isinstance(value.producer, ops.Constant)
    graph.storage.defer(value.producer, array, resource)
    return value


def _is_stored_at_once(array: Array, resource: str | None) -> bool:
    return storage.is_eager(array) and (resource is None or is_splat(array))


def overwrite(graph: Graph, old: Value, array: Array) -> bool:
    """Give a constant new data in place, if it has one use and keeps its shape."""
    constant = old.made_by(ops.Const)
    if constant is None or old.is_shared or not constant.was_read or array.shape != old.shape:
        return False
    constant.forget()
    graph.edits += 1
    if _is_stored_at_once(array, constant.resource):
        constant.op.attributes[constant.data_attribute] = make_attribute(array, old.type.element_type)
        constant.resource = None
    else:
        graph.storage.defer(constant, array, constant.resource)
    return True


def const_like(graph: Graph, array: Array, old: Value, before: Node) -> Value:
    """A constant to take the place of `old`: of its element type, and stored and located as it is."""
    constant = old.made_by(ops.Constant)
    return const_array(
        graph, array, old.type, before, constant.resource if constant else None, old.mlir.location
    )


def can_rearrange(value: Value) -> bool:
    """Whether a value is a constant whose elements `rearranged` can move."""
    constant = value.made_by(ops.Constant)
    if constant is None or not is_movable(value):
        return False
    return value.array is not None or is_elided(constant.stored)


def rearranged(
    graph: Graph, constant: Value, shape: Sequence[int], move: Callable[[Array], Array], before: Node
) -> Value:
    """A new constant of this shape, stored and located like the old one, with its elements moved."""
    if (array := constant.array) is None:
        values = elided_attribute(tuple(shape), constant.type.element_type)
        return const(graph, values, constant.type, before, constant.mlir.location)
    moved = np.broadcast_to(compact(array).reshape(()), shape) if is_splat(array) else move(array)
    return const_like(graph, moved.reshape(shape), constant, before)


def const_shape(graph: Graph, sizes: Sequence[int], before: Node) -> Value:
    op = emit_shape(sizes, before.location, graph.ir.InsertionPoint(before.op))
    return graph.adopt(op, [], before).output


def reshape(
    graph: Graph, value: Value, shape: Shape, before: Node, location: Location | None = None
) -> Value:
    """A `tosa.reshape`. At most one size may be unknown."""
    assert shape.count(None) <= 1
    sizes = const_shape(graph, [-1 if size is None else size for size in shape], before)
    result = graph.with_shape(value.type, shape)
    return graph.create("tosa.reshape", [value, sizes], result.mlir, None, before, location)


def transpose(
    graph: Graph, value: Value, perms: Permutation, before: Node, location: Location | None = None
) -> Value:
    result = graph.with_shape(value.type, permutation.apply(perms, value.shape))
    return graph.create("tosa.transpose", [value], result.mlir, {"perms": perms}, before, location)


def can_permute(node: ops.AnyOrder) -> bool:
    """Whether `permute` can rewrite the op. See also `needs_channel_last`."""
    inputs = node.data_inputs
    if not all(is_movable(value) for value in (*inputs, node.output)):
        return False
    rank = len(node.output.shape) + isinstance(node, ops.ArgMax)
    return all(len(value.shape) == rank for value in inputs) and all(
        node.inputs[number].maybe_numbers is not None for number in node.shape_operands
    )


def is_movable(value: Value) -> bool:
    """Whether a value may be given another dimension order.

    A per-axis quantised type and an encoding both speak of dimensions, and we cannot restate them.
    """
    type = value.maybe_type
    return type is not None and type.shape is not None and not type.element.per_axis and not type.encoded


def permute_type(graph: Graph, value: Value, perms: Permutation) -> None:
    graph.set_type(value, graph.with_shape(value.type, permutation.apply(perms, value.shape)))


def permute(graph: Graph, node: ops.AnyOrder, perms: Permutation) -> None:
    """Make the op work on data permuted by `perms`. The caller supplies the new data operands."""
    result_perms = permutation.without(perms, node.axis) if isinstance(node, ops.ArgMax) else perms
    permute_type(graph, node.output, result_perms)
    if isinstance(node, ops.HasAxis):
        graph.set_attributes(node, axis=perms.index(node.axis))
    for number in node.shape_operands:
        old = node.inputs[number].numbers
        width = len(old) // len(perms)
        new = tuple(old[source * width + offset] for source in perms for offset in range(width))
        if new != old:
            replace_input(graph, node, number, const_shape(graph, new, node))


def replace_input(graph: Graph, node: Node, number: int, value: Value) -> None:
    """Change an operand, and erase whatever served only the old one."""
    old = node.inputs[number]
    graph.set_input(node, number, value)
    erase_unused(graph, [old.producer])


def erase_unused(graph: Graph, candidates: Iterable[Node | None]) -> list[Node]:
    """Erase those of the ops that are pure and unused, and those that served only them; return all."""
    pending, erased = list(candidates), []
    while pending:
        node = pending.pop()
        if node is None or node.erased or not node.is_pure:
            continue
        for value in node.outputs:
            if value.uses:
                break
        else:
            graph.erase(node)
            erased.append(node)
            pending += [value.producer for value in node.inputs]
    return erased
