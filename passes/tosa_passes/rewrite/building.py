"""What many rules build. Each of these makes no op where none is needed."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TypeAlias

from tosa_ir.builder import Tensor
from tosa_ir.ops import Value
from tosa_ir.types import Array
from tosa_passes.rewrite.matching import before_reshapes
from tosa_passes.rewrite.rewriter import Rewriter

# A value of the graph, or one that the rule has built.
Data: TypeAlias = Value | Tensor


def sizes_of(x: Data) -> tuple[int, ...]:
    return x.sizes if isinstance(x, Value) else tuple(size or 0 for size in x.shape)


def reshaped(rw: Rewriter, x: Data, shape: Sequence[int]) -> Data:
    """`x` in this shape, by one reshape at most. One size may be -1."""
    count = math.prod(sizes_of(x))
    sizes = tuple(count // -math.prod(shape) if size < 0 else size for size in shape)
    if isinstance(x, Value) and x.sizes != sizes:
        x = before_reshapes(x)
    return x if x.shape == sizes else rw.reshape(x, sizes)


def swapped(rw: Rewriter, x: Data, first: int, second: int) -> Data:
    """`x`, seen as `[first, second, rest]`, as `[second, first, rest]`. This copies whole rows."""
    if first == 1 or second == 1:
        return x
    return rw.transpose(reshaped(rw, x, (first, second, -1)), (1, 0, 2))


def sliced(rw: Rewriter, x: Data, start: Sequence[int], size: Sequence[int]) -> Data:
    """A slice, unless it is the whole of `x`. A size of -1 runs to the end."""
    is_whole = not any(start) and all(count in (-1, whole) for count, whole in zip(size, x.shape))
    return x if is_whole else rw.slice(x, start, size)


def part(rw: Rewriter, x: Data, axis: int, start: int, size: int) -> Data:
    """A slice along one axis."""
    starts, sizes = [0] * len(x.shape), list(sizes_of(x))
    starts[axis], sizes[axis] = start, size
    return sliced(rw, x, starts, sizes)


def joined(rw: Rewriter, parts: Sequence[Data], axis: int) -> Data:
    return parts[0] if len(parts) == 1 else rw.concat(parts, axis)


def framed(rw: Rewriter, image: Data, top: int, left: int, height: int, width: int, fill: int = 0) -> Data:
    """An image moved down and to the right, and then cut or padded to this height and width."""
    batch, rows, columns, channels = sizes_of(image)
    kept = batch, min(rows, height - top), min(columns, width - left), channels
    image = sliced(rw, image, (0, 0, 0, 0), kept)
    padding = [0, 0, top, height - top - kept[1], left, width - left - kept[2], 0, 0]
    return rw.pad(image, padding, fill) if any(padding) else image


def ceiling(count: int, step: int) -> int:
    """How many steps cover the count."""
    return -(-count // step)


def frozen(array: Array) -> Array:
    """A new array made read-only, so that the rewriter need not copy it."""
    array.flags.writeable = False
    return array
