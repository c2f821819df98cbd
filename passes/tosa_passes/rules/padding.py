"""A pad as the padding of the op after it. An average pool never takes one: it does not count its padding."""

from __future__ import annotations

import math
from collections.abc import Sequence

from tosa_ir import ops
from tosa_ir.builder import Tensor
from tosa_ir.types import integer_range, lowest_float
from tosa_passes.rewrite import Example, Outcome, Rewriter, rule
from tosa_passes.rewrite.matching import FLOATS, maker


def _taken_in(node: ops.PaddedConvolution | ops.Pool, reach: Sequence[int] | None, rw: Rewriter) -> Outcome:
    """The op on the pad's input. Its padding must stay below `reach`, for each spatial dimension."""
    pad = maker(node.input, ops.Pad)
    amounts = pad.padding.numbers
    if any(amounts[:2] + amounts[-2:]) or min(amounts) < 0:
        return rw.skip("it pads the batch or the channels")
    total = [old + new for old, new in zip(node.pad, amounts[2:-2])]
    if reach and any(amount >= reach[number // 2] for number, amount in enumerate(total)):
        return rw.skip("a window would hold nothing but padding")
    return rw.copy(node, input=pad.input, pad=total)


@rule(ops.PaddedConvolution, exact=True, reads=ops.Pad)
def pad_into_convolution(conv: ops.PaddedConvolution, rw: Rewriter) -> Outcome:
    """conv(pad(x)) -> conv(x), if the pad writes the input's zero point."""
    pad = conv.input.made_by(ops.Pad)
    if pad is None:
        return None
    fill, zero = pad.pad_const.array, conv.input_zp.array
    if fill is None or zero is None or fill.item() != zero.item():
        return rw.skip("the fill is not the zero point")
    return _taken_in(conv, None, rw)


@pad_into_convolution.example
def _convolution(b: Example) -> list[Tensor]:
    height, width, channels = b.sizes(3)
    amounts = [(0, 0), (1, 0), (2, 1), (0, 0)]
    x = b.input([1, height, width, channels], "i8", scale=1.0, zero_point=-3)
    weight = b.constant(b.rng.integers(-9, 9, [2, 3, 3, channels]), "i8", scale=1.0)
    y = b.pad(b.input([1, height, width, channels]), amounts)
    return [b.conv2d(b.pad(x, amounts), weight), b.depthwise_conv2d(y, b.random([2, 2, channels, 1]), pad=1)]


def _padded_pool(b: Example, x: Tensor, fill: float) -> Tensor:
    return b.max_pool2d(b.pad(x, [(0, 0), (1, 1), (0, 1), (0, 0)], fill), 2, stride=1)


@rule(ops.MaxPool2d, exact=True, reads=ops.Pad)
def pad_into_max_pool(pool: ops.MaxPool2d, rw: Rewriter) -> Outcome:
    """max_pool(pad(x)) -> max_pool(x), if no element can be less than the fill."""
    fill, least = _fill_and_least(pool)
    if not fill <= least:
        return rw.skip("the fill may be the largest in a window")
    if fill == least == 0 and pool.input.is_float:
        return rw.skip("the fill may win over a zero of the other sign")
    return _pooled_without_pad(pool, rw)


def _fill_and_least(pool: ops.MaxPool2d) -> tuple[float, float]:
    """What the pad before a pool writes, or NaN if that is not known; and the least that it can read."""
    pad = maker(pool.input, ops.Pad)
    fill = math.nan if pad.pad_const.array is None else float(pad.pad_const.array.item())
    if clamp := pad.input.made_by(ops.Clamp):
        return fill, clamp.min_val
    element = pad.input.element
    return fill, -math.inf if element.kind == "f" else integer_range(element.bits, element.kind == "u")[0]


def _pooled_without_pad(pool: ops.MaxPool2d, rw: Rewriter) -> Outcome:
    if pool.input.is_float and pool.nan_mode == "ignore":
        return rw.skip("the fill would win over NaN")
    return _taken_in(pool, pool.kernel, rw)


@pad_into_max_pool.example
def _max_pool(b: Example) -> list[Tensor]:
    floats, integers = b.input([1, *b.sizes(3)], b.pick(*FLOATS)), b.input([1, *b.sizes(3)], "i8")
    return [
        _padded_pool(b, floats, -math.inf),
        _padded_pool(b, integers, -128),
        _padded_pool(b, b.clamp(floats, 1), 0),
    ]


@rule(ops.MaxPool2d, reads=ops.Pad)
def zeros_into_max_pool(pool: ops.MaxPool2d, rw: Rewriter) -> Outcome:
    """max_pool(pad(relu(x), 0)) -> max_pool(relu(x)). A zero may change its sign."""
    return _pooled_without_pad(pool, rw) if _fill_and_least(pool) == (0, 0) else None


@zeros_into_max_pool.example
def _zeros(b: Example) -> Tensor:
    return _padded_pool(b, b.clamp(b.input([1, *b.sizes(3)], b.pick(*FLOATS)), 0), 0)


@rule(ops.MaxPool2d, reads=ops.Pad)
def lowest_into_max_pool(pool: ops.MaxPool2d, rw: Rewriter) -> Outcome:
    """max_pool(pad(x, lowest float)) -> max_pool(x). A window of -infinity then gives that, not the fill."""
    if not pool.input.is_float or _fill_and_least(pool)[0] != lowest_float(pool.input.element):
        return None
    return _pooled_without_pad(pool, rw)


@lowest_into_max_pool.example
def _lowest(b: Example) -> Tensor:
    return _padded_pool(b, b.abs(b.input([1, *b.sizes(3)], "f16")) - 9, -65504)


RULES = (pad_into_convolution, pad_into_max_pool, zeros_into_max_pool, lowest_into_max_pool)
