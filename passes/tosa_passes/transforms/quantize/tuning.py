"""The choice of techniques. Each is tried in turn, and stays only if it helps on the held-back samples."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

from tosa_ir.diagnostics import warn
from tosa_ir.errors import TosaError
from tosa_ir.ops import Node
from tosa_ir.types import Array
from tosa_passes.driver.watching import watcher
from tosa_passes.transforms.quantize import rounding
from tosa_passes.transforms.quantize.calibration import MASK, Calibration
from tosa_passes.transforms.quantize.layers import Kept, Layer, Move, Network, Plan, Table, Weighted
from tosa_passes.transforms.quantize.lifting import Lifter
from tosa_passes.transforms.quantize.report import Loss, Trial, named, sqnr
from tosa_passes.transforms.quantize.rotation import rotate
from tosa_passes.transforms.quantize.samples import Reservoir, Sample, Source, samples_in

# In the order in which they are tried: first those that need no more than the ranges.
TECHNIQUES = {
    "rotation": "Spread the loud channels of a transformer's residual stream over all.",
    "trimmed-tables": "Spend no steps where a table is flat.",
    "wider-ranges": "Leave room in small tensors, of which calibration sees few values.",
    "bias-correction": "Take each layer's mean error off its bias.",
    "least-squares": "Round the weights so that their errors cancel, and correct the bias.",
}
MIN_SAMPLES = 4
_MAX_HELD, _MAX_FITTED = 16, 32
_SAMPLES_BYTES = 2**27  # for one layer's results on all the samples that are kept for one purpose
_COARSEST, _HALVINGS = 1.0, 5


class Candidate(NamedTuple):
    techniques: frozenset[str]
    network: Network
    plan: Plan
    sqnr: float


class Tuner:
    def __init__(self, function: Node, source: Source, bits: int, skip: Collection[str]) -> None:
        self._bits, self.trials = bits, list[Trial]()
        self._plain, self._turned = Calibration(Lifter(function).network()), None
        if "rotation" not in skip and rotate(network := Lifter(function).network()):
            self._turned = Calibration(network)
        self._wanted = [name for name in TECHNIQUES if name not in skip]
        layers = [layer for layer in self._plain.network.layers if layer.inputs]
        room = max(
            _SAMPLES_BYTES // max([4 * math.prod(layer.shape) for layer in layers], default=1), MIN_SAMPLES
        )
        held, fitted, self.count = Reservoir(min(_MAX_HELD, room)), Reservoir(min(_MAX_FITTED, room)), 0
        for number, entry in enumerate(samples_in(source, function)):
            watcher().progress(f"calibrating on {entry[0]}")
            self.count += 1
            # One of each four, and not always the same one: the samples may take turns among a few kinds.
            if used := held.offer(entry) if number % 4 == number // 4 % 4 else entry:
                fitted.offer(used)
                for calibration in filter(None, (self._plain, self._turned)):
                    calibration.observe(used[1], used[0])
        if self.count < MIN_SAMPLES:
            need = f"quantising needs at least {MIN_SAMPLES} samples, since it holds some back to measure on"
            raise TosaError(
                f"{need}, but got {self.count}", source if isinstance(source, str) else function.location
            )
        for number, layer in enumerate(self._plain.network.inputs):
            if layer.is_real and layer.users and not self._plain.seen[layer].reach:
                warn(f"input{number} is zero in every sample, so its scale is a guess", function.location)
        self.held, self._fitted = held.samples, fitted.samples
        self._exact = _run(self._plain.network, self.held, _exactly)

    def best(self) -> Candidate:
        best = self._tried(frozenset(), 0, None)
        assert best is not None
        self.trials.append(Trial("plain", best.sqnr, True))
        for name in self._wanted:
            if found := self._tried(best.techniques | {name}, 0, best):
                self.trials.append(Trial(name, found.sqnr, found.sqnr > best.sqnr))
                best = found if found.sqnr > best.sqnr else best
        return best

    def coarsest(self, fine: Candidate, is_enough: Callable[[Candidate], bool]) -> Candidate:
        """By bisection. Coarse steps lose several times as much without the rounding by least squares."""
        best, low, high = fine, 0.0, _COARSEST
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            found = self._tried(fine.techniques | {"least-squares"}.intersection(self._wanted), middle, None)
            assert found is not None
            best, low, high = (found, middle, high) if is_enough(found) else (best, low, middle)
            self.trials.append(Trial(f"coarseness {middle:g}", found.sqnr, best is found))
        return best

    def _tried(
        self, techniques: frozenset[str], coarseness: float, other: Candidate | None
    ) -> Candidate | None:
        """None if it would be the same as the `other`."""
        calibration = self._turned if "rotation" in techniques else self._plain
        if calibration is None:
            return None
        watcher().progress(f"trying {', '.join(sorted(techniques)) or 'plain rounding'}")
        network, grids = calibration.network, calibration.grids(self._bits, techniques)
        weighted = [layer for layer in network.layers if isinstance(layer, Weighted)]
        is_fitted = bool(weighted and techniques & {"bias-correction", "least-squares"})
        if other and other.plan.grids == grids and not is_fitted:
            return None
        # For the fewest bits at one error, a layer's step goes with the root of its number of weights.
        largest = max([layer.matrix.size for layer in weighted], default=1)
        steps = {
            x: rounding.steps_of(x, grids, coarseness * math.sqrt(x.matrix.size / largest)) for x in weighted
        }
        plan = Plan(grids, {layer: rounding.nearest(layer, steps[layer]) for layer in weighted})
        if is_fitted:
            self._fit(network, plan, "least-squares" in techniques)
        found = _run(network, self.held, lambda layer: _simulated(layer, plan))
        return Candidate(techniques, network, plan, min(map(sqnr, self._exact, found), default=math.inf))

    def _fit(self, network: Network, plan: Plan, by_least_squares: bool) -> None:
        """Layer by layer, each on the inputs that the quantised layers before it give."""

        def step(
            layer: Layer, pairs: list[tuple[list[Array], list[Array]]]
        ) -> tuple[list[Array], list[Array]]:
            exact, noisy = ([pair[side] for pair in pairs] for side in (0, 1))
            if not isinstance(layer, Weighted):
                count = len(self._fitted)
                return _each(_exactly(layer), exact, count), _each(_simulated(layer, plan), noisy, count)
            if by_least_squares:
                plan.weights[layer] = rounding.by_least_squares(layer, plan.weights[layer].steps, noisy[0])
            wanted, found = [*map(layer.compute, exact[0])], [*map(layer.simulation(plan), noisy[0])]
            shift = rounding.bias_shift(wanted, found)
            plan.weights[layer] = plan.weights[layer]._replace(bias=layer.bias + shift)
            grid = plan.grids[layer]
            return [*map(layer.bounded, wanted)], [grid.rounded(layer.bounded(x + shift)) for x in found]

        network.sweep([(list(column), list(column)) for column in zip(*self._fitted)], step)

    def losses(self, candidate: Candidate) -> list[Loss]:
        """The SQNR of each layer alone, on exact inputs, the lowest first."""
        found: list[Loss] = []
        # Fitted weights also make up for the layers before theirs.
        weights = {x: rounding.nearest(x, each.steps) for x, each in candidate.plan.weights.items()}
        plan = candidate.plan._replace(weights=weights)

        def step(layer: Layer, inputs: list[list[Array]]) -> list[Array]:
            exact = _each(_exactly(layer), inputs, len(self.held))
            if layer in plan.grids and not isinstance(layer, Move | Kept) and not _saturates(layer):
                noisy = _each(_simulated(layer, plan), inputs, len(self.held))
                if min(float(x.min()) for x in exact) > MASK:
                    found.append(Loss(*named(layer.node), list(layer.shape), sqnr(exact, noisy)))
            return exact

        candidate.network.sweep([list(column) for column in zip(*self.held)], step)
        return sorted(found, key=lambda loss: loss.sqnr)


def _saturates(layer: Layer) -> bool:
    """The input of a table is meant to, where the table is flat."""
    return isinstance(layer.only_user, Table)


def _exactly(layer: Layer) -> Callable[..., Array]:
    return lambda *inputs: layer.bounded(layer.compute(*inputs))


def _simulated(layer: Layer, plan: Plan) -> Callable[..., Array]:
    compute, grid = layer.simulation(plan), plan.grids.get(layer)
    if grid is None:
        return compute
    return lambda *inputs: grid.rounded(layer.bounded(compute(*inputs)))


def _each(compute: Callable[..., Array], inputs: Sequence[Sequence[Array]], count: int) -> list[Array]:
    return list(map(compute, *inputs)) if inputs else [compute()] * count


def _run(
    network: Network, samples: Sequence[Sample], how: Callable[[Layer], Callable[..., Array]]
) -> list[Any]:
    """Each result, on each sample."""
    return network.sweep(list(zip(*samples)), lambda layer, inputs: _each(how(layer), inputs, len(samples)))
