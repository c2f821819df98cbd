"""A shuffle of the channels, taken in by the weights of the convolution that reads them."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from tosa_ir import ops
from tosa_ir.builder import Tensor
from tosa_ir.graph import edit
from tosa_ir.ops import Node, Value
from tosa_ir.types import Array
from tosa_passes.rewrite import Example, Outcome, Rewriter, rule
from tosa_passes.rewrite.matching import FLOATS, is_not_broadcast, maker
from tosa_passes.rules import factors

_MAX_CHAIN = 16


def _channel_operand(node: Node) -> Value | None:
    """The one computed operand of an op that treats each channel on its own."""
    if isinstance(node, ops.Pool | ops.Resize | ops.DepthwiseConv2d):
        return node.input
    if isinstance(node, ops.Elementwise):
        computed = [value for value in node.data_inputs if not value.made_by(ops.Constant)]
        return computed[0] if len(computed) == 1 and is_not_broadcast(computed[0], node) else None
    return None


def _unshuffled(value: Value) -> tuple[Value, Array] | None:
    """The tensor of which this one is a shuffle, and for each channel here its number there."""
    views: list[ops.View] = []
    x = value
    for kind in ops.Reshape, ops.Transpose, ops.Reshape:
        if not isinstance(view := x.producer, kind):
            return None
        x, views = view.input, [view, *views]
    if x.type is not value.type or not edit.is_movable(value) or not (channels := value.shape[-1]):
        return None
    # The pixels must stay where they are: their dimensions come first, and are not moved.
    split, perms = views[0].output.shape, maker(views[2].input, ops.Transpose).perms
    moved = split[next((axis for axis, source in enumerate(perms) if source != axis), len(split)) :]
    if None in moved or channels % math.prod(filter(None, moved)):
        return None
    order: Array | None = np.arange(channels).reshape([1] * (len(value.shape) - 1) + [-1])
    for view in views:
        order = None if order is None else factors.after_view(order, view)
    return None if order is None else (x, order.reshape(-1))


def _reordered(node: Node, back: Array) -> tuple[dict[str, Any], Array] | None:
    """An op's constants for channels in the order `back`, and the order that its own channels then have."""
    changes, names = {}, ["weight", "bias"] if isinstance(node, ops.DepthwiseConv2d) else []
    after = back
    if isinstance(node, ops.DepthwiseConv2d):
        each = node.channels // len(back)
        after = (back[:, None] * each + np.arange(each)).reshape(-1)
    elif isinstance(node, ops.Rescale):
        names = ["multiplier", "shift"]
    elif isinstance(node, ops.Elementwise):
        names = [name for name, x in zip(node.operand_names, node.data_inputs) if x.made_by(ops.Constant)]
    for name in names:
        constant: Value = getattr(node, name)
        if (array := constant.array) is None or not edit.is_movable(constant):
            return None
        if name == "weight":
            changes[name] = array.take(back, ops.DepthwiseConv2d.input_axis)
        elif array.shape[-1] > 1:
            changes[name] = array.take(after, -1)
    return changes, after


@rule(ops.Conv2d, ops.Conv3d, ops.TransposeConv2d)
def shuffle_into_weights(conv: ops.Convolution, rw: Rewriter) -> Outcome:
    """conv(shuffle(x), w) -> conv(x, unshuffle(w)), across ops that work channel by channel."""
    chain: list[tuple[Node, Value]] = []
    value, is_shared = conv.input, False
    while (node := value.producer) and (operand := _channel_operand(node)) and len(chain) < _MAX_CHAIN:
        is_shared |= value.is_shared
        chain.append((node, operand))
        value = operand
    if (found := _unshuffled(value)) is None:
        return None
    if is_shared:
        return rw.skip("a value between the shuffle and the convolution has another use")
    if (weight := conv.weight.array) is None or conv.weight.is_shared or not edit.is_movable(conv.weight):
        return rw.skip("the weights are no constant of this op alone")
    result: Value | Tensor = found[0]
    back = np.argsort(found[1])
    for node, operand in reversed(chain):
        if (reordered := _reordered(node, back)) is None:
            return rw.skip("an op on the way has operands that are no plain constants")
        changes, back = reordered
        running = {
            name: result for name, number in node.operand_names.items() if node.inputs[number] is operand
        }
        result = rw.copy(node, **changes, **running)
    return rw.copy(conv, input=result, weight=weight.take(back, conv.input_axis))


def _shuffled(b: Example, x: Tensor, groups: int) -> Tensor:
    split = b.reshape(x, [*x.shape[:3], groups, -1])
    return b.reshape(b.transpose(split, [0, 1, 2, 4, 3]), x.shape)


@shuffle_into_weights.example
def _floats(b: Example) -> Tensor:
    (size, each), dtype = b.sizes(2), b.pick(*FLOATS)
    x = _shuffled(b, b.input([1, size, size, 3 * each], dtype), 3)
    x = b.depthwise_conv2d(x, b.random([2, 2, 3 * each, 2], dtype), b.random([6 * each], dtype))
    return b.conv2d(b.clamp(x + b.random([6 * each], dtype), 0), b.random([2, 1, 1, 6 * each], dtype))


@shuffle_into_weights.example
def _integers(b: Example) -> Tensor:
    size, each = b.sizes(2)
    x = _shuffled(b, b.input([1, size, size, 2 * each], "i8"), 2)
    x = b.depthwise_conv2d(x, b.random([2, 2, 2 * each, 1], "i8"), b.random([2 * each], "i32"))
    x = b.rescale_by(x, "i8", b.rng.integers(2**29, 2**30, 2 * each).tolist(), [36, 38] * each)
    return b.conv2d(x, b.random([2, 1, 1, 2 * each], "i8"))


RULES = (shuffle_into_weights,)
