from guards import fires, stays

LITTLE = "too little would be saved"


def layer(b, rows=8):
    return b.x(1, rows, 2) @ b.w(1, 2, 8)


def first(b, x, axis=1):
    return b.slice(x, [0] * x.ndim, [1 if own == axis else size for own, size in enumerate(x.shape)])


def conv(b, kernel=1, **options):
    return b.conv2d(b.x(1, 8, 8, 2), b.w(8, kernel, 1, 2), **options)


def weighted(b, scale):
    return [first(b, layer(b) * scale), scale]


CASES = {
    "slice-before-product": [
        stays(lambda b: b.slice(layer(b), [0, 0, 0], [1, 8, 8])),
        stays(lambda b: [first(b, (z := b.abs(y := layer(b))) * z), y]),
        stays(lambda b: first(b, conv(b, pad=(0, 0, 1, 1)))),
        fires(lambda b: first(b, conv(b)), "slice conv2d"),
        stays(lambda b: first(b, b.pinned(b.x(1, 8, 2)) @ b.w(1, 2, 8))),
        fires(
            lambda b: first(b, b.cast(b.quantised(b.x(1, 8, 2, t="i8")), "f32") @ b.w(1, 2, 8)),
            "cast slice matmul",
            runs=False,
        ),
        stays(lambda b: b.slice(layer(b), [0, 0, 0], [1, 1, 1])),
        stays(lambda b: [first(b, y := layer(b)), y]),
        stays(lambda b: first(b, (y := layer(b)) + b.transpose(y, [0, 2, 1]))),
        stays(lambda b: first(b, b.concat([layer(b), layer(b)], 1))),
        fires(lambda b: first(b, b.concat([layer(b), layer(b)], 2)), "slice matmul slice matmul concat"),
        fires(lambda b: first(b, layer(b) + b.x(1, 1, 8)), "slice matmul add"),
        fires(lambda b: first(b, b.abs(layer(b)), 2), "slice matmul abs"),
        fires(lambda b: first(b, b.reshape(layer(b), [1, 8, 2, 4])), "slice matmul reshape"),
        stays(lambda b: first(b, conv(b, pad=1))),
        stays(lambda b: first(b, conv(b, stride=(1, 7)))),
        stays(lambda b: first(b, conv(b, 2))),
        stays(lambda b: first(b, conv(b), 3)),
        stays(lambda b: first(b, b.abs(b.pinned(layer(b))))),
        stays(lambda b: first(b, b.cast(b.quantised(b.cast(layer(b), "i8")), "f32"))),
        stays(lambda b: first(b, b.x(1, 2, 64) @ b.w(1, 64, 1) + b.x(1, 2, 1)), LITTLE),
        stays(lambda b: first(b, b.reshape(b.x(1, 2, 4) @ b.w(1, 4, 2), [1, 2, 2, 1])), LITTLE),
        fires(lambda b: first(b, b.x(1, 1, 64) @ b.w(1, 64, 2), 2), "slice matmul"),
        fires(lambda b: weighted(b, b.w(1, 8, 1)), "slice matmul slice mul"),
    ],
}
