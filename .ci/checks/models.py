"""Fill each shared model with weights, and hold the passes' results against baseline.tsv and the model."""

import argparse
import csv
import json
import os
import re
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common import SHARED, TOSA_OPT, failure_of, report, run

VALIDATE = "--tosa-attach-target=level=none profiles=pro_int,pro_fp", "--tosa-validate"


class Model:
    def __init__(self, baseline: dict[str, str], folder: Path, mlir_opt: str) -> None:
        self.baseline, self.mlir_opt = baseline, mlir_opt
        self.filled, self.result = folder / "filled.mlirbc", folder / "result.mlirbc"
        source = SHARED / "models" / f"{baseline['model']}.mlir"
        fill = SHARED / "tools/fill_weights.py"
        run(sys.executable, fill, source, "--as-exported", "-o", self.filled, check=True)

    def _excess(self, column: str, constants_too: bool) -> str | None:
        counted = run(sys.executable, SHARED / "tools/yardstick.py", "count", self.result, check=True).stdout
        left = json.loads(counted[counted.index("{") :])
        if left["activations"][1] > int(self.baseline[column]):
            return f"{left['activations'][1]} bytes moved, more than '{column}': {self.baseline[column]}"
        return "a transpose of a constant is left" if constants_too and left["constants"][0] else None

    def _kinds_of_fault(self, path: Path) -> set[str]:
        errors = run(self.mlir_opt, path, *VALIDATE, "-o", os.devnull).stderr
        return {re.sub(r"^'[\w.]+' op |\(.*", "", text) for text in re.findall(r"error: (.*)", errors)}

    def reduced(self) -> str | None:
        # Counted before the lowering, after which the yardstick takes reshaped constants for activations.
        return (
            failure_of(*TOSA_OPT, self.filled, "--tosa-reduce-transposes", "-o", self.result)
            or self._excess("upstream", constants_too=False)
            or failure_of(*TOSA_OPT, self.result, "--tosa-to-tensor", "-o", self.result)
            or failure_of(self.mlir_opt, self.result, "--emit-bytecode", "-o", os.devnull)
        )

    def _least(self, options: str, column: str) -> str | None:
        flags = f"--tosa-optimize={options}", "--check-numerics", "--layout-report"
        done = run(*TOSA_OPT, self.filled, *flags, "-o", self.result)
        if done.returncode or "'main' passed" not in done.stderr or "(proved least)" not in done.stderr:
            return done.stderr[:2000]
        return self._excess(column, constants_too=True)

    def optimised(self) -> str | None:
        if fault := self._least("", "least"):
            return fault
        new = self._kinds_of_fault(self.result) - self._kinds_of_fault(self.filled)
        return f"--tosa-validate finds new faults: {new}" if new else None

    def swapped(self) -> str | None:
        return self._least("swap-matmul=true", "least_swapped")


def faults_in(baseline: dict[str, str], mlir_opt: str) -> dict[str, str | None]:
    with tempfile.TemporaryDirectory() as folder:
        model = Model(baseline, Path(folder), mlir_opt)
        checks = [model.reduced, model.optimised]
        if baseline["least_swapped"] != baseline["least"]:
            checks.append(model.swapped)
        return {f"{baseline['model']}, {check.__name__}": check() for check in checks}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="MODEL", help="these models, or all")
    parser.add_argument("--mlir-opt", default="mlir-opt-22")
    args = parser.parse_args()
    with (SHARED / "models/baseline.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    rows = [row for row in rows if not args.names or row["model"] in args.names]
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    with ThreadPoolExecutor(2) as pool:
        results = pool.map(lambda row: faults_in(row, args.mlir_opt), rows)
    return report({name: fault for faults in results for name, fault in faults.items()})


if __name__ == "__main__":
    sys.exit(main())
