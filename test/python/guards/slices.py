import functools

from guards import fires, stays


def behind_concats(b, count):
    x = b.x(1)
    return b.slice(functools.reduce(lambda joined, _: b.concat([joined, x]), range(count), b.x(1)), [0], [1])


def padded(b, x, fill=0):
    return b.pad(x, [(1, 1)], fill)


def shared(first, use):
    return [use(first), first]


def halves(b, x, second):
    return b.concat([b.slice(x, [0], [1]), b.slice(x, [1], [second])])


CASES = {
    "slice-of-concat": [
        fires(lambda b: behind_concats(b, 210), ""),
        stays(lambda b: b.slice(b.concat([b.x(2), b.x(None)]), [1], [2]), "has an unknown size"),
        fires(lambda b: b.slice(b.concat([b.x(2), b.x(None)]), [1], [1]), "slice"),
        stays(lambda b: b.slice(b.concat([b.x(2), b.x(None)]), [1], [-1]), "a size is not known"),
        stays(
            lambda b: shared(b.concat([b.x(2), b.x(2), b.x(2)]), lambda x: b.slice(x, [1], [2])),
            "still needed",
        ),
    ],
    "slice-of-pad": [
        stays(lambda b: shared(padded(b, b.x(2)), lambda x: b.slice(x, [0], [3])), "still needed"),
        stays(lambda b: b.slice(padded(b, b.x(None)), [0], [3]), "a size is not known"),
        stays(
            lambda b: b.slice(b.with_numbers(padded(b, b.x(None)), 1, [-1, 1]), [0], [3]), "amount of padding"
        ),
    ],
    "concat-of-concats": [
        fires(
            lambda b: shared(b.concat([b.x(1)] * 64), lambda x: b.concat([x, b.concat([b.x(1), b.x(1)])])),
            "concat concat",
        ),
        stays(lambda b: b.concat([b.concat([b.x(2, 1), b.x(2, 1)], 1), b.x(2, 2)])),
        stays(
            lambda b: shared(b.concat([b.x(2), b.x(2)]), lambda x: b.concat([x, b.x(1)])), "has another use"
        ),
        fires(
            lambda b: shared(b.concat([b.x(1), b.x(1)]), lambda x: b.concat([x, b.concat([b.x(1), b.x(1)])])),
            "concat concat",
        ),
        fires(
            lambda b: shared(b.concat([b.concat([b.x(1), b.x(1)]), b.x(1)]), lambda x: b.concat([x, b.x(1)])),
            "concat concat",
        ),
    ],
    "concat-of-slices": [
        stays(lambda b: halves(b, b.x(None), -1)),
        stays(lambda b: b.concat([b.slice(x := b.x(4), [0], [2]), b.abs(x)])),
    ],
    "pad-of-pad": [
        stays(lambda b: [fill := b.pad(b.x(1), 0), b.rewired(padded(b, b.x(2)), 2, fill)][1]),
        stays(lambda b: shared(padded(b, b.x(2)), lambda x: padded(b, x)), "has another use"),
        stays(
            lambda b: b.rewired(padded(b, b.rewired(padded(b, b.x(2)), 2, b.x(1))), 2, b.x(1)), "may differ"
        ),
    ],
}
