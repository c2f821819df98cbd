"""What a check of the numerics finds."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from tosa_ir.errors import Diagnostic, Position, TosaError
from tosa_ir.graph import Node


class Changed(Exception):
    """The later function is not the same, and the message says how.

    `locate` finds the op of the original at which the two first part, which takes another run of both.
    """

    def __init__(self, how: str, locate: Callable[[], Node | None] = lambda: None) -> None:
        super().__init__(how)
        self.locate = locate


class NotChecked(Exception):
    """The check cannot vouch for a function."""

    def __init__(self, reason: str, position: Position | None = None) -> None:
        super().__init__(reason)
        self.position = position


class NumericsError(TosaError):
    """A pipeline changed what a function computes.

    `pass_name` is the first pass that did. `rule_name` is the rule or stage inside it, if it has any.
    """

    def __init__(
        self, pass_name: str, message: str, where: Position | None, rule_name: str | None = None
    ) -> None:
        super().__init__(message, where)
        self.pass_name, self.rule_name = pass_name, rule_name


@dataclass(frozen=True)
class Verdict:
    """On one function. `detail` is the worst error if it was checked, and otherwise the reason."""

    function: str
    checked: bool
    detail: str
    position: Position | None

    def __str__(self) -> str:
        if self.checked:
            return f"numerics of '{self.function}' passed: {self.detail}"
        message = f"numerics of '{self.function}' not checked: {self.detail}"
        return str(Diagnostic("warning", self.position, message))


@dataclass(frozen=True)
class NumericsReport:
    """`warnings` are about the ops that did something to which TOSA gives no result."""

    verdicts: tuple[Verdict, ...]
    warnings: tuple[Diagnostic, ...] = ()

    @property
    def passed(self) -> bool:
        """Whether there are functions, and every one was checked."""
        return bool(self.verdicts) and all(verdict.checked for verdict in self.verdicts)

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        lines = [*self.warnings, *self.verdicts] or ["warning: numerics not checked: there is no function"]
        return "\n".join(map(str, lines))
