import functools

from guards import fires, stays


def behind_concats(b, count):
    x = b.x(1)
    return b.slice(functools.reduce(lambda joined, _: b.concat([joined, x]), range(count), b.x(1)), [0], [1])


CASES = {
    "slice-of-concat": [
        fires(lambda b: behind_concats(b, 210), ""),
        stays(lambda b: b.slice(b.concat([b.x(2), b.x(None)]), [1], [2]), "has an unknown size"),
        fires(lambda b: b.slice(b.concat([b.x(2), b.x(None)]), [1], [1]), "slice"),
    ],
}
