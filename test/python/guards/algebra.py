from guards import fires, stays
from tosa_ir import ops

LOSES, NO_CAST = "the first cast may change a value", "TOSA has no such cast"


def casts(b, first, second, third):
    return b.cast(b.cast(b.x(4, t=first), second), third)


def after_idle_cast(b, t):
    return b.cast(b.foreign(ops.Cast, [x := b.x(4, t=t)], x), "f32")


def three_tensors(b):
    x = b.x(4, t="i8")
    return [x, middle := b.cast(x, "i32"), b.cast(middle, "i16")]


def with_one(change, number):
    """Two casts of integers, one of whose three tensors is changed."""
    return lambda b: [change(b, (tensors := three_tensors(b))[number]), tensors[2]][1]


def unsigned(b, tensor):
    return b.marked(tensor, "input_unsigned")


def integers(b):
    return b.x(3, t="i32")


CASES = {
    "add-zero": [
        stays(lambda b: 0 - b.x(3)),
        stays(lambda b: b.x(3) + 1),
        stays(lambda b: b.add(b.w(3), 0)),
        stays(lambda b: b.quantised(b.quantised(integers(b)) + b.quantised(b.constant([0], "i32")))),
    ],
    "times-one": [
        stays(lambda b: b.x(3) * b.x(3)),
        stays(lambda b: b.rewired(integers(b) * 1, 2, b.x(1, t="i8"))),
    ],
    "constant-decides": [stays(lambda b: integers(b) * integers(b)), stays(lambda b: integers(b) * 2)],
    "idle-logic": [stays(lambda b: b.logical_and(b.x(3, t="i1"), b.x(3, t="i1")))],
    "compared-with-itself": [stays(lambda b: b.equal(integers(b), integers(b)))],
    "idle-select": [
        stays(lambda b: b.select(b.x(3, t="i1"), b.x(3), b.x(3))),
        fires(lambda b: b.select(b.x(3, t="i1"), b.constant([2.0], "f32"), b.constant([2.0] * 3, "f32")), ""),
        fires(lambda b: b.select(b.x(1, t="i1"), x := b.x(None), x), ""),
    ],
    "select-on-not": [stays(lambda b: b.select(c := b.x(3, t="i1"), b.logical_not(c), b.x(3, t="i1")))],
    "cast-of-cast": [
        fires(lambda b: after_idle_cast(b, "i8"), "cast"),
        fires(lambda b: after_idle_cast(b, "f16"), "cast"),
        stays(lambda b: casts(b, "i8", "i1", "i8"), LOSES),
        stays(lambda b: casts(b, "f16", "i32", "f16"), LOSES),
        stays(lambda b: casts(b, "i16", "f16", "i16"), LOSES),
        stays(lambda b: casts(b, "f16", "bf16", "f32"), LOSES),
        stays(lambda b: casts(b, "bf16", "f16", "f32"), LOSES),
        fires(lambda b: casts(b, "i8", "bf16", "i8"), ""),
        fires(lambda b: casts(b, "bf16", "f32", "bf16"), ""),
        fires(lambda b: casts(b, "i16", "i32", "i8"), "cast"),
        fires(lambda b: casts(b, "i16", "f32", "f16"), "cast"),
        fires(lambda b: casts(b, "f16", "f32", "i8"), "cast"),
        fires(lambda b: casts(b, "i8", "i64", "f64"), "cast"),
        fires(lambda b: casts(b, "i1", "i8", "f64"), "cast"),
        stays(with_one(lambda b, tensor: b.typed(tensor, "4xui32"), 1), LOSES),
        stays(with_one(unsigned, 1), "as unsigned"),
        stays(with_one(unsigned, 2), "as unsigned"),
        *[stays(with_one(lambda b, tensor: b.quantised(tensor), number), LOSES) for number in range(3)],
    ],
    "integer-constants-together": [
        stays(lambda b: b.x(3) + 0.5 + 2),
        stays(lambda b: integers(b) + 1 + integers(b)),
        stays(lambda b: integers(b) + integers(b) + 1),
        stays(lambda b: integers(b) * 2 + 1),
        fires(lambda b: integers(b) + 2 + 3, "add"),
        stays(lambda b: b.x(3, t="i8") * 100 * 3, "narrower or quantised"),
        stays(lambda b: b.quantised(integers(b) * 2 * 3), "narrower or quantised"),
        stays(lambda b: [(first := integers(b) + 2) + 3, first], "has another use"),
        stays(lambda b: integers(b) + b.blank(3, t="i32") + 3, "a constant has no data"),
    ],
}
