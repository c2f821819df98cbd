"""Files of the schemas before 1.0 give the values that their own specification asks for."""

import itertools

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tosa_ir
from flatbuffer_samples import V0_20, V0_80, V0_90, Block, Table, save, written
from tosa_ir import TosaError


@pytest.fixture
def run(tmp_path):
    """The first output of a file, which must also be that of what we write for it."""

    def first_output(blocks, *inputs, **options):
        module = tosa_ir.load(save(tmp_path, *(blocks if isinstance(blocks, list) else [blocks]), **options))
        result = tosa_ir.evaluate(module, inputs)[0]
        assert_array_equal(tosa_ir.evaluate(tosa_ir.load(written(module)), inputs)[0], result)
        return result

    return first_output


def integers(*shape, dtype=np.int8, seed=0):
    return np.random.default_rng(seed).integers(-100, 100, shape).astype(dtype)


def f32(value):
    return np.float32(value).tobytes()


A, B = np.array([[1.5, -2.25, 4]], np.float32), np.array([[2, -2.25, -1]], np.float32)
M, N = np.array([[12, -7, 1]], np.int32), np.array([[2, 1, 3]], np.int32)
P, Q = np.array([[True, True, False]]), np.array([[True, False, False]])
ELEMENTS = {"f": "f32", "i": "i32", "b": "i1"}

# Each operator that needs no rewriting, with its numbers in 0.20 and in 0.80, its inputs and its result.
PLAIN = [
    (1, 1, [A], np.array([2], np.int32)),
    (12, 12, [A], 1 / (1 + np.exp(-A))),
    (13, 13, [A], np.tanh(A)),
    (14, 14, [A, B], A + B),
    (16, 16, [M, N], M & N),
    (17, 17, [M, N], M | N),
    (18, 18, [M, N], M ^ N),
    (None, 19, [M, N], np.array([[6, -7, 0]], np.int32)),
    (19, 20, [P, Q], P & Q),
    (20, 21, [M, N], M << N),
    (21, 22, [M, N], (M.view(np.uint32) >> N).astype(np.int32)),
    (22, 23, [P, Q], P | Q),
    (23, 24, [P, Q], P ^ Q),
    (24, 25, [A, B], np.maximum(A, B)),
    (25, 26, [A, B], np.minimum(A, B)),
    (26, 27, [A, B], A * B),
    (27, 28, [abs(A), B], abs(A) ** B),
    (28, 29, [A, B], A - B),
    (30, 31, [A], abs(A)),
    (31, 32, [M], ~M),
    (32, 33, [A], np.ceil(A)),
    (33, 34, [M], np.array([[28, 0, 31]], np.int32)),
    (34, 35, [A], np.exp(A)),
    (35, 36, [A], np.floor(A)),
    (36, 37, [abs(A)], np.log(abs(A))),
    (37, 38, [P], ~P),
    (38, 39, [A], -A),
    (39, 40, [A], 1 / A),
    (40, 41, [abs(A)], abs(A) ** -0.5),
    (41, 42, [Q, A, B], np.where(Q, A, B)),
    (42, 43, [A, B], A == B),
    (43, 44, [A, B], A > B),
    (44, 45, [A, B], A >= B),
    (45, 46, [P], np.array([[True]])),
    (46, 47, [P], np.array([[False]])),
    (47, 48, [A], A.max(keepdims=True)),
    (48, 49, [A], A.min(keepdims=True)),
    (49, 50, [A], A.prod(keepdims=True)),
    (50, 51, [A], A.sum(keepdims=True)),
    (51, 52, [A, B], np.hstack([A, B])),
    (54, 55, [A], A[:, ::-1]),
    (60, 62, [M], M.astype(np.float32)),
    (64, 65, [A], A),
]


@pytest.mark.parametrize(("first", "later", "inputs", "want"), PLAIN, ids=[str(case[1]) for case in PLAIN])
def test_operators_keep_their_meaning_under_their_old_numbers(run, first, later, inputs, want):
    axis = (5, 1) if later in (1, 55, *range(46, 53)) else None
    for dialect, code in [(V0_20, first), (V0_80, later)][first is None :]:
        block = Block(dialect)
        operands = [block.input(ELEMENTS[array.dtype.kind], array.shape) for array in inputs]
        block.returns(block.op(code, operands, ELEMENTS[want.dtype.kind], want.shape, axis))
        assert_allclose(run(block, *inputs).astype(float), want.astype(float), rtol=1e-6)


@pytest.mark.parametrize(("element", "x", "want"), [("f32", A, [[1.5, 0, 2.5]]), ("i32", M, [[6, 0, 1]])])
def test_relun(run, element, x, want):
    block = Block(V0_20)
    block.returns(block.op("RELUN", [block.input(element, [1, 3])], element, [1, 3], (4, 6, 2.5)))
    assert_array_equal(run(block, x), want)


def test_identityn_forwards_each_input(run):
    block = Block(V0_20)
    outputs = [block.tensor("f32", [1, 3]), block.tensor("i32", [1, 3])]
    block.add("IDENTITYN", [block.input("f32", [1, 3]), block.input("i32", [1, 3])], outputs)
    assert_array_equal(run(block.returns(outputs[1]), A, M), M)


def test_rank_0_broadcasts(run):
    block = Block(V0_20)
    block.returns(
        block.op(
            "SUB", [block.const("f32", np.array(2, np.float32)), block.input("f32", [1, 3])], "f32", [1, 3]
        )
    )
    assert_array_equal(run(block, A), 2 - A)


def test_attributes_that_0_20_gained_in_november(run):
    block = Block(V0_20)
    x, y = block.input("i32", [1, 3]), block.input("i32", [1, 3])
    product = block.op("MUL", [x, y], "i32", [1, 3], (12, 1))
    block.returns(block.op("ARITHMETIC_RIGHT_SHIFT", [product, y], "i32", [1, 3], (13, True)))
    assert_array_equal(run(block, M, N), [[3, -1, 0]])


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_gather_along_an_axis(run, axis):
    x, indices = integers(3, 4, 5), np.array([[2, 0, 1], [1, 1, 0]], np.int32)
    want, block = np.take(x, indices, axis), Block(V0_20)
    operands = [block.input("aint8", x.shape), block.const("i16", indices)]
    assert_array_equal(
        run(block.returns(block.op("GATHER", operands, "aint8", want.shape, (5, axis))), x), want
    )


def test_fully_connected_and_matmul_with_zero_points(run):
    x, weight, bias = integers(2, 5), integers(3, 5, seed=1), integers(3, dtype=np.int32)
    want = (x.astype(int) - 7) @ (weight.T.astype(int) + 4)
    block = Block(V0_20)
    operands = [block.input("aint8", x.shape), block.const("aint8", weight), block.const("i32", bias)]
    block.returns(block.op("FULLY_CONNECTED", operands, "i32", [2, 3], None, (2, 7, -4)))
    assert_array_equal(run(block, x), want + bias)
    block = Block(V0_20)
    operands = [block.input("aint8", x.shape), block.const("aint8", weight.T)]
    assert_array_equal(
        run(block.returns(block.op("MATMUL", operands, "i32", [2, 3], None, (3, 7, -4))), x), want
    )


@pytest.mark.parametrize(("size", "after", "stride"), [(6, 0, 2), (6, 1, 3), (7, 1, 2), (8, 2, 4), (8, 0, 4)])
def test_windows_need_not_reach_the_end(run, size, after, stride):
    x, weight = integers(1, size, size, 1), integers(1, 3, 3, 1, seed=1)

    def windows(fill):
        padded = np.pad(x[0, :, :, 0].astype(int), (1, after), constant_values=fill)
        return np.lib.stride_tricks.sliding_window_view(padded, (3, 3))[::stride, ::stride]

    want, pad = ((windows(5) - 5) * weight[0, :, :, 0]).sum((2, 3)), [1, after] * 2
    for op, taps in ("CONV2D", weight), ("DEPTHWISE_CONV2D", weight.reshape(3, 3, 1, 1)):
        block = Block(V0_20)
        operands = [
            block.input("aint8", x.shape),
            block.const("i8", taps),
            block.const("i32", np.zeros(1, np.int32)),
        ]
        block.returns(
            block.op(op, operands, "i32", [1, *want.shape, 1], (2, pad, [stride] * 2, [1, 1]), (2, 5, 0))
        )
        assert_array_equal(run(block, x)[0, :, :, 0], want)
    block = Block(V0_20)
    block.returns(
        block.op(
            "MAX_POOL2D",
            [block.input("aint8", x.shape)],
            "aint8",
            [1, *want.shape, 1],
            (1, pad, [3, 3], [stride] * 2),
        )
    )
    assert_array_equal(run(block, x)[0, :, :, 0], windows(-128).max((2, 3)))


def test_average_pool_with_zero_points(run):
    x, first, later = np.array([10, 20, 30, 44], np.int8).reshape(1, 2, 2, 1), Block(V0_20), Block(V0_80)
    window = (1, [0] * 4, [2, 2], [1, 1])
    first.returns(
        first.op("AVG_POOL2D", [first.input("aint8", x.shape)], "aint8", [1] * 4, window, (1, 6, -3))
    )
    later.returns(
        later.op(
            "AVG_POOL2D", [later.input("i8", x.shape)], "i8", [1] * 4, (*window, 6, -3, V0_80.code("i32"))
        )
    )
    assert run(first, x).item() == run(later, x).item() == 17


@pytest.mark.parametrize("element", ["aint8", "i4"])
@pytest.mark.parametrize(
    ("outpad", "dilation", "size"),
    [((0, 0), (1, 1), (6, 9)), ((1, 2), (2, 3), (6, 8)), ((3, 0), (1, 1), (2, 4)), ((0, 1), (1, 2), (9, 14))],
)
def test_transpose_conv2d_with_cropping_and_dilation(run, element, outpad, dilation, size):
    x, bias = integers(1, 3, 4, 2), np.array([9], np.int32)
    weight, zero = (integers(1, 2, 3, 2, seed=1), 3) if element == "aint8" else (integers(1, 2, 3, 2) % 7, 0)
    want = np.full(size, 9)
    for row, column, i, j in itertools.product(range(3), range(4), range(2), range(3)):
        y, z = 2 * row - outpad[0] + i * dilation[0], 2 * column - outpad[1] + j * dilation[1]
        if 0 <= y < size[0] and 0 <= z < size[1]:
            want[y, z] += (x[0, row, column].astype(int) + 2) @ (weight[0, i, j].astype(int) - zero)
    block = Block(V0_20)
    operands = [block.input("aint8", x.shape), block.const(element, weight), block.const("i32", bias)]
    attribute = (3, outpad, [2, 2], dilation, [1, *size, 1])
    block.returns(block.op("TRANSPOSE_CONV2D", operands, "i32", [1, *size, 1], attribute, (2, -2, zero)))
    assert_array_equal(run(block, x)[0, :, :, 0], want)


@pytest.mark.parametrize("mode", [1, 2])
def test_fixed_point_resize(run, mode):
    x, block = integers(1, 1, 4, 1), Block(V0_20)
    left, fraction = np.divmod(np.arange(7) * 9 - 4, 16)
    before, after = (x[0, 0, np.clip(left + step, 0, 3), 0].astype(int) for step in (0, 1))
    want = (
        np.where(fraction >= 8, after, before)
        if mode == 1
        else 16 * (before * (16 - fraction) + after * fraction)
    )
    attribute = (9, [1, 7], [16, 9], [0, -4], 4, mode)
    block.returns(
        block.op("RESIZE", [block.input("i8", x.shape)], ["i8", "i32"][mode - 1], [1, 1, 7, 1], attribute)
    )
    assert_array_equal(run(block, x).ravel(), want)


def test_constant_operands_of_0_20_become_shapes_and_attributes(run):
    x, block = integers(2, 3), Block(V0_20)
    padding = block.const("i32", np.array([[1, 0], [0, 2]], np.int32))
    y = block.op("PAD", [block.input("aint8", x.shape), padding], "aint8", [3, 5], None, (4, -9))
    y = block.op("TRANSPOSE", [y, block.const("i32", np.array([1, 0], np.int32))], "aint8", [5, 3])
    y = block.op("TILE", [y], "aint8", [5, 6], (8, [1, 2]))
    y = block.op("SLICE", [y], "aint8", [4, 4], (7, [1, 2], [4, -1]))
    block.returns(block.op("RESHAPE", [y], "aint8", [2, 8], (6, [-1, 8])))
    want = np.tile(np.pad(x, [(1, 0), (0, 2)], constant_values=-9).T, (1, 2))[1:, 2:].reshape(2, 8)
    assert_array_equal(run(block, x), want)


def test_tables(run):
    table, first, later = np.arange(513, dtype=np.int16) * 2, Block(V0_20), Block(V0_80)
    first.returns(first.op("TABLE", [first.input("i16", [2]), first.const("i16", table)], "i32", [2]))
    assert_array_equal(run(first, np.array([-32768, 64], np.int16)), [0, 512 * 128 + 128])
    later.returns(later.op("TABLE", [later.input("i8", [2])], "i8", [2], (17, 127 - table[:256] // 2)))
    assert_array_equal(run(later, np.array([-128, 5], np.int8)), [127, -6])


@pytest.mark.parametrize("dialect", [V0_20, V0_80])
def test_unsigned_tensors_are_the_same_bits_in_signless_ones(run, dialect):
    x, block = np.array([0, 130, 255], np.uint8), Block(dialect)
    y = block.op(
        "RESCALE", [block.input("ui8", [3])], "i8", [3], (11, 128, 0, [2**30], [30], True, False, False)
    )
    block.returns(block.op("RESCALE", [y], "ui8", [3], (11, 0, 200, [2**14], [15], False, False, False)))
    assert_array_equal(run(block, x.view(np.int8)).view(np.uint8), [136, 201, 255])


def test_cast_from_unsigned(run):
    block = Block(V0_80)
    block.returns(block.op("CAST", [block.const("ui16", np.array([1, 65535], np.uint16))], "f32", [2]))
    assert_array_equal(run(block), [1, 65535])


def test_arithmetic_on_unsigned_is_refused(run):
    block = Block(V0_80)
    x = block.input("ui8", [2])
    with pytest.raises(TosaError, match="no GREATER of ui8"):
        run(block.returns(block.op("GREATER", [x, x], "i1", [2])))


def test_bf16_and_float_attributes_are_stored_as_f32(run):
    block = Block(V0_80)
    y = block.op("CLAMP", [block.const("bf16", A)], "bf16", [1, 3], (10, 0, 0, f32(-1), f32(3.4e38)))
    block.returns(block.op("PAD", [y], "bf16", [1, 4], (4, [0, 0, 0, 1], 7, f32(0.5))))
    assert_array_equal(run(block), np.array([[1.5, -1, 4, 0.5]], ml_dtypes.bfloat16))


def test_integer_bounds_may_lie_outside_the_type(run):
    block = Block(V0_80)
    block.returns(block.op("CLAMP", [block.input("i8", [2])], "i8", [2], (10, -5, 2**31 - 1, f32(0), f32(0))))
    assert_array_equal(run(block, np.array([-128, 127], np.int8)), [-5, 127])


def test_a_half_precision_convolution_keeps_its_f32_result(run):
    x, block = np.full((1, 1, 1, 2), 2049, np.float32).astype(np.float16), Block(V0_80)
    operands = [
        block.input("f16", x.shape),
        block.const("f16", x),
        block.const("f32", np.ones(1, np.float32)),
    ]
    block.returns(block.op("CONV2D", operands, "f32", [1] * 4, (2, [0] * 4, [1, 1], [1, 1], 0, 0)))
    assert run(block, x).item() == 2 * 2048**2 + 1


def test_shape_operators_of_0_90_are_folded(run):
    x, block = integers(4, 6), Block(V0_90)
    y = block.input("i8", x.shape)
    rows, columns = (block.op("DIM", [y], "shape", [1], (5, axis)) for axis in (0, 1))
    sizes = block.op("CONCAT_SHAPE", [columns, rows], "shape", [2])
    y = block.op("RESHAPE", [y, sizes], "i8", [6, 4])
    half = block.op("DIV_SHAPE", [sizes, block.shape(2, 2)], "shape", [2])
    y = block.op("SLICE", [y, block.op("SUB_SHAPE", [sizes, half], "shape", [2]), half], "i8", [3, 2])
    block.returns(block.op("PAD", [y, block.shape(0, 1, 0, 0)], "i8", [4, 2], (4, [], 3, f32(0))))
    assert_array_equal(run(block, x), np.pad(x.reshape(6, 4)[3:, 2:], [(0, 1), (0, 0)], constant_values=3))


@pytest.mark.parametrize(
    ("dialect", "tag", "one_region"),
    [(V0_20, 13, False), (V0_20, 14, False), (V0_80, 14, False), (V0_80, 14, True)],
)
def test_branches_are_blocks_or_regions(run, dialect, tag, one_region):
    main, branches = Block(dialect), [Block(dialect, "yes"), Block(dialect, "no")]
    operands = [main.input("i1", []), main.input("f32", [1, 3])]
    main.returns(main.op("COND_IF", operands, "f32", [1, 3], (tag, "yes", "no")))
    for block, op in zip(branches, ["ABS", "FLOOR"]):
        block.returns(block.op(op, [block.input("f32", [1, 3])], "f32", [1, 3]))
    for condition, want in (True, abs(A)), (False, np.floor(A)):
        assert_array_equal(run([main, *branches], np.array(condition), A, one_region=one_region), want)


def test_variables_of_0_80_are_read_and_written_by_identity(run):
    block = Block(V0_80._replace(version=Table(0, 80, 0)))
    state = block.tensor("i32", [1, 3], M.tobytes(), True, False, "state")
    total = block.op(
        "ADD", [block.op("IDENTITY", [state], "i32", [1, 3]), block.input("i32", [1, 3])], "i32", [1, 3]
    )
    block.add("IDENTITY", [total], [state])
    assert_array_equal(run(block.returns(block.op("ABS", [state], "i32", [1, 3])), N), abs(M + N))


@pytest.mark.parametrize(
    ("op", "attribute", "message"),
    [
        ("RESCALE", (11, 300, 0, [1], [2], True, False, False), "input_zp holds 300, which does not fit i8"),
        ("RESCALE", (11, 0, 0, [2**20], [2], False, False, False), "multiplier holds 1048576"),
        ("RESCALE", (11, 0, 0, [1], [40], False, True, False), "double_round needs scale32"),
        ("CLAMP", (10, 5, 4), "lower bound 5"),
        ("MAX_POOL2D", (1, [0] * 4, [1, 1], [0, 1]), "stride"),
        ("MAX_POOL2D", (1, [0] * 3, [1, 1], [1, 1]), "pad must have 4 values"),
        ("TABLE", (17, np.full(256, 128, np.int16)), "table holds 128"),
    ],
)
def test_attributes_that_1_0_cannot_hold_are_refused(run, op, attribute, message):
    block = Block(V0_80)
    with pytest.raises(TosaError, match=f"{op} 'y': .*{message}"):
        run(block.returns(block.op(op, [block.input("i8", [1] * 4)], "i8", [1] * 4, attribute, name="y")))
