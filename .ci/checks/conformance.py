"""Run the operator cases made with Arm's reference model, and compare with its outputs."""

from __future__ import annotations

import sys
import warnings
from pathlib import Path

import ml_dtypes
import numpy as np
from common import SHARED, report, saved_arrays

import tosa_ir
from tosa_ir.types import Array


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
    inputs, outputs = saved_arrays(case)
    try:
        results = tosa_ir.evaluate(tosa_ir.load(case), inputs)
    except tosa_ir.TosaError as error:
        return str(error)
    inexact_round = "INEXACT_ROUND" in case.read_text()
    faults = [difference(got, want, inexact_round) for got, want in zip(results, outputs, strict=True)]
    return next(filter(None, faults), None)


if __name__ == "__main__":
    warnings.simplefilter("error")
    sys.exit(report({case.stem: fault_in(case) for case in sorted(SHARED.glob("conformance/*.mlir"))}))
