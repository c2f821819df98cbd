"""Turning a transformer's residual stream, so that its few loud channels are spread over all.

A rotation keeps lengths, so it goes through a norm. The layers that write the stream apply it, those that
read it undo it, and the float results stay the same. The writers can also take the mean off, for all norms.
"""

from __future__ import annotations

import numpy as np

from tosa_ir import ops
from tosa_passes.transforms.quantize.grids import UNBOUNDED
from tosa_passes.transforms.quantize.layers import (
    Add,
    Affine,
    Centred,
    Constant,
    Layer,
    Move,
    Network,
    Normalised,
    Sum,
    Weighted,
)


def rotate(network: Network) -> bool:
    """Whether any stream could be turned."""
    seen, turned = set[Layer](), False
    for norm in network.layers:
        if isinstance(norm, Normalised) and _carried(norm) and norm not in seen:
            stream = _stream_of(norm)
            seen |= stream
            turned |= _turn(network, [layer for layer in network.layers if layer in stream])
    network.relink()
    return turned


def _carried(layer: Layer) -> list[Layer]:
    """The inputs whose rotation, along the last axis, would rotate the result in the same way."""
    last, sources = len(layer.shape) - 1, layer.sources if isinstance(layer, Move) else layer.inputs
    if isinstance(layer, Move):
        op = layer.op
        keeps = isinstance(op, ops.Slice | ops.Tile | ops.Concat | ops.Gather | None)
        keeps |= isinstance(op, ops.Transpose) and op.perms[-1] == last
    elif isinstance(layer, Centred | Normalised):
        keeps = layer.axis == last and (isinstance(layer, Centred) or layer.epsilon is not None)
    else:
        keeps = isinstance(layer, Add | Affine | Sum)
    is_as_wide = all(source.shape[-1:] == layer.shape[-1:] for source in sources)
    return sources if keeps and is_as_wide and layer.bounds == UNBOUNDED else []


def _stream_of(norm: Layer) -> set[Layer]:
    stream, pending = {norm}, [norm]
    while pending:
        layer = pending.pop()
        found = {*_carried(layer), *(user for user in layer.users if layer in _carried(user))} - stream
        stream |= found
        pending += found
    return stream


def _is_dense(layer: Layer) -> bool:
    return isinstance(layer, Weighted) and not layer.is_depthwise


def _turn(network: Network, stream: list[Layer]) -> bool:
    writers = [layer for layer in stream if not _carried(layer)]
    readers = [user for layer in stream for user in layer.users if layer not in _carried(user)]
    # The factors of a last norm may become a matrix. For those of every norm, that would cost too much.
    factors = [x for x in readers if isinstance(x, Weighted) and x.is_depthwise and x.op is None][:1]
    if any(layer.is_result for layer in stream) or not all(_is_dense(x) or x in factors for x in readers):
        return False
    if not all(isinstance(x, Constant) or (_is_dense(x) and x.bounds == UNBOUNDED) for x in writers):
        return False
    centred: set[Layer] = set()
    for layer in stream:
        if isinstance(layer, Centred) or (_carried(layer) and centred.issuperset(_carried(layer))):
            centred.add(layer)
    norms = [layer for layer in stream if isinstance(layer, Normalised)]
    if centred and not all(layer.inputs[0] in centred for layer in (*readers, *norms)):
        return False  # Something needs the mean.
    width = stream[0].shape[-1]
    turn = np.linalg.qr(np.random.default_rng(0).standard_normal((width, width)))[0].astype(np.float32)
    into = turn - turn.mean(0) if centred else turn
    for layer in writers:
        if isinstance(layer, Weighted):
            layer.matrix, layer.bias = into.T @ layer.matrix, layer.bias @ into
        elif isinstance(layer, Constant):
            layer.data = layer.data @ into
    for layer in factors:
        layer.matrix, layer.is_depthwise = np.diag(layer.matrix.ravel())[None], False
    for layer in readers:
        assert isinstance(layer, Weighted)
        by_channel = layer.matrix.reshape(layer.matrix.shape[1], width, -1)
        turned = np.tensordot(by_channel, turn, (1, 0)).transpose(0, 2, 1)
        layer.matrix = np.ascontiguousarray(turned).reshape(layer.matrix.shape)
    for layer in stream:
        if isinstance(layer, Centred):
            network.bypass(layer, layer.inputs[0])
    return True
