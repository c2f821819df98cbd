"""The range of each layer on the samples, and from those its grid."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence

import numpy as np

from tosa_ir.errors import TosaError
from tosa_ir.types import Array
from tosa_passes.transforms.quantize.grids import Grid, Range
from tosa_passes.transforms.quantize.layers import (
    Add,
    Affine,
    BelowPeak,
    Constant,
    Input,
    Kept,
    Layer,
    Move,
    Network,
    Ranking,
    Table,
)  # fmt: skip

# Before a softmax, a number this low is a mask. Elsewhere only one near minus infinity is.
_MASK, _LOWEST = -9e3, -1e30
_UNDERFLOW = 16  # exp(-16) is zero even in int16
_HEADROOM = 1.5
_FEW_POSITIONS = 30


class Calibration:
    def __init__(self, network: Network) -> None:
        self.network, self.seen, self._masked = network, dict[Layer, Range](), set[Layer]()
        self._scores = scores_in(network)

    def observe(self, sample: Sequence[Array], name: str) -> None:
        def step(layer: Layer, inputs: list[Array]) -> Array:
            if isinstance(layer, Constant) and layer in self.seen:
                return layer.data
            found = layer.bounded(layer.compute(*inputs))
            if needs_grid(layer) and not isinstance(layer, BelowPeak):
                now, mask = (
                    Range(float(found.min()), float(found.max())),
                    _MASK if layer in self._scores else _LOWEST,
                )
                if not now.high < math.inf:
                    what = "a NaN" if math.isnan(now.high) else "an infinity"
                    raise TosaError(f"on {name}, '{layer.node.name}' gives {what}", layer.node.location)
                if now.low <= mask:
                    self._masked.add(layer)
                    now = Range(float(found.min(initial=0, where=found > mask)), max(now.high, 0))
                self.seen[layer] = self.seen.get(layer, now).joined(now)
            return found

        self.network.sweep(sample, step)

    def grids(self, bits: int, techniques: Collection[str]) -> dict[Layer, Grid]:
        layers, wide = self.network.layers, self._wide()
        depths, ranges, own = self._depths(), dict[Layer, Range](), dict[Layer, Grid]()
        for layer in filter(needs_grid, layers):
            width = 16 if layer in wide else bits
            if isinstance(layer, Move):
                parts = [ranges[source] for source in layer.sources]
                found = Range(min(part.low for part in parts), max(part.high for part in parts))
            elif isinstance(layer, Affine):
                found = Range(*(layer.gain * end for end in ranges[layer.inputs[0]]))
            else:
                found = known_range(layer, width) or self._range(layer, width, techniques)
            ranges[layer] = found = found.joined(Range(-depths.get(layer, 0), 0))
            own[layer] = Grid.covering(found, width)
        return shared_grids(
            self.network, {x: grid for x, grid in own.items() if not follows(x) or x in depths}
        )

    def _range(self, layer: Layer, bits: int, techniques: Collection[str]) -> Range:
        found = self.seen[layer]
        # Headroom costs int16 little. And of a small tensor, calibration has seen few values.
        is_small = math.prod(layer.shape[:-1]) < _FEW_POSITIONS and not isinstance(layer, Input)
        if not isinstance(layer, Constant) and (bits == 16 or (is_small and "wider-ranges" in techniques)):
            found = Range(*np.clip(np.multiply(found, _HEADROOM), *layer.bounds).tolist())
        if isinstance(table := layer.only_user, Table) and "trimmed-tables" in techniques:
            found = _trimmed(table, found, bits)
        if isinstance(table, Table) and bits == 16:
            found = _with_corner_on_entry(table, found.reach)
        return found

    def _wide(self) -> set[Layer]:
        """The statistics, what is worked out from them alone, and the scores of a softmax."""
        wide = {layer for layer in self._scores if not isinstance(layer, Input)}
        for layer in self.network.layers:
            is_derived = (
                isinstance(layer, Table | Affine) and layer.inputs[0] in wide and layer.shape[-1:] == (1,)
            )
            if (layer.is_statistic or is_derived) and not _is_returned(layer):
                wide.add(layer)
        return wide

    def _depths(self) -> dict[Layer, float]:
        """How low a mask must reach: so far that it is in the grid's lower half, whatever is added to it."""
        masked, depths = self._masked & self._scores, dict[Layer, float]()
        for layer in self.network.layers:
            if masked.intersection(layer.inputs) and isinstance(layer, BelowPeak):
                layer.meets_mask = True
            elif masked.intersection(layer.inputs) and layer in self._scores:
                masked.add(layer)
        for layer in reversed(self.network.layers):
            if layer in masked:
                reach = max(self.seen[x].reach for x in (layer, *layer.inputs) if x in self.seen)
                needs = [depths.get(user, 0) * (1.5 if isinstance(user, Add) else 1) for user in layer.users]
                depths[layer] = max(2 * (_HEADROOM * reach + _UNDERFLOW), *needs)
        return depths


def scores_in(network: Network) -> set[Layer]:
    """The layers that lead only to a softmax, by nothing but sums and moves."""
    scores: set[Layer] = set()
    for layer in reversed(network.layers):
        leads = [
            isinstance(x, BelowPeak) or (x in scores and isinstance(x, Add | Move | Affine))
            for x in layer.users
        ]
        if layer.is_real and leads and all(leads) and not layer.is_result:
            scores.add(layer)
    return scores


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
        is_free = needs_grid(layer) and not (layer.pinned or layer.known or isinstance(layer, BelowPeak))
        if isinstance(layer, Input) and layer in own and wanted:
            is_free &= own[layer].bits == wanted.bits
        if wanted and is_free and isinstance(user, Move | Affine):
            imposed[layer] = user.before(wanted) if isinstance(user, Affine) else wanted
    grids = own | imposed
    for layer in network.layers:
        if layer not in grids and (source := follows(layer)) and source in grids:
            grids[layer] = layer.after(grids[source]) if isinstance(layer, Affine) else grids[source]
    return grids


def _is_returned(layer: Layer) -> bool:
    return layer.is_result or any(follows(user) is layer and _is_returned(user) for user in layer.users)


def _trimmed(table: Table, whole: Range, bits: int) -> Range:
    """Without the ends on which the table is flat, to a quarter of a step."""
    points = np.linspace(*whole, 4096, dtype=np.float32)
    with np.errstate(all="ignore"):
        values = table.compute(points)
        slack = np.ptp(values) / 2 ** (bits + 2)
        first, last = (int(np.argmax(abs(side - side[0]) > slack)) for side in (values, values[::-1]))
    low, high = float(points[max(first - 1, 0)]), float(points[-max(last, 1)])
    return Range(low, high) if low < high else whole


def _with_corner_on_entry(table: Table, reach: float) -> Range:
    """At most a quarter wider, so that interpolation does not cut off the function's sharpest bend."""
    points = np.linspace(-reach, reach, 2**14, dtype=np.float32)
    with np.errstate(all="ignore"):
        corner = abs(float(points[1 + np.argmax(np.nan_to_num(abs(np.diff(table.compute(points), 2))))]))
    entry = int(256 * corner / reach) if reach else 0
    reach = 256 * corner / entry if entry >= 4 else reach
    return Range(-reach, reach)
