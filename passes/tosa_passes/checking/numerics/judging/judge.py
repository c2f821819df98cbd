"""The comparison of two versions of a function on one trial, at their twin layers and at their results.

After each layer, both go on from the same values. So neither rounding nor a fault is carried further, and
each stretch between layers is judged by its own rounding.
"""

from __future__ import annotations

import contextlib
from collections.abc import Collection, Iterable

import numpy as np

from tosa_ir.errors import TosaError
from tosa_ir.graph import Node, Value
from tosa_ir.interpreter import CannotRunError
from tosa_ir.interpreter.comparison import Comparison
from tosa_ir.interpreter.probe import Probe
from tosa_ir.interpreter.undefined import undefined_in
from tosa_ir.types import Array, reinterpreted
from tosa_passes.checking.numerics.blame.locating import Sketches, first_parting
from tosa_passes.checking.numerics.judging.coverage import Coverage
from tosa_passes.checking.numerics.judging.difference import Agreement, Difference
from tosa_passes.checking.numerics.pairing.arithmetic import F32, extremes, is_float
from tosa_passes.checking.numerics.pairing.layers import Twins, supports
from tosa_passes.checking.numerics.pairing.pair import Pair
from tosa_passes.checking.numerics.pairing.program import Program
from tosa_passes.checking.numerics.report import Changed, NotChecked
from tosa_passes.checking.numerics.running.noise import Noise
from tosa_passes.checking.numerics.running.run import Cuts, Point, Run, Watch
from tosa_passes.checking.numerics.running.trials import Stimulus, layer_values

# A layer that differs may hold a scale or a shift that the next makes up for. So it is let go, and the layers
# after it are compared again. What differs in this round is a fault. So, earlier, is a result that differs by
# itself, or a layer that is `_unmended` and whose difference is irregular and reaches the next.
_LAST_ROUND = 2
# Noise is measured until it explains a difference, at most this often. Letting a layer go does no harm.
_SAMPLES_FOR_A_FAULT, _SAMPLES_TO_LET_GO = 8, 1
# So near the end of a type's range, the order of two ops decides whether they overflow.
_HEADROOM = 16

_Values = dict[Point, Array]


class Void(Exception):
    """The trial cannot be run, through no fault of the pipeline's."""


class Judge:
    """`agreed` says how well each point agreed, and `let_go` which layers differed to no effect.

    `hidden` are those of them that nothing made up for. `overflows` says that a value is no longer finite.
    """

    def __init__(self, pair: Pair, twins: Twins, trial: Stimulus, seed: int) -> None:
        self._pair, self._trial, self._seed = pair, trial, seed
        self._given = {key for key, end in twins.before.items() if end.last.output in trial.values}
        self._replaces = bool(twins.before) and (trial.scale != 1 or bool(self._given))
        # Not every number can be a sum, so these are compared but not replaced.
        self._kept = {at for at, end in twins.before.items() if end.is_sums and self._replaces} - self._given
        twins = twins.without({*twins.beside_others} - self._kept) if self._replaces else twins
        self._cut_at(twins)
        self._first_twins, self._first_faults = twins, dict[Point, Comparison]()
        self._expected: _Values = {}
        self.agreed: dict[Point, Agreement] = {}
        self.let_go, self.hidden, self.overflows = set[int](), list[Node](), False
        self.coverage = {program: Coverage(program, pair.narrowed) for program in (pair.before, pair.after)}
        self.probes = {program: Probe() for program in self.coverage}  # for what is undefined

    def _cut_at(self, twins: Twins) -> None:
        """In both versions, each twin layer gets those that it depends on. The results are under None."""
        self._twins, self._supports = twins, list[dict[int | None, int]]()
        for program, layers in zip((self._pair.before, self._pair.after), twins[:2]):
            of = supports(program, {end.last: key for key, end in layers.items() if key not in self._kept})
            self._supports.append({key: of[end.last] for key, end in layers.items()})
            self._supports[-1][None] = of[program.body[-1]]

    def _support(self, point: Point) -> list[int]:
        return [side[point if isinstance(point, int) else None] for side in self._supports]

    def _readers(self, layers: Iterable[Point], points: Iterable[Point]) -> list[Point]:
        mask = sum(1 << layer for layer in layers if isinstance(layer, int))
        return [point for point in points if any(support & mask for support in self._support(point))]

    def run(self) -> None:
        """Raise `Changed` if the versions differ."""
        wanted: Collection[Point] = self._twins.before
        if self._trial.is_local:
            wanted = self._readers(self._given, wanted)
        suspects: dict[int, _Values] = {}
        for round in range(_LAST_ROUND + 1):
            points, found = self._run_both(wanted)
            for layer, readers in suspects.items():
                if any(old.tobytes() != found.get(point, old).tobytes() for point, old in readers.items()):
                    raise self._changed({layer: self._first_faults[layer]})
            differences, unmended = self._differences(points, found, round)
            if not differences:
                return
            self.overflows |= any(difference.overflows for difference in differences.values())
            faults = {point: difference.worst() for point, difference in differences.items()}
            self._first_faults, suspects = self._first_faults or faults, {}
            for layer in unmended:
                end = self._twins.before[layer]
                if differences[layer].is_irregular(end.written):
                    suspects[layer] = {point: found[point] for point in self._readers([layer], points)}
                if layer in suspects or not end.last.output.is_float:
                    self.hidden.append(end.last)
            differing = {point for point in faults if isinstance(point, int)}
            if not differing or round == _LAST_ROUND:
                raise self._changed(faults)
            self.let_go |= differing
            wanted = self._readers(differing, self._twins.before.keys() - differing)
            self._cut_at(self._twins.without(differing))

    def is_too_much(self, known: Collection[Node]) -> bool:
        """Whether the original overflows on the trial, or does something undefined besides what is known."""

        def reach(array: Array) -> float:
            return float(np.fmax.reduce(np.abs(array.astype(np.float64)), None, initial=0))

        def watch(node: Node, operands: list[Array], results: list[Array]) -> None:
            if node not in known and undefined_in(node, operands):
                raise Void
            for value, array in zip(node.outputs, results):
                if is_float(array) or value.element in self._pair.narrowed:
                    limit = extremes(self._pair.precision(value.element, self._trial.wide))[1] / _HEADROOM
                    if reach(array) > limit and all(reach(operand) <= limit for operand in operands):
                        raise Void  # An op that reads huge values does not count.

        try:
            self._run(self._pair.before, self._twins.before, watch)
        except (TosaError, Void):
            return True
        return False

    def has_same_bits(self) -> bool:
        try:
            runs = [self._run(program, self._twins.before) for program in self.coverage]
        except TosaError:
            return False
        old, new = ({(point, x.dtype, x.shape, x.tobytes()) for point, x in run.items()} for run in runs)
        return old <= new

    def _run(
        self, program: Program, wanted: Iterable[Point], *watches: Watch, noise: Noise | None = None
    ) -> _Values:
        layers = self._twins.before if program is self._pair.before else self._twins.after
        # The first run of the original gives the values that all later runs go on from.
        held = self._held if layers and (self._replaces or self._expected) else None
        cuts = Cuts(layers, layers.keys() & wanted, held, self._kept, noise)
        return Run(self._pair, program, self._trial, cuts, *watches).outputs()

    def _run_watched(self, program: Program, wanted: Iterable[Point]) -> _Values:
        noting = [self.probes[program].note_undefined] * self._trial.is_first
        seen = self._run(program, wanted, self.coverage[program], *noting)
        self.coverage[program].ran |= program.interpreter.reached
        return seen

    def _held(self, number: int) -> Array:
        if not self._replaces:
            return self._expected[number]
        return layer_values(self._trial, self._twins.before[number], number, self._seed)

    def _run_both(self, wanted: Collection[Point]) -> tuple[list[Point], _Values]:
        """The points to compare, and what the later version has there."""

        def is_comparable(point: Point) -> bool:
            # Versions that come to a point by way of different layers meet different replacements.
            return not self._replaces or len({*self._support(point)}) == 1

        before, after, wanted = self._pair.before, self._pair.after, {*filter(is_comparable, wanted)}
        with_results = is_comparable("results")
        if self._replaces or not self._expected:
            self._expected = {}
            try:
                self._expected = self._run_watched(before, wanted)
            except TosaError:
                raise Void from None
        try:
            found = self._run_watched(after, wanted)
        except CannotRunError as error:
            raise NotChecked(f"after the pipeline, {error.message}", error.position) from None
        except TosaError as error:
            if not with_results:
                raise Void from None
            raise Changed(self._on_trial(f"it no longer runs: {error.message}")) from None
        return [at for at in self._expected if at in wanted or (with_results and isinstance(at, str))], found

    def _differences(
        self, points: list[Point], found: _Values, round: int
    ) -> tuple[dict[Point, Difference], list[int]]:
        """The points whose difference is no rounding, and those of them that are `_unmended`."""
        unexplained, unmended = dict[Point, Difference](), list[int]()
        for point in points:
            difference = self._difference(point, found)
            if agreement := difference.of_layer() if isinstance(point, int) else difference.agreement():
                self.agreed[point] = agreement
            else:
                unexplained[point] = difference
        for sample in range(_SAMPLES_FOR_A_FAULT):
            will_let_go = round < _LAST_ROUND and any(isinstance(point, int) for point in unexplained)
            if not unexplained or (will_let_go and not unmended and sample >= _SAMPLES_TO_LET_GO):
                break
            self._add_noise(unexplained, found, sample)
            for point, difference in list(unexplained.items()):
                if agreement := difference.agreement():
                    self.agreed[point] = agreement
                    del unexplained[point]
            unmended = [] if round else self._unmended(unexplained, points)
        return unexplained, unmended

    def _unmended(self, differing: Collection[Point], compared: list[Point]) -> list[int]:
        """The layers that differ by themselves: they make up for no other, and no other makes up for them.

        One that makes up for a difference differs too, since it was given the original's values.
        """
        agreeing, menders = {*compared}.difference(differing), self._readers(differing, differing)
        everywhere: list[Point] = [*self._twins.before, *(at for at in self._expected if isinstance(at, str))]
        layers = (point for point in differing if isinstance(point, int) and point not in menders)
        return [layer for layer in layers if agreeing.issuperset(self._readers([layer], everywhere))]

    def _add_noise(self, differences: dict[Point, Difference], found: _Values, sample: int) -> None:
        for program, calm in (self._pair.before, self._expected), (self._pair.after, found):
            if (noise := Noise(self._pair, program, self._trial.wide, sample)).sites:
                with contextlib.suppress(TosaError):  # Noise may push an index out of range.
                    shaken = self._run(program, differences, noise=noise)
                    for point, difference in differences.items():
                        if point in shaken and shaken[point].shape == calm[point].shape:
                            difference.add_noise(calm[point], shaken[point])

    def _difference(self, point: Point, found: _Values) -> Difference:
        if point not in found:
            raise Changed(f"{point} is no longer written")
        old, new = self._expected[point], found[point]
        if old.shape != new.shape:
            raise Changed(self._on_trial(f"{point} has shape {list(new.shape)}, not {list(old.shape)}"))
        if is_float(old) != is_float(new):
            raise Changed(f"{point} is {new.dtype}, not {old.dtype}")
        if {old.dtype.kind, new.dtype.kind} == {"i", "u"} and old.itemsize == new.itemsize:
            new = reinterpreted(new, old.dtype.kind == "u")
        element = source.element if (source := self._source(point)) else F32
        precision = self._pair.precision(element, self._trial.wide)
        return Difference(self._pair.with_sentinels(old, element), new, precision, self._trial.is_first)

    def _source(self, point: Point) -> Value | None:
        ends = self._first_twins.before
        return ends[point].last.output if isinstance(point, int) else self._pair.sources.get(point)

    def _on_trial(self, text: str) -> str:
        return f"{self._trial.name}, {text}" if self._trial.name else text

    def _changed(self, faults: dict[Point, Comparison]) -> Changed:
        first, ends = self._first_faults, self._first_twins.before
        last = next((point for point in faults if isinstance(point, str)), next(iter(faults)))
        # Other layers may have differed harmlessly. The fault began at one that leads to this point.
        source, held = self._source(last), [layer.last for layer in self._twins.before.values()]
        leading = self._pair.before.needed_for([source.producer] if source and source.producer else [], held)
        origins = (point for point in first if isinstance(point, int) and ends[point].last in leading)
        origin = next(origins, last if last in first else next(iter(first)))
        if isinstance(last, str):
            how = f"{last} {faults[last].fault}"
        else:
            how = f"the output of a layer {first[origin].fault}, and nothing after it makes up for that"
        return Changed(self._on_trial(how), lambda: self._locate(origin))

    def _locate(self, point: Point) -> Node | None:
        pair, self._twins, fault = self._pair, self._first_twins, self._first_faults[point]
        if (source := self._source(point)) is None:
            return None
        old, new = Sketches(), Sketches()
        expected = self._run(pair.before, [point], old)[point]
        self._run(pair.after, [point], new)
        size = float(np.nan_to_num(np.abs(expected.astype(np.float64)), posinf=0).max()) or 1.0
        slack = min(fault.error / size / 4, max(fault.allowed / size, 1e-5), 0.05) * is_float(expected)
        held = [layer.last.output for number, layer in self._twins.before.items() if number != point]
        return first_parting(pair.before, source, old, new, {*pair.untouched, *held}, slack)
