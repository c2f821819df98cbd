"""check_rule: a rule is tried on its own examples, and wherever it fires in the models that are given."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence

import numpy as np

from tosa_ir.bindings import Context, Module, ir_of, new_context
from tosa_ir.diagnostics import listening
from tosa_ir.errors import TosaError
from tosa_ir.graph import Graph
from tosa_ir.meanings import Meaning
from tosa_ir.reading import load
from tosa_passes.checking.rules.rewritten import Fault, Rewritten
from tosa_passes.rewrite import Example, Rule
from tosa_passes.rewrite.meanings import meanings_of
from tosa_passes.rewrite.rule import Maker


class RuleError(TosaError, AssertionError):
    """A rule failed. The message holds the smallest example on which it did, or the place in a model."""


def check_rule(
    rule: Rule,
    *,
    seeds: int = 12,
    context: Context | None = None,
    models: Iterable[Module | str | os.PathLike[str]] = (),
    meanings: Sequence[Meaning] = (),
) -> str:
    """Raise `RuleError` unless the rule fires on each example, leaves valid IR, and keeps the values.

    It must keep those of the `models` too. The result has a line for each example and each model.
    `context` chooses the bindings; it defaults to a new one of `mlir`.
    """
    context, meanings = context or new_context(), [*meanings_of([rule]), *meanings]
    with listening(None), np.errstate(all="ignore"):
        lines = _check_examples(rule, seeds, context, meanings)
        firings = 0
        for number, model in enumerate([models] if isinstance(models, str | os.PathLike) else models):
            is_path = isinstance(model, str | os.PathLike)
            name = os.fspath(model) if is_path else f"model {number}"
            count = _check_model(rule, load(name, context=context) if is_path else model, name, meanings)
            verdict = f"passed, with {count} rewrite{'s' * (count > 1)}" if count else "did not fire"
            lines.append(f"{name}: {verdict}")
            firings += count
    if not rule.examples and not firings:
        raise RuleError(f"rule '{rule.name}' has no example: add one under @{rule.function.__name__}.example")
    return "\n".join(lines)


def _check_examples(rule: Rule, seeds: int, context: Context, meanings: list[Meaning]) -> list[str]:
    lines, failures, total = [], [], 0
    for maker in rule.examples:
        proofs = []
        for seed in range(seeds + seeds // 4):
            # The last few have constants from the whole range of their types, which a rule may well refuse.
            is_wide = seed >= seeds
            if (module := _built(maker, seed, context, is_wide)) is None:
                continue
            rewritten = Rewritten(rule, module, meanings)
            try:
                if rewritten.apply():
                    proofs.append(rewritten.check_example(seed, is_wide, thoroughly=seed == seeds - 1))
                elif is_wide:
                    continue
                else:
                    reasons = "; ".join(rewritten.reasons) or "it returned None for every op"
                    raise Fault(f"did not fire: {reasons}")
            except Fault as fault:
                shown = f"The smallest is {maker.__name__} with seed {seed}:\n\n{rewritten}"
                failures.append((_size(module), str(fault), shown))
            total += 1
        verdict = "proved for these constants" if proofs and all(proofs) else "passed"
        lines.append(f"{maker.__name__}: {verdict}, on {len(proofs)} graphs")
    if failures:
        _, how, smallest = min(failures, key=lambda failure: failure[0])
        raise RuleError(
            f"rule '{rule.name}' {how}\nIt fails on {len(failures)} of {total} graphs. {smallest}"
        )
    return lines


def _check_model(rule: Rule, module: Module, name: str, meanings: list[Meaning]) -> int:
    rewritten = Rewritten(rule, module, meanings)
    try:
        if count := rewritten.apply():
            rewritten.check_model()
    except Fault as fault:
        raise RuleError(f"in {name}, rule '{rule.name}' {fault}", fault.position) from None
    return count


def _built(maker: Maker, seed: int, context: Context, is_wide: bool) -> Module | None:
    """With `is_wide`, None if the example has no random integers, or if they make it invalid."""
    ir = ir_of(context)
    builder = Example(seed, ir.Module.create(ir.Location.unknown(context)))
    builder._is_wide = is_wide
    try:
        results = maker(builder)
    except TosaError:
        if is_wide:
            return None
        raise
    module = builder.finish(*results) if isinstance(results, list | tuple) else builder.finish(results)
    return module if builder._drew_integers or not is_wide else None


def _size(module: Module) -> tuple[int, int]:
    nodes = Graph(module.operation).nodes()
    return len(nodes), sum(x.type.nbytes() for node in nodes for x in node.outputs if x.maybe_type)
