"""Vela's estimates for the int8 models on Arm's NPUs, before and after --tosa-optimize."""

import argparse
import csv
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measure import SHARED, TOSA_OPT, table

ACCELERATORS = ["ethos-u55-128", "ethos-u85-256"]
PIPELINES = {"as exported": [], "optimised": ["--tosa-optimize"], "with io=free": ["--tosa-optimize=io=free"]}


def estimate(vela: Path, model: Path, passes: list[str], accelerator: str) -> tuple[int, float]:
    """Cycles, and KiB of SRAM."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run([*TOSA_OPT, model, *passes, "-o", folder / "model.tosa"], check=True)
        command = [vela, folder / "model.tosa", "--accelerator-config", accelerator, "--output-dir", folder]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        (summary,) = folder.glob("*.csv")
        (row,) = csv.DictReader(summary.read_text().splitlines())
    return int(row["cycles_total"]), float(row["sram_memory_used"])


def rows(vela: Path, models: list[Path]) -> Iterator[list[object]]:
    for model in models:
        for accelerator in ACCELERATORS:
            found = {name: estimate(vela, model, passes, accelerator) for name, passes in PIPELINES.items()}
            before, _ = found["as exported"]
            for name, (cycles, sram) in found.items():
                yield [model.stem, accelerator, name, cycles, f"{cycles / before - 1:+.1%}", sram]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vela-env", type=Path, required=True, help="an environment that has ethos-u-vela")
    arguments = parser.parse_args()
    models = sorted((SHARED / "models" / "int8").glob("*.mlir"))
    header = ["Model", "NPU", "Pipeline", "Cycles", "Change", "SRAM (KiB)"]
    table(header, rows(arguments.vela_env / "bin" / "vela", models))


if __name__ == "__main__":
    main()
