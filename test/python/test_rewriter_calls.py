"""The Rewriter has the builder's calls, and makes only ops that TOSA has."""

import numpy as np
import pytest

import tosa_ir
import tosa_passes
from tosa_ir import Builder, ops
from tosa_passes import Rewriter, rule, rules_pass

X = np.array([[-1.5, 0.5, 2.0]], np.float32)


def rewritten(kind, body, make, shape=X.shape, dtype="f32", others=()):
    b = Builder()
    module = b.finish(make(b, b.input(shape, dtype)))
    before = str(module)
    tosa_passes.run(module, rules_pass("mine", [rule(kind)(body), *others])())
    return None if str(module) == before else module


def test_it_has_every_call_of_the_builder_but_those_that_begin_and_end_a_function():
    assert {name for name in dir(Builder) if not hasattr(Rewriter, name) and name[0] != "_"} == {
        "input",
        "finish",
    }


def test_a_custom_op():
    fused = rewritten(ops.Exp, lambda op, rw: rw.custom("exp", [op.input], [(X.shape, "f32")]), Builder.exp)
    assert 'operator_name = "exp"' in str(fused) and "tosa.exp" not in str(fused)


def test_regions_hold_their_own_weights_and_other_rules_see_into_them():
    table = np.arange(3000, dtype=np.float32).reshape(1000, 3)

    def branches(op, rw):
        is_large = rw.reshape(rw.greater(rw.reduce_max(op.input, 1), 1), [])
        return rw.cond_if(is_large, lambda x: rw.reduce_max(rw.sin(x) + table, 0), rw.abs, [op.input])

    without_sin = rule(ops.Sin)(lambda op, rw: op.input)
    module = rewritten(ops.Exp, branches, Builder.exp, others=[without_sin])
    assert tosa_ir.evaluate(module, [X])[0].tolist() == (X + table[-1]).tolist()
    assert tosa_ir.evaluate(module, [X / 4])[0].tolist() == abs(X / 4).tolist()


@pytest.mark.parametrize("fires", [True, False])
def test_a_variable_and_a_loop_stay_only_if_the_rule_fires(fires):
    def doubled(op, rw):
        state = rw.variable("state", np.ones_like(X))
        rw.variable_write(state, rw.add(op.input, rw.variable_read(state)))
        _, found = rw.while_loop(
            lambda i, x: rw.greater(2, i), lambda i, x: (i + 1, x + x), [0, rw.variable_read(state)]
        )
        return found if fires else rw.skip("no")

    module = rewritten(ops.Exp, doubled, Builder.exp)
    assert tosa_ir.evaluate(module, [X])[0].tolist() == (4 * (X + 1)).tolist() if fires else module is None


def convolution(bias):
    def body(op, rw):
        fields = {"pad": (0, 0, 0, 0), "stride": (1, 1), "dilation": (1, 1), "acc_type": "i32"}
        weight = np.ones((2, 1, 1, 2))
        return rw.make(
            ops.Conv2d,
            "i32",
            input=op.input,
            weight=weight,
            bias=bias(rw),
            input_zp=[0],
            weight_zp=[0],
            **fields,
        )

    return rewritten(ops.Cast, body, lambda b, x: b.cast(x, "i32"), (1, 1, 1, 2), "i8")


def test_make_gives_arrays_the_types_that_tosa_has():
    module = convolution(lambda rw: np.array([1.0, 2.0]))
    assert "tensor<2x1x1x2xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>" in str(module)
    assert tosa_ir.evaluate(module, [np.full((1, 1, 1, 2), 5, np.int8)])[0].ravel().tolist() == [11, 12]


@pytest.mark.parametrize("bias", [lambda rw: rw.constant(np.zeros(2)), lambda rw: np.array([0.5, 1])])
def test_make_refuses_a_bias_that_is_no_i32(bias):
    assert convolution(bias) is None


def test_make_takes_the_wide_types_of_a_model_that_is_not_yet_legal():
    assert rewritten(
        ops.Exp, lambda op, rw: rw.make(ops.Sin, "f64", input=op.input), Builder.exp, dtype="f64"
    )


def test_copy_does_not_turn_a_legal_op_into_an_illegal_one():
    def wide_bias(op, rw):
        return None if op.bias.is_float else rw.copy(op, bias=rw.constant(np.zeros(2)))

    make = lambda b, x: b.conv2d(x, b.constant(np.ones((2, 1, 1, 2)), "i8"))  # noqa: E731
    assert rewritten(ops.Conv2d, wide_bias, make, (1, 1, 1, 2), "i8") is None
