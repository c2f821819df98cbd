"""What `tosa-run` does with its flags."""

from __future__ import annotations

import contextlib
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from tosa_ir.arrays import portable, write_arrays
from tosa_ir.bindings import Context, Module, new_context
from tosa_ir.diagnostics import listening, warn
from tosa_ir.ends import recorded_ends
from tosa_ir.errors import Diagnostic, TosaError
from tosa_ir.formats import is_tflite
from tosa_ir.graph import Node
from tosa_ir.graph.functions import name_of
from tosa_ir.interpreter import Interpreter
from tosa_ir.interpreter.arguments import checked_inputs
from tosa_ir.interpreter.comparison import compare, computed_elements, tolerance_of
from tosa_ir.interpreter.custom import Reference
from tosa_ir.interpreter.floats import real_outputs, stored_inputs
from tosa_ir.interpreter.inputs import find_inputs
from tosa_ir.ops import Variable
from tosa_ir.types import Array
from tosa_opt.inputs import display_name, held_bytes, read_module
from tosa_opt.interface import inputs_for, outputs_for
from tosa_opt.output import opened, refuse_to_overwrite
from tosa_opt.run.flags import RunFlags
from tosa_opt.supervisor import Status

if TYPE_CHECKING:
    from tosa_opt.run.compiled import CompiledModel


def command(flags: RunFlags, status: Status) -> int:
    def say(diagnostic: Diagnostic) -> None:
        status.stage("")
        print(diagnostic, file=sys.stderr, flush=True)

    with listening(say):
        return _run(flags, status)


def _run(flags: RunFlags, status: Status) -> int:
    if flags.output:
        refuse_to_overwrite(
            "-o", flags.output, {"/dev/stdin" if flags.model == "-" else flags.model: "the model"}
        )
    status.stage(f"reading {display_name(flags.model)}")
    context, data = new_context(flags.bindings), held_bytes(flags.model)
    compiled = _compiled_model(flags, context, data)
    module = compiled.module if compiled else read_module(flags.model, context, data)
    interpreter = Interpreter(module, meanings=_meanings(flags.meanings))
    function = interpreter.function(flags.function or "main")
    if flags.function not in (None, name_of(function)):
        raise TosaError(f"there is no function '{flags.function}'; there is '{name_of(function)}'")
    if function.blocks[0].arguments and not (flags.inputs or flags.random):
        raise TosaError(f"'{name_of(function)}' takes inputs: give --inputs FILE or --random")
    given, expected = inputs_for(function, flags.inputs), outputs_for(function, flags.expect)

    status.stage(f"running {name_of(function)}")
    inputs, outputs = given, None
    if flags.random and compiled:
        inputs = compiled.random_inputs(flags.seed or 0)
    elif flags.random:
        inputs, outputs = _random_run(interpreter, function, flags.seed or 0)
    if flags.floats and not any(end.scale for side in recorded_ends(function.op) for end in side):
        raise TosaError("--floats needs a model that records its scales; a .tosa file cannot", flags.model)
    inputs = checked_inputs(function, stored_inputs(function, inputs) if flags.floats else inputs)
    run: Callable[[], list[Array]] = partial(interpreter.run, function, inputs)
    if compiled:
        run = partial(compiled.run, inputs)
    elif flags.target:
        run, outputs = partial(_on_target, flags, module, interpreter, inputs), None
    elif flags.engine == "llvm":
        status.stage(f"compiling {name_of(function)}")
        run, outputs = _through_llvm(module, function, inputs, optimise=bool(flags.repeat)), None
        status.stage(f"running {name_of(function)}")
    outputs = run() if outputs is None else outputs
    outputs = real_outputs(function, outputs) if flags.floats else outputs
    timing = _timing(run, flags.repeat) if flags.repeat else None

    if flags.output:
        _save(flags.output, inputs if flags.random else [], outputs, status)
    status.stage("")
    if flags.expect:
        _expect(flags, expected, outputs, tolerance_of(computed_elements(interpreter.graph.nodes())))
    elif not flags.output:
        for number, array in enumerate(outputs):
            print(f"output{number}: {_summary(array)}")
    if timing:
        print(timing)
    return 0


def _compiled_model(flags: RunFlags, context: Context, data: bytes | None) -> CompiledModel | None:
    """For a .tflite file that holds an Ethos-U's commands."""
    name = display_name(flags.model)
    if data is None or not is_tflite(data, name):
        return None
    from tosa_ir.tflite.parsing import parse

    if not (model := parse(data, name)).is_compiled:
        return None
    if flags.target or flags.engine != "numpy":
        raise TosaError("the model is already compiled, so it takes no --target or --engine", name)
    from tosa_opt.run.compiled import CompiledModel

    return CompiledModel(model, context)


def _meanings(paths: tuple[str, ...]) -> Sequence[Reference]:
    if not paths:
        return ()
    from tosa_passes.rewrite.meanings import meanings_in

    return meanings_in(*paths)


def _random_run(interpreter: Interpreter, function: Node, seed: int) -> tuple[list[Array], list[Array]]:
    trial = find_inputs(interpreter, function, seed)
    if trial.error:
        raise trial.error
    return trial.inputs, trial.outputs


def _on_target(flags: RunFlags, module: Module, interpreter: Interpreter, inputs: list[Array]) -> list[Array]:
    from tosa_passes.targets.lookup import find_target
    from tosa_passes.targets.running import can_run
    from tosa_passes.targets.target import Miscompiled, TargetError

    with contextlib.closing(find_target(flags.target, **flags.vela_options())) as target:
        if not can_run(target):
            raise TosaError(f"the target {target.name} has no way to run a model: it must define 'run'")
        try:
            _held = target.price(module)  # While this lasts, Vela does not compile again.
        except TosaError as refusal:
            blame = "" if isinstance(refusal, TargetError) else f"{target.name} refuses the model: "
            raise TosaError(blame + refusal.message, refusal.position or flags.model) from None
        try:
            (outputs,) = target.run(module, [inputs])
        except TosaError as error:
            verdict = "is compiled wrongly for" if isinstance(error, Miscompiled) else "was not checked on"
            raise TosaError(f"the model {verdict} {target.name}: {error.message}", flags.model) from None
    if variable := next((node for node in interpreter.graph.nodes() if isinstance(node, Variable)), None):
        warn(f"one run cannot show whether {target.name} keeps the state of this variable", variable.location)
    return outputs


def _through_llvm(
    module: Module, function: Node, inputs: list[Array], optimise: bool
) -> Callable[[], list[Array]]:
    from tosa_passes.checking.llvm_engine import CompiledFunction

    compiled = CompiledFunction(
        module, name_of(function), [array.shape for array in inputs], optimise=optimise
    )
    return lambda: compiled.run(inputs)


def _timing(run: Callable[[], object], repeat: int) -> str:
    times = []
    for _ in range(repeat):
        start = time.perf_counter()
        run()
        times.append(1000 * (time.perf_counter() - start))
    return f"{repeat} runs: least {min(times):.3f} ms, median {statistics.median(times):.3f} ms"


def _save(path: str, inputs: list[Array], outputs: list[Array], status: Status) -> None:
    if path.endswith(".npy") and len(outputs) != 1:
        raise TosaError(f"an .npy file holds one array, and there are {len(outputs)} results", path)
    with opened(path, status) as file:
        if path.endswith(".npy"):
            np.save(file, portable(outputs[0]))
        else:
            write_arrays(file, inputs, outputs)


def _summary(array: Array) -> str:
    described, values = f"{array.dtype}{list(array.shape)}", portable(array)
    if array.size <= 16:
        return f"{described} [{', '.join(map(str, values.flat))}]"
    finite = values[np.isfinite(values)]
    if finite.size:
        described += f" min {finite.min()!s}, mean {finite.mean(dtype=np.float64):.6g}, max {finite.max()!s}"
    return described + f" ({array.size - finite.size} NaN or infinite)" * (finite.size < array.size)


def _expect(flags: RunFlags, expected: list[Array], outputs: list[Array], tolerance: float) -> None:
    where = flags.expect[0]
    if len(expected) != len(outputs):
        raise TosaError(f"{len(expected)} outputs are expected, but there are {len(outputs)}", where)
    faults = []
    for number, (wanted, found) in enumerate(zip(expected, map(portable, outputs))):
        if wanted.dtype.newbyteorder("=") != found.dtype:
            faults.append(f"output{number} is {found.dtype}, not {wanted.dtype}")
            continue
        comparison = compare(wanted, found, tolerance if flags.rtol is None else flags.rtol, flags.atol)
        if comparison.fault:
            faults.append(f"output{number} {comparison.fault}")
        else:
            print(f"output{number} matches: {comparison}")
    if faults:
        error = TosaError(faults[0], where)
        error.diagnostics += [TosaError(fault, where).diagnostics[0] for fault in faults[1:]]
        raise error
