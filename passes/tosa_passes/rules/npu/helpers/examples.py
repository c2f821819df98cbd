"""Quantised pieces from which the rules build their examples."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tosa_ir.builder import Tensor
from tosa_passes.rewrite import Example


def narrow_input(b: Example, shape: Sequence[int], dtype: str | None = None) -> Tensor:
    return b.input(shape, dtype or b.pick("i8", "i16"))


def zero_point(b: Example, dtype: str) -> int:
    return int(b.rng.integers(-128, 128)) if dtype == "i8" else 0


def layer(
    b: Example,
    x: Tensor,
    weight: Sequence[int],
    convolve: Callable[..., Tensor] | None = None,
    *,
    zero_points: Sequence[int] | None = None,
    **window: Any,
) -> Tensor:
    """A convolution with random weights of this shape, a RESCALE, and at times a clamp.

    Layers that are given the same three zero points can be merged.
    """
    input_zp, weight_zp, output_zp = zero_points or [
        zero_point(b, dtype) for dtype in (x.dtype, "i8", x.dtype)
    ]
    weights = b.constant(b.rng.integers(-128, 128, weight), "i8", scale=1.0, zero_point=weight_zp)
    quantised = b.wrap(x.value, scale=1.0, zero_point=input_zp)
    channels = weight[2] * weight[3] if convolve == b.depthwise_conv2d else weight[0]
    sums = (convolve or b.conv2d)(quantised, weights, b.rng.integers(-999, 999, channels), **window)
    bits = 30 if x.dtype == "i8" else 14
    # Scaled so that most results are within range, where a wrong weight shows.
    shift = bits + 9 + int(np.log2(np.prod(weight) // channels)) // 2
    multipliers = b.rng.integers(1 << bits, 2 << bits, channels).tolist()
    result = b.rescale_by(
        sums, x.dtype, multipliers, [shift] * channels, output_zero_point=output_zp, scale32=bits == 30
    )
    return b.clamp(result, -100, 120) if zero_points is None and b.pick(True, False) else result


def widened(b: Example, x: Tensor, multiplier: int = 1 << 30, shift: int = 30) -> Tensor:
    return b.rescale_by(x, "i32", multiplier, shift, input_zero_point=zero_point(b, x.dtype))


def narrowed(b: Example, x: Tensor, shift: int, dtype: str = "i8") -> Tensor:
    multiplier = int(b.rng.integers(1 << 30, 1 << 31))
    return b.rescale_by(x, dtype, multiplier, shift, output_zero_point=zero_point(b, dtype) // 4)


def product(b: Example, x: Tensor, y: Tensor) -> Tensor:
    """An int8 multiply, as exporters write it."""
    return narrowed(b, b.mul(widened(b, x), widened(b, y)), 38)


def total(b: Example, x: Tensor, y: Tensor) -> Tensor:
    """An int8 add or subtract, as exporters write it."""
    other = widened(b, y, int(b.rng.integers(1 << 30, 1 << 31)), 13)
    return narrowed(b, b.pick(b.add, b.sub)(widened(b, x, shift=11), other), 50)
