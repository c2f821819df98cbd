import numpy as np

from guards import fires, stays
from tosa_ir import ops


def i8(b, *shape):
    return b.x(*shape, t="i8")


def i16(b, *shape):
    return b.x(*shape, t="i16")


def i32(b, *shape):
    return b.x(*shape, t="i32")


def rescale(b, x, dtype="i8", shift=30, multiplier=1 << 30, **options):
    return b.rescale_by(x, dtype, multiplier, shift, **options)


def wide(b, x, **options):
    return rescale(b, x, "i32", **options)


def short(b, sums, shift=31, multiplier=23456):
    return rescale(b, sums, "i16", shift, multiplier, scale32=False)


def indices(b, *rows):
    return b.constant(rows, "i32")


def cut(b, x):
    return b.slice(x, [0] * x.ndim, [*x.shape[:-1], x.shape[-1] - 1])


def resize(b, x, mode, scale, offset=(0, 0), border=(0, 0)):
    return b.resize_by(x, scale, offset, border, mode)


def depthwise(b, x, multiplier=1, **window):
    channels = x.shape[3]
    return b.depthwise_conv2d(
        x, b.w(1, 1, channels, multiplier, t=x.dtype), [0] * channels * multiplier, **window
    )


def conv(b, x, **window):
    return b.conv2d(x, b.w(2, 1, 1, x.shape[3], t="i8"), [0, 0], **window)


def loop(b, steps, body=lambda x: x):
    start = [b.constant([0], "i32"), i32(b, 1)]
    return b.while_loop(
        lambda i, x: b.greater(x if steps is None else steps, i), lambda i, x: (i + 1, body(x)), start
    )[1]


def branch(b, then):
    return b.cond_if(b.x(1, t="i1"), then, b.abs, [i32(b, 2)])


def both(x, *makers):
    return [make(x) for make in makers]


def without_data(b):
    """`b.blank` is for the function's own block."""
    constant = b.identity(b.constant([77], "i32"))
    stored = constant.value.owner.operands[0]
    stored.owner.attributes["values"] = b._ir.Attribute.parse(
        f"dense_resource<missing> : {stored.type}", stored.context
    )
    return constant


def custom(b):
    return lambda x: b.custom("mine", [x], [(x.shape, x.dtype)])[0]


CASES = {
    "unroll-counted-loop": [
        stays(
            lambda b: loop(
                b,
                2,
                lambda x: b.cast(b.reshape(b.rfft2d(b.cast(b.reshape(x, (1, 1, 1)), "f32"))[1], [1]), "i32"),
            ),
            "a region does more than compute",
        ),
        fires(lambda b: loop(b, 2, lambda x: b.reshape(b.tile(x, [1]), [1])), "tile reshape tile reshape"),
        fires(lambda b: loop(b, 2, lambda x: b.constant([5], "i32")), ""),
        fires(lambda b: loop(b, 2, b.abs), "abs abs"),
        fires(lambda b: loop(b, 0, b.abs), ""),
        stays(lambda b: loop(b, None), "the number of steps depends on the inputs"),
        stays(lambda b: loop(b, 10**9), "it would take too many ops"),
        stays(lambda b: loop(b, 2, custom(b)), "a region does more than compute"),
        stays(lambda b: loop(b, 2, lambda x: x + without_data(b)), "a region does more than compute"),
    ],
    "both-branches": [
        fires(lambda b: branch(b, lambda x: b.intdiv(x, 3)), "intdiv abs select"),
        stays(
            lambda b: branch(b, lambda x: b.intdiv(3, x)), "a branch may be undefined where it is not taken"
        ),
        stays(lambda b: branch(b, custom(b)), "a region does more than compute"),
    ],
    "tables-of-bytes": [
        fires(lambda b: b.bitwise_and(b.table(i8(b, 4), np.arange(256) % 7), 6), "table"),
        fires(
            lambda b: b.bitwise_not(
                b.table(b.reverse(b.table(i8(b, 4), np.arange(256) % 7), 0), np.arange(256) % 5)
            ),
            "table reverse table",
        ),
        stays(lambda b: b.logical_left_shift(b.cast(i8(b, 4), "i64"), 40)),
        fires(lambda b: b.arithmetic_right_shift(i8(b, 4), 1), "table"),
        fires(lambda b: b.intdiv(b.cast(i8(b, 4), "i32"), 2), "table cast"),
        fires(lambda b: b.table(b.cast(i8(b, 4), "i16"), np.arange(513) - 256), "table cast"),
        stays(lambda b: b.arithmetic_right_shift(b.cast(i8(b, 4), "i32"), 1)),
        stays(lambda b: b.bitwise_and(i8(b, 4), b.w(4, t="i8"))),
        stays(lambda b: b.bitwise_not(i16(b, 4))),
        stays(lambda b: b.greater(b.cast(i8(b, 4), "i32"), 1)),
        stays(lambda b: b.cast(b.logical_not(b.x(4, t="i1")), "i8")),
        stays(lambda b: b.intdiv(b.cast(i8(b, 4), "i32") + b.minimum(b.maximum(i32(b, 4), 0), 1), 3)),
    ],
    "select-by-bounds": [
        stays(lambda b: b.select(b.w(4, t="i1"), b.x(4, t="i64"), 0)),
        fires(lambda b: b.select(b.w(4, t="i1"), 5, i32(b, 4)), "minimum maximum"),
        stays(lambda b: b.select(b.w(4, t="i1"), b.x(4), 0.0)),
        stays(lambda b: b.select(b.x(4, t="i1"), i8(b, 4), 0)),
    ],
    "booleans-as-numbers": [
        fires(lambda b: b.select(b.constant([True], "i1"), i32(b, 1), i32(b, 2)), "tile"),
        fires(lambda b: b.cast(b.greater(b.cast(i8(b, 2), "i32"), 200), "i8"), ""),
        fires(lambda b: b.select(b.constant([True], "i1"), i32(b, 2), i32(b, 2)), ""),
        fires(lambda b: b.select(b.greater(b.cast(i8(b, 2), "i32"), 200), i32(b, 2), i32(b, 2)), ""),
        fires(
            lambda b: b.cast(b.reshape(b.cast(i32(b, 4), "i1"), (2, 2)), "i8"),
            "maximum minimum mul cast reshape",
        ),
        fires(
            lambda b: b.cast(b.reduce_any(b.cast(i32(b, 4), "i1"), 0), "i8"),
            "maximum minimum mul cast reduce_max",
        ),
        stays(lambda b: b.cast(b.greater(b.x(4, t="i64"), 0), "i8"), "more than 32 bits"),
        fires(lambda b: b.cast(b.greater(b.cast(i8(b, 4), "i32"), 0), "i32"), "cast maximum minimum"),
        stays(lambda b: b.cast(b.x(4, t="i1"), "i8"), "a boolean comes from an argument or a region"),
        stays(lambda b: b.cast(b.greater(b.x(4), 0.0), "i8"), "what is compared is no plain integer"),
        stays(lambda b: b.select(b.greater(i32(b, 4), 0), b.x(4), 0.0)),
        stays(lambda b: b.cast(i8(b, 4), "i32")),
    ],
    "bitwise-by-tables": [
        fires(lambda b: b.bitwise_not(i32(b, 4)), "sub"),
        stays(lambda b: b.foreign(ops.BitwiseNot, [x := b.x(4, t="i1")], x)),
    ],
    "shift-by-rounding": [
        fires(lambda b: b.arithmetic_right_shift(i16(b, 2), [1, 3]), "cast sub arithmetic_right_shift cast"),
        fires(lambda b: b.arithmetic_right_shift(i16(b, 2), 3), "cast sub arithmetic_right_shift cast"),
        fires(
            lambda b: b.logical_left_shift(b.table(i8(b, 2), np.arange(256) % 7), 3),
            "table cast logical_left_shift cast",
        ),
        stays(
            lambda b: b.logical_right_shift(i8(b, 2), b.table(i8(b, 2), np.arange(256) % 2 + 8)),
            "out of range",
        ),
        fires(
            lambda b: b.arithmetic_right_shift(i8(b, 2), 1, round=True), "cast arithmetic_right_shift cast"
        ),
        stays(lambda b: b.logical_right_shift(i8(b, 2), [1, 8]), "an operand is out of range"),
        stays(lambda b: b.logical_right_shift(i8(b, 2), -1), "an operand is out of range"),
        stays(lambda b: b.logical_left_shift(i32(b, 4), 3)),
        stays(lambda b: b.arithmetic_right_shift(i32(b, 4), 3, round=True)),
        stays(lambda b: b.foreign(ops.LogicalRightShift, [x := b.x(4, t="ui8"), x], x)),
    ],
    "wrap-before-cast": [
        stays(lambda b: b.cast(b.cast(i8(b, 4), "i32"), "i8")),
        stays(lambda b: b.cast(b.x(4), "i8")),
        stays(lambda b: b.cast(i32(b, 4), "f16")),
    ],
    "long-division": [
        stays(lambda b: b.intdiv(i32(b, 2), [0, 1]), "an operand is out of range"),
        stays(lambda b: b.foreign(ops.IntDiv, [x := b.x(4, t="i64"), x], x)),
    ],
    "mul-by-digits": [stays(lambda b: b.mul(i32(b, 4), i32(b, 4), shift=31))],
    "matmul-by-bytes": [
        stays(lambda b: b.marked(short(b, b.matmul(i16(b, 1, 2, 2), i16(b, 1, 2, 2))), "output_unsigned")),
        stays(lambda b: rescale(b, b.matmul(i8(b, 1, 2, 2), i8(b, 1, 2, 2)))),
        stays(lambda b: rescale(b, i32(b, 4))),
        stays(
            lambda b: short(b, b.matmul(i16(b, 1, 2, 2), i16(b, 1, 2, 2)), [31, 30], [1, 2]),
            "the rescale is for each channel, or not exact",
        ),
        stays(
            lambda b: rescale(
                b,
                b.matmul(i16(b, 1, 2, 2), i16(b, 1, 2, 2)),
                "i16",
                31,
                9,
                scale32=False,
                rounding="inexact_round",
            ),
            "or not exact",
        ),
        stays(
            lambda b: short(b, b.matmul(i16(b, 1, 2, 2), i16(b, 1, 2, 2)), 15),
            "a sum might not fit in 32 bits",
        ),
        stays(
            lambda b: short(b, b.matmul(i16(b, 1, 1, 16385), i16(b, 1, 16385, 1)), 40), "a sum might not fit"
        ),
    ],
    "extreme-before-widening": [
        stays(
            lambda b: b.reduce_max(b.marked(wide(b, i8(b, 2)), "input_unsigned"), 0), "may not keep the order"
        ),
        stays(lambda b: b.reduce_max(b.marked(b.cast(i8(b, 2), "i32"), "input_unsigned"), 0)),
        stays(
            lambda b: b.reduce_max(wide(b, i8(b, 2), shift=[30, 31], multiplier=[1, 2]), 0),
            "the rescale may not keep the order of the numbers",
        ),
        stays(lambda b: b.reduce_max(wide(b, i8(b, 2), shift=8, multiplier=3), 0), "may not keep the order"),
        stays(lambda b: b.reduce_max(wide(b, i32(b, 2)), 0)),
        stays(lambda b: b.reduce_max(b.cast(i16(b, 2), "i8"), 0)),
        stays(lambda b: b.reduce_max(i32(b, 2), 0)),
    ],
    "wide-extreme-by-halves": [
        stays(lambda b: b.quantised(b.reduce_max(b.quantised(i32(b, 2)), 0))),
        fires(lambda b: b.reduce_max(b.mul(i8(b, 4), i8(b, 4)), 0), "mul cast reduce_max cast"),
        stays(lambda b: b.reduce_max(i16(b, 2), 0)),
    ],
    "argmax-of-rows": [
        stays(lambda b: b.argmax(i8(b, 1, 2, 2, 2), 3)),
        stays(lambda b: b.argmax(i8(b, 2, 2, 2, 2), 2)),
        stays(lambda b: b.argmax(b.x(2, 2, 2, 2), 3)),
    ],
    "argmax-by-maxima": [
        fires(
            lambda b: b.argmax(i8(b, 16385), 0),
            "reduce_max cast cast sub maximum mul sub reduce_max sub reshape",
        ),
        stays(lambda b: b.argmax(b.x(2, 2), 1)),
    ],
    "gather-as-slices": [
        fires(lambda b: b.gather(i8(b, 1, 4, 2), indices(b, [3] * 65)), "slice concat concat"),
        fires(
            lambda b: b.gather(i8(b, 1, 8, 2), indices(b, [0, 0, 0, 0, 4, 4, 4, 4])),
            "reshape slice concat reshape",
        ),
        fires(
            lambda b: b.gather(i8(b, 1, 9, 1), indices(b, [1, 0, 3, 2, 5, 4])),
            "slice slice slice slice slice slice concat",
        ),
        fires(lambda b: b.gather(i8(b, 2, 4, 2), indices(b, [1, 2], [1, 2])), "slice"),
        fires(lambda b: b.gather(i8(b, 1, 40, 2), indices(b, range(0, 40, 2))), "reshape slice reshape"),
        stays(lambda b: b.gather(i8(b, 1, 4, 2), indices(b, [4])), "an index is out of range"),
        stays(lambda b: b.gather(i8(b, 1, 4, 2), indices(b, [-1])), "an index is out of range"),
        stays(lambda b: b.gather(i8(b, 1, 4, 2), indices(b, [3] * 1025)), "more than 1024 copies"),
        stays(lambda b: b.gather(i8(b, 1, 4, 2), i32(b, 1, 2))),
    ],
    "gather-as-product": [
        fires(
            lambda b: b.gather(b.w(1, 2, 2, t="i8"), i32(b, 1, 3)),
            "reshape sub mul sub cast reshape conv2d rescale reshape",
        ),
        stays(lambda b: b.gather(i8(b, 1, 1025, 2), i32(b, 1, 1024)), "there would be too many marks"),
        stays(lambda b: b.gather(b.x(1, 4, 2), i32(b, 1, 2))),
    ],
    "scatter-as-gather": [
        stays(
            lambda b: b.scatter(i8(b, 1, 4, 2), indices(b, [4]), i8(b, 1, 1, 2)), "an index is out of range"
        ),
        stays(
            lambda b: b.scatter(i8(b, 1, 4, 2), indices(b, [-1]), i8(b, 1, 1, 2)), "an index is out of range"
        ),
        stays(lambda b: b.scatter(i8(b, 1, 1025, 1), i32(b, 1, 1024), i8(b, 1, 1024, 1)), "too many marks"),
    ],
    "transpose-in-parts": [stays(lambda b: b.transpose(i8(b, 2, 65536), (1, 0)))],
    "nearest-as-copies": [
        fires(lambda b: resize(b, i8(b, 1, 2, 2, 1), "nearest", (4, 2, 4, 2)), "resize slice slice"),
        fires(
            lambda b: resize(b, i8(b, 1, 3, 1, 1), "nearest", (5, 2, 4, 2)), "slice slice slice slice concat"
        ),
        stays(lambda b: b.typed(resize(b, i8(b, 1, 2, 2, 1), "nearest", (3, 1, 3, 1)), "1x4x4x1xi32")),
        fires(lambda b: resize(b, i8(b, 1, 9, 9, 1), "nearest", (2, 1, 2, 1)), "resize slice slice"),
        fires(
            lambda b: resize(b, i8(b, 2, 2, 2, 1), "nearest", (4, 2, 4, 2), (-1, -1), (1, 1)),
            "reshape resize reshape",
        ),
        stays(lambda b: resize(b, i8(b, 1, 2, 2, 1), "nearest", (4, 2, 4, 2), (-1, -1), (1, 1))),
        stays(lambda b: resize(b, i8(b, 1, 2, 2, 1), "bilinear", (3, 1, 3, 1))),
        stays(lambda b: resize(b, b.x(1, 2, 2, 1), "nearest", (3, 1, 3, 1))),
    ],
    "bilinear-as-convolution": [
        stays(lambda b: resize(b, i8(b, 1, 2, 2, 1), "bilinear", (9, 1, 2, 1)), "the ratio is not simple"),
        stays(lambda b: resize(b, i8(b, 1, 5, 2, 1), "bilinear", (1, 4, 2, 1)), "the ratio is not simple"),
        stays(
            lambda b: resize(b, i8(b, 1, 2, 2, 1), "bilinear", (32, 16, 16, 8)),
            "a weight would not fit in a byte",
        ),
        stays(lambda b: resize(b, i8(b, 1, 2, 2, 1), "nearest", (3, 1, 3, 1))),
        stays(lambda b: resize(b, b.x(1, 2, 2, 1), "bilinear", (3, 1, 3, 1))),
    ],
    "bilinear-as-products": [
        fires(
            lambda b: short(b, resize(b, i16(b, 1, 1, 1, 1), "bilinear", (256, 256, 256, 256))),
            "cast mul mul rescale",
        ),
        stays(lambda b: resize(b, i16(b, 1, 2, 2, 1), "bilinear", (3, 1, 3, 1)), "the sums need 48 bits"),
        stays(
            lambda b: short(b, resize(b, i16(b, 1, 2, 2, 1), "bilinear", (257, 257, 256, 256))),
            "the sums need 48 bits",
        ),
        stays(lambda b: resize(b, i8(b, 1, 2, 2, 1), "nearest", (3, 1, 3, 1))),
        stays(lambda b: resize(b, b.x(1, 2, 2, 1), "bilinear", (3, 1, 3, 1))),
    ],
    "frames-as-channels": [
        stays(lambda b: rescale(b, i32(b, 2))),
        fires(
            lambda b: b.conv3d(i8(b, 1, 2, 1, 1, 2), i8(b, 3, 2, 1, 1, 2), [0] * 3),
            "reshape slice slice concat transpose reshape conv2d reshape",
        ),
        fires(
            lambda b: both(
                b.conv3d(i8(b, 1, 1, 1, 1, 2), b.w(3, 1, 1, 1, 2, t="i8"), [0] * 3),
                b.abs,
                lambda x: rescale(b, x),
            ),
            "reshape conv2d reshape abs rescale",
        ),
        stays(lambda b: b.conv3d(b.x(1, 2, 1, 1, 2), b.w(3, 2, 1, 1, 2), [0] * 3)),
    ],
    "stride-by-dropping": [
        fires(
            lambda b: both(depthwise(b, i8(b, 1, 5, 1, 2), stride=(4, 1)), lambda x: rescale(b, x), b.abs),
            "depthwise_conv2d slice slice concat rescale abs",
        ),
        stays(lambda b: rescale(b, b.abs(i32(b, 2)))),
        fires(lambda b: conv(b, i8(b, 1, 5, 1, 2), stride=(4, 1)), "conv2d slice slice concat"),
        stays(
            lambda b: rescale(b, conv(b, i8(b, 1, 5, 1, 2), stride=(4, 1))), "stride-as-patches wastes less"
        ),
        stays(lambda b: depthwise(b, i8(b, 1, 4, 1, 2), stride=(3, 1))),
        stays(lambda b: depthwise(b, b.x(1, 5, 1, 2), stride=(4, 1))),
    ],
    "convolution-as-products": [
        fires(
            lambda b: b.conv2d(i8(b, 1, 2, 2, 2), b.w(2, 1, 1, 2, t="i8"), i32(b, 2)), "conv2d reshape add"
        ),
        stays(lambda b: b.conv2d(i8(b, 1, 129, 1, 1), i8(b, 1, 129, 1, 1), [0]), "the kernel is too large"),
        stays(lambda b: b.conv2d(i16(b, 1, 2, 2, 1), i8(b, 1, 1, 1, 1), [0])),
        stays(lambda b: conv(b, i8(b, 1, 2, 2, 2))),
    ],
    "transposed-by-spreading": [
        fires(
            lambda b: rescale(b, b.transpose_conv2d(i8(b, 1, 2, 2, 1), b.w(1, 2, 2, 1, t="i8"), i32(b, 1))),
            "conv2d rescale",
        ),
        stays(
            lambda b: rescale(b, b.transpose_conv2d(i8(b, 1, 2, 2, 1), b.w(1, 2, 2, 1, t="i8"), [0])),
            "transposed-as-convolutions wastes less",
        ),
        stays(lambda b: b.transpose_conv2d(b.x(1, 2, 2, 1), b.x(1, 2, 2, 1), [0])),
    ],
    "copy-after-rescale": [
        fires(lambda b: rescale(b, short(b, conv(b, i16(b, 1, 1, 1, 2)))), "conv2d rescale clamp rescale"),
        stays(lambda b: rescale(b, rescale(b, conv(b, i8(b, 1, 1, 1, 2))))),
        stays(lambda b: wide(b, i8(b, 2), shift=20) + wide(b, i8(b, 2), shift=20)),
        stays(lambda b: wide(b, i8(b, 2), shift=20) + i32(b, 2)),
    ],
    "merge-axes": [
        fires(lambda b: i32(b, 1, 2, 1, 1, 2) + i32(b, 2, 2, 1, 2, 1), "reshape reshape add reshape"),
        stays(lambda b: i32(b, 1, 2, 1, 2, 1) + i32(b, 2, 1, 2, 1, 2), "too few axes go alike"),
        stays(lambda b: i32(b, 2, 2, 2, 2, 2) + i32(b, 2, 2, 2, 2, 2)),
        stays(lambda b: i32(b, 2, 2, 2, 2) + 1),
        stays(lambda b: b.x(2, 2, 2, 2, 2) + 1),
    ],
    "pool-by-regions": [
        fires(
            lambda b: b.max_pool2d(i8(b, 1, 7, 1, 1), (4, 1), pad=(1, 0, 0, 0)),
            "slice max_pool2d slice max_pool2d concat",
        ),
        stays(
            lambda b: b.avg_pool2d(i8(b, 1, 33, 33, 1), 33, stride=1, pad=16), "there would be too many pools"
        ),
        stays(lambda b: b.avg_pool2d(i8(b, 1, 4, 4, 1), 2)),
        stays(lambda b: b.avg_pool2d(b.x(1, 4, 4, 1), 2, pad=1)),
    ],
    "copy-before-joining": [
        fires(lambda b: b.concat([rescale(b, i32(b, 2), "i16"), i16(b, 2)], 0), "rescale clamp concat"),
        fires(lambda b: b.pad(wide(b, i8(b, 2)), [1, 1], 0), "rescale maximum pad"),
        fires(lambda b: b.pad(b.reduce_max(i8(b, 2), 0), [1, 1], 0), "reduce_max table pad"),
        fires(
            lambda b: both(conv(b, i8(b, 1, 1, 1, 2)), b.abs, lambda x: b.pad(rescale(b, x), 1, 0)),
            "conv2d abs rescale table pad",
        ),
        stays(lambda b: b.pad(rescale(b, depthwise(b, i8(b, 1, 1, 1, 2))), 1, 0)),
        stays(lambda b: b.pad(rescale(b, i16(b, 2)), [1, 1], 0)),
        stays(lambda b: b.pad(b.reduce_max(b.x(2), 0), [1, 1], 0)),
    ],
    "copy-before-reading": [
        fires(lambda b: wide(b, b.max_pool2d(i8(b, 1, 8, 4, 1), 4)), "max_pool2d table rescale"),
        fires(
            lambda b: rescale(b, b.concat([i8(b, 1), i8(b, 1)], 0), "i8", [30, 31], [1, 2]),
            "concat table rescale",
        ),
        fires(lambda b: b.matmul(i8(b, 1, 2, 2), cut(b, i8(b, 1, 2, 3))), "slice table matmul"),
        stays(lambda b: wide(b, b.max_pool2d(i8(b, 1, 6, 3, 1), 3))),
        stays(lambda b: rescale(b, cut(b, i16(b, 3)))),
        stays(lambda b: b.reduce_max(b.concat([i8(b, 1), i8(b, 1)], 0), 0)),
        stays(lambda b: b.reduce_max(cut(b, b.x(3)), 0)),
        stays(lambda b: b.conv2d(i8(b, 1, 1, 1, 2), cut(b, i8(b, 1, 1, 1, 3)), [0])),
    ],
    "copy-before-activation": [
        fires(
            lambda b: b.clamp(rescale(b, depthwise(b, i8(b, 1, 1, 1, 2), 2)), 0),
            "depthwise_conv2d rescale rescale rescale maximum rescale clamp",
        ),
        stays(lambda b: b.clamp(b.transpose(b.x(2, 3), (1, 0)), 0)),
        stays(lambda b: b.clamp(i8(b, 2), 0)),
    ],
    "copy-after-minimum": [
        fires(lambda b: b.reshape(b.reduce_min(i16(b, 2, 3), 1), (2,)), "reduce_min clamp reshape"),
        stays(lambda b: b.reshape(b.reduce_min(i32(b, 2, 3), 1), (2,))),
        stays(lambda b: b.reduce_min(i8(b, 2, 3), 1)),
    ],
    "out-pad-into-kernel": [
        stays(
            lambda b: b.transpose_conv2d(
                i8(b, 1, 2, 2, 1), b.w(1, 2, 2, 1, t="i8"), [0], out_pad=(0, -1, 0, 0)
            )
        ),
        stays(lambda b: b.transpose_conv2d(b.x(1, 2, 2, 1), b.w(1, 2, 2, 1), [0], out_pad=1)),
    ],
}
