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

import numpy as np

from measure import TOSA_OPT, arm_program, measure, table

TOSA_RUN = [sys.executable, "-m", "tosa_opt.run"]
THREADS = sorted({1, os.cpu_count() or 1})
PIPELINES = {"as exported": [], "optimised": ["--tosa-optimize"]}


def output_of(*command: object) -> str:
    return subprocess.check_output([str(word) for word in command], text=True)


def rows(folder: Path, torch_env: Path, reference: Path) -> Iterator[list[object]]:
    exporter = [torch_env / "bin/python", "-W", "ignore", Path(__file__).with_name("resnet18.py")]
    torch_seconds = [float(line) for line in output_of(*exporter, folder, "--threads", *THREADS).split()]
    arrays, model = folder / "resnet18.npz", folder / "model.tosa"
    np.save(folder / "in.npy", np.load(arrays)["input0"])
    ours = [*TOSA_RUN, model, "--inputs", arrays]
    arms = [reference, f"--flatbuffer_dir={folder}", f"--output_dir={folder}", f"--tosa_file={model}"]
    arms += ["--ifm_name=input0", "--ifm_file=in.npy", "--ofm_name=output0", "--ofm_file=out.npy"]
    for name, passes in PIPELINES.items():
        output_of(*TOSA_OPT, folder / "resnet18.mlirbc", *passes, "-o", model)
        for threads, torch in zip(THREADS, torch_seconds):
            os.environ.update(OMP_NUM_THREADS=str(threads), OPENBLAS_NUM_THREADS=str(threads))
            printed = output_of(*ours, "--expect", arrays, "--repeat", 20)
            own = float(re.findall(r"least ([\d.]+) ms", printed)[0]) / 1000
            whole, loading = (measure([*arms, f"--validate_only={flag}"]).seconds for flag in (0, 1))
            output_of(*ours, "--expect", folder / "out.npy")
            ratios = own / torch, (whole - loading) / own, whole / measure(ours).seconds
            yield [name, threads, 1000 * own, *ratios]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--torch-env", type=Path, required=True, help="an environment for resnet18.py")
    parser.add_argument("--arm-env", type=Path, required=True, help="an environment that has tosa-tools")
    args = parser.parse_args()
    header = ["ResNet-18", "Threads", "Ours, ms", "Ours / PyTorch", "Arm's / ours", "The same, whole process"]
    with tempfile.TemporaryDirectory() as folder:
        table(header, rows(Path(folder), args.torch_env, arm_program(args.arm_env, "tosa_reference_model")))


if __name__ == "__main__":
    main()
