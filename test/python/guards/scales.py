import functools
import math

import numpy as np

from guards import fires, stays

BEFORE, AFTER = "no weights before it can take it", "a user has no weights that can take it"
CHANNELS, SHARED = "varies along more than the channels", "the weights have another use"
RANGE, OVERFLOW = "might leave its type's range", "would overflow or underflow its type"
BROADCAST, GROWS = "the operand may be broadcast", "the constants would grow too much"
ROWS = [[[1.0], [2.0], [3.0]]]


def conv(b, x=None, weight=None, bias=None, t="f32"):
    x = b.x(1, 3, 3, 2, t=t) if x is None else x
    return b.conv2d(x, b.w(2, 1, 1, x.shape[-1], t=x.dtype) if weight is None else weight, bias)


def layer(b, x=None, columns=2, t="f32"):
    x = b.x(1, 3, 2, t=t) if x is None else x
    return x @ b.w(1, x.shape[-1], columns, t=x.dtype)


def large(b):
    """A weight that is too large to copy."""
    return b.w(20, 1, 1, 20)


def tied(b, *tails, weight=large):
    """Convolutions with one weight, each followed by one of these functions."""
    weight = weight(b)
    return [tail(conv(b, b.x(1, 1, 1, weight.shape[-1]), weight, b.w(weight.shape[0]))) for tail in tails]


def by(scale):
    return lambda x: x * scale


def chained(b):
    """The scale of the second layer would go into the weight twice."""
    weight = large(b)
    first, second = (conv(b, b.x(1, 1, 1, 20), weight) for _ in range(2))
    return (first + second) * 2


def gated_twins(b):
    """The first scale reaches only one of the two uses before it."""
    first, second, third = tied(b, *[lambda x: x] * 3)
    return [b.reshape(second, [1, 4, 5]) @ b.reshape(first, [1, 5, 4]) * 2, third * 2]


def gate(b, x, scale=0.5, inside=None):
    scaled = x * scale
    return x * (inside(scaled) if inside else b.tanh(scaled))


def through(function, count, x):
    return functools.reduce(lambda y, _: function(y), range(count), x)


def ones(b, *shape, t="f32", value=1.0):
    return b.constant(np.full(shape, value), t)


def splat_layers(b, columns, shared):
    weight = ones(b, 1, 512, columns)
    return [(b.x(1, 1, 512) @ weight) * b.w(columns), *[weight] * shared]


CASES = {
    "scale-into-producer": [
        fires(lambda b: b.reshape(layer(b), [6]) * [2, 3, 2, 3, 2, 3], "matmul reshape"),
        fires(lambda b: b.reshape(layer(b, columns=4), [6, 2, 1]) * b.w(2, 1), "matmul reshape"),
        fires(lambda b: b.reshape(layer(b, b.x(1, None, 2)), [-1, 2]) * b.w(2), "matmul reshape"),
        fires(lambda b: b.reshape(conv(b, b.x(None, 3, 1, 2)), [-1, 2]) * b.w(2), "conv2d reshape"),
        fires(lambda b: b.reshape(conv(b, b.x(None, None, 1, 2)), [-1, 2]) * 2, "conv2d reshape"),
        stays(lambda b: b.reshape(conv(b, b.x(None, 1, 1, 2)), [2, 2]) * b.w(2), CHANNELS),
        stays(lambda b: b.reshape(conv(b, b.x(None, 1, 1, 2)), [1, 2]) * b.w(2), CHANNELS),
        stays(
            lambda b: b.typed(
                b.typed(b.reshape(conv(b, b.x(None, None, 1, 2)), [2, -1, 2]), "?x?x2xf32") * b.w(2),
                "?x?x2xf32",
            ),
            CHANNELS,
        ),
        fires(lambda b: (1 - conv(b)) * b.w(3, 1), "conv2d mul"),
        stays(lambda b: layer(b) * 1e20 * 1e20, OVERFLOW),
        fires(lambda b: b.concat([layer(b, b.x(1, None, 2)), layer(b)], 1) * 2, "matmul matmul concat"),
        fires(lambda b: tied(b, by(2), by(2), weight=lambda b: b.w(400, 1, 1, 400)), "conv2d conv2d"),
        stays(lambda b: tied(b, lambda x: [b.custom("sink", [x], [([1], "f32")]), b.x(1)][1], by(2)), SHARED),
        stays(gated_twins, SHARED),
        stays(lambda b: b.x(3, t="i32") * 2),
        stays(lambda b: b.pinned(b.pinned(layer(b)) * 2), BROADCAST),
        stays(lambda b: b.typed(layer(b), "1x?x2xf32") * 2, BROADCAST),
        stays(lambda b: b.x(None) * b.w(3), BROADCAST),
        stays(lambda b: b.typed(b.x(None) * b.w(3), "?xf32"), BROADCAST),
        stays(lambda b: layer(b) * math.inf, "is not finite"),
        stays(lambda b: b.x(1, 3, 2) @ b.blank(1, 2, 2) * 2, "a constant has no data"),
        # Two multiplies in a row
        fires(lambda b: layer(b) * b.w(2) * b.x(1, 3, 2), "matmul mul"),
        fires(lambda b: layer(b) * 2 + 1, "matmul add"),
        fires(lambda b: [(y := layer(b) * 2) * 3, y], "matmul mul"),
        fires(lambda b: layer(b, t="f16") * 1e-5 * 6e4, "matmul", runs=False),
        fires(lambda b: layer(b) * b.w(2) * ROWS, "matmul mul"),
        # The way back
        stays(lambda b: through(lambda x: b.transpose(x, [0, 2, 1]), 26, layer(b)) * 2, BEFORE),
        stays(lambda b: b.reshape(b.pinned(layer(b)), [6]) * 2, BEFORE),
        stays(lambda b: b.reshape(layer(b, b.x(1, None, 2), 3), [-1, 2]) * b.w(2), CHANNELS),
        stays(lambda b: b.cast(layer(b, t="i8"), "f32") * 2, BEFORE),
        stays(lambda b: 1 - b.cast(layer(b), "f16"), BEFORE),
        stays(lambda b: b.cast(layer(b), "f16") * 2.0**-17, RANGE),
        fires(lambda b: b.cast(layer(b, t="f16"), "f32") * 0.5, "matmul cast"),
        stays(lambda b: conv(b, bias=b.x(2)) * 2, BEFORE),
        stays(lambda b: conv(b, weight=b.x(2, 1, 1, 2)) * 2, BEFORE),
        stays(lambda b: conv(b, weight=b.pinned(b.w(2, 1, 1, 2))) * 2, BEFORE),
        stays(lambda b: b.conv2d(b.x(1, 1, 1, 2, t="f8E5M2"), b.w(2, 1, 1, 2, t="f8E5M2")) * 2, BEFORE),
        stays(lambda b: 1 - layer(b), BEFORE),
        stays(lambda b: layer(b) * ROWS, CHANNELS),
        stays(lambda b: b.x(1, 3, 2) @ b.pinned(b.w(1, 2, 2)) * 2, CHANNELS),
        fires(lambda b: b.x(1, 3, 3) @ layer(b) * 2, "matmul matmul"),
        stays(lambda b: layer(b) @ b.x(1, 2, 2) * b.w(2), BEFORE),
        stays(lambda b: layer(b, layer(b)) * ROWS, CHANNELS),
        stays(lambda b: b.x(1, 3, 2) * 2 * b.x(1, 3, 2) * 1e6, RANGE),
        stays(lambda b: 1 - layer(b) * b.x(1, 3, 2), BEFORE),
        fires(lambda b: layer(b) * b.x(1, 3, 2) * 2, "matmul mul"),
        fires(lambda b: b.x(1, 3, 2) * layer(b) * 2, "matmul mul"),
        stays(lambda b: layer(b, columns=1) * b.x(1, 3, 2) * b.w(2), BEFORE),
        fires(lambda b: (layer(b) - layer(b)) * 2, "matmul matmul sub"),
        stays(lambda b: (b.x(1, 3, 2) + layer(b)) * 2, BEFORE),
        stays(lambda b: (layer(b) + b.x(1, 3, 2)) * 2, BEFORE),
        stays(lambda b: (layer(b, columns=1) + layer(b)) * b.w(2), BEFORE),
        stays(lambda b: (conv(b, t="f16") - conv(b, t="f16")) * 8, RANGE),
        stays(lambda b: b.slice(layer(b, columns=4), [0, 0, 0], [1, 3, 2]) * b.w(2), CHANNELS),
        stays(lambda b: b.slice(layer(b, b.x(1, None, 2)), [0, 1, 0], [1, 3, 2]) * ROWS, CHANNELS),
        fires(lambda b: b.concat([layer(b), layer(b)], 1) * b.w(2), "matmul matmul concat"),
        fires(lambda b: b.w(4) - b.concat([conv(b), conv(b)], 3), "conv2d conv2d concat"),
        # New constants
        stays(lambda b: layer(b) * 1e-30, OVERFLOW),
        stays(lambda b: b.x(2, t="f16") * [1e-3, 1] * 1e-3, OVERFLOW),
        stays(lambda b: b.x(2) * 1e-20 * 1e-20, OVERFLOW),
        stays(lambda b: layer(b, t="f16") * [1e-6, 1], OVERFLOW),
        fires(lambda b: b.x(1, 1, 2, t="f16") @ b.constant([[[1.0], [1e-4]]], "f16") * 0.1, "matmul"),
        fires(lambda b: conv(b, bias=ones(b, 2, t="f16", value=1e-4), t="f16") * 0.1, "conv2d"),
        fires(lambda b: b.x(1, 1, 2) @ ones(b, 1, 2, 2, value=1e-20) * 1e-20, "matmul", runs=False),
        fires(lambda b: b.x(1, 1, 2, t="f64") @ ones(b, 1, 2, 2, t="f64", value=1e100) * 2, "matmul"),
        fires(lambda b: splat_layers(b, 4, shared=True), "matmul"),
        fires(lambda b: (b.x(1, 1, 512) @ b.w(1, 512, 512)) * 2, "matmul"),
        stays(lambda b: [b.x(2**17) * 2 * (scale := b.w(2**17)), scale], GROWS),
        fires(lambda b: b.x(2**17) * 2 * b.w(2**17), "mul"),
        stays(lambda b: [b.x(2**17) * (scale := b.w(2**17)) * 2, scale], GROWS),
        fires(lambda b: [b.x(300) * (scale := b.w(300)) * 2, scale], "mul"),
        # Tied weights
        fires(lambda b: tied(b, by(2), by(2), by(2)), "conv2d conv2d conv2d"),
        fires(lambda b: tied(b, lambda x: (x + 1) * 2, by(2)), "conv2d add conv2d"),
        fires(lambda b: tied(b, by(2), by(3), weight=lambda b: b.w(2, 1, 1, 2)), "conv2d conv2d"),
        stays(
            lambda b: tied(b, by(2), by(3), weight=lambda b: b.blank(2, 1, 1, 2)), "a constant has no data"
        ),
        stays(
            lambda b: tied(
                b, by(2), by(3), weight=lambda b: b.constant(np.eye(2)[:, None, None], "f32", resource="w")
            ),
            SHARED,
        ),
        stays(lambda b: tied(b, by(3), by(2)), SHARED),
        stays(lambda b: tied(b, lambda x: x, by(2)), SHARED),
        stays(lambda b: tied(b, lambda x: x * b.x(1, 1, 1, 20), by(2)), SHARED),
        stays(lambda b: tied(b, lambda x: b.tanh(x) * 2, by(2)), SHARED),
        stays(lambda b: tied(b, lambda x: x * 2 + x, by(2)), SHARED),
        fires(chained, "conv2d conv2d add"),
    ],
    "scale-into-consumers": [
        stays(lambda b: b.x(3) * 2 * math.inf, AFTER),
        stays(lambda b: [zero := b.x(1) * 2, b.rewired(b.w(1, 2, 3) @ b.x(1, 3, 2), 2, zero)][1], AFTER),
        stays(lambda b: [layer(b, y) for y in [b.x(1, 3, 2) * 2] * 49], AFTER),
        stays(lambda b: layer(b, b.reshape(b.pinned(b.reshape(b.x(1, 3, 2) * 2, [6])), [1, 3, 2])), AFTER),
        stays(lambda b: b.cast(b.cast(b.x(3) * 2, "i32"), "f32") * 3, AFTER),
        stays(lambda b: (b.x(1, 3, 2) * 2) @ b.x(1, 2, 2), AFTER),
        stays(lambda b: (b.x(1, 3, 2) * 2) @ b.pinned(b.w(1, 2, 2)), AFTER),
        stays(lambda b: layer(b, b.x(1, 3, 2) * ROWS), CHANNELS),
        fires(lambda b: b.w(1, 2, 3) @ (b.x(1, 3, 2) * ROWS), "matmul"),
        stays(lambda b: b.x(3) * 2 + 1, AFTER),
        stays(lambda b: b.reduce_sum(b.x(1, 3, 2) * b.w(2), 2) * 3, AFTER),
        fires(lambda b: layer(b, b.reduce_sum(b.x(1, 3, 2) * [1, 2], 1)), "reduce_sum matmul"),
        stays(lambda b: layer(b, b.reshape(b.x(None, 3) * b.w(3), [1, -1, 2])), CHANNELS),
        fires(lambda b: layer(b, b.slice(b.x(1, 3, 4) * b.w(4), [0, 0, 1], [1, 3, 2])), "slice matmul"),
        stays(lambda b: conv(b, b.w(1, 3, 3, 2), b.x(2, 1, 1, 2) * 2), AFTER),
        stays(lambda b: conv(b, bias=b.x(2) * 2), AFTER),
        stays(lambda b: conv(b, b.x(1, 3, 3, 2) * 2, b.x(2, 1, 1, 2)), AFTER),
        stays(lambda b: conv(b, b.x(1, 3, 3, 2) * 2, b.pinned(b.w(2, 1, 1, 2))), AFTER),
        stays(lambda b: [conv(b, b.x(1, 1, 1, 20) * 2, weight := large(b)), weight], SHARED),
        stays(
            lambda b: [
                conv(b, part, weight)
                for weight in [large(b)]
                for part in b.split(b.x(1, 1, 1, 40) * b.w(40), 2, 3)
            ],
            SHARED,
        ),
    ],
    "scale-around-gate": [
        stays(lambda b: (x := layer(b)) * b.tanh(x + 1)),
        stays(lambda b: gate(b, layer(b), b.x(1, 3, 2))),
        stays(lambda b: [(x := layer(b)) * b.x(1, 3, 2), x * 2]),
        stays(lambda b: gate(b, layer(b), inside=lambda y: y + b.x(1, 3, 2))),
        stays(lambda b: gate(b, layer(b), inside=lambda y: b.reduce_max(y, 2))),
        stays(lambda b: layer(b, gate(b, layer(b), 1e-6)), "cannot be undone precisely"),
        stays(lambda b: layer(b, gate(b, b.x(1, 3, 2))), BEFORE),
        stays(lambda b: [conv(b, gate(b, conv(b, b.x(1, 1, 1, 20), weight := large(b)))), weight], SHARED),
    ],
}
