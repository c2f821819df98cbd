"""--tosa-legalize: from any export to TOSA 1.0, or to a list of what stands in the way."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import dataclass

from tosa_ir import diagnostics
from tosa_ir.bindings import MlirType, Operation
from tosa_ir.graph import Graph, editing
from tosa_ir.graph.functions import function_type, name_of
from tosa_passes.driver.stages import Stage, run_stage, run_until_settled
from tosa_passes.rewrite import Rule, apply_rules
from tosa_passes.rewrite.rules_pass import PassWithRules, names_in, skip_option
from tosa_passes.rules import idle, legal
from tosa_passes.transforms.fold_constants import FOLD_CONSTANTS
from tosa_passes.transforms.infer_shapes import infer_shapes
from tosa_passes.transforms.legalize.inlining import inline_calls
from tosa_passes.transforms.legalize.narrowing import narrow_types
from tosa_passes.transforms.legalize.obstacles import refuse_what_is_left, warn_of_indices
from tosa_passes.transforms.simplify import rules_option

_INTO_TOSA = (*legal.INTO_TOSA, idle.idle_copy)
_RULES = (idle.idle_copy, *legal.RULES)
_INFER_SHAPES = Stage(
    "infer-shapes",
    "Refine the types, those of results too, and fold shape arithmetic.",
    functools.partial(infer_shapes, casts=False, boundaries=True, fold_shapes=True),
)
_NARROW_TYPES = Stage("narrow-types", "Make f64 f32, i64 i32, and other integers signless.", narrow_types)


def _applying(name: str, summary: str, rules: Sequence[Rule], skip: Sequence[str]) -> Stage:
    chosen = [rule for rule in rules if rule.name not in skip]
    return Stage(name, summary, functools.partial(apply_rules, rules=chosen), has_rules=True)


def _stages(skip: Sequence[str], own: Sequence[Rule] = ()) -> tuple[list[Stage], list[Stage]]:
    """Those that see the model's own types, so that constants are folded in them, and those after."""
    before = [
        _applying("into-tosa", "Replace the ops of other dialects.", [*own, *_INTO_TOSA], skip),
        _INFER_SHAPES,
        FOLD_CONSTANTS,
    ]
    return before, [
        _NARROW_TYPES,
        _applying("legal-ops", "Replace the ops that TOSA 1.0 lacks.", [*own, *_RULES], skip),
    ]


@dataclass(frozen=True)
class Legalize(PassWithRules):
    """Inline calls, narrow f64 and i64, and replace the ops that TOSA 1.0 lacks."""

    name = "tosa-legalize"

    skip: Sequence[str] = skip_option()
    rules: Sequence[Rule] = rules_option()

    @classmethod
    def parts(cls) -> dict[str, str]:
        parts: list[Stage | Rule] = [*[stage for stages in _stages(()) for stage in stages], *_RULES]
        return {part.name: part.summary for part in parts}

    def run(self, op: Operation) -> None:
        skip = names_in(self.skip)
        both = _stages(skip, self.rules)
        before, after = ([stage for stage in stages if stage.name not in skip] for stages in both)
        inline_calls(op)
        with editing(op) as graph:
            signatures = {node: function_type(node.op) for node in graph.functions()}
            run_until_settled(graph, before)
            for stage in after:
                run_stage(graph, stage)
            _erase_absent_operands(graph)
            refuse_what_is_left(graph)
            warn_of_indices(graph)
        for function, old in signatures.items():
            if changes := _changes(old, function_type(function.op)):
                diagnostics.remark(
                    f"the signature of '{name_of(function)}' changed: {changes}", function.location
                )


def _erase_absent_operands(graph: Graph) -> None:
    """An op such as `tfl.no_value` outlives the op that a rule replaced, and no rule could replace it."""
    for node in graph.nodes():
        if not (node.inputs or node.blocks) and [(y.dtype, y.users) for y in node.outputs] == [("none", [])]:
            graph.erase(node)


def _changes(old: Sequence[Sequence[MlirType]], new: Sequence[Sequence[MlirType]]) -> str:
    return "; ".join(
        f"{side} {number} was {was}, and is {now}"
        for side, before, after in zip(("argument", "result"), old, new)
        for number, (was, now) in enumerate(zip(before, after))
        if was != now
    )
