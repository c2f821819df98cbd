"""--tosa-optimize: a list of named stages, on one reading of the IR."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from tosa_ir.bindings import Operation
from tosa_ir.errors import TosaError
from tosa_ir.graph import Graph, editing
from tosa_passes.driver.stages import Stage, run_stage
from tosa_passes.rewrite import Rule
from tosa_passes.rewrite.rules_pass import PassWithRules, names_in, skip_option
from tosa_passes.rules.catalogue import SIMPLIFY, proposals
from tosa_passes.targets.target import Target
from tosa_passes.transforms.infer_shapes import infer_shapes
from tosa_passes.transforms.layout import Chooser, LayoutOptions, LayoutReport
from tosa_passes.transforms.simplify import (
    MERGE_EQUAL_CONSTANTS,
    described,
    rules_option,
    run_stages,
    simplify_stages,
)


def _infer_shapes(graph: Graph) -> None:
    infer_shapes(graph, casts=False, fold_shapes=True)


def _infer_again(graph: Graph) -> None:
    """A value that kept a vague type for the sake of one user may now have other users."""
    types = {value.maybe_type for node in graph.nodes() for value in node.outputs}
    if any(type is not None and type.static_shape is None for type in types):
        _infer_shapes(graph)


INFER_SHAPES = Stage("infer-shapes", "Refine the types, and fold shape arithmetic.", _infer_shapes)


def _layout(chooser: Chooser) -> Stage:
    return Stage("layout", "Choose the order of each op's dimensions.", chooser.choose, max_runs=4)


def _stages(rules: Sequence[Rule], exact: bool, chooser: Chooser) -> list[Stage]:
    return [INFER_SHAPES._replace(run=_infer_again), *simplify_stages(rules, exact), _layout(chooser)]


def bytes_in(text: str) -> int:
    if not (found := re.fullmatch(r"(\d{1,18})(|KiB|MiB)", text)):
        raise ValueError("a size, such as 524288, 512KiB or 2MiB")
    return int(found[1]) * {"": 1, "KiB": 2**10, "MiB": 2**20}[found[2]]


def _limit_in(text: str) -> int | str:
    try:
        return text if text == "least" else bytes_in(text)
    except ValueError as error:
        raise ValueError(f"least, or {error}") from None


_VELA_OPTIONS = "system_config", "memory_mode", "vela_config", "optimise", "arena_cache_size", "vela_flags"
_TARGET_OPTIONS = *_VELA_OPTIONS, "max_sram", "trials", "fit_sram", "max_dram", "run_result"


@dataclass(frozen=True)
class Optimize(LayoutOptions, PassWithRules):
    """Infer shapes, simplify, and choose layouts. With a target, keep only what it prices lower."""

    name = "tosa-optimize"

    skip: Sequence[str] = skip_option()
    rules: Sequence[Rule] = rules_option()
    target: str | Target = field(
        default="",
        metadata={"help": "an NPU such as ethos-u85-256, another back end, or FILE.py", "parse": str},
    )
    system_config: str = field(default="", metadata={"help": "Vela's system; by default ExecuTorch's"})
    memory_mode: str = field(default="", metadata={"help": "Vela's memory mode; by default ExecuTorch's"})
    vela_config: str = field(default="", metadata={"help": "the .ini file that defines those two"})
    max_sram: int = field(
        default=0, metadata={"help": "SRAM may grow up to this size, such as 512KiB", "parse": bytes_in}
    )
    trials: int = field(default=40, metadata={"help": "the most modules that the target is asked to price"})
    optimise: Literal["size", "performance"] | None = field(
        default=None, metadata={"help": "what Vela aims at: size, or by default performance"}
    )
    arena_cache_size: int = field(
        default=0, metadata={"help": "the SRAM that Vela is given, such as 512KiB", "parse": bytes_in}
    )
    vela_flags: str = field(default="", metadata={"help": "any other flags for Vela"})
    fit_sram: int | Literal["least"] | None = field(
        default=None, metadata={"help": "the result must fit in this size; or least", "parse": _limit_in}
    )
    max_dram: int = field(
        default=0, metadata={"help": "an arena in DRAM may grow up to this size", "parse": bytes_in}
    )
    run_result: bool = field(
        default=True, metadata={"help": "run the result on the target, and compare it with the interpreter"}
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.trials < 1:
            raise TosaError(f"option 'trials' of '{self.name}' must be at least 1, not {self.trials}")
        for key, option in self.options().items():
            if (
                option.name in _TARGET_OPTIONS
                and not self.target
                and getattr(self, option.name) != option.default
            ):
                raise TosaError(f"option '{key}' of '{self.name}' needs a target")

    @classmethod
    def parts(cls) -> dict[str, str]:
        from tosa_passes.rules.cures import CURES
        from tosa_passes.rules.fitting import SUMMARIES

        proposed = {rule.name: f"With a target: {rule.summary}" for rule in proposals()}
        proposed |= {rule.name: f"With a target, as a cure: {rule.summary}" for rule in CURES}
        proposed |= {name: f"With fit-sram: {summary}" for name, summary in SUMMARIES.items()}
        return described(_stages((), False, Chooser(LayoutOptions())), SIMPLIFY) | proposed

    def run(self, op: Operation) -> LayoutReport:
        skip, chooser = frozenset(names_in(self.skip)), Chooser(self)
        if self.target:
            return self._run_for_target(op, skip)
        rules = [rule for rule in (*self.rules, *SIMPLIFY) if rule.name not in skip]
        with editing(op) as graph:
            # First, so that the report's counts before and after know the same sizes.
            if INFER_SHAPES.name not in skip:
                run_stage(graph, INFER_SHAPES)
            chooser.count_before(graph)
            run_stages(graph, _stages(rules, self.exact, chooser), skip)
            return chooser.report(graph)

    def found_target(self) -> Target:
        # Most runs have no target, and need not wait for these imports.
        from tosa_passes.targets.lookup import find_target

        return find_target(self.target, **{name: getattr(self, name) for name in _VELA_OPTIONS})

    def curing_rules(self) -> list[Rule]:
        """The rules that are tried on an op which the target refuses, in that order."""
        from tosa_passes.rules.cures import CURES

        skip = names_in(self.skip)
        rules = *self.rules, *CURES, *proposals(), *(() if "simplify" in skip else SIMPLIFY)
        return [rule for rule in rules if rule.name not in skip]

    def _run_for_target(self, op: Operation, skip: frozenset[str]) -> LayoutReport:
        from tosa_passes.rewrite.meanings import meanings_of
        from tosa_passes.rules.cures.tables import tables_of_bytes  # a cure that may also be faster
        from tosa_passes.targets.trials import Gate, Proposals
        from tosa_passes.targets.tuning import Tuning, Wishes

        target = self.found_target()
        exact = self.exact or not target.allows_inexact
        layouts = LayoutOptions(self.io, self.swap_matmul, exact, self.time_limit)
        simplifying = [rule for rule in SIMPLIFY if rule.name not in skip]
        stages = [*_stages(simplifying, exact, Chooser(layouts)), MERGE_EQUAL_CONSTANTS]
        free = _layout(Chooser(dataclasses.replace(layouts, io="free")))
        proposed = Proposals(
            [stage for stage in stages if stage.name not in skip],
            [rule for rule in (*self.rules, *proposals(), tables_of_bytes) if rule.name not in skip],
            [] if "simplify" in skip else simplifying,
            self.curing_rules(),
            None if self.io == "free" or free.name in skip else free,
        )
        counter = Chooser(self, "not proved: the target's cost has decided, and not the bytes moved")
        counter.count_before(Graph(op))
        wishes = Wishes(self.trials, self.max_sram, self.max_dram, self.fit_sram, self.run_result)
        gate = Gate(target, self.exact, set(skip), meanings_of([self, target]))
        found = Tuning(gate, proposed, wishes).run(op)
        return dataclasses.replace(counter.report(Graph(op)), target=found)
