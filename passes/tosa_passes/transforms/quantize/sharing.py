"""Which layers need a grid, and which of them share one."""

from __future__ import annotations

import math

from tosa_passes.transforms.quantize.grids import Grid, Range
from tosa_passes.transforms.quantize.layers import (
    Affine,
    BelowPeak,
    Constant,
    Input,
    Kept,
    Layer,
    Move,
    Network,
    Ranking,
)


def known_range(layer: Layer, bits: int) -> Range | None:
    # Further below the peak, the exponential rounds to zero.
    return Range(-math.log(2 ** (bits + 1) * 1.1), 0) if isinstance(layer, BelowPeak) else layer.known


def needs_grid(layer: Layer) -> bool:
    """Between two ops that stay float, a tensor does too."""
    if not isinstance(layer, Kept):
        return layer.is_real
    reads = [not isinstance(user, Kept) or isinstance(user, Ranking) for user in layer.users]
    return layer.is_real and (layer.is_result or any(reads))


def follows(layer: Layer) -> Layer | None:
    """The input whose integers it passes on, if there is one."""
    sources = layer.sources if isinstance(layer, Move) else layer.inputs if isinstance(layer, Affine) else []
    # A constant, such as that of a pad, is simply stored on the other input's grid if it fits there.
    sources = [x for x in sources if not (isinstance(x, Constant) and not x.data.any())] or sources
    return sources[0] if len(sources) == 1 and not layer.pinned else None


def shared_grids(network: Network, own: dict[Layer, Grid]) -> dict[Layer, Grid]:
    """Saves rescales: what only a concat or the like reads takes its grid, and a move keeps its input's."""
    imposed: dict[Layer, Grid] = {}
    for layer in reversed(network.layers):
        user = layer.only_user
        wanted = user and (imposed.get(user) or own.get(user))
        if wanted and isinstance(user, Move | Affine) and _may_take(layer, own.get(layer), wanted):
            imposed[layer] = user.before(wanted) if isinstance(user, Affine) else wanted
    grids = own | imposed
    for layer in network.layers:
        if layer not in grids and (source := follows(layer)) and source in grids:
            grids[layer] = layer.after(grids[source]) if isinstance(layer, Affine) else grids[source]
    return grids


def _may_take(layer: Layer, own: Grid | None, wanted: Grid) -> bool:
    if isinstance(layer, Input) and own:
        return own.bits == wanted.bits and not layer.pinned
    # An average needs its input unclipped, and an offset is whole steps only on its input's grid.
    is_tied = (isinstance(layer, Move) and layer.averages) or (isinstance(layer, Affine) and layer.offset)
    return needs_grid(layer) and not (is_tied or layer.pinned or known_range(layer, wanted.bits))
