"""Ops that TOSA 1.0 has only for other element types."""

from __future__ import annotations

from typing import Any

from tosa_ir import ops, profiles
from tosa_ir.builder import Tensor
from tosa_ir.ops import Node, Value
from tosa_ir.types import parse_element
from tosa_passes.rewrite import Example, Outcome, Rewriter, Skip, rule

# A product of integers that is written out holds every term at once.
_MAX_TERMS = 2**24
_LOGIC = {
    ops.BitwiseAnd: ops.LogicalAnd,
    ops.BitwiseOr: ops.LogicalOr,
    ops.BitwiseXor: ops.LogicalXor,
    ops.BitwiseNot: ops.LogicalNot,
}
# What these give does not depend on how wide their operands are, up to rounding or wrapping it back.
_WIDTH_BLIND = (
    *(ops.Abs, ops.Add, ops.Sub, ops.Mul, ops.IntDiv, ops.Maximum, ops.Minimum, ops.Select),
    *(ops.Equal, ops.Greater, ops.GreaterEqual, ops.ArgMax, ops.Reduction),
    *(ops.Gather, ops.Scatter, ops.MaxPool2d, ops.Resize),
)
_WIDER_INTEGERS = {"i1": ("i1", "i8", "i32"), "i8": ("i8", "i32"), "i16": ("i16", "i32"), "i32": ("i32",)}


def _has_cast(source: str, result: str) -> bool:
    return profiles.Signature((source,), (result,)) in profiles.signatures(ops.Cast.op_name)


@rule(ops.Cast, exact=True)
def cast_in_steps(cast: ops.Cast, rw: Rewriter) -> Outcome:
    """A cast that TOSA lacks -> two that it has, or from a float to a boolean a comparison."""
    x, result = cast.input, cast.output.dtype
    if profiles.is_in_tosa_1_0(cast) or x.dtype == result:
        return None
    if x.is_float and result == "i1":
        return rw.logical_not(rw.equal(x if x.element.bits > 8 else rw.cast(x, "f32"), 0))
    middle = "i8" if x.dtype == "i1" else "f32"
    if not (_has_cast(x.dtype, middle) and (result == "f32" or _has_cast("f32", result))):
        return rw.skip("TOSA has no way between these types")
    return rw.cast(rw.cast(x, middle), result)


@cast_in_steps.example
def _casts(b: Example) -> Tensor:
    source, result = b.pick(("f16", "bf16"), ("bf16", "f16"), ("i1", "f32"), ("f16", "i1"), ("i8", "f8E5M2"))
    return b.cast(b.input(b.sizes(2), source), result)


@rule(ops.BitwiseAnd, ops.BitwiseOr, ops.BitwiseXor, ops.BitwiseNot, exact=True)
def bitwise_as_logical(node: ops.Elementwise, rw: Rewriter) -> Outcome:
    """A bitwise op on booleans -> the logical one."""
    return rw.relabel(node, _LOGIC[type(node)]) if node.output.dtype == "i1" else None


@bitwise_as_logical.example
def _bitwise(b: Example) -> Tensor:
    x, y = (b.input([2, 3], "i1") for _ in range(2))
    return b.foreign(
        ops.BitwiseNot, [b.foreign(b.pick(ops.BitwiseAnd, ops.BitwiseOr, ops.BitwiseXor), [x, y], x)], x
    )


@rule(ops.Clamp, exact=True)
def clamp_as_bounds(clamp: ops.Clamp, rw: Rewriter) -> Outcome:
    """clamp(x) -> minimum(maximum(x, low), high), for i32."""
    if clamp.input.dtype != "i32":
        return None
    return rw.minimum(rw.maximum(clamp.input, clamp.min_val), clamp.max_val)


@clamp_as_bounds.example
def _clamp(b: Example) -> Tensor:
    return b.clamp(b.input(b.sizes(2), "i32"), -3, 40)


@rule(ops.ArgMax, exact=True)
def argmax_of_marks(argmax: ops.ArgMax, rw: Rewriter) -> Outcome:
    """argmax(x) -> argmax(x == max(x)), for i32."""
    return (
        rw.argmax(argmax.input, argmax.axis) if argmax.input.dtype == argmax.output.dtype == "i32" else None
    )


@argmax_of_marks.example
def _argmax(b: Example) -> Tensor:
    x = b.input([1, *b.sizes(1)], "i32")
    return b.foreign(ops.ArgMax, [x], b.constant([0]), axis=1)


@rule(ops.MatMul, exact=True)
def matmul_as_sums(matmul: ops.MatMul, rw: Rewriter) -> Outcome:
    """a @ b -> reduce_sum(a * b), for i32."""
    if (matmul.a.dtype, matmul.output.dtype) != ("i32", "i32"):
        return None
    (batches, rows, depth), columns = matmul.a.sizes, matmul.b.sizes[2]
    if batches * rows * depth * columns > _MAX_TERMS:
        return rw.skip("there are too many products to write out")
    products = rw.reshape(matmul.a, [batches, rows, depth, 1]) * rw.reshape(
        matmul.b, [batches, 1, depth, columns]
    )
    return rw.reshape(rw.reduce_sum(products, 2), matmul.output.shape)


@matmul_as_sums.example
def _matmul(b: Example) -> Tensor:
    batches, rows, depth, columns = b.sizes(4)
    return b.input([batches, rows, depth], "i32") @ b.input([batches, depth, columns], "i32")


def _wider_types(node: Node, data: Value, rw: Rewriter) -> tuple[str, ...] | Skip:
    """The types in which the op would give the same, from the operand's own upwards."""
    if data.is_float:
        return data.dtype, "f32"
    if not isinstance(node, _WIDTH_BLIND):
        return rw.skip("the op's result depends on the width of its integers")
    if data.dtype == "i1" and isinstance(node, ops.Add | ops.Sub | ops.ReduceSum):
        return rw.skip("a sum of booleans may wrap or saturate")
    if isinstance(node, ops.Resize) and node.mode == "bilinear":
        return rw.skip("a bilinear resize of integers gives scaled sums")
    return _WIDER_INTEGERS.get(data.dtype, ())


@rule(ops.Elementwise, ops.Reduction, ops.ArgMax, ops.Image, ops.MatMul, ops.Gather, ops.Scatter)
def through_wider_type(node: Node, rw: Rewriter) -> Outcome:
    """op(x) -> cast(op(cast(x))), where TOSA has the op only for a wider type."""
    if isinstance(node, ops.Cast | ops.Identity) or profiles.is_in_tosa_1_0(node):
        return None
    if isinstance(wider := _wider_types(node, node.inputs[0], rw), Skip):
        return wider
    for dtype in wider:
        for signature in profiles.signatures(node.name):
            if signature.operands[0] == dtype and _keeps_precision(node, signature):
                changes: dict[str, Any] = {"acc_type": signature.accumulator} if signature.accumulator else {}
                for name, number in node.operand_names.items():
                    if (value := node.inputs[number]).dtype != signature.operands[number]:
                        changes[name] = _converted(value, signature.operands[number], rw)
                return rw.cast(rw.copy(node, signature.results[0], **changes), node.output.dtype)
    return rw.skip("TOSA has the op for no type that holds these values")


def _keeps_precision(node: Node, signature: profiles.Signature) -> bool:
    """Whether no operand, result or accumulator would be narrower than it is, or of another kind."""
    values = [*node.inputs, node.output]
    pairs = [
        (value.element, parse_element(name))
        for value, name in zip(values, signature.operands + signature.results)
    ]
    if signature.accumulator:
        pairs.append((parse_element(node.attributes()["acc_type"]), parse_element(signature.accumulator)))
    return all(
        old.name == new.name or (old.bits < new.bits and (old.kind == "f") == (new.kind == "f"))
        for old, new in pairs
    ) and not (isinstance(node, ops.Resize) and signature.operands[0] != signature.results[0])


def _converted(value: Value, dtype: str, rw: Rewriter) -> Tensor:
    """A zero point must stay a constant."""
    array = value.array if value.shape == (1,) else None
    return rw.cast(value, dtype) if array is None else rw.constant(array, dtype)


@through_wider_type.example
def _narrow(b: Example) -> list[Tensor]:
    sizes, dtype = b.sizes(2), b.pick("i8", "i16")
    x, y = b.input(sizes, dtype), b.input(sizes, dtype)
    flags = b.gather(b.input([1, *sizes], "i1"), [[1, 0, 1]])
    square = b.input([1, 3, 3], "bf16")
    return [x + y, b.maximum(x, y), b.greater(x, y), b.reduce_sum(b.abs(x), 0), flags, square @ square]
