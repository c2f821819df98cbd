import functools

from guards import fires, stays

WEIGHTS, OPERANDS = "no constant of this op alone", "no plain constants"


def shuffled(b, x=None, shape=(1, 2, 2, 6), t="f32"):
    x = b.x(1, 2, 2, 6, t=t) if x is None else x
    return b.reshape(b.transpose(b.reshape(x, [*x.shape[:3], 2, -1]), [0, 1, 2, 4, 3]), shape)


def conv(b, x, weight=None):
    return b.conv2d(x, b.w(2, 1, 1, x.shape[-1] or 6, t=x.dtype) if weight is None else weight)


def unknown_channels(b):
    split = b.reshape(b.x(1, 2, 2, None), [1, 2, 2, 2, -1])
    return b.reshape(b.transpose(split, [0, 1, 2, 4, 3]), [1, 2, 2, -1])


def unknown_rows(b):
    split = b.reshape(b.x(1, None, 2, 6), [1, -1, 2, 2, 3])
    return b.reshape(b.transpose(split, [0, 4, 2, 3, 1]), [1, -1, 2, 6])


CASES = {
    "shuffle-into-weights": [
        stays(
            lambda b: conv(
                b, b.reshape(b.transpose(b.reshape(b.x(1, 1, 1, None), [-1, 2, 3]), [0, 2, 1]), [1, 1, 1, -1])
            )
        ),
        stays(
            lambda b: conv(b, b.typed(shuffled(b, b.typed(b.x(1, 2, 2, 6), "?x?x2x6xf32")), "?x?x2x6xf32"))
        ),
        stays(lambda b: conv(b, b.x(1, 2, 2, 6))),
        stays(lambda b: conv(b, shuffled(b) + b.x(1, 2, 2, 6))),
        stays(lambda b: conv(b, shuffled(b) + b.w(2, 2, 2, 6))),
        stays(lambda b: conv(b, shuffled(b, shape=[1, 4, 1, 6]))),
        stays(lambda b: conv(b, b.pinned(shuffled(b, b.pinned(b.x(1, 2, 2, 6)))))),
        stays(lambda b: conv(b, unknown_channels(b))),
        stays(lambda b: conv(b, unknown_rows(b))),
        stays(lambda b: conv(b, functools.reduce(lambda x, _: b.abs(x), range(17), shuffled(b)))),
        fires(lambda b: conv(b, b.max_pool2d(shuffled(b), 2) * 2), "max_pool2d mul conv2d"),
        fires(lambda b: conv(b, b.rescale_by(shuffled(b, t="i8"), "i8", 2**30, 29)), "rescale conv2d"),
        stays(lambda b: conv(b, shuffled(b) + b.pinned(b.w(1, 1, 1, 6))), OPERANDS),
        stays(lambda b: conv(b, shuffled(b), b.pinned(b.w(2, 1, 1, 6))), WEIGHTS),
        stays(lambda b: [conv(b, shuffled(b), weight := b.w(2, 1, 1, 6)), weight], WEIGHTS),
    ],
}
