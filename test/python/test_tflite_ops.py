"""Each TFLite operator that is read gives TFLite Micro's results, on seeded shapes and scales."""

import math
import os

import numpy as np
import pytest

import tosa_ir
from tflite_models import Net, on_micro
from tosa_ir.tflite.model import DTYPES
from tosa_ir.tflite.operators import OPERATORS

SEEDS = range(int(os.environ.get("TFLITE_SEEDS", 4)))
F, I8, U8, I16, I32, B = "FLOAT32", "INT8", "UINT8", "INT16", "INT32", "BOOL"
CASES = []


def case(names, *types):
    """A case builds its op. It may return the inputs, if not every input is valid."""
    return lambda build: (
        CASES.extend((name, type, build) for name in names.split() for type in types) or build
    )


def window(n, x, kernel, dilates=True):
    options = {"padding": n.number(0, 1), "fused_activation_function": n.number(0, 3)}
    sizes = []
    for side, size, taps in zip("hw", x.shape[1:3], kernel):
        stride, dilation = n.number(1, 3), n.number(1, 2) if dilates else 1
        options |= {f"stride_{side}": stride, f"dilation_{side}_factor": dilation}
        sizes.append((size - (taps - 1) * dilation * options["padding"] - 1) // stride + 1)
    return (x.shape[0], *sizes), options


def bias_type(n, type):
    return n.pick("INT64", I32) if type == I16 else I32


@case("CONV_2D DEPTHWISE_CONV_2D", F, I8, I16)
def convolution(n, name, type):
    kernel, groups, depth = n.sizes(2, 1, 3), n.pick(1, 1, 2), n.number(1, 3)
    x, filters = (
        n.input(type, (n.number(1, 2), *n.sizes(2, 5, 9), groups * depth)),
        groups * depth * n.number(1, 2),
    )
    shape, options = window(n, x, kernel)
    if name == "CONV_2D":
        layer = n.layer(x, (filters, *kernel, depth), 0, n.number(0, 3), bias_type(n, type))
    else:
        layer = n.layer(x, (1, *kernel, filters), 3, n.number(0, 3), "INT64" if type == I16 else I32)
        options["depth_multiplier"] = filters // x.shape[3]
    n.op(
        name,
        [x, *layer][: n.pick(3, 3, 2) if name == "CONV_2D" else 3],
        n.tensor(type, (*shape, filters)),
        **options,
    )


@case("TRANSPOSE_CONV", F, I8, I16)
def transposed(n, name, type):
    x, kernel, strides, padding = (
        n.input(type, (1, *n.sizes(3, 2))),
        n.sizes(2, 2, 4),
        n.sizes(2, 1, 2),
        n.number(0, 1),
    )
    shape = (1, *[size * s + (k - s) * padding for size, s, k in zip(x.shape[1:3], strides, kernel)], 3)
    weights, bias = n.layer(x, (3, *kernel, x.shape[3]), 0, True, "INT64" if type == I16 else I32)
    options = {
        "padding": padding,
        "stride_h": strides[0],
        "stride_w": strides[1],
        "fused_activation_function": n.number(0, 1),
    }
    n.op(name, [n.ints(shape), weights, x, bias][: n.number(3, 4)], n.tensor(type, shape), **options)


@case("FULLY_CONNECTED", F, I8, I16)
def fully_connected(n, name, type):
    x, filters = n.input(type, (*n.sizes(2, 2, 9), n.number(1, 30))), n.number(2, 40)
    weights, bias = n.layer(x, (filters, x.shape[2]), 0, n.number(0, 1), bias_type(n, type))
    y = n.tensor(type, (*x.shape[:2], filters))
    n.op(
        name,
        [x, weights, n.pick(bias, bias, None)],
        y,
        fused_activation_function=n.number(0, 3),
        keep_num_dims=True,
    )


@case("BATCH_MATMUL", F, I8, I16)
def batch_matmul(n, name, type):
    (batch, rows, depth, columns), adj_x, adj_y = n.sizes(4, 2, 7), n.number(0, 1), n.number(0, 1)
    a = n.input(type, (batch, *(rows, depth)[:: 1 - 2 * adj_x]))
    b = n.input(type, (n.pick(1, batch), *(depth, columns)[:: 1 - 2 * adj_y]))
    n.op(name, [a, b], n.tensor(type, (batch, rows, columns), gain=12), adj_x=adj_x, adj_y=adj_y)


@case("AVERAGE_POOL_2D MAX_POOL_2D", F, I8, I16)
def pool(n, name, type):
    x, kernel = n.input(type, (1, *n.sizes(3, 4, 9))), n.sizes(2, 1, 4)
    shape, options = window(n, x, kernel, dilates=False)
    n.op(
        name, [x], n.like(x, (*shape, x.shape[3])), filter_height=kernel[0], filter_width=kernel[1], **options
    )


def pair(n, type, alike=False):
    a = n.input(type, (2, *n.sizes(2, 4, 24)))
    shape = n.pick(a.shape, a.shape, a.shape[2:], (2, 1, a.shape[2]))
    return a, n.input(shape, like=a) if alike or not n.number(0, 3) else n.input(type, shape)


@case("ADD SUB MUL", F, I8, I16, I32)
@case("SQUARED_DIFFERENCE", F, I8, I16)
@case("DIV", F, I32)
def arithmetic(n, name, type):
    a, b = pair(n, type)
    y = n.tensor(type, a.shape, gain=2 if name in ("ADD", "SUB") else 12)
    n.op(name, [a, b], y, fused_activation_function=n.number(0, 3) * (type != I32))
    first, second = n.inputs()
    if type == I16 and name == "SQUARED_DIFFERENCE":  # The kernel's square overflows otherwise.
        return [first // 2, second // 2]
    return [first, second // 999 * 2 + 1 if type == I32 else second]


@case("MAXIMUM MINIMUM", F, I8, I16, I32)
def extreme(n, name, type):
    a, b = pair(n, type, alike=True)
    n.op(name, [a, b], n.like(a))


@case("EQUAL NOT_EQUAL GREATER GREATER_EQUAL LESS LESS_EQUAL", F, I8, I32)
@case("LOGICAL_AND LOGICAL_OR", B)
def comparison(n, name, type):
    a, b = pair(n, type)
    n.op(name, [a, b], n.tensor(B, a.shape))
    return [x if type in (I8, B) else x // 2 % 5 for x in n.inputs()]


@case("SELECT_V2", F, I8, I16)
def select(n, name, type):
    a, b = pair(n, type, alike=True)
    n.op(name, [n.input(B, a.shape[1:]), a, b], n.like(a))


@case("PRELU", F, I8, I16)
def prelu(n, name, type):
    x = n.input(type, (1, *n.sizes(3, 4, 9)))
    n.op(
        name,
        [x, n.filled(n.tensor(F if type == F else I8, (1, 1, x.shape[3]), gain=0.1))],
        n.tensor(type, x.shape),
    )


@case("MEAN SUM", F, I8, I16)
@case("REDUCE_MAX REDUCE_MIN", F, I8)
@case("REDUCE_ALL", B)
def reduction(n, name, type):
    x, axes, keeps = (
        n.input(type, n.sizes(4, 2, 7)),
        n.pick([1, 2], [-1], [0, 2], [1], [2, 1, 2]),
        n.number(0, 1),
    )
    shape = np.zeros(x.shape).sum(tuple(set(axes)), keepdims=bool(keeps)).shape
    y = n.like(x, shape) if "REDUCE" in name else n.tensor(type, shape, gain=4 if name == "SUM" else 1)
    n.op(name, [x, n.ints(axes)], y, keep_dims=keeps)


@case("ARG_MAX ARG_MIN", F, I8)
def first_extreme(n, name, type):
    x, axis = n.input(type, n.sizes(3, 2, 30)), n.number(-3, 2)
    n.op(name, [x, n.ints([axis])], n.tensor(I32, np.delete(x.shape, axis)), output_type=2)


def every(tensor):
    """Each number of a narrow type."""
    limits = np.iinfo(DTYPES[tensor.type])
    return np.resize(np.arange(limits.min, limits.max + 1), tensor.shape).astype(limits.dtype)


@case("ABS LEAKY_RELU LOGISTIC RELU RELU6 TANH", F, I8, I16)
@case("ELU HARD_SWISH RSQRT", F, I8)
@case("CEIL COS EXP FLOOR LOG NEG SIN SQRT SQUARE", F)
@case("LOGICAL_NOT", B)
def unary(n, name, type):
    x = n.input(
        type,
        (2, 2**15 if type == I16 else 128),
        gain=n.pick(1, 1.5) if name == "RELU6" else n.pick(0.2, 1, 3),
    )
    if name == "RELU6" and x.scales:  # TFLite Micro wants 6 in range.
        x.scales, x.zero_points = [2 * x.scales[0] + 6 / np.iinfo(DTYPES[type]).max], [min(x.zero_point, 0)]
    y = n.like(x) if name == "RELU6" else n.tensor(type, x.shape)
    if name in ("LOGISTIC", "TANH") and type != F:
        y = n.tensor(
            type, x.shape, *((2**-15, 0) if type == I16 else (2**-7, 0) if name == "TANH" else (2**-8, -128))
        )
        x.scales = n.pick(x.scales, x.scales, [2**-12 if type == I16 else 2**-4])
    n.op(name, [x], y, alpha=n.pick(0.1, 0.3, 1.5, -0.2))
    values = n.values(x) if type in (F, B) else every(x)
    return [
        np.maximum(values, x.zero_point + 0.01 * (type == F)).astype(values.dtype)
        if name in ("RSQRT", "LOG", "SQRT")
        else values
    ]


@case("SOFTMAX", F, I8, I16, "INT8 to INT16", "INT8 of two")
def softmax(n, name, type):
    shape = (400, 2) if "two" in type else (n.number(20, 40), n.pick(1, 3, 10, 77))
    x = n.input(type.split()[0], shape, gain=n.pick(0.1, 1, 5))
    scaling = (
        (I16, 2**-16, -(2**15))
        if "to" in type.split()
        else {F: (F,), I8: (I8, 2**-8, -128), I16: (I16, 2**-15, 0)}[x.type]
    )
    n.op(name, [x], n.tensor(scaling[0], shape, *scaling[1:]), beta=n.pick(1.0, 0.7))


@case(
    "QUANTIZE",
    *[
        f"{a} {b}"
        for a, bs in [
            (F, [I8, I16]),
            (I8, [I8, U8, I16, I32]),
            (U8, [I8]),
            (I16, [I8, I16, I32]),
            (I32, [I8, I16]),
        ]
        for b in bs
    ],
)
@case("DEQUANTIZE", f"{I8} {F}", f"{U8} {F}", f"{I16} {F}")
def quantize(n, name, types):
    x, y = (n.tensor(type, (3, 256), 1e-4 if type == I32 else None) for type in types.split())
    n.graph.inputs = [x]
    n.op(name, [x], y)
    if x.type == F:  # on and beside the ties
        ties = np.float32(np.arange(-128, 128) * (1 if y.type == I8 else 251) + 0.5) * np.float32(y.scales[0])
        return [
            np.stack([np.nextafter(ties, np.float32(-np.inf)), ties, np.nextafter(ties, np.float32(np.inf))])
        ]


@case("CAST", f"{F} {I32}", f"{F} {I8}", f"{I8} {F}", f"{I32} {F}", f"{I32} {I8}", f"{I8} {I16}", f"{B} {F}")
def cast(n, name, types):
    n.op(name, [n.input(types.split()[0], (50,))], n.tensor(types.split()[1], (50,)))


@case("RESIZE_NEAREST_NEIGHBOR", F, I8, I16)
@case("RESIZE_BILINEAR", F, I8)
def resize(n, name, type):
    x, corners = n.input(type, (1, *n.sizes(2, 2, 9), 3)), n.number(0, 1)
    size = n.pick(n.sizes(2, 2, 20), [2 * side for side in x.shape[1:3]])
    options = {"align_corners": corners, "half_pixel_centers": not corners and n.number(0, 1)}
    n.op(name, [x, n.ints(size)], n.like(x, (1, *size, 3)), **options)


@case("RESHAPE SQUEEZE EXPAND_DIMS TRANSPOSE PAD PADV2 MIRROR_PAD SLICE STRIDED_SLICE REVERSE_V2", F, I8)
@case("DEPTH_TO_SPACE SPACE_TO_DEPTH BROADCAST_TO GATHER GATHER_ND", F, I8)
@case("SHAPE", I8)
def movement(n, name, type):
    x = n.input(type, (1, *[2 * size for size in n.sizes(2, 2, 4)], 4))
    zeros, perms, pads, axis = (
        np.zeros(x.shape),
        n.rng.permutation(4),
        [[0, 0], *[n.sizes(2, 0, 3) for _ in range(3)]],
        n.number(1, 3),
    )
    starts, steps = [0, *n.sizes(3, 0, 2)], [1, *[n.pick(1, 2, 3, -1, -2) for _ in range(3)]]
    (_, height, width, _), indices = x.shape, n.rng.integers(0, 4, (3, 2))
    strided = zeros[tuple(slice(start, None, step) for start, step in zip(starts, steps))]
    constants, shape, options = {
        "RESHAPE": ([[-1, 2]], (zeros.size // 2, 2), {}),
        "SQUEEZE": ([], x.shape[1:], {}),
        "EXPAND_DIMS": ([[axis]], np.expand_dims(zeros, axis).shape, {}),
        "TRANSPOSE": ([perms], zeros.transpose(perms).shape, {}),
        "PAD": ([pads], np.pad(zeros, pads).shape, {}),
        "MIRROR_PAD": ([pads], np.pad(zeros, pads).shape, {"mode": n.number(0, 1)}),
        "SLICE": ([starts, [1, 2, -1, 1]], (1, 2, width - starts[2], 1), {}),
        "STRIDED_SLICE": (
            [starts, [1, 0, 0, 0], steps],
            strided.shape[1:],
            {"end_mask": 14, "shrink_axis_mask": 1},
        ),
        "REVERSE_V2": ([[axis]], x.shape, {}),
        "DEPTH_TO_SPACE": ([], (1, 2 * height, 2 * width, 1), {"block_size": 2}),
        "SPACE_TO_DEPTH": ([], (1, height // 2, width // 2, 16), {"block_size": 2}),
        "BROADCAST_TO": ([(3, height, width, 4)], (3, height, width, 4), {}),
        "GATHER": ([indices], zeros.take(indices, axis).shape, {"axis": axis}),
        "GATHER_ND": ([np.pad(indices, [(0, 0), (1, 0)])], (3, 4), {}),
        "SHAPE": ([], (4,), {"out_type": 2}),
    }[name.replace("PADV2", "PAD")]
    operands = [x, *map(n.ints, constants), *[n.filled(n.like(x, [1]))] * (name == "PADV2")]
    n.op(name, operands, n.tensor(I32, shape) if name == "SHAPE" else n.like(x, shape), **options)


@case("CONCATENATION PACK SPLIT SPLIT_V UNPACK", F, I8, I16)
def joining(n, name, type):
    x, axis = n.input(type, (4, 4, 4)), n.number(-3, 2)

    def cut(size):
        return n.like(x, np.zeros(x.shape).take([0] * size if size else 0, axis).shape)

    if name == "CONCATENATION":
        n.op(name, [x, n.input(cut(3).shape, like=x)], cut(7), axis=axis)
    elif name == "PACK":
        n.op(
            name,
            [x, n.input(like=x)],
            n.like(x, np.stack([np.zeros(x.shape)] * 2, axis).shape),
            axis=axis,
            values_count=2,
        )
    elif name == "UNPACK":
        n.op(name, [x], *map(cut, [0] * 4), axis=axis, num=4)
    elif name == "SPLIT":
        n.op(name, [n.ints(axis), x], cut(2), cut(2), num_splits=2)
    else:
        n.op(name, [x, n.ints([1, -1]), n.ints(axis)], cut(1), cut(3), num_splits=2)


@pytest.mark.parametrize(("name", "type", "build"), CASES, ids=[f"{name}-{type}" for name, type, _ in CASES])
def test_against_tflite_micro(name, type, build):
    for seed in SEEDS:
        n = Net(seed)
        inputs = build(n, name, type) or n.inputs()
        (expected,) = on_micro(n.file(), [inputs], len(n.graph.outputs))
        for found, wanted in zip(tosa_ir.evaluate(tosa_ir.load(n.file()), inputs), expected, strict=True):
            assert (found.dtype, found.shape) == (wanted.dtype, wanted.shape)
            if wanted.dtype.kind == "f" and name != "DEQUANTIZE":
                np.testing.assert_allclose(found, wanted, rtol=1e-4, atol=1e-4, err_msg=f"seed {seed}")
            else:
                np.testing.assert_array_equal(found, wanted, err_msg=f"seed {seed}")


def gelu(x):
    return x / 2 * (1 + np.vectorize(math.erf)(x / 2**0.5))


# TFLite Micro has no kernel for these, so they are held to their real function.
REAL = {
    "GELU": gelu,
    "EXP": np.exp,
    "NEG": np.negative,
    "RELU_0_TO_1": lambda x: x.clip(0, 1),
    "RELU_N1_TO_1": lambda x: x.clip(-1, 1),
}


@pytest.mark.parametrize("type", [F, I8, U8, I16])
@pytest.mark.parametrize("name", REAL)
def test_functions_without_a_kernel(name, type):
    n = Net()
    x = n.input(type, (256,), gain=0.3)
    y, (given,) = n.op(name, [x], n.tensor(type, x.shape)), n.inputs()
    (found,) = tosa_ir.evaluate(tosa_ir.load(n.file()), [given])
    if type == F:
        return np.testing.assert_allclose(found, REAL[name](given), rtol=1e-5, atol=1e-6)
    limits = np.iinfo(found.dtype)
    wanted = REAL[name]((given - float(x.zero_point)) * x.scales[0]) / y.scales[0] + y.zero_point
    is_inside = wanted < 0.95 * limits.max  # An int16 table cuts the corner where it saturates.
    assert np.abs(found - wanted.clip(limits.min, limits.max))[is_inside].max() <= (
        2 if type == I16 else 0.76
    )


OTHERS = {
    "FLOOR_DIV": lambda n, x, v: ([x, n.ints([[7], [-4]])], v // [[7], [-4]]),
    "TILE": lambda n, x, v: ([x, n.ints([2, 1])], np.tile(v, (2, 1))),
    "REDUCE_ANY": lambda n, x, v: ([x, n.ints([0])], v.any(0)),
    "SELECT": lambda n, x, v: (
        [n.filled(n.tensor(B, [2]), [1, 0]), x, n.filled(n.like(x), ~v)],
        np.stack([v[0], ~v[1]]),
    ),
    "SCATTER_ND": lambda n, x, v: ([n.ints([[2], [0]]), x, n.ints([3, 9])], np.stack([v[1], v[1] & 0, v[0]])),
}


@pytest.mark.parametrize("name", OTHERS)
def test_other_operators_without_a_kernel(name):
    n = Net()
    x = n.input({"REDUCE_ANY": B, "FLOOR_DIV": I32}.get(name, I8), (2, 9))
    (given,) = n.inputs()
    operands, wanted = OTHERS[name](n, x, given)
    n.op(name, operands, n.like(x, wanted.shape))
    assert np.array_equal(tosa_ir.evaluate(tosa_ir.load(n.file()), [given])[0], wanted)


def test_every_operator_has_a_case():
    assert {name for name, _, _ in CASES} | {*REAL, *OTHERS} == set(OPERATORS)


@pytest.mark.parametrize(
    "name", ["CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED", "ADD", "MUL", "MAX_POOL_2D", "PAD", "MEAN"]
)
def test_uint8_is_int8_moved_up(name):
    """TFLite Micro has dropped its uint8 kernels, so it runs the twin."""
    (build,) = [build for found, type, build in CASES if (found, type) == (name, I8)]
    n = Net(1)
    inputs = build(n, name, I8) or n.inputs()
    ((expected,),) = on_micro(n.file(), [inputs])
    for tensor in [tensor for tensor in n.graph.tensors() if tensor.type == I8]:
        tensor.data = tensor.data and (tensor.array.view("u1") ^ 128).tobytes()
        tensor.type, tensor.zero_points = U8, [zero + 128 for zero in tensor.zero_points]
    (found,) = tosa_ir.evaluate(tosa_ir.load(n.file()), [x.view("u1") ^ 128 for x in inputs])
    assert np.array_equal(found, expected.view("u1") ^ 128)
