"""From an op to its kernel, with the checks that all kernels share."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tosa_ir import limits, ops
from tosa_ir.graph import Node
from tosa_ir.interpreter import custom
from tosa_ir.interpreter.kernels import (
    activations,
    binary,
    comparison,
    data_layout,
    data_nodes,
    image,
    lowered,
    reduction,
    scatter_gather,
    shape_operators,
    tensor_operators,
    type_conversion,
    unary,
)
from tosa_ir.interpreter.op import AnyOp, Kernel, Op, widened
from tosa_ir.types import Array, Element

_CHAPTERS = (
    activations, binary, comparison, data_layout, data_nodes, image, lowered, reduction, scatter_gather,
    shape_operators, tensor_operators, type_conversion, unary,
)  # fmt: skip
KERNELS: dict[str, Kernel] = {
    name: kernel for chapter in _CHAPTERS for name, kernel in chapter.KERNELS.items()
}

# Exporters give booleans to these, though TOSA does not.
_TAKE_BOOLEANS = (ops.BitwiseAnd, ops.BitwiseNot, ops.BitwiseOr, ops.BitwiseXor, ops.Equal)
# These read no elements, so their operand may be a splat of any size.
_VIEWS = (ops.Constant, ops.Identity, ops.Reverse, ops.ShapeOp, ops.Slice, ops.TensorCast, ops.View)


def evaluate_node(node: Node, operands: Sequence[Array], *, wide: bool = False) -> list[Array]:
    """The results of one op that has no regions and no state. They may be views of the operands.

    Only the operands' element types must be those in the IR: shapes are taken from the arrays.
    With `wide`, any float of fewer than 32 bits may be given as float32, and is not rounded to its own type.
    """
    op = Op(node)
    kernel = _find_kernel(op)
    is_view = isinstance(node, _VIEWS) or node.name in lowered.VIEWS
    if not is_view:
        _check_sizes(op, operands)
    try:
        with np.errstate(all="ignore"):
            # A gather reads only a few rows of its table.
            if wide and not is_view and not isinstance(node, ops.Gather):
                operands = [widened(array) for array in operands]
            found = kernel(op, *operands)
            results = found if isinstance(found, tuple) else (found,)
            return [
                _stored(array, value.element, is_view, wide) for array, value in zip(results, node.outputs)
            ]
    except MemoryError:
        raise op.cannot_run("there is not enough memory") from None


def has_kernel(node: Node) -> bool:
    """Whether `evaluate_node` knows the op. It knows a custom one that an `Interpreter` gave a meaning."""
    return node.name in KERNELS or custom.meaning_of(node) is not None


def _find_kernel(op: AnyOp) -> Kernel:
    node = op.node
    if isinstance(node, ops.Call):
        raise op.cannot_run(f"'{node.callee}' has no body")
    if not has_kernel(node):
        reason = "the interpreter has no kernel for it"
        if isinstance(node, ops.Custom):
            reason += (
                f", and no meaning is given for '{node.operator_name}' of the domain '{node.domain_name}'"
            )
        raise op.cannot_run(reason)
    for value in (*node.inputs, *node.outputs):
        if value.element.dtype is None:
            raise op.cannot_run(f"the interpreter cannot hold a {value.mlir.type}")
    if node.inputs and op.operand(0).kind not in _kinds_taken(node):
        raise op.cannot_run(f"it is not defined for {op.operand(0).name}")
    return KERNELS.get(node.name, custom.kernel)


def _kinds_taken(node: Node) -> str:
    """More than TOSA allows: unsigned integers too, wherever signed ones are."""
    if node.name in lowered.ON_INTEGERS:
        return "iu"
    return node.kinds.replace("i", "iu") + "b" * isinstance(node, _TAKE_BOOLEANS)


def _check_sizes(op: AnyOp, operands: Sequence[Array]) -> None:
    for array, value in zip(operands, op.node.inputs):
        if array.nbytes > limits.MAX_RUN_BYTES or array.ndim > limits.MAX_RANK:
            op.reserve(array.shape, array.itemsize)
        if not array.size and value.maybe_type and op.node.name.startswith("tosa."):
            raise op.error(f"has an operand of shape {list(array.shape)}, but no dimension may be 0")
    if isinstance(op.node, ops.Elementwise):
        shapes = [array.shape for array in operands[: op.node.data_count]]
        try:
            shape = shapes[0] if len(set(shapes)) == 1 else np.broadcast_shapes(*shapes)
        except ValueError:
            listed = " and ".join(str(list(shape)) for shape in shapes)
            raise op.size_error(f"cannot broadcast the shapes {listed}", shapes, free=1) from None
        op.reserve(shape)


def _stored(result: Array, element: Element, is_view: bool, wide: bool) -> Array:
    """The result in its element type. Integers wrap, those narrower than their storage too."""
    if wide and element.kind == "f" and element.bits < 32:
        return np.asarray(result, None if is_view else np.float32)
    array = np.asarray(result).astype(element.dtype, copy=False)
    spare_bits = 8 * array.itemsize - element.bits
    if spare_bits and element.kind in "iu" and not is_view:
        return np.asarray(array << spare_bits >> spare_bits, array.dtype)
    return array
