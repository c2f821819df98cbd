"""From an op to its kernel, with the checks that all kernels share."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Sequence

import numpy as np

from tosa_ir import limits
from tosa_ir.graph import Graph, Node
from tosa_ir.interpreter.op import Kernel, Op, element_of
from tosa_ir.ops import ELEMENTWISE
from tosa_ir.types import Array, Element

_FLOAT, _INTEGER, _BOOLEAN, _NUMBER, _BITS, _ANY = "f", "iu", "b", "fiu", "iub", "fiub"

# The module under `kernels`, the kinds of element that the first operand may have, and the ops.
_CHAPTERS = [
    ("tensor_operators", _NUMBER, "tosa", "argmax avg_pool2d max_pool2d matmul"),
    ("tensor_operators", _NUMBER, "tosa", "conv2d conv3d depthwise_conv2d transpose_conv2d"),
    ("tensor_operators", _FLOAT, "tosa", "fft2d rfft2d"),
    ("activations", _NUMBER, "tosa", "clamp"),
    ("activations", _FLOAT, "tosa", "erf sigmoid tanh"),
    ("binary", _NUMBER, "tosa", "add maximum minimum mul sub"),
    (
        "binary",
        _INTEGER,
        "tosa",
        "arithmetic_right_shift intdiv logical_left_shift logical_right_shift table",
    ),
    ("binary", _BITS, "tosa", "bitwise_and bitwise_or bitwise_xor"),
    ("binary", _BOOLEAN, "tosa", "logical_and logical_or logical_xor"),
    ("binary", _FLOAT, "tosa", "pow"),
    ("unary", _NUMBER, "tosa", "abs negate"),
    ("unary", _BITS, "tosa", "bitwise_not"),
    ("unary", _INTEGER, "tosa", "clz"),
    ("unary", _BOOLEAN, "tosa", "logical_not"),
    ("unary", _FLOAT, "tosa", "ceil cos exp floor log reciprocal rsqrt sin"),
    ("comparison", _ANY, "tosa", "equal select"),
    ("comparison", _NUMBER, "tosa", "greater greater_equal"),
    ("reduction", _BOOLEAN, "tosa", "reduce_all reduce_any"),
    ("reduction", _NUMBER, "tosa", "reduce_max reduce_min reduce_product reduce_sum"),
    ("data_layout", _ANY, "tosa", "concat pad reshape reverse slice tile transpose"),
    ("scatter_gather", _ANY, "tosa", "gather scatter"),
    ("image", _NUMBER, "tosa", "resize"),
    ("type_conversion", _ANY, "tosa", "cast"),
    ("type_conversion", _INTEGER, "tosa", "rescale"),
    ("data_nodes", _ANY, "tosa", "const const_shape identity"),
    ("data_nodes", _ANY, "arith", "constant"),
    ("lowered", _ANY, "tensor", "cast collapse_shape concat dim empty expand_shape extract extract_slice"),
    ("lowered", _ANY, "tensor", "from_elements insert_slice pad rank reshape"),
    ("lowered", _ANY, "shape", "num_elements shape_of"),
    ("lowered", _INTEGER, "arith", "addi divsi index_cast muli subi"),
    ("lowered", _INTEGER, "builtin", "unrealized_conversion_cast"),
]
KERNEL_HOMES = {
    f"{dialect}.{name}": (f"tosa_ir.interpreter.kernels.{chapter}", kinds)
    for chapter, kinds, dialect, names in _CHAPTERS
    for name in names.split()
}

# These read no elements, so their operand may be a splat of any size.
_VIEWS = frozenset(
    [f"tosa.{name}" for name in ("const", "identity", "reshape", "reverse", "slice", "transpose")]
    + [f"tensor.{name}" for name in ("cast", "collapse_shape", "dim", "empty", "expand_shape", "extract")]
    + ["tensor.extract_slice", "tensor.rank", "tensor.reshape", "arith.constant", "shape.shape_of"]
)


def evaluate_node(graph: Graph, node: Node, operands: Sequence[Array]) -> list[Array]:
    """The results of one op that has no regions and no state. They may be views of the operands.

    Only the operands' element types must be those in the IR: shapes are taken from the arrays.
    """
    op = Op(graph, node)
    kernel = _find_kernel(op)
    is_view = node.name in _VIEWS
    if not is_view:
        _check_sizes(op, operands)
    try:
        with np.errstate(all="ignore"):
            found = kernel(op, *operands)
            results = found if isinstance(found, tuple) else (found,)
            return [_stored(array, element_of(value), is_view) for array, value in zip(results, node.outputs)]
    except MemoryError:
        raise op.cannot_run("there is not enough memory") from None


def _find_kernel(op: Op) -> Kernel:
    node = op.node
    if node.name not in KERNEL_HOMES:
        raise op.cannot_run("the interpreter has no kernel for it")
    for value in (*node.inputs, *node.outputs):
        if element_of(value).dtype is None:
            raise op.cannot_run(f"the interpreter cannot hold a {value.mlir.type}")
    home, kinds = KERNEL_HOMES[node.name]
    if node.inputs and op.operand(0).kind not in kinds:
        raise op.cannot_run(f"it is not defined for {op.operand(0).name}")
    kernel: Kernel = (sys.modules.get(home) or importlib.import_module(home)).KERNELS[node.name]
    return kernel


def _check_sizes(op: Op, operands: Sequence[Array]) -> None:
    for array, value in zip(operands, op.node.inputs):
        if array.nbytes > limits.MAX_RUN_BYTES or array.ndim > limits.MAX_RANK:
            op.reserve(array.shape, array.itemsize)
        if not array.size and value.type and op.node.name.startswith("tosa."):
            raise op.error(f"has an operand of shape {list(array.shape)}, but no dimension may be 0")
    if op.node.name in ELEMENTWISE:
        shapes = [array.shape for array in operands[: ELEMENTWISE[op.node.name].data]]
        try:
            shape = shapes[0] if len(set(shapes)) == 1 else np.broadcast_shapes(*shapes)
        except ValueError:
            listed = " and ".join(str(list(shape)) for shape in shapes)
            raise op.error(f"cannot broadcast the shapes {listed}") from None
        op.reserve(shape)


def _stored(result: Array, element: Element, is_view: bool) -> Array:
    """The result in its element type. Integers wrap, those narrower than their storage too."""
    array = np.asarray(result).astype(element.dtype, copy=False)
    spare_bits = 8 * array.itemsize - element.bits
    if spare_bits and element.kind in "iu" and not is_view:
        return np.asarray(array << spare_bits >> spare_bits, array.dtype)
    return array
