"""--tosa-simplify: folding, merging and our rules, until none changes anything."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from tosa_ir.bindings import Operation
from tosa_ir.errors import TosaError
from tosa_ir.graph import Graph, editing
from tosa_passes.driver.stages import Stage, run_stage, run_until_settled
from tosa_passes.rewrite import Rule, apply_rules
from tosa_passes.rewrite.rules_pass import (
    PassWithRules,
    RulesPass,
    checked_names,
    exact_option,
    names_in,
    names_option,
    skip_option,
)
from tosa_passes.rules.catalogue import SIMPLIFY, all_rules
from tosa_passes.transforms.fold_constants import FOLD_CONSTANTS
from tosa_passes.transforms.merging import merge_equal_constants, merge_equal_ops

MERGE_EQUAL_OPS = Stage("merge-equal-ops", "Compute equal ops once.", merge_equal_ops)
# This runs last, and once: a weight that two ops share can no longer be changed for one of them.
MERGE_EQUAL_CONSTANTS = Stage("merge-equal-constants", "Store equal constants once.", merge_equal_constants)


def simplify_stages(rules: Sequence[Rule], exact: bool) -> list[Stage]:
    simplify = functools.partial(apply_rules, rules=rules, exact=exact)
    return [FOLD_CONSTANTS, MERGE_EQUAL_OPS, Stage("simplify", "Apply the rules.", simplify, has_rules=True)]


def run_stages(graph: Graph, stages: Sequence[Stage], skip: frozenset[str]) -> None:
    run_until_settled(graph, [stage for stage in stages if stage.name not in skip])
    if MERGE_EQUAL_CONSTANTS.name not in skip:
        run_stage(graph, MERGE_EQUAL_CONSTANTS)


def described(stages: Sequence[Stage], rules: Iterable[Rule]) -> dict[str, str]:
    parts: list[Stage | Rule] = [*stages, MERGE_EQUAL_CONSTANTS, *rules]
    return {part.name: part.summary for part in parts}


def rules_in(text: str) -> tuple[Rule, ...]:
    """The rules of plug-in files, or of installed passes that are made of rules."""
    from tosa_passes.driver.registry import PassTable

    table, found = PassTable(), list[Rule]()
    for name in filter(None, text.strip("{}").split(",")):
        passes = [table[name]] if name in table else table.load_plugin(name)
        rules = [rule for each in passes if issubclass(each, RulesPass) for rule in each.rules]
        if not rules:
            raise TosaError(f"'{name}' has no rules")
        found += rules
    return tuple(found)


def rules_option() -> Sequence[Rule]:
    return field(default=(), metadata={"help": "rules of your own, as FILE.py,FILE.py", "parse": rules_in})


@dataclass(frozen=True)
class Simplify(PassWithRules):
    """Fold constants, merge equal ops, and apply the rules that make a graph cheaper on any back end."""

    name = "tosa-simplify"

    exact: bool = exact_option()
    skip: Sequence[str] = skip_option()
    only: Sequence[str] = names_option("apply these rules and nothing else, as NAME,NAME")
    rules: Sequence[Rule] = rules_option()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.only:
            checked_names(self.only, self._known(), self.name)

    def _known(self) -> dict[str, Rule]:
        return all_rules() | {rule.name: rule for rule in self.rules}

    def own_parts(self) -> dict[str, str]:
        rules = self._known().values() if self.only else self.rules
        return self.parts() | {rule.name: rule.summary for rule in rules}

    @classmethod
    def parts(cls) -> dict[str, str]:
        return described(simplify_stages((), exact=False), SIMPLIFY)

    def run(self, op: Operation) -> None:
        skip = frozenset(names_in(self.skip))
        with editing(op) as graph:
            if self.only:
                known = self._known()
                apply_rules(
                    graph, [known[name] for name in names_in(self.only) if name not in skip], exact=self.exact
                )
            else:
                rules = [rule for rule in (*self.rules, *SIMPLIFY) if rule.name not in skip]
                run_stages(graph, simplify_stages(rules, self.exact), skip)
