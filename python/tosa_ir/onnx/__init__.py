"""ONNX models, which torch-mlir lowers to TOSA.

It runs in a process of its own, since it brings another LLVM, and aborts on some models.
"""

from __future__ import annotations

import importlib.util
import subprocess
import sys
import tempfile
from pathlib import Path

from tosa_ir.bindings import Context, Module
from tosa_ir.errors import TosaError
from tosa_ir.reading import load

_MAX_LINES, _MAX_WIDTH = 6, 300


def read(data: bytes, context: Context, name: str, folder: Path | None) -> Module:
    """Weights in files of their own are looked for in the `folder`."""
    if not all(map(importlib.util.find_spec, ("onnx", "torch_mlir"))):
        advice = "install this project with its extra [onnx], or run 'pip install torch-mlir onnx'"
        raise TosaError(f"an ONNX model is read through torch-mlir: {advice}", name)
    with tempfile.TemporaryDirectory() as scratch:
        result, script = Path(scratch, "model.mlirbc"), Path(__file__).with_name("lowering.py")
        command = [sys.executable, "-W", "ignore", str(script), name, str(folder or "."), str(result)]
        done = subprocess.run(command, input=data, capture_output=True)
        if done.returncode:
            lines = [line[:_MAX_WIDTH] for line in done.stderr.decode(errors="replace").strip().splitlines()]
            reason = "\n".join(lines[:_MAX_LINES]) or f"it ended with status {done.returncode}"
            raise TosaError(f"torch-mlir cannot lower this ONNX model to TOSA: {reason}", name)
        return load(result.read_bytes(), context=context, name=name)
