"""Reading .tflite files: what is kept, what is carried through, and damage."""

import random

import numpy as np
import pytest

import tosa_ir
from tflite_models import Net, on_micro, streaming
from tosa_ir import TosaError
from tosa_ir.ends import End, recorded_ends
from tosa_ir.tflite.encoding import encode
from tosa_ir.tflite.model import Operator
from tosa_ir.tflite.parsing import parse
from tosa_passes.tflite.runtime import run_tflite


def classifier():
    n = Net()
    y = n.conv(n.input("INT8", (1, 5, 5, 2)), 3, stride=2)
    y = n.op("ADD", [y, n.conv(y, 3)], n.tensor("INT8", y.shape))
    y = n.op("MEAN", [y, n.ints([1, 2])], n.tensor("INT8", (1, 3)))
    n.op("DEQUANTIZE", [n.softmax(y)], n.tensor("FLOAT32", (1, 3)))
    return n


def test_names_scales_and_zero_points_are_kept(tmp_path):
    n = classifier()
    (x,), (y,) = n.graph.inputs, n.graph.outputs
    x.name = 'a "name"\n'
    (tmp_path / "model.bin").write_bytes(n.file())
    module = tosa_ir.load(str(tosa_ir.load(tmp_path / "model.bin")).encode())
    assert recorded_ends(module.body.operations[0].operation) == (
        [End(x.name, x.scales[0], x.zero_point)],
        [End(y.name)],
    )


def test_an_unknown_batch_is_1_and_its_shape_arithmetic_goes():
    n = Net()
    x = n.input("INT8", (1, 2, 3))
    x.signature = (-1, 2, 3)
    batch = n.op(
        "SLICE",
        [n.op("SHAPE", [x], n.tensor("INT32", [3])), n.ints([0]), n.ints([1])],
        n.tensor("INT32", [1]),
    )
    n.op(
        "RESHAPE", [x, n.op("CONCATENATION", [batch, n.ints([6])], n.tensor("INT32", [2]))], n.like(x, (1, 6))
    )
    text = str(tosa_ir.load(n.file()))
    assert "tensor<1x6xi8>" in text and "i32" not in text


def test_state_lasts_from_call_to_call():
    n = streaming(initial=5)
    calls = [n.inputs() for _ in range(5)]
    expected = on_micro(n.file(), calls)
    assert np.array_equal(run_tflite(n.file(), calls), expected)
    assert np.array_equal(tosa_ir.evaluate(tosa_ir.load(n.file()), calls[0]), expected[0])


def test_an_op_that_is_not_expressed_is_carried_through():
    n = classifier()
    y, z = n.graph.outputs[0], n.tensor("FLOAT32", (1, 3))
    n.graph.operators.append(Operator("Mine", [y, None], [z], custom_options=b"\1\2", version=3))
    n.op("L2_NORMALIZATION", [z], n.like(z))
    module = tosa_ir.load(n.file())
    assert str(module).count('domain_name = "tflite"') == 2 and 'operator_name = "Mine"' in str(module)
    mine = parse(encode(parse(n.file(), "")), "").main.operators[-2]
    assert (mine.name, mine.inputs[1], mine.custom_options, mine.version) == ("Mine", None, b"\1\2", 3)
    with pytest.raises(TosaError, match="operator 6: error: cannot run Mine: it is a custom op"):
        run_tflite(n.file(), [n.inputs()])


def test_four_bit_weights():
    n = Net()
    n.conv(n.input("INT8", (1, 4, 4, 3)), 3)
    weights = n.graph.operators[0].inputs[1]
    nibbles = np.append(weights.array.ravel().view("u1") & 15, np.uint8(0))
    weights.type, weights.data = "INT4", (nibbles[::2] | nibbles[1::2] << 4).tobytes()
    inputs = n.inputs()
    assert np.array_equal(tosa_ir.evaluate(tosa_ir.load(n.file()), inputs), on_micro(n.file(), [inputs])[0])


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (
            lambda ops: setattr(ops[0].outputs[0], "shape", (1, 4, 3, 3)),
            "operator 0: error: CONV_2D is malformed: it gives",
        ),
        (lambda ops: ops[0].options.update(stride_h=0), "strides and dilations must be positive"),
        (lambda ops: setattr(ops[0].inputs[1], "shape", (9, 3, 3, 2)), "takes 162 bytes, but has 54"),
        (lambda ops: setattr(ops[0].outputs[0], "shape", (2**30, 2**30)), "has the shape"),
        (
            lambda ops: setattr(ops[0].outputs[0], "scales", [np.nan]),
            "a scale that is negative or not finite",
        ),
        (lambda ops: ops[2].inputs.pop(), "ADD is malformed: it lacks input 1"),
        (lambda ops: ops.pop(0), "nothing has computed the tensor"),
        (lambda ops: ops.append(Operator("ethos-u", [], [], custom_options=b"")), "already compiled"),
    ],
)
def test_a_malformed_model_is_refused(damage, message):
    n = classifier()
    damage(n.graph.operators)
    with pytest.raises(TosaError, match=message):
        tosa_ir.load(n.file(), name="m.tflite")


@pytest.mark.parametrize("data", [b"", b"module {}", b"\x1c\0\0\0TFL3\x14\0 \0"])
def test_what_is_no_model_is_refused(data):
    with pytest.raises(TosaError, match=r"m\.tflite: error: the file is"):
        tosa_ir.load(data, name="m.tflite")


@pytest.mark.parametrize("build", [classifier, streaming])
def test_seeded_damage_gives_a_located_error_or_a_valid_module(build):
    data, rng, refused = build().file(), random.Random(0), 0
    for _ in range(250):
        damaged = bytearray(data[: rng.choice([len(data)] * 7 + [rng.randrange(1, len(data))])])
        for _ in range(rng.choice([1, 1, 3])):
            damaged[rng.randrange(len(damaged))] = rng.choice([0, 1, 2, 127, 255, rng.randrange(256)])
        try:
            module = tosa_ir.load(bytes(damaged), name="m.tflite")
        except TosaError as error:
            assert error.position.file.startswith("m.tflite")
            refused += 1
        else:
            assert module.operation.verify()
    assert 100 < refused < 250
