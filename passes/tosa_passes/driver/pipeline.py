"""Running passes, ours and MLIR's mixed."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from typing import NamedTuple, TypeAlias

from tosa_ir.bindings import Context, Module, Operation, verify
from tosa_ir.errors import TosaError, raised_at
from tosa_ir.graph.functions import remembering_symbols
from tosa_passes.driver import upstream
from tosa_passes.driver.base import Pass, PassError, run_in_context
from tosa_passes.driver.pipeline_text import Entry, split_pipeline
from tosa_passes.driver.registry import PassTable
from tosa_passes.driver.spelling import suggestion
from tosa_passes.driver.upstream import UpstreamPass


class Step(NamedTuple):
    """One pass of a pipeline, and the ops that it is nested in, outermost first."""

    action: Pass | UpstreamPass
    anchors: tuple[str, ...] = ()
    text: str = ""  # how a pipeline named it, options included

    @property
    def name(self) -> str:
        return self.action.name


Pipeline: TypeAlias = str | Pass | Iterable[str | Pass | Step]
# Wraps the run of each step, to time it or to look at the module before and after.
Observer: TypeAlias = Callable[[Step], AbstractContextManager[object]]


def find_pass(
    name: str, context: Context, table: Mapping[str, type[Pass]]
) -> type[Pass] | UpstreamPass | None:
    """What a name stands for: one of ours or a plug-in's before one of MLIR's."""
    if name in table:
        return table[name]
    candidate = UpstreamPass(name.removeprefix(upstream.PREFIX))
    return candidate if candidate.is_registered(context) else None


def resolve(entry: Entry, context: Context, table: PassTable) -> Step:
    found = find_pass(entry.name, context, table)
    if found is None:
        nearest = suggestion(entry.name, [*table, *upstream.COMMON_PASSES])
        raise TosaError(f"'{entry.name}' does not refer to a registered pass{nearest}")
    text = f"{entry.name}{{{entry.options}}}" if entry.options else entry.name
    if isinstance(found, UpstreamPass):
        return Step(UpstreamPass(found.name, entry.options), entry.anchors, text)
    return Step(found.from_options(entry.options), entry.anchors, text)


def steps_of(pipeline: Pipeline, op: Operation, table: PassTable | None = None) -> list[Step]:
    """The steps of a pipeline that is to run on `op`."""
    table = PassTable() if table is None else table
    steps = []
    for item in [pipeline] if isinstance(pipeline, str | Pass) else pipeline:
        if isinstance(item, str):
            for entry in split_pipeline(item):
                outermost = entry.anchors[:1] in [(op.name,), ("any",)]
                steps.append(resolve(entry._replace(anchors=entry.anchors[outermost:]), op.context, table))
        elif isinstance(item, Pass | Step):
            steps.append(Step(item) if isinstance(item, Pass) else item)
        else:
            raise TypeError(f"a pipeline holds names and Pass objects, not {item!r}")
    return steps


def run(module: Module, pipeline: Pipeline, *, verify_each: bool = True) -> list[object]:
    """Run a pipeline on a module or function, in place, and return what its passes returned besides None.

    `pipeline` is MLIR's pipeline text, a `Pass`, or a list of both. A failure raises `PassError`.
    """
    op = module.operation
    return run_steps(op, steps_of(pipeline, op), verify_each=verify_each)


def run_steps(
    op: Operation, steps: Iterable[Step], *, verify_each: bool = True, observer: Observer | None = None
) -> list[object]:
    results = []
    for step in steps:
        with observer(step) if observer else contextlib.nullcontext():
            try:
                if isinstance(step.action, UpstreamPass):
                    step.action.run(op, step.anchors, verify_each)
                    continue
                with remembering_symbols():
                    results += [run_in_context(step.action, target) for target in targets(op, step.anchors)]
                if verify_each:
                    verify(op)
            except TosaError as error:
                raise PassError(step.name, error) from None
            except MemoryError:
                raise PassError(step.name, TosaError("out of memory", op.location)) from None
            except Exception as error:
                # A fault in a user's pass is shown at its line; one in ours, at the input that met it.
                is_ours = type(step.action).__module__.startswith("tosa_passes.")
                where = op.location if is_ours else raised_at(error, step.action.run.__code__.co_filename)
                raise PassError(step.name, TosaError(f"{type(error).__name__}: {error}", where)) from error
    return [result for result in results if result is not None]


def targets(op: Operation, anchors: tuple[str, ...]) -> list[Operation]:
    """The ops that a step with these anchors runs on."""
    found = [op]
    for anchor in anchors:
        blocks = [block for outer in found for region in outer.regions for block in region.blocks]
        inner = [child.operation for block in blocks for child in block.operations]
        found = [child for child in inner if child.name == anchor or (anchor == "any" and len(child.regions))]
    return found
