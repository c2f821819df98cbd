"""The NPU rules on transposes, slices and reductions."""

from guards import fires, stays
from guards.npu_parts import i8, offsets, scaled, with_result

FAR = "moves long dimensions"


def transposed(shape, perms):
    return lambda b: b.transpose(i8(b, *shape), perms)


def row(b, x):
    return b.slice(x, (0, 1, 0), (1, 1, x.shape[2]))


def product(b, a, dtype="i8"):
    sums = b.matmul(a, b.x(1, a.shape[2], 2, t=a.dtype))
    return b.rescale_by(sums, dtype, 1 << 14, 14, scale32=False)


def group(b, wide):
    return row(b, scaled(b, wide, "i8", shift=33))


def widened(b, *shape):
    return scaled(b, i8(b, *shape), "i32")


def binary(b, op, first, second, dtype="i8"):
    return group(b, op(*(scaled(b, b.x(1, 3, 2, t=dtype), "i32", shift=shift) for shift in (first, second))))


def total(b, *shape, dtype="i8"):
    return b.reduce_sum(scaled(b, b.x(*shape, t=dtype), "i32"), 1)


CASES = {
    "reverse-as-columns": [stays(lambda b: b.reverse(b.x(2, 3), 1))],
    "transpose-as-convolutions": [
        stays(lambda b: b.transpose(b.x(17, 4))),
        stays(lambda b: b.transpose(b.w(17, 4, t="i8"))),
        stays(transposed((1, 4), (1, 0))),
        fires(
            transposed((2, 4, 5, 16), (2, 1, 3, 0)),
            "reshape conv2d rescale conv2d rescale conv2d rescale conv2d rescale concat reshape transpose reshape",
        ),
        stays(transposed((2, 33, 33), (0, 2, 1)), FAR),
        fires(transposed((3, 3, 2, 8), (2, 0, 3, 1)), "reshape conv2d rescale reshape"),
        fires(transposed((5, 3, 16), (0, 2, 1)), "reshape conv2d rescale reshape"),
        fires(transposed((5, 4, 8), (0, 2, 1)), "reshape conv2d rescale reshape"),
        fires(transposed((5, 4, 2, 4), (0, 2, 1, 3)), "reshape conv2d rescale conv2d rescale concat reshape"),
        fires(
            transposed((16, 16, 2, 2), (2, 0, 3, 1)), "reshape conv2d rescale conv2d rescale concat reshape"
        ),
        fires(
            transposed((17, 4), (1, 0)),
            "reshape conv2d rescale conv2d rescale conv2d rescale conv2d rescale concat reshape",
        ),
        fires(
            transposed((4, 16, 2, 5), (0, 3, 2, 1)),
            "reshape conv2d rescale conv2d rescale conv2d rescale conv2d rescale conv2d rescale conv2d rescale conv2d rescale conv2d rescale conv2d rescale conv2d rescale concat reshape",
        ),
    ],
    "transpose-in-swaps": [
        stays(lambda b: b.transpose(b.x(2, 3, 4))),
        stays(lambda b: b.transpose(b.w(2, 3, 4, t="i8"))),
        stays(transposed((1, 1, 2, 3), (0, 1, 3, 2))),
        fires(transposed((2, 1, 3), (2, 1, 0)), "reshape transpose reshape"),
        fires(
            transposed((2, 2, 2, 2, 2, 2), (5, 4, 3, 2, 1, 0)),
            "reshape transpose reshape transpose reshape transpose reshape transpose reshape transpose reshape",
        ),
    ],
    "slice-first": [
        stays(lambda b: b.slice(b.clamp(i8(b, 2, 2), 0), (0, 0), (1, 1))),
        fires(
            lambda b: row(b, product(b, b.transpose(i8(b, 1, 2, 3), (0, 2, 1)))),
            "slice transpose table matmul rescale",
        ),
        fires(lambda b: row(b, product(b, b.clamp(i8(b, 1, 3, 2), 0))), "slice clamp matmul rescale"),
        fires(lambda b: row(b, product(b, b.x(1, 3, 2, t="i16"), "i16")), "slice matmul rescale"),
        fires(lambda b: b.slice(product(b, i8(b, 1, 3, 2)), (0, 0, 1), (1, 3, 1)), "slice matmul rescale"),
        fires(
            lambda b: group(b, b.add(b.matmul(i8(b, 1, 3, 2), i8(b, 1, 2, 2)), offsets(b, 1, 3, 2))),
            "slice table matmul slice add rescale",
        ),
        fires(lambda b: binary(b, b.mul, 30, 30), "slice rescale slice rescale mul rescale"),
        fires(lambda b: binary(b, b.add, 13, 11), "slice rescale slice rescale add rescale"),
        fires(lambda b: binary(b, b.add, 16, 17, "i16"), "slice rescale slice rescale add rescale"),
        fires(
            lambda b: group(b, b.abs(scaled(b, b.clamp(i8(b, 1, 3, 2), 0), "i32"))),
            "slice clamp rescale abs rescale",
        ),
        fires(
            lambda b: row(b, b.clamp(b.reduce_max(b.transpose(i8(b, 1, 2, 3), (0, 2, 1)), 2), 0)),
            "transpose reduce_max slice clamp",
        ),
        fires(lambda b: row(b, scaled(b, i8(b, 1, 3, 2), "i8", shift=31)), "slice rescale"),
        stays(lambda b: binary(b, b.add, 11, 11)),
        stays(lambda b: binary(b, b.add, 12, 13)),
        stays(lambda b: binary(b, b.maximum, 11, 13)),
        stays(lambda b: group(b, b.abs(widened(b, 1, 3, 2)))),
        stays(lambda b: group(b, b.abs(b.add(widened(b, 1, 3, 2), widened(b, 1, 3, 2))))),
        stays(lambda b: group(b, b.add(widened(b, 1, 3, 2), offsets(b, 1, 3, 2)))),
        stays(lambda b: row(b, b.abs(offsets(b, 1, 3, 2)))),
        stays(lambda b: row(b, b.cast(b.abs(b.cast(i8(b, 1, 3, 2), "f32")), "i8"))),
        stays(lambda b: group(b, b.x(1, 3, 2, t="i32"))),
        stays(lambda b: group(b, b.reverse(b.x(1, 3, 2, t="i32"), 1))),
        stays(lambda b: with_result(b.mul(i8(b, 1, 3, 2), i8(b, 1, 3, 2)), lambda wide: group(b, wide))),
    ],
    "sum-as-convolution": [
        fires(lambda b: total(b, 1, 64, 2), "reshape depthwise_conv2d rescale reshape"),
        fires(
            lambda b: total(b, 1, 66, 2),
            "reshape depthwise_conv2d rescale reshape depthwise_conv2d rescale reshape",
        ),
        fires(
            lambda b: total(b, 1, 67, 2),
            "reshape pad reshape depthwise_conv2d rescale reshape depthwise_conv2d rescale reshape",
        ),
        fires(lambda b: total(b, 1, 66, 2, dtype="i16"), "reshape depthwise_conv2d rescale reshape"),
        fires(
            lambda b: with_result(total(b, 1, 3, 2), lambda x: b.reduce_sum(x, 2)),
            "reshape depthwise_conv2d rescale reshape reduce_sum",
        ),
        stays(lambda b: total(b, 1, 3, 2, dtype="i32")),
        stays(lambda b: b.reduce_sum(b.x(2, 3, t="i32"), 1)),
    ],
    "average-as-convolution": [
        fires(
            lambda b: b.avg_pool2d(i8(b, 1, 66, 1, 2), (66, 1)),
            "reshape depthwise_conv2d rescale reshape depthwise_conv2d rescale rescale",
        ),
        stays(lambda b: b.avg_pool2d(b.x(1, 2, 2, 2), 2)),
        stays(lambda b: b.rewired(b.avg_pool2d(i8(b, 1, 2, 2, 2), 2), 1, i8(b, 1))),
    ],
    "extreme-by-halves": [
        stays(lambda b: b.reduce_max(b.x(2, 3), 1)),
        stays(lambda b: b.reduce_max(i8(b, 2, 1), 1)),
    ],
    "pool-rows-then-columns": [
        stays(lambda b: b.max_pool2d(b.x(1, 5, 5, 1), 4, stride=1)),
        stays(lambda b: b.max_pool2d(i8(b, 1, 8, 8, 1), 4)),
    ],
}
