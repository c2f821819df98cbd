"""The `tosa-opt` command: read, run the passes, write."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import gc
import os
from collections.abc import Callable, Iterator, Sequence
from typing import IO, Any

import tosa_opt
from tosa_ir.bindings import Context, Module, Operation, new_context, verify
from tosa_ir.diagnostics import listening
from tosa_ir.errors import Diagnostic, TosaError
from tosa_ir.formats import BYTECODE_MAGIC, format_for
from tosa_ir.target_env import readable
from tosa_opt import inputs, output
from tosa_opt.arguments import help_text
from tosa_opt.flags import INTRODUCTION, OptFlags, parse_flags
from tosa_opt.instruments import Instruments
from tosa_opt.pass_flags import check_names, pass_listing, pipeline_listing, steps_from_flags
from tosa_opt.supervisor import Status
from tosa_passes.driver.pipeline import Step, run_steps
from tosa_passes.driver.registry import PassTable


def command(argv: list[str], status: Status) -> int:
    flags = parse_flags(argv)
    if flags.layout_report:
        _protect_from_report(flags, flags.layout_report)
    table = PassTable()
    for path in flags.load_pass_plugin:
        table.load_plugin(path)
    if flags.help or flags.version or flags.list_passes:
        version = f"tosa-opt {tosa_opt.__version__}"
        print(
            help_text(INTRODUCTION, OptFlags)
            if flags.help
            else version
            if flags.version
            else pass_listing(table)
        )
        return 0
    try:
        _Run(flags, table, status).all_parts()
    except _AlreadyReported:
        return 1
    return 0


def _protect_from_report(flags: OptFlags, report: str) -> None:
    others = dict.fromkeys(flags.inputs + flags.load_pass_plugin, "a file that this run reads")
    others["/dev/stdout" if flags.output == "-" else flags.output] = "the output"
    others["/dev/stdin" if flags.input == "-" else flags.input] = "the input"
    output.refuse_to_overwrite("--report", report, others)


def _require_checked_commands(results: list[object], name: str) -> None:
    for result in results:
        groups = placement.groups if (placement := getattr(result, "placement", None)) else ()
        for target in getattr(result, "target", None), *(group.target for group in groups):
            if why := getattr(target, "unchecked", None):
                raise TosaError(
                    f"--check-numerics=strict needs the compiled result to be right, but {why}", name
                )


class _AlreadyReported(Exception):
    """Ends a run whose errors have been printed, so that its output file is not kept."""


class _Run:
    def __init__(self, flags: OptFlags, table: PassTable, status: Status) -> None:
        self.flags, self.status = flags, status
        self.name = inputs.display_name(flags.input)
        self.context = self._new_context()
        self.steps = steps_from_flags(flags.passes, self.context, table)
        check_names(flags, self.steps, self.context, table)
        self.instruments = Instruments(flags, status, self.steps)
        if flags.dump_pass_pipeline:
            self.instruments.say(pipeline_listing(self.steps))
        self.board = None
        if flags.output_format == "tflite":
            from tosa_opt.board import Board

            self.board, self.steps = Board(flags, self.steps), self.steps[:-1]

    def _new_context(self) -> Context:
        context = new_context(self.flags.bindings)
        context.allow_unregistered_dialects = self.flags.allow_unregistered_dialect
        if self.flags.mlir_disable_threading:
            context.enable_multithreading(False)
        return context

    def all_parts(self) -> None:
        flags, failed = self.flags, False
        with contextlib.ExitStack() as files:
            file = files.enter_context(output.opened(flags.output, self.status))
            report = (
                files.enter_context(output.opened(flags.layout_report, self.status))
                if flags.layout_report
                else None
            )
            for number, text in enumerate(self._parts()):
                if number:
                    file.write(os.fsencode(flags.output_split_marker) + b"\n")
                    self.context = self._new_context()  # or a second resource of one name would be renamed
                failed |= not self._one_part(text, file, report)
            file.flush()
            self.instruments.report()
            if failed:
                raise _AlreadyReported

    def _parts(self) -> Iterator[bytes | None]:
        """The text of each module; None for a file that MLIR can be left to read by itself."""
        if self.flags.input != "-" and not (self.flags.split_input_file or self.flags.verify_diagnostics):
            yield inputs.held_bytes(self.flags.input)
            return
        text = inputs.read_bytes(self.flags.input)
        if self.flags.split_input_file and not (
            text.startswith(BYTECODE_MAGIC) or format_for(text, self.name)
        ):
            yield from inputs.split(text, self.flags.split_input_file)
        else:
            yield text

    def _one_part(self, text: bytes | None, file: IO[bytes], report: IO[bytes] | None) -> bool:
        """Whether the part succeeded; if not, its errors have been printed."""
        diagnostics: list[Diagnostic] = []

        def collect(diagnostic: object) -> bool:
            diagnostics.append(Diagnostic.from_mlir(diagnostic))
            return True

        handler: Any = self.context.attach_diagnostic_handler(collect)
        failure = None
        try:
            with listening(diagnostics.append):
                module = self._read(text)
                results = self._transform(module)
                made = self.board and self.board.file(module, text, self.instruments)
                self._report(module.operation, [made.report, *results] if made else results, report)
                with self.instruments.phase("Output", "writing the result"), readable(module.operation):
                    if made:
                        file.write(made.data)
                    else:
                        output.write_module(module, file, self.flags, self.status)
        except TosaError as error:
            failure = error
        handler.detach()
        self.instruments.explanations.forget()

        if self.flags.verify_diagnostics:
            from tosa_opt.expectations import mismatches, read_expectations

            expected = read_expectations(text or b"", self.name)
            diagnostics += failure.diagnostics if failure else []
            only_expected = self.flags.verify_diagnostics == "only-expected"
            diagnostics, failure = mismatches(expected, diagnostics, self.name, only_expected), None
        for diagnostic in diagnostics:
            self.instruments.say(diagnostic)
        if failure:
            self.instruments.say(failure if failure.position else f"{self.name}: {failure}")
        return not failure and not any(diagnostic.severity == "error" for diagnostic in diagnostics)

    def _read(self, text: bytes | None) -> Module:
        with self.instruments.phase("Parser", f"reading {self.name}"):
            module = inputs.read_module(self.flags.input, self.context, text)
            if self.flags.verify_roundtrip:
                from tosa_opt.round_trip import verify_round_trip

                verify_round_trip(module, self._new_context)
        return module

    def _transform(
        self,
        module: Module,
    ) -> list[object]:
        op, flags, results = module.operation, self.flags, list[object]()

        def observe(step: Step) -> contextlib.AbstractContextManager[object]:
            if step is not self.steps[0]:
                gc.collect()  # A pass's mirror of the IR is cyclic, and holds the weights that it has read.
            return self.instruments.step(step, op)

        def execute(steps: Sequence[Step]) -> None:
            results.extend(run_steps(op, steps, verify_each=flags.verify_each, observer=observe))
            if not flags.verify_each:
                verify(op)
            self.instruments.explanations.tell(op)

        if flags.check_numerics and (self.steps or not self.board):
            self._check_numerics(op, execute)
        else:
            execute(self.steps)
        return results

    def _report(self, op: Operation, results: list[object], report: IO[bytes] | None) -> None:
        flags = self.flags
        if flags.check_numerics == "strict":
            _require_checked_commands(results, self.name)
        if flags.layout_report is not None:
            from tosa_passes.transforms.layout import report_of
            from tosa_passes.transforms.quantize.report import QuantizationReport

            found: Any = results[0] if self.board else report_of(op, results)
            for result in results:
                if isinstance(result, QuantizationReport):
                    found = dataclasses.replace(found, quantization=result)
            text = found.format_for(flags.layout_report)
            if report is None:
                self.instruments.say(text)
            else:
                report.write(f"{text}\n".encode())

    def _check_numerics(self, op: Operation, execute: Callable[[Sequence[Step]], None]) -> None:
        from tosa_opt.interface import inputs_for_module
        from tosa_passes.checking.numerics import check_steps
        from tosa_passes.checking.numerics.stretches import changes_values, check_around

        flags = self.flags
        given = inputs_for_module(op, flags.inputs) if flags.inputs else None
        with self.instruments.phase("Numerics check", "checking the numerics"):
            check = functools.partial(check_steps, seed=flags.seed)
            if any(map(changes_values, self.steps)):
                verdict = check_around(op, self.steps, execute, check, given)
            else:
                verdict = check(op, self.steps, lambda: execute(self.steps), inputs=given)
        self.instruments.say(verdict)
        if flags.check_numerics == "strict" and not verdict.passed:
            left = [f"'{each.function}'" for each in verdict.verdicts if not each.checked]
            which = f", and could not check {', '.join(left)}" * bool(left)
            raise TosaError(f"--check-numerics=strict needs every function to be checked{which}", self.name)
