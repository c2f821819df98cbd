"""Back ends of one's own: the example on real transformers and on IREE's bindings. Also --tosa-legalize on
single odd ops, whose results must run on Arm's reference model.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import reference_model
from common import ROOT, SHARED, TOSA_OPT, failure_of, report, run

import tosa_ir
import tosa_passes
from tosa_ir.graph import Graph

sys.path.append(str(ROOT / "test/python"))
import odd_ops

EXAMPLE = ROOT / "examples/own_npu.py"
# How many softmaxes, layer norms, RMS norms and GELUs each model has. A sample takes the first.
MODELS = {
    "models/gpt2_mini": [4, 9, 0, 4],
    "models/vit_tiny": [12, 25, 0, 12],
    "pretrained/minilm_onnx": [6, 13, 0, 6],
    "pretrained/smollm2_decode_bf16": [30, 0, 61, 0],
}
SAMPLE_STEP = 7
# The one thing that passes though it cannot run, as docs/legalize.md says.
BAD_INDEX = re.compile(r":\d+: warning: 'tosa.(gather|scatter)' .*TOSA defines no result")


def flags_for(example: Path) -> list[str]:
    return ["--tosa-legalize", f"--tosa-optimize=target={example} rules={example}", "--check-numerics=strict"]


def fault_in_fusion(model: Path, counts: list[int], *opt: object) -> str | None:
    done = run(*opt, model, *flags_for(EXAMPLE), "--mlir-elide-resource-strings-if-larger=0")
    if done.returncode:
        return done.stderr
    names = re.findall(r'operator_name(?: = |\()"(\w+)"', done.stdout)
    found = [names.count(name) for name in ("softmax", "layer_norm", "rms_norm", "gelu")]
    left = set(re.findall(r"tosa\.(exp|erf|tanh|rsqrt|pow)\b", done.stdout))
    return None if found == counts and not left else f"it has the fused ops {found}, and still {left}"


def fault_in_blame(model: Path, folder: Path) -> str | None:
    wrong = folder / "wrong.py"
    wrong.write_text(EXAMPLE.read_text().replace("axis=found.axis)", "axis=found.axis - 1)"))
    done = run(*TOSA_OPT, model, *flags_for(wrong), "-o", folder / "wrong.mlirbc")
    return None if done.returncode == 1 and "error: rule 'fuse-softmax'" in done.stderr else done.stderr


def fault_in_legal_op(text: str, program: Path, folder: Path) -> str | None:
    inputs, said = odd_ops.inputs_for(text), []
    try:
        module = tosa_ir.load(text.encode())
        with tosa_ir.listening(said.append):
            tosa_passes.run(module, tosa_passes.Legalize())
    except tosa_ir.TosaError as refusal:
        return None if refusal.position and refusal.position.line else f"no place is given: {refusal}"
    if any(BAD_INDEX.search(str(warning)) for warning in said):
        return None
    arguments = next(Graph(module.operation).functions()).blocks[0].arguments
    narrowed = [x.astype(argument.element.dtype) for x, argument in zip(inputs, arguments)]
    try:
        (wanted,) = tosa_ir.evaluate(tosa_ir.load(text.encode()), inputs)
    except tosa_ir.TosaError:  # Some odd forms have no meaning, such as a maximum of booleans.
        (wanted,) = tosa_ir.evaluate(module, narrowed)
    tosa_ir.save(module, model := folder / "op.tosa")
    try:
        (found,) = reference_model.run(program, model, tosa_ir.load(model), narrowed)
    except subprocess.CalledProcessError as error:
        return error.stderr[:400]
    wanted, tolerance = wanted.astype(found.dtype), 0 if found.dtype.kind in "iub" else 2**-6
    # A product of f16 may overflow on its way, or not.
    same = np.isclose(found.astype(float), wanted.astype(float), tolerance, 0) | (
        np.isnan(found) & ("product" in text)
    )
    return None if same.all() else f"it gives {found}, not {wanted}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--arm-env", type=Path, required=True)
    parser.add_argument("--iree-env", type=Path, required=True)
    parser.add_argument("--all", action="store_true", help="every model and op, and not a sample")
    args = parser.parse_args()
    program, faults = reference_model.program_in(args.arm_env), {}
    with tempfile.TemporaryDirectory() as name, tosa_ir.listening(lambda remark: None):
        folder = Path(name)
        for number, (source, counts) in enumerate([*MODELS.items()][: None if args.all else 1]):
            model, fill = folder / "model.mlirbc", SHARED / "tools/fill_weights.py"
            faults[source] = failure_of(
                sys.executable, fill, SHARED / f"{source}.mlir", "--as-exported", "-o", model
            ) or fault_in_fusion(model, counts, *TOSA_OPT)
            if not number:
                iree = args.iree_env / "bin/python", "-m", "tosa_opt", "--bindings=iree.compiler"
                faults["under IREE"] = fault_in_fusion(model, counts, *iree)
                faults["the wrong axis"] = fault_in_blame(model, folder)
        for text in odd_ops.texts()[:: 1 if args.all else SAMPLE_STEP]:
            faults[text] = fault_in_legal_op(text, program, folder)
    return report(faults)


if __name__ == "__main__":
    sys.exit(main())
