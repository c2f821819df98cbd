"""The interpreter: values worked out from the specification, its errors, and what folding relies on."""

import itertools
import math
import tracemalloc

import ml_dtypes
import numpy as np
import pytest

import tosa_ir
from tosa_ir import TosaError, evaluate
from tosa_ir.diagnostics import listening
from tosa_ir.graph import Graph
from tosa_ir.interpreter import CannotRunError, Interpreter, evaluate_node
from tosa_ir.interpreter.kernels import tensor_operators

pytestmark = pytest.mark.filterwarnings("error")

NAMES = {"bool": "i1", "bfloat16": "bf16", "float8_e4m3fn": "f8E4M3FN", "uint8": "ui8"}
NAN, INF = math.nan, math.inf
RANDOM = np.random.default_rng(0)


def typed(dtype):
    return lambda *values: np.array(values, dtype)


i8, i16, i32, i64, f32, f64 = map(typed, ["i1", "i2", "i4", "i8", "f4", "f8"])


def load(text):
    return tosa_ir.load(text.encode(), name="test.mlir")


def run_op(name, operands, element, attributes="", results=1):
    """One op on arrays, with types that leave all sizes to run time. A list is a `!tosa.shape`."""
    lines, types, arguments = [], [], []
    for number, operand in enumerate(operands):
        if isinstance(operand, list):
            types.append(f"!tosa.shape<{len(operand)}>")
            values = f"dense<{operand}> : tensor<{len(operand)}xindex>"
            lines.append(f"%a{number} = tosa.const_shape {{values = {values}}} : () -> {types[-1]}")
        else:
            stored = NAMES.get(operand.dtype.name, f"{operand.dtype.kind}{8 * operand.itemsize}")
            types.append(f"tensor<{'1x' if operand.shape == (1,) else '?x' * operand.ndim}{stored}>")
            arguments.append(f"%a{number}: {types[-1]}")
    returned = ", ".join([element if "tensor" in element else f"tensor<*x{element}>"] * results)
    names, outputs = (
        ", ".join(f"%{stem}{n}" for n in range(count))
        for stem, count in [("a", len(operands)), ("r", results)]
    )
    lines.append(
        f'{outputs} = "tosa.{name}"({names}) {{{attributes}}} : ({", ".join(types)}) -> ({returned})'
    )
    text = f"func.func @main({', '.join(arguments)}) -> ({returned}) {{\n{' '.join(lines)}\nreturn {outputs} : {returned} }}"
    found = evaluate(load(text), [operand for operand in operands if not isinstance(operand, list)])
    return found if results > 1 else found[0]


def rescaling(mode="SINGLE", scale32="true", unsigned="", per_channel="false"):
    flags = [f"{side}_unsigned = {str(side == unsigned).lower()}" for side in ("input", "output")]
    return f"rounding_mode = #tosa.rounding_mode<{mode}_ROUND>, scale32 = {scale32}, per_channel = {per_channel}, {', '.join(flags)}"


IGNORE = "nan_mode = #tosa.nan_mode<IGNORE>"
POOL = "kernel = array<i64: 1, 3>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 1, 1>"
BILINEAR, NEAREST = (f"mode = #tosa.resize_mode<{mode}>" for mode in ("BILINEAR", "NEAREST_NEIGHBOR"))


def row(array):
    return array.reshape(1, 1, -1, 1)


@pytest.mark.parametrize(
    ("name", "operands", "element", "attributes", "expected"),
    [
        ("add", [i32(2**31 - 1, 1), i32(1)], "i32", "", [-(2**31), 2]),
        ("intdiv", [i32(7, -7, 7, -7), i32(2, 2, -2, -2)], "i32", "", [3, -3, -3, 3]),
        ("mul", [i8(-128, 127), i8(-128, 127), i8(0)], "i32", "", [16384, 16129]),
        ("mul", [i32(3, -3, 2**30), i32(1, 1, 3), i8(1)], "i32", "", [2, -1, 3 * 2**29]),
        ("mul", [i32(-(2**31), 1), i32(-(2**31), 1), i8(63)], "i32", "", [1, 0]),
        ("arithmetic_right_shift", [i8(5, -5, 127, 3), i8(1, 1, 1, 0)], "i8", "round = true", [3, -2, 64, 3]),
        ("logical_right_shift", [i8(-1, -128), i8(1, 7)], "i8", "", [127, 1]),
        ("logical_left_shift", [i8(3, -1), i8(7, 1)], "i8", "", [-128, -2]),
        ("clz", [i32(0, 1, -1, 2**31 - 1)], "i32", "", [32, 31, 0, 1]),
        ("clz", [i64(2**62 - 1, 0)], "i64", "", [2, 64]),
        ("negate", [i8(-128, 5), i8(1), i8(2)], "i8", "", [127, -2]),
        ("pow", [f32(-2, 4), f32(3, 0.5)], "f32", "", [-8, 2]),
        ("rsqrt", [f32(4, 0, -1)], "f32", "", [0.5, INF, NAN]),
        ("maximum", [f32(NAN, 1), f32(0, 2)], "f32", "", [NAN, 2]),
        ("maximum", [f32(NAN, 1), f32(0, 2)], "f32", IGNORE, [0, 2]),
        ("clamp", [f32(NAN, 9)], "f32", f"min_val = 1.0 : f32, max_val = 2.0 : f32, {IGNORE}", [1, 2]),
        ("argmax", [f32(1, NAN, 3, NAN)], "i32", "axis = 0 : i32", [1]),
        ("argmax", [f32(NAN, -INF, -INF)], "i32", f"axis = 0 : i32, {IGNORE}", [1]),
        ("reduce_min", [f32(NAN, 3, 2)], "f32", f"axis = 0 : i32, {IGNORE}", [2]),
        ("cast", [f32(0.5, 1.5, -2.5, 300, -INF, NAN)], "i8", "", [0, 2, -2, 127, -128, 0]),
        ("cast", [f32(2.0**63, -1e30)], "i64", "", [2**63 - 1, -(2**63)]),
        ("cast", [i32(257, -129)], "i8", "", [1, 127]),
        ("cast", [i8(9, -9)], "i4", "", [-7, 7]),
        ("cast", [np.array([200, 1], np.uint8)], "f32", "", [200, 1]),
        ("cast", [f32(1000, 448)], "f8E4M3FN", "", [NAN, 448]),
        # Just above a tie, which rounding to f32 first would make one.
        ("cast", [f64(1 + 2**-8 + 2**-40, 1 + 2**-8)], "bf16", "", [1 + 2**-7, 1]),
        (
            "table",
            [i16(-32768, 64, 32767), np.arange(-256, 257, dtype=np.int16) * 3],
            "i32",
            "",
            [-98304, 192, 98301],
        ),
        (
            "rescale",
            [i32(1, -1, 3, 999), i32(2**30), i8(31), i32(0), i8(1)],
            "i8",
            rescaling(),
            [2, 1, 3, 127],
        ),
        ("rescale", [i32(1, -2, 5), i32(2**30), i8(32), i32(0), i8(0)], "i8", rescaling(), [0, 0, 1]),
        (
            "rescale",
            [i32(1, -2, 5), i32(2**30), i8(32), i32(0), i8(0)],
            "i8",
            rescaling("DOUBLE"),
            [1, -1, 2],
        ),
        ("rescale", [i32(1, 3), i32(2**30), i8(31), i32(0), i8(0)], "i8", rescaling("INEXACT"), [0, 2]),
        (
            "rescale",
            [i8(-1, 0), i16(2**14), i8(14), i8(-128), i8(0)],
            "i8",
            rescaling(scale32="false", unsigned="input"),
            [127, -128],
        ),
        ("avg_pool2d", [row(i8(1, 2, -8)), i8(0), i8(0)], "i8", f"{POOL}, acc_type = i32", [2, -2, -3]),
        ("max_pool2d", [row(f32(NAN, NAN, -1))], "f32", f"{POOL}, {IGNORE}", [NAN, -1, -1]),
        ("resize", [row(i8(0, 10)), [1, 1, 4, 2], [0, -1], [0, 1]], "i32", BILINEAR, [0, 10, 30, 40]),
        ("resize", [row(f32(0, 10)), [1, 1, 2, 1], [0, 0], [0, 0]], "f32", NEAREST, [0, 10, 10]),
        ("slice", [i8(1, 2, 3), [1], [-1]], "i8", "", [2, 3]),
        (
            "scatter",
            [i8(1, 2, 3).reshape(1, 3, 1), i32(2, 0)[None], i8(8, 9).reshape(1, 2, 1)],
            "i8",
            "",
            [9, 2, 8],
        ),
        (
            "matmul",
            [i32(2**30, 1).reshape(1, 1, 2), i32(2**30, 1).reshape(1, 2, 1), i32(0), i32(0)],
            "i64",
            "",
            [2**60 + 1],
        ),
    ],
)
def test_values(name, operands, element, attributes, expected):
    found = run_op(name, operands, element, attributes)
    np.testing.assert_array_equal(
        (found if found.dtype.kind == "i" else found.astype(float)).ravel(), expected
    )


CONVOLUTION = (
    "pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>, dilation = array<i64: 1, 1>, acc_type = f32"
)


def ones(*shape):
    return np.ones(shape, np.float32)


@pytest.mark.parametrize(
    ("name", "operands", "element", "attributes", "message"),
    [
        ("add", [ones(2), ones(3)], "f32", "", "cannot broadcast"),
        ("abs", [ones(0)], "f32", "", "no dimension may be 0"),
        ("abs", [ones(2)], "tensor<3xf32>", "", r"gives shape \[2\]"),
        ("intdiv", [i32(1, 2), i32(1, 0)], "i32", "", "divides by zero"),
        ("logical_left_shift", [i8(1), i8(8)], "i8", "", "shift 8, outside 0 to 7"),
        ("mul", [i8(1), i8(1), i8(64)], "i32", "", "shift 64"),
        ("negate", [i32(1), i32(1), i32(0)], "i32", "", "must be 0"),
        ("table", [i8(1), i8(1, 2)], "i8", "", "256 entries"),
        ("rescale", [i8(1), i32(1), i8(1), i8(0), i8(0)], "i8", rescaling(), "shift 1, outside 2 to 62"),
        ("gather", [ones(1, 2, 1), i32(-1, 0)[None]], "f32", "", "index -1, outside 0 to 1"),
        ("scatter", [ones(1, 2, 1), i32(1, 1)[None], ones(1, 2, 1)], "f32", "", "same index twice"),
        ("reshape", [ones(5), [2, -1]], "tensor<2x?xf32>", "", "cannot reshape"),
        ("slice", [ones(3), [2], [2]], "f32", "", "do not lie within"),
        ("concat", [ones(2, 2), ones(2, 3)], "f32", "axis = 0 : i32", "cannot join"),
        ("matmul", [ones(1, 2, 2), ones(2, 2, 2), f32(0), f32(0)], "f32", "", "cannot multiply"),
        (
            "conv2d",
            [ones(1, 2, 2, 1), ones(1, 1, 1, 1), f32(0), f32(0), f32(0)],
            "f32",
            CONVOLUTION,
            "does not divide",
        ),
        (
            "conv2d",
            [ones(1, 1, 1, 2), ones(1, 1, 1, 1), f32(0), f32(0), f32(0)],
            "f32",
            CONVOLUTION,
            "2 channels",
        ),
        ("tile", [ones(2), [2**40]], "f32", "", "the limit is"),
        ("pad", [ones(2), [0, 2**40], f32(0)], "f32", "", "the limit is"),
        ("add", [ones(2**16, 1), ones(1, 2**16)], "f32", "", "the limit is"),
    ],
)
def test_errors_are_located_at_the_op(name, operands, element, attributes, message):
    with pytest.raises(TosaError, match=rf"^test.mlir:2:\d+: error: .*'tosa.{name}'.*{message}"):
        run_op(name, operands, element, attributes)


@pytest.mark.parametrize(("dtype", "element"), [(np.float32, "f32"), (np.float64, "f64")])
def test_erf_is_accurate_to_a_few_units_in_the_last_place(dtype, element):
    x = np.concatenate([np.linspace(-7, 7, 5001), [1e-20, INF, NAN]]).astype(dtype)
    np.testing.assert_allclose(
        run_op("erf", [x], element), [math.erf(value) for value in x], 3 * np.finfo(dtype).eps
    )


@pytest.mark.parametrize("patch_bytes", [1, 2000, 2**22])
def test_convolutions_match_the_specification_s_loops(patch_bytes, monkeypatch):
    monkeypatch.setattr(tensor_operators, "_PATCH_BYTES", patch_bytes)
    x, weight = (RANDOM.integers(-128, 128, shape, np.int8) for shape in [(2, 6, 5, 3), (3, 2, 3, 3)])
    bias, values, weights = i32(1, 2, 3), x.astype(int) - 7, weight.astype(int) + 5
    plain, depthwise, transposed = (
        np.zeros((2, 3, 5, 3), int),
        np.zeros((2, 3, 5, 3, 3), int),
        np.zeros((2, 12, 6, 3), int),
    )
    for y, column, ky, kx in itertools.product(range(6), range(5), range(2), range(3)):
        if y < 3 and 0 <= (iy := 2 * y - 1 + 2 * ky) < 6 and 0 <= (ix := column - 2 + kx) < 5:
            plain[:, y, column] += values[:, iy, ix] @ weights[:, ky, kx].T
            depthwise[:, y, column] += values[:, iy, ix, :, None] * weights[:, ky, kx].T
        if 0 <= (oy := 2 * y - 1 + ky) < 12 and (ox := column + kx) < 6:
            transposed[:, oy, ox] += values[:, y, column] @ weights[:, ky, kx].T
    geometry = (
        "pad = array<i64: 1, 0, 2, 0>, stride = array<i64: 2, 1>, dilation = array<i64: 2, 1>, acc_type = i32"
    )
    zero_points = [i8(7), i8(-5)]
    assert (run_op("conv2d", [x, weight, bias, *zero_points], "i32", geometry) == plain + bias).all()
    found = run_op(
        "depthwise_conv2d", [x, weight.transpose(1, 2, 3, 0), i32(4), *zero_points], "i32", geometry
    )
    assert (found == depthwise.reshape(2, 3, 5, 9) + 4).all()
    geometry = "out_pad = array<i64: -1, 1, 0, -1>, stride = array<i64: 2, 1>, acc_type = i32"
    assert (
        run_op("transpose_conv2d", [x, weight, bias, *zero_points], "i32", geometry) == transposed + bias
    ).all()


def test_fourier_transforms_are_not_scaled():
    real, imaginary = RANDOM.standard_normal((2, 1, 2, 4), np.float32)
    forward = run_op("fft2d", [real, imaginary], "f32", "inverse = false", results=2)
    np.testing.assert_allclose(
        run_op("fft2d", forward, "f32", "inverse = true", results=2), [8 * real, 8 * imaginary], atol=1e-5
    )
    np.testing.assert_allclose(
        run_op("rfft2d", [row(f32(0, 1, 0, 0))[..., 0]], "f32", results=2),
        [[[[1, 0, -1]]], [[[0, -1, 0]]]],
        atol=1e-7,
    )
    with pytest.raises(TosaError, match="powers of two"):
        run_op("rfft2d", [ones(1, 2, 3)], "f32", results=2)


STATEFUL = """
tosa.variable @total = dense<10> : tensor<i32>
func.func private @less_one(%n: tensor<i32>) -> tensor<i32> {
  %one = "tosa.const"() {values = dense<1> : tensor<i32>} : () -> tensor<i32>
  %0 = tosa.sub %n, %one : (tensor<i32>, tensor<i32>) -> tensor<i32>
  return %0 : tensor<i32>
}
func.func @main(%n: tensor<i32>, %end: tensor<i32>) -> tensor<i32> {
  %0 = tosa.while_loop (%i = %n) : (tensor<i32>) -> tensor<i32> {
    %1 = tosa.greater %i, %end : (tensor<i32>, tensor<i32>) -> tensor<i1>
    tosa.yield %1 : tensor<i1>
  } do {
  ^bb0(%i: tensor<i32>):
    %1 = tosa.variable_read @total : tensor<i32>
    %2 = tosa.add %1, %i : (tensor<i32>, tensor<i32>) -> tensor<i32>
    tosa.variable_write @total, %2 : tensor<i32>
    %3 = func.call @less_one(%i) : (tensor<i32>) -> tensor<i32>
    tosa.yield %3 : tensor<i32>
  }
  %4 = tosa.variable_read @total : tensor<i32>
  return %4 : tensor<i32>
}"""


def test_loops_calls_and_variables_that_start_afresh():
    interpreter = Interpreter(load(STATEFUL), max_entries=100)
    for _ in range(2):
        assert interpreter.run(interpreter.function(), [np.int32(4), np.int32(0)]) == [20]
    with pytest.raises(CannotRunError, match="has not ended"):
        interpreter.run(interpreter.function(), [np.int32(1000), np.int32(0)])
    with pytest.raises(TosaError, match="reads 'total' before it is written"):
        evaluate(load(STATEFUL.replace("= dense<10> :", ":")), [np.int32(1), np.int32(0)])


def test_calls_take_none_of_python_s_stack_and_endless_ones_are_refused():
    type = "tensor<f32>"

    def calling(name, callee):
        return f"func.func @{name}(%x: {type}) -> {type} {{ %y = call @{callee}(%x) : ({type}) -> {type} return %y : {type} }}\n"

    chain = "".join(calling(f"f{number}", f"f{number + 1}") for number in range(1500))
    assert evaluate(
        load(chain + f"func.func @f1500(%x: {type}) -> {type} {{ return %x : {type} }}"),
        [np.float32(2)],
        "f0",
    ) == [2]
    with pytest.raises(CannotRunError, match="nested more than"):
        evaluate(load(calling("main", "main")), [np.float32(2)])


def test_values_are_freed_after_their_last_use():
    type = f"tensor<{2**18}xf32>"
    chain = "\n".join(f"%x{number + 1} = tosa.abs %x{number} : ({type}) -> {type}" for number in range(50))
    module, x = (
        load(f"func.func @main(%x0: {type}) -> {type} {{ {chain} return %x50 : {type} }}"),
        ones(2**18),
    )
    tracemalloc.start()
    evaluate(module, [x])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * x.nbytes


IDENTITY = "func.func @only(%a: tensor<?x2xbf16>, %b: tensor<1xi4>) -> tensor<?x2xbf16> { return %a : tensor<?x2xbf16> }"


def test_results_are_arrays_of_their_own_in_the_element_s_type():
    x = np.ones((1, 2), ml_dtypes.bfloat16)
    for given in (x, ones(1, 2), ones(1, 2).astype(">f4")):
        (found,) = evaluate(load(IDENTITY), [given, i8(7)])
        assert found.dtype == x.dtype and (found == x).all() and not np.shares_memory(found, x)


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ([ones(1, 2)], r"takes 2 inputs \(input0: tensor<\?x2xbf16>, input1: tensor<1xi4>\), but got 1"),
        ([ones(1, 3), i8(0)], r"input0 of 'only' must be a tensor<\?x2xbf16>, but it has shape \[1, 3\]"),
        ([ones(1, 2), i32(0)], "input1 .* given as int8, but it is int32"),
        ([ones(1, 2), i8(8)], "input1 .* outside -8 to 7"),
    ],
)
def test_wrong_inputs_are_named(inputs, message):
    with pytest.raises(TosaError, match=message):
        evaluate(load(IDENTITY), inputs)


def test_a_huge_splat_is_moved_without_being_made_and_is_not_computed_on():
    square, flat = "tensor<1000000x1000000xf32>", "tensor<1000000000000xf32>"
    module = load(f"""func.func @main() -> {flat} {{
      %0 = "tosa.const"() {{values = dense<-2.0> : {square}}} : () -> {square}
      %1 = tosa.transpose %0 {{perms = array<i32: 1, 0>}} : ({square}) -> {square}
      %s = tosa.const_shape {{values = dense<-1> : tensor<1xindex>}} : () -> !tosa.shape<1>
      %2 = tosa.reshape %1, %s : ({square}, !tosa.shape<1>) -> {flat}
      %3 = tosa.abs %2 : ({flat}) -> {flat}
      return %3 : {flat} }}""")
    graph, values = Graph(module.operation), {}
    *views, absolute, _ = graph.nodes()[2:]
    for node in views:
        (values[node.output],) = evaluate_node(node, [values[value] for value in node.inputs])
    splat = values[views[-1].output]
    assert (splat.shape, splat.strides) == ((10**12,), (0,))
    assert evaluate_node(absolute, [splat[:1]]) == [2]
    with pytest.raises(CannotRunError, match="the limit is"):
        evaluate_node(absolute, [splat])


def test_tensor_and_arith_ops():
    module = load("""func.func @main(%x: tensor<?x4xui8>) -> (tensor<?xi8>, tensor<?x3xi8>) {
      %0 = builtin.unrealized_conversion_cast %x : tensor<?x4xui8> to tensor<?x4xi8>
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %nine = arith.constant 9 : i8
      %rows = tensor.dim %0, %c0 : tensor<?x4xi8>
      %last = arith.subi %rows, %c1 : index
      %1 = tensor.extract_slice %0[%last, 1] [1, 2] [1, 2] : tensor<?x4xi8> to tensor<2xi8>
      %2 = tensor.pad %1 low[%c1] high[0] { ^bb0(%i: index): tensor.yield %nine : i8 } : tensor<2xi8> to tensor<?xi8>
      %3 = tensor.cast %2 : tensor<?xi8> to tensor<3xi8>
      %4 = tensor.empty(%c1) : tensor<?x3xi8>
      %5 = tensor.insert_slice %3 into %4[0, 0] [1, 3] [1, 1] : tensor<3xi8> into tensor<?x3xi8>
      return %2, %5 : tensor<?xi8>, tensor<?x3xi8> }""")
    found = evaluate(module, [np.array([[0, 0, 0, 0], [1, 2, 3, 255]], np.uint8)])
    assert [array.tolist() for array in found] == [[9, 2, -1], [[9, 2, -1]]]


def heard(action):
    warnings = []
    with listening(warnings.append):
        return action(), warnings


LEAST, GREATEST = -(2**31), 2**31 - 1
STEEP = np.where(np.arange(513) == 257, 32767, -9).astype(np.int16)


def rescaled(value, multiplier=None):
    return [i32(value), i32(3) if multiplier is None else multiplier, i8(4), i32(0), i32(0)]


@pytest.mark.parametrize(
    ("name", "undefined", "defined", "element", "attributes", "message"),
    [
        ("pow", [f32(-1), f32(2)], [f32(-0.0), f32(2)], "f32", "", "negative base -1"),
        ("pow", [f32(0), f32(0)], [f32(0, 1), f32(1, 0)], "f32", "", "raises 0 to a power"),
        ("pow", [f32(2), f32(INF)], [f32(2), f32(900)], "f32", "", "NaN or infinite"),
        ("rescale", rescaled(8), rescaled(7), "i32", rescaling(), "input 8 where its shift allows -8 to 7"),
        ("rescale", rescaled(-9), rescaled(-8), "i32", rescaling(), "input -9"),
        ("rescale", rescaled(GREATEST, i16(300)), rescaled(1000, i16(300)), "i32", rescaling(scale32="false"), "overflows"),
        ("add", [i32(GREATEST), i32(1)], [i32(GREATEST, 0), i32(0, 1)], "i32", "", "overflows i32"),
        ("sub", [i32(LEAST), i32(1)], [i32(LEAST), i32(-1)], "i32", "", "overflows i32"),
        ("abs", [i32(LEAST)], [i32(LEAST + 1)], "i32", "", "overflows i32"),
        ("negate", [i32(LEAST), i32(0), i32(0)], [i32(GREATEST), i32(0), i32(0)], "i32", "", "overflows i32"),
        ("mul", [i32(GREATEST), i32(9), i8(1)], [i32(GREATEST), i32(9), i8(0)], "i32", "", "overflows i32"),
        ("intdiv", [i32(LEAST), i32(-1)], [i32(LEAST, 1), i32(1, -1)], "i32", "", "overflows i32"),
        ("reduce_sum", [i32(GREATEST, 1, -5)], [i32(GREATEST, -5, 1)], "i32", "axis = 0 : i32", "overflows i32"),
        ("table", [i16(0), STEEP], [i16(-1), STEEP], "i32", "", "overflows i16"),
    ],
)  # fmt: skip
def test_what_is_undefined_gets_a_warning_at_the_op(name, undefined, defined, element, attributes, message):
    _, (warning,) = heard(lambda: run_op(name, undefined, element, attributes))
    assert warning.severity == "warning" and warning.position.line == 2
    assert f"'tosa.{name}' op" in warning.message and message in warning.message
    assert heard(lambda: run_op(name, defined, element, attributes))[1] == []


def test_an_op_is_warned_of_once_and_never_by_folding_or_on_the_terminal(capfd):
    type = "tensor<1xf32>"
    interpreter = Interpreter(
        load(f"func.func @main(%x: {type}) -> {type} {{ %r = tosa.pow %x, %x : ({type}, {type}) -> {type} return %r : {type} }}")
    )  # fmt: skip
    main = interpreter.function()
    assert heard(lambda: evaluate_node(main.blocks[0].first, [f32(-1), f32(2)])) == ([1], [])
    assert len(heard(lambda: [interpreter.run(main, [f32(-1)]) for _ in range(2)])[1]) == 1
    assert run_op("pow", [f32(-2), f32(2)], "f32") == 4 and capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("dtype", "element", "first"), [(ml_dtypes.bfloat16, "bf16", 511), (np.float16, "f16", 512), (np.float32, "f32", 512)]
)  # fmt: skip
def test_resize_works_out_positions_in_its_own_float_type(dtype, element, first):
    """In bf16, 511 / 1023 is 512 / 1024."""
    operands = [np.array([0, 1], dtype).reshape(1, 1, 2, 1), [1, 1, 1023, 1], [0, 0], [0, 0]]
    assert run_op("resize", operands, element, NEAREST).argmax() == first
    positions = np.arange(1024).astype(dtype) / np.array(1023).astype(dtype)
    assert np.array_equal(run_op("resize", operands, element, BILINEAR).ravel(), positions)
