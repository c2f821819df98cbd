"""Products of more than 32 bits, worked out digit by digit."""

from __future__ import annotations

import itertools

from tosa_ir import ops
from tosa_ir.analysis.constants import number_in
from tosa_ir.analysis.int8 import is_plain_rescale
from tosa_ir.builder import Tensor
from tosa_passes.rewrite import Example, Outcome, Rewriter, rule
from tosa_passes.rewrite.building import Data, sizes_of
from tosa_passes.rules.cures.helpers.numbers import Number, number, rounded_sum
from tosa_passes.rules.cures.helpers.ranges import limits_of
from tosa_passes.rules.cures.helpers.sums import summing_op

_DIGIT, _MAX_DEPTH = 11, 1 << 14


def _partial_products(first: Number, second: Number, power: int = 0) -> list[tuple[Number, int]]:
    digits = [enumerate(x.digits(_DIGIT, x.digit_count(_DIGIT))) for x in (first, second)]
    return [(x * y, power + _DIGIT * (i + j)) for (i, x), (j, y) in itertools.product(*digits)]


@rule(ops.Mul, exact=True)
def mul_by_digits(mul: ops.Mul, rw: Rewriter) -> Outcome:
    """A multiply with a shift above 31, which Vela rounds twice, adds up the products of digits."""
    if (shift := number_in(mul.shift)) < 32:
        return None
    terms = _partial_products(number(rw, mul.input1), number(rw, mul.input2))
    return rounded_sum(terms, shift).stored("i32", mul.output.sizes)


@mul_by_digits.example
def _high_half(b: Example) -> Tensor:
    x = b.input((8, 8), "i32")
    return b.mul(x, b.pick(b.input((1, 8), "i32"), b.constant(-1234567890)), shift=b.pick(32, 33, 44, 63))


@rule(ops.Rescale, exact=True)
def matmul_by_bytes(rescale: ops.Rescale, rw: Rewriter) -> Outcome:
    """A matmul of i16 becomes four of bytes, and its RESCALE adds up the products of digits."""
    matmul = summing_op(rescale, ops.MatMul)
    if not matmul or matmul.a.dtype != "i16" or not is_plain_rescale(rescale):
        return None
    if rescale.per_channel or rescale.rounding_mode != "single_round":
        return rw.skip("the rescale is for each channel, or not exact")
    depth, multiplier, shift = matmul.a.sizes[2], number_in(rescale.multiplier), number_in(rescale.shift)
    if depth > _MAX_DEPTH or (depth * multiplier) >> shift:
        return rw.skip("a sum might not fit in 32 bits")

    def bytes_of(x: Data) -> list[tuple[Data, Tensor]]:
        """Each with its zero point."""
        low, high = number(rw, x).digits(8, 2)
        stored = [(low - 128, -128), (high, 0)]
        return [(byte.stored("i8", sizes_of(x)), rw.constant([zero], "i8")) for byte, zero in stored]

    sums = [number(rw, 0)] * 3
    for (i, (a, a_zp)), (j, (b, b_zp)) in itertools.product(
        *[enumerate(bytes_of(x)) for x in matmul.factors]
    ):
        product = number(rw, rw.make(ops.MatMul, "i32", a=a, b=b, a_zp=a_zp, b_zp=b_zp))
        sums[i + j] += product.within(-depth << 16, depth << 16)
    terms = [term for i, x in enumerate(sums) for term in _partial_products(x, number(rw, multiplier), 8 * i)]
    result, dtype = rounded_sum(terms, shift) + number_in(rescale.output_zp), rescale.output.dtype
    return result.clipped(*limits_of(dtype)).stored(dtype, rescale.output.sizes)


@matmul_by_bytes.example
def _attention(b: Example) -> Tensor:
    batch, rows, depth, columns = b.sizes(4)
    sums = b.matmul(b.input((batch, rows, depth), "i16"), b.input((batch, depth, columns), "i16"))
    dtype, shift, zero_point = b.pick(("i16", 31, 0), ("i8", 38, -9), ("i32", 18, 0))
    return b.rescale_by(sums, dtype, 23456, shift, output_zero_point=zero_point, scale32=False)
