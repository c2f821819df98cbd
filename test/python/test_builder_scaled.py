"""The builder's quantised arithmetic, locations, resources, and the record of a function's ends."""

import numpy as np
import pytest

import tosa_ir
import tosa_passes
from tosa_ir import Builder, TosaError
from tosa_ir.ends import End, record_ends, recorded_ends


def whole_range(dtype, seed):
    limits = np.iinfo(dtype)
    drawn = np.random.default_rng(seed).integers(limits.min, limits.max + 1, 254)
    return np.array([limits.min, limits.max, *drawn], dtype)


@pytest.mark.parametrize(("op", "function"), [("add", np.add), ("sub", np.subtract), ("mul", np.multiply)])
@pytest.mark.parametrize(("dtype", "zero_points"), [(np.int8, (-128, 17, 5)), (np.int16, (0, 0, 0))])
@pytest.mark.parametrize("scales", [(0.02, 0.07), (0.07, 0.001), (0.03, 0.03)])
def test_arithmetic_gives_the_nearest_integer(op, function, dtype, zero_points, scales):
    x, y = whole_range(dtype, 0)[:, None], whole_range(dtype, 1)
    real = function(*[scale * (q - float(zero)) for q, scale, zero in zip((x, y), scales, zero_points)])
    limits = np.iinfo(dtype)
    scale = 0.9 * np.abs(real).max() / limits.max
    b = Builder()
    sides = [b.input(q.shape, dtype, scale=s, zero_point=z) for q, s, z in zip((x, y), scales, zero_points)]
    result = getattr(b, op)(*sides, scale=scale, zero_point=zero_points[2])
    assert (result.scale, result.zero_point) == (scale, zero_points[2])
    (found,) = tosa_ir.evaluate(b.finish(result), [x, y])
    assert np.abs(found - np.clip(real / scale + zero_points[2], limits.min, limits.max)).max() < 0.501


@pytest.mark.parametrize(("dtype", "scale", "error"), [(np.int8, 2**-5, 0.5), (np.int16, 2**-13, 1.8)])
def test_a_lookup_follows_its_function(dtype, scale, error):
    b, x = Builder(), whole_range(dtype, 2)
    result = b.lookup(b.input(x.shape, dtype, scale=scale, zero_point=3), np.tanh, scale / 3, -2)
    (found,) = tosa_ir.evaluate(b.finish(result), [x])
    assert found.dtype == dtype
    assert np.abs(found - (np.tanh(scale * (x - 3.0)) * 3 / scale - 2)).max() <= error


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda b, q: b.add(q, q), "would ignore the scale"),
        (lambda b, q: b.add(q, q, zero_point=1), "a zero point needs a scale"),
        (lambda b, q: b.add(q, b.with_scale(q, None), scale=1), "i8 or i16 with one scale, not i8"),
        (lambda b, q: b.sub(q, b.rescale(q, "i16", 1), scale=1), "hold i8 and i16"),
        (lambda b, q: b.mul(q, q, scale=1, shift=1), "not both"),
        (lambda b, q: b.finish(q, names=["a", "b"]), "1 results, but 2 names"),
    ],
)
def test_wrong_calls_are_refused_where_the_block_says(build, message):
    b = Builder()
    with b.at("layer 3"), pytest.raises(TosaError, match=f"layer 3: error: .*{message}"):
        build(b, b.input((4,), "i8", scale=0.5))


def test_locations_and_resources():
    b = Builder()
    with b.at("first"):
        y = b.input((300,)) + b.constant(np.arange(300), "f32", resource="offsets")
    module = b.finish(-y)
    assert y.value.owner.location == module.body.operations[0].arguments[0].location
    text = module.operation.get_asm(enable_debug_info=True)
    assert 'loc("first")' in text and "dense_resource<offsets>" in text and __file__ in text
    assert np.array_equal(tosa_ir.evaluate(module, [np.ones(300, "f4")])[0], -1 - np.arange(300))


def test_the_record_of_the_ends_survives_passes_and_files():
    b = Builder()
    x = b.input((1, 2, 3), "i8", scale=0.1, zero_point=-3, name="image")
    y = b.with_scale(b.transpose(b.transpose(x)), 0.25, 7)
    module = b.finish(y, b.input((2,)), names=["scores", None])
    tosa_passes.run(module, "tosa-optimize")
    module = tosa_ir.load(str(module).encode())
    function = module.body.operations[0].operation
    assert recorded_ends(function) == ([End("image", 0.1, -3), End()], [End("scores", 0.25, 7), End()])
    record_ends(function, [End(), End("b")], [End(), End()])
    assert recorded_ends(function) == ([End(), End("b")], [End(), End()])
