"""A pad as the padding of the op after it. An average pool never takes one: it does not count its padding."""

from __future__ import annotations

import math
from collections.abc import Sequence

from tosa_ir import ops
from tosa_ir.builder import Tensor
from tosa_ir.types import integer_range, lowest_float
from tosa_passes.rewrite import Example, Outcome, Rewriter, rule
from tosa_passes.rewrite.matching import FLOATS, uniform


def _taken_in(
    node: ops.PaddedConvolution | ops.Pool, pad: ops.Pad, reach: Sequence[int] | None, rw: Rewriter
) -> Outcome:
    """The op on the pad's input. Its padding must stay below `reach`, for each spatial dimension."""
    amounts = pad.padding.numbers
    if any(amounts[:2] + amounts[-2:]) or min(amounts) < 0:
        return rw.skip("it pads the batch or the channels")
    total = [old + new for old, new in zip(node.pad, amounts[2:-2])]
    if reach and any(amount >= reach[number // 2] for number, amount in enumerate(total)):
        return rw.skip("a window would hold nothing but padding")
    return rw.copy(node, input=pad.input, pad=total)


@rule(ops.PaddedConvolution, exact=True)
def pad_into_convolution(conv: ops.PaddedConvolution, rw: Rewriter) -> Outcome:
    """conv(pad(x)) -> conv(x), if the pad writes the input's zero point."""
    pad = conv.input.made_by(ops.Pad)
    if pad is None:
        return None
    fill, zero = pad.pad_const.array, conv.input_zp.array
    if fill is None or zero is None or fill.item() != zero.item():
        return rw.skip("the fill is not the zero point")
    return _taken_in(conv, pad, None, rw)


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


@rule(ops.MaxPool2d, exact=True)
def pad_into_max_pool(pool: ops.MaxPool2d, rw: Rewriter) -> Outcome:
    """max_pool(pad(x)) -> max_pool(x), if no element can be less than the fill."""
    pad = pool.input.made_by(ops.Pad)
    if pad is None:
        return None
    element, clamp = pad.input.element, pad.input.made_by(ops.Clamp)
    least = -math.inf if element.kind == "f" else integer_range(element.bits, element.kind == "u")[0]
    fill = pad.pad_const.array
    if fill is None or not float(fill.item()) <= (clamp.min_val if clamp else least):
        return rw.skip("the fill may be the largest in a window")
    if element.kind == "f" and pool.nan_mode == "ignore":
        return rw.skip("the fill would win over NaN")
    return _taken_in(pool, pad, pool.kernel, rw)


@pad_into_max_pool.example
def _max_pool(b: Example) -> list[Tensor]:
    floats, integers = b.input([1, *b.sizes(3)], b.pick(*FLOATS)), b.input([1, *b.sizes(3)], "i8")
    return [
        _padded_pool(b, floats, -math.inf),
        _padded_pool(b, integers, -128),
        _padded_pool(b, b.clamp(floats, 1), 0),
    ]


@rule(ops.MaxPool2d)
def lowest_into_max_pool(pool: ops.MaxPool2d, rw: Rewriter) -> Outcome:
    """max_pool(pad(x, lowest float)) -> max_pool(x). A window of -infinity then gives that, not the fill."""
    pad = pool.input.made_by(ops.Pad)
    if pad is None or not pad.input.is_float or pool.nan_mode == "ignore":
        return None
    return (
        _taken_in(pool, pad, pool.kernel, rw)
        if uniform(pad.pad_const) == lowest_float(pad.input.element)
        else None
    )


@lowest_into_max_pool.example
def _lowest(b: Example) -> Tensor:
    return _padded_pool(b, b.abs(b.input([1, *b.sizes(3)], "f16")) - 9, -65504)


RULES = (pad_into_convolution, pad_into_max_pool, lowest_into_max_pool)
