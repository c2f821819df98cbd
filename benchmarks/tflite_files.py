"""Cycles, SRAM and ops on the CPU of the .tflite files that we write, beside those of Vela's own."""

import argparse
import json
import sys
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean

import tosa_ir
from measure import SHARED, TOSA_OPT, cpu_seconds, table

NPUS = {"ethos-u55-128": "Ethos_U55_High_End_Embedded", "ethos-u85-256": "Ethos_U85_SYS_DRAM_Mid"}
HEADER = [
    *("Model", "Vela's cycles", "Ours over Vela's", "SRAM in KiB", "Ops on the CPU", "Output", "Checked"),
    *("Reading, in runs of Vela", "All, in runs of Vela"),
]


def row_for(model: Path, npu: str, folder: Path) -> list[object]:
    report, output = (folder / f"{model.stem}_{npu}.{kind}" for kind in ("json", "tflite"))
    options = f"--tosa-optimize=target={npu} memory-mode=Shared_Sram"
    ours = cpu_seconds([*TOSA_OPT, model, options, "--check-numerics", f"--report={report}", "-o", output])
    flags = f"--accelerator-config={npu} --config=Arm/vela.ini --system-config={NPUS[npu]}"
    flags += " --memory-mode=Shared_Sram"
    vela = cpu_seconds([sys.executable, "-m", "ethosu.vela", model, *flags.split(), "--output-dir", folder])
    start = time.process_time()
    tosa_ir.load(model)
    reading = time.process_time() - start
    found = json.loads(report.read_text())
    before, after, placement = found["target"]["before"], found["target"]["after"], found["placement"]
    return [
        model.stem,
        before["cost"],
        after["cost"] / before["cost"],
        f"{before['sram'] / 1024:,.1f} → {after['sram'] / 1024:,.1f}",
        f"{placement['host_before']} → {len(placement['host'])}",
        "Vela's" if placement["is_velas_own"] else "ours",
        "no" if found["target"]["run"]["unchecked"] else "yes",
        reading / vela,
        round(ours / vela),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", type=Path, default=sorted(SHARED.glob("tflite/*.tflite")))
    parser.add_argument("--npu", choices=NPUS, action="append")
    parser.add_argument("--keep", type=Path, help="a folder for the written files")
    arguments = parser.parse_args()
    tosa_ir.load(arguments.models[0])  # so that no model's time has the imports
    with tempfile.TemporaryDirectory() as folder:
        for npu in arguments.npu or NPUS:
            rows = [row_for(model, npu, arguments.keep or Path(folder)) for model in arguments.models]
            print(f"{npu}: {geometric_mean(row[2] for row in rows):.3f} of Vela's cycles\n")
            table(HEADER, rows)


if __name__ == "__main__":
    main()
