"""What Vela gets wrong, mostly as it merges a slice or a concat into an op and then forgets the offset."""

from __future__ import annotations

import itertools
import math

import numpy as np

from tosa_ir import ops
from tosa_ir.analysis.constants import constant_of, number_in
from tosa_ir.analysis.int8 import ACTIVATIONS, is_integer, is_narrow, left_shift_of
from tosa_ir.builder import Tensor
from tosa_ir.ops import Node, Value
from tosa_passes.rewrite import Example, Outcome, Rewriter, rule
from tosa_passes.rewrite.building import Data, reshaped
from tosa_passes.rewrite.matching import before_reshapes
from tosa_passes.rules.cures.helpers.moves import by_name
from tosa_passes.rules.cures.helpers.numbers import on_narrow
from tosa_passes.rules.cures.helpers.ranges import limits_of
from tosa_passes.rules.npu.helpers import examples
from tosa_passes.rules.npu.helpers.chains import copied
from tosa_passes.rules.npu.limits import MAX_STRIDE

_MAX_RANK = 4


def _apart(rw: Rewriter, x: Data) -> Data:
    """The same numbers, from an op that keeps its offsets. The NPU fuses a table or a clamp for free."""
    if x.dtype == "i8":
        return copied(rw, x)
    return rw.clamp(x) if x.dtype == "i16" else rw.maximum(x, limits_of(x.dtype)[0])


def _may_become_a_multiply(node: Node | None) -> bool:
    """Unless it can fuse a RESCALE from or to i32, Vela makes a MUL of it, on the whole of both tensors."""
    if not isinstance(node, ops.Rescale) or "i32" not in (node.input.dtype, node.output.dtype):
        return False
    return node.input.is_shared or not isinstance(node.input.producer, ops.PaddedConvolution)


def _forgets_offsets(node: Node | None) -> bool:
    return _may_become_a_multiply(node) or isinstance(node, ops.Reduction | ops.ArgMax)


def _multiplies_channels(value: Value) -> bool:
    """Whether it ends a depthwise layer that Vela runs as several, which each write every n-th channel."""
    node = value.producer
    while isinstance(node, ops.Rescale):
        node = node.input.producer
    return isinstance(node, ops.DepthwiseConv2d) and node.weight.sizes[3] > 1


@rule(ops.Concat, ops.Pad, exact=True)
def copy_before_joining(join: ops.Concat | ops.Pad, rw: Rewriter) -> Outcome:
    """A copy stands between a concat or pad and a wide RESCALE, a reduction or a depthwise multiplier."""
    sources = [before_reshapes(x) for x in join.data_inputs]
    at_risk = [_forgets_offsets(x.producer) or _multiplies_channels(x) for x in sources]
    if not any(at_risk) or not is_integer(join.output):
        return None
    inputs = [_apart(rw, x) if risk else x for x, risk in zip(join.data_inputs, at_risk)]
    return rw.copy(join, inputs=inputs) if isinstance(join, ops.Concat) else rw.copy(join, input=inputs[0])


@copy_before_joining.example
def _joined(b: Example) -> Tensor:
    shape, dtype = (1, *b.sizes(3)), b.pick("i8", "i16", "i32")
    x = examples.narrowed(b, b.input(shape, "i32"), 55, dtype)
    return b.pick(b.concat([b.input(shape, dtype), x], b.pick(1, 3)), b.pad(x, [0, 0, 1, 2, 0, 1, 0, 0], 0))


@copy_before_joining.example
def _multiplied(b: Example) -> Tensor:
    x = examples.narrow_input(b, (1, 3, 3, 2))
    y = examples.layer(b, x, (1, 1, 2, 2), b.depthwise_conv2d, zero_points=(0, 0, 0))
    return b.concat([x, y], 3)


def _is_written_in_pieces(node: Node | None) -> bool:
    if isinstance(node, ops.Pool):
        return max(node.stride) > MAX_STRIDE
    return isinstance(node, ops.Concat | ops.Pad | ops.Tile)


@rule(ops.Rescale, ops.MatMul, ops.Image, ops.Reduction, ops.ArgMax, exact=True)
def copy_before_reading(reader: Node, rw: Rewriter) -> Outcome:
    """A copy stands between a slice and an op that Vela takes apart, or a concat and a RESCALE."""
    copies = {}
    if isinstance(reader, ops.Rescale) and not (reader.per_channel or _may_become_a_multiply(reader)):
        return None
    for name, x in zip(reader.operand_names, reader.inputs[: 2 if isinstance(reader, ops.MatMul) else 1]):
        source = before_reshapes(x).producer
        is_joined = isinstance(reader, ops.Rescale) and _is_written_in_pieces(source)
        if is_integer(x) and (isinstance(source, ops.Slice) or is_joined):
            copies[name] = _apart(rw, x)
    return rw.copy(reader, **copies) if copies else None


@copy_before_reading.example
def _sliced(b: Example) -> Tensor:
    x = b.slice(b.input((2, 5, 6), b.pick("i8", "i16", "i32")), (0, 1, 2), (2, 3, 3))
    if x.dtype == "i32":
        return examples.narrowed(b, x, 55)
    return b.matmul(x, x) if x.dtype == "i8" and b.pick(True, False) else examples.widened(b, x)


@copy_before_reading.example
def _windows(b: Example) -> list[Tensor]:
    x = b.slice(examples.narrow_input(b, (2, 5, 6, 2)), (0, 1, 2, 0), (2, 3, 3, 2))
    return [
        examples.layer(b, x, (2, 3, 3, 2), pad=1),
        b.reduce_max(x, 3),
        examples.widened(b, b.concat([x, x], 1)),
    ]


@rule(*ACTIVATIONS, exact=True)
def copy_before_activation(activation: ops.Clamp | ops.Table, rw: Rewriter) -> Outcome:
    """An idle maximum keeps a clamp or a table out of a transpose, a reverse or a depthwise multiplier."""
    x, source = activation.input, before_reshapes(activation.input)
    is_moved = isinstance(source.producer, ops.Transpose | ops.Reverse)
    if not is_narrow(x) or not (is_moved or _multiplies_channels(source)):
        return None
    least = rw.constant(np.full([1] * len(x.sizes), limits_of(x.dtype)[0]), x.dtype)
    return rw.copy(activation, input=on_narrow(rw, rw.maximum, x, least))


@copy_before_activation.example
def _activated(b: Example) -> Tensor:
    x = b.transpose(b.clamp(b.input(b.sizes(2), "i8"), -99), (1, 0))
    return b.pick(b.table(x, b.random((256,), "i8")), b.clamp(x, None, 99))


@rule(ops.Rescale, ops.Add, ops.Sub, exact=True)
def copy_after_rescale(reader: Node, rw: Rewriter) -> Outcome:
    """A copy keeps a RESCALE of 48-bit sums from the next one, and a left shift from an add or subtract."""
    x = reader.inputs[0]
    if isinstance(reader, ops.Rescale):
        first = before_reshapes(x).made_by(ops.Rescale)
        is_fused = first is not None and first.input.dtype == "i48"
    else:
        shifts = set(map(left_shift_of, reader.inputs))
        is_fused = len(shifts) == 2 and None not in shifts
    return rw.copy(reader, **by_name(reader, [_apart(rw, x)])) if is_fused else None


@copy_after_rescale.example
def _fused(b: Example) -> list[Tensor]:
    x = b.input((1, *b.sizes(2), 2), "i16")
    total = b.add(*[examples.widened(b, x, shift=shift) for shift in (20, 21)])
    return [total, examples.narrowed(b, examples.layer(b, x, (2, 1, 1, 2), zero_points=(0, 0, 0)), 38)]


@rule(ops.ReduceMin, exact=True)
def copy_after_minimum(minimum: ops.ReduceMin, rw: Rewriter) -> Outcome:
    """A copy stands between a minimum and a reshape, whose shape Vela gives to a subtraction of its own."""
    is_reshaped = any(isinstance(user, ops.Reshape) for user in minimum.output.users)
    return _apart(rw, rw.copy(minimum)) if is_reshaped and is_narrow(minimum.input) else None


@copy_after_minimum.example
def _reshaped(b: Example) -> Tensor:
    return b.reshape(b.reduce_min(b.input(b.sizes(3), b.pick("i8", "i16")), b.pick(0, 1, 2)), (-1,))


@rule(ops.Binary, exact=True)
def merge_axes(op: ops.Binary, rw: Rewriter) -> Outcome:
    """An op of rank 5 or 6 that broadcasts, which Vela reads out of bounds, merges the axes that go alike."""
    first, second, sizes = op.input1.sizes, op.input2.sizes, op.output.sizes
    if not is_integer(op.input1) or len(sizes) <= _MAX_RANK or first == second:
        return None
    axes = [axis for axis, size in enumerate(sizes) if size > 1]
    groups = [
        list(group) for _, group in itertools.groupby(axes, lambda axis: (first[axis] > 1, second[axis] > 1))
    ]
    if len(groups) > _MAX_RANK:
        return rw.skip("too few axes go alike")
    merged = [
        reshaped(rw, x, [math.prod(x.sizes[axis] for axis in group) for group in groups])
        for x in op.data_inputs
    ]
    return reshaped(rw, rw.copy(op, input1=merged[0], input2=merged[1]), sizes)


@merge_axes.example
def _of_high_rank(b: Example) -> Tensor:
    shape = b.sizes(5)
    other = b.pick([1] * 5, [*shape[:2], 1, *shape[3:]], [1, 1, 1, 1, shape[4]])
    return b.pick(b.maximum, b.bitwise_xor)(b.input(other, "i32"), b.input(shape, "i32"))


@rule(ops.TransposeConv2d, exact=True)
def out_pad_into_kernel(conv: ops.TransposeConv2d, rw: Rewriter) -> Outcome:
    """The border that a transposed convolution adds, which Vela writes apart, becomes zeros in the kernel."""
    if not is_integer(conv.input) or max(conv.out_pad) <= 0:
        return None
    border = np.maximum(conv.out_pad, 0).reshape(2, 2).tolist()
    weight = np.pad(
        constant_of(conv.weight), [(0, 0), *border, (0, 0)], constant_values=number_in(conv.weight_zp)
    )
    return rw.copy(conv, weight=weight, out_pad=np.minimum(conv.out_pad, 0).tolist())


@out_pad_into_kernel.example
def _bordered(b: Example) -> Tensor:
    x, out_pad = examples.narrow_input(b, (1, *b.sizes(2), 2)), (b.pick(-1, 0, 2), 1, b.pick(-1, 1), 0)
    return examples.layer(b, x, (3, 3, 2, 2), b.transpose_conv2d, stride=b.pick(1, 2), out_pad=out_pad)
