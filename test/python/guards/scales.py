import numpy as np

from guards import fires, stays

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
        fires(lambda b: b.x(3) - 1 + 1e4, "sub"),
        stays(lambda b: b.x(3, t="f16") - 1 + 1e-4, CANCELS),
        stays(lambda b: conv(b, b.x(1, 2, 2, 4, t="f16"), bias=-1000) + 0.1, CANCELS),
        fires(lambda b: conv(b, b.x(1, 2, 2, 4), bias=-1000) + 0.1, "conv2d"),
        stays(lambda b: conv(b, b.x(1, 2, 2, 4, t="f16")) - b.x(1, 2, 2, 2, t="f16") + 1e4, CANCELS),
    ],
    "scale-into-producer": [
        stays(lambda b: (conv(b, b.x(1, 2, 2, 4, t="f16")) - 1000) * 60, CANCELS),
        stays(
            lambda b: (conv(b, b.x(1, 2, 2, 4, t="f16")) - conv(b, b.x(1, 2, 2, 3, t="f16"))) * 8,
            "might leave its type's range",
        ),
    ],
}
