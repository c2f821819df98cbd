"""What the author of a rule can count on: the rewriter, the driver, and check_rule."""

import math
import runpy
from pathlib import Path

import numpy as np
import pytest

import tosa_ir
import tosa_passes
from tosa_ir import Builder, TosaError, ops
from tosa_ir.graph import storage
from tosa_passes import RuleError, check_rule, rule, rules_pass

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples/rule/scale_into_linear.py"
X = np.array([[-1.5, 0.5, 2.0]], np.float32)


def module_of(make, shape=X.shape):
    b = Builder()
    return b.finish(make(b, b.input(shape)))


def apply(module, *rules, **options):
    tosa_passes.run(module, rules_pass("mine", rules)(**options))
    return str(module)


def test_the_manuals_rule_is_the_example_and_holds():
    check_rule(runpy.run_path(EXAMPLE)["scale_into_linear"])
    assert len(EXAMPLE.read_text().splitlines()) < 25
    assert EXAMPLE.read_text() in (ROOT / "docs/rules.md").read_text()


@pytest.mark.parametrize("ending", ["skip", "none", "refused", "unknown"])
def test_a_rule_that_gives_up_leaves_nothing_behind(ending):
    @rule(ops.Exp)
    def tries(exp, rw):
        built = rw.reshape(rw.add(exp.input, np.ones((1, 300, 1), np.float32)), [-1])
        rw.update(exp.input.made_by(ops.Clamp), max_val=9)
        if ending == "refused":
            rw.concat([built, exp.input])
        return rw.skip("no") if ending == "skip" else exp.input.sizes if ending == "unknown" else None

    module = module_of(lambda b, x: b.exp(b.clamp(x, 0, 1)), [None, 1, 3])
    before = str(module)
    assert apply(module, tries) == before


def test_rules_that_undo_each_other_are_named():
    @rule(ops.Sin)
    def to_cos(sin, rw):
        return rw.cos(sin.input)

    @rule(ops.Cos)
    def to_sin(cos, rw):
        return rw.sin(cos.input)

    @rule(ops.Sin)
    def doubles(sin, rw):
        return rw.sin(rw.sin(sin.input))

    with pytest.raises(TosaError, match="rules 'to-cos' and 'to-sin' loop"):
        apply(module_of(lambda b, x: b.sin(x)), to_cos, to_sin)
    with pytest.raises(TosaError, match="rule 'doubles' loops"):
        apply(module_of(lambda b, x: b.sin(x)), doubles)


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        (lambda op, rw: rw.reshape(op.input, [3]), "gave a tensor<3xf32> in place of a tensor<1x3xf32>"),
        (lambda op, rw: rw.cast(op.input, "f16"), "gave a tensor<1x3xf16> in place"),
        (lambda op, rw: rw.abs(op.output), "reads the result that it replaces"),
        (lambda op, rw: op.output, "changed nothing"),
        (lambda op, rw: rw.copy(op, inptu=op.input), "has no operand or attribute 'inptu'; it has input"),
        (lambda op, rw: rw.make(ops.Add, "f32", input1=op.input), "needs the operand 'input2'"),
        (lambda op, rw: rw.update(op, input=rw.abs(op.input)), "takes only arrays and numbers"),
        (lambda op, rw: op.weight, "AttributeError"),
    ],
)
def test_a_fault_in_a_rule_is_shown_at_its_line_and_leaves_the_module_as_it_was(body, complaint):
    module = module_of(lambda b, x: b.exp(x))
    before = str(module)
    with pytest.raises(tosa_passes.PassError, match=complaint) as caught:
        apply(module, rule(ops.Exp)(body))
    assert caught.value.position.file == __file__ and caught.value.position.line
    assert str(module) == before


def test_an_op_of_two_results_is_replaced_by_a_list():
    @rule(ops.Rfft2d, exact=True)
    def of_one_element(fft, rw):
        return [fft.input_real, 0]

    b = Builder()
    module = b.finish(*b.rfft2d(b.input([2, 1, 1])))
    assert "rfft2d" not in apply(module, of_one_element)
    assert [y.ravel().tolist() for y in tosa_ir.evaluate(module, [np.ones((2, 1, 1), "f4")])] == [
        [1, 1],
        [0, 0],
    ]


FOREIGN = """
func.func @main(%x: tensor<3xf32>, %c: tensor<i1>) -> tensor<3xf32> {
  %0 = math.exp %x : tensor<3xf32>
  %1 = tosa.custom %0 {domain_name = "acme", operator_name = "wave", implementation_attrs = ""}
    : (tensor<3xf32>) -> tensor<3xf32>
  %2 = tosa.custom %1 {domain_name = "other", operator_name = "wave", implementation_attrs = ""}
    : (tensor<3xf32>) -> tensor<3xf32>
  %3 = tosa.abs %2 : (tensor<3xf32>) -> tensor<3xf32>
  %4 = tosa.cond_if %c : tensor<i1> -> tensor<3xf32> {
    tosa.yield %3 : tensor<3xf32>
  } else {
    tosa.yield %2 : tensor<3xf32>
  }
  return %4 : tensor<3xf32>
}"""


@pytest.mark.parametrize(
    ("kinds", "reads", "left"),
    [
        (["math.exp"], (), "sin custom custom abs cond_if"),
        (["acme.wave"], (), "exp sin custom abs cond_if"),
        (["wave", ops.Abs], (), "exp sin sin sin cond_if"),
        (["tosa.custom"], ops.Custom, "exp custom sin abs cond_if"),
        (["math.log", "acme.other"], (), "exp custom custom abs cond_if"),
    ],
)
def test_a_rule_asks_for_ops_by_name_and_by_what_they_read(kinds, reads, left):
    module = tosa_ir.load(FOREIGN.encode())
    apply(module, rule(*kinds, reads=reads)(lambda op, rw: [rw.sin(op.inputs[0])]))
    body = module.body.operations[0].regions[0].blocks[0]
    assert [op.operation.name.split(".")[1] for op in body][:-1] == left.split()


def test_a_replaced_op_goes_with_its_regions_and_with_what_only_they_read():
    text = apply(tosa_ir.load(FOREIGN.encode()), rule(ops.CondIf)(lambda op, rw: op.blocks[1].last.inputs[0]))
    assert "cond_if" not in text and "tosa.abs" not in text and text.count("tosa.custom") == 2


@pytest.mark.parametrize(("kinds", "complaint"), [([], "takes classes"), (["mul"], "write ops.Mul")])
def test_a_rule_for_no_op_is_refused(kinds, complaint):
    with pytest.raises(TypeError, match=complaint):
        rule(*kinds)


def test_exact_and_skip_turn_rules_off():
    @rule(ops.Abs)
    def loose(op, rw):
        return op.input

    b = Builder()
    module = b.finish(b.abs(b.input([2])), b.abs(b.input([2], "i32")))
    assert apply(module, loose, skip=["loose"]).count("tosa.abs") == 2
    assert apply(module, loose, exact=True).count("tosa.abs") == 1
    assert "tosa.abs" not in apply(module, loose)
    with pytest.raises(TosaError, match="no rule or stage 'lose'; did you mean 'loose'"):
        apply(module, loose, skip=["lose"])


def test_a_weight_that_several_rules_change_is_stored_once(monkeypatch):
    stored, make = [], storage.make_attribute

    def counting(array, *rest):
        stored.extend([array.shape] * (array.size > 256 and any(array.strides)))
        return make(array, *rest)

    monkeypatch.setattr(storage, "make_attribute", counting)
    rng = np.random.default_rng(0)

    def layer(b, x):
        weights = b.transpose(b.constant(rng.standard_normal((1, 40, 30)), "f32"), [0, 2, 1])
        return ((x * rng.standard_normal(30)) @ weights) * rng.standard_normal(40)

    module = module_of(layer, [1, 2, 30])
    tosa_passes.run(module, "tosa-optimize")
    assert "tosa.mul" not in str(module) and "tosa.transpose" not in str(module)
    assert stored == [(1, 30, 40)]


def test_a_rule_joins_optimize():
    @rule(ops.Sigmoid)
    def by_tanh(sigmoid, rw):
        return rw.tanh(rw.mul(sigmoid.input, 0.5)) * 0.5 + 0.5

    module = module_of(lambda b, x: b.sigmoid(x * 4))
    assert tosa_passes.check_numerics(module, tosa_passes.Optimize(rules=[by_tanh]))
    tosa_passes.run(module, tosa_passes.Optimize(rules=[by_tanh]))
    assert str(module).count("tosa.mul") == 2 and "sigmoid" not in str(module)


def checked(kind, body, example, **options):
    made = rule(kind, **options)(body)
    made.example(example)
    with pytest.raises(RuleError) as caught:
        check_rule(made)
    return str(caught.value)


def test_check_rule_finds_what_only_special_values_show():
    def floats(b):
        return b.input(b.sizes(2))

    assert "on inputs with NaN" in checked(ops.Mul, lambda op, rw: 0, lambda b: floats(b) * 0)
    assert "claims to be exact" in checked(
        ops.Add, lambda op, rw: op.input1, lambda b: floats(b) + 0, exact=True
    )

    def twice(op, rw):
        return op.input.producer.input if op.input.made_by(ops.Negate) else None

    assert "was -127, and is -128" in checked(
        ops.Negate, twice, lambda b: b.negate(b.negate(b.input([4], "i8")))
    )

    def by_infinity(op, rw):
        return rw.sub(op.input1, op.input1) + op.input1

    assert "infinity" in checked(ops.Maximum, by_infinity, lambda b: b.maximum(floats(b), -math.inf))


def test_check_rule_shows_the_smallest_graph_that_fails():
    def wrong_when_long(op, rw):
        return op.input if op.input.shape[0] > 3 else rw.maximum(op.input, rw.negate(op.input))

    message = checked(ops.Abs, wrong_when_long, lambda b: b.abs(b.input([*b.sizes(1), 9]) - 1))
    assert "tensor<4x9xf32>" in message and "which became" in message


def test_check_rule_needs_an_example_on_which_the_rule_fires():
    assert "did not fire: too hard" in checked(
        ops.Abs, lambda op, rw: rw.skip("too hard"), lambda b: b.abs(b.input([2]))
    )
    with pytest.raises(RuleError, match="has no example"):
        check_rule(rule(ops.Abs)(lambda op, rw: None))
