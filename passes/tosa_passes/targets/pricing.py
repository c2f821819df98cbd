"""The target's prices for trials, of which there are only so many."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable, Iterable, Iterator

from tosa_ir.bindings import Module
from tosa_ir.errors import TosaError
from tosa_passes.targets.target import Price, Target
from tosa_passes.targets.trials import Answer, Gate, Trial, lacked_in, mark_of

# Below this many ops, constants included, a trial's time hardly depends on them.
_FEW_OPS = 2000


class Pricing:
    """Asks the target, at most `limit` times.

    A trial with several times the input's ops takes that much longer, and so takes that many from `left`.
    """

    def __init__(self, gate: Gate, limit: int, progress: Callable[[str], None]) -> None:
        self.gate, self.target, self.dropped = gate, gate.target, gate.dropped
        self.limit, self.used, self._progress = limit, 0, progress
        self.ran_out = False  # whether anything was left untried for lack of trials
        self.best: Price | None = None  # so far, for the progress line
        self._first: Price | None = None
        self._spent, self._reserved, self._usual_ops = 0.0, 0, 0

    @property
    def left(self) -> int:
        return max(self.limit - math.ceil(self._spent) - self._reserved, 0)

    def has_trials(self) -> bool:
        """Asked when there is something to try."""
        self.ran_out |= not self.left
        return self.left > 0

    @contextlib.contextmanager
    def at_most(self, trials: int) -> Iterator[None]:
        """In this block, the other trials that are left are kept for later."""
        reserved = self._reserved
        self._reserved += max(self.left - trials, 0)
        try:
            yield
        finally:
            self._reserved = reserved

    def show(self, doing: str) -> None:
        best = ""
        if self.best and self._first and self._first.cost:
            best = f", best {self.best.cost / self._first.cost - 1:+.1%}"
            best += f" in {self.best.sram / 1024:,.0f} KiB" * bool(self.best.sram)
        self._progress(f"trial {self.used} of {self.limit}{best}: {doing}")

    def ask(
        self, trials: Iterable[tuple[str, Trial]], variant: Target | None = None
    ) -> list[tuple[Trial, Answer]]:
        """Each trial comes with what it tries. Those past the limit get no answer."""
        asked: list[tuple[Trial, TosaError | None]] = []

        def modules() -> Iterator[Module]:
            for doing, trial in trials:
                if self.used == self.limit:
                    self.ran_out = True
                    return
                trial.graph.store_constants()
                asked.append((trial, self._refusal_of(trial)))
                if not asked[-1][1]:
                    count = len(trial.graph.nodes())
                    self._usual_ops = self._usual_ops or max(count, _FEW_OPS)
                    self.used += 1
                    self._spent += max(count / self._usual_ops, 1)
                    self.show(doing)
                    yield trial.module

        answers = list((variant or self.target).price_all(unread := modules()))
        if len(answers) != sum(not lack for _, lack in asked) or next(unread, None) is not None:
            raise TosaError(f"the target {self.target.name} must give one answer for each module")
        for answer in answers:
            if isinstance(answer, Price) and 0 <= answer.cost < math.inf:
                self._first = self._first or answer
            elif not isinstance(answer, TosaError):
                wanted = "a tosa_passes.Price whose cost is finite and not negative"
                raise TosaError(f"the target {self.target.name} must give {wanted}, not {answer!r}")
        return [(trial, lack or answers.pop(0)) for trial, lack in asked]

    def _refusal_of(self, trial: Trial) -> TosaError | None:
        """One that takes no trial to find."""
        if self.gate.needed and not self.gate.needed <= set(map(mark_of, trial.graph.nodes())):
            return TosaError("it undoes a cure")
        lacked = {} if self.target.lacks_is_a_guess else lacked_in(trial.graph, self.target)
        return next((TosaError(f"'{op.name}': {why}", op.location) for op, why in lacked.items()), None)
