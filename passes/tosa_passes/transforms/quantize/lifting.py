"""From a function's ops to layers. `_HANDLERS` is the table of the ops that have an integer form."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tosa_ir import ops
from tosa_ir.analysis.constants import fixed_values, maybe_constant, number_in
from tosa_ir.errors import TosaError
from tosa_ir.ops import Node, Value
from tosa_ir.types import Array
from tosa_passes import patterns
from tosa_passes.transforms.quantize import layers
from tosa_passes.transforms.quantize.chains import chains_in
from tosa_passes.transforms.quantize.fusing import fuse
from tosa_passes.transforms.quantize.grids import Range
from tosa_passes.transforms.quantize.layers import Layer, Move, Network, Weighted


class Lifter:
    """Gives every op a layer. Those inside a chain or a pattern are then not needed, and fall away."""

    def __init__(self, function: Node) -> None:
        self.function = function
        *self.nodes, self.end = function.blocks[0].nodes()
        for node in self.nodes:
            _require_plain(node)
        _require_sizes(function.blocks[0].arguments, function)
        self._fixed = fixed_values(self.nodes)
        self.made: dict[Value, Layer] = {}

    def network(self) -> Network:
        inputs = [self.input(value, n) for n, value in enumerate(self.function.blocks[0].arguments)]
        self.made = {layer.value: layer for layer in inputs}
        self.chains = chains_in(
            [x for x in self.nodes if not self._fixed.issuperset(x.outputs)], self.data, self.is_root
        )
        for node in self.nodes:
            if found := None if self._fixed.issuperset(node.outputs) else self.layer_of(node):
                self.made[node.output] = found
            else:
                self.made |= {
                    value: layers.Kept(value, [*map(self.made.__getitem__, node.inputs)])
                    for value in node.outputs
                }
        return fuse(Network(self.function, inputs, [self[value] for value in self.end.inputs]))

    def input(self, value: Value, number: int) -> Layer:
        return layers.Input(value, number)

    def is_root(self, value: Value) -> bool:
        return value.is_float

    def layer_of(self, node: Node) -> Layer | None:
        if isinstance(node, ops.ArgMax) and node.input.is_float:
            return layers.Ranking(node.output, [self[node.input]])
        if len(node.outputs) != 1 or not node.output.is_float:
            return None
        if found := _softmax(self, node) or _norm(self, node):
            return found
        if chain := self.chains.get(node):
            return chain.layer(self[chain.root])
        return self.by_table(node)

    def by_table(self, node: Node) -> Layer | None:
        return next((handle(self, node) for kinds, handle in _HANDLERS if isinstance(node, kinds)), None)

    def __getitem__(self, value: Value) -> Layer:
        """Each use of a constant has its own layer, and so its own grid."""
        data = self.data(value) if value.is_float else None
        return self.made[value] if data is None else layers.Constant(value, data)

    def data(self, value: Value) -> Array | None:
        return maybe_constant(value) if value in self._fixed and value.maybe_type else None


def _require_plain(node: Node) -> None:
    if node.blocks or isinstance(node, ops.Call | ops.Variable | ops.VariableRead | ops.VariableWrite):
        advice = ": --tosa-legalize inlines it" if isinstance(node, ops.Call) else ""
        raise TosaError(f"a function with '{node.name}' cannot be quantised{advice}", node.location)
    _require_sizes(node.inputs + node.outputs, node)


def _require_sizes(values: Sequence[Value], node: Node) -> None:
    if any(value.maybe_type and value.type.static_shape is None for value in values):
        raise TosaError("quantising needs all sizes: give them to --tosa-infer-shapes first", node.location)


def _reshaped(value: Value, source: Layer, shape: Sequence[int]) -> Layer:
    return source if source.shape == tuple(shape) else Move(value, [source], shape)


def _softmax(lifter: Lifter, node: Node) -> Layer | None:
    if not (found := patterns.softmax(node)):
        return None
    value, product = node.output, found.product
    powers = layers.Table(
        value, layers.BelowPeak(value, lifter[found.input], found.axis, found.masked), np.exp
    )
    powers.known = Range(0, 1)
    if product is None:
        shares = layers.Normalised(value, powers, powers, found.axis)
        shares.bounds = Range(0, 1)
        return shares
    # Dividing last is also more precise: the greatest weight of each line takes the whole range.
    sums = layers.Product(product.output, [_reshaped(value, powers, product.a.sizes), lifter[product.b]])
    sums.is_statistic = True
    terms = _reshaped(value, powers, (*value.sizes[:-1], powers.shape[-1]))
    return layers.Normalised(value, _reshaped(value, sums, value.sizes), terms, len(value.sizes) - 1)


def _norm(lifter: Lifter, node: Node) -> Layer | None:
    centred = patterns.layer_norm(node)
    if not (found := centred or patterns.rms_norm(node)) or found.epsilon < 0:
        return None
    value, x = node.output, lifter[found.input]
    x = layers.Centred(value, x, found.axis) if centred else x
    layer: Layer = layers.Normalised(value, x, x, found.axis, found.epsilon)
    shape = [size if axis == found.axis else 1 for axis, size in enumerate(value.sizes)]
    if found.weight is not None:
        layer = _times(value, layer, layers.Constant(value, found.weight.reshape(shape)))
    if found.bias is not None:
        layer = layers.Add(value, [layer, layers.Constant(value, found.bias.reshape(shape))], False)
    return layer


def _times(value: Value, a: Layer, b: Layer) -> Layer:
    """As a depthwise convolution, a factor for each channel is exact, and takes a bias along."""
    for x, factor in (a, b), (b, a):
        is_whole = isinstance(factor, layers.Constant) and x.shape == value.sizes and len(x.shape) > 0
        if is_whole and math.prod(factor.shape) == factor.shape[-1] == x.shape[-1] > 1:
            return Weighted(value, x, factor.compute().reshape(-1, 1, 1))
    return layers.Mul(value, [a, b])


def _less_zero_point(lifter: Lifter, x: Value, zero_point: Value) -> Layer:
    offset = number_in(zero_point) if not zero_point.is_float else 0
    return layers.Affine(x, lifter[x], 1, -offset) if offset else lifter[x]


def _weights(lifter: Lifter, weight: Value, zero_point: Value) -> Array | None:
    data, offset = lifter.data(weight), lifter.data(zero_point)
    return None if data is None or offset is None else data.astype(np.float32) - np.float32(offset.item())


def _convolution(lifter: Lifter, op: ops.Convolution) -> Layer | None:
    weight, bias = _weights(lifter, op.weight, op.weight_zp), lifter.data(op.bias)
    if weight is None or bias is None:
        return None
    return Weighted.of_convolution(op, _less_zero_point(lifter, op.input, op.input_zp), weight, bias)


def _matmul(lifter: Lifter, op: ops.MatMul) -> Layer | None:
    a, weight = _less_zero_point(lifter, op.a, op.a_zp), _weights(lifter, op.b, op.b_zp)
    if weight is not None and (weight == weight[0]).all():
        return Weighted(op.output, a, weight[:1].transpose(0, 2, 1))
    b = _less_zero_point(lifter, op.b, op.b_zp) if weight is None else layers.Constant(op.b, weight)
    return layers.Product(op.output, [a, b])


def _move(lifter: Lifter, op: Node) -> Layer | None:
    layer = Move(op.output, [lifter[value] for value in op.inputs])
    layer.op = op
    return layer


def _average(lifter: Lifter, op: ops.AvgPool2d) -> Layer | None:
    """That of a whole image is much smaller than its pixels, and so gets a grid of its own."""
    if op.kernel == op.input.sizes[1:3] and not any(op.pad):
        return layers.Sum(op.output, lifter[op.input], (1, 2), 1 / math.prod(op.kernel))
    return _move(lifter, op)


def _cast(lifter: Lifter, op: ops.Cast) -> Layer | None:
    is_signed = op.input.dtype in ("i1", "i8", "i16", "i32") and not op.reads_unsigned
    return layers.Converted(op.output, [lifter[op.input]]) if is_signed else None


_HANDLERS: tuple[tuple[Any, Callable[[Lifter, Any], Layer | None]], ...] = (
    (ops.Convolution, _convolution),
    (ops.MatMul, _matmul),
    (
        ops.Add | ops.Sub,
        lambda x, op: layers.Add(op.output, [x[op.input1], x[op.input2]], isinstance(op, ops.Sub)),
    ),
    (ops.Mul, lambda x, op: _times(op.output, x[op.input1], x[op.input2])),
    (ops.ReduceSum, lambda x, op: layers.Sum(op.output, x[op.input], [op.axis])),
    (ops.AvgPool2d, _average),
    (ops.Cast, _cast),
    (ops.Reshape, lambda x, op: _reshaped(op.output, x[op.input], op.output.sizes)),
    (
        ops.Transpose | ops.Slice | ops.Tile | ops.Reverse | ops.Pad | ops.Concat | ops.Gather | ops.Scatter,
        _move,
    ),
    (
        ops.MaxPool2d | ops.ReduceMax | ops.ReduceMin | ops.Maximum | ops.Minimum | ops.Select | ops.Resize,
        _move,
    ),
)
