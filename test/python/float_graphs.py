"""Small float functions, one for each kind of layer that the quantiser knows."""

import numpy as np

from tosa_ir import Builder

GRAPHS = {}
LOWEST = float(np.finfo(np.float32).min)


def graph(build):
    GRAPHS[build.__name__] = build
    return build


def weights(*shape, seed=0):
    random = np.random.default_rng([seed, *shape])
    return (random.standard_normal(shape) / np.sqrt(np.prod(shape[1:]))).astype(np.float32)


def module_of(build):
    b = Builder()
    results = build(b)
    return b.finish(*results) if isinstance(results, tuple) else b.finish(results)


def softmax(b, x, guarded=False):
    peak = b.reduce_max(x, -1)
    if not guarded:
        powers = b.exp(x - peak)
        return powers * b.reciprocal(b.reduce_sum(powers, -1))
    empty = b.equal(peak, -np.inf)
    powers = b.exp(x - b.select(empty, 0.0, peak))
    return powers * b.select(empty, 0.0, b.reciprocal(b.reduce_sum(powers, -1)))


def norm(b, x, centred=True):
    share = 1 / x.shape[-1]
    y = x - b.reduce_sum(x, -1) * share if centred else x
    return y * b.rsqrt(b.reduce_sum(y * y, -1) * share + 1e-5)


def linear(b, x, width, seed=0):
    return b.matmul(x, weights(width, x.shape[-1], seed=seed).T) + weights(width, seed=seed) / 4


def attention(b, x, masking=lambda scores: scores, guarded=False):
    q, k, v = (linear(b, x, 4, seed) for seed in range(3))
    return b.matmul(softmax(b, masking(b.matmul(q, b.transpose(k, (0, 2, 1)))), guarded), v)


@graph
def residual(b):
    x = b.clamp(b.conv2d(b.input([1, 8, 8, 3]), weights(8, 3, 3, 3), weights(8), pad=1), 0)
    y = b.clamp(b.depthwise_conv2d(x, weights(3, 3, 8, 1), weights(8), pad=1), 0, 6)
    return b.clamp(b.conv2d(y, weights(8, 1, 1, 8)) - x, -1)


@graph
def classifier(b):
    x = b.conv2d(b.input([1, 3, 9, 9]), weights(8, 3, 3, 3), stride=2, layout="NCHW")
    x = b.clamp(b.max_pool2d(x, 2, layout="NCHW"), 0)
    return softmax(b, linear(b, b.reshape(b.avg_pool2d(x, 2, layout="NCHW"), [1, 8]), 5))


@graph
def gated(b):
    x = b.conv2d(b.input([1, 6, 6, 4]), weights(8, 1, 1, 4))
    x = x * b.clamp(x + 3, 0, 6) * (1 / 6)
    return x * b.sigmoid(b.conv2d(b.reduce_sum(b.reduce_sum(x, 1), 2) * (1 / 36), weights(8, 1, 1, 8)))


@graph
def joined(b):
    x, y = b.input([1, 4, 4, 2]), b.input([1, 4, 4, 2])
    both = b.concat([b.tanh(x), b.maximum(x, y) * 2.0, b.minimum(y, b.reverse(x, 1))], 3)
    return b.avg_pool2d(b.pad(both, [0, 0, 1, 1, 1, 1, 0, 0], 7.0), 2), b.slice(
        both, [0, 1, 1, 0], [1, 2, 2, 6]
    )


@graph
def scaled_channels(b):
    return b.clamp(b.input([2, 5, 6]) * weights(6) + weights(6, seed=1), 0) + weights(5, 6)


@graph
def dead_channels(b):
    weight = weights(4, 1, 1, 3) * np.float32([1, 0, 1e-12, 0]).reshape(4, 1, 1, 1)
    return b.conv2d(b.input([1, 4, 4, 3]), weight, np.float32([0, 2, -1, 0]))


@graph
def enlarged(b):
    x = b.transpose_conv2d(b.input([1, 4, 4, 3]), weights(4, 2, 2, 3), weights(4), stride=2)
    return b.resize(x, (16, 16), mode="bilinear"), b.resize(x, (16, 16), mode="nearest")


@graph
def frames(b):
    x = b.conv3d(b.input([1, 3, 4, 4, 2]), weights(4, 2, 3, 3, 2), pad=1)
    return b.reduce_sum(x, 1), b.reduce_min(x, 2)


@graph
def multiplied(b):
    return b.depthwise_conv2d(b.input([1, 6, 6, 3]), weights(3, 3, 3, 2), weights(6), dilation=2)


@graph
def norms(b):
    x = linear(b, b.input([1, 6, 32]), 32)
    return norm(b, x) * (1 + weights(32) / 4) + weights(32, seed=1), norm(b, x, centred=False)


@graph
def attending(b):
    x = b.input([1, 12, 8])
    return attention(b, x), softmax(b, x)


@graph
def causal(b):
    mask = np.triu(np.full((12, 12), -np.inf, np.float32))  # which hides all of the first line
    return attention(b, b.input([1, 12, 8]), lambda scores: scores + mask, guarded=True)


@graph
def padded_tokens(b):
    x, mask = b.input([1, 12, 8]), b.input([1, 1, 12], "i32")
    return attention(b, x, lambda scores: scores + (1.0 - b.cast(mask, "f32")) * LOWEST)


@graph
def selected_tokens(b):
    x, mask = b.input([1, 12, 8]), b.input([1, 1, 12], "i1")
    return attention(b, x, lambda scores: b.select(mask, scores, LOWEST))


@graph
def transformer(b):
    """One channel of its residual stream is far louder than the others."""
    table = weights(1, 2, 512) + np.float32(2) * (np.arange(512) == 3)
    x = b.gather(table, b.input([1, 12], "i32")) + linear(b, b.input([1, 12, 8]), 512) * 0.04
    for seed in range(2):
        y = linear(b, norm(b, x), 16, seed)
        x = x + linear(b, y * (b.erf(y) + 1), 512, seed) * 0.04
    loud = weights(512, 6) * (np.arange(512) != 3)[:, None]
    return b.matmul(norm(b, x), loud)


@graph
def halves(b):
    x = b.cast(b.input([4, 8], "f16"), "f32")
    return b.cast(b.sigmoid(linear(b, x, 8)), "f16")


@graph
def bare_ends(b):
    x, _ = b.input([7]), b.input([2])
    y = x * x
    return x, y, y, b.constant(weights(3)), b.input([]) + 1.0
