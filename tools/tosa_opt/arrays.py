"""NumPy's files. Nothing here unpickles."""

from __future__ import annotations

import re
import tokenize
import zipfile
import zlib
from collections.abc import Sequence
from typing import IO

import numpy as np

from tosa_ir.errors import TosaError
from tosa_ir.types import Array

_SIGNATURES = (b"\x93NUMPY", b"PK\x03\x04", b"PK\x05\x06")
_DAMAGE = (ValueError, EOFError, RuntimeError, OverflowError, SyntaxError, TypeError, MemoryError)


def read_inputs(paths: Sequence[str]) -> list[Array]:
    """The arrays of `.npy` files, and `input0`, `input1`, ... of `.npz` files, in order."""
    return [array for path in paths for array in _read(path, "input")]


def read_outputs(paths: Sequence[str]) -> list[Array]:
    """The same with `output0`, `output1`, ..."""
    return [array for path in paths for array in _read(path, "output")]


def _read(path: str, stem: str) -> list[Array]:
    try:
        with open(path, "rb") as file:
            if not file.peek(6).startswith(_SIGNATURES):
                raise TosaError("this is neither an .npy nor an .npz file", path)
            loaded = np.load(file, allow_pickle=False)
            if isinstance(loaded, np.ndarray):
                return [loaded]
            return [np.asarray(loaded[name]) for name in _numbered(loaded.files, stem, path)]
    except OSError as error:
        raise TosaError(f"cannot read the file: {error.strerror or error}", path) from None
    except (*_DAMAGE, tokenize.TokenError, zipfile.BadZipFile, zlib.error) as error:
        reason = "it holds Python objects, which are never loaded" if "allow_pickle" in str(error) else error
        raise TosaError(f"cannot read the arrays: {reason}", path) from None


def _numbered(names: list[str], stem: str, path: str) -> list[str]:
    strangers = [name for name in names if not re.fullmatch(r"(in|out)put\d+", name)]
    wanted = [
        f"{stem}{number}"
        for number in range(sum(name.startswith(stem) for name in set(names) - set(strangers)))
    ]
    if not set(wanted) <= set(names) or (strangers and not wanted):
        raise TosaError(f"the arrays must be called {stem}0, {stem}1 and so on, not {', '.join(names)}", path)
    return wanted


def write_arrays(file: IO[bytes], inputs: Sequence[Array], outputs: Sequence[Array]) -> None:
    """Write an `.npz` file."""
    sides = {"input": inputs, "output": outputs}
    named = {f"{stem}{number}": portable(array) for stem in sides for number, array in enumerate(sides[stem])}
    np.savez(file, **named)  # type: ignore[arg-type]


def portable(array: Array) -> Array:
    """The array in a type that NumPy's files have: bf16 and fp8 as float32."""
    return array if array.dtype.isbuiltin != 2 else array.astype(np.float32)
