from guards import fires, stays


def image(b, t="f32"):
    return b.x(1, 3, 3, 2, t=t)


def resized(b, x, scale=(1, 1, 1, 1), mode="nearest"):
    return b.resize_by(x, scale, [0, 0], [0, 0], mode)


CASES = {
    "idle-copy": [stays(lambda b: b.cast(b.x(3), "f16"))],
    "idle-view": [
        stays(lambda b: b.reshape(b.x(2, 3), [3, 2])),
        fires(lambda b: b.reshape(b.x(None, 3), [-1, 3]), ""),
    ],
    "idle-movement": [
        stays(lambda b: b.concat([b.x(None), b.x(None)])),
        stays(lambda b: b.slice(b.x(3), [0], [2])),
        stays(lambda b: b.typed(b.slice(b.x(None), [0], [2]), "?xf32"), "a part of an unknown size"),
        fires(lambda b: b.concat([b.x(3)]), ""),
    ],
    "idle-clamp": [fires(lambda b: b.clamp(b.x(3, t="i8"), nan_mode="ignore"), "")],
    "idle-reduction": [
        fires(lambda b: b.reduce_sum(b.x(1, 3, t="i32"), 0), ""),
        fires(lambda b: b.typed(b.reduce_max(b.typed(b.x(1), "f32"), 0), "f32"), "", runs=False),
    ],
    "idle-pool": [
        stays(lambda b: b.max_pool2d(image(b), 2, stride=1)),
        stays(lambda b: b.avg_pool2d(image(b), 1)),
        fires(lambda b: b.avg_pool2d(image(b, "i16"), 1), ""),
        stays(
            lambda b: b.rewired(
                b.rewired(b.avg_pool2d(image(b, "i8"), 1), 1, b.x(1, t="i8")), 2, b.x(1, t="i8")
            ),
            "it changes the zero point",
        ),
    ],
    "sum-of-one": [stays(lambda b: b.avg_pool2d(image(b, "i8"), 1))],
    "idle-resize": [
        stays(lambda b: resized(b, image(b), mode="bilinear")),
        stays(lambda b: resized(b, b.x(1, None, None, 2), (2, 1, 2, 1))),
    ],
    "idle-interpolation": [stays(lambda b: resized(b, image(b, "i8")))],
}
