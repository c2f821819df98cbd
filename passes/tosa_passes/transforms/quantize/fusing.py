"""Layers that join the one before them, so that nothing is rounded in between."""

from __future__ import annotations

import numpy as np

from tosa_ir import ops, permutation
from tosa_ir.types import Array
from tosa_passes.transforms.quantize.grids import UNBOUNDED, Range
from tosa_passes.transforms.quantize.layers import (
    Add,
    Affine,
    Constant,
    Layer,
    Move,
    Mul,
    Network,
    Normalised,
    Sum,
    Table,
    Weighted,
)


def fuse(network: Network) -> Network:
    for layer in network.layers:
        if source := _into_weights(layer) or _into_bounds(layer):
            network.bypass(layer, source)
        elif (
            isinstance(layer, Sum) and isinstance(first := layer.inputs[0], Sum) and _is_private(first, layer)
        ):
            layer.inputs, layer.axes = first.inputs, tuple(sorted({*first.axes, *layer.axes}))
            layer.factor *= first.factor
            layer.is_statistic |= first.is_statistic
            first.inputs[0].users = [layer if x is first else x for x in first.inputs[0].users]
    network.relink()
    return network


def _is_private(source: Layer, user: Layer) -> bool:
    return source.only_user is user and source.bounds == UNBOUNDED


def _into_weights(layer: Layer) -> Layer | None:
    """A factor or a term for each channel of a weighted layer, in whatever shape it has by then."""
    forms: list[tuple[Layer, Array | float, Array | float]] = []
    if isinstance(layer, Affine) and not layer.pinned:
        forms = [(layer.inputs[0], layer.gain, layer.offset)]
    elif isinstance(layer, Weighted) and layer.op is None and layer.is_depthwise:
        forms = [(layer.inputs[0], layer.matrix.ravel(), layer.bias)]
    elif isinstance(layer, Add | Mul):
        for x, other in layer.inputs, layer.inputs[::-1]:
            if isinstance(other, Constant) and isinstance(layer, Mul):
                forms.append((x, other.data, 0))
            elif isinstance(other, Constant) and isinstance(layer, Add):
                sign = -1 if layer.subtracts else 1
                forms.append((x, 1, sign * other.data) if x is layer.inputs[0] else (x, sign, other.data))
    for x, factor, term in forms:
        if x.shape == layer.shape and _absorbed(x, layer, factor, term):
            return x
    return None


def _absorbed(x: Layer, user: Layer, *numbers: Array | float) -> bool:
    views = []
    while isinstance(x, Move) and isinstance(x.op, ops.Transpose | None) and _is_private(x, user):
        views.append(x)
        x, user = x.inputs[0], x
    if not (isinstance(x, Weighted) and _is_private(x, user)):
        return False
    rows = []
    for number in numbers:
        array = np.broadcast_to(np.asarray(number, np.float32), (views[0] if views else x).shape)
        for view in views:
            is_turned = isinstance(view.op, ops.Transpose)
            array = array.transpose(permutation.invert(view.op.perms)) if is_turned else array  # type: ignore[union-attr]
            array = array.reshape(view.inputs[0].shape)
        rows.append(array.reshape(-1, x.shape[-1]))
    if not all((each == each[0]).all() and np.abs(each[0]).max() < 1e30 for each in rows):
        return False
    factor, term = rows[0][0], rows[1][0]
    x.matrix, x.bias = x.matrix * factor.reshape(len(x.matrix), -1, 1), x.bias * factor + term
    return True


def _into_bounds(layer: Layer) -> Layer | None:
    if not (isinstance(layer, Table) and layer.clamp):
        return None
    x, user = layer.inputs[0], layer
    while isinstance(x, Move) and x.selects and x.only_user is user:
        x, user = x.inputs[0], x  # type: ignore[assignment]
    if x.only_user is not user or not isinstance(x, Weighted | Add | Mul | Sum | Normalised):
        return None
    x.bounds = Range(*np.clip(x.bounds, *layer.clamp).tolist())
    return layer.inputs[0]
