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
    Converted,
    Input,
    Layer,
    Move,
    Network,
    Table,
)
from tosa_passes.transforms.quantize.sharing import follows, known_range, needs_grid, shared_grids

# Before a softmax, a number this low is a mask. Elsewhere only one near minus infinity is.
MASK, _LOWEST = -9e3, -1e30
_UNDERFLOW = 16  # exp(-16) is zero even in int16
_HEADROOM = 1.5
_FEW_POSITIONS = 30


class Calibration:
    def __init__(self, network: Network) -> None:
        self.network, self.seen, self._masked = network, dict[Layer, Range](), set[Layer]()
        self._scores = scores_in(network)
        self._whole = {layer for layer in network.layers if isinstance(layer, Input | Converted)}
        # `(1 - mask) * -1e9` is a mask even if no sample masks anything.
        with np.errstate(all="ignore"):
            tables = [layer for layer in self._scores if isinstance(layer, Table)]
            self._masked |= {
                x
                for x in tables
                if x.inputs[0] in self._whole and x.compute(np.arange(2, dtype=np.float32)).min() <= MASK
            }

    def observe(self, sample: Sequence[Array], name: str) -> None:
        def step(layer: Layer, inputs: list[Array]) -> Array:
            if isinstance(layer, Constant) and layer in self.seen:
                return layer.data
            found = layer.bounded(layer.compute(*inputs))
            if needs_grid(layer) and not isinstance(layer, BelowPeak):
                now, mask = (
                    Range(float(found.min()), float(found.max())),
                    MASK if layer in self._scores else _LOWEST,
                )
                if not now.high < math.inf:
                    what = "a NaN" if math.isnan(now.high) else "an infinity"
                    raise TosaError(f"on {name}, '{layer.node.name}' gives {what}", layer.node.location)
                if now.low <= mask:
                    self._masked.add(layer)
                    now = Range(float(found.min(initial=0, where=found > mask)), max(now.high, 0))
                if layer in self._whole and (now.reach > 127 or (found != np.rint(found)).any()):
                    self._whole.remove(layer)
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
            # Small whole numbers, as in a mask of ones and zeros, stay exact, and fall on a table's entries.
            if layer in self._whole and layer not in self._masked:
                own[layer] = Grid(1.0, 0, 8) if width == 8 else Grid(1.0, 0, 8).wide
        return shared_grids(
            self.network, {x: grid for x, grid in own.items() if not follows(x) or x in depths}
        )

    def _range(self, layer: Layer, bits: int, techniques: Collection[str]) -> Range:
        found = self.seen[layer]
        if _is_returned(layer) and math.isfinite(layer.bounds.reach):  # such as a probability
            return layer.bounds
        # Headroom costs int16 little. And of a small tensor, calibration has seen few values.
        is_small = math.prod(layer.shape[:-1]) < _FEW_POSITIONS and not isinstance(layer, Input)
        if not isinstance(layer, Constant) and (bits == 16 or (is_small and "wider-ranges" in techniques)):
            found = Range(*np.clip(np.multiply(found, _HEADROOM), *layer.bounds).tolist())
        if isinstance(table := layer.only_user, Table) and "trimmed-tables" in techniques:
            found = _trimmed(table, found, bits)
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
