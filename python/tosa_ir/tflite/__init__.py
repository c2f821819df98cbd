"""TFLite models. docs/tflite.md says what is read and written.

bytes -> schema, parsing -> model -> lowering (with variables, and a function in operators/ for each op)
model -> encoding, schema -> bytes
"""

from __future__ import annotations

from pathlib import Path
from typing import IO

from tosa_ir.bindings import Context, Module
from tosa_ir.errors import TosaError
from tosa_ir.tflite.lowering import lower
from tosa_ir.tflite.model import Model
from tosa_ir.tflite.parsing import parse

__all__ = ["NEEDS_TARGET", "read", "uncompiled", "write"]

NEEDS_TARGET = (
    "a .tflite file holds an NPU's commands, so it needs a target: end with "
    "--tosa-optimize=target=ethos-u55-128 or another Ethos-U, or call tosa_passes.compile_tflite"
)


def read(data: bytes, context: Context, name: str, folder: Path | None) -> Module:
    """The main subgraph as the function `main`."""
    return lower(uncompiled(data, name), context).module


def uncompiled(data: bytes, name: str) -> Model:
    if (model := parse(data, name)).is_compiled:
        advice = "tosa-run can run it, but only the file that Vela was given can be read or optimised"
        raise TosaError(f"the model is already compiled for an Ethos-U: {advice}", name)
    return model


def write(module: Module, file: IO[bytes]) -> None:
    raise TosaError(NEEDS_TARGET)
