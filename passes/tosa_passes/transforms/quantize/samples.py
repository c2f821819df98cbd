"""The user's samples: read one at a time, checked, and a few of them set aside."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from tosa_ir.arrays import read_arrays, read_rows
from tosa_ir.errors import TosaError
from tosa_ir.flatbuffer.naming import interface_names, location_names
from tosa_ir.ops import Node, Value
from tosa_ir.types import Array, integer_range

Sample: TypeAlias = list[Array]  # an array for each argument
Source: TypeAlias = str | os.PathLike[str] | Iterable[Any]


def samples_in(source: Source, function: Node) -> Iterator[tuple[str, Sample]]:
    """Each sample, with what an error calls it."""
    arguments = function.blocks[0].arguments
    names = [
        name or next(iter(location_names(value.mlir.location)), None)
        for name, value in zip(interface_names(function, "inputs", len(arguments)), arguments)
    ]
    where = os.fspath(source) if isinstance(source, str | os.PathLike) else function.location
    for name, arrays in _read(source, names):
        try:
            if len(arrays) != len(arguments):
                raise ValueError(f"has {len(arrays)} arrays, but the model takes {len(arguments)}")
            yield (
                name,
                [_checked(np.asarray(x), value, n) for n, (x, value) in enumerate(zip(arrays, arguments))],
            )
        except ValueError as error:
            raise TosaError(f"{name} {error}", where) from None


def _read(source: Source, names: Sequence[str | None]) -> Iterator[tuple[str, Sequence[Any]]]:
    if isinstance(source, str | os.PathLike) and Path(source).is_dir():
        for path in sorted(path for path in Path(source).iterdir() if path.suffix in (".npy", ".npz")):
            yield f"the sample {path.name}", read_arrays([str(path)], "input", names)
        return
    rows = read_rows(os.fspath(source), "input", names) if isinstance(source, str | os.PathLike) else source
    for number, row in enumerate(rows):
        if isinstance(row, Mapping):
            keys = [name if name in row else f"input{n}" for n, name in enumerate(names)]
            row = [row[key] for key in keys if key in row]
        yield f"sample {number}", row if isinstance(row, list | tuple) else [row]


def _checked(array: Array, argument: Value, number: int) -> Array:
    element, shape = argument.element, argument.sizes
    wanted = f"input{number}, which is a {argument.mlir.type}"
    if shape not in (array.shape, (1, *array.shape)):
        raise ValueError(f"has the shape {list(array.shape)} for {wanted}; a first axis counts the samples")
    is_float = array.dtype.kind == "f" or (array.dtype == element.dtype and argument.is_float)
    if is_float != argument.is_float or not (is_float or array.dtype.kind in "iub"):
        raise ValueError(f"has {array.dtype} for {wanted}")
    # Minus infinity may be a mask.
    if is_float and not array.astype(np.float64).max() < np.inf:
        raise ValueError(f"has a NaN or an infinity in input{number}")
    least, most = integer_range(element.bits, element.kind != "i")
    if not is_float and not least <= int(array.min()) <= int(array.max()) <= most:
        raise ValueError(f"has numbers from {array.min()} to {array.max()} for {wanted}")
    return array.reshape(shape).astype(element.dtype)


class Reservoir:
    """At most so many of the samples that it is offered, each of which is as likely to be kept."""

    def __init__(self, size: int) -> None:
        self.kept: list[tuple[str, Sample]] = []
        self._size, self._offered, self._random = size, 0, np.random.default_rng(0)

    @property
    def samples(self) -> list[Sample]:
        return [sample for _, sample in self.kept]

    def offer(self, entry: tuple[str, Sample]) -> tuple[str, Sample] | None:
        """Returns the one that has no place now."""
        self._offered += 1
        if len(self.kept) < self._size:
            self.kept.append(entry)
            return None
        if (place := self._random.integers(self._offered)) < self._size:
            self.kept[place], entry = entry, self.kept[place]
        return entry
