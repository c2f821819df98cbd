"""Every rule of ours holds on its examples, has a lit file, and has a case for each reason to skip."""

import ast
import re
import sys
from collections import Counter
from pathlib import Path

import pytest

import tosa_passes.rules
from guards import all_cases
from tosa_passes import Rule, check_rule
from tosa_passes.rules import legal
from tosa_passes.rules.catalogue import SIMPLIFY, all_rules

RULES = all_rules()
MODULES = [module for name, module in sys.modules.items() if name.startswith("tosa_passes.rules.")]
CASES = all_cases()
LIT = Path(__file__).parents[1] / "Transforms/rules"
SOURCES = sorted(Path(tosa_passes.rules.__file__).parent.rglob("*.py"))


@pytest.mark.parametrize("name", RULES)
def test_the_rule_holds_on_its_examples(name):
    check_rule(RULES[name])


@pytest.mark.parametrize("name", RULES)
def test_the_rule_has_a_lit_file_in_which_it_fires_and_its_values_are_checked(name):
    text = (LIT / f"{name}.mlir").read_text()
    assert f"only={name} " in text and "--check-numerics" in text and "CHECK-NEXT" in text


@pytest.mark.parametrize(("name", "case"), CASES, ids=[f"{name}@{case.place}" for name, case in CASES])
def test_the_rule_fires_only_where_its_guards_allow(name, case):
    case.check(RULES[name])


def test_no_two_rules_have_one_name():
    listed = {
        id(rule): rule.name for module in MODULES for rule in vars(module).values() if isinstance(rule, Rule)
    }
    assert [name for name, count in Counter(listed.values()).items() if count > 1] == []


def reasons_in(source):
    """The texts that a module gives to `rw.skip` or `Skip`."""
    for call in ast.walk(ast.parse(source.read_text())):
        if isinstance(call, ast.Call) and ast.unparse(call.func) in ("rw.skip", "Skip"):
            assert isinstance(call.args[0], ast.Constant), (
                f"{source}:{call.lineno}: a reason must be a literal"
            )
            yield call.args[0].value


def expected_remarks(path):
    return set(re.findall(r"expected-remark[^{]*\{\{(.*)\}\}", path.read_text()))


@pytest.mark.parametrize(
    "source", [path for path in SOURCES if any(reasons_in(path))], ids=lambda path: path.stem
)
def test_each_reason_to_skip_has_a_case(source):
    """The case must be that of a rule in the same folder, as rules share their guards."""
    own = [
        name
        for name, rule in RULES.items()
        if Path(rule.function.__code__.co_filename).parent == source.parent
    ]
    files = [LIT / f"{name}.mlir" for name in own] + [LIT.parent / "constants-without-data.mlir"]
    tested = set().union(*map(expected_remarks, files))
    named = {case.reason for name, case in CASES if name in own and case.reason}
    untested = [reason for reason in reasons_in(source) if not any(reason in remark for remark in tested)]
    assert [reason for reason in untested if not any(part in reason for part in named)] == []


def test_the_manual_names_each_rule_and_marks_those_that_are_not_exact():
    docs = Path(__file__).parents[2] / "docs"
    passes, legalize = (docs / "passes.md").read_text(), (docs / "legalize.md").read_text()
    assert [rule.name for rule in legal.RULES if f"`{rule.name}`" not in legalize] == []
    assert [rule.name for rule in SIMPLIFY if f"`{rule.name}`" not in passes] == []
    assert [rule.name for rule in SIMPLIFY if (f"`{rule.name}` ≈" in passes) == rule.exact] == []
