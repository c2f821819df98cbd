"""The check of a pipeline's numerics: what it catches, what it lets through, and what it will not vouch for."""

import numpy as np
import pytest

import tosa_ir
from tosa_ir.interpreter.comparison import compare
from tosa_passes import NumericsError, Pass, check_numerics

pytestmark = pytest.mark.filterwarnings("error")

CUBE = "tensor<3x3x3xf32>"


def load(text):
    return tosa_ir.load(text.encode(), name="test.mlir")


def function(arguments, result, body, name="@main", attributes=""):
    return f"func.func {name}({arguments}) -> ({result} {attributes}) {{\n{body}\nreturn %r : {result} }}\n"


def transposing(type=CUBE, perms="1, 2, 0"):
    return f"%r = tosa.transpose %x {{perms = array<i32: {perms}>}} : ({type}) -> {type}"


class Becomes(Pass):
    """Puts other text in the module's place."""

    name = "becomes"

    def __init__(self, text):
        self.text = text

    def run(self, op):
        body = op.regions[0].blocks[0]
        for old in list(body):
            old.erase()
        self.source = tosa_ir.load(self.text.encode(), context=op.context)
        for new in list(self.source.body):
            body.append(new)


def check(before, after, **options):
    return check_numerics(load(before), [Becomes(after)], **options)


@pytest.mark.parametrize(
    "element", ["f64", "f32", "f16", "bf16", "f8E4M3FN", "f8E5M2", "i1", "i8", "i32", "i48"]
)
def test_swapping_two_equal_dimensions_is_caught_and_the_first_such_pass_is_named(element):
    type = f"tensor<3x3x3x{element}>"
    before = function(f"%x: {type}", type, transposing(type))
    module = load(before)
    printed = str(module)
    with pytest.raises(
        NumericsError, match=r"'becomes' \(step 2 of 3\).*'main': result 0 .* the worst is \[\d, \d, \d\]"
    ) as raised:
        check_numerics(module, ["cse", Becomes(before.replace("1, 2, 0", "2, 1, 0")), "cse"])
    assert raised.value.pass_name == "becomes" and str(module) == printed
    assert check_numerics(module, "cse").passed


def test_a_change_that_a_later_pass_undoes_is_no_fault():
    before = function(f"%x: {CUBE}", CUBE, transposing())
    assert check_numerics(
        load(before), [Becomes(before.replace("1, 2, 0", "2, 1, 0")), Becomes(before)]
    ).passed


def test_recorded_permutations_are_followed_and_must_be_right():
    before = function(f"%x: {CUBE}", CUBE, transposing())

    def recording(argument, result):
        order = "{{tosa_opt.perms = array<i32: {}>}}".format
        return function(f"%r: {CUBE} {order(argument)}", CUBE, "", attributes=order(result))

    assert check(before, recording("1, 2, 0", "0, 1, 2")).passed
    assert check(before, recording("0, 1, 2", "2, 0, 1")).passed
    assert check(recording("0, 2, 1", "1, 0, 2"), recording("2, 0, 1", "0, 1, 2")).passed
    with pytest.raises(NumericsError):
        check(before, recording("2, 0, 1", "0, 1, 2"))


def test_huge_masked_values_do_not_loosen_the_tolerance():
    expected = np.array([-3e38, -3e38, -3e38, 1, 2], np.float32)
    assert compare(expected, expected[[0, 1, 2, 4, 3]], 1e-4).fault
    assert not compare(expected, expected + np.float32(1e-6), 1e-4).fault


@pytest.mark.parametrize(
    ("old", "new"),
    [(np.nan, 1.0), (1.0, np.nan), (np.inf, -np.inf), (np.inf, 1e30), (0.0, 1e-9), (2**60, 2**60 + 1)],
)
def test_differences_that_no_tolerance_covers(old, new):
    assert compare(np.array([1, old]), np.array([1, new]), 0.25).fault


def constant(value, type=CUBE, name="%c"):
    return f'{name} = "tosa.const"() {{values = {value} : {type}}} : () -> {type}\n'


ADD = f"%r = tosa.add %x, %c : ({CUBE}, {CUBE}) -> {CUBE}"


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (constant("dense<0x7FC00000>") + ADD, "all NaN"),
        (constant("dense_resource<__elided__>") + ADD, "elided"),
    ],
)
def test_what_cannot_be_compared_is_not_passed(body, reason):
    report = check_numerics(load(function(f"%x: {CUBE}", CUBE, body)), "cse")
    assert (
        not report.passed
        and "not checked" in str(report)
        and reason in str(report)
        and "passed" not in str(report)
    )


def test_a_large_bias_hides_nothing_and_one_that_swamps_the_values_is_not_passed():
    before = function(
        f"%y: {CUBE}",
        CUBE,
        transposing().replace("%x", "%y").replace("%r", "%x") + constant("dense<4.0e4>") + ADD,
    )
    with pytest.raises(NumericsError):
        check(before, before.replace("1, 2, 0", "2, 1, 0"))
    before, ramp = before.replace("4.0e4", "4.0e6"), np.arange(27, dtype=np.float32).reshape(3, 3, 3) / 27
    report = check(before, before.replace("1, 2, 0", "2, 1, 0"), inputs=[ramp])
    assert not report.passed and "so close together" in str(report)


def test_a_module_without_functions_is_not_passed():
    assert not check_numerics(load("module {}"), "cse").passed


def test_after_the_pipeline_an_error_is_a_mismatch_but_an_unknown_op_is_not():
    type = "tensor<3xi32>"
    before = function(
        f"%x: {type}",
        type,
        constant("dense<1>", type) + f"%r = tosa.intdiv %x, %c : ({type}, {type}) -> {type}",
    )
    with pytest.raises(NumericsError, match=r"no longer runs.*divides by zero"):
        check(before, before.replace("dense<1>", "dense<0>"))
    assert "after the pipeline, cannot run 'linalg" in str(
        check_numerics(load(before.replace("dense<1>", "dense<2>")), "tosa-to-linalg")
    )
    with pytest.raises(NumericsError, match=r"argument 0 has shape \[4\], not \[3\]"):
        check(before, before.replace("<3x", "<4x"))


@pytest.mark.parametrize(
    ("arguments", "result", "body"),
    [
        ("%x: tensor<40xf32>", "tensor<40xf32>", "%r = tosa.log %x : (tensor<40xf32>) -> tensor<40xf32>"),
        (
            "%x: tensor<99xi32>, %y: tensor<99xi32>",
            "tensor<99xi32>",
            "%r = tosa.intdiv %x, %y : (tensor<99xi32>, tensor<99xi32>) -> tensor<99xi32>",
        ),
        (
            "%x: tensor<1x5x2xf32>, %y: tensor<1x40xi64>",
            "tensor<1x40x2xf32>",
            "%i = tosa.cast %y : (tensor<1x40xi64>) -> tensor<1x40xi32> %r = tosa.gather %x, %i : (tensor<1x5x2xf32>, tensor<1x40xi32>) -> tensor<1x40x2xf32>",
        ),
        (
            "%x: tensor<1x9x1xf32>, %i: tensor<1x9xi32>",
            "tensor<1x9x1xf32>",
            "%r = tosa.scatter %x, %i, %x : (tensor<1x9x1xf32>, tensor<1x9xi32>, tensor<1x9x1xf32>) -> tensor<1x9x1xf32>",
        ),
        (
            "%x: tensor<?x?xf32>, %y: tensor<37x41xf32>",
            "tensor<?x?xf32>",
            "%t = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<?x?xf32>) -> tensor<?x?xf32> %r = tosa.add %t, %y : (tensor<?x?xf32>, tensor<37x41xf32>) -> tensor<?x?xf32>",
        ),
        (
            "%x: tensor<*xf32>",
            "tensor<5x7xf32>",
            "%s = tosa.const_shape {values = dense<[5, 7]> : tensor<2xindex>} : () -> !tosa.shape<2> %r = tosa.reshape %x, %s : (tensor<*xf32>, !tosa.shape<2>) -> tensor<5x7xf32>",
        ),
        (
            "%x: tensor<?x?x?x3xf32>",
            "tensor<?x?x?x3xf32>",
            "%r = tosa.max_pool2d %x {kernel = array<i64: 7, 7>, stride = array<i64: 7, 7>, pad = array<i64: 0, 0, 0, 0>} : (tensor<?x?x?x3xf32>) -> tensor<?x?x?x3xf32>",
        ),
    ],
)
def test_random_inputs_are_valid(arguments, result, body):
    assert (
        str(check_numerics(load(function(arguments, result, body)), "cse"))
        == "numerics of 'main' passed: identical"
    )


def test_dynamic_sizes_fit_the_signature_afterwards_too():
    type = "tensor<?x?xf32>"
    module = load(function(f"%x: {type}", type, transposing(type, "1, 0")))
    assert check_numerics(module, "tosa-infer-shapes{input-shapes=11x13}").passed


def test_given_inputs_are_used_and_must_fit():
    before = function(f"%x: {CUBE}", CUBE, transposing())
    assert check(before, before.replace("1, 2, 0", "2, 1, 0"), inputs=[np.ones((3, 3, 3), np.float32)]).passed
    with pytest.raises(tosa_ir.TosaError, match="input0 of 'main' must be"):
        check(before, before, inputs=[np.ones(3, np.float32)])


def test_a_gather_that_is_always_out_of_range_is_wrapped_and_said_to_be():
    values, indices = "tensor<1x3x1xf32>", "tensor<1x3xi32>"
    before = function(
        f"%x: {values}",
        values,
        constant("dense<[[0, 1, 5]]>", indices)
        + f"%r = tosa.gather %x, %c : ({values}, {indices}) -> {values}",
    )
    assert "wrapped" in str(check(before, before))
    assert not check(before, before, inputs=[np.ones((1, 3, 1), np.float32)]).passed
    with pytest.raises(NumericsError):
        check(before, before.replace("0, 1, 5", "1, 0, 5"))


@pytest.mark.parametrize("perms", ["1, 2, 0", "2, 0, 1"])
def test_both_branches_are_checked(perms):
    branches = [
        f"{{ {transposing(perms=order).replace('%r', '%t')} tosa.yield %t : {CUBE} }}"
        for order in ("1, 2, 0", "2, 0, 1")
    ]
    before = function(
        f"%x: {CUBE}, %c: tensor<i1>",
        CUBE,
        f"%r = tosa.cond_if %c : tensor<i1> -> {CUBE} {' else '.join(branches)}",
    )
    with pytest.raises(NumericsError):
        check(before, before.replace(perms, "0, 2, 1"))


def test_every_function_is_checked_and_a_private_one_through_its_callers():
    helper = function(f"%x: {CUBE}", CUBE, transposing(), "private @helper")
    main = function(f"%x: {CUBE}", CUBE, f"%r = call @helper(%x) : ({CUBE}) -> {CUBE}")
    other = function(f"%x: {CUBE}", CUBE, transposing(perms="0, 2, 1"), "@other")
    assert [verdict.detail for verdict in check_numerics(load(helper + main), "cse").verdicts] == [
        "through its callers",
        "identical",
    ]
    assert check_numerics(load(helper + main), "inline").passed
    with pytest.raises(NumericsError, match="'other': the function is gone"):
        check(helper + main + other, helper + main)
    with pytest.raises(NumericsError, match="'other'"):
        check(helper + main + other, helper + main + other.replace("0, 2, 1", "1, 0, 2"))


def test_variables_are_compared():
    write = f"tosa.variable_write @state, %r : {CUBE}"
    before = f"tosa.variable @state = dense<0.0> : {CUBE}\n" + function(f"%r: {CUBE}", CUBE, write)
    assert check(before, before).passed
    with pytest.raises(NumericsError, match="variable 'state' differs"):
        check(before, before.replace(write, ""))


def amplifying(first_op, last_op="tosa.identity"):
    """sin(10000 * f(x)), which turns a rounding error in f into one far above the tolerance."""
    type = "tensor<64xf32>"
    body = f"""
    %k = "tosa.const"() {{values = dense<1.0e4> : {type}}} : () -> {type}
    %three = "tosa.const"() {{values = dense<3.0> : {type}}} : () -> {type}
    %s = "tosa.const"() {{values = dense<0> : tensor<1xi8>}} : () -> tensor<1xi8>
    %0 = {first_op} : ({type}, {type}) -> {type}
    %1 = tosa.sub %0, %three : ({type}, {type}) -> {type}
    %2 = tosa.mul %1, %k, %s : ({type}, {type}, tensor<1xi8>) -> {type}
    %3 = tosa.sin %2 : ({type}) -> {type}
    %r = {last_op} %3 : ({type}) -> {type}"""
    return function(f"%x: {type}", type, body)


def test_rounding_that_the_function_amplifies_is_allowed_for_but_a_real_change_is_not():
    rounded = amplifying("tosa.add %x, %three")
    unrounded = rounded.replace("tosa.mul %1", "tosa.mul %x")
    assert check(unrounded, rounded).passed
    with pytest.raises(NumericsError):
        check(unrounded, amplifying("tosa.add %x, %three", "tosa.tanh"))
