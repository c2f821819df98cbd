"""--tosa-quantize on pretrained models, scored on photos that it has not seen; or on every float model.

../shared/quantize/peers.py exports the models, cuts the photos, and runs ExecuTorch's quantiser. Its
files stay in the folder, and are not made again.
"""

import argparse
import csv
import json
import subprocess
from collections import Counter
from pathlib import Path

import numpy as np

import tosa_ir
import tosa_passes
from measure import SHARED, TOSA_OPT, cpu_seconds, filled, measure, table
from tosa_ir import ops
from tosa_ir.graph import edit, editing
from tosa_ir.interpreter import Interpreter
from tosa_ir.interpreter.floats import real_outputs, stored_inputs
from tosa_ir.interpreter.op import GatherIndexError

RUNS = {
    "resnet18": ["", "compress min-sqnr=30"],
    "mobilenet_v2": ["", "activations=int16"],
    "deit_tiny": ["", "activations=int16"],
    "mobilenet_v3_small": ["", "activations=int16"],
}
NPUS = "ethos-u85-256", "ethos-u55-128"


def prepared(
    name: str, folder: Path, environment: Path, wanted: str = "float.mlirbc", steps: str = "data tosa"
) -> Path:
    if not (folder / name / wanted).exists():
        peers = [environment / "bin/python", "-B", "-W", "ignore", SHARED / "quantize/peers.py"]
        subprocess.run([*peers, name, folder, *steps.split()], check=True, stdout=subprocess.DEVNULL)
    return folder / name


def command(files: Path, options: str, result: Path) -> list[object]:
    flag = f"--tosa-quantize=inputs={files / 'calibration.npz'} {options}"
    return [*TOSA_OPT, files / "float.mlirbc", "--tosa-legalize", flag, "-o", result]


def scored(model: Path, files: Path) -> tuple[float, int]:
    """The SQNR of the logits against PyTorch's, and on how many photos the first class is the same."""
    interpreter, saved = Interpreter(tosa_ir.load(model)), np.load(files / "evaluation.npz")
    function, wanted = interpreter.function(), saved["output0"].astype(float)
    calls = [stored_inputs(function, [photo]) for photo in saved["input0"]]
    found = np.array([real_outputs(function, interpreter.run(function, call))[0] for call in calls])
    sqnr = 10 * np.log10(np.square(wanted).sum() / np.square(wanted - found).sum())
    return float(sqnr), int((wanted.argmax(-1) == found.argmax(-1)).sum())


def result_of(files: Path, options: str) -> Path:
    return files / f"quantised {options}.mlirbc"


def accuracy(files: Path, options: str) -> list[object]:
    report, run = files / "report.json", command(files, options, result_of(files, options))
    seconds = cpu_seconds(run)
    megabytes = measure([*run, f"--report={report}"], 1).megabytes
    found = json.loads(report.read_text())["quantization"]
    return [files.name, options, seconds, megabytes, found["outputs"][0]["sqnr"], result_of(files, options)]


def searched(files: Path, options: str, npu: str) -> list[object]:
    search = tosa_passes.Optimize(target=npu, memory_mode="Shared_Sram")
    (report,) = tosa_passes.run(tosa_ir.load(result_of(files, options)), search)
    price = report.target.after
    return [files.name, options, npu, round(price.cost), round(price.sram / 1024), round(price.size / 1024)]


def zero_the_integers(module) -> None:
    with editing(module.operation) as graph:
        for node in graph.nodes():
            if isinstance(node, ops.Constant) and node.output.dtype == "i32" and not node.is_splat:
                zeros = edit.const_like(graph, np.zeros_like(node.data()), node.output, node)
                graph.replace(node.output, zeros)


def coverage(name: str, folder: Path) -> list[object]:
    """With seeded weights and inputs. The integers are ones and zeros, which suit masks and tokens alike."""
    module, random = tosa_ir.load(path := filled(name, folder / "filled.mlirbc")), np.random.default_rng(0)
    path.unlink()
    tosa_passes.run(module, "tosa-legalize")
    interpreter = Interpreter(module)
    function = interpreter.function()
    arguments = function.blocks[0].arguments
    samples = [
        [random.standard_normal(x.sizes) if x.is_float else random.integers(0, 2, x.sizes) for x in arguments]
        for _ in range(4)
    ]
    try:
        interpreter.run(function, [x.astype(y.element.dtype) for x, y in zip(samples[0], arguments)])
    except GatherIndexError:  # Seeded constants have put the indices out of range.
        zero_the_integers(module)
        name += ", with its integer constants zeroed"
    (report,) = tosa_passes.run(module, tosa_passes.Quantize(samples))
    left = Counter(op.op for op in report.float_ops)
    return [name, min(report.sqnr), ", ".join(f"{count} {op}" for op, count in left.items())]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--torch-env", type=Path, help="one with torch-mlir, timm and scikit-image")
    parser.add_argument("--executorch-env", type=Path, help="one with ExecuTorch, timm and scikit-image")
    parser.add_argument("--coverage", nargs="*", metavar="MODEL", help="these shared models instead, or all")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    if args.coverage is not None:
        paths = sorted([*SHARED.glob("models/*.mlir"), *SHARED.glob("pretrained/*.mlir")])
        names = args.coverage or [path.stem for path in paths if "dynamic" not in path.stem]
        return table(["Model", "SQNR, dB", "Ops that stay float"], (coverage(x, args.folder) for x in names))
    runs = [(prepared(name, args.folder, args.torch_env), options) for name in RUNS for options in RUNS[name]]
    # All are measured before any is scored, since a child's peak memory counts this process's.
    rows = [accuracy(*run) for run in runs]
    header = [
        "Model",
        "Options",
        "CPU seconds",
        "MiB",
        "Held back, dB",
        "Other photos, dB",
        "Same class, of 48",
    ]
    table(header, ([*row[:-1], *scored(row[-1], files)] for row, (files, _) in zip(rows, runs)))
    header = ["Model", "Options", "NPU", "Cycles", "SRAM, KiB", "Flash, KiB"]
    table(header, (searched(*run, npu) for run in runs[:3] for npu in NPUS))
    if args.executorch_env:
        for name in "resnet18", "mobilenet_v2", "mobilenet_v3_small":
            prepared(name, args.folder, args.executorch_env, "executorch.tosa", "executorch")
        header, *rows = csv.reader((args.folder / "peers.tsv").read_text().splitlines(), delimiter="\t")
        table(header, (row for row in rows if row[1] == "executorch"))


if __name__ == "__main__":
    main()
