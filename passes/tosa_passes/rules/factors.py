"""A factor is an array that broadcasts against a tensor. These follow one through the tensor's views."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from tosa_ir import ops, permutation
from tosa_ir.types import Array, Shape

# A reshape can spread a factor over dimensions that it did not vary in, but not to more than this.
_MAX_SPREAD = 2**20
# Stands for an unknown size. It is too large to spread over, and no known size is a multiple of it.
_UNKNOWN = 2**61 - 1


def varies(factor: Array) -> set[int]:
    """The axes along which it is not broadcast."""
    return {axis for axis, size in enumerate(factor.shape) if size > 1}


def tightened(factor: Array) -> Array:
    """The factor with size 1 along each axis in which its bits do not change."""
    for axis in varies(factor):
        bits = factor.view(f"u{factor.itemsize}")
        if (bits == bits.take([0], axis)).all():
            factor = factor.take([0], axis)
    return factor


def after_view(factor: Array, view: ops.View) -> Array | None:
    """A factor of the view's input, as one of its result."""
    if isinstance(view, ops.Transpose):
        return factor.transpose(view.perms)
    return _in_shape(factor, view.input.shape, view.output.shape)


def before_view(factor: Array, view: ops.View) -> Array | None:
    """A factor of the view's result, as one of its input."""
    if isinstance(view, ops.Transpose):
        return factor.transpose(permutation.invert(view.perms))
    return _in_shape(factor, view.output.shape, view.input.shape)


def _in_shape(factor: Array, old: Shape, new: Shape) -> Array | None:
    """A factor of a tensor of shape `old`, as one of the same elements in the shape `new`."""
    if factor.size == 1:
        return factor.reshape([1] * len(new))
    sizes = _stand_ins(old, new)
    if sizes is None:
        return None
    spread, result = list[int](), list[int]()
    for own, theirs in _groups(*sizes):
        is_varied = any(factor.shape[axis] > 1 for axis in own)
        spread += [sizes[0][axis] if is_varied else 1 for axis in own]
        result += [sizes[1][axis] if is_varied else 1 for axis in theirs]
    if math.prod(spread) > max(factor.size, _MAX_SPREAD):
        return None
    if math.prod(spread) == factor.size and len(varies(factor)) >= sum(n > 1 for n in result):
        return factor.reshape(result)  # No dimension is split, so there is nothing to tighten.
    return tightened(np.broadcast_to(factor, spread).reshape(result))


def _stand_ins(old: Shape, new: Shape) -> tuple[list[int], list[int]] | None:
    """Both shapes with a number for the one size that each may leave unknown."""
    if old.count(None) != new.count(None) or old.count(None) > 1:
        return None
    known = [math.prod(size for size in shape if size) for shape in (old, new)]
    if None not in old and known[0] != known[1]:
        return None
    common = math.gcd(*known)
    return [size or _UNKNOWN * known[1] // common for size in old], [
        size or _UNKNOWN * known[0] // common for size in new
    ]


def _groups(old: Sequence[int], new: Sequence[int]) -> list[tuple[range, range]]:
    """The shortest runs of dimensions, on each side, that hold the same elements."""
    groups, i, j = [], 0, 0
    while i < len(old) or j < len(new):
        first_i, first_j = i, j
        if i < len(old) and old[i] == 1:
            i += 1
        elif new[j] == 1:
            j += 1
        else:
            i, j = i + 1, j + 1
            while (left := math.prod(old[first_i:i])) != (right := math.prod(new[first_j:j])):
                i, j = (i + 1, j) if left < right else (i, j + 1)
        groups.append((range(first_i, i), range(first_j, j)))
    return groups
