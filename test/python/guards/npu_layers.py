"""The NPU rules on convolutions."""

from guards import fires, stays
from guards.npu_parts import ONE, depthwise, i8, layer, of_unknown_scale, scaled, with_result


def shuffled(b, x):
    return b.reshape(b.transpose(b.reshape(x, (*x.shape[:3], 2, -1)), (0, 1, 2, 4, 3)), x.shape)


def doubled(b, x, times):
    for _ in range(times):
        x = b.slice(b.concat([x, x], 3), (0, 0, 0, 0), x.shape)
    return x


def planes(b, x, perms):
    return b.transpose(b.reshape(x, (3, 2, -1)), perms)


def linear(b, outputs=4):
    return layer(b, i8(b, 1, 1, 3, 1), outputs)


def wide_linear(b):
    return scaled(b, b.conv2d(i8(b, 1, 1, 3, 1), b.w(4, 1, 1, 1, t="i8")), "i32")


def groups(b, count=2, channels=2):
    x = i8(b, 1, 1, 1, count * channels + 1)
    return [layer(b, b.slice(x, (0, 0, 0, n * channels), (1, 1, 1, channels))) for n in range(count)]


def steps(b, product=None, shift=38, x=None):
    x, weight = i8(b, 1, 2, 1, 2) if x is None else x, b.w(2, 1, 1, 2, t="i8")
    product = product or (lambda step: b.conv2d(step, weight))
    return [scaled(b, product(step), "i8", shift=shift) for step in b.split(x, 2, 1)]


def matrix_steps(b, weight):
    return steps(b, lambda step: b.matmul(step, weight), x=i8(b, weight.shape[0], 2, 2))


def steps_and_whole(b, is_sum_first):
    """The layer is also applied to the whole tensor, but too late for the steps to use."""
    x, weight = i8(b, 1, 2, 1, 2), b.w(2, 1, 1, 2, t="i8")
    sums = b.conv2d(x, weight) if is_sum_first else None
    results = steps(b, lambda step: b.conv2d(step, weight), x=x)
    return [*results, scaled(b, sums if is_sum_first else b.conv2d(x, weight), "i8", shift=38)]


def one_step(b, other):
    """A layer on a slice, and the same weights in some other use."""
    x, weight = i8(b, 1, 2, 2, 2), b.w(2, 1, 1, 2, t="i8")
    first, second = b.split(x, 2, 1)
    return [scaled(b, b.conv2d(first, weight), "i8", shift=38), other(x, second, weight), x]


def second_operand(b):
    weight = b.w(1, 2, 2, t="i8")
    other = b.matmul(i8(b, 1, 2, 2), weight)
    return [other, scaled(b, b.matmul(b.slice(weight, (0, 0, 0), (1, 1, 2)), weight), "i8", shift=38)]


def multiplied_step(b):
    """A MUL has operands like those of a MATMUL, and no attributes either."""
    weight, (first, second) = b.w(1, 2, 2, t="i8"), b.split(i8(b, 1, 4, 2), 2, 1)
    return [scaled(b, b.matmul(first, weight), "i8", shift=38), b.mul(second, weight)]


def steps_of_two_types(b):
    weight, parts = b.w(2, 1, 1, 2, t="i8"), b.split(i8(b, 1, 2, 1, 2), 2, 1)
    return [scaled(b, b.conv2d(part, weight), t, shift=38) for part, t in zip(parts, ("i8", "i16"))]


def first_row(b, x):
    return b.slice(x, (0, 0, 0, 0), (1, 1, 1, 2))


def int16_step_after_the_whole(b):
    x, weight = b.x(1, 2, 1, 2, t="i16"), b.w(2, 1, 1, 2, t="i8")
    pairs = (x, 22), (first_row(b, x), 23)
    return [scaled(b, b.conv2d(y, weight), "i16", 1 << 14, shift, scale32=False) for y, shift in pairs]


def quantised_steps(b):
    weight, parts = b.w(2, 1, 1, 2, t="i8"), b.split(i8(b, 1, 2, 1, 2), 2, 1)
    results = [scaled(b, b.conv2d(part, weight), "i8", shift=38) for part in parts]
    for part in parts:
        b.typed(part, "1x1x1x2x!quant.uniform<i8:f32, 0.5>")
    return results


CASES = {
    "halve-channels": [
        stays(lambda b: layer(b, i8(b, 1, 1, 2, 17))),
    ],
    "slice-into-weights": [
        stays(lambda b: first_row(b, i8(b, 1, 1, 1, 4))),
    ],
    "read-channels-in-place": [
        stays(lambda b: layer(b, b.transpose(i8(b, 1, 1, 3, 2), (0, 1, 3, 2))), "pixels are moved"),
        stays(lambda b: layer(b, shuffled(b, b.concat([i8(b, 1, 1, 1, 4), i8(b, 1, 1, 2, 4)], 2)))),
        stays(lambda b: with_result(depthwise(b, shuffled(b, i8(b, 1, 1, 2, 4))), lambda x: layer(b, x))),
        fires(lambda b: layer(b, shuffled(b, doubled(b, i8(b, 1, 1, 2, 4), 30))), "conv2d rescale"),
        stays(lambda b: layer(b, b.transpose(i8(b, 1, 1, 1, 4), (0, 1, 3, 2))), "pixels are moved"),
        stays(
            lambda b: layer(b, b.slice(shuffled(b, i8(b, 1, 1, 3, 4)), (0, 0, 0, 0), (1, 1, 2, 4))), "moved"
        ),
        stays(lambda b: layer(b, b.transpose(b.reshape(i8(b), (1, 1, 1, 1))))),
        stays(lambda b: layer(b, shuffled(b, i8(b, 1, 2048, 2048, 4))), "too large to trace"),
    ],
    "convolution-for-each-head": [
        stays(lambda b: planes(b, i8(b, 1, 1, 3, 4), (1, 0, 2))),
        fires(
            lambda b: planes(b, linear(b), (1, 2, 0)),
            "conv2d rescale conv2d rescale concat reshape transpose",
        ),
        fires(
            lambda b: b.reshape(planes(b, linear(b), (1, 2, 0)), (1, 2, 2, 3)),
            "conv2d rescale conv2d rescale concat reshape transpose reshape",
        ),
        fires(
            lambda b: b.slice(planes(b, linear(b), (1, 0, 2)), (1, 0, 0), (1, 3, 2)), "conv2d rescale reshape"
        ),
        stays(lambda b: b.transpose(b.reshape(linear(b), (1, 3, 4)), (0, 2, 1))),
        fires(
            lambda b: b.transpose(b.reshape(linear(b, 2), (3, 2))),
            "conv2d rescale conv2d rescale concat reshape",
        ),
        stays(lambda b: planes(b, wide_linear(b), (1, 0, 2))),
        stays(lambda b: planes(b, b.concat([linear(b, 2), linear(b, 2)], 3), (1, 0, 2))),
    ],
    "merge-groups": [
        stays(lambda b: b.concat([*groups(b), i8(b, 1, 1, 1, 2)], 3)),
        stays(lambda b: b.concat(groups(b, 1), 3)),
        stays(lambda b: b.concat(groups(b, 2, 17), 3)),
        stays(lambda b: [b.concat(parts := groups(b), 3), parts[0]]),
        stays(lambda b: b.concat([layer(b, i8(b, 1, 1, 1, 2)) for _ in "ab"], 3)),
    ],
    "concat-by-depthwise": [
        stays(lambda b: b.concat([b.x(1, 2, 2, 2, t="i32")] * 2)),
        stays(lambda b: b.concat([b.x(1, 2, 2, 2, t="i32")] * 2, 3)),
        stays(lambda b: b.concat([i8(b, 1, 2, 2)] * 2, 2)),
        stays(lambda b: b.concat([i8(b, 1, 2, 2, 2)] * 2, 0)),
        stays(lambda b: b.concat([b.w(1, 2, 2, 2, t="i8")] * 2, 3)),
        fires(
            lambda b: b.concat([i8(b, 1, 2, 2, 2), b.reshape(i8(b, 8), (1, 2, 2, 2))], 3),
            "reshape depthwise_conv2d rescale depthwise_conv2d rescale concat",
        ),
    ],
    "fold-columns": [
        fires(
            lambda b: layer(b, b.slice(i8(b, 1, 1, 2, 6), (0, 0, 0, 0), (1, 1, 2, 3))),
            "slice reshape conv2d rescale reshape",
        ),
        stays(lambda b: layer(b, i8(b, 1, 1, 2, 33))),
        fires(lambda b: layer(b, i8(b, 1, 1, 6, 2)), "pad reshape conv2d rescale reshape reshape slice"),
        fires(
            lambda b: layer(b, b.slice(i8(b, 1, 2, 2, 17), (0, 1, 0, 0), (1, 1, 2, 17)), 9),
            "slice reshape conv2d rescale reshape",
        ),
    ],
    "pointwise-in-one-row": [
        stays(lambda b: layer(b, i8(b, 1, 3, 3, 2), kernel=(2, 2))),
        stays(lambda b: layer(b, i8(b, 1, 3, 4, 2))),
        fires(lambda b: layer(b, i8(b, 2, 1, 4, 2)), "reshape conv2d rescale reshape"),
    ],
    "stride-as-patches": [
        fires(
            lambda b: layer(b, i8(b, 1, 130, 2, 1), kernel=(65, 1), stride=(65, 1)),
            "reshape transpose reshape transpose reshape conv2d rescale",
        ),
    ],
    "transpose-into-kernel": [
        stays(lambda b: layer(b, i8(b, 1, 1, 3, 2))),
        stays(lambda b: layer(b, b.transpose(i8(b, 1, 2, 3, 2), (0, 1, 3, 2)))),
        fires(
            lambda b: layer(b, b.reshape(b.transpose(i8(b, 2, 1, 2, 3), (3, 0, 1, 2)), (1, 1, 3, 4))),
            "reshape conv2d rescale",
        ),
        stays(lambda b: layer(b, b.reshape(b.transpose(i8(b, 2, 3)), (1, 1, 3, 2)), kernel=(1, 2))),
    ],
    "all-steps-at-once": [
        stays(multiplied_step),
        fires(steps_of_two_types, "reshape conv2d rescale reshape slice rescale reshape slice"),
        stays(int16_step_after_the_whole, "scaled differently"),
        stays(quantised_steps),
        stays(lambda b: scaled(b, b.abs(b.x(2, t="i32")), "i8")),
        fires(lambda b: steps(b, shift=32), "reshape conv2d rescale reshape slice reshape slice"),
        fires(lambda b: steps_and_whole(b, True), "conv2d rescale slice slice rescale"),
        fires(
            lambda b: steps_and_whole(b, False),
            "reshape conv2d rescale reshape slice reshape slice conv2d rescale",
        ),
        fires(lambda b: matrix_steps(b, b.w(1, 2, 2, t="i8")), "matmul rescale slice slice"),
        stays(lambda b: matrix_steps(b, b.w(2, 2, 2, t="i8"))),
        stays(lambda b: matrix_steps(b, i8(b, 1, 2, 2))),
        stays(lambda b: [of_unknown_scale(b, step) for step in steps(b)]),
        stays(lambda b: scaled(b, b.x(2, t="i32"), "i8", ONE, 38)),
        stays(lambda b: one_step(b, lambda x, step, weight: b.conv2d(b.clamp(x, 0), weight))),
        stays(lambda b: one_step(b, lambda x, step, weight: b.conv2d(step, weight, pad=1))),
        stays(lambda b: one_step(b, lambda x, step, weight: b.conv2d(step, i8(b, 2, 1, 1, 2)))),
        stays(lambda b: one_step(b, lambda x, step, weight: b.conv2d(step, b.tile(weight, (1, 1, 1, 1))))),
        stays(lambda b: one_step(b, lambda x, step, weight: b.conv2d(step, b.clamp(i8(b, 2, 1, 1, 2))))),
        stays(second_operand),
    ],
}
