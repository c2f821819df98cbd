"""Gathers whose indices are more regular than they look."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tosa_ir import ops
from tosa_ir.builder import Tensor
from tosa_ir.ops import Value
from tosa_ir.types import Array
from tosa_passes.rewrite import Example, Outcome, Rewriter, rule
from tosa_passes.rewrite.matching import ANY_TYPE, uniform

_MAX_DEPTH, _MAX_INDICES, _MAX_PARTS = 12, 2**24, 4


class _Form(NamedTuple):
    """Integers that are each `offset + factor * source.flat[place]`."""

    offset: Array
    factor: Array
    place: Array

    def moved(self, move: Callable[[Array], Array]) -> _Form:
        return _Form(*map(move, self))


def _fixed(array: Array) -> _Form:
    zeros = np.zeros(array.shape, np.int64)
    return _Form(array.astype(np.int64), zeros, zeros)


class _Reader:
    """Reads index arithmetic as a form. It stops at what a tile repeats, which is the source."""

    def __init__(self) -> None:
        self.source: Value | None = None

    def form(self, value: Value, depth: int = 0) -> _Form | None:
        node, sizes = value.producer, value.type.static_shape
        if sizes is None or value.dtype != "i32" or depth > _MAX_DEPTH or math.prod(sizes) > _MAX_INDICES:
            return None
        if (array := value.array) is not None:
            return _fixed(array)
        if isinstance(node, ops.Tile):
            return self._tiled(node)
        if not isinstance(node, ops.Reshape | ops.Concat | ops.Add | ops.Mul | ops.ReduceSum):
            return None
        operands = [node.input] if isinstance(node, ops.Reshape) else node.data_inputs
        if len(operands) > _MAX_PARTS:
            return None
        forms = []
        for operand in operands:
            if (form := self.form(operand, depth + 1)) is None:
                return None
            forms.append(form)
        if isinstance(node, ops.Reshape):
            return forms[0].moved(lambda array: array.reshape(sizes))
        if isinstance(node, ops.Concat):
            return _Form(*[np.concatenate(arrays, node.axis) for arrays in zip(*forms)])
        if isinstance(node, ops.ReduceSum):
            return _summed(forms[0], node.axis, sizes)
        first, second = (form.moved(lambda array: np.broadcast_to(array, sizes)) for form in forms)
        if isinstance(node, ops.Add):
            return _summed(_Form(*[np.stack(arrays) for arrays in zip(first, second)]), 0, sizes)
        first, second = (second, first) if second.factor.any() else (first, second)
        if second.factor.any() or uniform(node.shift) != 0:
            return None
        return _Form(first.offset * second.offset, first.factor * second.offset, first.place)

    def _tiled(self, tile: ops.Tile) -> _Form | None:
        sizes, multiples = tile.input.sizes, tile.multiples.numbers
        if (array := tile.input.array) is not None:
            form = _fixed(array)
        elif self.source in (None, tile.input):
            self.source = tile.input
            form = _Form(
                np.zeros(sizes, np.int64), np.ones(sizes, np.int64), np.arange(np.prod(sizes)).reshape(sizes)
            )
        else:
            return None
        return form.moved(lambda array: np.tile(array, multiples)) if -1 not in multiples else None


def _summed(form: _Form, axis: int, sizes: tuple[int, ...]) -> _Form | None:
    """None if a sum would hold two elements of the source."""
    has_source = form.factor != 0
    if (has_source.sum(axis) > 1).any():
        return None
    terms = _Form(form.offset, form.factor, form.place * has_source)
    return terms.moved(lambda array: array.sum(axis).reshape(sizes))


@rule(ops.Gather, exact=True)
def gather_rows(gather: ops.Gather, rw: Rewriter) -> Outcome:
    """A gather of each element of some rows -> one of those rows, as an embedding from ONNX should be."""
    if gather.values.shape[::2] != (1, 1):
        return None
    reader = _Reader()
    form = reader.form(gather.indices)
    if form is None or reader.source is None:
        return None
    rows, count = int(np.prod(reader.source.sizes)), form.offset.size
    width = max(count // rows, 1)
    places = np.arange(count)
    is_by_row = (form.offset == places % width) & (form.factor == width) & (form.place == places // width)
    if not is_by_row.all() or gather.values.sizes[1] % width:
        return rw.skip("the indices are not those of whole rows")
    values, indices = rw.reshape(gather.values, [1, -1, width]), rw.reshape(reader.source, [1, rows])
    return rw.reshape(rw.gather(values, indices), gather.output.sizes)


@gather_rows.example
def _embedding(b: Example) -> Tensor:
    tokens, width = b.sizes(2)
    rows = b.tile(b.bitwise_and(b.input([tokens, 1, 1], "i32"), 3), [1, width, 1])
    columns = np.broadcast_to(np.arange(width)[:, None], rows.shape)  # type: ignore[arg-type]
    indices = b.reduce_sum(b.concat([rows, columns], 2) * [width, 1], 2)
    return b.gather(b.input([1, 4 * width, 1], b.pick(*ANY_TYPE)), b.reshape(indices, [1, -1]))


@rule(ops.Gather, exact=True)
def gather_in_order(gather: ops.Gather, rw: Rewriter) -> Outcome:
    """gather(x, [i, i + 1, ...]) -> slice(x)."""
    if (indices := gather.indices.array) is None or gather.values.made_by(ops.Constant):
        return None
    start, count = int(indices.flat[0]), indices.shape[1]
    if not (indices == np.arange(start, start + count)).all():
        return rw.skip("the indices are not in order")
    return rw.slice(gather.values, [0, start, 0], [-1, count, -1])


@gather_in_order.example
def _in_order(b: Example) -> Tensor:
    count, channels = b.sizes(2)
    return b.gather(b.input([1, count + 1, channels], b.pick(*ANY_TYPE)), [np.arange(count) + b.pick(0, 1)])


RULES = (gather_rows, gather_in_order)
