"""The module, or the several modules, that a command is given."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from tosa_ir.bindings import Context, Module
from tosa_ir.errors import TosaError
from tosa_ir.reading import load


def display_name(path: str) -> str:
    return "<stdin>" if path == "-" else path


def read_bytes(path: str) -> bytes:
    try:
        return sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()
    except OSError as error:
        raise TosaError(f"cannot read the file: {error.strerror}", display_name(path)) from None


def read_module(path: str, context: Context) -> Module:
    """The module in a file, or for "-" on standard input."""
    return load(read_bytes(path) if path == "-" else path, context=context, name=display_name(path))


def split(text: bytes, marker: str) -> Iterator[bytes]:
    """The parts between markers, each after enough empty lines to keep its line numbers."""
    lines = 0
    for part in re.split(re.escape(marker.encode()) + rb"(?=[ \t\r]*$)", text, flags=re.MULTILINE):
        yield b"\n" * lines + part
        lines += part.count(b"\n")
