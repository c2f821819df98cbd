"""Modules to files, which appear whole or not at all."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterator
from typing import IO, Literal, TypeAlias

from tosa_ir import target_env
from tosa_ir.bindings import Module
from tosa_ir.errors import TosaError
from tosa_ir.formats import BY_NAME

Format: TypeAlias = Literal["text", "bytecode", "tosa", "tflite"]
_BY_EXTENSION: dict[str, Format] = {".tosa": "tosa", ".tflite": "tflite", ".mlirbc": "bytecode"}
_MAX_LINKS = 40  # as many as Linux follows


def format_of(path: str) -> Format:
    return _BY_EXTENSION.get(os.path.splitext(path)[1], "text")


def save(module: Module, path: str | os.PathLike[str], *, format: Format | None = None) -> None:
    """Write a module. The format follows the extension: `.tosa`, `.mlirbc`, or else text."""
    path = os.fspath(path)
    with replacing(path) as file, target_env.readable(module.operation):
        write(module, file, format or format_of(path))


def write(module: Module, file: IO[bytes], format: Format) -> None:
    if format in BY_NAME:
        BY_NAME[format].function("write")(module, file)
    elif format == "bytecode":
        module.operation.write_bytecode(file)
    elif format == "text":
        module.operation.print(file=file, binary=True)
    else:
        raise ValueError(f"unknown format {format!r}: choose text, bytecode or tosa")


def descriptor_of(path: str) -> int | None:
    """The open file that a path such as `/dev/stderr` stands for."""
    descriptors = os.path.realpath("/dev/fd")
    for _ in range(_MAX_LINKS):
        folder, name = os.path.split(path)
        if name.isdecimal() and os.path.realpath(folder) == descriptors and os.path.lexists(path):
            return int(name)
        if not os.path.islink(path):
            break
        path = os.path.join(folder, os.readlink(path))
    return None


@contextlib.contextmanager
def replacing(path: str, announce: Callable[[str], object] | None = None) -> Iterator[IO[bytes]]:
    """A stream whose contents take the place of `path` only if the block ends without an exception.

    `announce` is told where they are kept meanwhile.
    """
    partial = os.path.join(os.path.dirname(os.path.realpath(path)), f".{os.urandom(8).hex()}.partial")
    if announce:
        announce(partial)
    try:
        # An open file is written where it stands: it may be a log that others write to.
        descriptor = descriptor_of(path)
        if descriptor is not None or (os.path.exists(path) and not os.path.isfile(path)):
            with open(path if descriptor is None else os.dup(descriptor), "wb") as file:
                yield file
            return
        with open(partial, "xb") as file:
            yield file
        if os.path.exists(path):
            os.chmod(partial, os.stat(path).st_mode & 0o7777)
        os.replace(partial, os.path.realpath(path))
    except BrokenPipeError:
        raise
    except OSError as error:
        raise TosaError(f"cannot write the file: {error.strerror}", path) from None
    finally:
        with contextlib.suppress(OSError):
            os.unlink(partial)
