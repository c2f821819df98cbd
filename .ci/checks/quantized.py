"""Quantise a pretrained model, and the ONNX files. The NPUs and Arm's reference model must agree."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import reference_model
from common import ROOT, SHARED, TOSA_OPT, TOSA_RUN, failure_of, report

import tosa_ir
from tosa_ir.interpreter import Interpreter
from tosa_ir.interpreter.floats import stored_inputs

sys.path.append(str(ROOT / "benchmarks"))
import quantize as benchmark

PAIRS = SHARED / "quantize/onnx_qdq.onnx"
LEAST_SQNR = {"resnet18": 29, "mobilenet_v2": 23, "deit_tiny": 12, "mobilenet_v3_small": 0}


def fault_on_npus(model: Path, arrays: Path, *flags: object) -> str | None:
    run = *TOSA_RUN, model, "--inputs", arrays, "--expect", arrays, *flags
    return next(filter(None, (failure_of(*run, f"--target={npu}") for npu in benchmark.NPUS)), None)


def fault_in_pretrained(files: Path, program: Path) -> str | None:
    model, written, arrays = files / "int8.mlirbc", files / "int8.tosa", files / "golden.npz"
    if fault := failure_of(*benchmark.command(files, "", model)) or failure_of(
        *TOSA_OPT, model, "-o", written
    ):
        return fault
    sqnr, _ = benchmark.scored(model, files)
    print(f"{files.name}: {sqnr:.1f} dB on other photos")
    if sqnr < LEAST_SQNR[files.name]:
        return f"that is less than {LEAST_SQNR[files.name]} dB"
    photo = np.load(files / "evaluation.npz")["input0"][0]
    inputs = stored_inputs(Interpreter(tosa_ir.load(model)).function(), [photo])
    (expected,) = reference_model.run(program, written, tosa_ir.load(written), inputs)
    np.savez(arrays, input0=inputs[0], output0=expected)
    return fault_on_npus(written, arrays)


def fault_in_pairs(python: Path, source: Path, folder: Path) -> str | None:
    """Within two steps of ONNX Runtime's result."""
    read, model = folder / "read.mlirbc", folder / "pairs.mlir"
    return (
        failure_of(python, "-m", "tosa_opt", "--bindings=torch_mlir", source, "-o", read)
        or failure_of(*TOSA_OPT, read, "--tosa-legalize", "--tosa-quantize", "-o", model)
        or ("floats are left" if "xf32" in model.read_text() else None)
        or fault_on_npus(model, PAIRS.with_suffix(".npz"), "--floats", "--rtol=0", "--atol=0.039")
    )


def with_unsigned_pairs(python: Path, source: Path, folder: Path) -> Path:
    """The same model, with 128 added to the zero points of its activations."""
    script = """import sys, onnx
model = onnx.load(sys.argv[1])
zero_points = {node.input[2] for node in model.graph.node if node.op_type == "QuantizeLinear"}
for x in model.graph.initializer:
    if x.name in zero_points:
        shifted = onnx.numpy_helper.to_array(x).astype(int) + 128
        x.CopyFrom(onnx.numpy_helper.from_array(shifted.astype("uint8"), x.name))
del model.graph.value_info[:]
onnx.save(model, sys.argv[2])"""
    subprocess.run([python, "-c", script, source, folder / "unsigned.onnx"], check=True)
    return folder / "unsigned.onnx"


def fault_in_example(python: Path, folder: Path) -> str | None:
    read, model, examples = folder / "read.mlirbc", folder / "model_vela.tflite", ROOT / "examples"
    passes = (
        f"--tosa-quantize=inputs={examples / 'photos.npz'} min-sqnr=35",
        "--tosa-optimize=target=ethos-u55-128",
    )
    return (
        failure_of(python, examples / "onnx_model.py", cwd=folder)
        or failure_of(python, "-m", "tosa_opt", "--bindings=torch_mlir", examples / "model.onnx", "-o", read)
        or failure_of(*TOSA_OPT, read, "--tosa-legalize", *passes, "--check-numerics", "-o", model)
        or failure_of(*TOSA_RUN, model, "--random", "--floats")
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--torch-env", type=Path, required=True, help="with torch-mlir, onnx, timm, scikit-image"
    )
    parser.add_argument("--arm-env", type=Path, required=True, help="one with tosa-tools")
    parser.add_argument("--models", nargs="*", choices=LEAST_SQNR, default=["resnet18"])
    args = parser.parse_args()
    python, program = args.torch_env / "bin/python", reference_model.program_in(args.arm_env)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        faults = {"example": fault_in_example(python, folder)}
        for source in PAIRS, PAIRS.with_suffix(".mlir"), with_unsigned_pairs(python, PAIRS, folder):
            faults[source.name] = fault_in_pairs(python, source, folder)
        for model in args.models:
            faults[model] = fault_in_pretrained(benchmark.prepared(model, folder, args.torch_env), program)
    return report(faults)


if __name__ == "__main__":
    sys.exit(main())
