"""Seeded random int8 and int16 graphs, as exporters write them for an NPU.

Each is a few steps that are close to what the NPU rules match. A graph is run while it is built, so that
every RESCALE gets a scale that spreads its results without saturating them.
"""

import math

import numpy as np

from tosa_ir.analysis.constants import result_of
from tosa_ir.graph import Graph
from tosa_passes import Example

MAX_ELEMENTS = 6000


def int8_graph(seed, steps=None):
    """A module, and inputs for it. Every fourth holds int16. `steps` are names of `STEPS`, or else drawn."""
    b = Network(seed)
    shape = (
        b.pick(1, 1, 1, 2),
        b.pick(1, 2, 4, 5, 8, 9),
        b.pick(1, 3, 4, 6, 8, 12),
        b.pick(1, 2, 3, 4, 8, 16, 24),
    )
    made = [b.argument(shape)]
    for name in steps or [b.pick(*STEPS) for _ in range(b.pick(1, 2, 3, 4))]:
        x = STEPS[name](b, made[-1])
        made.append(x)
        if x.dtype != b.narrow or math.prod(x.shape) > MAX_ELEMENTS:
            break
        if x.ndim != 4:
            made[-1] = b.reshape(x, (1,) * (4 - x.ndim) + x.shape)
    # At times a value on the way has a second use, which most rules must respect.
    also = [b.pick(*b.results)] if b.results and b.chance(0.2) else []
    return b.finish(made[-1], *(x for x in also if x.value != made[-1].value)), b.arguments


class Network(Example):
    def __init__(self, seed):
        super().__init__(seed)
        self.narrow = "i16" if seed % 4 == 3 else "i8"
        self.top = 127 if self.narrow == "i8" else 32767
        self.rounding = self.pick("single_round", "single_round", "double_round")
        self.arguments, self.results, self.known = [], [], {}

    def chance(self, odds):
        return self.rng.random() < odds

    def between(self, low, high):
        return int(self.rng.integers(low, high, endpoint=True))

    def noise(self, shape):
        return self.rng.integers(-self.top - 1, self.top, shape, endpoint=True).astype(
            f"int{self.narrow[1:]}"
        )

    def argument(self, shape):
        x = self.input(shape, self.narrow)
        self.known[x.value] = self.noise(shape)
        self.arguments.append(self.known[x.value])
        return x

    def operand(self, shape):
        return self.argument(shape) if self.chance(0.5) else self.constant(self.noise(shape), self.narrow)

    def zero(self):
        return self.between(-20, 20) if self.narrow == "i8" else 0

    def at_zero(self, x, zero_point=None):
        return self.wrap(x.value, scale=1.0, zero_point=self.zero() if zero_point is None else zero_point)

    def plain(self, x):
        return self.wrap(x.value)

    def data(self, value):
        if value not in self.known:
            op = value.owner
            self.known[value] = result_of(Graph(op.operation).root, [self.data(each) for each in op.operands])
        return self.known[value]

    def widened(self, x, multiplier=1 << 30, shift=30):
        return self.rescale_by(
            x, "i32", multiplier, shift, input_zero_point=self.zero(), rounding=self.rounding
        )

    def narrowed(self, wide, per_channel=False, zero_point=None):
        """A RESCALE that brings nearly all of the values into range."""
        reach = max(np.abs(self.data(wide.value).astype(np.int64)).max(), 1)
        bits = 15 if wide.dtype == "i48" else 31
        scales = self.rng.uniform(0.6, 1.1, wide.shape[-1] if per_channel else 1) * min(self.top / reach, 64)
        fractions, exponents = np.frexp(scales)
        x = self.rescale_by(
            wide,
            self.narrow,
            np.ldexp(fractions, bits).astype(np.int64).tolist(),
            (bits - exponents).tolist(),
            input_zero_point=0,
            output_zero_point=self.zero() if zero_point is None else zero_point,
            scale32=bits == 31,
            rounding=self.rounding if bits == 31 else "single_round",
        )
        self.results.append(self.plain(x))
        return self.results[-1]

    def weights(self, shape):
        return self.constant(self.rng.integers(-127, 128, shape), "i8", scale=1.0)

    def layer(self, x, weight, kind=None, zero_point=None, activate=True, **window):
        weight = self.weights(weight) if isinstance(weight, tuple) else weight
        channels = math.prod(weight.shape[2:]) if kind == self.depthwise_conv2d else weight.shape[0]
        bias = self.rng.integers(-999, 999, channels)
        sums = (kind or self.conv2d)(self.at_zero(x, zero_point), weight, bias, **window)
        y = self.narrowed(sums, self.chance(0.7), zero_point)
        return activation(self, y) if activate and self.chance(0.3) else y

    def window(self, x, strides=(1, 1, 1, 2, 3), dilations=(1,), kernels=(1, 1, 2, 3, 3, 5)):
        """A kernel, and the padding with which its strides come out even."""
        kernel, window = [], {"pad": [], "stride": [], "dilation": []}
        for size in x.shape[1:3]:
            taps, stride, dilation = self.pick(*kernels), self.pick(*strides), self.pick(*dilations)
            span = (taps - 1) * dilation + 1
            before = self.pick(0, span // 2)
            after = max(self.pick(0, span // 2), span - size - before)
            kernel.append(taps)
            window["pad"] += [before, after + (span - size - before - after) % stride]
            window["stride"].append(stride)
            window["dilation"].append(dilation)
        return kernel, window

    def part(self, x, axis, start=None, size=None):
        size = size or self.between(1, x.shape[axis])
        starts, sizes = [0] * x.ndim, list(x.shape)
        starts[axis], sizes[axis] = self.between(0, x.shape[axis] - size) if start is None else start, size
        return self.slice(x, starts, sizes)


STEPS = {}


def step(function):
    STEPS[function.__name__] = function
    return function


@step
def convolution(b, x, **choices):
    kernel, window = b.window(x, **choices)
    return b.layer(x, (b.pick(1, 3, 8, 16), *kernel, x.shape[3]), **window)


@step
def pointwise(b, x):
    return b.layer(x, (b.pick(2, 6, 16, 24), 1, 1, x.shape[3]))


@step
def depthwise(b, x, **choices):
    kernel, window = b.window(x, **choices)
    return b.layer(x, (*kernel, x.shape[3], b.pick(1, 1, 1, 2)), b.depthwise_conv2d, **window)


@step
def strided(b, x):
    return convolution(b, x, strides=(1, 2, 4, 4, 5), dilations=(1, 1, 1, 1, 2), kernels=(1, 2, 4, 5))


@step
def dilated(b, x):
    return b.pick(convolution, depthwise)(
        b, x, strides=(1, 1, 1, 2), dilations=(1, 2, 3, 4), kernels=(1, 2, 3)
    )


@step
def transposed(b, x):
    kernel, stride = [b.pick(1, 2, 3, 4) for _ in "hw"], [b.pick(1, 2, 2, 3) for _ in "hw"]
    out_pad = [b.pick(0, 0, 1, -(taps // 3)) for taps in kernel for _ in "ab"]
    return b.layer(x, (b.pick(1, 4), *kernel, x.shape[3]), b.transpose_conv2d, stride=stride, out_pad=out_pad)


@step
def volume(b, x):
    frames = b.reshape(x, (1, *x.shape))
    y = b.layer(frames, (4, b.between(1, x.shape[0]), 1, 3, x.shape[3]), b.conv3d, pad=(0, 0, 0, 0, 1, 1))
    return b.reshape(y, y.shape[1:])


@step
def padded(b, x):
    """A pad at another rank, as before a causal convolution."""
    zero_point, (batch, height, width, channels) = b.zero(), x.shape
    view = b.reshape(x, b.pick((batch * height, width, channels), (batch, height * width, channels), x.shape))
    amounts = [(0, 0)] * view.ndim
    amounts[b.pick(-2, -2, -2, 0, -1)] = b.pick((2, 0), (1, 1), (0, 3))
    y = b.pad(view, amounts, b.pick(zero_point, zero_point, zero_point, 5))
    y = b.reshape(
        y, b.pick((1, -1, *y.shape[-2:]), (-1, y.shape[-2], 1, y.shape[-1]), (1, 1, -1, y.shape[-1]))
    )
    kernel, window = b.window(y)
    return b.layer(y, (3, *kernel, y.shape[3]), zero_point=zero_point, **window)


@step
def grouped(b, x):
    count, zero_point = b.pick(*(n for n in (1, 2, 3, 4) if x.shape[3] % n == 0)), b.zero()
    (kernel, window), parts = b.window(x), b.split(x, count, 3)
    shape = 2, *kernel, parts[0].shape[3]
    parts = b.pick(parts, parts, parts[::-1])
    return b.concat(
        [b.layer(p, shape, zero_point=zero_point, activate=b.chance(0.3), **window) for p in parts], 3
    )


@step
def time_steps(b, x):
    """One layer on each row or column, as in an unrolled recurrent network."""
    axis, weight, zero_point = b.pick(0, 1, 1, 2), b.weights((4, 1, b.pick(1, 1, 3), x.shape[3])), b.zero()
    pad, results = (0, 0, *[weight.shape[2] // 2] * 2), []
    for start in range(min(x.shape[axis], 3)):
        row = b.at_zero(b.part(x, axis, start, 1), zero_point)
        results.append(b.narrowed(b.conv2d(row, weight, np.arange(4) * 99, pad=pad)))
    return b.concat(results, axis)


@step
def shuffled(b, x):
    x = b.concat([x, b.pick(x, activation(b, x), b.argument(x.shape))], 3)
    x = b.reshape(b.transpose(b.reshape(x, (*x.shape[:3], 2, -1)), (0, 1, 2, 4, 3)), x.shape)
    x = b.part(x, 3) if b.chance(0.3) else x
    return convolution(b, depthwise(b, x) if b.chance(0.5) else x)


@step
def heads(b, x):
    count, depth = b.pick(2, 3), b.pick(1, 4)
    y = b.reshape(b.layer(x, (count * depth, 1, 1, x.shape[3])), (-1, count, depth))
    return activation(b, b.transpose(y, b.pick((1, 0, 2), (1, 0, 2), (1, 2, 0))))


@step
def joined_heads(b, x):
    y = b.transpose(b.reshape(x, (-1, *x.shape[2:])), (1, 0, 2))
    return pointwise(b, b.reshape(y, (1, 1, b.pick(y.shape[0], y.shape[0], math.prod(y.shape[:2])), -1)))


@step
def product_of_matrices(b, x):
    a = b.reshape(x, (-1, *x.shape[2:]))
    other = b.operand((a.shape[0], a.shape[2], b.pick(1, 4, 7)))
    y = b.narrowed(b.matmul(b.at_zero(a), b.at_zero(other)))
    return b.part(y, b.between(0, 2)) if b.chance(0.5) else y


@step
def pool(b, x):
    kernel = [b.pick(size, size, min(size, 2), min(size, 4), min(size, 5)) for size in x.shape[1:3]]
    pad = [b.pick(0, 0, 0, taps // 2) for taps in kernel for _ in "ab"]
    spans = [size + sum(pad[2 * i : 2 * i + 2]) - kernel[i] for i, size in enumerate(x.shape[1:3])]
    stride = [b.pick(*(n for n in (1, 2, 3) if span % n == 0)) for span in spans]
    return b.plain(b.pick(b.max_pool2d, b.avg_pool2d)(b.at_zero(x), kernel, stride=stride, pad=pad))


@step
def mean(b, x):
    total = b.widened(x, shift=b.pick(30, 30, 30, 29))
    for axis in b.pick((1, 2), (2, 1), (3,), (1,), (2,), (1, 3)):
        total = b.reduce_sum(total, axis)
    return b.narrowed(total)


@step
def extreme(b, x):
    return b.pick(b.reduce_max, b.reduce_min)(x, b.between(1, 3))


@step
def argmax(b, x):
    return b.argmax(x, b.between(1, 3))


@step
def resize(b, x):
    mode, size = b.pick("nearest", "bilinear"), b.pick(2, 2, 4)
    offset, border = b.pick((0, 0), (1 - size, size - 1))
    y = b.resize_by(x, (2 * size, 2) * 2, (offset,) * 2, (border,) * 2, mode)
    return b.narrowed(y) if mode == "bilinear" else y


def other_side(b, x):
    channels, rows = (1, 1, 1, x.shape[3]), (*x.shape[:3], 1)
    return x if b.chance(0.15) else b.operand(b.pick(x.shape, channels, channels, rows, (1, 1, 1, 1)))


@step
def total(b, x):
    """With one RESCALE for each side, or with two for one side, as converters of TFLite models write it."""
    bits, multiplier = 19 if b.narrow == "i8" else 11, b.between(1 << 30, (1 << 31) - 1)
    first, y = b.widened(x, shift=30 - bits), other_side(b, x)
    if b.chance(0.3):
        second = b.rescale_by(b.widened(y, shift=29 - bits), "i32", multiplier, 33, rounding=b.rounding)
    else:
        second = b.widened(
            y, *b.pick((multiplier, 32 - bits), *[(1 << 30, 30 - bits)] * 2, (1 << 30, 31 - bits))
        )
    return b.narrowed(b.pick(b.add, b.sub)(*b.pick((first, second), (second, first))))


@step
def product(b, x):
    return b.narrowed(b.mul(b.widened(x), b.widened(other_side(b, x))))


@step
def twice(b, x):
    """The same group twice, or nearly the same."""
    lows, shifts = b.pick((-90, -90), (-90, -90), (-90, -50)), b.pick((31, 31), (31, 31), (31, 32))
    groups = [b.rescale_by(b.clamp(x, low), b.narrow, 1 << 30, shift) for low, shift in zip(lows, shifts)]
    return b.concat(groups, b.between(0, 3))


@step
def wide_arithmetic(b, x):
    p, q = b.widened(x), b.widened(other_side(b, x))
    choices = (
        lambda: b.pick(b.maximum, b.minimum)(p, q),
        lambda: b.abs(p),
        lambda: b.clz(b.abs(p)),
        lambda: b.arithmetic_right_shift(p, b.between(0, 3), round=b.chance(0.5)),
        lambda: b.logical_left_shift(b.abs(p), b.between(0, 7)),
        lambda: b.select(b.pick(b.greater, b.greater_equal)(p, q), p, q),
        lambda: b.cast(x, "i32"),
    )
    return b.narrowed(b.pick(*choices)())


@step
def bitwise(b, x):
    return b.pick(b.bitwise_and, b.bitwise_or, b.bitwise_xor)(b.pick(x, b.bitwise_not(x)), other_side(b, x))


@step
def activation(b, x):
    choices = (
        lambda: b.clamp(x, b.between(-b.top, -b.top // 2), b.between(b.top // 2, b.top)),
        lambda: b.table(x, b.rng.permutation(256) - 128),
    )
    return b.pick(*choices[: 2 if b.narrow == "i8" else 1])()


@step
def unary(b, x):
    if b.narrow == "i16" and b.chance(0.5):
        return b.narrowed(b.table(x, np.rint(16000 * np.sin(np.arange(513) / 40)).astype(np.int16)))
    return b.plain(b.negate(b.at_zero(x))) if b.chance(0.4) else b.narrowed(x, b.chance(0.3))


@step
def concat(b, x):
    others = [b.pick(x, activation(b, x), b.operand(x.shape)) for _ in range(b.pick(1, 2))]
    y = b.concat([x, *others], b.pick(1, 2, 3, 3))
    return b.pick(depthwise, total, product, lambda b, y: y)(b, y)


@step
def transpose(b, x):
    return b.transpose(x, b.pick((0, 3, 1, 2), (0, 2, 3, 1), (0, 2, 1, 3), b.rng.permutation(4).tolist()))


@step
def cut(b, x):
    return b.part(x, b.between(1, 3), b.pick(0, None))


@step
def reverse(b, x):
    return b.reverse(x, b.pick(1, 2, 3, 3))


@step
def move(b, x):
    rows = b.reshape(x, (1, -1, x.shape[3]))
    choices = (
        lambda: b.tile(x, [1, *(b.pick(1, 2) for _ in "hwc")]),
        lambda: b.pad(x, [(0, 0), *((b.pick(0, 1), b.pick(0, 2)) for _ in "hwc")], b.zero()),
        lambda: b.reshape(x, b.rng.permutation(x.shape).tolist()),
        lambda: b.gather(rows, b.constant(b.rng.integers(0, rows.shape[1], (1, 5)), "i32")),
    )
    return b.pick(*choices)()
