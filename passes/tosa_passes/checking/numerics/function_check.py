"""The check of one function: which trials it gets, and what they add up to."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterable, Iterator

from tosa_ir.bindings import Operation
from tosa_ir.errors import TosaError, position_of
from tosa_ir.graph import Node
from tosa_ir.interpreter import CannotRunError
from tosa_ir.interpreter.inputs import Attempt, Guess, try_inputs
from tosa_ir.interpreter.op import GatherIndexError
from tosa_ir.types import Array
from tosa_passes.checking.numerics.judging.coverage import Coverage, untried_change
from tosa_passes.checking.numerics.judging.difference import Agreement
from tosa_passes.checking.numerics.judging.judge import Judge, Void
from tosa_passes.checking.numerics.pairing.layers import Survey, Twins, find_twins
from tosa_passes.checking.numerics.pairing.pair import Pair
from tosa_passes.checking.numerics.pairing.program import Program, Version
from tosa_passes.checking.numerics.report import Changed, NotChecked
from tosa_passes.checking.numerics.running.rare import RareValues
from tosa_passes.checking.numerics.running.run import Cuts, Point, Run
from tosa_passes.checking.numerics.running.trials import Stimuli, Stimulus, scales_for

# A function that computes fewer elements than this has few for a fault to show in, and costs little to run.
_CHEAP_ELEMENTS = 2**17
# A cheap function gets this many further trials; and up to the second number while a change is untried.
_FURTHER, _MOST_IF_CHEAP, _MOST = 4, 32, 4
# A large scale at which the original overflows gives way to its square root, down to this.
_LEAST_LARGE = 4


class FunctionCheck:
    """After `run`, `called` holds what it ran, and `undefined` the warnings of its first trial."""

    def __init__(self, path: str, before: Version, given: list[Array] | None, seed: int) -> None:
        self._path, self._before, self._given, self._seed = path, before, given, seed
        self._failed: Stimulus | None = None
        self._let_go, self._known = set[int](), dict[Node, str]()
        self.called, self.undefined = set[Node](), dict[Node, str]()

    def run(self, after: Version) -> str:
        """How well the two versions agree; or raise `Changed` or `NotChecked`."""
        self._pair_with(Program(self._before, self._path), after)
        self._trials = Stimuli(self._pair, self._seed)
        self._guess, self._survey = self._find_inputs()
        self._compare_on(self._each_trial())
        ran = self._coverage[0].ran
        self.called = {function for function in self._pair.before.functions if function.blocks[0].last in ran}
        return self._verdict()

    def rerun(self, op: Operation) -> None:
        """Check another version, on the one trial that showed the fault if any did."""
        after = Version(op, self._before.meanings)
        if self._failed is None:
            self.run(after)
        else:
            self._pair_with(self._pair.before, after)
            self._compare_on([self._failed])

    def _pair_with(self, before: Program, after: Version) -> None:
        if self._path not in after.functions:
            raise Changed("the function is gone")
        pair = self._pair = Pair(before, Program(after, self._path))
        self._coverage = Coverage(pair.before, pair.narrowed), Coverage(pair.after, pair.narrowed)
        self._agreed, self._doubts = dict[Point, list[Agreement]](), list[NotChecked]()

    def _compare_on(self, trials: Iterable[Stimulus]) -> None:
        pair, later, self._twins = self._pair, Survey(self._pair.after), Twins()
        pair.after.interpreter.wraps_indices = pair.before.interpreter.wraps_indices
        if self._survey.layers and not pair.is_same:
            with contextlib.suppress(TosaError):  # The first comparison will meet it too, and report it.
                Run(pair, pair.after, self._first_trial(self._guess), Cuts(), later).outputs()
                self._twins = find_twins(self._survey, later).without(self._let_go)
        try:
            for trial in trials:
                self._compare(trial)
        except Changed:
            if pair.lost_opaque is None:
                raise
            reason = f"the pipeline replaced this '{pair.lost_opaque.name}', which has no kernel"
            raise NotChecked(reason, position_of(pair.lost_opaque.location)) from None

    def _first_trial(self, guess: Guess) -> Stimulus:
        return self._trials.first(guess) if self._given is None else self._trials.given(self._given)

    def _find_inputs(self) -> tuple[Guess, Survey]:
        """Inputs on which the original runs, and its layers as they were on them."""
        before, surveys = self._pair.before, dict[Guess, Survey]()

        def attempt(guess: Guess) -> Attempt:
            trial, surveys[guess] = self._first_trial(guess), Survey(before)
            probe = Run(self._pair, before, trial, Cuts(), surveys[guess])
            return try_inputs(before.interpreter, before.function, trial.inputs, probe)

        def search(wraps_indices: bool) -> tuple[Guess, Attempt]:
            before.interpreter.wraps_indices = wraps_indices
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
        except TosaError as error:
            prefix = "" if isinstance(error, CannotRunError) else "it fails before the pipeline: "
            raise NotChecked(prefix + error.message, error.position) from None
        return guess, surveys[guess]

    def _each_trial(self) -> Iterator[Stimulus]:
        pair, trials, guess = self._pair, self._trials, self._guess
        yield (first := self._first_trial(guess))
        if pair.is_same:
            return
        if pair.has_small_floats:
            yield first._replace(name="with each op rounded to its own type", wide=False)
        if trials.reads_state:
            yield Stimulus("with other values in the variables", first.inputs, trials.state(guess, 1))
        is_cheap, further = sum(map(math.prod, self._survey.shapes.values())) < _CHEAP_ELEMENTS, 0
        if self._given is None and (pair.before.arguments or trials.reads_state):
            yield from (trials.scaled(guess, scale) for scale in scales_for(pair, is_cheap))
            yield from trials.other_sizes(guess, is_cheap)
            yield from RareValues(pair, self._twins, first, trials.free, self._seed).trials(is_cheap)
            further = _FURTHER if is_cheap else 0
        for count in range(_MOST_IF_CHEAP if is_cheap else _MOST):
            if count >= further and not untried_change(*self._coverage):
                break
            yield trials.further(guess, count)

    def _compare(self, trial: Stimulus) -> None:
        pair, twins = self._pair, self._twins if trial.has_usual_sizes else Twins()
        judge = Judge(pair, twins, trial, self._seed)
        try:
            judge.run()
        except Void:
            return
        except Changed as change:
            if self._is_excused(trial, judge, twins, change):
                return
            self._failed = trial
            raise
        if trial.is_first:
            self._known, self.undefined = (probe.undefined for probe in judge.probes.values())
        for node in judge.hidden:
            reason = f"this '{node.name}' gives other values, which what follows hid on the inputs tried"
            self._doubts.append(NotChecked(reason, position_of(node.location)))
        self._let_go |= set() if self._failed else judge.let_go
        self._twins = self._twins.without(judge.let_go)
        for coverage, part in zip(self._coverage, judge.coverage.values()):
            coverage.take_in(part)
        for point, agreement in judge.agreed.items():
            self._agreed.setdefault(point, []).append(agreement)

    def _is_excused(self, trial: Stimulus, judge: Judge, twins: Twins, change: Changed) -> bool:
        pair, must_hold = self._pair, trial.is_first or (trial.is_ordinary and judge.overflows)
        if not must_hold and judge.is_too_much(self._known):
            # A pipeline that narrows floats on purpose gives up their range.
            if judge.overflows and not any(element.kind == "f" for element in pair.narrowed):
                self._doubts.append(NotChecked(f"the original overflows too, but {change}"))
            if trial.scale > _LEAST_LARGE:
                self._compare(self._trials.scaled(self._guess, math.sqrt(trial.scale)))
            return True
        # A rewrite may count on a rounding, as one does that moves a clamp across a cast.
        narrow = Judge(pair, twins, trial._replace(wide=False), self._seed)
        return trial.wide and pair.has_small_floats and narrow.has_same_bits()

    def _verdict(self) -> str:
        results = {point: agreed for point, agreed in self._agreed.items() if isinstance(point, str)}
        if not results:
            raise NotChecked("it has no results")
        if doubt := untried_change(*self._coverage) or next(iter(self._doubts), None):
            raise doubt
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
        if count := sum(not layer.is_sums for layer in self._twins.before.values()):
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
