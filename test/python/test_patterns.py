"""The matchers give what their patterns compute, and nothing for a near miss."""

import math

import numpy as np
import pytest

import tosa_ir
import tosa_passes
from tosa_ir import Builder
from tosa_ir.graph import Graph
from tosa_passes import patterns

SHAPE = (2, 8, 8)
WEIGHT, BIAS = np.linspace(0.5, 2, 8, dtype="f4"), np.linspace(-1, 1, 8, dtype="f4")


def matches(matcher, make, *passes, dtype="f32", **options):
    """What is found in the graph, with the name of each value's op in the place of the value."""
    b = Builder()
    module = b.finish(make(b, b.input(SHAPE, dtype), **options))
    tosa_passes.run(module, list(passes))
    found = [each for node in Graph(module.operation).nodes() if (each := matcher(node))]
    return [each._replace(input=each.input.producer and each.input.producer.name) for each in found]


def softmax(b, x, peak=2, total=2, mask=None, filler=0, marker=-math.inf, other=False, columns=0):
    powers = b.exp(x if peak is None else x - b.reduce_max(x, peak))
    y = b.reciprocal(b.reduce_sum(b.exp(x) if other else powers, total)) * powers
    if mask is not None:
        y = b.select(b.reduce_all(b.equal(x, marker), mask), filler, y)
    return y @ b.input([2, 8, columns]) if columns else y


@pytest.mark.parametrize(
    ("options", "wanted"),
    [
        ({}, [(None, 2, False)]),
        ({"peak": 1, "total": 1}, [(None, 1, False)]),
        ({"peak": None}, [(None, 2, False)]),
        ({"mask": 2}, [(None, 2, True)]),
        ({"peak": 1}, [("tosa.sub", 2, False)]),  # Another axis's maximum is a part of the input.
        ({"mask": 1}, [(None, 2, False)]),
        ({"mask": 2, "filler": 1}, [(None, 2, False)]),
        ({"mask": 2, "marker": -1e9}, [(None, 2, False)]),
        ({"other": True}, []),
    ],
)
def test_softmax(options, wanted):
    assert [each[:3] for each in matches(patterns.softmax, softmax, **options)] == wanted


@pytest.mark.parametrize("mask", [None, 2])
def test_a_softmax_that_divides_after_the_product_is_put_together_again(mask):
    (found,) = matches(patterns.softmax, softmax, tosa_passes.Optimize(), mask=mask, columns=3)
    assert found[:3] == (None, 2, mask is not None) and found.product is not None

    @tosa_passes.rule(tosa_ir.ops.Mul)
    def squares_instead(op, rw):
        found = patterns.softmax(op)
        return found and found.finish(rw, rw.mul(found.input, found.input))

    b = Builder()
    module = b.finish(softmax(b, b.input(SHAPE), mask=mask, columns=3))
    tosa_passes.run(module, [tosa_passes.Optimize(), tosa_passes.rules_pass("mine", [squares_instead])()])
    x, values = np.arange(128, dtype="f4").reshape(SHAPE), np.arange(48, dtype="f4").reshape(2, 8, 3)
    wanted = (x * x) @ values
    if mask:
        x[1, 3], wanted[1, 3] = -np.inf, 0
    np.testing.assert_allclose(tosa_ir.evaluate(module, [x, values])[0], wanted, rtol=1e-6)


@pytest.mark.parametrize(
    ("axis", "factor", "count"), [(2, (2, 8, 1), 1), (1, (2, 8, 1), 0), (2, (2, 1, 8), 0)]
)
def test_a_late_division_must_be_that_of_each_row(axis, factor, count):
    def late(b, x):
        powers = b.exp(x)
        return (powers @ b.input(SHAPE)) * b.reshape(b.reciprocal(b.reduce_sum(powers, axis)), factor)

    assert len(matches(patterns.softmax, late)) == count


@pytest.mark.parametrize(("marker", "guards", "count"), [(-math.inf, 2, 1), (0, 2, 0), (-math.inf, 1, 0)])
def test_a_guard_must_be_on_the_maximum_too_and_for_minus_infinity(marker, guards, count):
    def guarded(b, x):
        peak = b.reduce_max(x, 2)
        is_masked = b.equal(peak, marker)
        powers = b.exp(x - (b.select(is_masked, 0, peak) if guards == 2 else peak))
        return powers * b.select(is_masked, 0, b.reciprocal(b.reduce_sum(powers, 2)))

    assert [each.masked for each in matches(patterns.softmax, guarded)] == [True] * count


def norm(b, x, centre=2, axis=2, share=1 / 8, root="rsqrt", power=None, weight=None, bias=None, of_x=False):
    y = x if centre is None else x - b.reduce_sum(x, centre) * (1 / 8)
    z = x if of_x else y
    total = 0.25 + b.reduce_sum(b.pow(z, power) if power else z * z, axis) * share
    roots = {"rsqrt": b.rsqrt, "onnx": lambda v: b.reciprocal(b.pow(v, 0.5)), "sqrt": lambda v: b.pow(v, 0.5)}
    y = y * roots[root](total)
    y = y if weight is None else y * weight
    return y if bias is None else y + bias


@pytest.mark.parametrize(
    ("options", "layer", "rms"),
    [
        ({}, [(None, 2, 0.25)], []),
        ({"dtype": "bf16"}, [(None, 2, 0.25)], []),
        ({"centre": 1, "axis": 1, "root": "onnx", "power": 2}, [(None, 1, 0.25)], []),
        ({"centre": None}, [], [(None, 2, 0.25)]),
        ({"centre": 1}, [], [("tosa.sub", 2, 0.25)]),
        ({"share": 1 / 7}, [], []),
        ({"root": "sqrt"}, [], []),
        ({"power": 4}, [], []),
        ({"of_x": True}, [], []),
    ],
)
def test_norms(options, layer, rms):
    assert [each[:3] for each in matches(patterns.layer_norm, norm, **options)] == layer
    assert [each[:3] for each in matches(patterns.rms_norm, norm, **options)] == rms


def test_a_norm_takes_in_the_constants_that_vary_only_along_its_axis():
    (found,) = matches(patterns.layer_norm, norm, weight=WEIGHT, bias=BIAS)
    assert found.weight.tolist() == WEIGHT.tolist() and found.bias.tolist() == BIAS.tolist()
    (found,) = matches(patterns.layer_norm, norm, weight=3, bias=BIAS[:, None])
    assert found.weight.tolist() == [3] * 8 and found.bias is None


def tanh_gate(b, x, cubic=0.044715):
    return b.tanh(0.7978845608 * (x + b.pow(x, 3) * cubic))


@pytest.mark.parametrize(
    ("make", "wanted"),
    [
        (lambda b, x: x * ((b.erf(x * 0.70710678) + 1) * 0.5), [("erf", 1, 1)]),
        (lambda b, x: x * (b.erf(x * 0.70710678) + 1) * 0.5, [("erf", 1, 1)]),
        (lambda b, x: x * b.erf(x) + x, [("erf", math.sqrt(2), math.sqrt(2))]),
        (lambda b, x: x * 0.5 * (1 + tanh_gate(b, x)), [("tanh", 1, 1)]),
        (lambda b, x: x * (1 + b.tanh(x * (x * x * 0.28541927 + 1.59576912))), [("tanh", 2, 1)]),
        (lambda b, x: x * 0.5 * (1 + tanh_gate(b, x, 0.045)), []),
        (lambda b, x: x * (1 + b.tanh(x)), []),
        (lambda b, x: x * (2 + b.erf(x)), []),
        (lambda b, x: x * (1 - b.erf(x)), []),
        (lambda b, x: x * (1 + b.erf(x * x)), []),
        (lambda b, x: b.abs(x) * (1 + b.erf(x)), []),
    ],
)
def test_gelu(make, wanted):
    assert [each[1:] for each in matches(patterns.gelu, make)] == [pytest.approx(each) for each in wanted]
