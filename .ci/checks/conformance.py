"""Run the operator cases made with Arm's reference model, and compare with its outputs."""

from __future__ import annotations

import argparse
import sys
import warnings
from pathlib import Path

import ml_dtypes
import numpy as np

import tosa_ir
from tosa_ir.types import Array

SHARED = Path(__file__).resolve().parents[3] / "shared"


def difference(got: Array, want: Array, inexact_round: bool) -> str | None:
    """What is wrong, by the rules of the cases' README."""
    if got.shape != want.shape:
        return f"shape {got.shape}, not {want.shape}"
    if want.dtype.kind != "f":
        if got.dtype != want.dtype:
            return f"type {got.dtype}, not {want.dtype}"
        error, allowed = np.abs(got.astype(np.int64) - want).max(), float(inexact_round)
    else:
        finite = np.isfinite(want)
        if not np.array_equal(got.astype(want.dtype)[~finite], want[~finite], equal_nan=True):
            return "NaN or infinity in other places"
        error = np.abs(got.astype(np.float64)[finite] - want[finite]).max(initial=0)
        steps = {4: 16, 2: 4, 1: 0}[got.itemsize]
        allowed = steps * float(ml_dtypes.finfo(got.dtype).eps) * float(np.abs(want[finite]).max(initial=0))
    return None if error <= allowed else f"error {error:g}, with {allowed:g} allowed"


def fault_in(case: Path) -> str | None:
    with np.load(case.with_suffix(".npz")) as saved:
        inputs, outputs = (
            [saved[f"{stem}{number}"] for number in range(sum(key.startswith(stem) for key in saved))]
            for stem in ("input", "output")
        )
    try:
        results = tosa_ir.evaluate(tosa_ir.load(case), inputs)
    except tosa_ir.TosaError as error:
        return str(error)
    inexact_round = "INEXACT_ROUND" in case.read_text()
    faults = [difference(got, want, inexact_round) for got, want in zip(results, outputs, strict=True)]
    return next(filter(None, faults), None)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=SHARED / "conformance")
    cases = sorted(parser.parse_args().folder.glob("*.mlir"))
    warnings.simplefilter("error")
    faults = {case.stem: fault for case in cases if (fault := fault_in(case))}
    for name, fault in faults.items():
        print(f"{name}: {fault}")
    print(f"{len(cases) - len(faults)} passed, {len(faults)} failed")
    return 1 if faults or not cases else 0


if __name__ == "__main__":
    sys.exit(main())
