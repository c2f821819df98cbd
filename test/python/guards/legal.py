import numpy as np

from guards import fires, stays
from tosa_ir import ops


def like(b, shape, t):
    return b.constant(np.zeros(shape), t)


def rescale(b, source, result):
    """`u32` is an i32 that the rescale takes as unsigned."""
    x, y = b.x(4, t="i" + source[1:]), like(b, 4, "i" + result[1:])
    operands = [x, b.constant([1 << 30]), b.constant([33], "i8"), like(b, 1, x.dtype), like(b, 1, y.dtype)]
    flags = {"input_unsigned": source[0] == "u", "output_unsigned": result[0] == "u", "per_channel": False}
    return b.foreign(ops.Rescale, operands, y, scale32=True, rounding_mode="single_round", **flags)


def at_rank_7(make, left, sizes=(2, 1, 2, 2, 2, 2, 2), t="f32"):
    """`left` are the ops between the two reshapes."""

    def graph(b):
        return b.reshape(make(b, b.reshape(b.x(int(np.prod(sizes)), t=t), sizes)), [-1])

    return fires(graph, f"reshape {left} reshape" if left else "reshape")


def one_channel(b, x):
    y = b.rescale_by(x, "i8", 1 << 30, 31)
    y.value.owner.attributes["per_channel"] = b._ir.BoolAttr.get(True, b._context)
    return y


def cast(b, source, result):
    return b.foreign(ops.Cast, [b.x(4, t=source)], like(b, 4, result))


def resize(b, source, result):
    x = b.x(1, 2, 2, 1, t="i8")
    y = b.resize_by(x, [2, 1, 2, 1], [0, 0], [0, 0], "nearest")
    b.typed(x, f"1x2x2x1x{source}")
    return b.typed(y, f"1x3x3x1x{result}")


def product(b, source, result):
    x, zero = b.x(1, 2, 2, t=source), like(b, 1, source)
    return b.foreign(ops.MatMul, [x, x, zero, zero], like(b, (1, 2, 2), result))


def convolution(b, source, result, sums):
    zero, window = like(b, 1, source), {"pad": [0] * 4, "stride": [1, 1], "dilation": [1, 1]}
    operands = [b.x(1, 1, 1, 2, t=source), b.w(2, 1, 1, 2, t=source), b.w(2, t=result), zero, zero]
    return b.foreign(ops.Conv2d, operands, like(b, (1, 1, 1, 2), result), acc_type=sums, **window)


NO_WAY, NO_TYPE = "TOSA has no way between these types", "TOSA has the op for no type that holds these values"
CASES = {
    "power-as-products": [
        stays(lambda b: b.pow(b.x(2), b.x(2))),
        fires(lambda b: b.pow(b.x(2), 0), ""),
        fires(lambda b: b.pow(b.x(2), 1), ""),
        fires(lambda b: b.pow(b.x(None), 2), "mul"),
        fires(lambda b: b.pow(b.x(1), [2, 2]), "mul tile"),
    ],
    "lower-rank": [
        at_rank_7(lambda b, x: x + b.w(2, 1, 1, 2, 1, 2, 1), "add"),
        at_rank_7(lambda b, x: x + b.w(1, 2, 1, 2, 1, 2, 2), "add", [2] * 7),
        at_rank_7(lambda b, x: x + b.w(2, 1, 2, 1, 2, 1, 2), "add", (2, 2, 2, 2, 2, 1, 2)),
        at_rank_7(lambda b, x: b.rescale_by(x, "i8", [1 << 30, 1 << 29], [30, 31]), "rescale", t="i8"),
        at_rank_7(
            lambda b, x: b.slice(x, [1, 0, 0, 0, 0, 0, 1], [1, 1, 2, 2, 2, 2, 1]), "slice reshape slice"
        ),
        at_rank_7(one_channel, "rescale", [2] * 6 + [1], "i8"),
        at_rank_7(lambda b, x: b.pad(x, [0, 0, 1, 2, *[0] * 10], 5), "pad"),
        at_rank_7(lambda b, x: b.tile(x, [1, 1, 3, 1, 1, 1, 1]), "tile"),
        at_rank_7(lambda b, x: b.transpose(x, [0, 2, 4, 6, 1, 3, 5]), "transpose"),
        at_rank_7(lambda b, x: b.transpose(x, [0, 2, 4, 6, 1, 5, 3]), "transpose reshape transpose", [2] * 7),
        fires(lambda b: b.reshape(b.transpose(b.reshape(b.x(4), [1] * 6 + [4]), range(6, -1, -1)), [4]), ""),
    ],
    "cast-in-steps": [
        stays(lambda b: cast(b, "f32", "f32")),
        stays(lambda b: cast(b, "i48", "i1"), NO_WAY),
        stays(lambda b: cast(b, "i8", "i48"), NO_WAY),
        fires(lambda b: cast(b, "f16", "i1"), "equal logical_not"),
        fires(lambda b: cast(b, "f8E5M2", "i1"), "cast equal logical_not"),
    ],
    "matmul-as-sums": [stays(lambda b: product(b, "i8", "i32"))],
    "rescale-in-steps": [
        stays(lambda b: rescale(b, "u32", "i32"), "only i8 and i16 can stand for unsigned integers"),
        fires(lambda b: rescale(b, "i32", "u8"), "rescale rescale"),
    ],
    "through-wider-type": [
        stays(
            lambda b: b.foreign(ops.Add, [x := b.x(2, t="i1"), x], x),
            "a sum of booleans may wrap or saturate",
        ),
        stays(lambda b: cast(b, "f16", "bf16")),
        stays(lambda b: product(b, "f16", "f64"), NO_TYPE),
        stays(lambda b: resize(b, "i8", "i16"), NO_TYPE),
        stays(
            lambda b: b.foreign(ops.Mul, [x := b.x(2, t="f16"), x, like(b, 1, "i8")], like(b, 2, "i16")),
            NO_TYPE,
        ),
        fires(lambda b: resize(b, "i1", "i1"), "cast resize cast", runs=False),
        fires(
            lambda b: b.select(b.x(2, t="i1"), b.x(2, t="f8E5M2"), b.w(2, t="f8E5M2")),
            "cast cast select cast",
        ),
        fires(lambda b: product(b, "f8E5M2", "bf16"), "cast cast matmul cast"),
        fires(lambda b: convolution(b, "f8E5M2", "f16", "f32"), "cast cast cast conv2d cast", runs=False),
        fires(lambda b: product(b, "f8E5M2", "f32"), "cast cast matmul"),
        fires(lambda b: convolution(b, "f8E5M2", "f32", "f16"), "cast cast conv2d"),
    ],
}
