"""--tosa-legalize keeps the values of what it passes, and refuses the rest where it stands."""

import numpy as np
import pytest

import odd_ops
import tosa_ir
import tosa_passes
from tosa_ir import Builder, TosaError, ops
from tosa_ir.graph import Graph
from tosa_passes import Legalize, rule


def legalized(case, **options):
    text = case if isinstance(case, str) else odd_ops.text_of(*case)
    module = tosa_ir.load(text.encode(), name="odd.mlir")
    with tosa_ir.listening(lambda remark: None):
        tosa_passes.run(module, Legalize(**options))
    return module


def assert_same_values(case):
    text = case if isinstance(case, str) else odd_ops.text_of(*case)
    inputs, module = odd_ops.inputs_for(text), legalized(text)
    (wanted,) = tosa_ir.evaluate(tosa_ir.load(text.encode()), inputs)
    (found,) = tosa_ir.evaluate(module, [x.view(x.dtype.str.replace("u", "i")) for x in inputs])
    assert "ui" not in str(module) and "input_unsigned = true}" not in str(module)
    np.testing.assert_array_equal(found, wanted.astype(found.dtype))


def name_of(case):
    return f"{case[0]}-{case[1][0]}-{case[2]}"


UNSIGNED = [
    case
    for dtype in ("ui8", "ui16")
    for case in odd_ops.of_type(dtype)
    if case[0] not in ("clz", "intdiv", "reduce_product", "tile")
    and not case[2].endswith("64")
    and (dtype == "ui8" or case[0] not in ("negate", "avg_pool2d", "resize", "matmul", "conv2d"))
]
OTHERS = [
    ("maximum", ["9xui32", "4000000000:1xui32"], "9xui32"),
    ("cast", ["24xf32"], "24xui8"),
    ("cast", ["24xi8"], "24xf32", "input_unsigned = true"),
    ("cast", ["24xi8"], "24xui16"),
]


@pytest.mark.parametrize("case", UNSIGNED + OTHERS, ids=name_of)
def test_an_op_on_unsigned_integers_keeps_its_bits(case):
    assert_same_values(case)


def test_an_unsigned_quantised_type_is_treated_as_its_integers():
    attributes = f"{odd_ops.POOL}, acc_type = i32"
    text = odd_ops.text_of("avg_pool2d", ["1x3x3x2xui8", "200:1xui8", "90:1xui8"], "1x3x2x2xui8", attributes)
    quantised = text.replace("x2xui8", "x2x!quant.uniform<u8:f32, 0.5:200>")
    assert str(legalized(quantised)) == str(legalized(text))


@pytest.mark.parametrize(
    ("case", "complaint"),
    [
        (odd_ops.rescale("u32", "i32"), "is unsigned beside a side that is wide"),
        (odd_ops.rescale("i8", "i8", shift=1), "has shift 1, outside 2 to 62"),
        (odd_ops.rescale("i8", "i8", "5:1xi16", mode="DOUBLE"), "needs scale32"),
        (("intdiv", ["4xi32", "0:1xi32"], "4xi32"), "divides by zero"),
        (("table", ["4xi8", "1:100xi8"], "4xi8"), "needs a table of 256 entries"),
        (("slice", ["4xf32", [3], [2]], "2xf32"), "reaches outside its input"),
        (("abs", ["2x1x2x1x2x1x2xf32"], "2x1x2x1x2x1x2xf32"), "a rank above 6"),
        (("negate", ["4xui16", "0:1xui16", "0:1xui16"], "4xui16"), "on unsigned integers"),
        (
            ("resize", ["1x3x3x1xf32", [2, 1, 2, 1], [0, 0], [4, 0]], "1x9x5x1xf32", odd_ops.NEAREST),
            "border_y must be in the range",
        ),
    ],
)
def test_what_no_input_can_make_run_is_refused(case, complaint):
    with pytest.raises(TosaError, match=complaint) as caught:
        legalized(case)
    assert caught.value.position.file == "odd.mlir" and caught.value.position.line


@pytest.mark.parametrize(
    ("case", "complaint"),
    [
        (("gather", ["1x3x2xf32", "3:1x2xi32"], "1x2x2xf32"), "an index that is out of range"),
        (("gather", ["1x3x2xf32", "-1:1x2xi32"], "1x2x2xf32"), "an index that is out of range"),
        (("scatter", ["1x3x2xf32", "1:1x2xi32", "1x2x2xf32"], "1x3x2xf32"), "writes to one index twice"),
    ],
)
def test_a_bad_constant_index_gets_a_warning(case, complaint):
    module, heard = tosa_ir.load(odd_ops.text_of(*case).encode(), name="odd.mlir"), []
    with tosa_ir.listening(heard.append):
        tosa_passes.run(module, Legalize())
    (warning,) = [each for each in heard if each.severity == "warning"]
    assert complaint in warning.message and warning.position.file == "odd.mlir"


def test_a_multiple_of_minus_one_is_what_the_result_says():
    x = np.arange(6, dtype=np.float32).reshape(2, 3)
    module = legalized(("tile", ["2x3xf32", [-1, 2]], "6x6xf32"))
    assert (tosa_ir.evaluate(module, [x])[0] == np.tile(x, (3, 2))).all()


@pytest.mark.parametrize("seed", range(6))
def test_a_transpose_of_any_rank_is_done_within_rank_6(seed):
    rng = np.random.default_rng(seed)
    sizes, perms = rng.choice([1, 2, 2, 2, 3], 7 + seed).tolist(), rng.permutation(7 + seed)
    x = np.arange(np.prod(sizes), dtype=np.int32)
    b = Builder()
    module = b.finish(b.reshape(b.transpose(b.reshape(b.input(x.shape, "i32"), sizes), perms), [-1]))
    tosa_passes.run(module, Legalize())
    assert (
        max(len(y.shape) for op in Graph(module.operation).nodes() for y in op.outputs if y.maybe_type) <= 6
    )
    assert (tosa_ir.evaluate(module, [x])[0] == x.reshape(sizes).transpose(perms).ravel()).all()


def test_a_users_rule_replaces_a_foreign_op_and_its_result_is_made_legal_too():
    @rule("math.sqrt")
    def root_as_power(op, rw):
        return rw.pow(op.inputs[0], 0.5)

    text = """func.func @main(%x: tensor<2xf64>) -> tensor<2xf64> {
      %y = math.sqrt %x : tensor<2xf64>
      return %y : tensor<2xf64>
    }"""
    module = legalized(text, rules=[root_as_power])
    assert any(isinstance(op, ops.Pow) for op in Graph(module.operation).nodes())
    assert tosa_ir.evaluate(module, [np.array([4, 9], np.float32)])[0].tolist() == [2, 3]
    with pytest.raises(TosaError, match=r"'math\.sqrt' is not an op of TOSA 1\.0.*rules=FILE"):
        legalized(text, rules=[root_as_power], skip=["root-as-power"])
