"""What a search found, as text and as JSON."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from tosa_ir.errors import position_of
from tosa_passes.targets.target import Price, working_ops

if TYPE_CHECKING:
    from tosa_passes.targets.trials import Priced, Result

_COSTLIEST = 8
_WORK = {"operations": "NPU operations", "macs": "MACs"}


class Saving(NamedTuple):
    name: str  # of the rule or stage
    places: int  # 0 for a stage, which takes the whole graph
    saved: float


class OpCost(NamedTuple):
    location: str
    op: str
    type: str
    cost: float


class OpFigures(NamedTuple):
    location: str
    op: str
    type: str
    cost: float
    sram: int  # in use while it runs; 0 if the target has not said


class MoreSram(NamedTuple):
    sram: int
    saves: float


class MoreDram(NamedTuple):
    dram: int
    saves: float


class Run(NamedTuple):
    """What came of running the result on the target."""

    wrong: str | None  # how its results differ from the interpreter's
    unchecked: str | None  # why they could not be compared
    calls: int
    inner_tensors: int  # how many were compared as well, because the outputs may not show a fault
    input_wrong: str | None  # where the target gets the input wrong
    dropped: Sequence[str]  # the proposals whose results it got wrong

    def __str__(self) -> str:
        if self.wrong:
            return f"the commands were run, and are WRONG: {self.wrong}"
        if self.unchecked:
            return f"the commands were not checked: {self.unchecked}"
        times = f" {self.calls} times in a row" * (self.calls > 1)
        inner = f", also in {_count(self.inner_tensors, 'inner tensor')}" * bool(self.inner_tensors)
        return f"the commands were run{times}, and give the interpreter's results{inner}"


@dataclass(frozen=True)
class TargetReport:
    """If the input did not compile, `refusal` says why, and `before` is the price after the cures."""

    target: str
    unit: str
    before: Price
    after: Price
    rewrites: Sequence[Saving]
    trials: int
    io_free_saves: float | None = None  # None if it was not tried
    refusal: str | None = None
    more_sram: MoreSram | None = None  # the best trial that was refused only for its SRAM
    more_dram: MoreDram | None = None  # likewise
    trials_ran_out: bool = False
    command: str = ""  # that compiles the result as it was priced
    run: Run | None = None  # None if the target cannot run what it compiles, or was not to
    work_before: Mapping[str, int] = field(default_factory=dict)
    work_after: Mapping[str, int] = field(default_factory=dict)
    # The ops for which the target has figures, in the order in which they run.
    ops_before: Sequence[OpFigures] = field(default=(), repr=False)
    ops_after: Sequence[OpFigures] = field(default=(), repr=False)

    @property
    def costliest(self) -> list[OpCost]:
        ranked = sorted(self.ops_after, key=lambda op: -op.cost)[:_COSTLIEST]
        return [OpCost(op.location, op.op, op.type, op.cost) for op in ranked if op.cost]

    @property
    def unchecked(self) -> str | None:
        """Why the result cannot be trusted on the target, though it was to be run there."""
        return str(self.run) if self.run and (self.run.wrong or self.run.unchecked) else None

    def __str__(self) -> str:
        ran_out = ", which ran out; a larger trials= may find more" * self.trials_ran_out
        lines = [f"target {self.target}, after {_count(self.trials, 'trial')}{ran_out}:"]
        lines += [f"  {line}" for line in (*self._totals(), *self._checks(), *self._details())]
        # Names come from the model, and must not reach a terminal as control codes.
        return "\n".join("".join(c if c.isprintable() else repr(c)[1:-1] for c in line) for line in lines)

    def _totals(self) -> Iterator[str]:
        before, after = self.before, self.after
        if self.refusal:
            yield f"the input did not compile until {self.rewrites[0].name}: {self.refusal}"
        yield f"{self.unit}: {_change(before.cost, after.cost)}"
        place = "SRAM too, in this memory mode" if after.size_in_sram else "flash"
        sizes = [
            ("SRAM", before.sram, after.sram, f", of a cache of {kib(after.cache)}" * bool(after.cache)),
            ("DRAM", before.dram, after.dram, ""),
            ("size", before.size, after.size, f" (the weights and commands, which lie in {place})"),
        ]
        yield from (
            f"{name}: {old / 1024:,.1f} -> {kib(new)}{note}" for name, old, new, note in sizes if old or new
        )
        if counted := [key for key in self.work_after if key in self.work_before]:
            yield "counted in the commands:"
        for key in counted:
            name = _WORK.get(key, key.replace("_", " "))
            yield f"  {name}: {_change(self.work_before[key], self.work_after[key])}"

    def _checks(self) -> Iterator[str]:
        yield str(self.run or "the result was not run on the target")
        if self.run and self.run.input_wrong:
            yield f"the input is compiled wrongly: {self.run.input_wrong}"
        if self.run and self.run.dropped:
            yield f"dropped, for results that are compiled wrongly: {', '.join(self.run.dropped)}"
        if self.command:
            yield f"all this holds for: {self.command} MODEL.tosa"

    def _details(self) -> Iterator[str]:
        yield "saved by each rewrite:" if self.rewrites else "no rewrite helped"
        for name, places, saved in self.rewrites:
            yield f"{_number(saved):>12}  {name}" + f", at {_count(places, 'place')}" * bool(places)
        if self.costliest:
            yield "the costliest ops left:"
        yield from (f"{_number(op.cost):>12}  {op.location}: {op.op} to {op.type}" for op in self.costliest)
        if (further := self.io_free_saves) is not None:
            yield f"io=free would save {_number(further) if further else 'nothing'} more"
        for option, more in ("max-sram", self.more_sram), ("max-dram", self.more_dram):
            if more:
                yield f"{option}={math.ceil(more[0] / 1024)}KiB would save {_number(more.saves)} more"

    def as_json(self) -> dict[str, Any]:
        def figures(price: Price) -> dict[str, float]:
            return {"cost": price.cost, "sram": price.sram, "size": price.size, "dram": price.dram}

        return {
            "name": self.target,
            "unit": self.unit,
            "before": figures(self.before),
            "after": figures(self.after),
            "rewrites": [saving._asdict() for saving in self.rewrites],
            "costliest": [op._asdict() for op in self.costliest],
            "trials": self.trials,
            "io_free_saves": self.io_free_saves,
            "refusal": self.refusal,
            "more_sram": self.more_sram and self.more_sram._asdict(),
            "more_dram": self.more_dram and self.more_dram._asdict(),
            "size_in_sram": self.after.size_in_sram,
            "trials_ran_out": self.trials_ran_out,
            "command": self.command or None,
            "run": self.run and self.run._asdict(),
            "work_before": dict(self.work_before),
            "work_after": dict(self.work_after),
            "ops_before": [op._asdict() for op in self.ops_before],
            "ops_after": [op._asdict() for op in self.ops_after],
        }


def savings_of(result: Result) -> list[Saving]:
    totals: dict[str, Saving] = {}
    for step, saved, anchors in result.steps():
        name, places, earlier = totals.get(step.proposal.name, (step.proposal.name, 0, 0))
        totals[name] = Saving(name, places + len(anchors), earlier + saved)
    return list(totals.values())


def figures_of(priced: Priced) -> list[OpFigures]:
    price, nodes = priced.price, {node.op: node for node in working_ops(priced.trial.graph) if node.outputs}
    return [
        OpFigures(
            str(position_of(op.location) or "unknown"),
            nodes[op].name,
            str(nodes[op].outputs[0].mlir.type),
            price.ops.get(op, 0),
            price.peaks.get(op, 0),
        )
        for op in dict.fromkeys([*price.peaks, *price.ops])
        if op in nodes
    ]


def kib(size: int) -> str:
    return f"{size / 1024:,.1f} KiB"


def _change(before: float, after: float) -> str:
    return f"{_number(before)} -> {_number(after)}" + (f" ({after / before - 1:+.1%})" if before else "")


def _number(cost: float) -> str:
    return f"{cost:,.0f}" if abs(cost) >= 1000 or cost == int(cost) else f"{cost:.3g}"


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
