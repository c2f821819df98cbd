"""Custom ops run by the meanings that their users give."""

import numpy as np
import pytest

import tosa_ir
from tosa_ir import Builder, TosaError
from tosa_ir.meanings import meaning

X = np.array([[1, 2], [3, 5]], np.float32)


def module_of(attributes="", dtype="f32", results=1, domain="acme"):
    b = Builder()
    x = b.input(X.shape, dtype)
    return b.finish(*b.custom("op", [x], [(X.shape, dtype)] * results, domain=domain, attributes=attributes))


def run(function, module=None, x=X, **options):
    given = meaning("op", domain="acme", **options)(function)
    return [y.tolist() for y in tosa_ir.evaluate(module or module_of(), [x], meanings=[given])]


def test_a_meaning_is_numpy_or_tosa_and_gets_the_settings_that_it_names():
    module = module_of("axis=0, unused=(1, 2) scale=2.5")
    wanted = [[[-5, -7.5], [0, 0]]]
    assert run(lambda x, *, axis, scale: (x - x.max(axis)) * scale, module) == wanted
    assert run(lambda b, x, *, axis, scale: (x - b.reduce_max(x, axis)) * scale, module, tosa=True) == wanted


def test_settings_are_python_literals_or_words_and_attributes_is_the_whole_text():
    text, seen = "a=(0, 2) b=fast c=-inf d='x y'", []
    run(lambda x, *, a, b, c, d, attributes: seen.extend([a, b, c, d, attributes]) or x, module_of(text))
    assert seen == [(0, 2), "fast", -np.inf, "x y", text]


def test_narrow_floats_are_widened_and_the_result_is_rounded_once():
    assert run(lambda x: x * 1e5 / 1e5 + 1e-4, module_of(dtype="f16"), X.astype("f2")) == [X.tolist()]


def test_an_op_may_have_several_results():
    assert run(lambda x: (x, -x), module_of(results=2)) == [X.tolist(), (-X).tolist()]


def test_a_meaning_serves_only_its_own_run_and_domain():
    module = module_of()
    run(lambda x: x, module)
    with pytest.raises(TosaError, match="no meaning is given for 'op' of the domain 'acme'"):
        tosa_ir.evaluate(module, [X])
    with pytest.raises(TosaError, match="no meaning is given for 'op' of the domain 'other'"):
        run(lambda x: x, module_of(domain="other"))


def test_two_meanings_for_one_op_are_refused():
    with pytest.raises(TosaError, match="has two meanings"):
        tosa_ir.evaluate(module_of(), [X], meanings=[meaning("op")(abs), meaning("op")(np.exp)])


@pytest.mark.parametrize(
    ("function", "dtype", "complaint"),
    [
        (lambda x, *, axis: x, "f32", "failed: TypeError.*axis"),
        (lambda x: np.negative(x, out=x), "f32", "read-only"),
        (lambda x: (x, x), "f32", "gives 2 results, not 1"),
        (lambda x: x[0], "f32", r"gives shape \[2\]"),
        (lambda x: None, "f32", "gives object"),
        (lambda x: x / 2, "i32", "gives float64 for a result of i32"),
    ],
)
def test_a_faulty_meaning_gets_a_located_error(function, dtype, complaint):
    with pytest.raises(TosaError, match=complaint) as caught:
        run(function, module_of(dtype=dtype), X.astype(dtype[0] + "4"))
    assert caught.value.position.file == __file__
