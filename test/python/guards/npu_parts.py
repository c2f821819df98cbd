"""The pieces from which the cases of the NPU rules are built."""

import numpy as np

from tosa_passes.rules.npu.helpers import examples

ONE = 1 << 30
CASES = {}


def i8(b, *shape):
    return b.input(shape, "i8")


def scaled(b, x, dtype, multiplier=ONE, shift=30, **options):
    return b.rescale_by(x, dtype, multiplier, shift, **options)


def layer(b, x, outputs=2, kernel=(1, 1), **window):
    return examples.layer(b, x, (outputs, *kernel, x.shape[3]), zero_points=[0, 0, 0], **window)


def depthwise(b, x):
    return examples.layer(b, x, (1, 1, x.shape[3], 1), b.depthwise_conv2d, zero_points=[0, 0, 0])


def with_result(x, make):
    """What `make` gives for `x`, and `x` itself, which so has a second use."""
    return [make(x), x]


def of_unknown_scale(b, rescale):
    """The RESCALE, with an argument as its multiplier."""
    return b.rewired(rescale, 1, b.x(1, t="i32"))


def offsets(b, *shape):
    return b.constant(np.arange(np.prod(shape)).reshape(shape) * 7, "i32")
