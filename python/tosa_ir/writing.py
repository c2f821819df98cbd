"""Modules to files, which appear whole or not at all."""

from __future__ import annotations

import contextlib
import os
import shutil
from collections.abc import Iterator
from typing import IO, Literal, TypeAlias

from tosa_ir.bindings import Module
from tosa_ir.errors import TosaError

Format: TypeAlias = Literal["text", "bytecode", "tosa"]
_BY_EXTENSION: dict[str, Format] = {".tosa": "tosa", ".mlirbc": "bytecode"}


def format_of(path: str) -> Format:
    return _BY_EXTENSION.get(os.path.splitext(path)[1], "text")


def save(module: Module, path: str | os.PathLike[str], *, format: Format | None = None) -> None:
    """Write a module. The format follows the extension: `.tosa`, `.mlirbc`, or else text."""
    path = os.fspath(path)
    with replacing(path) as file:
        write(module, file, format or format_of(path))


def write(module: Module, file: IO[bytes], format: Format) -> None:
    if format == "tosa":
        from tosa_ir import flatbuffer

        flatbuffer.write(module, file)
    elif format == "bytecode":
        module.operation.write_bytecode(file)
    elif format == "text":
        module.operation.print(file=file, binary=True)
    else:
        raise ValueError(f"unknown format {format!r}: choose text, bytecode or tosa")


def partial_name(path: str, process: int) -> str:
    """Where a process builds the file that will replace `path`."""
    folder, name = os.path.split(os.path.realpath(path))
    return os.path.join(folder, f".{name[:100]}.{process}.partial")


@contextlib.contextmanager
def replacing(path: str) -> Iterator[IO[bytes]]:
    """A stream whose contents take the place of `path` only if the block ends without an exception."""
    partial = partial_name(path, os.getpid())
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # a device or a pipe cannot be replaced
            with open(path, "wb") as file:
                yield file
            return
        with open(partial, "wb") as file:
            yield file
        if os.path.exists(path):
            shutil.copymode(path, partial)
        os.replace(partial, os.path.realpath(path))
    except BrokenPipeError:
        raise
    except OSError as error:
        raise TosaError(f"cannot write the file: {error.strerror}", path) from None
    finally:
        with contextlib.suppress(OSError):
            os.unlink(partial)
