import math

from guards import fires, stays

OTHER_AXIS, NARROW, USED = "along another axis", "could overflow a narrow type", "has another use"


def parts(b, x, axis=-1, *, top=None, **options):
    """The exponentials of a softmax, and the reciprocal of their sum."""
    exponentials = b.exp(x - (b.reduce_max(x, axis, **options) if top is None else top))
    return exponentials, b.reciprocal(b.reduce_sum(exponentials, axis))


def softmax(b, x, *args, **options):
    return b.mul(*parts(b, x, *args, **options))


def attend(b, weights, columns=2, dtype=None):
    values = b.x(1, weights.shape[-1], columns, t=weights.dtype)
    return b.matmul(weights, values, dtype=dtype)


def guarded(b, condition):
    """A softmax as `masked-softmax` leaves it. `condition` makes its mask from the maximum."""
    top = b.reduce_max(x := b.x(1, 3, 3), -1)
    return attend(b, softmax(b, x, top=b.select(condition(top), 0, top)))


def masked(b, *, mask=lambda x: x, fill=0, product=None, lowest=-math.inf, **options):
    exponentials, scale = parts(b, x := b.x(2, 3), **options)
    every = b.reduce_all(b.equal(mask(x), lowest), 1)
    weights = product(exponentials, scale) if product else exponentials * scale
    return [b.select(every, fill, weights), exponentials, scale]


def cubic(b, x, *, cube=None, inner=0.5, outer=0.5):
    term = (x * x * x if cube is None else cube) * inner
    return [(total := x + term) * outer, term, total]


MASKED = "reduce_max equal select sub exp reduce_sum reciprocal select mul"
CASES = {
    "divide-after-product": [
        stays(lambda b: attend(b, b.tanh(b.x(1, 3, 3)) * b.x(1, 3, 1))),
        stays(lambda b: attend(b, b.exp(b.x(1, 3, 3)) * b.x(1, 3, 1))),
        stays(lambda b: attend(b, softmax(b, b.x(1, 3, 3), top=b.x(1, 3, 1)))),
        stays(lambda b: attend(b, softmax(b, b.x(1, 3, 3), top=b.reduce_max(b.x(1, 3, 3), 2)))),
        stays(lambda b: attend(b, parts(b, b.x(1, 3, 3))[0] * b.x(1, 3, 3))),
        fires(
            lambda b: attend(b, b.mul(*parts(b, b.x(1, 3, 3))[::-1])),
            "reduce_max sub exp reduce_sum reciprocal reshape matmul reshape mul",
        ),
        fires(
            lambda b: guarded(b, lambda top: b.equal(top, -math.inf)),
            "reduce_max equal select sub exp reduce_sum reciprocal reshape matmul reshape mul",
        ),
        stays(lambda b: guarded(b, lambda top: b.equal(top, 1))),
        stays(lambda b: guarded(b, lambda top: b.equal(top, b.x(1, 3, 1)))),
        stays(lambda b: guarded(b, lambda top: b.greater(top, -math.inf))),
        stays(lambda b: [attend(b, weights := softmax(b, b.x(1, 3, 3))), weights], USED),
        stays(lambda b: attend(b, b.cast(softmax(b, b.x(1, 3, 3)), "i8")), "to integers"),
        stays(lambda b: attend(b, b.cast(b.cast(softmax(b, b.x(1, 3, 3)), "f16"), "f32")), "cast twice"),
        stays(lambda b: attend(b, softmax(b, b.x(1, 3, 3), 1)), OTHER_AXIS),
        stays(lambda b: attend(b, b.reshape(softmax(b, b.x(1, 3, 4)), [1, 4, 3])), OTHER_AXIS),
        stays(lambda b: attend(b, softmax(b, b.x(1, 3, None))), OTHER_AXIS),
        stays(lambda b: attend(b, b.cast(softmax(b, b.x(1, 3, 3)), "f16"), dtype="f16"), NARROW),
        stays(lambda b: attend(b, b.cast(softmax(b, b.x(1, 3, 3)), "f8E5M2"), dtype="f32"), NARROW),
        stays(lambda b: attend(b, softmax(b, b.x(1, 3, 3)), 3), "no smaller"),
    ],
    "masked-softmax": [
        fires(lambda b: masked(b, mask=lambda x: b.cast(x, "f64"))[0], MASKED),
        stays(lambda b: masked(b, mask=lambda x: b.cast(x, "f16"))[0], "that of another tensor"),
        stays(lambda b: masked(b, mask=lambda x: b.x(2, 3, t="f64"))[0], "that of another tensor"),
        stays(lambda b: masked(b, lowest=-9)[0]),
        stays(lambda b: masked(b, product=b.add)[0]),
        stays(lambda b: masked(b, product=lambda e, scale: e * b.abs(scale))[0]),
        stays(lambda b: masked(b, product=lambda e, scale: e * b.reciprocal(b.x(2, 1)))[0]),
        stays(lambda b: masked(b, product=lambda e, scale: e * parts(b, b.x(2, 3))[1])[0]),
        stays(lambda b: masked(b, fill=1)[0], "does not become zeros"),
        stays(lambda b: masked(b, fill=-0.0)[0], "does not become zeros"),
        stays(lambda b: b.typed(masked(b)[0], "?x3xf32"), "does not become zeros"),
        stays(lambda b: masked(b, nan_mode="ignore")[0], "the maximum does not tell"),
        stays(lambda b: masked(b)[:2], USED),
        stays(lambda b: masked(b)[::2], USED),
    ],
    "cubic-by-horner": [
        stays(
            lambda b: [
                shift := b.typed(b.typed(b.x(1, t="i32"), "1xi8") + b.typed(b.x(1, t="i32"), "1xi8"), "1xi8"),
                b.rewired(b.x(3) * 2, 2, shift),
            ][1]
        ),
        stays(lambda b: cubic(b, x := b.x(3), cube=b.pow(x, 2))[0]),
        stays(lambda b: cubic(b, x := b.x(3), cube=b.tanh(x))[0]),
        stays(lambda b: cubic(b, x := b.x(3), cube=x * b.x(3) * x)[0]),
        stays(lambda b: b.mul(b.add(b.x(3), 1), b.x(3))),
        stays(lambda b: cubic(b, b.x(3))[:2], USED),
        stays(lambda b: cubic(b, b.x(3))[::2], USED),
        stays(lambda b: cubic(b, b.x(3), inner=[1, 2, 3])[0], "not two moderate numbers"),
        stays(lambda b: cubic(b, b.typed(b.x(3), "?xf32"))[0], "not two moderate numbers"),
    ],
}
