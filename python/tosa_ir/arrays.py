"""NumPy's files. Nothing here unpickles."""

from __future__ import annotations

import contextlib
import math
import re
import tokenize
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from io import BufferedReader
from typing import IO, Any

import numpy as np

from tosa_ir.errors import TosaError
from tosa_ir.types import Array

_SIGNATURES = (b"\x93NUMPY", b"PK\x03\x04", b"PK\x05\x06")
_DAMAGE = (ValueError, EOFError, RuntimeError, OverflowError, SyntaxError, TypeError, MemoryError)


def read_arrays(paths: Sequence[str], stem: str, names: Sequence[str | None] = ()) -> list[Array]:
    """The inputs or outputs in some files, in order. `stem` is "input" or "output".

    An `.npy` file holds the next one. An `.npz` file holds the next ones as `input0`, `input1` and so on,
    or all of them under `names`, where the model has those.
    """
    return [array for path in paths for array in _read(path, stem, names)]


def read_rows(path: str, stem: str, names: Sequence[str | None]) -> Iterator[list[Array]]:
    """The same for one file, an index of the arrays' first axis at a time, without holding them whole."""
    with _opened(path) as file:
        if file.peek(1).startswith(b"\x93"):
            members: list[IO[bytes]] = [file]
        else:
            archive = zipfile.ZipFile(file)
            entries = {entry.removesuffix(".npy"): entry for entry in archive.namelist()}
            keys = list(entries) if len(entries) == len(names) == 1 else _keys([*entries], stem, names, path)
            members = [archive.open(entries[key]) for key in keys]
        counts, readers = zip(*map(_rows, members)) if members else ((), ())
        if len(set(counts)) > 1:
            raise ValueError(f"their first axes differ: {' and '.join(map(str, counts))}")
        yield from map(list, zip(*readers))


def _rows(file: IO[bytes]) -> tuple[int, Iterator[Array]]:
    npy: Any = np.lib.format
    is_first = npy.read_magic(file) == (1, 0)
    shape, is_fortran, dtype = (npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0)(file)
    if not shape:
        raise ValueError("one of them is a single number")
    if is_fortran or dtype.hasobject:
        file.seek(0)
        return shape[0], iter(npy.read_array(file, allow_pickle=False))
    size = math.prod(shape[1:]) * dtype.itemsize
    return shape[0], (np.frombuffer(file.read(size), dtype).reshape(shape[1:]) for _ in range(shape[0]))


def _read(path: str, stem: str, names: Sequence[str | None]) -> list[Array]:
    with _opened(path) as file:
        loaded = np.load(file, allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            return [loaded]
        return [np.asarray(loaded[name]) for name in _keys(loaded.files, stem, names, path)]


@contextlib.contextmanager
def _opened(path: str) -> Iterator[BufferedReader]:
    try:
        with open(path, "rb") as file:
            if not file.peek(6).startswith(_SIGNATURES):
                raise TosaError("this is neither an .npy nor an .npz file", path)
            yield file
    except OSError as error:
        raise TosaError(f"cannot read the file: {error.strerror or error}", path) from None
    except (*_DAMAGE, tokenize.TokenError, zipfile.BadZipFile, zlib.error) as error:
        reason = "it holds Python objects, which are never loaded" if "allow_pickle" in str(error) else error
        raise TosaError(f"cannot read the arrays: {reason}", path) from None


def _keys(keys: list[str], stem: str, names: Sequence[str | None], path: str) -> list[str]:
    numbered = [f"{stem}{number}" for number in range(len(names))]
    own = [name if name in keys else fallback for name, fallback in zip(names, numbered)]
    for wanted in numbered, own:
        # A model may call its tensors input1, input2 and so on, but a surplus is still an error.
        surplus = any(re.fullmatch(rf"{stem}\d+", key) and key not in wanted for key in keys)
        if wanted and not surplus and len(set(wanted) & set(keys)) == len(wanted):
            return wanted
    strangers = [key for key in keys if not re.fullmatch(r"(in|out)put\d+", key)]
    wanted = [f"{stem}{n}" for n in range(sum(key.startswith(stem) for key in set(keys) - set(strangers)))]
    if not set(wanted) <= set(keys) or (strangers and not wanted):
        given = [name or fallback for name, fallback in zip(names, numbered)]
        choice = f" (or, as in the model, {', '.join(given)})" if given != numbered else ""
        raise TosaError(
            f"the arrays must be called {stem}0, {stem}1 and so on{choice}, not {', '.join(keys)}", path
        )
    return wanted


def write_arrays(file: IO[bytes], inputs: Sequence[Array], outputs: Sequence[Array]) -> None:
    """Write an `.npz` file."""
    sides = {"input": inputs, "output": outputs}
    named = {f"{stem}{number}": portable(array) for stem in sides for number, array in enumerate(sides[stem])}
    np.savez(file, **named)  # type: ignore[arg-type]


def portable(array: Array) -> Array:
    """The array in a type that NumPy's files have: bf16 and fp8 as float32."""
    return array if array.dtype.isbuiltin != 2 else array.astype(np.float32)
