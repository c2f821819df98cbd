"""From a model to a file for the board, which is never worse than what Vela makes of the same file."""

from __future__ import annotations

import contextlib
import dataclasses
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tosa_ir.bindings import Context, Module, ir_of, mlir_errors, new_context
from tosa_ir.diagnostics import listening, warn
from tosa_ir.errors import TosaError
from tosa_ir.formats import is_tflite
from tosa_ir.reading import load, printable, read_bytes
from tosa_ir.tflite import NEEDS_TARGET, uncompiled
from tosa_ir.tflite.parsing import parse
from tosa_ir.types import Array
from tosa_passes.driver.watching import watcher
from tosa_passes.targets.ethos_u.vela import Vela
from tosa_passes.targets.report import kib
from tosa_passes.targets.target import TargetError
from tosa_passes.tflite import float_ends, placing
from tosa_passes.tflite.assembling import separate
from tosa_passes.tflite.checking import Check
from tosa_passes.tflite.contest import Contest, sram_of
from tosa_passes.tflite.files import File, our_file, velas_file
from tosa_passes.tflite.parts import Divided
from tosa_passes.tflite.report import report_on
from tosa_passes.tflite.state import pass_state
from tosa_passes.transforms.layout import LayoutReport
from tosa_passes.transforms.optimize import Optimize


class TfliteFile(NamedTuple):
    data: bytes
    report: LayoutReport


def compile_tflite(
    source: str | os.PathLike[str] | bytes | Module,
    options: Optimize | str,
    *,
    name: str = "<bytes>",
    context: Context | None = None,
    inputs: Sequence[Array] | None = None,
    seed: int = 0,
) -> TfliteFile:
    """A file for TFLite Micro, from a path, a module, or the bytes of a file that errors call `name`.

    `options` are those of `--tosa-optimize`, with an Ethos-U as the target. The result is run, on the
    `inputs` and on seeded ones, and compared with the source, which is left as it is.
    """
    options = Optimize.from_options(options) if isinstance(options, str) else options
    vela = vela_for(options)
    if isinstance(source, str | os.PathLike):
        path = os.fsdecode(source)
        source, name = read_bytes(path), printable(path)
    if isinstance(source, bytes) and not is_tflite(source, name):
        source = load(source, context=context, name=name)
    context = (context or new_context()) if isinstance(source, bytes) else source.context
    with contextlib.closing(vela), context, ir_of(context).Location.name(name), mlir_errors(context):
        if isinstance(source, bytes):
            # Read twice, since our plan is written into the tensors.
            divided = placing.divided(uncompiled(source, name), context, vela, options.curing_rules())
            model = parse(source, name)
            check = Check(model, model.main, context, inputs, seed)
            return _Compilation(divided, vela, options, check).of_file(source)
        divided = float_ends.divided(source)
        ends = dataclasses.replace(divided.model.main, operators=[step.op for step in divided.on_cpu])
        return _Compilation(divided, vela, options, Check(source, ends, context, inputs, seed)).of_module()


def vela_for(options: Optimize) -> Vela:
    if not isinstance(vela := options.found_target() if options.target else None, Vela):
        raise TosaError(NEEDS_TARGET)
    if options.io == "free":
        raise TosaError("a .tflite file keeps its inputs and outputs, so it cannot be written with io=free")
    return vela


@dataclass
class _Compilation:
    divided: Divided
    vela: Vela
    options: Optimize
    check: Check

    def of_module(self) -> TfliteFile:
        self._prepare()
        ours = self._checked(self._ours(self.options, self._limit))
        if wrong := next((run.wrong for run in ours.runs if run.wrong), None):
            raise TosaError(
                f"no file is written, as Vela compiles the model wrongly: {wrong}", ours.model.name
            )
        self._require_fit(ours)
        return TfliteFile(ours.data, report_on(self.vela, ours, None, ""))

    def of_file(self, data: bytes) -> TfliteFile:
        name, baseline = self.divided.model.name, _attempt(lambda: velas_file(data, self.divided, self.vela))
        if isinstance(baseline, str):
            if isinstance(ours := _attempt(lambda: self._rival(None)), str):
                raise TosaError(f"{self.vela.name} refuses the model: {baseline}; and {ours}", name)
            self._require_fit(ours)
            outcome = f"the output is ours, as Vela refuses the file: {baseline}"
            return TfliteFile(ours.data, report_on(self.vela, ours, None, outcome))
        wrong = next((run.wrong for run in self._checked(baseline).runs if run.wrong), None)
        contest = Contest(baseline.price, len(baseline.host), self.options)
        ours = _attempt(lambda: self._rival(None if wrong else contest))
        if isinstance(ours, str):
            chosen, outcome = baseline, f"the output is Vela's own, as {ours}"
            self._require_fit(baseline, "Vela's own result", f", and {ours}")
        else:
            why = f"Vela's own is wrong: {wrong}" if wrong else contest.verdict(ours.price, len(ours.host))[1]
            chosen, outcome = ours, f"the output is ours, as {why}"
            self._require_fit(ours)
        if wrong:
            warn(
                f"Vela's own result differs from TFLite Micro's: {wrong}" if chosen is baseline else outcome,
                name,
            )
        elif self.options.fit_sram is None and chosen.price.sram > (contest.sram_limit(contest.on_cpu) or 0):
            takes = f"{kib(chosen.price.sram)} of SRAM, where Vela's own takes {kib(baseline.price.sram)}"
            warn(f"the output leaves fewer ops to the CPU, but takes {takes}; max-sram sets a limit", name)
        return TfliteFile(chosen.data, report_on(self.vela, chosen, baseline, outcome))

    def _rival(self, contest: Contest | None) -> File:
        """Our file, if it is right and wins. Otherwise an error says why not."""
        options, limit = self.options, self._limit
        if not self.divided.parts:
            raise TosaError("ours would have nothing for the NPU")
        self._prepare()
        count = len(self.divided.on_cpu)
        if contest:
            if contest.is_hopeless(count):
                raise TosaError(f"ours would leave {count} ops to the CPU")
            options = dataclasses.replace(options, max_sram=max(contest.price.sram, options.max_sram))
            limit = contest.sram_limit(count)
        with listening(None):  # What the searches would warn of is in the report, or ends here.
            if isinstance(ours := _attempt(lambda: self._ours(options, limit)), str):
                raise TosaError(f"ours could not be made: {ours}")
        wins, why = contest.verdict(ours.price, count) if contest else (True, "")
        if not wins:
            raise TosaError(why)
        if doubt := next((run for run in self._checked(ours).runs if run.wrong or run.unchecked), None):
            raise TosaError(f"ours is in doubt: {doubt}")
        return ours

    @property
    def _limit(self) -> int | None:
        return self.options.fit_sram if isinstance(self.options.fit_sram, int) else None

    def _prepare(self) -> None:
        pass_state(self.divided)
        separate(self.divided)

    def _ours(self, options: Optimize, limit: int | None) -> File:
        ours = our_file(self.divided, self.vela, options)
        if limit is None or (excess := sram_of(ours.price, options) - limit) <= 0:
            return ours
        # The CPU's tensors and the state need room too, so the parts get less.
        fitting = dataclasses.replace(options, fit_sram=limit)
        room = max(sram_of(search.after, fitting) for search in ours.searches) - excess
        fitting = dataclasses.replace(options, fit_sram=max(room, 1))
        smaller = _attempt(lambda: our_file(self.divided, self.vela, fitting))
        return ours if isinstance(smaller, str) else dataclasses.replace(smaller, earlier=ours.searches)

    def _checked(self, file: File) -> File:
        if self.options.run_result:
            watcher().progress("running the file")
            file.run = self.check.of(file.model)
        return file

    def _require_fit(self, file: File, whose: str = "the result", more: str = "") -> None:
        if self._limit is not None and (sram := sram_of(file.price, self.options)) > self._limit:
            takes = f"{whose} takes {kib(sram)}{more}"
            raise TosaError(
                f"the model does not fit in {kib(self._limit)} of SRAM: {takes}", self.divided.model.name
            )


def _attempt(make: Callable[[], File]) -> File | str:
    """The file, or why there is none. That Vela cannot be run at all stays an error."""
    try:
        return make()
    except TargetError:
        raise
    except TosaError as error:
        return error.message
