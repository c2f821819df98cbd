"""Export the pretrained timm/resnet18.a1_in1k, optimise it, and compare its logits with PyTorch's."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

EXPORTER = Path(__file__).resolve().parents[2] / "benchmarks/resnet18.py"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--torch-env", type=Path, required=True, help=f"an environment for {EXPORTER.name}")
    torch = parser.parse_args().torch_env / "bin/python"
    with tempfile.TemporaryDirectory() as folder:
        model, arrays, optimised = (
            Path(folder, name) for name in ("resnet18.mlirbc", "resnet18.npz", "o.mlirbc")
        )
        commands = [
            [torch, "-W", "ignore", EXPORTER, folder],
            [sys.executable, "-m", "tosa_opt", model, "--tosa-optimize", "-o", optimised],
            [sys.executable, "-m", "tosa_opt.run", optimised, "--inputs", arrays, "--expect", arrays],
        ]
        failed = any(subprocess.run(command).returncode for command in commands)
    print(f"{not failed:d} passed, {failed:d} failed")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
