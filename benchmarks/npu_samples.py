"""A small graph for each of TOSA's integer ops, and for each form of it that an Ethos-U treats otherwise."""

import numpy as np

from tosa_passes.rewrite import Example
from tosa_passes.rules.npu.helpers.examples import layer, narrowed, widened

IMAGE, ROWS = (1, 6, 7, 8), (5, 12)


def _data(b, dtype, shape=ROWS):
    """Of a type that the NPU computes, and with values on which no op overflows."""
    if dtype == "i1":
        return b.greater(_data(b, "i32", shape), _data(b, "i32", shape))
    return widened(b, b.input(shape, "i16")) if dtype == "i32" else b.input(shape, dtype)


def _result(b, x):
    return b.cast(x, "i8") if x.dtype == "i1" else x


def _op(name, dtype, *arguments, count=1, shape=ROWS, **options):
    def build(b):
        operands = [b.input(shape, dtype) for _ in range(count)]
        return getattr(b, name)(*operands, *arguments, **options)

    return build


def _safe(name, dtype, *arguments, count=1, shape=ROWS, **options):
    def build(b):
        operands = [_data(b, dtype, shape) for _ in range(count)]
        return _result(b, getattr(b, name)(*operands, *arguments, **options))

    return build


def _shift(name, dtype, **options):
    def build(b):
        amounts = b.rng.integers(0, int(dtype[1:]), ROWS)
        return getattr(b, name)(b.input(ROWS, dtype), amounts, **options)

    return build


def _layer(kind, shape, weight, dtype="i8", **window):
    return lambda b: layer(b, b.input(shape, dtype), weight, getattr(b, kind), **window)


def _resize(mode, scale, offset=(0, 0), border=(0, 0), dtype="i8", shape=(1, 5, 5, 4), narrow=True):
    def build(b):
        sums = b.resize_by(b.input(shape, dtype), scale, offset, border, mode)
        if mode == "nearest" or not narrow:
            return sums
        shift = (scale[0] * scale[2]).bit_length() - 1
        bits = 30 if dtype == "i8" else 14
        multiplier = (1 << bits + shift) // (scale[0] * scale[2])
        return b.rescale_by(sums, dtype, multiplier, bits + shift, scale32=dtype == "i8")

    return build


def _indices(b, count, rows):
    return b.cast(b.table(b.input((1, count), "i8"), np.arange(256) % rows), "i32")


def _computed_weights(kind, weight, shape=IMAGE):
    def build(b):
        return narrowed(b, getattr(b, kind)(b.input(shape, "i8"), b.input(weight, "i8"), [0] * 8), 40)

    return build


def _matmul(dtype):
    def build(b):
        sums = b.matmul(b.input((2, 3, 8), dtype), b.input((2, 8, 5), dtype))
        return b.rescale_by(sums, dtype, 23456, 23 if dtype == "i8" else 31, scale32=False)

    return build


def _step(b, x):
    return narrowed(b, b.conv2d(x, b.random((8, 1, 1, 8), "i8"), [0] * 8), 38)


def _counted_loop(b):
    start = [b.constant([0], "i32"), b.input(IMAGE, "i8")]
    return b.while_loop(lambda i, _: b.greater(3, i), lambda i, x: (i + 1, _step(b, x)), start)[1]


def _open_loop(b):
    start = [widened(b, b.input((1,), "i8"))]
    return b.while_loop(lambda i: b.greater(300, i), lambda i: i + 100, start)[0]


def _branch(b):
    x = b.input(IMAGE, "i8")
    return b.cond_if(_data(b, "i1", (1,)), lambda x: _step(b, x), lambda x: b.clamp(x, 0), [x])[0]


_NARROW, _ALL = ("i8", "i16"), ("i8", "i16", "i32")
_CENTRES = {"offset": (-1, -1), "border": (1, 1)}

# By op, and then by form.
SAMPLES = {
    "abs": {"i32": _safe("abs", "i32")},
    "add": {"i32": _safe("add", "i32", count=2)},
    "argmax": {
        "i8, last axis, up to 127": _op("argmax", "i8", 1),
        "i8, last axis, 1,000": _op("argmax", "i8", 1, shape=(2, 1000)),
        "i8, another axis": _op("argmax", "i8", 1, shape=IMAGE),
        "i8, a batch of images": _op("argmax", "i8", 3, shape=(2, 3, 4, 5)),
        "i16": _op("argmax", "i16", 1),
    },
    "arithmetic_right_shift": {
        **{t: _shift("arithmetic_right_shift", t) for t in _ALL},
        "i8, rounding": _shift("arithmetic_right_shift", "i8", round=True),
    },
    "avg_pool2d": {
        **{t: _op("avg_pool2d", t, 3, stride=1, pad=1, shape=IMAGE) for t in _NARROW},
        "padded, above 8x8": _op("avg_pool2d", "i8", 9, stride=1, pad=4, shape=(1, 10, 10, 4)),
        "stride above 3": _op("avg_pool2d", "i8", 4, shape=(1, 8, 12, 4)),
        "stride above 3, padded": _op("avg_pool2d", "i8", 4, pad=1, shape=(1, 10, 10, 4)),
    },
    "bitwise_and": {
        **{t: _op("bitwise_and", t, count=2) for t in _ALL},
        "i32, with a constant": _op("bitwise_and", "i32", 0x0FF0F),
    },
    "bitwise_not": {t: _op("bitwise_not", t) for t in _ALL},
    "bitwise_or": {t: _op("bitwise_or", t, count=2) for t in _ALL},
    "bitwise_xor": {t: _op("bitwise_xor", t, count=2) for t in _ALL},
    "cast": {
        **{f"{a} to {c}": _op("cast", a, c) for a in _ALL for c in _ALL if a != c},
        "to a boolean and back": lambda b: b.cast(b.cast(b.input(ROWS, "i8"), "i1"), "i32"),
        "from a boolean argument": _op("cast", "i1", "i8"),
        "to a boolean result": _op("cast", "i8", "i1"),
    },
    "clamp": {t: _op("clamp", t, -50, 70) for t in _NARROW},
    "clz": {"i32": _op("clz", "i32")},
    "concat": {
        t: lambda b, t=t: _result(b, b.concat([_data(b, t), _data(b, t)], 1)) for t in ("i1", *_NARROW)
    }
    | {"i32": lambda b: b.concat([b.input(ROWS, "i32"), b.input(ROWS, "i32")], 1)},
    "cond_if": {"any": _branch},
    "conv2d": {
        **{t: _layer("conv2d", IMAGE, (8, 3, 3, 8), t, pad=1) for t in _NARROW},
        "stride above 3": _layer("conv2d", (1, 9, 9, 3), (8, 5, 5, 3), stride=4),
        "stride above 3, padded": _layer("conv2d", (1, 11, 11, 3), (8, 5, 5, 3), stride=4, pad=1),
        "dilation above 2": _layer("conv2d", (1, 9, 9, 3), (8, 3, 3, 3), dilation=3, pad=3),
        "kernel above 64 rows": _layer("conv2d", (1, 72, 2, 3), (8, 70, 1, 3)),
        "computed weights": _computed_weights("conv2d", (8, 3, 3, 8)),
    },
    "conv3d": {
        "computed weights": _computed_weights("conv3d", (8, 2, 3, 3, 8), (1, 3, 4, 4, 8)),
        "one frame deep": _layer("conv3d", (1, 3, 5, 5, 4), (8, 1, 3, 3, 4)),
        **{t: _layer("conv3d", (1, 4, 5, 5, 4), (8, 3, 3, 3, 4), t, pad=1) for t in _NARROW},
    },
    "depthwise_conv2d": {
        **{t: _layer("depthwise_conv2d", IMAGE, (3, 3, 8, 1), t, pad=1) for t in _NARROW},
        "multiplier of 2": _layer("depthwise_conv2d", IMAGE, (3, 3, 8, 2)),
        "stride above 3": _layer("depthwise_conv2d", (1, 9, 9, 4), (5, 5, 4, 1), stride=4),
        "dilation above 2": _layer("depthwise_conv2d", (1, 9, 9, 4), (3, 3, 4, 1), dilation=3),
        "computed weights": _computed_weights("depthwise_conv2d", (3, 3, 8, 1)),
    },
    "equal": {"i32": lambda b: _result(b, b.equal(b.input(ROWS, "i32"), b.input((1, 1), "i32")))},
    "gather": {
        "constant indices": lambda b: b.gather(b.input((1, 9, 4), "i8"), b.constant([[7, 2, 3, 0]], "i32")),
        "computed indices": lambda b: b.gather(b.input((1, 8, 4), "i8"), _indices(b, 5, 8)),
        "constant rows": lambda b: b.gather(b.random((1, 64, 16), "i8"), _indices(b, 5, 64)),
    },
    "greater": {"i32": lambda b: _result(b, _op("greater", "i32", count=2)(b))},
    "greater_equal": {"i32": _safe("greater_equal", "i32", count=2)},
    "identity": {"i8": _op("identity", "i8")},
    "intdiv": {
        "by a constant": _op("intdiv", "i32", -7),
        "by a tensor": lambda b: b.intdiv(_data(b, "i32"), b.abs(_data(b, "i32")) + 1),
    },
    "logical_and": {"i1": _safe("logical_and", "i1", count=2)},
    "logical_left_shift": {t: _shift("logical_left_shift", t) for t in _ALL},
    "logical_not": {"i1": _safe("logical_not", "i1")},
    "logical_or": {"i1": _safe("logical_or", "i1", count=2)},
    "logical_right_shift": {t: _shift("logical_right_shift", t) for t in _ALL},
    "logical_xor": {"i1": _safe("logical_xor", "i1", count=2)},
    "matmul": {t: _matmul(t) for t in _NARROW},
    "max_pool2d": {
        **{t: _op("max_pool2d", t, 3, stride=1, pad=1, shape=IMAGE) for t in _NARROW},
        "stride above 3": _op("max_pool2d", "i8", 4, shape=(1, 8, 12, 4)),
        "stride above 3, padded": _op("max_pool2d", "i8", 4, pad=1, shape=(1, 10, 10, 4)),
    },
    "maximum": {"i32": _op("maximum", "i32", count=2)},
    "minimum": {"i32": _op("minimum", "i32", count=2)},
    "mul": {
        **{t: _op("mul", t, count=2) for t in _NARROW},
        "i32": _safe("mul", "i32", count=2),
        "i32, shifted by up to 31": _safe("mul", "i32", count=2, shift=9),
        "i32, shifted by more": _op("mul", "i32", count=2, shift=32),
    },
    "negate": {t: _safe("negate", t) for t in _ALL},
    "pad": {t: _safe("pad", t, [(1, 2), (0, 3)], 1) for t in ("i1", *_ALL)},
    "reduce_all": {"i1": _safe("reduce_all", "i1", 1, shape=(40, 2))},
    "reduce_any": {"i1": _safe("reduce_any", "i1", 1, shape=(40, 2))},
    "reduce_max": {
        **{t: _op("reduce_max", t, 1) for t in _ALL},
        "i8, 1,000 long": _op("reduce_max", "i8", 1, shape=(2, 1000)),
    },
    "reduce_min": {t: _op("reduce_min", t, 0) for t in _ALL},
    "reduce_sum": {"last axis": _safe("reduce_sum", "i32", 1), "another axis": _safe("reduce_sum", "i32", 0)},
    "rescale": {
        f"{a} to {c}": _op("rescale_by", a, c, 1234567890, 31 + max(0, int(a[1:]) - int(c[1:])))
        for a in _ALL
        for c in _ALL
    }
    | {
        "for each channel": _op("rescale_by", "i8", "i8", range(10**9, 10**9 + 12 * 10**7, 10**7), [31] * 12),
        "double rounding": _op("rescale_by", "i32", "i8", 1234567890, 55, rounding="double_round"),
        "from unsigned": _op("rescale_by", "ui8", "i8", 1 << 30, 30, input_zero_point=128),
        "to unsigned": _op("rescale_by", "i8", "ui8", 1 << 30, 30, output_zero_point=128),
        "i32, into a concat": lambda b: b.concat([narrowed(b, b.input(ROWS, "i32"), 55) for _ in "ab"], 1),
        "to i32, into a concat": lambda b: b.concat([_data(b, "i32"), _data(b, "i32")], 1),
        "i32, of a slice": lambda b: narrowed(b, b.slice(b.input(ROWS, "i32"), (1, 2), (3, 8)), 55),
        "to i32, of a slice": lambda b: widened(b, b.slice(b.input(ROWS, "i8"), (1, 2), (3, 8))),
        "i32, of a concat": lambda b: narrowed(b, b.concat([_op("clz", "i32")(b) for _ in "ab"], 1), 28),
    },
    "reshape": {t: _safe("reshape", t, (3, 20)) for t in ("i1", *_ALL)},
    "resize": {
        "nearest, by 2, 4 or 8": _resize("nearest", (4, 2, 4, 2), **_CENTRES),
        "nearest, by 2, corners aligned": _resize("nearest", (2, 1, 2, 1)),
        "nearest, by 2, from the corner": _resize("nearest", (2, 1, 2, 1), border=(1, 1)),
        "nearest, by 2 and 4": _resize("nearest", (4, 2, 8, 2), (-1, -3), (1, 3)),
        "nearest, by 3": _resize("nearest", (6, 2, 6, 2), (-2, -2), (2, 2)),
        "nearest, by 3/2": _resize("nearest", (6, 4, 6, 4), shape=(1, 4, 6, 4), **_CENTRES),
        "nearest, by 1/2": _resize("nearest", (1, 2, 1, 2)),
        "nearest, i16": _resize("nearest", (4, 2, 4, 2), dtype="i16", **_CENTRES),
        "nearest, a batch": _resize("nearest", (4, 2, 4, 2), shape=(2, 5, 5, 4), **_CENTRES),
        "nearest, of one pixel": _resize("nearest", (4, 1, 4, 1), border=(3, 3), shape=(1, 1, 1, 4)),
        "bilinear, by 2 at centres": _resize("bilinear", (4, 2, 4, 2), **_CENTRES),
        "bilinear, by 4 at centres": _resize("bilinear", (8, 2, 8, 2), (-3, -3), (3, 3)),
        "bilinear, by 2, corners aligned": _resize("bilinear", (2, 1, 2, 1)),
        "bilinear, by 2, from the corner": _resize("bilinear", (2, 1, 2, 1), border=(1, 1)),
        "bilinear, by 3": _resize("bilinear", (6, 2, 6, 2), (-2, -2), (2, 2)),
        "bilinear, by 9/4, corners aligned": _resize("bilinear", (9, 4, 9, 4)),
        "bilinear, by 1/2": _resize("bilinear", (2, 4, 2, 4), (1, 1), (-1, -1), shape=(1, 6, 6, 4)),
        "bilinear, i32 result": _resize("bilinear", (2, 1, 2, 1), narrow=False),
        "bilinear, i16": _resize("bilinear", (4, 2, 4, 2), dtype="i16", **_CENTRES),
        "bilinear, of one pixel": _resize("bilinear", (4, 1, 4, 1), border=(3, 3), shape=(1, 1, 1, 4)),
    },
    "reverse": {
        **{t: _op("reverse", t, 1, shape=IMAGE) for t in _ALL},
        "last axis": _op("reverse", "i8", 3, shape=IMAGE),
    },
    "scatter": {
        "constant indices": lambda b: b.scatter(
            b.input((1, 9, 4), "i8"), b.constant([[7, 2, 3]], "i32"), b.input((1, 3, 4), "i8")
        ),
        "computed indices": lambda b: b.scatter(
            b.input((1, 8, 4), "i8"), _indices(b, 1, 8), b.input((1, 1, 4), "i8")
        ),
    },
    "select": {
        **{t: lambda b, t=t: b.select(_data(b, "i1"), b.input(ROWS, t), b.input(ROWS, t)) for t in _ALL},
        "constant mask": lambda b: b.select(b.random(ROWS, "i1"), b.input(ROWS, "i8"), -128),
    },
    "slice": {t: _op("slice", t, (1, 2), (3, 8)) for t in _ALL},
    "sub": {
        "i32": _safe("sub", "i32", count=2),
        "rank 5, broadcast": lambda b: b.sub(1, _data(b, "i32", (2, 3, 2, 3, 4))),
    },
    "table": {
        "i8": lambda b: b.table(b.input(ROWS, "i8"), b.random((256,), "i8")),
        "i8, computed": lambda b: b.table(b.input(ROWS, "i8"), b.input((256,), "i8")),
        "i16": lambda b: b.table(b.input(ROWS, "i16"), b.rng.integers(-9999, 9999, 513)),
    },
    "tile": {t: _op("tile", t, (2, 3)) for t in _ALL},
    "transpose": {
        **{t: _op("transpose", t, (0, 3, 1, 2), shape=IMAGE) for t in _ALL},
        "rank 5": _op("transpose", "i8", (4, 2, 0, 3, 1), shape=(2, 3, 4, 5, 6)),
        "an axis above 65,536": _op("transpose", "i8", (1, 0), shape=(2, 66000)),
    },
    "transpose_conv2d": {
        "stride 1": _layer("transpose_conv2d", IMAGE, (8, 3, 3, 8)),
        "stride 2": _layer("transpose_conv2d", IMAGE, (8, 3, 3, 8), stride=2),
        "stride 1 and 2": _layer("transpose_conv2d", IMAGE, (8, 3, 3, 8), stride=(1, 2)),
        "i16": _layer("transpose_conv2d", IMAGE, (8, 3, 3, 8), "i16", stride=2),
        "with a border": _layer("transpose_conv2d", IMAGE, (8, 3, 3, 8), stride=2, out_pad=(0, 1, 0, 1)),
        "computed weights": _computed_weights("transpose_conv2d", (8, 3, 3, 8)),
        "stride 3": _layer("transpose_conv2d", IMAGE, (8, 4, 4, 8), stride=3),
    },
    "while_loop": {"counted": _counted_loop, "ended by the data": _open_loop},
}


def module_of(build):
    b = Example(0)
    return b.finish(build(b))
