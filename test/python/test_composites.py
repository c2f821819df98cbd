"""Each composite against a reference that is written from NNAPI's definitions, an element at a time."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

import tosa_ir
import tosa_passes
from tosa_ir import Builder, ShapeError, TosaError

VALIDATE = "tosa-attach-target{level=none profiles=pro_int,pro_fp},tosa-validate{strict-op-spec-alignment}"
SCALE, ZERO_POINT = 0.25, -7

seeds = pytest.mark.parametrize("seed", range(8))
dtypes = pytest.mark.parametrize("dtype", ["float32", "int8"])
layouts = pytest.mark.parametrize("layout", ["NHWC", "NCHW"])


def data(rng, shape, dtype):
    if np.dtype(dtype).kind == "f":
        return rng.standard_normal(shape).astype(dtype)
    return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def sizes(rng, count, most=4):
    return [int(size) for size in rng.integers(1, most + 1, count)]


def run(build, array, *, keeps=True, dynamic=()):
    """The values of `build(builder, input)`, whose module must be valid TOSA of the shape that it says."""
    b = Builder()
    quantisation = {"scale": SCALE, "zero_point": ZERO_POINT} if array.dtype == np.int8 else {}
    shape = [None if axis in dynamic else size for axis, size in enumerate(array.shape)]
    x = b.input(shape, array.dtype, **quantisation)
    built = build(b, x)
    results = built if isinstance(built, list) else [built]
    module = b.finish(*results)
    values = tosa_ir.evaluate(module, [array])
    for result, value in zip(results, values, strict=True):
        assert all(size in (None, actual) for size, actual in zip(result.shape, value.shape, strict=True))
        assert not keeps or (result.dtype, result.scale, result.zero_point) == (
            x.dtype,
            x.scale,
            x.zero_point,
        )
    if not dynamic:
        tosa_passes.run(module, VALIDATE)
    return values if isinstance(built, list) else values[0]


def run_image(build, image, layout, **options):
    """Like `run`, with arrays that are channels-last whatever the layout of the graph."""
    if layout == "NHWC":
        return run(build, image, **options)
    return run(build, image.transpose(0, 3, 1, 2), **options).transpose(0, 2, 3, 1)


def same(got, want):
    np.testing.assert_array_equal(got, want, strict=True)


def zero_of(array):
    return ZERO_POINT if array.dtype == np.int8 else 0


def round_away(fraction):
    return int(math.copysign(math.floor(abs(fraction) + Fraction(1, 2)), fraction))


@seeds
@dtypes
def test_reshape_pad_split_and_broadcast(seed, dtype):
    rng = np.random.default_rng(seed)
    shape = sizes(rng, rng.integers(1, 5))
    x, axis = data(rng, shape, dtype), int(rng.integers(-len(shape), len(shape)))
    same(run(lambda b, t: b.reshape(t, (-1, shape[axis])), x), x.reshape(-1, shape[axis]))
    padding = rng.integers(0, 3, (len(shape), 2))
    same(run(lambda b, t: b.pad(t, padding), x), np.pad(x, padding, constant_values=zero_of(x)))
    same(run(lambda b, t: b.pad(t, 1, 5), x), np.pad(x, 1, constant_values=5))
    whole = np.concatenate([x, data(rng, shape, dtype), data(rng, shape, dtype)], axis)
    for got, want in zip(run(lambda b, t: b.split(t, 3, axis), whole), np.split(whole, 3, axis), strict=True):
        same(got, want)
    target = sizes(rng, seed % 3) + [3 if size == 1 else size for size in shape]
    same(run(lambda b, t: b.broadcast_to(t, target), x), np.broadcast_to(x, target))


@seeds
@dtypes
@layouts
def test_depth_and_space(seed, dtype, layout):
    rng = np.random.default_rng(seed)
    (n, h, w, c), block, dynamic = sizes(rng, 4, 3), seed % 3 + 1, [0] * (seed == 7)
    deep = data(rng, (n, h, w, c * block**2), dtype)
    wide = np.empty((n, h * block, w * block, c), dtype)
    for y, x, k in np.ndindex(wide.shape[1:]):
        wide[:, y, x, k] = deep[:, y // block, x // block, k + (y % block * block + x % block) * c]
    same(
        run_image(lambda b, t: b.depth_to_space(t, block, layout=layout), deep, layout, dynamic=dynamic), wide
    )
    same(
        run_image(lambda b, t: b.space_to_depth(t, block, layout=layout), wide, layout, dynamic=dynamic), deep
    )


@seeds
@dtypes
@layouts
def test_batch_and_space(seed, dtype, layout):
    rng = np.random.default_rng(seed)
    (n, h, w, c), block, dynamic = sizes(rng, 4, 5), sizes(rng, 2, 3), [0] * (seed == 7)
    image, (top, left) = data(rng, (n, h, w, c), dtype), rng.integers(0, 3, 2)
    padding = [(top, -(h + top) % block[0]), (left, -(w + left) % block[1])]
    padded = np.pad(image, [(0, 0), *padding, (0, 0)], constant_values=zero_of(image))
    batches = np.concatenate([padded[:, i :: block[0], j :: block[1]] for i, j in np.ndindex(*block)])
    same(
        run_image(
            lambda b, t: b.space_to_batch(t, block, padding, layout=layout), image, layout, dynamic=dynamic
        ),
        batches,
    )
    same(
        run_image(lambda b, t: b.batch_to_space(t, block, layout=layout), batches, layout, dynamic=dynamic),
        padded,
    )


@seeds
@pytest.mark.parametrize("dtype", ["float32", "float16", "int8", "int16"])
def test_mean(seed, dtype):
    rng = np.random.default_rng(seed)
    x, keep = data(rng, sizes(rng, rng.integers(1, 5), 6), dtype), bool(seed % 2)
    axes = [int(axis) for axis in rng.integers(-x.ndim, x.ndim, rng.integers(1, 4))]
    unique = tuple({axis % x.ndim for axis in axes})
    got = run(lambda b, t: b.mean(t, axes, keep_dims=keep), x)
    sums = np.asarray((x.astype(np.float64) - zero_of(x)).sum(unique, keepdims=keep))
    count = x.size // sums.size
    assert got.shape == sums.shape
    if x.dtype.kind == "f":
        np.testing.assert_allclose(got, sums / count, atol=4 * np.finfo(dtype).eps)
    else:
        assert got.ravel().tolist() == [
            round_away(Fraction(int(s), count)) + zero_of(x) for s in sums.ravel()
        ]


@pytest.mark.parametrize("count", [2, 6, 10])
def test_mean_rounds_ties_away_from_the_zero_point(count):
    x = np.full((2, count), ZERO_POINT, np.int8)
    x[:, 0] += np.array([count // 2, -count // 2], np.int8)
    assert run(lambda b, t: b.mean(t, 1), x).tolist() == [ZERO_POINT + 1, ZERO_POINT - 1]


def test_mean_of_half_floats_does_not_overflow():
    assert run(lambda b, t: b.mean(t), np.full((10, 10), 6000, np.float16)) == 6000


@seeds
@pytest.mark.parametrize("dtype", ["float32", "int8", "int16", "int32"])
def test_argmax_and_argmin(seed, dtype):
    rng = np.random.default_rng(seed)
    info = np.finfo(dtype) if dtype == "float32" else np.iinfo(dtype)
    # Few values, so that there are ties, and the extremes, which negation would get wrong.
    values = np.array([info.min, info.min + 1, 0, info.max][: seed % 4 + 1], dtype)
    x = rng.choice(values, sizes(rng, rng.integers(1, 5), 5))
    axis = int(rng.integers(-x.ndim, x.ndim))
    same(run(lambda b, t: b.argmax(t, axis), x, keeps=False), np.asarray(x.argmax(axis), np.int32))
    same(run(lambda b, t: b.argmin(t, axis), x, keeps=False), np.asarray(x.argmin(axis), np.int32))


def grouped_sums(x, weight, bias, groups, pad, stride, dilation):
    padded = np.pad(x.astype(np.float64), [(0, 0), *pad, (0, 0)])
    filters, *kernel, depth = weight.shape
    places = [(padded.shape[1 + a] - (kernel[a] - 1) * dilation[a] - 1) // stride[a] + 1 for a in (0, 1)]
    sums = np.zeros((len(x), *places, filters)) + bias
    for y, column, f, i, j in np.ndindex(*places, filters, *kernel):
        first = f // (filters // groups) * depth
        pixel = padded[:, y * stride[0] + i * dilation[0], column * stride[1] + j * dilation[1]]
        sums[:, y, column, f] += pixel[:, first : first + depth] @ weight[f, i, j].astype(np.float64)
    return sums


@pytest.mark.parametrize("seed", range(24))
@dtypes
def test_grouped_conv2d(seed, dtype):
    rng = np.random.default_rng(seed)
    groups, depth, each, *kernel = sizes(rng, 5, 3)
    window = {"pad": rng.integers(0, 3, (2, 2)), "stride": sizes(rng, 2, 3), "dilation": sizes(rng, 2, 2)}
    x = data(rng, (2, *(rng.integers(5, 9, 2)), groups * depth), dtype)
    weight, layout = data(rng, (groups * each, *kernel, depth), dtype), ["NHWC", "NCHW"][seed % 2]
    if dtype == "float32":
        bias, quantisation, output = data(rng, len(weight), dtype), {}, {}
    else:
        bias = rng.integers(-999, 999, len(weight), np.int32)
        quantisation = {"scale": rng.uniform(0.001, 0.003, len(weight)) if seed % 4 else 0.002}
        output = {"scale": 0.3, "zero_point": 11} if seed % 3 else {}

    def build(b, t):
        filters = b.constant(weight, **quantisation)
        # Weights that are computed take another path than constants do.
        filters = b.identity(filters) if seed % 5 < 2 else filters
        return b.grouped_conv2d(t, filters, bias, groups=groups, layout=layout, **window, **output)

    got = run_image(build, x, layout, keeps=not output)
    want = grouped_sums(x.astype(np.float64) - zero_of(x), weight, bias, groups, **window)
    if dtype == "float32":
        np.testing.assert_allclose(got, want, atol=1e-4)
    else:
        real = want * SCALE * quantisation["scale"] / output.get("scale", SCALE)
        exact = np.clip(real + output.get("zero_point", ZERO_POINT), -128, 127)
        assert got.shape == exact.shape and np.abs(got - exact).max() <= 0.5 + 1e-6


def test_grouped_conv2d_whose_steps_all_land_in_the_padding():
    x, weight, window = (
        np.ones((1, 1, 1, 2), "f"),
        np.ones((2, 1, 1, 1), "f"),
        {"stride": [3, 3], "dilation": [1, 1]},
    )
    got = run(lambda b, t: b.grouped_conv2d(t, weight, [1, 2], groups=2, pad=[(1, 0), (2, 0)], **window), x)
    assert got.tolist() == [[[[1, 2]]]]


def taps(source, target, index, mode, align_corners):
    """The input positions that an output position reads, with their exact weights."""
    if align_corners:
        place = Fraction(index * (source - 1), max(target - 1, 1))
    else:
        place = (index + Fraction(1, 2)) * source / target - Fraction(1, 2)
    if mode == "nearest":
        return [(min(math.floor(place + Fraction(1, 2)), source - 1), 1)]
    low = math.floor(place)
    return [(max(low, 0), 1 - (place - low)), (min(low + 1, source - 1), place - low)]


@seeds
@dtypes
@pytest.mark.parametrize("mode", ["nearest", "bilinear"])
@pytest.mark.parametrize("align_corners", [False, True])
def test_resize(seed, dtype, mode, align_corners):
    rng = np.random.default_rng(seed)
    x, size, layout = (
        data(rng, (2, *sizes(rng, 2, 7), 3), dtype),
        sizes(rng, 2, 9),
        ["NHWC", "NCHW"][seed % 2],
    )
    got = run_image(
        lambda b, t: b.resize(t, size, mode, align_corners=align_corners, layout=layout), x, layout
    )
    want = np.zeros((2, *size, 3))
    for y, column in np.ndindex(*size):
        along = [
            taps(x.shape[1 + a], size[a], index, mode, align_corners) for a, index in enumerate((y, column))
        ]
        for (i, down), (j, across) in itertools.product(*along):
            want[:, y, column] += float(down * across) * x[:, i, j].astype(np.float64)
    assert got.shape == want.shape and np.abs(got - want).max() <= (
        1e-5 if dtype == "float32" else 0.5 + 1e-9
    )


@pytest.mark.parametrize(
    "shape, build, message",
    [
        ((2, 3), lambda b, x: b.reshape(x, (-1, -1)), "reshape: at most one size may be -1"),
        ((2, 3), lambda b, x: b.reshape(x, (4, -1)), "6 elements of 2x3 do not fit"),
        ((2, 3), lambda b, x: b.reshape(x, (0, -1)), "sizes must be positive or -1"),
        ((None, 3), lambda b, x: b.reshape(x, (0, -1)), "positive sizes"),
        ((2, 3), lambda b, x: b.pad(x, [(0, 0), (-1, 0)]), "pad: the padding must be at least 0"),
        ((2, 3), lambda b, x: b.pad(x, [(1, 1)]), "must hold 4 values"),
        ((2, 3), lambda b, x: b.split(x, 2, -1), "split: dimension 1 must be divisible by 2, but is 3"),
        ((2, 3), lambda b, x: b.split(x, 0), "number of parts must be at least 1"),
        ((None, 3), lambda b, x: b.split(x, 2), "must be known"),
        ((2, 3, 4), lambda b, x: b.depth_to_space(x, 2), "depth_to_space: the input must have rank 4, but is 2x3x4"),
        ((1, 2, 2, 6), lambda b, x: b.depth_to_space(x, 2), "channels must be divisible by 4, but is 6"),
        ((1, 2, 2, 4), lambda b, x: b.depth_to_space(x, 2, layout="HWCN"), "layout must be"),
        ((1, None, None, 4), lambda b, x: b.depth_to_space(x, 2), "only one size unknown"),
        ((1, 4, 3, 1), lambda b, x: b.space_to_depth(x, 2), "the width must be divisible by 2, but is 3"),
        ((1, 4, 4, 1), lambda b, x: b.space_to_depth(x, 0), "block size must be at least 1"),
        ((6, 1, 1, 1), lambda b, x: b.batch_to_space(x, 2), "the batch must be divisible by 4, but is 6"),
        ((1, 4, 4, 1), lambda b, x: b.space_to_batch(x, 2, [(1, 0), (0, 0)]), "padded height must be divisible by 2, but is 5"),
        ((2, 3), lambda b, x: b.mean(x, [0, 2]), "mean: axis 2 is out of range for rank 2"),
        ((None, 3), lambda b, x: b.mean(x, 0), "must be known"),
        ((2, 3), lambda b, x: b.argmin(x, -3), "argmin: axis -3 is out of range"),
        ((1, 4, 4, 6), lambda b, x: b.grouped_conv2d(x, np.ones((4, 1, 1, 2)), groups=2), "depth of 2 times 2 groups must equal the input depth of 6"),
        ((1, 4, 4, 6), lambda b, x: b.grouped_conv2d(x, np.ones((3, 1, 1, 3)), groups=2), "output channels must be divisible by 2"),
        ((1, 32, 32, 1), lambda b, x: b.resize(x, 2), "scale_y_d must be in the range 1 to 31, but is 32"),
        ((1, 2, 2, 1), lambda b, x: b.resize(x, (2, 1025)), "scale_x_n must be in the range 1 to 2048, but is 2050"),
        ((1, 8192, 1, 1), lambda b, x: b.resize(x, (16384, 1)), "in the range 1 to 16383"),
        ((1, None, 2, 1), lambda b, x: b.resize(x, 4), "must be known or symbolic"),
        ((2, 3), lambda b, x: b.broadcast_to(x, (4, 3)), "each size of 2x3 must be 1 or that of 4x3"),
        ((None, 3), lambda b, x: b.broadcast_to(x, (4, 3)), "unknown size can only be kept"),
    ],
)  # fmt: skip
def test_broken_rules(shape, build, message):
    b = Builder()
    with pytest.raises(ShapeError, match=message):
        build(b, b.input(shape))


def test_integers_that_cannot_be_done_right_are_refused():
    b = Builder()
    with pytest.raises(TosaError, match="could overflow"):
        b.mean(b.input((4,), "i32"))
    with pytest.raises(TosaError, match="integers with a scale"):
        b.grouped_conv2d(b.input((1, 1, 1, 2), "i8"), np.ones((2, 1, 1, 1), np.int8), groups=2)
    with pytest.raises(TosaError, match="both operands need a scale"):
        b.grouped_conv2d(b.input((1, 1, 1, 2), "i8", scale=1.0), np.ones((2, 1, 1, 1), np.int8), groups=2)
    with pytest.raises(TosaError, match="signed integers, not ui8"):
        b.argmax(b.input((4,), np.uint8), 0)
