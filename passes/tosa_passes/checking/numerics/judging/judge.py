"""The comparison of two versions of a function on one trial, at their twin layers and at their results.

After each layer, both go on from the same values. So neither rounding nor a fault is carried further, and
each stretch between layers is judged by its own rounding.
"""

from __future__ import annotations

import contextlib
import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from tosa_ir.errors import TosaError
from tosa_ir.graph import Node, Value
from tosa_ir.interpreter import CannotRunError
from tosa_ir.interpreter.comparison import Comparison
from tosa_ir.types import Array, reinterpreted
from tosa_passes.checking.numerics.blame.locating import Sketches, first_parting
from tosa_passes.checking.numerics.findings import Changed, NotChecked
from tosa_passes.checking.numerics.judging.difference import Agreement, Difference
from tosa_passes.checking.numerics.pairing.arithmetic import F32, is_float
from tosa_passes.checking.numerics.pairing.program import Program
from tosa_passes.checking.numerics.pairing.twins import Twins, supports
from tosa_passes.checking.numerics.running.noise import Noise
from tosa_passes.checking.numerics.running.pair import Pair
from tosa_passes.checking.numerics.running.run import Cuts, Point, Watch
from tosa_passes.checking.numerics.running.trials import Stimulus, layer_values

# A layer that differs may hold a scale or a shift that the next makes up for. So it is let go, and the layers
# after it are compared again. What differs in this round is a fault. So, earlier, is a result that differs by
# itself, or a layer that is `_beyond_mending` and whose difference reaches the next.
_LAST_ROUND = 2
# Noise is measured until it explains a difference, at most this often. Letting a layer go does no harm.
_SAMPLES_FOR_A_FAULT, _SAMPLES_TO_LET_GO = 8, 1


class Void(Exception):
    """The trial cannot be run, through no fault of the pipeline's."""


class _Faults(NamedTuple):
    twins: Twins
    found: dict[Point, Comparison]


def _has_moved(earlier: Array, later: Array | None) -> bool:
    return later is not None and earlier.tobytes() != later.tobytes()


class Judge:
    """`agreed` says how well each point agreed, and `let_go` which layers differed to no effect."""

    def __init__(self, pair: Pair, twins: Twins, trial: Stimulus, seed: int) -> None:
        self._pair, self._trial, self._seed = pair, trial, seed
        self._replaces = trial.scale != 1 and bool(twins.before)
        self._twins = twins.without(twins.beside_others) if self._replaces else twins
        self._expected: dict[Point, Array] = {}
        self.agreed: dict[Point, Agreement] = {}
        self.let_go: set[int] = set()
        self.ran: dict[Program, set[Node]] = {pair.before: set(), pair.after: set()}

    def run(self, watches: dict[Program, list[Watch]]) -> None:
        """Raise `Changed` if the versions differ."""
        wanted, first = set(self._twins.before), None
        suspects: dict[int, dict[Point, Array]] = {}
        for number in range(_LAST_ROUND + 1):
            points, found = self._run_both(wanted, watches)
            for layer, readers in suspects.items():
                if first and any(_has_moved(array, found.get(point)) for point, array in readers.items()):
                    raise self._changed({layer: first.found[layer]}, first)
            faults, unmended = self._faults(points, found, number)
            if not faults:
                return
            suspects = {layer: {point: found[point] for point in unmended[layer]} for layer in unmended}
            first = first or _Faults(self._twins, faults)
            differing = {point for point in faults if isinstance(point, int)}
            if not differing or number == _LAST_ROUND:
                raise self._changed(faults, first)
            (old, new), mask = self._supports(), sum(1 << point for point in differing)
            self._twins = self._twins.without(differing)
            self.let_go |= differing
            wanted = {point for point in self._twins.before if (old[point] | new[point]) & mask}

    def run_one(
        self,
        program: Program,
        wanted: Collection[int] | None = None,
        watches: Sequence[Watch] = (),
        noise: Noise | None = None,
    ) -> dict[Point, Array]:
        layers = self._twins.before if program is self._pair.before else self._twins.after
        # The first run of the original gives the values that all later runs go on from.
        held = self._held if layers and (self._replaces or self._expected) else None
        cuts = Cuts(layers, layers.keys() if wanted is None else wanted, held)
        seen = self._pair.run(program, self._trial, cuts, noise, watches)
        if noise is None:
            self.ran[program] |= program.interpreter.reached
        return seen

    def _held(self, number: int) -> Array:
        if not self._replaces:
            return self._expected[number]
        layer = self._twins.before[number]
        return layer_values(
            layer.last.output.element, math.prod(layer.shape), self._trial.scale, self._seed, number
        )

    def _supports(self) -> list[dict[int | None, int]]:
        """In both versions, the twin layers that each one depends on, and under None those of the results."""
        found = []
        for program, layers in zip((self._pair.before, self._pair.after), self._twins[:2]):
            of = supports(program, {layer.last: number for number, layer in layers.items()})
            found.append(
                {None: of[program.body[-1]]} | {number: of[layer.last] for number, layer in layers.items()}
            )
        return found

    def _run_both(
        self, wanted: set[int], watches: dict[Program, list[Watch]]
    ) -> tuple[list[Point], dict[Point, Array]]:
        """The points to compare, and what the later version has there."""
        before, after, with_results = self._pair.before, self._pair.after, True
        if self._replaces:
            # Versions that come to a point by way of different layers meet different replacements.
            old, new = self._supports()
            wanted, with_results = (
                {point for point in wanted if old[point] == new[point]},
                old[None] == new[None],
            )
        if self._replaces or not self._expected:
            self._expected = {}
            try:
                self._expected = self.run_one(before, wanted, watches[before])
            except TosaError:
                raise Void from None
        try:
            found = self.run_one(after, wanted, watches[after])
        except CannotRunError as error:
            raise NotChecked(f"after the pipeline, {error.message}", error.position) from None
        except TosaError as error:
            if self._replaces and not with_results:
                raise Void from None
            raise Changed(self._on_trial(f"it no longer runs: {error.message}")) from None
        return [
            point for point in self._expected if point in wanted or (with_results and isinstance(point, str))
        ], found

    def _faults(
        self, points: list[Point], found: dict[Point, Array], round: int
    ) -> tuple[dict[Point, Comparison], dict[int, list[Point]]]:
        """The points that differ, and those of them that are beyond mending."""
        unexplained = {}
        for point in points:
            difference = self._difference(point, found)
            agreement = difference.of_layer() if isinstance(point, int) else difference.agreement()
            if agreement:
                self.agreed[point] = agreement
            else:
                unexplained[point] = difference
        unmended: dict[int, list[Point]] = {}
        for sample in range(_SAMPLES_FOR_A_FAULT):
            will_let_go = round < _LAST_ROUND and any(isinstance(point, int) for point in unexplained)
            if not unexplained or (will_let_go and not unmended and sample >= _SAMPLES_TO_LET_GO):
                break
            self._add_noise(unexplained, found, sample)
            for point, difference in list(unexplained.items()):
                if agreement := difference.agreement():
                    self.agreed[point] = agreement
                    del unexplained[point]
            if round == 0:
                unmended = self._beyond_mending(unexplained, points)
        return {point: difference.worst() for point, difference in unexplained.items()}, unmended

    def _beyond_mending(
        self, differences: dict[Point, Difference], points: list[Point]
    ) -> dict[int, list[Point]]:
        """The readers of each layer whose difference is no scale or shift, and that none makes up for.

        A reader that makes up for a difference differs itself, since it was given the original's values.
        """
        (old, new), found = self._supports(), {}
        for layer, difference in differences.items():
            if isinstance(layer, int):
                keys = (point if isinstance(point, int) else None for point in points)
                readers = [point for point, key in zip(points, keys) if (old[key] | new[key]) >> layer & 1]
                is_made_up_for = any(point in differences for point in readers)
                if not is_made_up_for and difference.is_irregular(self._twins.before[layer].written):
                    found[layer] = readers
        return found

    def _add_noise(
        self, differences: dict[Point, Difference], found: dict[Point, Array], sample: int
    ) -> None:
        wanted = [point for point in differences if isinstance(point, int)]
        for program, calm in (self._pair.before, self._expected), (self._pair.after, found):
            if sites := self._pair.noise_sites(program, self._trial):
                with contextlib.suppress(TosaError):  # Noise may push an index out of range.
                    shaken = self.run_one(program, wanted, noise=Noise(sites, sample))
                    for point, difference in differences.items():
                        if point in shaken and shaken[point].shape == calm[point].shape:
                            difference.add_noise(calm[point], shaken[point])

    def _difference(self, point: Point, found: dict[Point, Array]) -> Difference:
        if point not in found:
            raise Changed(f"{point} is no longer written")
        old, new = self._expected[point], found[point]
        if old.shape != new.shape:
            raise Changed(self._on_trial(f"{point} has shape {list(new.shape)}, not {list(old.shape)}"))
        if is_float(old) != is_float(new):
            raise Changed(f"{point} is {new.dtype}, not {old.dtype}")
        if {old.dtype.kind, new.dtype.kind} == {"i", "u"} and old.itemsize == new.itemsize:
            new = reinterpreted(new, old.dtype.kind == "u")
        arithmetic, source = self._pair.arithmetic(self._trial), self._source(point, self._twins)
        element = source.element if source else F32
        is_strict = self._trial.is_ordinary and self._trial.wide
        return Difference(
            arithmetic.with_sentinels(old, element), new, arithmetic.precision(element), is_strict
        )

    def _source(self, point: Point, twins: Twins) -> Value | None:
        return twins.before[point].last.output if isinstance(point, int) else self._pair.sources.get(point)

    def _on_trial(self, text: str) -> str:
        return f"{self._trial.name}, {text}" if self._trial.name else text

    def _changed(self, faults: dict[Point, Comparison], first: _Faults) -> Changed:
        last = next((point for point in faults if isinstance(point, str)), next(iter(faults)))
        # Other layers may have differed harmlessly. The fault began at one that leads to this point.
        source = self._source(last, first.twins)
        held = [layer.last for layer in self._twins.before.values()]
        leading = self._pair.before.needed_for([source.producer] if source and source.producer else [], held)
        origins = (
            point
            for point in first.found
            if isinstance(point, int) and first.twins.before[point].last in leading
        )
        origin = next(origins, last if last in first.found else next(iter(first.found)))
        if isinstance(last, str):
            how = f"{last} {faults[last].fault}"
        else:
            how = f"the output of a layer {first.found[origin].fault}, and nothing after it makes up for that"
        return Changed(self._on_trial(how), lambda: self._locate(origin, first))

    def _locate(self, point: Point, first: _Faults) -> Node | None:
        pair, self._twins, fault = self._pair, first.twins, first.found[point]
        if (source := self._source(point, first.twins)) is None:
            return None
        old, new, wanted = (
            Sketches(pair.before),
            Sketches(pair.after),
            [point] if isinstance(point, int) else [],
        )
        expected = self.run_one(pair.before, wanted, [old])[point]
        self.run_one(pair.after, wanted, [new])
        size = float(np.nan_to_num(np.abs(expected.astype(np.float64)), posinf=0).max()) or 1.0
        slack = (
            min(fault.error / size / 4, max(fault.allowed / size, 1e-5), 0.05) if is_float(expected) else 0.0
        )
        held = [layer.last.output for number, layer in first.twins.before.items() if number != point]
        return first_parting(pair.before, source, old, new, {*pair.untouched, *held}, slack)
