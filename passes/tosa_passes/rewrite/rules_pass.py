"""A list of rules as a pass, and the options that choose among rules."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from tosa_ir.bindings import Operation
from tosa_ir.errors import TosaError
from tosa_ir.graph import editing
from tosa_passes.driver.base import Pass
from tosa_passes.driver.spelling import suggestion
from tosa_passes.rewrite.rule import Rule
from tosa_passes.rewrite.worklist import apply_rules


def names_in(given: str | Iterable[str]) -> tuple[str, ...]:
    """Names of rules and stages, from a list or from text with commas. An underscore counts as a hyphen."""
    words = given.strip("{}").split(",") if isinstance(given, str) else given
    return tuple(word.strip().replace("_", "-") for word in words if word.strip())


def names_option(help: str) -> Any:
    return field(default=(), metadata={"help": help, "parse": names_in})


def checked_names(given: str | Iterable[str], known: Iterable[str], pass_name: str) -> frozenset[str]:
    names, known = names_in(given), list(known)
    for name in names:
        if name not in known:
            advice = suggestion(name, known) or "; --list-passes lists them"
            raise TosaError(f"'{pass_name}' has no rule or stage '{name}'{advice}")
    return frozenset(names)


def exact_option() -> Any:
    return field(default=False, metadata={"help": "skip whatever could change a float's bits"})


def skip_option() -> Any:
    return names_option("rules and stages to turn off, as NAME,NAME")


class PassWithRules(Pass):
    """The base of a pass that has `skip` and `rules`. Each declares them itself, as their order is public."""

    skip: Sequence[str]
    rules: Sequence[Rule]

    def __post_init__(self) -> None:
        if self.skip:  # Listing the parts can take imports.
            checked_names(self.skip, self.own_parts(), self.name)

    def own_parts(self) -> dict[str, str]:
        return self.parts() | {rule.name: rule.summary for rule in self.rules}


@dataclass(frozen=True)
class RulesPass(PassWithRules):
    rules: ClassVar[Sequence[Rule]]  # type: ignore[misc]

    exact: bool = exact_option()
    skip: Sequence[str] = names_option("rules to turn off, as NAME,NAME")

    @classmethod
    def parts(cls) -> dict[str, str]:
        return {rule.name: rule.summary for rule in cls.rules}

    def run(self, op: Operation) -> None:
        with editing(op) as graph:
            apply_rules(
                graph, [rule for rule in self.rules if rule.name not in names_in(self.skip)], exact=self.exact
            )


def rules_pass(name: str, rules: Iterable[Rule]) -> type[RulesPass]:
    """The class of a pass that applies these rules until none fires, trying them in this order."""
    listed = tuple(rules)
    if wrong := [found for found in listed if not isinstance(found, Rule)]:
        raise TypeError(f"rules_pass takes functions under @rule(...), not {wrong[0]!r}")
    members = {
        "name": name,
        "rules": listed,
        "__doc__": "Apply these rules until none fires.",
        "__module__": sys._getframe(1).f_globals.get("__name__"),
    }
    return type(name.title().replace("-", ""), (RulesPass,), members)
