"""Each case that a U55 refuses is cured, and what Vela makes of it gives the same values on the emulator."""

import sys

import numpy as np
from common import ROOT, SHARED, report, saved_arrays

import tosa_ir
import tosa_passes
from tosa_ir.diagnostics import listening

sys.path.append(str(ROOT / "benchmarks"))
from npu_ops import NPUS, warm_target

CASES = sorted((SHARED / "fitting").glob("u55-*.mlir"))


def fault_on_the_emulator(target, case):
    module, (inputs, outputs) = tosa_ir.load(case), saved_arrays(case)
    try:
        with listening(None):
            tosa_passes.run(module, tosa_passes.Optimize(target=target))
        (found,) = target.run(module, [inputs])
    except tosa_ir.TosaError as error:
        return str(error)
    is_same = all(np.array_equal(*pair) for pair in zip(found, outputs, strict=True))
    return None if is_same else "the emulator gives other values"


if __name__ == "__main__":
    u55 = warm_target(NPUS["U55"])
    faults = {case.stem: fault_on_the_emulator(u55, case) for case in CASES}
    sys.exit(report(faults))
