"""Groups of RESCALEs round an op on 32-bit integers, in cheaper forms."""

from __future__ import annotations

import math

import numpy as np

from tosa_ir import ops
from tosa_ir.analysis.constants import is_constant, number_in
from tosa_ir.analysis.int8 import is_narrow
from tosa_ir.analysis.layers import LAYER_ENDS, Layer, layer_ending_at
from tosa_ir.builder import Tensor
from tosa_ir.ops import Node, Value
from tosa_passes.rewrite import Example, Outcome, Rewriter, Skip, rule
from tosa_passes.rewrite.building import joined, reshaped
from tosa_passes.rewrite.matching import before_reshapes
from tosa_passes.rules.npu.helpers import examples
from tosa_passes.rules.npu.helpers.chains import EVERY_INT8, chains_ending_at
from tosa_passes.rules.npu.helpers.lines import fitted_layer
from tosa_passes.rules.npu.limits import MAX_PIECES


@rule(*LAYER_ENDS, exact=True)
def chain_as_table(end: Node, rw: Rewriter) -> Outcome:
    """Elementwise ops on one int8 tensor and scalars become one TABLE, or nothing if they change no value."""
    if end.output.dtype != "i8":
        return None
    chains = list(chains_ending_at(end, lambda constant: math.prod(constant.sizes) == 1))
    if not chains or sum(isinstance(node, ops.Elementwise) for node in chains[-1].nodes) < 2:
        return None
    source, table = chains[-1].source, chains[-1].values()[end.output].reshape(-1)
    result = source if np.array_equal(table, EVERY_INT8) else rw.table(source, table)
    return reshaped(rw, result, end.output.sizes)


@chain_as_table.example
def _scalars(b: Example) -> Tensor:
    x = b.input(b.sizes(2), "i8")
    y = examples.product(b, x, b.pick(x, b.random((1, 1), "i8")))
    return b.pick(y, b.clamp(examples.total(b, b.reshape(y, (1, -1)), b.random((1, 1), "i8")), -90, 99))


def _as_layer(end: Node, rw: Rewriter) -> tuple[Value, Layer] | Skip | None:
    """The input and the 1x1 depthwise layer of an int8 op with a constant for each channel."""
    if not isinstance(end, ops.Rescale) or end.output.dtype != "i8":
        return None
    if not isinstance(end.input.producer, ops.Add | ops.Sub | ops.Mul) or not end.output.sizes:
        return None
    channels = end.output.sizes[-1]
    chains = chains_ending_at(end, lambda constant: math.prod(constant.sizes[:-1]) == 1)
    if not (chain := next(chains, None)):
        return None
    if any(node.output.sizes[-1:] != (channels,) for node in chain.nodes):
        return rw.skip("a reshape mixes the channels with the pixels")
    values = chain.values()
    if values[end.output].shape[1] == 1:
        return None
    wide = values[end.input].astype(np.float64)
    step = (wide[-1] - wide[0]) / 255
    root = -128 - np.divide(wide[0], step, out=np.zeros(channels), where=step != 0)
    slope = np.ldexp(step * number_in(end.multiplier), -number_in(end.shift))
    layer = fitted_layer(values[end.output], slope, root, number_in(end.output_zp))
    return (chain.source, layer) if layer else rw.skip("no weights give the same values")


@rule(ops.Rescale, exact=True)
def per_channel_as_depthwise(end: ops.Rescale, rw: Rewriter) -> Outcome:
    """An int8 add, subtract or multiply by a constant for each channel becomes a depthwise convolution."""
    found = _as_layer(end, rw)
    if found is None or isinstance(found, Skip):
        return found
    (x, layer), sizes = found, end.output.sizes
    image = reshaped(rw, x, sizes if len(sizes) == 4 and sizes[0] == 1 else (1, 1, -1, sizes[-1]))
    return reshaped(rw, layer.on(rw, image), sizes)


@per_channel_as_depthwise.example
def _per_channel(b: Example) -> Tensor:
    shape = b.sizes(b.pick(2, 3, 4))
    constant = b.random([1] * (len(shape) - 1) + shape[-1:], "i8")
    return b.pick(examples.product, examples.total)(b, b.input(shape, "i8"), constant)


@rule(*LAYER_ENDS, exact=True)
def depthwise_before_concat(end: Node, rw: Rewriter) -> Outcome:
    """An op on each channel of a concat runs on its pieces, and so is the copy that the concat would be."""
    found: tuple[Value, Layer] | Skip | None = layer_ending_at(end)
    if found is None and any(_pieces(chain.source)[1:] for chain in chains_ending_at(end, lambda _: True)):
        found = _as_layer(end, rw)
        if found and not isinstance(found, Skip) and found[0].sizes != end.output.sizes:
            return rw.skip("a reshape lies between the concat and the op")
    if found is None or isinstance(found, Skip):
        return found
    x, layer = found
    pieces = _pieces(x)
    if not layer.depthwise or len(pieces) < 2:
        return None
    if len(pieces) > MAX_PIECES:
        return rw.skip("there are too many pieces")
    if len(layer.weight) != x.sizes[3]:
        return rw.skip("Vela misplaces the result of a channel multiplier in a concat")
    starts = np.cumsum([0, *(piece.sizes[3] for piece in pieces)])
    results = [layer.outputs(slice(*starts[i : i + 2])).on(rw, piece) for i, piece in enumerate(pieces)]
    return joined(rw, results, 3)


def _pieces(image: Value) -> list[Value]:
    """What an image's channels are joined from, through concats of concats."""
    pieces, pending = list[Value](), [image]
    while pending and len(pieces) <= MAX_PIECES:
        value = pending.pop()
        if (concat := value.made_by(ops.Concat)) and concat.axis == 3 and len(value.shape) == 4:
            pending += reversed(concat.inputs)
        else:
            pieces.append(value)
    return pieces


@depthwise_before_concat.example
def _dense_block(b: Example) -> Tensor:
    (height, width, *depths), dtype = b.sizes(5), b.pick("i8", "i8", "i16")
    first, second, third = (examples.narrow_input(b, (1, height, width, depth), dtype) for depth in depths)
    x = b.concat([b.concat([first, second], 3), third], 3)
    if dtype == "i8" and b.pick(True, False):
        return examples.total(b, x, b.random((1, 1, 1, sum(depths)), "i8"))
    return examples.layer(b, x, (2, 1, sum(depths), 1), b.depthwise_conv2d)


@rule(ops.Add, ops.Sub, ops.Mul, exact=True)
def copy_broadcast_constant(op: ops.Binary, rw: Rewriter) -> Outcome:
    """A constant that an op reads many times is first copied to fast memory, by an idle clamp."""
    for name, operand, other in ("input1", op.input1, op.input2), ("input2", op.input2, op.input1):
        widening = operand.made_by(ops.Rescale)
        if not widening or not is_narrow(widening.input) or is_constant(other):
            continue
        stored = before_reshapes(widening.input)
        if stored.array is not None and 1 < stored.array.size < math.prod(op.output.sizes):
            bounds = np.iinfo(stored.array.dtype)
            copied = rw.clamp(widening.input, bounds.min, bounds.max)
            return rw.copy(op, **{name: rw.copy(widening, input=copied)})
    return None


@copy_broadcast_constant.example
def _broadcast(b: Example) -> Tensor:
    (rows, columns), dtype = b.sizes(2), b.pick("i8", "i16")
    operands = b.input((rows, columns), dtype), b.random(b.pick((1, columns), (rows, 1)), dtype)
    return b.pick(b.add, b.mul)(*[examples.widened(b, operand) for operand in operands])
