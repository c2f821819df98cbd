"""The module, or the several modules, that a command is given."""

from __future__ import annotations

import contextlib
import os
import re
import sys
from collections.abc import Iterator

from tosa_ir import reading
from tosa_ir.bindings import Context, Module
from tosa_ir.errors import TosaError
from tosa_ir.formats import START_BYTES, is_tflite
from tosa_ir.reading import load, printable, read_file


def display_name(path: str) -> str:
    return "<stdin>" if path == "-" else printable(path)


def read_bytes(path: str) -> bytes:
    if path != "-":
        return reading.read_bytes(path)
    try:
        return sys.stdin.buffer.read()
    except OSError as error:
        raise TosaError(f"cannot read the file: {error.strerror}", display_name(path)) from None


def held_bytes(path: str) -> bytes | None:
    """The bytes of a .tflite file, and of what can be read only once. Other files are left to MLIR."""
    with contextlib.suppress(OSError):
        if path != "-" and os.path.isfile(path):
            with open(path, "rb") as file:
                if not is_tflite(file.read(START_BYTES), display_name(path)):
                    return None
    return read_bytes(path)


def read_module(path: str, context: Context, data: bytes | None = None) -> Module:
    """The module in a file, or for "-" on standard input. `data` is its bytes, if they have been read."""
    if data is not None or path == "-":
        return load(read_bytes(path) if data is None else data, context=context, name=display_name(path))
    # Our output takes a file's place and never changes it, so its weights need no copy.
    return read_file(path, context, borrow=True)


def split(text: bytes, marker: str) -> Iterator[bytes]:
    """The parts between markers, each after enough empty lines to keep its line numbers.

    What follows a marker on its line is a comment. A longer row of dashes is no marker.
    """
    first, *others = re.split(re.escape(os.fsencode(marker)) + rb"(?!-)", text)
    lines = 0
    for part in [first, *(b"//".ljust(len(marker)) + other for other in others)]:
        yield b"\n" * lines + part
        lines += part.count(b"\n")
