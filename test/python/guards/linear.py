from guards import fires, stays

TWICE, CHANNELS = "would be computed twice", "not of the layer's channels"
IN_TURN, UNFIT = "does not repeat each matrix in turn", "does not fit the narrow type"


def layer(b, t="f32", columns=4):
    return b.x(1, 3, 2, t=t) @ b.w(1, 2, columns, t=t)


def half(b, x):
    return b.slice(x, [0] * x.ndim, [*[-1] * (x.ndim - 1), 2])


def with_tile(b, x, multiples, shape):
    return b.x(shape[0], 3, shape[1]) @ b.reshape(b.tile(x, multiples), shape)


def widened(b, *shape, t="f16", to="f32"):
    return b.cast(b.x(*shape, t=t), to)


CASES = {
    "split-fused-layer": [
        stays(lambda b: b.slice(b.x(1, None, 2) @ b.w(1, 2, 4), [0, 1, 0], [1, -1, 2])),
        stays(lambda b: b.slice(b.reshape(b.reshape(layer(b), [3, 2, 2]), [3, 4]), [0, 0], [3, 3]), CHANNELS),
        stays(lambda b: half(b, b.x(1, 3, 2) @ b.x(1, 2, 4))),
        stays(lambda b: half(b, layer(b, "i8"))),
        stays(lambda b: half(b, layer(b) + b.x(1, 3, 4))),
        stays(lambda b: half(b, b.maximum(layer(b), 0))),
        stays(lambda b: half(b, layer(b, columns=1) + b.w(4))),
        stays(lambda b: b.slice(layer(b), [0, 0, 0], [1, 2, 2])),
        stays(lambda b: b.slice(b.x(1, None, 2) @ b.w(1, 2, 4), [0, 1, 0], [1, -1, 4])),
        fires(lambda b: half(b, layer(b) * 2), "matmul mul"),
        stays(lambda b: [half(b, (y := layer(b)) + 1), y], "has another use"),
        stays(lambda b: [half(b, y := layer(b)), y], TWICE),
        stays(lambda b: [half(b, y := layer(b)), b.slice(y, [0, 2, 0], [1, 1, 4])], TWICE),
        stays(lambda b: b.split(layer(b, columns=17), 17, 2), TWICE),
        stays(lambda b: half(b, b.x(1, 3, 2) @ b.pinned(b.w(1, 2, 4))), "no constant of this op alone"),
        stays(lambda b: half(b, b.reshape(layer(b), [1, 12])), CHANNELS),
        stays(lambda b: half(b, b.reshape(b.x(1, None, 2) @ b.w(1, 2, 3), [-1, 4])), CHANNELS),
    ],
    "repeats-as-rows": [
        stays(lambda b: with_tile(b, b.x(2, 2, 2), [1, 1, 1], [2, 2, 2])),
        stays(
            lambda b: with_tile(b, b.pinned(b.x(1, 2, 2)), [2, 1, 1], [2, 2, 2]), "speaks of its dimensions"
        ),
        stays(
            lambda b: b.x(2, 3, 2) @ b.with_numbers(b.tile(b.x(1, 2, 2), [2, 1, 1]), 1, [-1, 1, 1]),
            "not known",
        ),
        stays(lambda b: with_tile(b, b.x(1, 2, 2, 2), [2, 1, 1, 1], [4, 2, 2]), IN_TURN),
    ],
    "narrow-matmul": [
        stays(lambda b: widened(b, 1, 3, 2, t="i8") @ widened(b, 1, 2, 3, t="i8")),
        stays(lambda b: widened(b, 1, 3, 2, t="bf16", to="f16") @ widened(b, 1, 2, 3, t="bf16", to="f16")),
        stays(lambda b: widened(b, 1, 3, 2) @ widened(b, 1, 2, 3, t="bf16"), UNFIT),
        stays(lambda b: b.x(1, 3, 2) @ widened(b, 1, 2, 3), UNFIT),
        stays(lambda b: [widened(b, 1, 3, 2) @ (w := b.constant([[[1.0], [2.0]]], "f32")), w], UNFIT),
    ],
}
