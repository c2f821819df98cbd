"""The tensor, shape and arith ops that TOSA's data movement is lowered to. A scalar is an array of rank 0."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np

from tosa_ir.bindings import attribute_of
from tosa_ir.interpreter.kernels.binary import truncating_quotient
from tosa_ir.interpreter.kernels.data_layout import concatenated, reshaped
from tosa_ir.interpreter.kernels.windows import padded
from tosa_ir.interpreter.op import AnyOp, Kernel
from tosa_ir.ops.attributes import read_integers
from tosa_ir.types import Array, reinterpreted

_DYNAMIC = -(2**63)
# The ops here that read no elements, and those that take only integers.
VIEWS = frozenset(
    [
        f"tensor.{name}"
        for name in ("collapse_shape", "dim", "empty", "expand_shape", "extract", "extract_slice")
    ]
    + ["tensor.rank", "tensor.reshape", "shape.shape_of"]
)
ON_INTEGERS = frozenset(f"arith.{name}" for name in ("addi", "divsi", "index_cast", "muli", "subi"))


def _mixed(op: AnyOp, name: str, dynamic: Iterator[Array]) -> list[int]:
    """A list of which the attribute holds the static entries, and the next operands the others."""
    return [
        int(next(dynamic)) if number == _DYNAMIC else number
        for number in read_integers(op.node.op.attributes[name])
    ]


def _groups(op: AnyOp) -> list[list[int]]:
    return [[axis.value for axis in group] for group in attribute_of(op.node.op, "reassociation")]


def _collapse_shape(op: AnyOp, x: Array) -> Array:
    return reshaped(op, x, [math.prod(x.shape[axis] for axis in group) for group in _groups(op)])


def _expand_shape(op: AnyOp, x: Array, *dynamic: Array) -> Array:
    shape = _mixed(op, "static_output_shape", iter(dynamic))
    merged = tuple(math.prod(shape[axis] for axis in group) for group in _groups(op))
    op.require(merged == x.shape, f"cannot expand {list(x.shape)} to {shape}")
    return reshaped(op, x, shape)


def _dim(op: AnyOp, x: Array, axis: Array) -> Array:
    op.require_within(axis, 0, x.ndim - 1, "dimension")
    return np.array(x.shape[int(axis)])


def _empty(op: AnyOp, *dynamic: Array) -> Array:
    sizes = iter(dynamic)
    shape = [int(next(sizes)) if size is None else size for size in op.node.output.shape]
    op.require(min(shape, default=0) >= 0, f"has the negative size {min(shape, default=0)}")
    op.reserve(shape)
    return np.broadcast_to(np.zeros((), op.result.dtype), shape)


def _extract(op: AnyOp, x: Array, *indices: Array) -> Array:
    for index, size in zip(indices, x.shape):
        op.require_within(index, 0, size - 1, "index")
    return np.asarray(x[indices])


def _window(op: AnyOp, x: Array, dynamic: Sequence[Array]) -> Array:
    """The view of `x` that the op's offsets, sizes and strides describe."""
    operands = iter(dynamic)
    offsets, sizes, strides = (
        _mixed(op, f"static_{name}", operands) for name in ("offsets", "sizes", "strides")
    )
    if min(strides, default=1) < 1:
        raise op.cannot_run("a stride is not positive")
    ends = [offset + max((size - 1) * stride + 1, 0) for offset, size, stride in zip(offsets, sizes, strides)]
    op.require(
        min(offsets + sizes, default=0) >= 0 and all(end <= whole for end, whole in zip(ends, x.shape)),
        f"has offsets {offsets} and sizes {sizes}, which do not lie within the shape {list(x.shape)}",
    )
    return x[tuple(map(slice, offsets, ends, strides))] if x.ndim else x


def _without_dropped(op: AnyOp, window: Array, declared: Sequence[int | None]) -> Array:
    """A slice's type may leave out dimensions of static size 1."""
    kept: list[int] = []
    for size, actual in zip(read_integers(op.node.op.attributes["static_sizes"]), window.shape):
        if len(kept) < len(declared) and (size != 1 or declared[len(kept)] == 1):
            kept.append(actual)
    return window.reshape(kept)


def _extract_slice(op: AnyOp, x: Array, *dynamic: Array) -> Array:
    return _without_dropped(op, _window(op, x, dynamic), op.node.output.shape)


def _insert_slice(op: AnyOp, source: Array, destination: Array, *dynamic: Array) -> Array:
    result = destination.copy()
    window = _without_dropped(op, _window(op, result, dynamic), op.node.inputs[0].shape)
    op.require(
        window.shape == source.shape, f"inserts {list(source.shape)} into a slice of {list(window.shape)}"
    )
    window[...] = source
    return result


def _pad(op: AnyOp, x: Array, *rest: Array) -> Array:
    """The last operand is what the op's region yields."""
    operands = iter(rest)
    low, high = _mixed(op, "static_low", operands), _mixed(op, "static_high", operands)
    op.require(min(low + high, default=0) >= 0, f"has negative padding {low} and {high}")
    return padded(op, x, list(zip(low, high)), rest[-1])


def _conversion_cast(op: AnyOp, *operands: Array) -> Array:
    if len(operands) == len(op.node.outputs) == 1 and op.operand(0).name == op.result.name:
        return operands[0]
    if len(operands) != 1 or len(op.node.outputs) != 1 or {op.operand(0).kind, op.result.kind} - {"i", "u"}:
        raise op.cannot_run("it is not between two integer types")
    if op.operand(0).bits != op.result.bits:
        raise op.cannot_run("it changes the width of the integers")
    return reinterpreted(operands[0], op.result.kind == "u")


KERNELS: dict[str, Kernel] = {
    "arith.addi": lambda op, a, b: a + b,
    "arith.divsi": truncating_quotient,
    "arith.index_cast": lambda op, x: x,
    "arith.muli": lambda op, a, b: a * b,
    "arith.subi": lambda op, a, b: a - b,
    "builtin.unrealized_conversion_cast": _conversion_cast,
    "quant.scast": _conversion_cast,
    "shape.num_elements": lambda op, extents: np.array(extents.prod()),
    "shape.shape_of": lambda op, x: np.array(x.shape),
    "tensor.cast": lambda op, x: x,
    "tensor.collapse_shape": _collapse_shape,
    "tensor.concat": lambda op, *arrays: concatenated(op, arrays, attribute_of(op.node.op, "dim").value),
    "tensor.dim": _dim,
    "tensor.empty": _empty,
    "tensor.expand_shape": _expand_shape,
    "tensor.extract": _extract,
    "tensor.extract_slice": _extract_slice,
    "tensor.from_elements": lambda op, *scalars: np.array(scalars).reshape(op.node.output.type.static_shape),
    "tensor.insert_slice": _insert_slice,
    "tensor.pad": _pad,
    "tensor.rank": lambda op, x: np.array(x.ndim),
    "tensor.reshape": lambda op, x, shape: reshaped(op, x, shape.tolist()),
}
