import math

from guards import fires, stays

SIDES = [0, 0, 1, 0, 1, 0, 0, 0]


def conv(b, padding=SIDES, fill=0):
    return b.conv2d(b.pad(b.x(1, 3, 3, 2), padding, fill), b.w(2, 2, 2, 2 + sum(padding[6:])))


def pool(b, x, fill, padding=SIDES, **options):
    return b.max_pool2d(b.pad(x, padding, fill), 2, stride=1, **options)


def image(b, t="f32"):
    return b.x(1, 3, 3, 2, t=t)


def padded_with_input(b):
    return b.rewired(b.pad(image(b), SIDES), 2, b.x(1))


CASES = {
    "pad-into-convolution": [
        stays(lambda b: conv(b, [1, 0, 1, 0, 0, 0, 0, 0]), "the batch or the channels"),
        stays(lambda b: conv(b, [0, 0, 1, 0, 0, 0, 0, 1]), "the batch or the channels"),
        stays(lambda b: b.conv2d(padded_with_input(b), b.w(2, 2, 2, 2)), "not the zero point"),
        stays(lambda b: b.rewired(conv(b), 3, b.x(1)), "not the zero point"),
        stays(lambda b: b.conv2d(image(b), b.pad(b.x(2, 1, 1, 2), SIDES))),
    ],
    "pad-into-max-pool": [
        stays(lambda b: pool(b, b.clamp(image(b), 0), 0), "a zero of the other sign"),
        stays(lambda b: pool(b, b.clamp(image(b), 0), -0.0), "a zero of the other sign"),
        fires(lambda b: pool(b, b.clamp(image(b, "i8"), 0), 0), "clamp max_pool2d"),
        fires(lambda b: pool(b, b.clamp(image(b), 1), 1), "clamp max_pool2d"),
        fires(lambda b: pool(b, image(b, "i8"), -128, nan_mode="ignore"), "max_pool2d"),
        stays(lambda b: pool(b, image(b, "i8"), -127), "may be the largest"),
        stays(lambda b: pool(b, image(b), -(2.0**31)), "may be the largest"),
        stays(lambda b: b.max_pool2d(padded_with_input(b), 2), "may be the largest"),
        stays(lambda b: pool(b, image(b), -math.inf, [0, 0, 1, 0, 0, 0, 1, 0]), "the batch or the channels"),
        stays(lambda b: pool(b, image(b), math.nan), "may be the largest"),
    ],
    "zeros-into-max-pool": [
        stays(lambda b: pool(b, image(b), 0)),
        stays(lambda b: pool(b, b.clamp(image(b), 0), 1)),
    ],
    "lowest-into-max-pool": [
        stays(lambda b: pool(b, image(b, "i8"), -128)),
        stays(lambda b: pool(b, image(b, "f16"), -65504, nan_mode="ignore"), "would win over NaN"),
    ],
}
