"""ExecuTorch's int8 networks keep their bytes in Arm's model and on the emulator, and meet Vela's limits."""

from __future__ import annotations

import argparse
import csv
import json
import lzma
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import reference_model
from common import ROOT, SHARED, TOSA_OPT, report, run
from downstream import INT8, NPUS, Fault, written

import tosa_ir

U55, U85 = NPUS
BASELINE = {
    (row["network"], row["npu"]): row
    for row in csv.DictReader((SHARED / "npu/baseline.tsv").read_text().splitlines(), delimiter="\t")
}
# The larger networks, and the other NPU for some of these, are left to benchmarks/npu.py.
NETWORKS = {
    "conformer_2": [U85],
    "espcn": [U55, U85],
    "mobilenet_v3_small": [U85],
    "shufflenet_v2": [U85],
    "squeezenet1_1": [U55],
    "tcresnet14": [U55],
    "unet": [U55],
}
# The baseline splits the channels of 3x3 layers on the U85, which gains only in Vela's estimate. We do not.
SLACK = {("espcn", U85): 1.03}
# For each: the NPU, whether Vela optimises for size, and the limits.
FIGURES = {
    "npu/espcn.tosa.xz": (U55, True, {"cycles": 7_100_000, "sram_kib": 384}),
    "compiled/fits-only-before.mlir": (U55, True, {"sram_kib": 54}),
    "compiled/mean-loses-multiplier.mlir": (U85, False, {}),
    "compiled/matmul-row.mlir": (U55, False, {}),
    "fitting/npu/ssd_fpn.tosa.xz": ("ethos-u65-256", False, {"cycles": 0.65 * 1_133_725, "sram_kib": 384}),
    "fitting/npu/tcn.tosa.xz": ("ethos-u55-64", False, {"cycles": 1_070_000}),
}
NOT_RIGHT = "wrong", "unchecked", "dropped"
# --tosa-optimize without a target makes each of these slower on some NPU, or stops it from compiling.
DELICATE = [
    "argmax-leaves-channel-axis.mlir",
    "reverse-moves-to-channel-axis.mlir",
    "slice-hoisted.mlir",
    "channel-shuffle.tosa",
]


def estimate(model: Path, npu: str, *flags: str) -> dict[str, int]:
    found = json.loads(run(sys.executable, SHARED / "tools/cycles.py", model, npu, *flags).stdout)
    if "error" in found:
        raise Fault(f"Vela refuses {model.name} for the {npu}: {found['error']}")
    return found


def require(model: Path, npu: str, *flags: str, **limits: float) -> None:
    found = estimate(model, npu, *flags)
    for name, limit in limits.items():
        if found[name] > limit:
            raise Fault(f"{model.name} takes {found[name]} {name} on the {npu}, with {limit:.0f} allowed")


def require_same_bytes(program: Path, *models: Path) -> None:
    outputs = []
    for model in models:
        module = tosa_ir.load(model)
        inputs = [np.resize(INT8, type.shape) for type in module.body.operations[0].type.inputs]
        outputs.append([array.tobytes() for array in reference_model.run(program, model, module, inputs)])
        if outputs[-1] != outputs[0]:
            raise Fault(f"Arm's reference model gives other bytes for {model.name}")


def for_target(source: Path, npu: str, options: str = "") -> Path:
    """The result, whose commands have been run and found right, with no step dropped for that."""
    output, saved = source.with_name(f"{npu}.tosa"), source.with_name("report.json")
    done = run(
        *TOSA_OPT, source, f"--tosa-optimize=target={npu} {options}", f"--layout-report={saved}", "-o", output
    )
    if done.returncode or any(map(json.loads(saved.read_text())["target"]["run"].get, NOT_RIGHT)):
        raise Fault(done.stderr)
    return output


def unpacked(model: Path, folder: Path) -> Path:
    if model.suffix != ".xz":
        return written(model, folder / "given.tosa")
    (folder / "given.tosa").write_bytes(lzma.decompress(model.read_bytes()))
    return folder / "given.tosa"


def check_figures(name: str, _: Path, folder: Path) -> None:
    npu, is_for_size, limits = FIGURES[name]
    result = for_target(unpacked(SHARED / name, folder), npu, "optimise=size" * is_for_size)
    require(result, npu, *["--optimise=Size"] * is_for_size, **limits)


def check_network(name: str, program: Path, folder: Path) -> None:
    source = unpacked(SHARED / f"npu/{name}.tosa.xz", folder)
    results = [written(source, folder / "plain.tosa", "--tosa-optimize", "--check-numerics")]
    for npu in NPUS:
        row = BASELINE[name, npu]
        require(results[0], npu, cycles=1.04 * int(row["exported"]))
        if npu in NETWORKS[name]:
            results.append(for_target(source, npu))
            cycles = min(SLACK.get((name, npu), 1.02) * int(row["reached"]), int(row["exported"]))
            require(results[-1], npu, cycles=cycles, sram_kib=int(row["exported_sram_kib"]))
    require_same_bytes(program, source, *results)


def check_share_left(model: Path, share: float, program: Path, folder: Path) -> None:
    source = unpacked(model, folder)
    results = [for_target(source, npu) for npu in NPUS]
    for npu, result in zip(NPUS, results):
        before = estimate(source, npu)
        require(result, npu, cycles=share * before["cycles"], sram_kib=before["sram_kib"])
    require_same_bytes(program, source, *results)


def fault_in(check: Callable[[Path, Path], None], program: Path) -> str | None:
    with tempfile.TemporaryDirectory() as folder:
        try:
            return check(program, Path(folder))
        except (Fault, subprocess.CalledProcessError) as fault:
            return getattr(fault, "stderr", None) or str(fault)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--arm-env", type=Path, required=True, help="an environment that has tosa-tools")
    program = reference_model.program_in(parser.parse_args().arm_env)
    checks = {name: partial(check_network, name) for name in NETWORKS}
    checks |= {name: partial(check_share_left, SHARED / "downstream" / name, 1) for name in DELICATE}
    checks |= {name: partial(check_figures, name) for name in FIGURES}
    checks["segmenter"] = partial(check_share_left, ROOT / "examples/segmenter.tosa", 0.75)
    with ThreadPoolExecutor(2) as threads:
        return report(dict(zip(checks, threads.map(partial(fault_in, program=program), checks.values()))))


if __name__ == "__main__":
    sys.exit(main())
