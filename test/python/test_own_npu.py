"""The example of a back end does what docs/targets.md says."""

import re
import runpy
from pathlib import Path

import pytest

from tosa_ir import TosaError
from tosa_passes import Example, NumericsError, Optimize, RuleError, check_numerics, check_rule, run

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples/own_npu.py"
RULES = "fuse_softmax", "fuse_norm", "fuse_gelu"


@pytest.fixture(scope="module")
def own():
    return runpy.run_path(EXAMPLE)


def optimized(own, make):
    b = Example(3)
    module = b.finish(make(b))
    action = Optimize(target=own["OwnNpu"](), rules=[own[name] for name in RULES])
    assert "passed" in str(check_numerics(module, action))
    run(module, action)
    return str(module)


def block(b):
    x = b.input([1, 6, 16])
    centred = x - b.mean(x, 2, keep_dims=True)
    y = centred * b.rsqrt(b.mean(centred * centred, 2, keep_dims=True) + 1e-5)
    scores = y @ b.random([1, 16, 6])
    powers = b.exp(scores - b.reduce_max(scores, 2))
    z = (powers * b.reciprocal(b.reduce_sum(powers, 2))) @ y
    z = z * b.rsqrt(b.mean(z * z, 2, keep_dims=True) + 1e-6) * b.random([16])
    return z * 0.5 * (1 + b.tanh((z + z * z * z * 0.044715) * 0.79788456))


@pytest.mark.parametrize("name", RULES)
def test_each_rule_holds_on_its_examples(own, name):
    check_rule(own[name], seeds=6)


def test_all_four_patterns_are_fused(own):
    text = optimized(own, block)
    assert re.findall(r'operator_name = "(\w+)"', text) == ["layer_norm", "softmax", "rms_norm", "gelu"]
    assert not re.search(r"tosa\.(exp|rsqrt|tanh|reduce)", text)


def test_a_fusion_along_the_wrong_axis_is_blamed(tmp_path):
    wrong = tmp_path / "wrong.py"
    wrong.write_text(EXAMPLE.read_text().replace("axis=found.axis)", "axis=found.axis - 1)"))
    own = runpy.run_path(wrong)
    with pytest.raises(NumericsError, match="rule 'fuse-softmax'"):
        optimized(own, block)
    with pytest.raises(RuleError, match="changed result 0"):
        check_rule(own["fuse_softmax"], seeds=2)


def test_what_no_rule_cures_is_refused_with_the_targets_reason(own):
    with pytest.raises(TosaError, match="only inside its softmax"):
        optimized(own, lambda b: b.exp(b.input([4])))


def test_the_manual_quotes_the_example():
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/targets.md").read_text(), re.DOTALL)
    assert len(blocks) > 2 and [text for text in blocks if text not in EXAMPLE.read_text()] == []
