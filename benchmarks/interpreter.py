"""The NumPy engine on the pretrained ResNet-18, against PyTorch eager and Arm's reference model.

Each run of ours must also give PyTorch's logits, as exported and after --tosa-optimize.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measure import SHARED, TOSA_OPT, measure, table

TOSA_RUN = [sys.executable, "-m", "tosa_opt.run"]
THREADS = sorted({1, os.cpu_count() or 1})


def output_of(*command: object, threads: int | None = None) -> str:
    limits = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"] if threads else [], str(threads))
    words = [str(word) for word in command]
    return subprocess.run(
        words, env=os.environ | limits, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def against_pytorch(models: dict[str, Path], arrays: Path, seconds: list[float]) -> Iterator[list[object]]:
    for name, model in models.items():
        for threads, theirs in zip(THREADS, seconds):
            flags = ["--inputs", arrays, "--expect", arrays, "--repeat", 20]
            printed = output_of(*TOSA_RUN, model, *flags, threads=threads)
            error, ours = map(float, re.findall(r"(?:worst error|least) ([\d.e+-]+)", printed))
            yield [name, threads, ours, 1000 * theirs, ours / (1000 * theirs), f"{error:.1e}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--torch-env", type=Path, required=True, help="an environment for resnet18.py")
    parser.add_argument("--arm-env", type=Path, help="an environment with tosa-tools")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, exporter = Path(name), Path(__file__).with_name("resnet18.py")
        printed = output_of(
            args.torch_env / "bin/python", "-W", "ignore", exporter, folder, "--threads", *THREADS
        )
        arrays, flatbuffer = folder / "resnet18.npz", folder / "resnet18.tosa"
        models = {"as exported": folder / "resnet18.mlirbc", "optimised": folder / "optimised.mlirbc"}
        output_of(*TOSA_OPT, models["as exported"], "--tosa-optimize", "-o", models["optimised"])
        table(
            ["ResNet-18", "threads", "tosa-run, ms", "PyTorch, ms", "ours / PyTorch", "error in the logits"],
            against_pytorch(models, arrays, [float(line) for line in printed.split()]),
        )
        if args.arm_env:
            output_of(*TOSA_OPT, models["optimised"], "-o", flatbuffer)
            os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as the reference model has
            ours = measure([*TOSA_RUN, flatbuffer, "--inputs", arrays, "-o", folder / "ours.npz"]).seconds
            reference = [args.arm_env / "bin/python", SHARED / "tools/refrun.py"]
            theirs = measure([*reference, flatbuffer, arrays, folder / "arm.npz"], repeat=1).seconds
            output_of(*TOSA_RUN, flatbuffer, "--inputs", arrays, "--expect", folder / "arm.npz")
            table(
                ["Whole process, one thread", "tosa-run, s", "reference model, s", "reference / ours"],
                [["resnet18.tosa", ours, theirs, theirs / ours]],
            )


if __name__ == "__main__":
    main()
