"""The verdict of --check-numerics on --tosa-optimize, and what the check costs, for each model.

Times are CPU seconds on one thread. The check's leaves out the pipeline itself.
"""

import argparse
import os
import time
from collections.abc import Callable
from pathlib import Path

from measure import TOSA_OPT, measure, table


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def timed(path: Path) -> list[object]:
    # NumPy reads the number of threads when it is imported.
    import tosa_ir
    from tosa_ir.interpreter import Interpreter
    from tosa_ir.interpreter.inputs import find_inputs
    from tosa_ir.interpreter.probe import Probe
    from tosa_passes.checking.numerics import NumericsError, check_steps
    from tosa_passes.driver.pipeline import run_steps, steps_of

    module = tosa_ir.load(path)
    interpreter = Interpreter(module)
    interpreter.wraps_indices = True  # Random weights may fill a table of indices.
    function = interpreter.function()
    inputs = find_inputs(interpreter, function, 0).inputs
    one_run = min(seconds(lambda: interpreter.run(function, inputs, Probe())) for _ in range(2))

    op, pipeline = module.operation, []
    steps, start = steps_of("tosa-optimize", op), time.process_time()
    try:
        report = check_steps(op, steps, lambda: pipeline.append(seconds(lambda: run_steps(op, steps))))
        verdict = "passed" if report else str(report)
    except NumericsError as error:
        verdict = str(error)
    check = time.process_time() - start - sum(pipeline)
    return [path.name.split(".")[0], verdict, one_run, check, check / one_run]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path, help="models that have their weights")
    parser.add_argument("--memory", action="store_true", help="the command's peak memory instead")
    args = parser.parse_args()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    if not args.memory:
        table(["Model", "Verdict", "One run", "The check", "Ratio"], map(timed, args.models))
        return

    def peaks(path: Path) -> list[object]:
        command = [*TOSA_OPT, path, "--tosa-optimize", "--emit-bytecode"]
        return [path.stem, *(measure(command + more, 1).megabytes for more in ([], ["--check-numerics"]))]

    table(["Model", "MB without the check", "MB with it"], map(peaks, args.models))


if __name__ == "__main__":
    main()
