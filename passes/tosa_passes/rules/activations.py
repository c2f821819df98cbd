"""Softmax and GELU, as exporters spell them out."""

from __future__ import annotations

import math

from tosa_ir import ops
from tosa_ir.builder import Tensor
from tosa_ir.ops import Value
from tosa_passes.rewrite import Example, Outcome, Rewriter, rule
from tosa_passes.rewrite.matching import FLOATS, maker, other_operand, uniform, with_constant
from tosa_passes.rules.scales.affine import affine_of


def _maximum_under(exponentials: Value) -> ops.ReduceMax | None:
    """The maximum in `exp(x - max(x))`. The select that `masked_softmax` puts on it is looked through."""
    exp = exponentials.made_by(ops.Exp)
    difference = exp.input.made_by(ops.Sub) if exp else None
    if difference is None:
        return None
    guard = difference.input2.made_by(ops.Select)
    maximum = (guard.on_false if guard else difference.input2).made_by(ops.ReduceMax)
    if maximum is None or maximum.input is not difference.input1:
        return None
    return maximum if guard is None or _infinite(guard.condition) is maximum.output else None


def _infinite(condition: Value) -> Value | None:
    """The value that a condition compares with minus infinity."""
    equal = condition.made_by(ops.Equal)
    pair = with_constant(equal) if equal else None
    return pair[0] if pair and uniform(pair[1]) == -math.inf else None


def _softmax_of(value: Value) -> tuple[Value, Value, ops.ReduceMax] | None:
    """The exponentials, what each of their lines is multiplied by, and the maximum."""
    if (product := value.made_by(ops.Mul)) is None:
        return None
    for exponentials in product.data_inputs:
        if maximum := _maximum_under(exponentials):
            scale = other_operand(product, exponentials)
            return (exponentials, scale, maximum) if scale.type is maximum.output.type else None
    return None


def _softmax(b: Example, x: Tensor) -> Tensor:
    exponentials = b.exp(x - b.reduce_max(x, -1))
    return exponentials * b.reciprocal(b.reduce_sum(exponentials, -1))


@rule(ops.MatMul, reads=(ops.Mul, ops.Cast, ops.Reshape))
def divide_after_product(matmul: ops.MatMul, rw: Rewriter) -> Outcome:
    """softmax(x) @ v -> (exp(x - max) @ v) / sum, where the tensor is smaller."""
    way = [matmul.a]
    while isinstance(step := way[-1].producer, ops.Reshape | ops.Cast):
        way.append(step.input)
    weights = way[-1]
    if (found := _softmax_of(weights)) is None:
        return None
    if not matmul.a.is_float or sum(isinstance(value.producer, ops.Cast) for value in way) > 1:
        return rw.skip("the softmax is cast twice, or to integers")
    (exponentials, scale, maximum), (batches, rows, depth) = found, matmul.a.shape
    if any(value.is_shared for value in way):
        return rw.skip("the softmax has another use")
    if maximum.axis != len(weights.shape) - 1 or weights.shape[-1] != depth or depth is None:
        return rw.skip("the product may sum along another axis than the softmax")
    if matmul.output.dtype != weights.dtype or weights.element.bits < 32 or matmul.a.element.bits < 16:
        return rw.skip("the sums could overflow a narrow type")
    if (matmul.b.shape[2] or depth) >= depth:
        return rw.skip("the product is no smaller")
    a = rw.reshape(exponentials, matmul.a.shape)
    return rw.copy(matmul, a=rw.cast(a, matmul.a.dtype)) * rw.reshape(scale, [batches, rows, 1])


@divide_after_product.example
def _attention(b: Example) -> Tensor:
    (heads, rows, columns), dtype = b.sizes(3), b.pick(*FLOATS)
    weights = b.cast(_softmax(b, b.input([1, heads, rows, columns + 1])), dtype)
    return b.matmul(weights, b.input([1, heads, columns + 1, columns], dtype), dtype="f32")


@rule(ops.Select, exact=True, reads=ops.ReduceAll)
def masked_softmax(select: ops.Select, rw: Rewriter) -> Outcome:
    """select(all(x == -inf), 0, softmax(x)) -> the same from the maximum and the sum, one for each line."""
    if (found := _softmax_of(select.on_false)) is None:
        return None
    every = maker(select.condition, ops.ReduceAll)
    if (x := _infinite(every.input)) is None:
        return None
    exponentials, scale, maximum = found
    reciprocal = scale.made_by(ops.Reciprocal)
    total = reciprocal.input.made_by(ops.ReduceSum) if reciprocal else None
    if total is None or total.input is not exponentials:
        return None
    widening = x.made_by(ops.Cast) if x.dtype == "f64" else None
    if maximum.input not in (x, widening.input if widening else x):
        return rw.skip("the mask is that of another tensor")
    if repr(uniform(select.on_true)) != "0.0" or select.on_false.type is not select.output.type:
        return rw.skip("a masked line does not become zeros of the softmax's shape")
    if {every.axis, total.axis} != {maximum.axis} or maximum.nan_mode == "ignore":
        return rw.skip("the maximum does not tell whether the whole line is masked")
    if select.on_false.is_shared or scale.is_shared or len(exponentials.uses) > 2:
        return rw.skip("a part of the softmax has another use")
    is_masked = rw.equal(maximum.output, -math.inf)
    safe = rw.exp(rw.sub(maximum.input, rw.select(is_masked, 0, maximum.output)))
    return safe * rw.select(is_masked, 0, rw.reciprocal(rw.reduce_sum(safe, total.axis)))


@masked_softmax.example
def _masked(b: Example) -> Tensor:
    (rows, columns), dtype = b.sizes(2), b.pick(*FLOATS)
    x = b.input([rows, columns], dtype) + b.constant([[-math.inf], *[[0]] * (rows - 1)], dtype)
    return b.select(b.reduce_all(b.equal(x, -math.inf), 1), 0, _softmax(b, x))


def _cubed(value: Value) -> Value | None:
    if isinstance(power := value.producer, ops.Pow):
        return power.input1 if uniform(power.input2) == 3 else None
    if (product := value.made_by(ops.Mul)) is None:
        return None
    for x in product.data_inputs:
        square = other_operand(product, x).made_by(ops.Mul)
        if square and square.input1 is square.input2 is x:
            return x
    return None


@rule(ops.Mul, reads=ops.Add)
def cubic_by_horner(outer: ops.Mul, rw: Rewriter) -> Outcome:
    """k * (x + c * x**3) -> x * (k + k * c * x**2), as in the tanh form of GELU."""
    if (whole := affine_of(outer)) is None or (total := whole.input.made_by(ops.Add)) is None:
        return None
    for x in total.data_inputs:
        term = other_operand(total, x)
        if (scaled := affine_of(term.made_by(ops.Mul))) is None or _cubed(scaled.input) is not x:
            continue
        if whole.input.is_shared or term.is_shared or scaled.input.is_shared:
            return rw.skip("a term has another use")
        assert whole.scale is not None and scaled.scale is not None
        both = whole.scale * scaled.scale
        if x.type is not outer.output.type or both.size > 1 or not 2.0**-10 < abs(both.item()) < 2.0**10:
            return rw.skip("the coefficients are not two moderate numbers")
        return rw.mul(x, rw.mul(x, x) * both.item() + whole.scale.item())
    return None


@cubic_by_horner.example
def _gelu(b: Example) -> Tensor:
    x = b.input(b.sizes(2), b.pick(*FLOATS))
    return b.tanh((x + b.pick(x * x * x, b.pow(x, 3)) * 0.044715) * 0.7979)


RULES = (divide_after_product, masked_softmax, cubic_by_horner)
