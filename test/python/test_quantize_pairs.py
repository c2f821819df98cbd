"""--tosa-quantize without samples, on graphs that state their scales; and ONNX files."""

import importlib.util
from pathlib import Path

import numpy as np
import pytest

import tosa_ir
import tosa_passes
from float_graphs import module_of, norm, softmax, weights
from test_quantize import draw, results
from tosa_ir import TosaError

EXAMPLES = Path(__file__).parents[2] / "examples"


def quantise(b, x, scale, zero_point, by_floor=False):
    steps = x * (1 / scale)
    return b.cast(b.clamp((b.floor(steps + 0.5) if by_floor else steps) + zero_point, -128, 127), "i8")


def pair(b, x, scale, zero_point=0, by_floor=False):
    return b.cast(b.cast(quantise(b, x, scale, zero_point, by_floor), "i32") - zero_point, "f32") * scale


def stored(*shape, most=127):
    return np.random.default_rng(shape).integers(-most, most + 1, shape).astype(np.int8)


def float_layers(b):
    x = pair(b, b.input([1, 6, 6, 3]), 1 / 60, 3)
    weight = b.cast(stored(4, 3, 3, 3, most=40), "f32") * np.float32([1, 2, 3, 4]).reshape(4, 1, 1, 1) * 0.002
    y = pair(b, b.clamp(b.conv2d(x, weight, weights(4), pad=1), 0), 1 / 50, -100, by_floor=True)
    gate = pair(b, b.sigmoid(y), 1 / 256, -128)
    z = pair(b, b.concat([pair(b, y * gate, 1 / 64, -128), x], 3), 1 / 40, -30)
    return pair(b, z + b.cast(stored(6, 6, 7), "f32") * 0.01, 1 / 25, 5)


def integer_layers(b):
    x = b.with_scale(quantise(b, b.input([1, 3, 6, 6]), 1 / 60, 3), 1.0, 3)
    sums = b.conv2d(x, b.constant(stored(4, 1, 1, 3), scale=1.0), [5, -9, 700, 0], layout="NCHW")
    y = pair(b, b.cast(sums, "f32") * np.float32([1, 2, 3, 4]).reshape(4, 1, 1) * 1e-4, 1 / 16)
    return pair(b, b.max_pool2d(y, 2, layout="NCHW"), 1 / 10, -7)


def narrow_average(b):
    return pair(b, b.avg_pool2d(pair(b, b.input([1, 8, 8, 2]), 1 / 63), 4), 1 / 100)


def probabilities(b):
    return pair(b, softmax(b, pair(b, b.input([3, 5]), 1 / 60)), 1 / 256, -128)


def differences(build, module, report):
    samples = draw(module_of(build), 8)
    return (
        np.abs(results(module, samples)[0] - results(module_of(build), samples)[0]) / report.outputs[0].scale
    )


@pytest.mark.parametrize(
    ("build", "scale", "zero_point", "mean_steps"),
    [
        (float_layers, 1 / 25, 5, 0.1),
        (integer_layers, 1 / 10, -7, 0.1),
        (narrow_average, 1 / 100, 0, 0.6),
        (probabilities, 1 / 256, -128, 0.1),
    ],
)
def test_pairs_become_integer_ops_with_the_same_scales(build, scale, zero_point, mean_steps):
    module = module_of(build)
    (report,) = tosa_passes.run(module, "tosa-quantize")
    assert "xf32" not in str(module)
    assert report.outputs[0][1:] == (pytest.approx(scale, rel=1e-5), zero_point)
    steps = differences(build, module, report)
    assert steps.max() < 1.01 and steps.mean() < mean_steps


def test_what_no_pair_gives_a_scale_stays_float():
    def build(b):
        x = norm(b, pair(b, b.input([3, 8]), 1 / 60))
        return pair(b, b.matmul(pair(b, x, 1 / 40), stored(8, 4) * np.float32(0.003)), 1 / 50)

    module = module_of(build)
    (report,) = tosa_passes.run(module, "tosa-quantize")
    assert "tosa.rsqrt" in [op.op for op in report.float_ops] and "tosa.matmul" not in str(module)
    assert differences(build, module, report).max() < 1.01


@pytest.mark.parametrize(
    "build", [lambda b: b.tanh(b.input([4])), lambda b: b.cast(b.tanh(b.input([4])) * 99.0, "i8")]
)
def test_a_model_without_pairs_needs_samples(build):
    with pytest.raises(TosaError, match="states no scales, so quantising needs samples"):
        tosa_passes.run(module_of(build), "tosa-quantize")


def test_an_onnx_file_without_the_extra_gets_the_install_line(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(TosaError, match=r"model.onnx: error: .*extra \[onnx\].*pip install torch-mlir onnx"):
        tosa_ir.load(EXAMPLES / "model.onnx")
