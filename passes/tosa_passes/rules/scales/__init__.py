"""Multiplies and adds by float constants: into each other, and into the weights before or after them."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tosa_ir import ops
from tosa_ir.builder import Tensor
from tosa_ir.ops import Node, Value
from tosa_ir.types import Array
from tosa_passes.rewrite import Example, Outcome, Rewriter, Skip, rule
from tosa_passes.rewrite.matching import FLOATS, other_operand
from tosa_passes.rules.scales.affine import (
    MAX_DISTANCE,
    MAY_CANCEL,
    Affine,
    Edit,
    affine_of,
    affine_or_reason,
    are_mergeable,
    cancels_exactly,
    carry_out,
    is_safe_inside,
    neutralised,
)
from tosa_passes.rules.scales.downstream import edits_after
from tosa_passes.rules.scales.upstream import edits_at, edits_before

_SHARED = Skip("the weights have another use, and would be copied")


def _absorbed(node: ops.Binary, own: Affine, edits: list[Edit] | Skip, rw: Rewriter) -> Value | Skip:
    if isinstance(edits, Skip):
        return edits
    if not _own_their_weights(edits):
        return _SHARED
    constant = other_operand(node, own.input)
    return carry_out(edits, rw, freed=constant) or own.input


def _own_their_weights(edits: Sequence[Edit]) -> bool:
    """Whether each weight that has data of its own gets one scale at all its uses."""
    alike: dict[Value, list[Edit]] = {}
    for edit in edits:
        if edit.is_shared_weight:
            alike.setdefault(edit.old, []).append(edit)
    for weight, group in alike.items():
        first, *others = [np.asarray(edit.scale) for edit in group]
        if len(group) != len(weight.uses) or not all(np.array_equal(first, other) for other in others):
            return False
    return True


def _waits_for_next_scale(node: ops.Binary, scale: Array) -> bool:
    """Two multiplies are merged first, so that the weights are rounded once."""
    if not isinstance(node, ops.Mul) or len(node.output.uses) != 1:
        return False
    user = node.output.users[0]
    following = affine_of(user) if isinstance(user, ops.Mul) else None
    return following is not None and are_mergeable(scale, np.asarray(following.scale))


@rule(ops.Mul, ops.Sub, reads=ops.Constant)
def scale_into_producer(node: ops.Binary, rw: Rewriter) -> Outcome:
    """conv(x, w) * s -> conv(x, w * s), and so for a matmul or an earlier multiply."""
    if not isinstance(own := affine_or_reason(node), Affine):
        return own
    if own.scale is None or _waits_for_next_scale(node, own.scale):
        return None
    edits = edits_before(own.input, own.scale, own.shift)
    if not isinstance(edits, Skip) and not _own_their_weights(edits):
        edits = _with_twins(node, edits)
    return _absorbed(node, own, edits, rw)


def _with_twins(node: Node, edits: list[Edit]) -> list[Edit] | Skip:
    """The edits, and those that fold the same scale at every other use of a shared weight."""
    shared = next(edit for edit in edits if edit.is_shared_weight)
    edits, edited = list(edits), {node, *[edit.node for edit in edits]}
    # Only the weight's last user looks at the others, or the time would grow with the square of their number.
    if next(reversed(shared.old.uses))[0] not in edited:
        return _SHARED
    for user in reversed(shared.old.users):
        if user in edited:
            continue
        mul = _next_multiply(user)
        if mul is None or (own := affine_of(mul)) is None:
            return _SHARED
        if isinstance(found := edits_before(own.input, own.scale, None), Skip):
            return _SHARED
        nodes = {mul, *[edit.node for edit in found]}
        if not edited.isdisjoint(nodes):
            return _SHARED
        edits += [*found, neutralised(mul)]
        edited |= nodes
    return edits


def _next_multiply(node: Node) -> ops.Mul | None:
    for _ in range(MAX_DISTANCE):
        if len(node.outputs) != 1 or len(node.output.uses) != 1:
            break
        if isinstance(node := node.output.users[0], ops.Mul):
            return node
    return None


@scale_into_producer.example
def _batch_norm(b: Example) -> list[Tensor]:
    (height, width, channels, filters), dtype = b.sizes(4), b.pick(*FLOATS)
    x = b.input([1, channels, height, width], dtype)
    weight = b.random([filters, 2, 2, channels], dtype)
    y = b.pick(
        b.conv2d(x, weight, layout="NCHW"),
        b.transpose_conv2d(x, weight, layout="NCHW"),
        b.depthwise_conv2d(x, b.random([2, 2, channels, 2], dtype), layout="NCHW"),
    )
    along = [y.shape[1] or 1, 1, 1]
    linear = b.reshape(x, [channels, -1]) @ b.random([height * width, filters], dtype) + b.random(
        [filters], dtype
    )
    return [(b.random(along, dtype) - y) * b.random(along, dtype), linear * 0.5 * b.random([filters], dtype)]


@scale_into_producer.example
def _attention_scores(b: Example) -> Tensor:
    tokens, heads, size = b.sizes(3)
    queries = b.input([1, tokens, 3]) @ b.random([3, heads * size]) + b.random([heads * size])
    by_head = b.transpose(b.reshape(queries, [tokens, heads, size]), [1, 0, 2])
    return (by_head @ b.input([heads, size, tokens])) * 0.3


@rule(ops.Add, ops.Sub, reads=ops.Constant)
def shift_into_producer(node: ops.Binary, rw: Rewriter) -> Outcome:
    """conv(x, w, b) + t -> conv(x, w, b + t), and so for an earlier add."""
    if not isinstance(own := affine_or_reason(node), Affine):
        return own
    if own.scale is not None:
        return None
    return _absorbed(node, own, edits_before(own.input, None, own.shift), rw)


@shift_into_producer.example
def _grouped(b: Example) -> list[Tensor]:
    (size, filters), dtype = b.sizes(2), b.pick(*FLOATS)
    x = b.input([1, size, size, 4], dtype)
    grouped = b.grouped_conv2d(x, b.random([2 * filters, 1, 1, 2], dtype), groups=2)
    return [grouped - b.random([2 * filters], dtype), (x * x - 1) + b.random([4], dtype)]


@rule(ops.Mul)
def scale_into_consumers(node: ops.Mul, rw: Rewriter) -> Outcome:
    """conv(x * s, w) -> conv(x, s * w), and so for a matmul, if every user can take it."""
    if not isinstance(own := affine_or_reason(node), Affine):
        return own
    assert own.scale is not None
    return _absorbed(node, own, edits_after(node.output, own.scale, is_scale=True), rw)


@scale_into_consumers.example
def _gate(b: Example) -> list[Tensor]:
    (size, channels), dtype = b.sizes(2), b.pick("f32", "bf16")
    x = b.input([1, size, size, channels], dtype)
    gated = x * (b.tanh(x) * b.constant(b.rng.uniform(0.5, 2, channels), dtype))
    depthwise = b.depthwise_conv2d(gated, b.random([2, 2, channels, 2], dtype), pad=1)
    return [
        depthwise,
        b.conv2d(gated, b.random([3, 2, 2, channels], dtype)),
        gated @ b.random([channels, 2], dtype),
    ]


@rule(ops.Add, ops.Sub, reads=ops.Constant)
def shift_into_consumers(node: ops.Binary, rw: Rewriter) -> Outcome:
    """(x + t) @ w + b -> x @ w + (t @ w + b), and so for a convolution without padding, or a later add."""
    if not isinstance(own := affine_or_reason(node), Affine):
        return own
    if own.scale is not None:
        return None
    assert own.shift is not None
    edits = edits_after(node.output, own.shift, is_scale=False)
    if not isinstance(edits, Skip) and cancels_exactly(own.input):
        return MAY_CANCEL
    return _absorbed(node, own, edits, rw)


@shift_into_consumers.example
def _norm(b: Example) -> list[Tensor]:
    (size, channels), dtype = b.sizes(2), b.pick(*FLOATS)
    x = b.input([1, size, size, channels], dtype) * 0.3 + b.random([channels], dtype)
    convolved = b.conv2d(x, b.random([3, 2, 2, channels], dtype))
    depthwise = b.depthwise_conv2d(x, b.random([2, 1, channels, 2], dtype))
    return [convolved, depthwise, x @ b.random([channels, 2], dtype) - 1, 2 - x * b.random([channels], dtype)]


@rule(ops.Mul)
def scale_around_gate(gate: ops.Mul, rw: Rewriter) -> Outcome:
    """x * f(x * s) -> (x * s) * f(x * s) / s, where the weights before and after can take both scales."""
    for x in gate.data_inputs:
        if len(x.uses) != 2 or not isinstance(scaling := x.users[x.users[0] is gate], ops.Mul):
            continue
        own = affine_of(scaling)
        if own is None or not _leads_to(scaling.output, other_operand(gate, x)):
            continue
        assert own.scale is not None
        if (own.scale == 1).all():
            continue
        if x.element.bits < 32 or not is_safe_inside(own.scale, x, arriving=True):
            return rw.skip("the scale cannot be undone precisely")
        if isinstance(before := edits_at(x, own.scale, None), Skip):
            return before
        after = edits_after(gate.output, 1 / own.scale, is_scale=True)
        if isinstance(after, Skip):
            return after
        edits = [*before, *after, neutralised(scaling)]
        return (carry_out(edits, rw) if _own_their_weights(edits) else _SHARED) or gate.output
    return None


def _leads_to(source: Value, value: Value) -> bool:
    """Whether a value is computed from `source` and constants alone, by a few elementwise ops."""
    for _ in range(MAX_DISTANCE):
        if value is source or not isinstance(node := value.producer, ops.Elementwise):
            break
        computed = [operand for operand in node.data_inputs if not operand.made_by(ops.Constant)]
        if len(computed) != 1:
            break
        value = computed[0]
    return value is source


@scale_around_gate.example
def _gelu(b: Example) -> Tensor:
    rows, inner, outer = b.sizes(3)
    x = b.input([1, rows, outer]) @ b.random([outer, inner]) + b.random([inner])
    return (x * (b.erf(x * 0.7071) + 1)) @ b.random([inner, outer])


INTO_PRODUCER = (scale_into_producer, shift_into_producer)
RULES = (*INTO_PRODUCER, scale_into_consumers, shift_into_consumers, scale_around_gate)
