"""Convolutions, pools and resizes: the sums that they leave in the accumulators."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tosa_ir.types import Array
from tosa_passes.targets.ethos_u.emulator.commands import NotModelled
from tosa_passes.targets.ethos_u.emulator.memory import Memory, checked
from tosa_passes.targets.ethos_u.emulator.operation import Operation, signed
from tosa_passes.targets.ethos_u.emulator.scaling import rounding_of

_PATCH_BYTES = 2**22  # A convolution copies so much of its windows at a time.
_NEAREST = 1  # the other way to upscale puts zeros between the elements
_FRACTION_BITS = 16  # that a resize's sums have; and the bits below an argmax's index


def _centred(op: Operation, memory: Memory, name: str, dtype: Any) -> Array:
    values = memory.read(op, name, op.inputs[name]).astype(dtype)
    if zero_point := op.zero_point(name):
        values -= zero_point
    return values


def _windows(op: Operation, x: Array, fill: int = 0) -> Array:
    """A view of what each output sees: `[height, width, kernel height, kernel width, depth]`."""
    window = op.window
    if upscale := op.registers["upscale"]:
        x = x.repeat(2, 0).repeat(2, 1)[: window.covered[0], : window.covered[1]]
        if upscale != _NEAREST:
            x[1::2] = x[:, 1::2] = 0
    if op.is_padded:
        (top, bottom), (left, right) = window.pad
        padded = np.full((top + x.shape[0] + bottom, left + x.shape[1] + right, x.shape[2]), fill, x.dtype)
        padded[top : top + x.shape[0], left : left + x.shape[1]] = x
        x = padded
    (down, across), (tall, wide), (height, width, _) = window.stride, window.dilation, op.extent
    if window.kernel == (1, 1):
        return x[::down, ::across][:height, :width, None, None]
    span = (window.kernel[0] - 1) * tall + 1, (window.kernel[1] - 1) * wide + 1
    view = sliding_window_view(x, span, (0, 1))[::down, ::across, :, ::tall, ::wide]
    return np.moveaxis(view[:height, :width], 2, 4)


def _taps(view: Array) -> Iterator[Array]:
    return (view[:, :, row, column] for row, column in np.ndindex(*view.shape[2:4]))


def _largest(op: Operation, name: str) -> int:
    return (1 << 8 * op.dtype(name).itemsize) + abs(op.zero_point(name))


def convolution(op: Operation, memory: Memory, weight: Array | None) -> Array:
    """`weight` is `[outputs, taps, depth]`. Without one, IFM2 has the weights, as for a matrix product."""
    if weight is None:
        weight = _centred(op, memory, "ifm2", np.int32).swapaxes(0, 1)
    weight = weight.reshape(len(weight), -1)
    # Floats are far faster, and exact while no partial sum is too large for them.
    bound = _largest(op, "ifm") * int(np.abs(weight).sum(1, np.int64).max())
    dtype = np.float32 if bound <= 2**24 else np.float64
    view, matrix = _windows(op, _centred(op, memory, "ifm", dtype)), weight.astype(dtype).T
    sums = np.empty(op.extent, np.int64)
    rows = max(_PATCH_BYTES // (view[0].size * view.itemsize), 1)
    for top in range(0, len(sums), rows):
        part = sums[top : top + rows]
        part[:] = (view[top : top + rows].reshape(-1, len(matrix)) @ matrix).reshape(part.shape)
    return sums


def depthwise(op: Operation, memory: Memory, weight: Array) -> Array:
    dtype = np.int32 if _largest(op, "ifm") * 256 * weight.shape[1] < 2**31 else np.int64
    view = _windows(op, _centred(op, memory, "ifm", dtype))
    kernel: Array = weight[:, :, 0].T.reshape(view.shape[2:]).astype(dtype, order="C")
    return np.asarray(np.einsum("hwyxc,yxc->hwc", view, kernel), np.int64)


def _reduced(view: Array, combine: np.ufunc) -> Array:
    if math.prod(view.shape[2:4]) > math.prod(view.shape[:2]):
        return np.asarray(combine.reduce(view, (2, 3)))
    taps = _taps(view)
    result = next(taps)
    for number, tap in enumerate(taps):
        result = combine(result, tap, out=result if number else None)
    return result


def pool(op: Operation, memory: Memory) -> Array:
    mode = op.mode
    if mode == "none":
        return np.zeros(op.extent, np.int64)
    is_copy = op.window.kernel == (1, 1) and mode != "reduce_sum"
    is_small = op.dtype("ifm").itemsize < 4 and (is_copy or mode in ("max", "min"))
    x = _centred(op, memory, "ifm", np.int32 if is_small else np.int64)
    if mode in ("max", "min"):
        held = np.iinfo(x.dtype)
        combine, fill = (np.maximum, held.min) if mode == "max" else (np.minimum, held.max)
        return _reduced(_windows(op, x, fill), combine)
    if mode.startswith("argmax"):
        return _argmax(op, _windows(op, x, np.iinfo(x.dtype).min))
    sums = _reduced(_windows(op, x.sum(2, keepdims=True) if mode == "reduce_sum" else x), np.add)
    # Without padding, the U55 leaves the division to the output's scale.
    if mode == "average" and (op.is_u85 or op.is_padded):
        count = _reduced(_windows(op, np.ones((*x.shape[:2], 1), np.int64)), np.add).clip(1)
        return np.asarray(np.sign(sums) * ((2 * abs(sums) + count) // (2 * count)))
    return sums


def _argmax(op: Operation, view: Array) -> Array:
    along, other = (3, 2) if op.mode == "argmax_x" else (2, 3)
    if view.shape[other] != 1 or op.first_sums != "zeros" or rounding_of(op, "ofm") != "down":
        raise NotModelled("an argmax is modelled only along one axis, with its index alone as the result")
    return np.asarray(view.argmax(along)[:, :, 0] << _FRACTION_BITS)


def resize(op: Operation, memory: Memory) -> Array:
    if op.parameter not in (0, 2):
        raise NotModelled("a resize is modelled only if it is bilinear, or takes the nearest element")
    x = _centred(op, memory, "ifm", np.int64)
    for axis, name in enumerate(("resize_y", "resize_x")):
        checked((op.extent[0], max(op.extent[1], x.shape[1]), x.shape[2]))
        whole = op.registers[f"{name}_n"] + 1
        step = op.bits(f"{name}_step", 0, 4) * whole + op.bits(f"{name}_step", 16, 11)
        places = np.arange(op.extent[axis]) * step + signed(op.registers[f"{name}_offset"], 12)
        index, part = np.divmod(places, whole)
        if op.parameter:
            x = x.take(index + (2 * part >= whole), axis, mode="clip")
        else:
            part = part.reshape(-1, *[1] * (2 - axis))
            x = (
                x.take(index, axis, mode="clip") * (whole - part)
                + x.take(index + 1, axis, mode="clip") * part
            )
    return x << _FRACTION_BITS
