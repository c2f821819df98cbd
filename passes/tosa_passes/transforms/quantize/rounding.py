"""Weights as int8: to the nearest step, or so that the layer's results on the samples change least."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tosa_ir.types import Array
from tosa_passes.transforms.quantize.grids import Grid
from tosa_passes.transforms.quantize.layers import Layer, Weighted, Weights

MOST = 127
_POSITIONS = 6000  # of all samples together, from which the inputs' covariance is taken
_BLOCK, _STRIP = 576, 32  # terms that make up for each other's errors; and those updated at once


def steps_of(layer: Weighted, grids: dict[Layer, Grid], coarseness: float = 0) -> Array:
    """With `coarseness`, a step is at least so many times the root mean square of the channel's weights."""
    steps = np.abs(layer.matrix).max(2, keepdims=True) / MOST
    if coarseness:
        steps = np.maximum(steps, coarseness * np.sqrt(np.square(layer.matrix).mean(2, keepdims=True)))
    return np.asarray(np.maximum(steps, least_steps(layer, grids)))


def least_steps(layer: Weighted, grids: dict[Layer, Grid]) -> Array:
    """Even a dead channel needs a bias that fits its sums, and a rescale that an NPU can make."""
    given, result = grids[layer.inputs[0]], grids[layer]
    reach = np.maximum(np.abs(layer.bias) / 4, result.scale * 2**result.bits / 256).reshape(
        len(layer.matrix), -1, 1
    )
    return np.asarray(reach / (given.scale * 2 ** (given.bits + 16)), np.float32)


def nearest(layer: Weighted, steps: Array) -> Weights:
    return Weights(np.rint(layer.matrix / steps).astype(np.int8), steps, layer.bias)


def by_least_squares(layer: Weighted, steps: Array, inputs: Sequence[Array]) -> Weights:
    """Each weight makes up for the errors of those rounded before it, as far as their inputs go together.

    This is the rounding of GPTQ (Frantar et al., 2022). It leaves the mean error to the bias.
    """
    random = np.random.default_rng(0)
    parts = [layer.patches(x, _POSITIONS // len(inputs), random) for x in inputs]
    if parts[0] is None:
        return nearest(layer, steps)
    patches = np.concatenate([part for part in parts if part is not None], 1)
    patches -= patches.mean(1, keepdims=True)
    wanted, (_, rows, terms) = layer.matrix / steps, patches.shape
    stored = np.empty(wanted.shape, np.int8)
    for start in range(0, terms, _BLOCK):
        x = np.ascontiguousarray(patches[..., start : start + _BLOCK])
        covariance = (x.transpose(0, 2, 1) @ x).astype(np.float64)
        # The fewer rows there are for each term, the less their covariance is trusted.
        level = np.trace(covariance, axis1=1, axis2=2)[:, None, None] / x.shape[2] + 1e-30
        factor = np.linalg.cholesky(covariance + np.eye(x.shape[2]) * level * (0.01 + 0.2 * terms / rows))
        shares = (factor / np.diagonal(factor, axis1=1, axis2=2)[:, None]).astype(np.float32)
        stored[..., start : start + _BLOCK] = _in_turn(wanted[..., start : start + _BLOCK], shares)
    return Weights(stored, steps, layer.bias)


def bias_shift(wanted: Sequence[Array], found: Sequence[Array]) -> Array:
    """The mean error of each channel, as far as it stands out from how the samples' errors differ."""
    errors = np.array([(a - b).reshape(-1, a.shape[-1]).mean(0) for a, b in zip(wanted, found)])
    mean = errors.mean(0)
    chance = errors.var(0, ddof=1).sum() / len(errors)
    return np.asarray(mean * max(1 - chance / (np.square(mean).sum() + 1e-30), 0), np.float32)


def _in_turn(wanted: Array, shares: Array) -> Array:
    """From the last term to the first. Term i takes `shares[j, i]` of the error of each later term j."""
    wanted, shares = (np.ascontiguousarray(x.transpose(0, 2, 1)) for x in (wanted, shares))
    errors = np.zeros_like(wanted)
    for end in range(wanted.shape[1], 0, -_STRIP):
        start = max(end - _STRIP, 0)
        aims = wanted[:, start:end] + shares[:, start:end, end:] @ errors[:, end:]
        for i in reversed(range(start, end)):
            aim = aims[:, i - start] + (shares[:, i : i + 1, i:end] @ errors[:, i:end])[:, 0]
            errors[:, i] = wanted[:, i] - np.rint(aim).clip(-MOST, MOST)
    return np.asarray(np.rint(wanted - errors).transpose(0, 2, 1))
