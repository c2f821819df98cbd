"""Channels that are shuffled, sliced or joined, taken care of by the weights of a convolution."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tosa_ir import ops
from tosa_ir.analysis.constants import constant_of, is_constant
from tosa_ir.analysis.int8 import is_narrow
from tosa_ir.analysis.layers import LAYER_ENDS, Layer, dense_layer_ending_at, layer_ending_at
from tosa_ir.builder import Tensor
from tosa_ir.ops import Node, Value
from tosa_passes.rewrite import Example, Outcome, Rewriter, rule
from tosa_passes.rewrite.building import joined, part, reshaped, sliced
from tosa_passes.rewrite.matching import before_reshapes
from tosa_passes.rules.npu.helpers import examples
from tosa_passes.rules.npu.helpers.tracing import MOVES, trace
from tosa_passes.rules.npu.limits import MAX_PIECES

_MIN_GROUP, _MAX_GROUP = 8, 16


@rule(*LAYER_ENDS, exact=True)
def read_channels_in_place(end: Node, rw: Rewriter) -> Outcome:
    """A convolution reads shuffled channels where they lie. Depthwise ones before it pass the order on."""
    if not (found := dense_layer_ending_at(end)):
        return None
    (x, layer), depthwise = found, list[Layer]()
    while not x.is_shared and (before := layer_ending_at(x.producer)) and before[1].depthwise:
        x, depthwise = before[0], [before[1], *depthwise]
    if not (traced := trace(x)):
        return None
    if x.sizes[3] != layer.weight.shape[3]:
        return rw.skip("a depthwise convolution on the way multiplies the channels")
    channels = traced.channels(traced.origins)
    if channels is None or channels.shape != (1, x.sizes[3]):
        return rw.skip("the pixels are moved too")
    order = np.argsort(channels[0], kind="stable")
    runs = list(traced.runs(channels[0][order]))
    if len(runs) > MAX_PIECES:
        return rw.skip("the channels lie in too many pieces")
    pieces = [
        part(rw, reshaped(rw, source, (*x.sizes[:3], -1)), 3, start, size) for source, start, size in runs
    ]
    image = joined(rw, pieces, 3)
    for each in depthwise:
        image = each.outputs(order).on(rw, image)
    return replace(layer, weight=layer.weight[..., order]).on(rw, image)


@read_channels_in_place.example
def _shuffled(b: Example) -> Tensor:
    (height, width, half), dtype = b.sizes(3), b.pick("i8", "i16")
    halves = [examples.narrow_input(b, (1, height, width, half), dtype) for _ in range(2)]
    planes = b.transpose(b.reshape(b.concat(halves, 3), (height, width, 2, half)), (3, 2, 0, 1))
    x = b.transpose(b.reshape(planes, (1, -1, height, width)), (0, 2, 3, 1))
    start = b.pick(0, 1, half)
    x, channels = b.slice(x, (0, 0, 0, start), (-1, -1, -1, -1)), 2 * half - start
    if b.pick(True, False):
        x = examples.layer(b, x, (3, 3, channels, 1), b.depthwise_conv2d, pad=1)
    return examples.layer(b, x, (3, 1, 2, channels))


@rule(*MOVES, exact=True)
def convolution_for_each_head(move: Node, rw: Rewriter) -> Outcome:
    """Channels that are sliced and transposed into planes, as attention's heads are, are computed there."""
    result = move.output
    if not is_narrow(result) or all(isinstance(user, MOVES) for user in result.users):
        return None
    if not (traced := trace(result)) or len(traced.sources) > 1:
        return None
    if not (found := dense_layer_ending_at(traced.sources[0].producer)):
        return None
    # Keys come with their pixels last. That transpose stays, and the NPU's matmul undoes it.
    is_turned = len(result.sizes) > 2 and result.sizes[-1] == traced.pixels
    origins = traced.origins.swapaxes(-1, -2) if is_turned else traced.origins
    channels = traced.channels(origins)
    if channels is None:
        return rw.skip("the planes do not hold the pixels in their order")
    if is_turned and len(channels) == 1:
        return None
    if len(channels) > MAX_PIECES:
        return rw.skip("there are too many planes")
    x, layer = found
    planes = joined(rw, [layer.outputs(own).on(rw, x) for own in channels], int(x.sizes[0] == 1))
    if is_turned:
        planes = rw.transpose(reshaped(rw, planes, (-1, *origins.shape[-2:])), (0, 2, 1))
    return reshaped(rw, planes, result.sizes)


@convolution_for_each_head.example
def _heads(b: Example) -> list[Tensor]:
    (heads, depth), tokens = b.sizes(2), b.pick(7, 9)
    packed = examples.layer(b, examples.narrow_input(b, (1, 1, tokens, 5)), (2 * heads * depth, 1, 1, 5))
    both = b.transpose(b.reshape(packed, (tokens, 2, heads, depth)), (1, 2, 0, 3))
    return b.split(both, 2)


@rule(ops.Slice, exact=True)
def slice_into_weights(cut: ops.Slice, rw: Rewriter) -> Outcome:
    """A slice of a convolution's channels becomes a convolution that computes only those."""
    whole = before_reshapes(cut.input)
    if not (found := dense_layer_ending_at(whole.producer)):
        return None
    if cut.output.sizes[:-1] != cut.input.sizes[:-1]:
        return rw.skip("it cuts pixels off")
    if cut.input.sizes[-1:] != whole.sizes[-1:]:
        return rw.skip("a reshape mixes the channels with the pixels")
    if not all(isinstance(user, ops.Slice) for user in cut.input.users):
        return rw.skip("all the channels are needed too")
    (x, layer), start = found, cut.start.numbers[-1]
    return reshaped(rw, layer.outputs(slice(start, start + cut.output.sizes[-1])).on(rw, x), cut.output.sizes)


@slice_into_weights.example
def _split(b: Example) -> list[Tensor]:
    height, width, channels = b.sizes(3)
    y = examples.layer(b, examples.narrow_input(b, (1, height, width, 3)), (2 * channels, 2, 1, 3))
    return b.split(b.pick(y, b.reshape(y, (-1, 2 * channels))), 2, -1)


@rule(ops.Concat, exact=True)
def merge_groups(concat: ops.Concat, rw: Rewriter) -> Outcome:
    """The narrow groups of a grouped convolution become fewer, wider ones, with zeros between them."""
    groups = [found for value in concat.inputs if (found := _group(value))]
    if concat.axis != 3 or len(groups) != len(concat.inputs) or len(groups) < 2:
        return None
    cuts, layers = [cut for cut, _ in groups], [layer for _, layer in groups]
    for (cut, layer), (next_cut, next_layer) in itertools.pairwise(groups):
        if cut.input is not next_cut.input:
            return None
        if cut.start.numbers[3] + cut.output.sizes[3] != next_cut.start.numbers[3]:
            return rw.skip("the groups' channels do not follow each other")
        if cut.start.numbers[:3] != next_cut.start.numbers[:3]:
            return rw.skip("the groups read different pixels")
        if _settings(layer) != _settings(next_layer):
            return rw.skip("the groups differ in more than their weights")
    count = max(2, -(-_MIN_GROUP // cuts[0].output.sizes[3]))
    merged = []
    for first in range(0, len(groups), count):
        layer = _side_by_side(layers[first : first + count])
        size = (*cuts[first].output.sizes[:3], layer.weight.shape[3])
        merged.append(layer.on(rw, sliced(rw, cuts[first].input, cuts[first].start.numbers, size)))
    return joined(rw, merged, 3)


def _group(value: Value) -> tuple[ops.Slice, Layer] | None:
    if value.is_shared or not (found := dense_layer_ending_at(value.producer)):
        return None
    cut = found[0].made_by(ops.Slice)
    return (cut, found[1]) if cut and cut.output.sizes[3] <= _MAX_GROUP else None


def _settings(layer: Layer) -> object:
    activations = [
        (each.name, each.attributes(), [constant_of(table).tolist() for table in each.inputs[1:]])
        for each in layer.activations
    ]
    zero_points = layer.input_zp, layer.weight_zp, layer.output_zp
    window = layer.kernel, layer.pad, layer.stride, layer.dilation
    return window, zero_points, layer.rounding_mode, layer.multiplier.dtype, activations


def _side_by_side(layers: Sequence[Layer]) -> Layer:
    rows, columns = (np.cumsum([0, *(layer.weight.shape[axis] for layer in layers)]) for axis in (0, 3))
    weight = layers[0].zeros(rows[-1], *layers[0].kernel, columns[-1])
    for index, layer in enumerate(layers):
        weight[rows[index] : rows[index + 1], :, :, columns[index] : columns[index + 1]] = layer.weight
    return replace(
        layers[0],
        weight=weight,
        bias=np.concatenate([layer.bias for layer in layers]),
        multiplier=np.concatenate([layer.multiplier for layer in layers]),
        shift=np.concatenate([layer.shift for layer in layers]),
    )


@merge_groups.example
def _grouped(b: Example) -> Tensor:
    (height, width, groups), channels = b.sizes(3), b.pick(2, 3, 8)
    x = examples.narrow_input(b, (1, height, width, groups * channels))
    zero_points = [examples.zero_point(b, dtype) for dtype in (x.dtype, "i8", x.dtype)]
    parts = b.split(x, groups, 3)
    return b.concat(
        [examples.layer(b, p, (2, 3, 3, channels), pad=1, zero_points=zero_points) for p in parts], 3
    )


@rule(ops.Concat, exact=True)
def concat_by_depthwise(concat: ops.Concat, rw: Rewriter) -> Outcome:
    """The pieces of a concat that no op can write in place are copied by a depthwise convolution by one."""
    result = concat.output
    if not is_narrow(result) or len(result.sizes) != 4 or result.sizes[0] != 1:
        return None

    def needs_copy(piece: Value) -> bool:
        # A reshape is only a view, but its producer writes another shape than the concat's.
        return not is_constant(piece) and (
            piece.is_shared or not piece.producer or isinstance(piece.producer, MOVES)
        )

    def copied(piece: Value) -> Tensor:
        ones = np.ones((piece.sizes[3], 1, 1, 1), np.int8)
        return Layer.unscaled(ones, piece.dtype, piece.dtype, depthwise=True).on(rw, piece)

    if not any(map(needs_copy, concat.inputs)):
        return None
    return rw.concat([copied(piece) if needs_copy(piece) else piece for piece in concat.inputs], concat.axis)


@concat_by_depthwise.example
def _skip_connection(b: Example) -> Tensor:
    shape = 1, *b.sizes(3)
    x = examples.narrow_input(b, shape)
    return b.concat([x, b.clamp(x, -9, 9), b.pick(x, b.random(shape, x.dtype))], b.pick(1, 2, 3))
