"""Ops on unsigned integers, restated for the same bits in signless types, which TOSA reads as signed."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from tosa_ir import ops
from tosa_ir.errors import TosaError
from tosa_ir.graph import Graph, Node
from tosa_passes.driver.watching import watched_by
from tosa_passes.rewrite import Outcome, Rewriter, apply_rules, rule
from tosa_passes.rules.legal.integers import recentred, saturated, zero_extended

# These do the same to the bits of signed and unsigned integers. A rescale's own flags say which it has.
_SIGN_BLIND = (
    *(ops.Constant, ops.Concat, ops.Pad, ops.Gather, ops.Scatter, ops.Select, ops.Equal, ops.Rescale),
    *(ops.Add, ops.Sub, ops.BitwiseAnd, ops.BitwiseOr, ops.BitwiseXor, ops.BitwiseNot, ops.Clz),
    *(ops.LogicalLeftShift, ops.LogicalRightShift, ops.CondIf, ops.WhileLoop, ops.Yield),
    *(ops.VariableRead, ops.VariableWrite),
)
# These only compare their numbers, or take a zero point from them, so all may move by half the range.
_BY_ORDER = (
    *(ops.Maximum, ops.Minimum, ops.Greater, ops.GreaterEqual, ops.Clamp, ops.ArgMax),
    *(ops.ReduceMax, ops.ReduceMin, ops.MaxPool2d),
)
_WITH_ZERO_POINTS = (ops.Convolution, ops.MatMul, ops.AvgPool2d, ops.Negate)
# These give in i32 what they give on narrower unsigned integers.
_BY_VALUE = (ops.Mul, ops.ReduceSum, ops.Abs, ops.ArithmeticRightShift, ops.Cast)


class Signs(NamedTuple):
    """What an op's types said before they became signless."""

    operands: Collection[int]  # the numbers of those that were unsigned
    result: bool
    bounds: dict[str, int]  # a clamp's


def signs_of(node: Node) -> Signs | None:
    """None if the op means the same without signs. Raises if it has no signed form."""
    operands = [number for number, x in enumerate(node.inputs) if x.maybe_type and x.element.kind == "u"]
    if isinstance(node, ops.Cast) and node.reads_unsigned and not node.input.is_float:
        operands = [0]
    result = any(y.maybe_type and y.element.kind == "u" for y in node.outputs)
    if not (operands or result) or not node.name.startswith("tosa.") or _is_blind(node, operands):
        return None
    widths = {node.inputs[number].element.bits for number in operands}
    if isinstance(node, _BY_ORDER):
        is_possible = widths <= {8, 16, 32} and not (result and isinstance(node, ops.ArgMax))
    elif isinstance(node, _WITH_ZERO_POINTS):
        is_possible = widths == {8} and (not result or node.output.element.bits == 8)
    elif isinstance(node, ops.Resize):
        is_possible = widths == {8} and node.output.dtype == "i32"
    else:
        is_possible = isinstance(node, _BY_VALUE) and (widths or {node.output.element.bits}) <= {8, 16}
    if not is_possible:
        raise _refusal(node)
    bounds = {}
    if isinstance(node, ops.Clamp):
        count = 2**node.input.element.bits
        bounds = {name: int(getattr(node, name)) % count - count // 2 for name in ("min_val", "max_val")}
    return Signs(operands, result, bounds)


def _is_blind(node: Node, operands: Collection[int]) -> bool:
    if isinstance(node, ops.Cast):
        source, target = node.input.element, node.output.element
        return "f" not in (source.kind, target.kind) and (not operands or target.bits <= source.bits)
    return node.copies or isinstance(node, _SIGN_BLIND) or getattr(node, "mode", "") == "nearest_neighbor"


def _refusal(node: Node) -> TosaError:
    advice = "rescale or cast them to a wider signed type first"
    return TosaError(f"cannot legalize '{node.name}' on unsigned integers: {advice}", node.location)


def restate(graph: Graph, signs: Mapping[Node, Signs]) -> None:
    """Replace these ops, whose types have become signless."""

    @rule(*{type(node) for node in signs}, exact=True)
    def as_signed(node: Node, rw: Rewriter) -> Outcome:
        if node not in signs:
            return None
        return (_widened if isinstance(node, _BY_VALUE) else _recentred)(node, signs[node], rw)

    # Unwatched, as the graph is wrong until the last of these has fired.
    with watched_by(None):
        apply_rules(graph, [as_signed])
    for node in signs:
        if not node.erased:
            raise _refusal(node)


def _recentred(node: Node, signs: Signs, rw: Rewriter) -> Outcome:
    changes: dict[str, Any] = {
        name: recentred(rw, node.inputs[number], to_signed=True)
        for name, number in node.operand_names.items()
        if number in signs.operands
    }
    found = rw.copy(node, **changes, **signs.bounds)
    if isinstance(node, ops.Resize):  # The weights of each sum add up to the product of the numerators.
        return found + 128 * node.scale.numbers[0] * node.scale.numbers[2]
    return recentred(rw, found, to_signed=False) if signs.result else found


def _widened(node: Node, signs: Signs, rw: Rewriter) -> Outcome:
    assert isinstance(node, ops.AnyOrder)
    wide = [
        zero_extended(rw, x) if number in signs.operands else rw.cast(x, "i32")
        for number, x in enumerate(node.data_inputs)
    ]
    if not isinstance(node, ops.Cast):
        return rw.cast(rw.copy(node, "i32", **dict(zip(node.operand_names, wide))), node.output.dtype)
    return (
        saturated(rw, wide[0], node.output.dtype)
        if node.input.is_float
        else rw.cast(wide[0], node.output.dtype)
    )
