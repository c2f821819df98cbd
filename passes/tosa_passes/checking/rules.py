"""check_rule: a rule is tried on its own examples."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np

from tosa_ir.bindings import Context, Module, ir_of, new_context, verify
from tosa_ir.errors import TosaError
from tosa_ir.graph import Graph, Node, Value, editing
from tosa_ir.interpreter import evaluate
from tosa_ir.types import Array, integer_range
from tosa_passes.driver.watching import Watcher, watched_by
from tosa_passes.rewrite import Example, Rule, apply_rules
from tosa_passes.rewrite.example import random_array
from tosa_passes.rewrite.meanings import meanings_of
from tosa_passes.rewrite.rule import Maker

# A result may be off by this many roundings of the narrowest float, relative to the largest result.
_ROUNDINGS = 8
_EPSILONS = {"f16": 2.0**-10, "bf16": 2.0**-7, "f8E4M3FN": 2.0**-3, "f8E5M2": 2.0**-2}
_WIDE_EPSILON = 2.0**-18  # f32, with room for the order of a long sum
_UNKNOWN_SIZE = 3


class RuleError(TosaError, AssertionError):
    """A rule failed on one of its examples. The message holds the smallest graph on which it did."""


def check_rule(rule: Rule, *, seeds: int = 12, context: Context | None = None) -> None:
    """Raise `RuleError` unless the rule fires on each example, leaves valid IR, and keeps the values.

    `context` chooses the bindings; it defaults to a new one of `mlir`.
    """
    if not rule.examples:
        raise RuleError(f"rule '{rule.name}' has no example: add one under @{rule.function.__name__}.example")
    context, failures = context or new_context(), []
    for maker in rule.examples:
        for seed in range(seeds):
            module = _built(maker, seed, context)
            size, text = _size(module), str(module)
            if fault := _fault(rule, module, np.random.default_rng(seed)):
                after = f"\nwhich became\n\n{module}" if str(module) != text else ""
                failures.append(
                    (size, fault, f"The smallest is {maker.__name__} with seed {seed}:\n\n{text}{after}")
                )
    if failures:
        _, fault, smallest = min(failures, key=lambda failure: failure[0])
        counts = f"It fails on {len(failures)} of {seeds * len(rule.examples)} graphs."
        raise RuleError(f"rule '{rule.name}' {fault}\n{counts} {smallest}")


def _built(maker: Maker, seed: int, context: Context) -> Module:
    ir = ir_of(context)
    builder = Example(seed, ir.Module.create(ir.Location.unknown(context)))
    results = maker(builder)
    return builder.finish(*results) if isinstance(results, list | tuple) else builder.finish(results)


def _size(module: Module) -> tuple[int, int]:
    nodes = Graph(module.operation).nodes()
    return len(nodes), sum(
        value.type.nbytes() for node in nodes for value in node.outputs if value.maybe_type
    )


class _Reasons(Watcher):
    follows_attempts = True

    def __init__(self) -> None:
        self.given: dict[str, None] = {}

    def skipped(self, rule: str, reason: str, node: Node) -> None:
        self.given[reason] = None


def _fault(rule: Rule, module: Module, rng: np.random.Generator) -> str | None:
    graph = Graph(module.operation)
    arguments = next(graph.functions()).blocks[0].arguments
    types = {value.dtype for node in graph.nodes() for value in node.inputs + node.outputs}
    epsilon = max(_EPSILONS.get(name, _WIDE_EPSILON) for name in types)
    trials = []
    for kind, inputs in _inputs(arguments, rng):
        try:
            trials.append((kind, inputs, evaluate(module, inputs, meanings=meanings_of([rule]))))
        except TosaError as error:  # Extreme inputs may be an error, as a shift or an index can be.
            if not trials:
                return f"has an example that cannot be run: {error.message}"
    reasons = _Reasons()
    try:
        with editing(module.operation) as edited, watched_by(reasons), module.context:
            fired = apply_rules(edited, [rule])
        if not fired:
            return f"did not fire: {'; '.join(reasons.given) or 'it returned None for every op'}"
        verify(module.operation)
        for kind, inputs, expected in trials:
            for number, (old, new) in enumerate(
                zip(expected, evaluate(module, inputs, meanings=meanings_of([rule])))
            ):
                if difference := _difference(old, new, 0 if rule.exact else _ROUNDINGS * epsilon):
                    claim = " It claims to be exact." * (rule.exact and old.dtype.kind not in "iub")
                    return f"changed result {number} on {kind}: {difference}.{claim}"
    except TosaError as error:
        return f"broke the graph: {error.message}"
    return None


def _inputs(arguments: Sequence[Value], rng: np.random.Generator) -> Iterator[tuple[str, list[Array]]]:
    def ordinary() -> list[Array]:
        return [random_array(rng, [size or _UNKNOWN_SIZE for size in x.shape], x.dtype) for x in arguments]

    yield "ordinary inputs", ordinary()
    yield (
        "inputs ten times as large",
        [x * x.dtype.type(10) if a.is_float else x for x, a in zip(ordinary(), arguments)],
    )
    for kind, for_floats, end in [
        ("NaN", math.nan, 0),
        ("infinity", math.inf, 1),
        ("-infinity", -math.inf, 0),
        ("-0", -0.0, 1),
    ]:
        inputs = ordinary()
        for array, argument in zip(inputs, arguments):
            element = argument.element
            special = (
                for_floats if argument.is_float else integer_range(element.bits, element.kind != "i")[end]
            )
            # A few only, so that they do not hide the other results.
            array.flat[rng.integers(array.size, size=1 + array.size // 16)] = special
        yield f"inputs with {kind}, or an integer's extremes", inputs


def _difference(old: Array, new: Array, tolerance: float) -> str | None:
    if old.shape != new.shape:
        return f"its shape was {list(old.shape)}, and is {list(new.shape)}"
    if old.dtype.kind in "iub":
        same = old == new
    else:
        old, new = old.astype(np.float64), new.astype(np.float64)
        with np.errstate(invalid="ignore"):
            near = np.abs(old - new) <= tolerance * np.abs(old[np.isfinite(old)]).max(initial=0)
        same = (old == new) | near if tolerance else (old == new) & (np.signbit(old) == np.signbit(new))
        same |= np.isnan(old) & np.isnan(new)
    if same.all():
        return None
    index = tuple(np.argwhere(~same)[0].tolist())
    return f"element {list(index)} was {old[index]}, and is {new[index]}"
