"""Functions of at most 256 values, as tables of bytes."""

from __future__ import annotations

import math

import numpy as np

from tosa_ir import ops
from tosa_ir.analysis.int8 import is_integer
from tosa_ir.builder import Tensor
from tosa_ir.ops import Node, Value
from tosa_ir.types import Array
from tosa_passes.rewrite import Example, Outcome, Rewriter, rule
from tosa_passes.rewrite.building import Data, reshaped
from tosa_passes.rules.cures.helpers.numbers import Number, number
from tosa_passes.rules.cures.helpers.ranges import range_of
from tosa_passes.rules.npu.helpers import examples
from tosa_passes.rules.npu.helpers.chains import EVERY_INT8, chains_ending_at

_BIT_OPS = ops.BitwiseAnd, ops.BitwiseOr, ops.BitwiseXor, ops.BitwiseNot, ops.LogicalRightShift


def _is_hard(node: Node) -> bool:
    """Whether a U55 lacks it, or takes six ops for it, as for a table of i16."""
    if isinstance(node, ops.ArithmeticRightShift | ops.LogicalLeftShift):
        return node.output.dtype != "i32"
    if isinstance(node, ops.Table):
        return node.input.dtype == "i16"
    return node.output.dtype == "i1" or isinstance(node, (*_BIT_OPS, ops.IntDiv))


def _has_few_values(value: Value) -> bool:
    if not is_integer(value):
        return False
    low, high = range_of(value)
    return high - low < len(EVERY_INT8)


@rule(ops.Elementwise, exact=True)
def tables_of_bytes(end: ops.Elementwise, rw: Rewriter) -> Outcome:
    """Hard ops on scalars and one tensor of at most 256 values become a table for each byte of the result."""
    if not is_integer(end.output) or end.output.element.bits > 32:
        return None
    chains = list(chains_ending_at(end, lambda constant: math.prod(constant.sizes) == 1, _has_few_values))
    if not chains or not any(map(_is_hard, chains[-1].nodes)):
        return None
    source = chains[-1].source
    low, high = range_of(source)
    offset = 0 if source.dtype == "i8" else high - 127
    inputs = np.clip(EVERY_INT8.astype(np.int64) + offset, low, high).astype(source.element.dtype)
    results = chains[-1].values(inputs)[end.output].reshape(-1).astype(np.int64)
    index = (number(rw, source) - offset).stored("i8", source.sizes)
    found = _looked_up(rw, index, results).stored(end.output.dtype, source.sizes)
    return reshaped(rw, found, end.output.sizes)


def _looked_up(rw: Rewriter, index: Data, entries: Array) -> Number:
    if number(rw, entries).digit_count(8) == 1:
        return number(rw, rw.table(index, entries))
    unit = math.gcd(1 << 30, *entries.tolist())
    count = number(rw, entries // unit).digit_count(8)
    # A table's bytes are signed. The 128 that each lower one lacks comes first, so that no sum overflows.
    total = number(rw, sum(128 * unit << 8 * place for place in range(count - 1)))
    for place in range(count):
        digit = entries // unit >> 8 * place
        byte = digit if place == count - 1 else (digit & 255) - 128
        found = number(rw, rw.table(index, byte)).within(int(byte.min()), int(byte.max()))
        total += found * (unit << 8 * place)
    return total


@tables_of_bytes.example
def _of_a_byte(b: Example) -> list[Tensor]:
    x = b.input(b.sizes(2), "i8")
    return [
        b.select(b.greater(examples.widened(b, x), 20), x, -3),
        b.pick(b.bitwise_and, b.bitwise_xor)(x, b.random((1, 1), "i8")),
        b.intdiv(b.cast(x, "i32") * b.pick(1, 999, 1 << 24), b.pick(-7, 1, 3)),
        b.logical_left_shift(b.cast(x, "i16"), b.pick(3, 9)),
    ]


@tables_of_bytes.example
def _softmax(b: Example) -> Tensor:
    x, zero_point = b.input(b.sizes(2), "i8"), examples.zero_point(b, "i8")
    wide, early = (
        b.rescale_by(y, "i32", 1 << 30, 30, input_zero_point=zero_point) for y in (x, b.reduce_max(x, 1))
    )
    below = b.rescale_by(wide - b.pick(early, b.reduce_max(wide, 1)), "i16", 1 << 30, 23)
    return b.table(below, b.rng.integers(-9999, 9999, 513))
