"""RESIZE_NEAREST_NEIGHBOR and RESIZE_BILINEAR."""

from __future__ import annotations

import contextlib
import math
from typing import NamedTuple

import numpy as np

from tosa_ir.builder.composites import ResizeMode
from tosa_ir.errors import TosaError
from tosa_ir.tflite.fixed_point import rounded
from tosa_ir.tflite.operators.op import Lowering, Malformed, Op, Unexpressed, Value

_MAX_SIDE = 16384  # TOSA's
_MAX_GATHERED = 2**20


class _Sampling(NamedTuple):
    """Along one axis, element i of the result lies at `(i * step + offset) / unit` of the input."""

    unit: int
    step: int
    offset: int


def _sides(op: Op) -> list[tuple[int, int]]:
    """The heights of the input and of the result, and their widths."""
    if len(op.input(0).shape) != 4 or len(op.result.shape) != 4:
        raise Malformed("it takes and gives 4 dimensions")
    if max(*op.input(0).shape[1:3], *op.result.shape[1:3]) >= _MAX_SIDE:
        raise Unexpressed("it is too large for TOSA")
    return list(zip(op.input(0).shape, op.result.shape))[1:3]


def _resized(op: Op, samplings: list[_Sampling], mode: ResizeMode) -> tuple[Value, int]:
    """Also what bilinear sums of integers are to be divided by."""
    scale, offsets, borders = [], [], []
    for (size, count), sampling in zip(_sides(op), samplings):
        unit, step, offset = (number // math.gcd(*sampling) for number in sampling)
        scale += [unit, step]
        offsets.append(offset)
        borders.append((count - 1) * step + offset - (size - 1) * unit)
    try:
        return op.b.resize_by(op[0], scale, offsets, borders, mode), scale[0] * scale[2]
    except TosaError as error:
        raise Unexpressed(error.message) from None


def _spans(op: Op, size: int, count: int) -> tuple[int, int]:
    return (size - 1, count - 1) if op.option("align_corners") and count > 1 else (size, count)


def _nearest(op: Op) -> Value:
    """The kernel finds its sources in float32. If no sampling of TOSA's has the same, they are gathered."""
    sources, samplings = [], []
    for size, count in _sides(op):
        span, steps = _spans(op, size, count)
        places = np.arange(count, dtype=np.float32) + np.float32(op.option("half_pixel_centers") / 2)
        places *= np.float32(span) / np.float32(steps)
        sources.append(
            np.minimum(rounded(places) if op.option("align_corners") else np.floor(places), size - 1)
        )
        for offset in (span - steps, 0, -steps) if span else ():
            found = (2 * span * np.arange(count) + offset + steps) // (2 * steps)
            if np.array_equal(np.clip(found, 0, size - 1), sources[-1]):
                samplings.append(_Sampling(2 * steps, 2 * span, offset))
                break
    if len(samplings) == 2:
        with contextlib.suppress(Unexpressed):
            return _resized(op, samplings, "nearest")[0]
    batch, _, width, depth = op.input(0).shape
    if math.prod(op.result.shape[:3]) > _MAX_GATHERED:
        raise Unexpressed("it is too large for a list of its sources")
    indices = (sources[0][:, None] * width + sources[1]).ravel()
    picked = op.b.gather(
        op.b.reshape(op[0], (batch, -1, depth)), np.broadcast_to(indices, (batch, indices.size))
    )
    return op.b.reshape(picked, op.result.shape)


def _bilinear(op: Op) -> Value:
    op.require("FLOAT32", "INT8", "UINT8")
    samplings = []
    for size, count in _sides(op):
        span, steps = _spans(op, size, count)
        # On integers, the kernel's step is rounded to 10 bits.
        unit, step = (
            (2 * steps, 2 * span) if op[0].dtype == "f32" else (1024, (1024 * span + steps // 2) // steps)
        )
        offset = (step // 2 - unit // 2) * op.option("half_pixel_centers")
        samplings.append(_Sampling(unit, step, offset) if size > 1 else _Sampling(count, 1, 0))
    sums, divisor = _resized(op, samplings, "bilinear")
    if sums.dtype == "f32":
        return sums
    if op.result.type == "UINT8":  # Its ties round upwards, as its numbers are all positive.
        return op.b.rescale(sums + 128 * divisor, "i8", divisor, -128)
    return op.b.rescale(sums, "i8", divisor)


OPERATORS: dict[str, Lowering] = {"RESIZE_BILINEAR": _bilinear, "RESIZE_NEAREST_NEIGHBOR": _nearest}
