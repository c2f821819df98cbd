"""Run the shared models that come with their framework's outputs, as they are and after the passes."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from common import SHARED, TOSA_OPT, TOSA_RUN, failure_of, report


def faults_in(arrays: Path, folder: Path) -> Iterator[tuple[str, str | None]]:
    model, result = arrays.with_suffix(".mlir"), folder / "result.mlir"
    compare = ["--inputs", arrays, "--expect", arrays]
    for engine in ("numpy", "llvm"):
        yield engine, failure_of(*TOSA_RUN, model, *compare, "--engine", engine)
    fault = failure_of(*TOSA_OPT, model, "--tosa-optimize", "-o", result)
    yield "optimised", fault or failure_of(*TOSA_RUN, result, *compare)
    if model.parent.name == "tiny":
        fault = failure_of(*TOSA_OPT, model, "--tosa-reduce-transposes", "--tosa-to-tensor", "-o", result)
        yield "lowered", fault or failure_of(sys.executable, SHARED / "tools/execute.py", result, arrays)


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        faults = {
            f"{arrays.stem}, {how}": fault
            for arrays in sorted(SHARED.glob("models/*/*.npz"))
            for how, fault in faults_in(arrays, Path(folder))
        }
    return report(faults)


if __name__ == "__main__":
    sys.exit(main())
