"""`-o NAME.tflite`: the pipeline's last pass makes the file for the board."""

from __future__ import annotations

from collections.abc import Sequence

from tosa_ir.bindings import Module
from tosa_ir.diagnostics import warn
from tosa_ir.errors import Position, TosaError
from tosa_ir.formats import is_tflite
from tosa_ir.graph import Graph
from tosa_ir.interpreter.arguments import checked_inputs
from tosa_ir.interpreter.floats import stored_inputs
from tosa_ir.tflite import NEEDS_TARGET
from tosa_opt.flags import OptFlags
from tosa_opt.inputs import display_name
from tosa_opt.instruments import Instruments
from tosa_opt.interface import inputs_for_module
from tosa_passes.checking.numerics.report import Verdict
from tosa_passes.driver.pipeline import Step
from tosa_passes.tflite.compiling import TfliteFile, compile_tflite, vela_for
from tosa_passes.transforms.optimize import Optimize


class Board:
    def __init__(self, flags: OptFlags, steps: Sequence[Step]) -> None:
        if not steps or type(options := steps[-1].action) is not Optimize:
            raise TosaError(NEEDS_TARGET, flags.output)
        vela_for(options).close()
        if flags.check_numerics and not options.run_result:
            raise TosaError(
                "--check-numerics compares the written file by running it, which run-result=false forbids"
            )
        self._flags, self._options, self._step, self._is_alone = flags, options, steps[-1], len(steps) == 1

    def file(self, module: Module, data: bytes | None, instruments: Instruments) -> TfliteFile:
        """`module` is what the other passes have made of the input, whose bytes may be in `data`."""
        flags, op, name = self._flags, module.operation, display_name(self._flags.input)
        is_file = data is not None and is_tflite(data, name)
        if is_file and not self._is_alone:
            warn(
                "after other passes, the model counts as TOSA: it is not compared with Vela's own result",
                name,
            )
        source, given = data if is_file and self._is_alone else module, None
        if flags.inputs:
            function, arrays = next(Graph(op).functions()), inputs_for_module(op, flags.inputs)
            # The user's floats are for the model as it was before a pass quantised it.
            given = checked_inputs(function, arrays if self._is_alone else stored_inputs(function, arrays))
        with instruments.step(self._step, op):
            made = compile_tflite(
                source, self._options, name=name, context=op.context, inputs=given, seed=flags.seed
            )
        if flags.check_numerics and made.report.target and (run := made.report.target.run):
            if run.wrong:
                raise TosaError(f"the written file would compute something else: {run.wrong}", name)
            detail = run.unchecked or f"the written file gives the same values, in {run.calls} calls in a row"
            instruments.say(Verdict("main", not run.unchecked, detail, Position(name)))
        return made
