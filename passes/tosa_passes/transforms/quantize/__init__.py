"""--tosa-quantize: a float function as one of integers. See docs/quantize.md.

`lifting` reads the ops as `layers`, `calibration` finds their ranges and grids, `tuning` tries the techniques
on held-back samples, and `emitting` writes the integer ops. `pairs` takes the grids from the model instead.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from tosa_ir.bindings import Operation, verify
from tosa_ir.diagnostics import remark, warn
from tosa_ir.ends import recorded_ends
from tosa_ir.errors import TosaError
from tosa_ir.graph import Graph, edit
from tosa_ir.graph.functions import name_of, named_symbols, returns_of
from tosa_ir.interpreter import Interpreter
from tosa_ir.interpreter.floats import real_outputs, stored_inputs
from tosa_ir.ops import Node
from tosa_ir.types import Array
from tosa_passes.driver.base import Pass
from tosa_passes.rewrite.rules_pass import checked_names, names_in, names_option
from tosa_passes.transforms.optimize import Optimize
from tosa_passes.transforms.quantize.emitting import emitted
from tosa_passes.transforms.quantize.layers import Kept, Network
from tosa_passes.transforms.quantize.pairs import stated_plan
from tosa_passes.transforms.quantize.report import FloatOp, QuantizationReport, named, sqnr
from tosa_passes.transforms.quantize.samples import Sample, Source
from tosa_passes.transforms.quantize.tuning import TECHNIQUES, Candidate, Tuner

__all__ = ["QuantizationReport", "Quantize"]

POOR = 20.0  # dB
_LOSSES_SHOWN = 5


@dataclass(frozen=True)
class Quantize(Pass):
    """Make a float model one of integers, and measure what that loses."""

    name = "tosa-quantize"
    changes_values = True

    inputs: Source | None = field(
        default=None,
        metadata={"help": "samples: an .npz file, or a folder with a file for each", "parse": str},
    )
    activations: Literal["int8", "int16"] = field(default="int8", metadata={"help": "int8 or int16"})
    min_sqnr: float | None = field(default=None, metadata={"help": "a result below so many dB is an error"})
    compress: bool = field(default=False, metadata={"help": "make the weights as coarse as min-sqnr allows"})
    float_io: bool = field(default=False, metadata={"help": "keep the inputs and outputs float"})
    skip: Sequence[str] = names_option("techniques not to try, as NAME,NAME")

    def __post_init__(self) -> None:
        checked_names(self.skip, TECHNIQUES, self.name)
        if self.activations not in ("int8", "int16"):
            raise TosaError(
                f"option 'activations' of '{self.name}' takes int8 or int16, not {self.activations!r}"
            )
        if self.compress and self.min_sqnr is None:
            raise TosaError(f"option 'compress' of '{self.name}' needs min-sqnr, which says how far to go")
        for key in "activations", "min-sqnr", "skip":
            if self.inputs is None and getattr(self, (option := self.options()[key]).name) != option.default:
                raise TosaError(f"option '{key}' of '{self.name}' needs samples: give inputs=FILE.npz")

    @classmethod
    def parts(cls) -> dict[str, str]:
        return TECHNIQUES

    def run(self, op: Operation) -> QuantizationReport:
        if op.name != "builtin.module":
            raise TosaError(f"'{self.name}' changes a function's type, so it runs on a module", op.location)
        original = Interpreter(op.clone(ip=False))
        if (name := name_of(original.function())) in named_symbols(op):
            raise TosaError(f"'{name}' is called, so its type cannot change", original.function().location)
        if self.inputs is None:
            function = Interpreter(op).function()
            if not (stated := stated_plan(function)):
                raise TosaError(
                    "the model states no scales, so quantising needs samples: give inputs=FILE.npz",
                    function.location,
                )
            made = emitted(*stated, self.float_io)
            report = QuantizationReport(*recorded_ends(made), _float_ops(stated[0]))
        else:
            Optimize().run(op)
            function = Interpreter(op).function()
            made, report = self._calibrated(function, self.inputs, original)
        if report.float_ops:
            counts = ", ".join(f"{n} {name}" for name, n in Counter(x.op for x in report.float_ops).items())
            warn(f"these ops have no integer form, and stay float: {counts}", report.float_ops[0].location)
        graph = Graph(made)
        edit.erase_unused(graph, graph.nodes())
        op.regions[0].blocks[0].append(made)
        made.move_before(function.op)
        function.op.erase()
        return report

    def _calibrated(
        self, function: Node, inputs: Source, original: Interpreter
    ) -> tuple[Operation, QuantizationReport]:
        tuner = Tuner(function, inputs, int(self.activations[3:]), names_in(self.skip))
        wanted = list(zip(*[original.run(original.function(), sample) for sample in tuner.held]))

        def measured(candidate: Candidate) -> tuple[Operation, list[float]]:
            made = emitted(candidate.network, candidate.plan, self.float_io)
            verify(made)
            return made, list(map(sqnr, wanted, zip(*_results(made, function, tuner.held))))

        best, least = tuner.best(), POOR if self.min_sqnr is None else self.min_sqnr
        if self.compress and best.sqnr >= least:
            best = tuner.coarsest(
                best, lambda found: found.sqnr >= least and min(measured(found)[1]) >= least
            )
        made, figures = measured(best)
        losses = tuner.losses(best)[:_LOSSES_SHOWN]
        report = QuantizationReport(
            *recorded_ends(made),
            _float_ops(best.network),
            figures,
            tuner.count,
            len(tuner.held),
            tuner.trials,
            losses,
        )
        worst = min(figures, default=least)
        held = f"on {len(tuner.held)} held-back sample{'s' * (len(tuner.held) > 1)}"
        if worst >= least:
            remark(
                f"quantised with an SQNR of {', '.join(f'{db:.1f}' for db in figures)} dB {held}",
                function.location,
            )
            return made, report
        advice = "activations=int16, or " * (self.activations == "int8") + "more samples, like those in use"
        verdict = "which is poor" if self.min_sqnr is None else f"below min-sqnr={least:g}"
        message = (
            f"output{figures.index(worst)} has an SQNR of {worst:.1f} dB {held}, {verdict}: try {advice}"
        )
        message += f"; the layer that loses most is {losses[0].op} at {losses[0].location}" if losses else ""
        if self.min_sqnr is not None:
            raise TosaError(message, function.location)
        warn(message, function.location)
        return made, report


def _float_ops(network: Network) -> list[FloatOp]:
    nodes = dict.fromkeys(x.node for x in network.layers if isinstance(x, Kept) and x.stays_float)
    return [FloatOp(*named(node)) for node in nodes]


def _results(made: Operation, like: Node, samples: Sequence[Sample]) -> list[list[Array]]:
    """What the new function gives for each sample, with floats wherever the old one had them."""
    interpreter = Interpreter(made)
    function = interpreter.function()
    found = [interpreter.run(function, stored_inputs(function, sample)) for sample in samples]
    floats = [value.is_float for value in returns_of(like)[0].inputs]
    return [
        [b if is_float else a for a, b, is_float in zip(x, real_outputs(function, x), floats)] for x in found
    ]
