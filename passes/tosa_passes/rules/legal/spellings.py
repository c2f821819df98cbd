"""What exporters write in one way, and TOSA 1.0 in another."""

from __future__ import annotations

from tosa_ir import ops
from tosa_ir.builder import Tensor
from tosa_ir.ops import Node, Value
from tosa_passes.rewrite import Example, Outcome, Rewriter, rule
from tosa_passes.rewrite.matching import FLOATS, uniform

_MAX_EXPONENT = 64
_CONVERSION = "builtin.unrealized_conversion_cast"


@rule(ops.ArithConstant, exact=True)
def arith_constant(constant: ops.ArithConstant, rw: Rewriter) -> Outcome:
    """arith.constant -> tosa.const."""
    if constant.output.maybe_type is None:
        return rw.skip("it is no tensor")
    return rw.relabel(constant, ops.Const, values=constant.stored)


@arith_constant.example
def _arith_constant(b: Example) -> Tensor:
    x = b.random(b.sizes(2))
    return b.foreign(ops.ArithConstant, [], x, value=x.value.owner.attributes["values"])


@rule(ops.TensorCast, exact=True)
def tensor_cast(cast: ops.TensorCast, rw: Rewriter) -> Outcome:
    """tensor.cast(x) -> identity(x), through which shapes are then inferred."""
    return rw.relabel(cast, ops.Identity)


@tensor_cast.example
def _tensor_cast(b: Example) -> Tensor:
    x = b.input(b.sizes(2))
    return b.foreign(ops.TensorCast, [x], x)


@rule(_CONVERSION, "quant.scast", exact=True)
def idle_conversion(cast: Node, rw: Rewriter) -> Outcome:
    """A conversion between equal types, as converters leave around variables -> its operand."""
    if [x.mlir.type for x in cast.inputs] != [x.mlir.type for x in cast.outputs]:
        return rw.skip("the types differ")
    return cast.inputs


@idle_conversion.example
def _conversion(b: Example) -> Tensor:
    x = b.input(b.sizes(2), b.pick("i8", "f32"))
    return b.foreign(_CONVERSION, [x], x)


@rule(ops.Reshape, ops.Slice, ops.Tile, exact=True)
def sizes_spelt_out(node: ops.Reshape | ops.Slice | ops.Tile, rw: Rewriter) -> Outcome:
    """A size of -1 -> the size that the result's type gives."""
    name, number = [*node.operand_names.items()][-1]
    if -1 not in node.inputs[number].numbers:
        return None
    sizes = node.output.sizes
    if isinstance(node, ops.Tile):
        sizes = tuple(after // before for after, before in zip(sizes, node.input.sizes))
    rw.update(node, **{name: sizes})
    return node.output


@sizes_spelt_out.example
def _minus_one(b: Example) -> Tensor:
    return b.reshape(b.input(b.sizes(3)), [-1, 1])


@rule(ops.Pow)
def power_as_products(power: ops.Pow, rw: Rewriter) -> Outcome:
    """pow(x, 2) -> x * x, for any small whole exponent. TOSA's pow needs a base of at least 0."""
    exponent = uniform(power.input2)
    if exponent is None:
        return None
    if not float(exponent).is_integer():
        return rw.skip("the exponent is no whole number")
    if abs(exponent) > _MAX_EXPONENT:
        return rw.skip("the exponent is too large")
    if exponent == 0:
        return 1
    square: Value | Tensor = power.input1 if exponent >= 1 else rw.reciprocal(power.input1)
    result = None
    for place, bit in enumerate(reversed(f"{abs(int(exponent)):b}")):
        square = rw.mul(square, square) if place else square
        if bit == "1":
            result = square if result is None else rw.mul(square, result)
    assert result is not None
    return rw.broadcast_to(result, power.output.shape)


@power_as_products.example
def _powers(b: Example) -> Tensor:
    return b.pow(b.tanh(b.input(b.sizes(2), b.pick(*FLOATS))), b.pick(0, 1, 2, 3, 6, -1))
