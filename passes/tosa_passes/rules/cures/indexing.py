"""Gathers, scatters and long transposes, as copies or as products with ones and zeros."""

from __future__ import annotations

import numpy as np

from tosa_ir import ops
from tosa_ir.analysis.constants import constant_of, is_constant, maybe_constant
from tosa_ir.analysis.int8 import is_integer
from tosa_ir.builder import Tensor
from tosa_ir.ops import Value
from tosa_passes.rewrite import Example, Outcome, Rewriter, rule
from tosa_passes.rewrite.building import Data, part, reshaped, sizes_of
from tosa_passes.rules.cures.helpers.moves import all_joined, taken
from tosa_passes.rules.cures.helpers.numbers import Number, from_digits, number

_MAX_MARKS, _MAX_AXIS, _MAX_WIDE_AXIS = 1 << 20, 1 << 16, 1 << 14


@rule(ops.Gather, exact=True)
def gather_as_slices(gather: ops.Gather, rw: Rewriter) -> Outcome:
    """A gather of known rows becomes slices and a concat."""
    if (indices := maybe_constant(gather.indices)) is None:
        return None
    batch, rows, channels = gather.values.sizes
    if indices.min() < 0 or indices.max() >= rows:
        return rw.skip("an index is out of range")
    if (indices == indices[0]).all():
        return taken(rw, gather.values, 1, indices[0].astype(np.int64))
    flat = (indices + rows * np.arange(batch)[:, None]).reshape(-1)
    return reshaped(rw, taken(rw, reshaped(rw, gather.values, (-1, channels)), 0, flat), gather.output.sizes)


@gather_as_slices.example
def _known_rows(b: Example) -> Tensor:
    batch, strided = b.pick(1, 2), np.arange(b.pick(0, 1, 2), 24, b.pick(2, 3))
    rows = b.pick(strided, np.repeat(strided, 2), np.arange(36) * 2 // 3, b.rng.integers(0, 24, 70))
    indices = b.pick(np.tile(rows, (batch, 1)), b.rng.integers(0, 24, (batch, 5)))
    return b.gather(b.input((batch, 24, 3), b.pick("i8", "i32")), b.constant(indices, "i32"))


def _marks(rw: Rewriter, indices: Data, rows: int) -> Number:
    """For `[N, W]` indices, `[N, W, rows]` numbers that are 1 at each index and 0 elsewhere."""
    column = number(rw, reshaped(rw, indices, (*sizes_of(indices), 1))).within(0, rows - 1)
    return 1 - column.differs_from(np.arange(rows))


@rule(ops.Gather, exact=True)
def gather_as_product(gather: ops.Gather, rw: Rewriter) -> Outcome:
    """A gather becomes a product of each byte of the rows with ones and zeros that mark the indices."""
    if not is_integer(gather.output):
        return None
    (batch, rows, channels), count = gather.values.sizes, gather.indices.sizes[1]
    if batch * count * rows > _MAX_MARKS:
        return rw.skip("there would be too many marks")
    marks, values = (
        _marks(rw, gather.indices, rows).stored("i8", (batch, count, rows)),
        number(rw, gather.values),
    )

    def gathered(byte: Number) -> Number:
        if batch == 1 and is_constant(gather.values):
            weight = np.broadcast_to(byte.data, (1, rows, channels)).T.reshape(channels, 1, 1, rows)  # type: ignore[arg-type]
            sums = rw.conv2d(reshaped(rw, marks, (1, 1, count, rows)), weight, [0] * channels)
        else:
            sums = rw.matmul(marks, byte.stored("i8", gather.values.sizes))
        return number(rw, reshaped(rw, rw.rescale_by(sums, "i8", 1 << 30, 30), gather.output.sizes))

    *lower, top = values.digits(8, values.digit_count(8))
    digits = [*(gathered(digit - 128) + 128 for digit in lower), gathered(top)]
    return from_digits(digits, 8).stored(gather.output.dtype, gather.output.sizes)


def _computed_indices(b: Example, shape: tuple[int, int], rows: int) -> Tensor:
    return b.cast(b.table(b.input(shape, "i8"), np.arange(256) % rows), "i32")


@gather_as_product.example
def _embedding(b: Example) -> Tensor:
    shape, dtype = (b.pick(1, 1, 2), *b.sizes(2)), b.pick("i8", "i16", "i32")
    values = b.pick(
        b.input(shape, dtype),
        b.constant(b.rng.integers(-128, 128, shape) * b.pick(1, int(dtype[1:]) ** 2 // 64), dtype),
    )
    return b.gather(values, _computed_indices(b, (shape[0], 4), shape[1]))


@rule(ops.Scatter, exact=True)
def scatter_as_gather(scatter: ops.Scatter, rw: Rewriter) -> Outcome:
    """A scatter becomes a gather from the old rows and the new ones, joined."""
    (batch, rows, _), count = scatter.values_in.sizes, scatter.indices.sizes[1]
    both = rw.concat([scatter.values_in, scatter.input], 1)
    if is_constant(scatter.indices):
        indices, sources = constant_of(scatter.indices), np.tile(np.arange(rows), (batch, 1))
        if indices.min() < 0 or indices.max() >= rows:
            return rw.skip("an index is out of range")
        np.put_along_axis(sources, indices, rows + np.arange(count), 1)
        return rw.gather(both, rw.constant(sources, "i32"))
    if batch * count * rows > _MAX_MARKS:
        return rw.skip("there would be too many marks")
    # TOSA lets no index repeat, so each row moves by one of these steps at most.
    steps = _marks(rw, scatter.indices, rows) * (rows + np.arange(count)[:, None] - np.arange(rows))
    moved = rw.reduce_sum(steps.stored("i32", (batch, count, rows)), 1) + np.arange(rows)
    return rw.gather(both, reshaped(rw, moved, (batch, rows)))


@scatter_as_gather.example
def _cache(b: Example) -> Tensor:
    batch, dtype = b.pick(1, 2), b.pick("i8", "i32")
    known = b.constant([b.rng.permutation(7)[:2] for _ in range(batch)], "i32")
    indices = b.pick(known, _computed_indices(b, (batch, 1), 4) + np.array([3, 0]))
    return b.scatter(b.input((batch, 7, 3), dtype), indices, b.input((batch, 2, 3), dtype))


def _parts(rw: Rewriter, x: Value, axis: int, limit: int) -> list[Data]:
    return [part(rw, x, axis, at, min(limit, x.sizes[axis] - at)) for at in range(0, x.sizes[axis], limit)]


@rule(ops.Transpose, exact=True)
def transpose_in_parts(transpose: ops.Transpose, rw: Rewriter) -> Outcome:
    """A transpose with an axis above 65,536, or above 16,384 for i32, runs on parts of that axis."""
    sizes, limit = transpose.input.sizes, _MAX_WIDE_AXIS if transpose.input.dtype == "i32" else _MAX_AXIS
    if max(sizes, default=1) <= limit:
        return None
    axis = sizes.index(max(sizes))
    parts = [rw.copy(transpose, input=each) for each in _parts(rw, transpose.input, axis, limit)]
    return all_joined(rw, parts, transpose.perms.index(axis))


@transpose_in_parts.example
def _long(b: Example) -> Tensor:
    dtype, size = b.pick(("i8", _MAX_AXIS + 5), ("i32", 2 * _MAX_WIDE_AXIS))
    return b.transpose(b.input(b.pick((2, size, 1), (size, 1, 2)), dtype), (2, 0, 1))
