"""A pad as the padding of the op after it. An average pool never takes one: it does not count its padding."""

from __future__ import annotations

import math

from tosa_ir import ops
from tosa_ir.builder import Tensor
from tosa_ir.types import integer_range, lowest_float
from tosa_passes.rewrite import Example, Outcome, Rewriter, Skip, rule
from tosa_passes.rewrite.building import Data, reshaped
from tosa_passes.rewrite.matching import FLOATS, maker, padding_of
from tosa_passes.rules.cones import axes_followed

_NOT_SPATIAL = Skip("it pads the batch or the channels")


@rule(ops.PaddedConvolution, exact=True, reads=(ops.Pad, ops.View))
def pad_into_convolution(conv: ops.PaddedConvolution, rw: Rewriter) -> Outcome:
    """conv(pad(x)) -> conv(x), if the pad writes the input's zero point. Views may lie between the two."""
    x, views = conv.input, list[ops.View]()
    while (view := x.made_by(ops.View)) and not x.is_shared:
        x, views = view.input, [view, *views]
    if (pad := x.made_by(ops.Pad)) is None:
        return None
    fill, zero = pad.pad_const.array, conv.input_zp.array
    if fill is None or zero is None or fill.item() != zero.item():
        return rw.skip("the fill is not the zero point")
    # For the result of the pad and of each view, where the convolution's spatial dimensions lie in it.
    places = [{number + 1: number for number in range(len(conv.stride))}]
    for view in reversed(views):
        places.insert(0, {own[0]: n for axis, n in places[0].items() if (own := axes_followed(view, axis))})
    pairs = {axis: pair for axis, pair in enumerate(padding_of(pad)) if any(pair)}
    if not pairs.keys() <= places[0].keys():
        return rw.skip("a padded dimension does not become a spatial one") if views else _NOT_SPATIAL
    added = dict.fromkeys(range(len(conv.stride)), (0, 0)) | {places[0][n]: pair for n, pair in pairs.items()}
    image: Data = pad.input
    for view, place in zip(views, places[1:]):
        if isinstance(view, ops.Reshape):
            less = {axis: sum(added[number]) for axis, number in place.items()}
            image = reshaped(rw, image, [n - less.get(axis, 0) for axis, n in enumerate(view.output.sizes)])
        else:
            image = rw.copy(view, input=image)
    return rw.copy(conv, input=image, pad=[old + added[n // 2][n % 2] for n, old in enumerate(conv.pad)])


@pad_into_convolution.example
def _causal(b: Example) -> Tensor:
    (batch, length, channels), amounts = b.sizes(3), b.pick((2, 0), (4, 0), (1, 1))
    if b.pick(True, False):
        y = b.pad(b.input([batch, length, channels]), [(0, 0), amounts, (0, 0)])
        y = b.reshape(y, [batch, -1, 1, channels])
    else:
        y = b.pad(b.input([batch, channels, length]), [(0, 0), (0, 0), amounts])
        y = b.transpose(b.reshape(y, [batch, channels, 1, -1]), [0, 2, 3, 1])
    return b.conv2d(y, b.random([2, 3, 3, channels]), pad=(1, 2, 2, 0))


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
    pad = maker(pool.input, ops.Pad)
    batch, rows, columns, channels = padding_of(pad)
    if any(batch + channels):
        return _NOT_SPATIAL
    total = [old + new for old, new in zip(pool.pad, rows + columns)]
    if any(amount >= pool.kernel[number // 2] for number, amount in enumerate(total)):
        return rw.skip("a window would hold nothing but padding")
    return rw.copy(pool, input=pad.input, pad=total)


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
