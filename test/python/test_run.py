"""What `tosa-run` is made of: NumPy's files, and the llvm engine. lit tests the command itself."""

import io
import pickle

import ml_dtypes
import numpy as np
import pytest

import tosa_ir
from random_graphs import random_graph
from tosa_ir.arrays import read_arrays, write_arrays
from tosa_ir.graph import Graph
from tosa_ir.interpreter.comparison import compare
from tosa_opt.interface import inputs_for, outputs_for
from tosa_passes.checking.llvm_engine import CompiledFunction


def test_one_file_holds_both_sides_in_numerical_order_and_widened(tmp_path):
    inputs = [np.array(number, np.int8) for number in range(12)]
    with open(tmp_path / "a.npz", "wb") as file:
        write_arrays(
            file,
            inputs,
            [np.array([1.5], dtype) for dtype in (ml_dtypes.bfloat16, ml_dtypes.float8_e5m2, np.float16)],
        )
    assert read_arrays([str(tmp_path / "a.npz")], "input") == inputs
    assert [array.dtype for array in read_arrays([str(tmp_path / "a.npz")], "output")] == [
        np.float32,
        np.float32,
        np.float16,
    ]


class Trap:
    def __reduce__(self):
        return pytest.fail, ("unpickled",)


def saved(save, *arrays, **named):
    file = io.BytesIO()
    save(file, *arrays, **named)
    return file.getvalue()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (pickle.dumps(Trap()), "neither"),
        (b"", "neither"),
        (saved(np.save, np.array([Trap()])), "Python objects"),
        (saved(np.savez, input0=np.array([Trap()])), "Python objects"),
        (saved(np.savez, np.ones(1)), "must be called input0, input1 and so on, not arr_0"),
        (saved(np.savez, input0=1, input2=1), "must be called"),
        (saved(np.savez, input0=np.ones(9))[:-30], "cannot read the arrays"),
        (saved(np.save, np.ones(9))[:-8], "cannot read the arrays"),
    ],
    ids=range(8),
)
def test_bad_files_are_refused(data, message, tmp_path):
    (tmp_path / "bad").write_bytes(data)
    with pytest.raises(tosa_ir.TosaError, match=f"bad: error: .*{message}"):
        read_arrays([str(tmp_path / "bad")], "input")


NAMED = """
func.func @main(%x: tensor<2xi8> {tosa.tensor_name = "serving/image:0"}, %n: tensor<2xi8> loc("input0"), %u: tensor<2xi8>)
    -> (tensor<2xi8> {tosa.tensor_name = "pixels"}, tensor<2xi32>) {
  %m = "tosa.const"() {values = dense<16384> : tensor<1xi16>} : () -> tensor<1xi16>
  %s = "tosa.const"() {values = dense<14> : tensor<1xi8>} : () -> tensor<1xi8>
  %z = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %mask = "tosa.const"() {values = dense<255> : tensor<1xi32>} : () -> tensor<1xi32>
  %0 = tosa.reverse %x {axis = 0 : i32} : (tensor<2xi8>) -> tensor<2xi8>
  %1 = tosa.rescale %0, %m, %s, %z, %z {input_unsigned = true, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = false}
    : (tensor<2xi8>, tensor<1xi16>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2xi8>
  %2 = tosa.rescale %1, %m, %s, %z, %z {input_unsigned = false, output_unsigned = true, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = false}
    : (tensor<2xi8>, tensor<1xi16>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2xi8>
  %3 = tosa.cast %u : (tensor<2xi8>) -> tensor<2xi32>
  %4 = tosa.bitwise_and %3, %mask : (tensor<2xi32>, tensor<1xi32>) -> tensor<2xi32>
  return %2, %4 : tensor<2xi8>, tensor<2xi32>
}"""


def matched(side, folder, arrays):
    module = tosa_ir.load(NAMED.encode())
    np.savez(folder / "a.npz", **arrays)
    found = side(next(Graph(module.operation).functions()), [str(folder / "a.npz")])
    return [(array.dtype.name, array.tolist()) for array in found]


@pytest.mark.parametrize("names", [["serving/image:0", "input0", "input2"], ["input0", "input1", "input2"]])
@pytest.mark.parametrize("dtype", ["u1", ">u2", "i8"])
def test_inputs_have_the_names_of_the_model_and_any_integers_that_fit(tmp_path, names, dtype):
    arrays = [np.array([200, 1], dtype), np.array([-128, 127]), np.array([0, 255], dtype)]
    found = matched(inputs_for, tmp_path, dict(reversed(list(zip(names, arrays)))))
    assert found == [("int8", [-56, 1]), ("int8", [-128, 127]), ("int8", [0, -1])]


def test_so_have_expected_outputs(tmp_path):
    found = matched(outputs_for, tmp_path, {"output1": [1, 2], "pixels": np.array([200, 1], np.uint8)})
    assert found == [("int8", [-56, 1]), ("int32", [1, 2])]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            {"input0": [-1, 0]},
            "input0 of 'main' is a tensor<2xi8> that is read as unsigned, so it cannot hold -1",
        ),
        ({"input0": [256, 0]}, "cannot hold 256"),
        (
            {"input1": np.array([200, 0], np.uint8)},
            "input1 of 'main' is a tensor<2xi8>, so it cannot hold 200",
        ),
        ({"input7": [0, 0]}, r"and so on \(or, as in the model, serving/image:0, input0, input2\)"),
    ],
)
def test_inputs_that_do_not_fit_are_refused(tmp_path, change, message):
    with pytest.raises(tosa_ir.TosaError, match=message):
        matched(inputs_for, tmp_path, {f"input{number}": [0, 0] for number in range(3)} | change)


def assert_engines_agree(text, inputs):
    module = tosa_ir.load(text.encode())
    compiled = CompiledFunction(module, "main", [array.shape for array in inputs])
    for expected, found in zip(tosa_ir.evaluate(module, inputs), compiled.run(inputs), strict=True):
        assert expected.dtype == found.dtype and not compare(expected, found, 1e-4).fault


@pytest.mark.parametrize("seed", range(6))
def test_the_engines_agree_on_random_graphs(seed):
    assert_engines_agree(*random_graph(seed))


def test_the_engines_agree_on_unsigned_quantised_boolean_and_strided_data():
    quantised = "tensor<2x3x!quant.uniform<i8:f32, 0.5>>"
    text = f"""func.func @main(%x: tensor<?x3xui8>, %q: {quantised}) -> (tensor<?x3xi1>, tensor<?x6xui8>, tensor<?x3xui8>) {{
      %0 = tosa.cast %x : (tensor<?x3xui8>) -> tensor<?x3xf32>
      %1 = tosa.cast %q : ({quantised}) -> tensor<2x3xf32>
      %2 = tosa.greater %0, %1 : (tensor<?x3xf32>, tensor<2x3xf32>) -> tensor<?x3xi1>
      %3 = tosa.concat %x, %x {{axis = 1 : i32}} : (tensor<?x3xui8>, tensor<?x3xui8>) -> tensor<?x6xui8>
      return %2, %3, %x : tensor<?x3xi1>, tensor<?x6xui8>, tensor<?x3xui8> }}"""
    assert_engines_agree(text, [np.array([[200, 1, 2], [3, 4, 255]], np.uint8), np.full((2, 3), 3, np.int8)])


@pytest.mark.parametrize(
    ("values", "type", "message"),
    [("dense<1>", "i4", "cannot run i4"), ("dense_resource<__elided__>", "f32", "elided")],
)
def test_the_llvm_engine_refuses_what_it_would_get_wrong(values, type, message):
    type = f"tensor<2x{type}>"
    text = f'func.func @main() -> {type} {{ %0 = "tosa.const"() {{values = {values} : {type}}} : () -> {type} return %0 : {type} }}'
    with pytest.raises(tosa_ir.TosaError, match=message):
        CompiledFunction(tosa_ir.load(text.encode()), "main", [])
