"""Graphs that are quantised already, by pairs of a quantise and a dequantise around float ops.

Exporters spell those in many ways, so they are told by what they compute. Here an integer tensor counts as
real numbers too, on a grid with a scale of 1. Both ops then change only what the same integers mean.
"""

from __future__ import annotations

import numpy as np

from tosa_ir import ops
from tosa_ir.diagnostics import warn
from tosa_ir.ops import Node, Value
from tosa_ir.types import Array, integer_range
from tosa_passes.transforms.quantize import rounding
from tosa_passes.transforms.quantize.chains import Chain
from tosa_passes.transforms.quantize.grids import Grid, Range
from tosa_passes.transforms.quantize.layers import (
    Affine,
    Constant,
    Input,
    Kept,
    Layer,
    Network,
    Plan,
    Table,
    Weighted,
    Weights,
)
from tosa_passes.transforms.quantize.lifting import Lifter
from tosa_passes.transforms.quantize.sharing import known_range, needs_grid, shared_grids

_NARROW = {"i8": 8, "i16": 16}


def stated_plan(function: Node) -> tuple[Network, Plan] | None:
    """None if the function has no such pairs. An op to which they give no grid stays as it is."""
    lifter = _PairLifter(function)
    while True:
        network = lifter.network()
        if not any(
            isinstance(layer, Affine) and (layer.pinned or layer.inputs[0].pinned) for layer in network.layers
        ):
            return None
        own = {layer: grid for layer in network.layers if (grid := _own_grid(layer))}
        grids = shared_grids(network, own)
        # A float that no pair has rounded has no grid, and neither has what reads it.
        bare = {x for x in network.layers if needs_grid(x) and x not in grids}
        stuck = [
            x
            for x in network.layers
            if x in bare or (bare.intersection(x.inputs) and not isinstance(x, Affine))
        ]
        nodes = {layer.node for layer in stuck if type(layer) not in (Kept, Input, Constant)}
        if nodes <= lifter.kept:
            weighted = [layer for layer in network.layers if isinstance(layer, Weighted)]
            return network, Plan(grids, {layer: _recovered(layer, grids) for layer in weighted})
        lifter.kept.update(nodes, *(lifter.chains[node].nodes for node in nodes if node in lifter.chains))


def _own_grid(layer: Layer) -> Grid | None:
    if isinstance(layer, Constant):
        return _grid_of(layer.data)
    known = known_range(layer, 16)
    return layer.pinned or (known and Grid.covering(known, 16))


class _PairLifter(Lifter):
    def __init__(self, function: Node) -> None:
        super().__init__(function)
        self.kept: set[Node] = set()

    def is_root(self, value: Value) -> bool:
        return value.is_float or value.dtype in _NARROW

    def layer_of(self, node: Node) -> Layer | None:
        if node in self.kept or len(node.outputs) != 1:
            return None
        value, chain = node.output, self.chains.get(node)
        if chain and chain.root.is_float and value.dtype in _NARROW:
            return _quantise(chain, self[chain.root]) or _table(chain, self[chain.root])
        if chain and not chain.root.is_float and self.is_root(value):
            return _of_integers(chain, self[chain.root])
        if isinstance(node, ops.Cast) and value.is_float and self[node.input].is_real:
            return self[node.input]  # a convolution's sums
        if value.is_float or isinstance(node, ops.ArgMax):
            return super().layer_of(node)
        is_known = isinstance(node, ops.Convolution | ops.MatMul | ops.MaxPool2d | ops.View | ops.Slice)
        return self.by_table(node) if is_known and self[node.inputs[0]].is_real else None

    def __getitem__(self, value: Value) -> Layer:
        layer = super().__getitem__(value)
        if isinstance(layer, Kept | Input) and value.dtype in _NARROW:
            layer.is_real, layer.pinned = True, Grid(1.0, 0, _NARROW[value.dtype])
        return layer


def _quantise(chain: Chain, source: Layer) -> Layer | None:
    """If the chain is `clamp(round(x / scale) + zero_point)`, however it breaks ties."""
    value = chain.nodes[-1].output
    least, most = chain(np.array([-1e18, 1e18], np.float32)).tolist()
    if most - least < 2:
        return None
    low, high = _threshold(chain, least + 1), _threshold(chain, most)
    scale = float(np.float32((high - low) / (most - least - 1)))
    if not scale > 0:
        return None
    zero_point, levels = round(most - 0.5 - high / scale), np.arange(least - 8, most + 9)
    for off in -0.45, 0.45:
        found = chain(((levels - zero_point + off) * scale).astype(np.float32))
        if not np.array_equal(found, levels.clip(least, most)):
            return None
    if zero_point and (value.dtype == "i16" or not -128 <= zero_point < 128):
        return None
    layer = Affine(value, source, 1 / scale, zero_point)
    layer.pinned, layer.bounds = Grid(1.0, 0, _NARROW[value.dtype]), Range(least, most)
    return layer


def _threshold(chain: Chain, level: int) -> float:
    """The least input that gives this level."""
    low, high = -1e18, 1e18
    for _ in range(14):
        points = np.linspace(low, high, 257)
        first = max(int(np.argmax(chain(points.astype(np.float32)) >= level)), 1)
        low, high = points[first - 1 : first + 1]
    return high


def _of_integers(chain: Chain, source: Layer) -> Layer | None:
    """A dequantise, or any function from narrow integers to others."""
    value, bits = chain.nodes[-1].output, _NARROW[chain.root.dtype]
    least, most = integer_range(bits, False)
    levels = np.arange(least, most + 1)
    found = chain(levels).astype(np.float64)
    gain = float(np.float32((found[-1] - found[0]) / (most - least)))
    zero_point = round(least - found[0] / gain) if 0 < gain < np.inf else most + 1
    is_legal = least <= zero_point <= most if bits == 8 else not zero_point
    if is_legal and np.allclose(found, gain * (levels - zero_point), 1e-5, 0):
        return Affine(value, source, gain, -gain * zero_point)
    if bits == 16:
        return None  # Its table would interpolate.
    table = _table(chain, source)
    table.known = Range(found.min(), found.max()) if value.is_float and np.isfinite(found).all() else None
    return table


def _table(chain: Chain, source: Layer) -> Table:
    table = Table(value := chain.nodes[-1].output, source, chain)
    table.pinned = None if value.is_float else Grid(1.0, 0, _NARROW[value.dtype])
    return table


def _grid_of(data: Array) -> Grid:
    """That of int8 from which a constant was dequantised; or else one of int16."""
    levels = np.unique(np.append(data, np.float32(0))).astype(np.float64)
    if 1 < len(levels) <= 256 and np.isfinite(levels).all():
        for count in range(255, 0, -1):
            steps = levels / (scale := (levels[-1] - levels[0]) / count)
            if np.abs(steps - np.rint(steps)).max() < 1e-3:
                return Grid(scale, -128 - round(steps[0]), 8)
    return Grid.covering(Range(max(levels[0], -1e30), min(levels[-1], 1e30)), 16)


def _recovered(layer: Weighted, grids: dict[Layer, Grid]) -> Weights:
    """The integers that the weights were. A channel's greatest need not have been 127."""
    rows = layer.matrix.reshape(-1, layer.matrix.shape[2])
    peaks = np.abs(rows).max(1, keepdims=True)
    steps, left = peaks / rounding.MOST, np.flatnonzero(peaks)
    for count in range(128, 0, -1):
        scaled = rows[left] * (count / peaks[left])
        fits = (np.abs(scaled - np.rint(scaled)).max(1) < 1e-3) & (scaled.max(1) < rounding.MOST + 0.5)
        steps[left[fits]], left = peaks[left[fits]] / count, left[~fits]
    if len(left):
        warn("these weights are not symmetric int8, so they are rounded to that", layer.node.location)
    return rounding.nearest(
        layer, np.maximum(steps.reshape(len(layer.matrix), -1, 1), rounding.least_steps(layer, grids))
    )
