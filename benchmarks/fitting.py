"""The least SRAM in which Vela runs each int8 network alone, beside what fit-sram=least reaches."""

import argparse
import json
import lzma
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import SHARED, TOSA_OPT, table

HEADER = [
    *("Network", "SRAM with Vela alone (KiB)", "with fit-sram", "ratio"),
    *("Cycles with Vela alone", "with fit-sram", "ratio", "Trials", "Emulator"),
]


def estimate(model: Path, npu: str) -> dict[str, int]:
    command = [sys.executable, SHARED / "tools/cycles.py", model, npu, "Shared_Sram", "--optimise=Size"]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def row(model: Path, npu: str, limit: str) -> list[object]:
    with tempfile.TemporaryDirectory() as folder:
        given, fitted, report = (Path(folder, name) for name in ("given.tosa", "fitted.tosa", "report.json"))
        given.write_bytes(
            lzma.decompress(model.read_bytes()) if model.suffix == ".xz" else model.read_bytes()
        )
        options = f"target={npu} memory-mode=Shared_Sram optimise=size fit-sram={limit}"
        command = [*TOSA_OPT, given, f"--tosa-optimize={options}", f"--report={report}", "-o", fitted]
        subprocess.run(command, check=True)
        search = json.loads(report.read_text())["target"]
        before, after = estimate(given, npu), estimate(fitted, npu)
    return [
        model.name.partition(".")[0],
        *(before["sram_kib"], after["sram_kib"], after["sram_kib"] / before["sram_kib"]),
        *(before["cycles"], after["cycles"], after["cycles"] / before["cycles"], search["trials"]),
        "WRONG" if search["run"]["wrong"] else "not run" if search["run"]["unchecked"] else "same bits",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    shared = [model for folder in ("npu", "fitting/npu") for model in sorted((SHARED / folder).glob("*.xz"))]
    parser.add_argument("models", type=Path, nargs="*", default=shared, help=".tosa or .tosa.xz files")
    parser.add_argument("--npu", default="ethos-u55-128")
    parser.add_argument("--limit", default="least", help="another value for fit-sram")
    arguments = parser.parse_args()
    table(HEADER, (row(model, arguments.npu, arguments.limit) for model in arguments.models))


if __name__ == "__main__":
    main()
