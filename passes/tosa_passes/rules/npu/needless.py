"""Work whose result is not needed, or is there already."""

from __future__ import annotations

import functools

from tosa_ir import ops
from tosa_ir.analysis.constants import is_constant
from tosa_ir.analysis.int8 import is_fused_widening, is_integer, is_narrow, widens
from tosa_ir.builder import Tensor
from tosa_ir.ops import Node
from tosa_passes.rewrite import Example, Outcome, Rewriter, rule
from tosa_passes.rewrite.building import Data
from tosa_passes.rules.cones import Cone, axes_followed
from tosa_passes.rules.npu.helpers import examples
from tosa_passes.rules.npu.helpers.chains import copied
from tosa_passes.rules.npu.helpers.tracing import MOVES
from tosa_passes.rules.npu.helpers.twins import earlier_twin


@rule(ops.Slice, exact=True)
def slice_first(cut: ops.Slice, rw: Rewriter) -> Outcome:
    """The ops before a slice compute only what it keeps, as for a transformer's class token."""
    cone = _safe_cone(cut) if is_narrow(cut.input) else None
    if cone is None or all(isinstance(node, ops.View) for node in cone.members):
        return None

    def copy(node: Node, **operands: Data) -> Tensor:
        # On the U55, Vela's MATMUL ignores a slice of its first operand.
        if isinstance(node, ops.MatMul) and "a" in operands and node.a.dtype == "i8":
            maker = node.a.producer
            if maker not in cone.members or isinstance(maker, MOVES):
                operands["a"] = copied(rw, operands["a"])
        return rw.copy(node, **operands)

    return cone.rebuilt(rw, copy)


def _safe_cone(cut: ops.Slice) -> Cone | None:
    """It stops short of each op that would read a new slice, and in which Vela would lose its offset."""
    stops: set[Node] = set()
    while cone := Cone.of(cut, functools.partial(_operand_axes, stops)):
        risky = {node for node in cone.members if _forgets_offsets(node) and _reads_a_slice(node, cone)}
        if not risky:
            break
        stops |= risky
    return cone


def _forgets_offsets(node: Node) -> bool:
    if isinstance(node, ops.Rescale):
        return widens(node) and not is_fused_widening(node)
    return isinstance(node, ops.Reduction)


def _reads_a_slice(node: Node, cone: Cone) -> bool:
    maker = node.inputs[0].producer
    while isinstance(maker, ops.View):
        maker = maker.input.producer
    return maker not in cone.members


def _operand_axes(stops: set[Node], node: Node, axis: int) -> dict[int, int] | None:
    """None if the op mixes the elements along this axis, or a slice before it would part a fused group."""
    found = axes_followed(node, axis) if is_integer(node.output) and node not in stops else None
    for number, own in (found or {}).items():
        operand = node.inputs[number]
        if not is_narrow(operand) and not is_constant(operand):
            is_private = all(user is node for user in operand.users)
            if not (
                is_private and operand.producer and _operand_axes(stops, operand.producer, own) is not None
            ):
                return None
    return found


@slice_first.example
def _class_token(b: Example) -> Tensor:
    tokens, depth = b.sizes(2)
    x, scores = b.input((1, tokens, depth), "i8"), b.input((1, tokens, tokens), "i8")
    x = examples.total(b, x, examples.narrowed(b, b.matmul(scores, x), 38))
    x = examples.total(b, x, b.reduce_max(x, 2))
    y = examples.layer(b, b.reshape(x, (1, 1, tokens, depth)), (3, 1, 1, depth))
    return b.slice(b.transpose(y, (0, 2, 1, 3)), (0, b.pick(0, 1), 0, 0), (1, 1, 1, 3))


@rule(ops.Rescale, exact=True)
def reuse_equal_group(end: ops.Rescale, rw: Rewriter) -> Outcome:
    """A narrow result that is computed twice, as a layer norm's `x - mean` is, is computed once."""
    return earlier_twin(end, rw) if is_narrow(end.output) and not is_constant(end.output) else None


@reuse_equal_group.example
def _layer_norm(b: Example) -> list[Tensor]:
    rows, columns = b.sizes(2)
    x, mean = b.input((rows, columns), "i8"), b.input((rows, 1), "i8")

    def centred() -> Tensor:
        sides = [b.rescale_by(side, "i32", 1 << 30, shift) for side, shift in ((x, 11), (mean, 13))]
        return b.rescale_by(b.sub(*sides), "i8", 1 << 30, 50)

    return [centred(), centred()]
