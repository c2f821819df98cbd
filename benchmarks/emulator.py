"""The CPU time that the emulator takes for int8 networks, over the interpreter's in the same run.

The first run decodes the weights, in a child process whose time is counted. Later runs reuse them.
"""

import argparse
import contextlib
import lzma
import resource
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import geometric_mean

import numpy as np

import tosa_ir
from measure import SHARED, table
from tosa_ir.interpreter import Interpreter
from tosa_ir.interpreter.inputs import find_inputs
from tosa_passes.targets.ethos_u.emulator import Emulator
from tosa_passes.targets.lookup import find_target

NPUS = ["ethos-u55-128", "ethos-u65-512", "ethos-u85-256"]


def seconds(work: Callable[[], object]) -> float:
    def used() -> float:
        return sum(
            sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
        )

    start = used()
    work()
    return used() - start


def figures(path: Path, npu: str) -> tuple[float, float, bool]:
    """The ratios of a first run and of a later one, and whether the results are the same."""
    module = tosa_ir.load(lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path)
    interpreter = Interpreter(module)
    function = interpreter.function("main")
    trial = find_inputs(interpreter, function, 0)
    with contextlib.closing(find_target(npu)) as target:
        emulator = Emulator(target.compile(module))
    first, again = (seconds(lambda: emulator.run(trial.inputs)) for _ in range(2))
    peer = seconds(lambda: interpreter.run(function, trial.inputs))
    pairs = zip(emulator.run(trial.inputs), trial.outputs)
    return first / peer, again / peer, all(np.array_equal(a.ravel(), b.ravel()) for a, b in pairs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    shared = sorted([*SHARED.glob("npu/*.tosa.xz"), *SHARED.glob("fitting/npu/*.tosa.xz")])
    parser.add_argument("models", type=Path, nargs="*", default=shared, help=".tosa or .tosa.xz files")
    models = parser.parse_args().models

    def rows() -> Iterator[list[object]]:
        ratios = []
        for path in models:
            found = [figures(path, npu) for npu in NPUS]
            ratios.append([ratio for each in found for ratio in each[:2]])
            wrong = [npu for npu, each in zip(NPUS, found) if not each[2]]
            yield [path.name.partition(".")[0], *ratios[-1], ", ".join(wrong)]
        yield ["geometric mean", *map(geometric_mean, zip(*ratios)), ""]

    table(["Network", *(name for npu in NPUS for name in (f"{npu}, first", "again")), "Differs on"], rows())


if __name__ == "__main__":
    main()
