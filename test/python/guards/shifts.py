import math

import numpy as np

from guards import fires, stays
from guards.scales import AFTER, BEFORE

CANCELS = "the shift may cancel a large value"


def rounded(b, *shape, t="f32"):
    return b.x(*shape, t=t) * b.x(*shape, t=t)


def linear(b, x, weight=0.25):
    return x @ b.constant(np.broadcast_to(weight, [1, x.shape[-1], 2]), x.dtype) + 1


def conv(b, x, weight=0.25, bias=1):
    weights = b.constant(np.broadcast_to(weight, [2, 1, 1, x.shape[-1]]), x.dtype)
    return b.conv2d(x, weights, b.constant([bias] * 2, x.dtype))


CASES = {
    "shift-into-consumers": [
        stays(lambda b: b.pinned(conv(b, b.x(1, 1, 1, 2) + 1)), AFTER),
        stays(lambda b: linear(b, b.x(1, 3, 4) + math.inf), "is not finite"),
        stays(lambda b: b.tanh(b.x(3, t="f16") - 1), AFTER),
        stays(lambda b: b.cast(b.x(3) + 1, "i32") + 1, AFTER),
        stays(lambda b: b.conv2d(b.x(1, 1, 1, 2) + 1, b.w(2, 1, 1, 2), b.x(2)), AFTER),
        stays(lambda b: (b.x(1, 3, 2) + 1) @ b.x(1, 2, 2) + 1, AFTER),
        stays(lambda b: conv(b, b.x(1, 1, 2, 2) + b.w(2, 1)), "more than the channels"),
        stays(
            lambda b: b.transpose_conv2d(b.x(1, 2, 2, 2) + 1, b.w(2, 2, 2, 2)), "the padding would be shifted"
        ),
        fires(lambda b: b.w(1, 2, 3) @ (b.x(1, 3, 4) + b.w(3, 1)) + 1, "matmul add"),
        fires(lambda b: linear(b, b.x(1, 3, 2, t="f64") + 1e-50, 1e50), "matmul add"),
        fires(lambda b: linear(b, b.x(1, 3, 4) - 64), "matmul add"),
        stays(lambda b: linear(b, b.x(1, 3, 4) - 65), CANCELS),
        stays(lambda b: linear(b, b.x(1, 3, 2) - 1, [[100], [-100]]), CANCELS),
        stays(lambda b: linear(b, (b.x(1, 3, 4) - 1) * 100, 1e-3), CANCELS),
        fires(lambda b: linear(b, (b.x(1, 3, 4) - 128) * 0.02), "mul matmul add"),
        stays(lambda b: conv(b, b.x(1, 2, 2, 4) - 65), CANCELS),
        stays(lambda b: conv(b, b.x(1, 2, 2, 2) - 1, [100, -100]), CANCELS),
        stays(lambda b: b.x(3) - 1e4 + 1e-4, CANCELS),
        stays(lambda b: linear(b, b.x(1, 3, 4, t="f16") - 1), CANCELS),
        stays(lambda b: linear(b, rounded(b, 1, 3, 4, t="f16") - 33), CANCELS),
        stays(lambda b: linear(b, rounded(b, 1, 3, 4, t="bf16") - 17), CANCELS),
        fires(lambda b: linear(b, b.transpose(rounded(b, 4, 3, 1, t="f16")) - 1), "mul transpose matmul add"),
        fires(lambda b: linear(b, b.cast(b.x(1, 3, 4), "f16") - 1), "cast matmul add"),
        stays(lambda b: linear(b, b.cast(b.x(1, 3, 4, t="i8"), "f16") - 1), CANCELS),
    ],
    "shift-into-producer": [
        stays(lambda b: b.x(3) - 1e4 + 1e-4, CANCELS),
        stays(lambda b: b.x(3) + b.blank(3), "has no data"),
        stays(lambda b: 1 - conv(b, b.x(1, 2, 2, 4))),
        stays(lambda b: b.cast(conv(b, b.x(1, 2, 2, 4)), "f16") + 1, BEFORE),
        stays(lambda b: b.x(1, 3, 2) @ b.w(1, 2, 2) + 1, BEFORE),
        stays(lambda b: (b.x(3) + 1) * b.x(3) + 1, BEFORE),
        stays(lambda b: b.x(1, 2, 2, 2) - conv(b, b.x(1, 2, 2, 4)) + 1, BEFORE),
        fires(lambda b: b.x(1, 2, 2, 2) + conv(b, b.x(1, 2, 2, 4)) + 1, "conv2d add"),
        fires(lambda b: conv(b, b.x(1, 2, 2, 4)) + b.x(1, 2, 2, 2) + 1, "conv2d add"),
        fires(lambda b: b.x(3) - 1 + 1e4, "sub"),
        stays(lambda b: b.x(3, t="f16") - 1 + 1e-4, CANCELS),
        stays(lambda b: conv(b, b.x(1, 2, 2, 4, t="f16"), bias=-1000) + 0.1, CANCELS),
        fires(lambda b: conv(b, b.x(1, 2, 2, 4), bias=-1000) + 0.1, "conv2d"),
        stays(lambda b: conv(b, b.x(1, 2, 2, 4, t="f16")) - b.x(1, 2, 2, 2, t="f16") + 1e4, CANCELS),
    ],
    "scale-into-producer": [
        fires(lambda b: b.x(3, t="f16") * 2 * 3, "mul"),
        stays(lambda b: (conv(b, b.x(1, 2, 2, 4, t="f16")) - 1000) * 60, CANCELS),
    ],
}
