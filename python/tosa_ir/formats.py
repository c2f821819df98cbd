"""The table of file formats besides MLIR's own: how to tell each, and how it is read, written or refused."""

from __future__ import annotations

import importlib
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from tosa_ir.errors import TosaError

START_BYTES = 512  # enough to tell each of them
BYTECODE_MAGIC = b"ML\xefR"


class Format(NamedTuple):
    """`package` has `read(data, context, name, folder)`, and perhaps `write(module, file)`."""

    name: str
    start: bytes  # a pattern for the first bytes
    package: str = ""
    refusal: str = ""  # for a format that people hand us by mistake: what it is, and how to get TOSA from it

    def function(self, name: str) -> Callable[..., Any]:
        found: Callable[..., Any] = getattr(importlib.import_module(f"tosa_ir.{self.package}"), name)
        return found


_PYTORCH = (
    "a PyTorch file, and not TOSA: export the model with torch-mlir (fx.export_and_import with "
    'output_type="tosa") or with ExecuTorch\'s Arm backend'
)
FORMATS = [
    Format("tflite", rb".{4}TFL3", "tflite"),
    Format(
        "pte",
        rb".{4}ET\d\d",
        refusal="an ExecuTorch program, and not TOSA: have ExecuTorch's Arm backend write its .tosa file "
        "as well",
    ),
    Format(
        "pt2",
        rb"PK\x03\x04.*(\.pkl|/archive_format|/data/(weights|constants|sample_inputs)/|/models/)",
        refusal=_PYTORCH,
    ),
    # A pickle of PyTorch's magic number.
    Format("pt", rb"\x80[\x02-\x05](\x95.{8})?\x8a\x0a\x6c\xfc\x9c\x46", refusal=_PYTORCH),
    Format("npz", rb"PK\x03\x04.*\.npy", refusal="a NumPy archive, and not TOSA: arrays go after --inputs"),
    # A protocol buffer whose first field is a small version number, and whose second is one of ONNX's.
    Format("onnx", rb"\x08[\x01-\x20][\x12\x1a\x22\x28\x32\x3a\x42].(?!TOSA|..\0\0)", "onnx"),
    # The identifier follows an offset and an optional size. The oldest files have none, but the high bytes
    # of their offset are zeros, which no text has.
    Format("tosa", rb"(?=.{0,11}\0)(.{4}){1,2}TOSA|(?!ML\xefR)(.{2}|.{6})\0\0", "flatbuffer"),
]
# Those that are read and written, each by the extension of its name.
BY_NAME = {format.name: format for format in FORMATS if format.name in ("tosa", "tflite")}


def format_for(start: bytes, name: str) -> Format | None:
    """The format of a file with these first bytes and this name. None stands for MLIR's text or bytecode."""
    found = next((each for each in FORMATS if re.match(each.start, start[:START_BYTES], re.DOTALL)), None)
    if found and found.refusal:
        raise TosaError(f"this is {found.refusal}", name)
    named = BY_NAME.get(name.rpartition(".")[2]) if "." in name else None
    # Any flatbuffer looks like one of the oldest .tosa files, so there the name decides.
    return named if named and (found is None or found.name == "tosa") else found


def is_tflite(start: bytes, name: str) -> bool:
    return format_for(start, name) is BY_NAME["tflite"]
