"""Operators that only move data."""

from __future__ import annotations

import itertools
import math

import numpy as np

from tosa_ir.tflite.operators.op import (
    Lowering,
    Malformed,
    Op,
    Unexpressed,
    Value,
    dtype_of,
    sizes_of,
    zero_of,
)


def _reshape(op: Op) -> Value:
    return op.shaped(op[0], op.result.shape)


def _concat(op: Op) -> Value:
    if (
        len({(tuple(x.scales), x.zero_point) for x in (*op.inputs, op.result) if x and x.scales and x.size})
        > 1
    ):
        raise Unexpressed("its tensors have different scales")
    parts = [op[number] for number in range(len(op.inputs)) if op.input(number).size]
    axis = range(len(op.result.shape))[op.option("axis")]
    if op.name == "PACK":
        parts = [op.b.reshape(x, [*x.shape[:axis], 1, *x.shape[axis:]]) for x in parts]
    return op.activated(op.b.concat(parts, axis) if len(parts) != 1 else parts[0])


def _split(op: Op) -> list[Value]:
    """The shapes of the results say all that the sizes do."""
    x = op[1 if op.name == "SPLIT" else 0]
    if op.name == "UNPACK":
        axis = range(x.ndim)[op.option("axis")]
        return [op.part(x, axis, start, 1) for start in range(len(op.outputs))]
    axis = op.axes(0 if op.name == "SPLIT" else 2, x.ndim)[0]
    sizes = [tensor.shape[axis] for tensor in op.outputs]
    return [op.part(x, axis, start, size) for start, size in zip(itertools.accumulate([0, *sizes]), sizes)]


def _strided_slice(op: Op) -> Value:
    if op.option("ellipsis_mask") or op.option("new_axis_mask"):
        raise Unexpressed("it has an ellipsis or a new axis")
    x, shape = op[0], op.input(0).shape
    taken = [range(size) for size in shape]
    for axis, (start, stop, step) in enumerate(zip(op.numbers(1), op.numbers(2), op.numbers(3), strict=True)):
        from_start, to_end, is_one = (
            op.option(f"{name}_mask") >> axis & 1 for name in ("begin", "end", "shrink_axis")
        )
        if op.option("offset"):
            stop += start
        found = taken[axis][None if from_start else start : None if to_end or is_one else stop : step]
        taken[axis] = found[:1] if is_one else found
    if not all(taken):
        raise Malformed("it takes nothing")
    spans = [abs(each[-1] - each[0]) + 1 for each in taken]
    if tuple(spans) != shape:
        x = op.b.slice(x, [min(each[0], each[-1]) for each in taken], spans)
    for axis, each in enumerate(taken):
        if len(each) > 1 and abs(each.step) > 1:
            x = _every(op, x, axis, abs(each.step))
        if len(each) > 1 and each.step < 0:
            x = op.b.reverse(x, axis)
    return x


def _every(op: Op, x: Value, axis: int, step: int) -> Value:
    """The first element along an axis, and each `step` after it up to the last."""
    shape = sizes_of(x)
    padded = op.b.pad(x, [(0, (step - 1) * (number == axis)) for number in range(x.ndim)])
    shape[axis] = shape[axis] // step + 1
    rows = op.b.reshape(padded, (math.prod(shape[: axis + 1]), step, -1))
    return op.b.reshape(op.part(rows, 1, 0, 1), shape)


def _pad(op: Op) -> Value:
    value = op.array(2).item() if op.has(2) else zero_of(op.result) * (op[0].dtype[0] == "i")
    return op.b.pad(op[0], op.numbers(1), value)


def _mirror_pad(op: Op) -> Value:
    x, amounts, skipped = op[0], op.numbers(1), 1 - op.option("mode")
    for axis, (before, after) in enumerate(zip(amounts[::2], amounts[1::2])):
        ends = (skipped, before), (sizes_of(x)[axis] - skipped - after, after)
        first, last = ([op.part(x, axis, start, size)] if size else [] for start, size in ends)
        first, last = (
            [op.b.reverse(p, axis) if p.shape[axis] != 1 else p for p in side] for side in (first, last)
        )
        x = op.b.concat([*first, x, *last], axis) if before or after else x
    return x


def _reverse(op: Op) -> Value:
    x = op[0]
    for axis in op.axes(1, x.ndim):
        x = op.b.reverse(x, axis)
    return x


def _gather(op: Op) -> Value:
    shape, indices = op.input(0).shape, op.b.cast(op[1], "i32")
    axis, batch_rank = range(len(shape))[op.option("axis")], op.option("batch_dims")
    batch_rank += indices.ndim * (batch_rank < 0)
    batch, outer = math.prod(shape[:batch_rank]), math.prod(shape[batch_rank:axis])
    rows = op.b.broadcast_to(op.b.reshape(indices, (batch, 1, -1)), (batch, outer, op.input(1).size // batch))
    picked = op.b.gather(
        op.b.reshape(op[0], (batch * outer, shape[axis], -1)), op.b.reshape(rows, (batch * outer, -1))
    )
    return op.b.reshape(picked, op.result.shape)


def _strides(shape: tuple[int, ...]) -> list[int]:
    return [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]


def _gather_nd(op: Op) -> Value:
    b, indexed = op.b, op.input(0).shape[: op.input(1).shape[-1]]
    flat = b.reduce_sum(b.reshape(b.cast(op[1], "i32"), (-1, len(indexed))) * _strides(indexed), 1)
    picked = b.gather(b.reshape(op[0], (1, math.prod(indexed), -1)), b.reshape(flat, (1, -1)))
    return b.reshape(picked, op.result.shape)


def _scatter_nd(op: Op) -> Value:
    indexed = op.result.shape[: op.input(0).shape[-1]]
    flat = op.array(0).reshape(-1, len(indexed)) @ _strides(indexed)
    if len(np.unique(flat)) < len(flat):
        raise Unexpressed("it adds several updates into one place")
    shape = 1, math.prod(indexed), op.result.size // math.prod(indexed)
    zeros = op.b.constant(np.broadcast_to(-128 * (op.result.type == "UINT8"), shape), dtype_of(op.result))
    return op.b.reshape(
        op.b.scatter(zeros, flat[None], op.b.reshape(op[1], (1, len(flat), -1))), op.result.shape
    )


OPERATORS: dict[str, Lowering] = {
    "BROADCAST_TO": lambda op: op.b.broadcast_to(op[0], op.result.shape),
    "CONCATENATION": _concat,
    "DEPTH_TO_SPACE": lambda op: op.b.depth_to_space(op[0], op.option("block_size")),
    "EXPAND_DIMS": _reshape,
    "GATHER": _gather,
    "GATHER_ND": _gather_nd,
    "MIRROR_PAD": _mirror_pad,
    "PACK": _concat,
    "PAD": _pad,
    "PADV2": _pad,
    "RESHAPE": _reshape,
    "REVERSE_V2": _reverse,
    "SCATTER_ND": _scatter_nd,
    "SHAPE": lambda op: op.b.constant(op.input(0).shape, dtype_of(op.result)),
    "SLICE": lambda op: op.b.slice(op[0], op.numbers(1), op.numbers(2)),
    "SPACE_TO_DEPTH": lambda op: op.b.space_to_depth(op[0], op.option("block_size")),
    "SPLIT": _split,
    "SPLIT_V": _split,
    "SQUEEZE": _reshape,
    "STRIDED_SLICE": _strided_slice,
    "TILE": lambda op: op.b.tile(op[0], op.numbers(1)),
    "TRANSPOSE": lambda op: op.b.transpose(op[0], op.numbers(1)),
    "UNPACK": _split,
}
