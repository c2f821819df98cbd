from guards import fires, stays


def hungry(b, x):
    return b.reduce_max(b.tile(x, (8, 1)), 0)


def after_abs(b, join):
    x = b.x(1, 4, t="i32")
    return join(b.abs(x), hungry(b, x))


def shared(b):
    x = b.x(1, 4, t="i32")
    small, wide = b.abs(x), b.tile(x, (8, 1))
    return b.sub(small, b.reduce_max(wide, 0)), wide


def widened(b):
    """The wide tensors of a fused group take no memory."""
    x = b.x(1, 4, t="i8")
    small, wide = b.clamp(x, 0, 9), b.rescale_by(x, "i32", 1 << 30, 30)
    return b.concat([small, b.rescale_by(b.abs(wide), "i8", 1 << 30, 30)], 0)


def hungry_on_the_left(b, join):
    x = b.x(1, 4, t="i32")
    return join(hungry(b, x), b.abs(x))


CASES = {
    "hungriest-branch-first": [
        fires(lambda b: after_abs(b, lambda *both: b.concat(both, 1)), "tile reduce_max abs concat"),
        fires(lambda b: hungry_on_the_left(b, b.mul), "tile reduce_max abs mul"),
        stays(lambda b: hungry_on_the_left(b, b.sub), "runs first already"),
        stays(lambda b: hungry_on_the_left(b, lambda *both: b.concat(both, 1)), "runs first already"),
        stays(lambda b: b.add(hungry(b, b.x(1, 4, t="i32")), b.abs(b.w(1, 4, t="i32")))),
        stays(lambda b: b.add(hungry(b, b.x(1, 4, t="i32")), b.x(1, 4, t="i32"))),
        stays(shared),
        stays(widened),
    ]
}
