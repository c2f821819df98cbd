"""Older text gives the values that it gave then. lit tests what it becomes, and its errors."""

import codecs
import random
import re
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import tosa_ir
from tosa_ir.diagnostics import listening

LIT = Path(__file__).resolve().parents[1] / "Tools/older"
ROW = np.array([1, 2, 4], np.float32).reshape(1, 1, 3, 1)
TAPS = np.array([1, 10], np.float32).reshape(1, 1, 2, 1)
ZERO = np.zeros(1, np.float32)


def type_of(array):
    element = {"f": "f", "i": "i", "u": "ui"}[array.dtype.kind] + str(8 * array.itemsize)
    return f"tensor<{''.join(f'{size}x' for size in array.shape)}{element}>"


def check(op, attributes, inputs, expected):
    """One op in the generic form, whose result has the type of `expected`."""
    names, types, result = (
        [f"%a{n}" for n in range(len(inputs))],
        list(map(type_of, inputs)),
        type_of(expected),
    )
    text = f"""func.func @main({", ".join(map(": ".join, zip(names, types)))}) -> {result} {{
      %r = "tosa.{op}"({", ".join(names)}) {{{attributes}}} : ({", ".join(types)}) -> {result}
      return %r : {result}
    }}"""
    heard = []
    with listening(heard.append):
        (found,) = tosa_ir.evaluate(tosa_ir.load(text.encode()), inputs)
    assert [(each.severity, each.position.line) for each in heard] == [("remark", 2)]
    assert found.shape == expected.shape
    assert_allclose(found, expected, rtol=1e-6)


def row(*values):
    return np.array(values, np.float32).reshape(1, 1, -1, 1)


def test_a_lower_rank_broadcasts_from_the_last_dimension():
    a, b = np.arange(3, dtype=np.float32), np.arange(27, dtype=np.float32).reshape(3, 3, 3)
    check("sub", "", [a, b], a - b)


def test_a_fully_connected_layer_with_zero_points():
    x, w, b = (
        np.array([[5, -7]], np.int8),
        np.array([[1, 2], [3, -4], [0, 9]], np.int8),
        np.arange(3, dtype=np.int32),
    )
    expected = (x.astype(np.int32) - 3) @ (w.T + 2) + b
    check(
        "fully_connected",
        "quantization_info = #tosa.conv_quant<input_zp = 3, weight_zp = -2>",
        [x, w, b],
        expected,
    )


def test_a_stride_may_leave_columns_over():
    window = "kernel = array<i64: 1, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 2>"
    check("max_pool2d", window, [ROW], row(2))
    check("conv2d", "dilation = [1, 1], pad = [0, 0, 1, 1], stride = [1, 2]", [ROW, TAPS, ZERO], row(10, 42))


@pytest.mark.parametrize(
    ("out_pad", "expected"),
    [
        ("[0, 0, 1, 1]", row(10, 2, 20, 4)),
        ("[0, 0, 3, 0]", row(20, 4, 40)),
        ("[0, 0, 0, 0]", row(1, 10, 2, 20, 4)),
        ("[0, 0, 1, 0]", row(0, 1, 10, 2, 20, 4, 40)),
        ("array<i64: 0, 0, 1, 0>", row(0, 1, 10, 2, 20)),
    ],
)
def test_a_transposed_convolution_cropped_before_it_padded(out_pad, expected):
    attributes = f"out_pad = {out_pad}, stride = [1, 2], out_shape = [1, 1, -1, 1]"
    check("transpose_conv2d", attributes, [ROW, TAPS, ZERO], expected)


def test_a_resize_by_floats_and_one_whose_border_is_short():
    floats = "stride_fp = [1.0 : f32, 0.6666667 : f32], offset_fp = [0.0 : f32, 0.0 : f32]"
    check(
        "resize",
        f'output_size = [1, 4], shift = 0 : i32, {floats}, mode = "BILINEAR"',
        [ROW],
        row(1, 5 / 3, 8 / 3, 4),
    )
    scale = "scale = array<i64: 1, 1, 2, 1>, offset = array<i64: 0, 0>, border = array<i64: 0, 0>"
    check("resize", f'{scale}, mode = "BILINEAR"', [ROW], row(1, 1.5, 2, 3, 4, 4))


def test_a_clamp_of_integers_takes_its_integer_bounds_even_beyond_the_type():
    bounds = "min_int = -1, max_int = 9223372036854775807, min_fp = 5.0 : f32, max_fp = 6.0 : f32"
    for dtype in np.int8, np.int32:
        check("clamp", bounds, [np.array([-9, 100], dtype)], np.array([-1, 100], dtype))


def test_a_rescale_from_unsigned_with_one_multiplier_for_all_channels():
    attributes = (
        "input_zp = 200 : i32, output_zp = 1 : i32, multiplier = array<i32: 1073741824>, shift = array<i8: 31>, "
        "scale32 = true, double_round = false, per_channel = true"
    )
    check("rescale", attributes, [np.array([0, 250], np.uint8)], np.array([-99, 26], np.int8))


def test_a_reduction_could_drop_its_axis_and_a_shape_can_give_a_permutation():
    x = np.arange(24, dtype=np.float32).reshape(2, 3, 4)
    check("reduce_sum", "axis = 1", [x], x.sum(1))
    check("transpose", "", [x, np.array([2, 0, 1], np.int32)], x.transpose(2, 0, 1))


def samples():
    return (LIT / "attributes.mlir").read_text().split("// -----")


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_a_file_as_editors_save_it_gives_the_same_module(newline):
    for text in samples():
        saved = codecs.BOM_UTF8 + text.replace("\n", newline).rstrip().encode()
        assert str(tosa_ir.load(saved)) == str(tosa_ir.load(text.encode()))


def test_text_of_today_is_parsed_once_and_keeps_the_names_of_its_resources():
    text = b'"arith.constant"() <{value = dense_resource<w> : tensor<1xi8>}> : () -> tensor<1xi8>'
    assert "dense_resource<w>" in str(tosa_ir.load(text))


def test_damaged_text_opens_or_gets_an_error():
    choose, outcomes = random.Random(0), set()
    words = ["0", "-1", "[]", "[0, 0]", "1.5", '"x"', "true", "f32", "9223372036854775807", "array<i64: 7>"]
    for text in samples() * 40:
        start, end = choose.choice(
            [found.span() for found in re.finditer(r"(?<== )(\[.*?\]|array<.*?>|[\w.]+)(?=[,} ])", text)]
        )
        try:
            outcomes.add(bool(tosa_ir.load((text[:start] + choose.choice(words) + text[end:]).encode())))
        except tosa_ir.TosaError as error:
            outcomes.add(error.position.line > 0 and "located")
    assert outcomes == {True, "located"}


def one_op(line, type="tensor<4xi8>"):
    text = (
        f"func.func @main(%x: {type}) -> {type} {{\n%y = {line} : ({type}) -> {type}\nreturn %y : {type}\n}}"
    )
    with tosa_ir.listening(lambda remark: None):
        return tosa_ir.load(text.encode())


@pytest.mark.parametrize("form", ["tosa.negate %x {{{}}}", '"tosa.negate"(%x) <{{{}}}>'])
def test_the_zero_point_of_a_negate_had_two_names(form):
    module = one_op(form.format("input1_zp = 5 : i32, output_zp = 3 : i32"))
    assert tosa_ir.evaluate(module, [np.arange(4, dtype=np.int8)])[0].tolist() == [8, 7, 6, 5]
    assert "input1_zp" not in str(module)


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("tosa.negate %x {zero_point = 5 : i32}", "zero_point"),
        ("tosa.negate %x {input_zp = 1, output_zp = 1, weight_zp = 5}", "weight_zp"),
        ('"tosa.negate"(%x) <{input_zp = 1, output_zp = 1, saturate}>', "saturate"),
        ("tosa.negate %x {quantization_info = {input_zp = 1, offset = 2}}", "offset"),
        ("tosa.negate %x {quantization_info = {input_zp = 1}, input_zp = 2}", "two values for input_zp"),
    ],
)
def test_an_attribute_never_gives_way_to_a_default(line, name):
    with pytest.raises(tosa_ir.TosaError, match=name):
        one_op(line)


def test_attributes_of_ones_own_are_kept_where_they_cannot_be_tosas():
    assert "my.layer = 3" in str(one_op('tosa.negate %x {my.layer = 3, label = "a"}'))
    assert "layer = 3" in str(one_op("tosa.negate %x {layer = 3}", "tensor<4xf32>"))
    assert "layer = 3" in str(one_op("tosa.negate %x {layer = 3, input_zp = 1, output_zp = 1}"))


@pytest.mark.parametrize(("flag", "wanted"), [("false", -1), ("true", 255)])
@pytest.mark.parametrize("others", ["", " {my.layer = 3}"])
def test_the_generic_cast_of_llvm_24(flag, wanted, others):
    text = f"""func.func @main(%x: tensor<i8>) -> tensor<i32> {{
      %y = "tosa.cast"(%x) <{{input_unsigned = {flag}}}>{others} : (tensor<i8>) -> tensor<i32>
      return %y : tensor<i32>
    }}"""
    assert tosa_ir.evaluate(tosa_ir.load(text.encode()), [np.array(-1, np.int8)])[0] == wanted


def test_every_op_of_an_unknown_dialect_is_named():
    with pytest.raises(
        tosa_ir.TosaError, match=r"'acme\.none' is of an unregistered dialect, and so is 'acme\.lstm'"
    ):
        one_op('"acme.none"() : () -> none\n%z = "acme.lstm"(%x)', "none")
