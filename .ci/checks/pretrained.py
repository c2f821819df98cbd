"""Export the pretrained timm/resnet18.a1_in1k, optimise it, and compare its logits with PyTorch's."""

import argparse
import sys
import tempfile
from pathlib import Path

from common import ROOT, TOSA_OPT, TOSA_RUN, failure_of, report

EXPORTER = ROOT / "benchmarks/resnet18.py"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--torch-env", type=Path, required=True, help=f"an environment for {EXPORTER.name}")
    torch = parser.parse_args().torch_env / "bin/python"
    with tempfile.TemporaryDirectory() as folder:
        model, arrays = Path(folder, "resnet18.mlirbc"), Path(folder, "resnet18.npz")
        fault = (
            failure_of(torch, "-W", "ignore", EXPORTER, folder)
            or failure_of(*TOSA_OPT, model, "--tosa-optimize", "-o", model)
            or failure_of(*TOSA_RUN, model, "--inputs", arrays, "--expect", arrays)
        )
    return report({"resnet18": fault})


if __name__ == "__main__":
    sys.exit(main())
