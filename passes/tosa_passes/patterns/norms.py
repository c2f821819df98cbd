"""Layer norm and RMS norm."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from tosa_ir import ops
from tosa_ir.ops import Node, Value
from tosa_ir.types import Array
from tosa_passes.patterns.terms import both_orders, is_near, matcher, plain
from tosa_passes.rewrite.matching import uniform


class Norm(NamedTuple):
    """`y / sqrt(mean(y², axis) + epsilon) * weight + bias`, where `y` is the input, or that less its mean.

    `weight` and `bias` have one number for each index of the axis. Each is None if the graph has none here,
    as when --tosa-optimize has moved it into the next layer.
    """

    input: Value
    axis: int
    epsilon: float
    weight: Array | None = None
    bias: Array | None = None


@matcher
def layer_norm(op: Node) -> Norm | None:
    """The norm of a tensor less its mean."""
    return _shifted(op.output, centred=True)


@matcher
def rms_norm(op: Node) -> Norm | None:
    """The norm of a tensor as it is. The end of a layer norm does not count."""
    return _shifted(op.output, centred=False)


def _shifted(value: Value, centred: bool) -> Norm | None:
    for inner, constant in both_orders(value, ops.Add, value):
        norm = None if inner.is_shared else _scaled(inner, centred)
        if norm and (bias := _along(constant, norm)) is not None:
            return norm._replace(bias=bias)
    return _scaled(value, centred)


def _scaled(value: Value, centred: bool) -> Norm | None:
    for inner, constant in both_orders(value, ops.Mul, value):
        norm = None if inner.is_shared else _bare(inner, centred)
        if norm and (weight := _along(constant, norm)) is not None:
            return norm._replace(weight=weight)
    return _bare(value, centred)


def _along(constant: Value, norm: Norm) -> Array | None:
    """A constant that varies only along the norm's axis."""
    array, size = constant.array, norm.input.shape[norm.axis]
    if (
        array is None
        or size is None
        or array.ndim != len(norm.input.shape)
        or constant.dtype != norm.input.dtype
    ):
        return None
    return np.broadcast_to(array.reshape(-1), size) if array.size == array.shape[norm.axis] else None


def _bare(value: Value, centred: bool) -> Norm | None:
    for y, factor in both_orders(value, ops.Mul, value):
        total = _under_inverse_root(factor, value)
        for mean, constant in both_orders(total, ops.Add, value) if total else ():
            epsilon, (squares, axis) = uniform(constant), _averaged(mean, value)
            root = squares and _squared(squares, value)
            if epsilon is None or root is None or y.type is not value.type:
                continue
            x = _before_centring(y, axis, value)
            if centred and x and x.type is value.type and x is _before_centring(root, axis, value):
                return Norm(x, axis, epsilon)
            if not centred and not x and root is y:
                return Norm(y, axis, epsilon)
    return None


def _under_inverse_root(value: Value, like: Value) -> Value | None:
    if rsqrt := value.made_by(ops.Rsqrt):
        return plain(rsqrt.input, like)
    reciprocal = value.made_by(ops.Reciprocal)
    power = (plain(reciprocal.input, like) if reciprocal else value).made_by(ops.Pow)
    return (
        plain(power.input1, like)
        if power and uniform(power.input2) == (0.5 if reciprocal else -0.5)
        else None
    )


def _averaged(value: Value, like: Value) -> tuple[Value | None, int]:
    """What a value is the mean of, and along which axis."""
    for total, factor in both_orders(value, ops.Mul, like):
        added, share = total.made_by(ops.ReduceSum), uniform(factor)
        size = added and added.input.shape[added.axis]
        if added and share and size and is_near(share, 1 / size, like):
            return plain(added.input, like), added.axis
    return None, 0


def _squared(value: Value, like: Value) -> Value | None:
    if power := value.made_by(ops.Pow):
        return plain(power.input1, like) if uniform(power.input2) == 2 else None
    return next((a for a, b in both_orders(value, ops.Mul, like) if a is b), None)


def _before_centring(value: Value, axis: int, like: Value) -> Value | None:
    return next(
        (x for x, mean in both_orders(value, ops.Sub, like) if _averaged(mean, like) == (x, axis)), None
    )
