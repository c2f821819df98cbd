"""The weight, bias and scale with which a 1x1 depthwise convolution gives a staircase of 256 values."""

from __future__ import annotations

import numpy as np

from tosa_ir.analysis.layers import Layer
from tosa_ir.interpreter.kernels.scaling import apply_scale
from tosa_ir.types import Array

_WEIGHTS = np.arange(1, 128)
_MAX_BIAS = 2**24
_INPUTS = np.arange(-128, 128)[:, None]


def fitted_layer(table: Array, slope: Array, root: Array, output_zp: int) -> Layer | None:
    """The layer that gives `table[x + 128, channel]`, which is near `slope * (x - root) + output_zp`.

    A layer's root is `-bias / weight`. The fractions nearest to the true root are tried in turn, and for
    each the values bound the scale from both sides.
    """
    channels = table.shape[1]
    wanted = table.astype(np.int64) - output_zp
    # A value that saturates bounds the line from one side only.
    lowest = np.where(table == -128, -np.inf, wanted - 0.5)
    highest = np.where(table == 127, np.inf, wanted + 0.5)
    multiples = _WEIGHTS[:, None] * root
    ranking = np.argsort(np.abs(multiples - np.rint(multiples)) / _WEIGHTS[:, None], axis=0, kind="stable")

    # What a channel with one value needs. The others get theirs below.
    weight, bias = np.zeros(channels, np.int64), wanted[0].copy()
    multiplier, shift = np.full(channels, 1 << 30), np.full(channels, 30)
    left = np.flatnonzero(np.ptp(wanted, axis=0))
    for choices in _WEIGHTS[ranking]:
        if not left.size:
            break
        weight[left] = choices[left] * np.sign(slope[left])
        bias[left] = np.rint(-weight[left] * root[left]).clip(-_MAX_BIAS, _MAX_BIAS)
        sums = weight[left] * _INPUTS + bias[left]
        guess = np.abs(slope[left]) / choices[left]
        multiplier[left], shift[left] = _scale_between(sums, lowest[:, left], highest[:, left], guess)
        given = (apply_scale(sums, multiplier[left], shift[left]) + output_zp).clip(-128, 127)
        # TOSA leaves a RESCALE undefined for a value that does not fit its shift.
        fits = (given == table[:, left]) & (np.abs(sums) < 1 << (shift[left] - 1))
        left = left[~fits.all(axis=0)]
    if left.size:
        return None
    kernel = weight.astype(np.int8).reshape(-1, 1, 1, 1)
    return Layer(kernel, bias, multiplier.astype(np.int32), shift, "i8", depthwise=True, output_zp=output_zp)


def _scale_between(sums: Array, lowest: Array, highest: Array, guess: Array) -> tuple[Array, Array]:
    """The multiplier and shift in the middle of the scales that put each sum between its bounds."""
    with np.errstate(divide="ignore"):
        first, second = lowest / sums, highest / sums
    least = np.where(sums == 0, -np.inf, np.minimum(first, second)).max(axis=0)
    most = np.where(sums == 0, np.inf, np.maximum(first, second)).min(axis=0)
    fraction, exponent = np.frexp((least.clip(guess / 2, guess * 2) + most.clip(guess / 2, guess * 2)) / 2)
    return np.ldexp(fraction, 31).astype(np.int64), (31 - exponent.astype(np.int64)).clip(2, 62)
