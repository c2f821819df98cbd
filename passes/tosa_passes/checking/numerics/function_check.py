"""The check of one function: which trials it gets, and what they add up to."""

from __future__ import annotations

import math
from collections.abc import Iterator

from tosa_ir.errors import TosaError, position_of
from tosa_ir.graph import Node
from tosa_ir.interpreter import CannotRunError
from tosa_ir.interpreter.inputs import Attempt, Guess, try_inputs
from tosa_ir.interpreter.op import GatherIndexError
from tosa_ir.types import Array
from tosa_passes.checking.numerics.findings import Changed, NotChecked
from tosa_passes.checking.numerics.judging.coverage import Coverage, untried_change
from tosa_passes.checking.numerics.judging.difference import Agreement
from tosa_passes.checking.numerics.judging.excuses import has_same_bits, is_too_much
from tosa_passes.checking.numerics.judging.judge import Judge, Void
from tosa_passes.checking.numerics.pairing.layers import Survey
from tosa_passes.checking.numerics.pairing.program import Program, Version
from tosa_passes.checking.numerics.pairing.twins import NO_TWINS, find_twins
from tosa_passes.checking.numerics.running.pair import Pair
from tosa_passes.checking.numerics.running.run import Point, Undefined, Watch
from tosa_passes.checking.numerics.running.trials import (
    LARGE,
    SMALL,
    Stimuli,
    Stimulus,
    scale_past_changed_bounds,
)

# A function that computes fewer elements than this has few for a fault to show in, and costs little to run.
_CHEAP_ELEMENTS = 2**17
# A cheap function gets this many further trials; and up to the second number while a change is untried.
_FURTHER, _MOST_IF_CHEAP, _MOST = 4, 32, 4
# A large scale at which the original overflows gives way to its square root, down to this.
_LEAST_LARGE = 4


class FunctionCheck:
    """After `run`, `called` holds the functions that it ran."""

    def __init__(
        self, path: str, before: Version, after: Version, given: list[Array] | None, seed: int
    ) -> None:
        self._path, self._versions, self._given, self._seed = path, (before, after), given, seed
        self._agreed: dict[Point, list[Agreement]] = {}
        self._undefined = Undefined(), Undefined()
        self._elements = 0
        self.called: set[Node] = set()

    @property
    def undefined(self) -> dict[Node, str]:
        """The ops of the later version that did something undefined on the first trial."""
        return self._undefined[1].found

    def run(self) -> str:
        """How well the two versions agree; or raise `Changed` or `NotChecked`."""
        if self._path not in self._versions[1].functions:
            raise Changed("the function is gone")
        pair = self._pair = Pair(*(Program(version, self._path) for version in self._versions))
        self._trials = Stimuli(pair.before, pair.shapes, pair.narrowed, self._seed)
        self._coverage = Coverage(pair.before), Coverage(pair.after)
        self._guess, survey = self._find_inputs()
        self._twins = NO_TWINS
        if survey.layers and not pair.is_same and (later := self._survey_after()):
            self._twins = find_twins(survey, later)
        try:
            for trial in self._each_trial():
                self._compare(trial)
        except Changed:
            if pair.lost_opaque is None:
                raise
            reason = f"the pipeline replaced this '{pair.lost_opaque.name}', which has no kernel"
            raise NotChecked(reason, position_of(pair.lost_opaque.location)) from None
        ran = self._coverage[0].ran
        self.called = {function for function in pair.before.functions if function.blocks[0].last in ran}
        return self._verdict()

    def _first_trial(self, guess: Guess) -> Stimulus:
        return self._trials.first(guess) if self._given is None else self._trials.given(self._given)

    def _find_inputs(self) -> tuple[Guess, Survey]:
        """Inputs on which the original runs, and its layers as they were on them."""
        before, surveys = self._pair.before, dict[Guess, Survey]()

        def attempt(guess: Guess) -> Attempt:
            trial, surveys[guess], self._elements = self._first_trial(guess), Survey(before), 0
            probe = self._pair.probe(before, trial, watches=[surveys[guess], self._count])
            return try_inputs(before.interpreter, before.function, trial.inputs, probe)

        def search(wraps_indices: bool) -> tuple[Guess, Attempt]:
            for version in self._versions:
                version.interpreter.wraps_indices = wraps_indices
            if self._given is None:
                return self._trials.source.search(attempt)
            guess = Guess(tuple(array.shape for array in self._given))
            return guess, attempt(guess)

        try:
            guess, best = search(wraps_indices=False)
            # A model that was filled with random weights has random tables of indices too.
            if isinstance(best.error, GatherIndexError) and self._given is None:
                guess, best = search(wraps_indices=True)
            if best.error:
                raise best.error
        except CannotRunError as error:
            raise NotChecked(error.message, error.position) from None
        except TosaError as error:
            raise NotChecked(f"it fails before the pipeline: {error.message}", error.position) from None
        return guess, surveys[guess]

    def _count(self, node: Node, operands: list[Array], results: list[Array]) -> None:
        for array in results:
            self._elements += array.size

    def _survey_after(self) -> Survey | None:
        survey = Survey(self._pair.after)
        try:
            self._pair.run(self._pair.after, self._first_trial(self._guess), watches=[survey])
        except TosaError:  # The first comparison will meet it too, and report it.
            return None
        return survey

    def _each_trial(self) -> Iterator[Stimulus]:
        pair, trials, guess = self._pair, self._trials, self._guess
        yield (first := self._first_trial(guess))
        if pair.is_same:
            return
        if pair.has_small_floats:
            yield first._replace(name="with each op rounded to its own type", wide=False)
        if trials.reads_state:
            yield Stimulus("with other values in the variables", first.inputs, trials.state(guess, 1))
        is_cheap, further = self._elements < _CHEAP_ELEMENTS, 0
        if self._given is None and (pair.before.arguments or trials.reads_state):
            scales = LARGE, SMALL, scale_past_changed_bounds(pair.before, pair.after)
            yield from (trials.scaled(guess, scale) for scale in scales if scale)
            yield from trials.other_sizes(guess, is_cheap)
            further = _FURTHER if is_cheap else 0
        for count in range(_MOST_IF_CHEAP if is_cheap else _MOST):
            if count >= further and not untried_change(*self._coverage, pair.narrowed):
                break
            yield trials.further(guess, count)

    def _compare(self, trial: Stimulus) -> None:
        pair, twins = self._pair, self._twins if trial.has_usual_sizes else NO_TWINS
        seen = [Coverage(pair.before), Coverage(pair.after)]
        watches: dict[Program, list[Watch]] = {pair.before: [seen[0]], pair.after: [seen[1]]}
        if trial.is_ordinary and trial.wide:
            for side, undefined in zip(watches.values(), self._undefined):
                side.append(undefined)
        judge = Judge(pair, twins, trial, self._seed)
        try:
            judge.run(watches)
        except Void:
            return
        except Changed:
            is_first = trial.is_ordinary and trial.wide
            if not is_first and is_too_much(pair, judge, pair.arithmetic(trial), self._undefined[0].found):
                if trial.scale > _LEAST_LARGE:
                    self._compare(self._trials.scaled(self._guess, math.sqrt(trial.scale)))
                return
            # A rewrite may count on a rounding, as one does that moves a clamp across a cast.
            narrow = Judge(pair, twins, trial._replace(wide=False), self._seed)
            if trial.wide and pair.has_small_floats and has_same_bits(pair, narrow):
                return
            raise
        self._twins = self._twins.without(judge.let_go)
        for coverage, part, ran in zip(self._coverage, seen, judge.ran.values()):
            coverage.take_in(part, ran)
        for point, agreement in judge.agreed.items():
            self._agreed.setdefault(point, []).append(agreement)

    def _verdict(self) -> str:
        results = {point: agreed for point, agreed in self._agreed.items() if isinstance(point, str)}
        if not results:
            raise NotChecked("it has no results")
        if untried := untried_change(*self._coverage, self._pair.narrowed):
            raise untried
        for point, agreed in results.items():
            doubts = [agreement.doubt for agreement in agreed if agreement.doubt]
            if doubts and not any(agreement.is_telling for agreement in agreed):
                source = self._pair.sources.get(point)
                position = position_of(source.producer.location) if source and source.producer else None
                raise NotChecked(doubts[0].format(point), position)
        # From the first trial that had any error, which is that on ordinary inputs unless it had none.
        firsts = [
            next((one.worst for one in agreed if one.worst.error), agreed[0].worst)
            for agreed in self._agreed.values()
        ]
        remarks = [str(max(firsts, key=lambda comparison: comparison.share))]
        if count := len(self._twins.before):
            remarks.append(f"{count} layer{'s' * (count > 1)} compared too")
        if not_finite := sum(agreed[0].not_finite for agreed in results.values()):
            remarks.append(f"{not_finite} values are NaN or infinite both times")
        if self._pair.opaque:
            remarks.append("ops with no kernel were taken to give equal results on equal operands")
        if self._pair.before.interpreter.wraps_indices:
            remarks.append(
                "a gather's indices are out of range before the pipeline, and were wrapped both times"
            )
        return "; ".join(remarks)
