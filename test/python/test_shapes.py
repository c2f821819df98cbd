import itertools

import pytest
import sympy

from tosa_ir import ShapeError, TosaError, shapes

s, t = sympy.symbols("s t", positive=True, integer=True)
WINDOW = {"pad": (1, 1, 0, 0), "stride": (2, 1), "dilation": (1, 3)}

# The op, the shapes of its tensor operands, its shape operands, its attributes, and its first result.
CASES = [
    ("abs", [(2, 3)], [], {}, (2, 3)),
    ("add", [(2, 1, 3), (1, 4, 3)], [], {}, (2, 4, 3)),
    ("select", [(1, 1), (2, 1), (1, 3)], [], {}, (2, 3)),
    ("reduce_sum", [(2, 3)], [], {"axis": -1}, (2, 1)),
    ("argmax", [(2, 3, 4)], [], {"axis": 1}, (2, 4)),
    ("reverse", [(2, 3)], [], {"axis": 1}, (2, 3)),
    ("concat", [(2, 3), (2, 4), (2, 1)], [], {"axis": 1}, (2, 8)),
    ("pad", [(2, 3)], [(1, 2, 0, 4)], {}, (5, 7)),
    ("reshape", [(2, 6)], [(3, -1, 1)], {}, (3, 4, 1)),
    ("slice", [(5, 7)], [(1, 2), (2, -1)], {}, (2, 5)),
    ("tile", [(2, 3)], [(2, 1)], {}, (4, 3)),
    ("transpose", [(2, 3, 4)], [], {"perms": (2, 0, 1)}, (4, 2, 3)),
    ("rescale", [(2, 3), (3,), (3,)], [], {"per_channel": True}, (2, 3)),
    ("conv2d", [(2, 9, 11, 3), (4, 3, 2, 3), (1,)], [], WINDOW, (2, 5, 8, 4)),
    ("depthwise_conv2d", [(2, 9, 11, 3), (3, 2, 3, 2), (6,)], [], WINDOW, (2, 5, 8, 6)),
    ("conv3d", [(1, 4, 5, 6, 2), (3, 1, 2, 3, 2), (3,)], [], {}, (1, 4, 4, 4, 3)),
    ("transpose_conv2d", [(1, 3, 4, 2), (5, 2, 3, 2), (5,)], [], {"out_pad": (0, -1, 1, 0), "stride": (2, 1)}, (1, 5, 7, 5)),
    ("max_pool2d", [(1, 7, 6, 2)], [], {"kernel": (3, 2), "stride": (2, 2), "pad": (1, 1, 0, 0)}, (1, 4, 3, 2)),
    ("matmul", [(2, 3, 4), (2, 4, 5)], [], {}, (2, 3, 5)),
    ("gather", [(2, 3, 4), (2, 5)], [], {}, (2, 5, 4)),
    ("scatter", [(2, 6, 4), (2, 5), (2, 5, 4)], [], {}, (2, 6, 4)),
    ("fft2d", [(3, 2, 4), (3, 2, 4)], [], {}, (3, 2, 4)),
    ("rfft2d", [(3, 2, 8)], [], {}, (3, 2, 5)),
    ("resize", [(2, 4, 5, 3)], [(2, 1, 3, 2), (0, 0), (1, 0)], {}, (2, 8, 7, 3)),
    ("matmul_t_block_scaled", [(4, 8, 32), (4, 8, 1), (1, 6, 32), (1, 6, 1)], [], {}, (4, 8, 6)),
]  # fmt: skip


def blurred(shape):
    """The shape with each subset of its sizes unknown, and with its rank unknown."""
    return [*itertools.product(*[(size, None) for size in shape]), None]


@pytest.mark.parametrize("op, tensors, numbers, attributes, want", CASES, ids=[case[0] for case in CASES])
def test_a_rule_is_right_however_little_it_is_told(op, tensors, numbers, attributes, want):
    assert shapes.result_shapes(op, *tensors, *numbers, **attributes)[0] == want
    for operands in itertools.product(*map(blurred, tensors)):
        assert shapes.result_shapes(op, *operands, *numbers, **attributes)[0] in blurred(want)


def test_what_unknown_sizes_leave_known():
    assert shapes.broadcast((None, None, 1, None), (4, 1, 1, None)) == (4, None, 1, None)
    assert shapes.broadcast((2,), None) is None
    assert shapes.concat([(None, 2), (3, 1)], 1) == (3, 3)
    assert shapes.concat([None, (3, 1)], 1) == (3, None)
    assert shapes.conv2d(None, None, (5,)) == (None, None, None, 5)
    assert shapes.conv2d(None, None, (1,)) == (None,) * 4
    assert shapes.matmul((None, 3, None), (2, None, 5)) == (2, 3, 5)
    assert shapes.reshape((None, 4), (2, -1)) == (2, None)
    assert shapes.slice((None, None), (1, 1), (2, -1)) == (2, None)
    assert shapes.tile((2, 3), (-1, 2)) == (None, 6)
    assert shapes.pad((2, 3), (-1, 0, 1, 1)) == (None, 5)
    assert shapes.depth_to_space((None, 8, None, 3), 2, "NCHW") == (None, 2, None, 6)
    assert shapes.mean((None, 2, None), (0, -3), keep_dims=True) == (1, 2, None)


@pytest.mark.parametrize(
    "rule, message",
    [
        (lambda: shapes.result_shapes("tosa.sub", (2, 3), (2, 4)), "sub: sizes must be equal or 1, but 2x3 and 2x4 differ in dimension 1"),
        (lambda: shapes.broadcast((2, 3), (3,)), "one rank"),
        (lambda: shapes.concat([(2, 3), (4, 5)], 0), "concat: the sizes of dimension 1 must agree, but are 3 and 5"),
        (lambda: shapes.conv2d((1, 8, 8, 3), (4, 3, 3, 3), stride=(2, 1)), "conv2d: the padded height of 8 less the kernel's 3 must be divisible by the stride of 2"),
        (lambda: shapes.conv2d((1, 8, 2, 3), (4, 3, 3, 3)), "width of 3 must fit in the padded width of 2"),
        (lambda: shapes.conv2d((1, 8, 8, 3), (4, 3, 3, 3), (3,)), "the bias must agree, but are 4 and 3"),
        (lambda: shapes.pool2d((1, 8, 8, 3), (2, 2), (0, 1)), "stride must be at least 1"),
        (lambda: shapes.transpose_conv2d((1, 1, 1, 1), (1, 2, 2, 1), out_pad=(-1, -1, 0, 0)), "at least 1"),
        (lambda: shapes.matmul((1, 2, 3), (1, 4, 5)), "but are 3 and 4"),
        (lambda: shapes.reshape((2, 3), (0, -1)), "positive or -1"),
        (lambda: shapes.slice((4,), (4,), (-1,)), "start 4 and size -1 must lie within dimension 0 of 4"),
        (lambda: shapes.transpose((2, 3), (0, 0)), "each dimension of 2x3 once"),
        (lambda: shapes.rfft2d((1, 4, 6)), "powers of two"),
        (lambda: shapes.resize((1, 4, 4, 1), (3, 2, 1, 1), (0, 0), (0, 0)), "must be divisible by 2"),
        (lambda: shapes.resize((1, 3, 1, 1), (1, 3, 1, 1), (6, 1), (-15, 0)), "height = -5, width = 0"),
        (lambda: shapes.result_shapes("custom"), "not an op whose operands decide"),
        (lambda: shapes.tosa_shape((1, 2), (0, 2)), "tosa_shape"),
        (lambda: shapes.resize_parameters(0, 4, False), "at least 1"),
        (lambda: shapes.resize_parameters(None, 4, False), "known or symbolic"),
        (lambda: shapes.resize_parameters(s, 2 * s, True), "align_corners needs constant sizes"),
        (lambda: shapes.resize_parameters(s, 2 * s + 1, False), "ratio of the sizes must be constant"),
        (lambda: shapes.resize_parameters(s, t, False), "ratio of the sizes must be constant"),
        (lambda: shapes.resize_parameters(4, s, False), "ratio of the sizes must be constant"),
    ],
)  # fmt: skip
def test_errors_name_the_op_the_rule_and_the_numbers(rule, message):
    with pytest.raises(ShapeError, match=message) as caught:
        rule()
    assert isinstance(caught.value, TosaError) and isinstance(caught.value, ValueError)


def test_tosa_shape():
    assert shapes.tosa_shape((s, 3, None, sympy.Integer(5)), (0, 2, 3, 1)) == (-1, -1, 5, 3)
    assert shapes.tosa_shape((), ()) == ()


@pytest.mark.parametrize(
    "source, target, align_corners, want",
    [
        (4, 8, False, (4, 2, -1, 1)),
        (4, 8, True, (14, 6, 0, 0)),
        (6, 4, False, (4, 6, 1, -1)),
        (1, 4, True, (8, 2, 0, 6)),
        (5, 1, True, (2, 10, 0, -8)),
        (sympy.Integer(3), 5, True, (4, 2, 0, 0)),
        (s, 2 * s, False, (4, 2, -1, 1)),
        (2 * s + 2, 3 * s + 3, False, (6, 4, -1, 1)),
    ],
)
def test_resize_parameters(source, target, align_corners, want):
    got = shapes.resize_parameters(source, target, align_corners)
    assert got == want and {type(number) for number in got} == {int}


def test_resize_parameters_give_the_size_that_was_asked_for():
    for source, target, align_corners in itertools.product(range(1, 20), range(1, 20), (False, True)):
        operands = shapes.resize_parameters_2d((source, 3), (target, 7), align_corners)
        assert shapes.resize((1, source, 3, 1), *operands) == (1, target, 7, 1)
