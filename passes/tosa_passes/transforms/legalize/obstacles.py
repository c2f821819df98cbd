"""What is still no TOSA 1.0 once the rules have run: one error for each kind."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from tosa_ir import ops, profiles
from tosa_ir.diagnostics import warn
from tosa_ir.errors import Diagnostic, TosaError, located
from tosa_ir.graph import Graph, Node, Value
from tosa_ir.interpreter import CannotRunError, evaluate_node
from tosa_ir.ops.nodes import UnknownError
from tosa_ir.shapes.resizing import check_resize_ranges
from tosa_passes.rules.legal.limits import MAX_RANK

_STRUCTURE = ("builtin.module", ops.Function.op_name, ops.Return.op_name)
_UNKNOWN_SIZES = "has a size that is not known, which TOSA 1.0 does not allow"
_UNDEFINED = "TOSA defines no result for that, so mend it in the model"
# Their kernels check constant operands, and take one element for any other.
_WITH_RANGES = (
    *(ops.Rescale, ops.Mul, ops.IntDiv, ops.Table),
    *(ops.ArithmeticRightShift, ops.LogicalLeftShift, ops.LogicalRightShift),
)


def refuse_what_is_left(graph: Graph) -> None:
    found: dict[tuple[str, str], list[Node]] = {}
    advice = f"give the arguments' sizes first, with --tosa-infer-shapes=input-shapes={_input_shapes(graph)}"
    for node in graph.nodes():
        for obstacle in dict.fromkeys(_obstacles(node, (_UNKNOWN_SIZES, advice))):
            found.setdefault(obstacle, []).append(node)
    if not found:
        return
    error = TosaError("")
    error.diagnostics = [
        Diagnostic(
            "error", located(first.location), f"'{first.name}' {what} ({_count(1 + len(others))}): {advice}"
        )
        for (what, advice), (first, *others) in found.items()
    ]
    error.args = (error.message,)
    raise error


def warn_of_indices(graph: Graph) -> None:
    """No error: indices are data, and a model whose weights are placeholders is still worth compiling."""
    for node in graph.nodes():
        if isinstance(node, ops.Gather | ops.Scatter) and (indices := node.indices.array) is not None:
            if indices.min() < 0 or indices.max() >= node.inputs[0].sizes[1]:
                warn(f"'{node.name}' has an index that is out of range: {_UNDEFINED}", node.location)
            elif isinstance(node, ops.Scatter) and not np.diff(np.sort(indices)).all():
                warn(f"'{node.name}' writes to one index twice: {_UNDEFINED}", node.location)


def _count(count: int) -> str:
    return "1 op" if count == 1 else f"the first of {count:,} ops"


def _input_shapes(graph: Graph) -> str:
    """The model's own sizes, with 1 for an unknown batch, and ? for the others that the user must choose."""
    functions = sorted(graph.functions(), key=lambda function: getattr(function, "sym_name", "") != "main")
    shapes = [x.maybe_shape for function in functions[:1] for x in function.blocks[0].arguments]
    return ",".join(
        "?"
        if shape is None
        else "x".join(str(size or ("?" if axis else 1)) for axis, size in enumerate(shape))
        for shape in shapes
    )


def _obstacles(node: Node, unknown_sizes: tuple[str, str]) -> Iterator[tuple[str, str]]:
    """Each is what is wrong, and what to do about it."""
    values: list[Value] = [*node.outputs, *[value for block in node.blocks for value in block.arguments]]
    for value in values:
        if value.maybe_type and value.type.static_shape is None:
            yield unknown_sizes
        elif value.maybe_type and 0 in value.sizes:
            yield "has an empty tensor, which TOSA does not allow", "take it out of the model"
        elif value.maybe_type and value.type.encoded:
            yield "has a tensor with an encoding, which TOSA does not allow", "take it out of the model"
        elif value.maybe_type and len(value.shape) > MAX_RANK:
            yield (
                f"has a tensor of a rank above {MAX_RANK}, which TOSA does not allow",
                "join some of its dimensions in the model",
            )
    if isinstance(node, ops.ShapeOp):
        yield unknown_sizes
    elif isinstance(node, ops.Call):
        yield (
            "cannot be inlined, as its function has no body, has several blocks or calls itself",
            "write that function as one block, or as a tosa.while_loop; and run the pass on the whole module",
        )
    elif node.name in _STRUCTURE or profiles.is_in_tosa_1_0(node):
        if fault := _fault_in_constants(node):
            yield fault, _UNDEFINED
    elif profiles.signatures(node.name):
        yield f"is not in TOSA 1.0 as {profiles.spelled(node)}", "change its types in the model"
    else:
        advice = f"export the model without {node.name}, or replace it with a rule, given as rules=FILE.py"
        yield "is not an op of TOSA 1.0", advice


def _fault_in_constants(node: Node) -> str | None:
    """What MLIR's verifier lets pass, though no input can make the op run."""
    try:
        if isinstance(node, _WITH_RANGES) and not node.output.is_float:
            if isinstance(node, ops.Rescale) and _has_forbidden_signs(node):
                return "is unsigned beside a side that is wide or unsigned too"
            ones = [np.ones([1] * len(x.shape), x.element.dtype) for x in node.inputs]
            given = [x.array for x in node.inputs]
            if all(array is not None for array in given[node.data_count :]):
                evaluate_node(node, [one if array is None else array for one, array in zip(ones, given)])
        elif isinstance(node, ops.Slice):
            spans = zip(node.start.numbers, node.output.sizes, node.input.sizes)
            if not all(0 <= start <= whole - size for start, size, whole in spans):
                return "reaches outside its input"
        elif isinstance(node, ops.Resize):
            sizes = node.input.sizes[1:3] + node.output.sizes[1:3]
            check_resize_ranges(sizes, node.scale.numbers, node.offset.numbers, node.border.numbers)
    except (CannotRunError, UnknownError):
        return None
    except TosaError as error:
        return error.message.removeprefix(f"'{node.name}' op ").replace("resize: ", "breaks a limit, as ")
    return None


def _has_forbidden_signs(rescale: ops.Rescale) -> bool:
    signs = rescale.input_unsigned, rescale.output_unsigned
    return all(signs) or (any(signs) and max(rescale.input.element.bits, rescale.output.element.bits) > 16)
