"""Element types that TOSA 1.0 has: f32 for f64, i32 for i64, and integers with no sign or scale."""

from __future__ import annotations

import functools

import numpy as np

from tosa_ir import ops
from tosa_ir.bindings import MlirType
from tosa_ir.constants import compact, elided_attribute, is_elided, make_attribute, read_attribute
from tosa_ir.errors import TosaError
from tosa_ir.graph import Graph, Node, Value, edit
from tosa_ir.graph.functions import function_type, set_function_type
from tosa_ir.profiles import NARROWER
from tosa_ir.types import Array, Element, TensorType, integer_range, make_type, parse_element, reinterpreted
from tosa_passes.transforms.legalize.unsigned import restate, signs_of

_SHIFTS = (ops.ArithmeticRightShift, ops.LogicalLeftShift)


def _legal_name(element: Element) -> str:
    signless = element.name.removeprefix("s").removeprefix("u")
    return NARROWER.get(signless, signless) if element.kind in ("f", "i", "u") else element.name


def narrow_types(graph: Graph) -> None:
    @functools.cache
    def legal(type: TensorType | None) -> TensorType | None:
        if type is None or not (type.element.quantised or _legal_name(type.element) != type.element.name):
            return type
        return graph.describe(
            make_type(type.shape, graph.ir.Type.parse(_legal_name(type.element), graph.context))
        )

    def legal_mlir(type: MlirType) -> MlirType:
        found = legal(graph.describe(type))
        return found.mlir if found else type

    nodes = graph.nodes()
    touched = [
        node
        for node in nodes
        if any(legal(v.maybe_type) is not v.maybe_type for v in node.inputs + node.outputs)
    ]
    # First, so that a refusal leaves the types as they were.
    for node in touched:
        _check_width(node)
    arrays = {node: _narrowed_data(node) for node in touched if isinstance(node, ops.Constant)}
    initial = {node: _narrowed_initial_value(node) for node in nodes if isinstance(node, ops.Variable)}
    bounds = {node: _narrowed_bounds(node) for node in touched if isinstance(node, ops.Clamp)}
    casts = [node for node in nodes if isinstance(node, ops.Cast) and node.reads_unsigned]
    signs = {node: found for node in [*touched, *casts] if (found := signs_of(node))}

    for node in nodes:
        for value in [*node.outputs, *[argument for block in node.blocks for argument in block.arguments]]:
            if type := legal(value.maybe_type):
                graph.set_type(value, type)
        if isinstance(node, ops.Function):
            set_function_type(node.op, *[[*map(legal_mlir, side)] for side in function_type(node.op)])
        elif isinstance(node, ops.Convolution | ops.AvgPool2d) and node.acc_type in NARROWER:
            graph.set_attributes(node, acc_type=NARROWER[node.acc_type])
    for constant, array in arrays.items():
        _replace_data(graph, constant, array)
    for variable, array in initial.items():
        if (name := _legal_name(parse_element(variable.type))) != variable.type:
            graph.set_attributes(variable, type=name)
            if array is not None:
                variable.op.attributes["initial_value"] = make_attribute(
                    array, graph.ir.Type.parse(name, graph.context)
                )
    for clamp, (low, high) in bounds.items():
        graph.set_attributes(clamp, min_val=low, max_val=high)
    for cast in casts:
        del cast.op.attributes["input_unsigned"]
    if signs:
        restate(graph, signs)


def _check_width(node: Node) -> None:
    """Refuse an op that would compute something else on the new types."""
    if isinstance(node, ops.Elementwise) and node.output.element.bits == 64 and not node.output.is_float:
        is_far_shift = (
            isinstance(node, _SHIFTS) and (array := node.input2.array) is not None and array.max() > 31
        )
        if is_far_shift or isinstance(node, ops.Clz | ops.LogicalRightShift):
            raise TosaError(
                f"cannot narrow '{node.name}' to i32: its result depends on all 64 bits", node.location
            )


def _narrowed_data(constant: ops.Constant) -> Array | None:
    """None for data that was elided."""
    array, element = constant.data(), constant.output.element
    if array is None:
        if not is_elided(constant.stored):
            raise TosaError(
                f"cannot make this constant {_legal_name(element)}: its data is missing", constant.location
            )
        return None
    return _narrowed(array, element, constant)


def _narrowed_initial_value(variable: ops.Variable) -> Array | None:
    element, held = parse_element(variable.type), variable.op.attributes
    if "initial_value" not in held or _legal_name(element) == variable.type:
        return None
    array = read_attribute(held["initial_value"], element)
    if array is None:
        raise TosaError(
            f"cannot make this variable {_legal_name(element)}: its data is missing", variable.location
        )
    return _narrowed(array, element, variable)


def _narrowed(array: Array, element: Element, node: Node) -> Array:
    narrow = parse_element(_legal_name(element))
    if narrow.bits == element.bits:
        return reinterpreted(array, unsigned=False)
    values = compact(array)
    if element.kind == "f":
        wide, limits = np.finfo(np.float64), np.finfo(np.float32)
        sizes = np.abs(values)
        stand_ins = np.where(
            sizes == wide.max, float(limits.max), np.where(sizes == wide.tiny, float(limits.tiny), sizes)
        )
        with np.errstate(over="ignore", under="ignore"):
            result = np.copysign(stand_ins, values).astype(np.float32)
        # A few weights may fall to zero, but not all that there is of a constant such as an epsilon.
        is_lost = np.isinf(result) & np.isfinite(values) if result.any() else values != 0
    else:
        least, greatest = integer_range(32, element.kind == "u")
        far_least, far_greatest = integer_range(64, element.kind == "u")
        is_sentinel = (values == far_greatest) | ((values < 0) & (values <= far_least + 1))
        is_lost = ((values < least) | (values > greatest)) & ~is_sentinel
        result = np.clip(values, least, greatest).astype(np.int32)
    if is_lost.any():
        raise TosaError(
            f"this constant holds {values[is_lost].flat[0]}, which does not fit {narrow.name}", node.location
        )
    return np.broadcast_to(result, array.shape)


def _narrowed_bounds(clamp: ops.Clamp) -> tuple[float, float]:
    """A bound beyond the narrow type's range is no bound."""
    element = clamp.input.element
    limit = float(np.finfo(np.float32).max)
    least, greatest = (
        (-limit, limit) if element.kind == "f" else integer_range(min(element.bits, 32), unsigned=False)
    )
    low, high = (
        bound if np.isinf(float(bound)) else min(max(bound, least), greatest)
        for bound in (clamp.min_val, clamp.max_val)
    )
    return low, high


def _replace_data(graph: Graph, constant: ops.Constant, array: Array | None) -> None:
    old: Value = constant.output
    if array is None:
        new = edit.const(graph, elided_attribute(old.sizes, old.type.element_type), old.type, constant)
    else:
        new = edit.const_like(graph, array, old, constant)
    graph.replace(old, new)
    graph.erase(constant)
