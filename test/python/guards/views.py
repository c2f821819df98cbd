import functools

from guards import fires, stays

PINNED, CHANNELS = "speaks of its dimensions", "a rescale would lose its channels"


def flat(b, t="f32"):
    return b.reshape(b.x(2, 3, 4, t=t), [6, 4])


def by_channel(b, x):
    count = x.shape[-1]
    return b.rescale_by(x, "i8", [2**30] * count, [29 + number % 3 for number in range(count)])


CASES = {
    "transpose-of-transpose": [stays(lambda b: b.transpose(b.pinned(b.transpose(b.x(2, 3)))), PINNED)],
    "transpose-as-reshape": [
        stays(lambda b: b.transpose(b.pinned(b.x(1, 3))), PINNED),
        fires(lambda b: b.transpose(b.x(1, None)), "reshape"),
    ],
    "reshapes-together": [
        stays(lambda b: b.reshape(b.abs(b.x(6, 4)), -1)),
        stays(lambda b: [b.reshape(y := b.abs(flat(b)), -1), y]),
        stays(lambda b: b.reshape(flat(b) + b.x(6, 4), -1)),
        stays(lambda b: b.reshape(b.reshape(b.x(4), [1, 4]) + b.w(6, 4), -1)),
        stays(lambda b: b.reshape(functools.reduce(lambda x, _: b.abs(x), range(17), flat(b)), -1)),
        stays(lambda b: b.reshape(b.abs(b.pinned(flat(b))), -1), PINNED),
        fires(lambda b: b.reshape(b.w(6, 4) - flat(b), [2, 12]), "reshape reshape sub"),
        stays(lambda b: b.reshape(b.reshape(b.x(None), [-1, 4]) + b.w(1, 4), -1), "would not broadcast"),
        fires(lambda b: b.reshape(by_channel(b, flat(b, "i8")), [3, 2, 4]), "reshape reshape rescale"),
        stays(lambda b: b.reshape(by_channel(b, flat(b, "i8")), [6, 4, 1]), CHANNELS),
        stays(lambda b: b.reshape(by_channel(b, b.reshape(b.x(None, t="i8"), [-1, 4])), -1), CHANNELS),
        stays(lambda b: b.reshape(by_channel(b, b.reshape(b.x(12, t="i8"), [2, 6])), [3, 2, 2]), CHANNELS),
    ],
    "view-into-constants": [
        stays(lambda b: b.transpose(b.abs(b.x(2, 3)))),
        stays(lambda b: b.transpose(b.x(2, 3) + b.x(2, 3))),
        fires(lambda b: b.transpose(b.w(1, 3) + b.w(2, 3)), "transpose add"),
        fires(lambda b: [b.reshape(b.abs(one := b.w(1, 1)), [1]), one], "reshape abs"),
    ],
}
