"""The search keeps what a target prices lower, and nothing else."""

import json
import math
import re
from importlib.metadata import EntryPoint, EntryPoints

import numpy as np
import pytest

import tosa_ir
from mock_targets import Mock, elements, optimise, refusing, slow_at, without_our_cures  # noqa: F401
from tosa_ir import Builder, TosaError, ops
from tosa_ir.graph import Graph
from tosa_passes import Optimize, PassError, Price, Target, rule, run
from tosa_passes.driver.watching import Watcher, watched_by
from tosa_passes.targets import lookup

MAX = "tosa.reduce_max"


def maxima(*lengths):
    """A maximum over an axis of each length, which extreme-by-halves can rewrite."""
    b = Builder()
    return b.finish(*[b.reduce_max(b.input((3, length), "i8"), 1) for length in lengths])


def kept(report):
    return [(saving.name, saving.places) for saving in report.rewrites]


@pytest.mark.parametrize("by_op", [True, False])
def test_a_rewrite_that_pays_is_kept(by_op):
    module = maxima(4, 4, 7)
    report = optimise(module, Mock(slow_at(MAX), by_op=by_op))
    assert MAX not in str(module) and kept(report) == [("extreme-by-halves", 3)]
    assert report.before.cost == 9000 == report.after.cost + report.rewrites[0].saved


def test_if_nothing_helps_the_module_is_as_it_was():
    b = Builder()
    x = b.transpose(b.transpose(b.input((3, 4), "i8"), (1, 0)), (1, 0))
    module = b.finish(b.reduce_max(x, 1))
    before = str(module)
    report = optimise(module, Mock(lambda node: 0 if node.name == "tosa.transpose" else 1))
    assert str(module) == before and "no rewrite helped" in str(report)


@pytest.mark.parametrize("by_op", [True, False])
def test_each_kind_of_place_is_decided_apart(by_op):
    def cost(node):
        if node.name == MAX:
            return 500 if node.input.sizes[1] == 4 else 1
        return 1000 * (node.name == "tosa.maximum" and node.output.sizes[1] > 2) + 1

    module = maxima(4, 64, 4)
    assert kept(optimise(module, Mock(cost, by_op=by_op))) == [("extreme-by-halves", 2)]
    assert str(module).count(MAX) == 1 and "tensor<3x32xi8>" not in str(module)


def test_a_place_that_the_target_refuses_does_not_spoil_the_others():
    def cost(node):
        if node.name == "tosa.maximum" and node.output.sizes[1] == 32:
            raise TosaError("too wide")
        return slow_at(MAX)(node)

    assert kept(optimise(maxima(4, 64), Mock(cost))) == [("extreme-by-halves", 1)]


def test_a_stage_is_a_proposal_too():
    b = Builder()
    module = b.finish(b.transpose(b.clamp(b.transpose(b.input((3, 4), "i8"), (1, 0)), 0, 9), (1, 0)))
    assert kept(optimise(module, Mock(slow_at("tosa.transpose")))) == [("layout", 0)]


def test_the_stages_get_a_last_try():
    @rule(ops.BitwiseNot, exact=True)
    def not_as_xor(node, rw):
        return rw.bitwise_xor(node.input, np.full(node.input.sizes, -1, np.int8))

    b = Builder()
    module = b.finish(*[b.bitwise_not(b.input((4,), "i8")) for _ in range(2)])

    class ByOps(Mock):
        def price(self, module):
            return Price(super().price(module).cost + 100 * str(module).count("tosa.const"))

    report = optimise(module, ByOps(slow_at("tosa.bitwise_not")), rules=[not_as_xor])
    assert kept(report) == [("not-as-xor", 2), ("merge-equal-constants", 0)]


def test_a_place_that_did_not_pay_is_not_surveyed_again():
    surveyed = []

    @rule(ops.BitwiseNot, exact=True)
    def not_as_xor(node, rw):
        surveyed.append(node)
        return rw.bitwise_xor(node.input, -1)

    b = Builder()
    module = b.finish(b.bitwise_not(b.input((4,), "i8")), b.reduce_max(b.input((3, 4), "i8"), 1))
    target = Mock(lambda node: 500 if "bitwise" in node.name else slow_at(MAX)(node))
    assert kept(optimise(module, target, rules=[not_as_xor])) == [("extreme-by-halves", 1)]
    assert len(surveyed) == 1


def test_a_target_may_decline_a_rule_at_an_op():
    class Choosy(Mock):
        def declines(self, rule, op):
            return "too long" if op.name == MAX and op.input.sizes[1] > 4 else None

    assert kept(optimise(maxima(4, 64), Choosy(slow_at(MAX)))) == [("extreme-by-halves", 1)]


@pytest.mark.parametrize("max_dram", [0, 2048])
def test_dram_grows_only_as_far_as_allowed(max_dram):
    class Spilling(Mock):
        def price(self, module):
            return Price(super().price(module).cost, dram=1024 if MAX in str(module) else 2048)

    report = optimise(maxima(4), Spilling(slow_at(MAX)), max_dram=max_dram)
    assert bool(report.rewrites) == bool(max_dram) != ("max-dram=2KiB would save" in str(report))
    assert report.more_sram is None


@pytest.mark.parametrize(("cache", "strips"), [(0, 0), (8192, 0), (4096, 2), (2048, 4), (256, 0)])
def test_tensors_that_would_spill_from_a_cache_are_computed_in_strips(cache, strips):
    class Cached(Mock):
        def price(self, module):
            price = super().price(module)
            return Price(price.cost, ops=price.ops, cache=cache)

    b = Builder()
    wide = b.rescale(b.conv2d(b.input((1, 16, 16, 1), "i8"), np.ones((16, 3, 3, 1), np.int8), pad=1), "i8", 9)
    module = b.finish(b.max_pool2d(wide, (2, 16), stride=(2, 16)))
    optimise(module, Cached(lambda node: 1000 if elements(node) >= 4096 else 1), skip=["fold-columns"])
    assert str(module).count("tosa.max_pool2d") == max(strips, 1)


def test_a_max_sram_that_is_exceeded_gets_a_warning():
    heard = []
    with tosa_ir.listening(heard.append):
        for max_sram in 2047, 2048:
            optimise(maxima(4), Mock(elements, sram=lambda _: 2048), max_sram=max_sram)
    (warning,) = heard
    assert "takes 2.0 KiB of SRAM, which is more than max-sram" in warning.message


def test_progress_shows_the_best_so_far_and_the_report_that_the_trials_ran_out():
    watcher, shown = Watcher(), []
    watcher.progress = shown.append
    with watched_by(watcher):
        assert not optimise(maxima(4, 64), Mock(slow_at(MAX), lambda _: 4096)).trials_ran_out
    assert shown[0] == "trial 1 of 40: the input" and re.search(r"best -9\d\.\d% in 4 KiB", shown[-1])
    assert "after 1 trial, which ran out" in str(optimise(maxima(4), Mock(slow_at(MAX)), trials=1))


@pytest.mark.parametrize(("max_sram", "is_kept"), [(0, False), (199, False), (200, True)])
def test_sram_grows_only_as_far_as_allowed(max_sram, is_kept):
    target = Mock(slow_at(MAX), sram=lambda nodes: 100 if len(nodes) == 1 else 200)
    report = optimise(maxima(4), target, max_sram=max_sram)
    assert bool(report.rewrites) == is_kept
    assert report.more_sram == (None if is_kept else (200, 3000 - 12))
    assert ("max-sram=1KiB would save 2,988 more" in str(report)) != is_kept


@pytest.mark.parametrize("pool_cost", [100, 10**6])
def test_a_rewrite_may_use_the_sram_that_another_frees(pool_cost):
    def is_pool(node):
        return node.name == "tosa.max_pool2d" and node.kernel == (5, 5)

    def sram(nodes):
        return 100 * any(map(is_pool, nodes)) + 50 * any(node.name == "tosa.maximum" for node in nodes)

    b = Builder()
    pooled = b.max_pool2d(b.input((1, 8, 8, 1), "i8"), 5, stride=1)
    module = b.finish(pooled, b.reduce_max(b.input((3, 4), "i8"), 1))
    report = optimise(module, Mock(lambda node: pool_cost if is_pool(node) else slow_at(MAX)(node), sram))
    assert len(report.rewrites) == 2 and (report.before.sram, report.after.sram) == (100, 50)


def test_peaks_of_sram_single_out_the_places_that_do_not_fit():
    def peak(node):
        return 200 if node.name == "tosa.maximum" and node.output.sizes[1] == 32 else 100

    class WithPeaks(Mock):
        def price(self, module):
            price = super().price(module)
            peaks = {node.op: peak(node) for node in Graph(module.operation).nodes()}
            return Price(price.cost, price.sram, price.size, price.ops, peaks=peaks)

    def searched(kind):
        return optimise(maxima(*range(2, 9), 64), kind(slow_at(MAX), lambda nodes: max(map(peak, nodes))))

    blind, told = searched(Mock), searched(WithPeaks)
    assert kept(blind) == kept(told) == [("extreme-by-halves", 7)] and told.trials < blind.trials


@pytest.mark.parametrize(
    ("cost", "size", "is_kept"), [(99.9, 1, False), (95, 1, True), (95, 2, False), (80, 2, True)]
)
def test_a_gain_must_be_real_and_worth_its_growth(cost, size, is_kept):
    class Whole(Mock):
        def price(self, module):
            self.calls += 1
            return Price(100, size=2**20) if MAX in str(module) else Price(cost, size=size * 2**20)

    assert bool(optimise(maxima(4), Whole(None)).rewrites) == is_kept


def test_an_argument_that_was_read_is_still_read():
    b = Builder()
    joined = b.concat([b.input((2, 3), "i8"), b.input((2, 3), "i8")], 0)
    module = b.finish(b.slice(joined, (0, 0), (1, 3)))
    assert not optimise(module, Mock(elements)).rewrites
    run(module, "tosa-optimize")
    assert "tosa.concat" not in str(module)


def test_floats_keep_their_bits():
    b = Builder()
    module = b.finish(b.input((4,)) * 0.1 * 0.3)
    run(module, Optimize(target=Mock(elements)))
    assert str(module).count("tosa.mul") == 2


@pytest.mark.parametrize("trials", [1, 2, 3, 5, 9])
def test_trials_limits_the_calls(trials):
    target = Mock(lambda node: 500 if node.name == MAX and node.input.sizes[1] % 2 else 9, by_op=False)
    report = optimise(maxima(*range(2, 14)), target, trials=trials)
    assert report.trials <= trials and report.after.cost <= report.before.cost


def test_a_trial_that_is_far_larger_than_the_input_counts_as_several(monkeypatch):
    def trials():
        target = Mock(lambda node: 1, by_op=False)
        return optimise(maxima(*range(33, 45)), target, trials=12).trials

    usual = trials()
    monkeypatch.setattr("tosa_passes.targets.pricing._FEW_OPS", 1)
    assert trials() < usual


def test_a_target_that_prices_many_at_once_gets_the_same_result():
    class Batched(Mock):
        def price_all(self, modules):
            return super().price_all(list(modules))

    modules = maxima(4, 5, 64), maxima(4, 5, 64)
    for module, kind in zip(modules, (Mock, Batched)):
        assert optimise(module, kind(slow_at(MAX))).rewrites
    assert str(modules[0]) == str(modules[1])


def test_skip_turns_a_proposal_off():
    assert not optimise(maxima(4), Mock(slow_at(MAX)), skip=["extreme-by-halves"]).rewrites


def test_a_users_rule_is_a_proposal():
    @rule(ops.BitwiseNot, exact=True)
    def not_as_table(node, rw):
        return rw.table(node.input, ~np.arange(-128, 128, dtype=np.int8))

    for slow, expected in ("tosa.bitwise_not", [("not-as-table", 1)]), ("tosa.table", []):
        b = Builder()
        module = b.finish(b.bitwise_not(b.input((4,), "i8")))
        assert kept(optimise(module, Mock(slow_at(slow)), rules=[not_as_table])) == expected


REFUSED = b"""func.func @main(%x: tensor<3x4xi8>) -> tensor<1x3xi8> {
  %0 = tosa.bitwise_not %x : (tensor<3x4xi8>) -> tensor<3x4xi8>
  %1 = tosa.reduce_max %0 {axis = 1 : i32} : (tensor<3x4xi8>) -> tensor<3x1xi8>
  %2 = tosa.transpose %1 {perms = array<i32: 1, 0>} : (tensor<3x1xi8>) -> tensor<1x3xi8>
  return %2 : tensor<1x3xi8>
}"""


def test_a_refusal_is_given_at_its_op():
    module = tosa_ir.load(REFUSED, name="m.mlir")
    with pytest.raises(PassError, match=r"m.mlir:2:8.*mock refuses 'tosa.bitwise_not': no such op here"):
        run(module, Optimize(target=Mock(refusing("tosa.bitwise_not"))))


def test_a_rewrite_that_cures_a_refusal_is_named():
    module, heard = tosa_ir.load(REFUSED, name="m.mlir"), []
    with tosa_ir.listening(heard.append):
        report = optimise(module, Mock(refusing(MAX)))
    (warning,) = heard
    assert warning.position.line == 3 and "but extreme-by-halves cures that" in warning.message
    assert "did not compile until extreme-by-halves: 'tosa.reduce_max': no such op here" in str(report)


def test_the_report_says_what_io_free_would_save():
    def turned():
        b = Builder()
        return b.finish(b.clamp(b.transpose(b.input((600, 601), "i8"), (1, 0)), 0, 9))

    report = optimise(turned(), Mock(slow_at("tosa.transpose")))
    (free,) = run(turned(), Optimize(io="free", target=Mock(slow_at("tosa.transpose"))))
    assert report.io_free_saves == report.after.cost - free.target.after.cost == 1000 * 600 * 601
    assert free.permutations and free.target.io_free_saves is None


def test_what_io_free_would_save_comes_on_top_of_the_rewrites():
    b = Builder()
    module = b.finish(b.transpose(b.input((20, 21), "i8"), (1, 0)), b.reduce_max(b.input((3, 4), "i8"), 1))
    target = Mock(lambda node: 77 if node.name == "tosa.transpose" else slow_at(MAX)(node))
    report = optimise(module, target, skip=["transpose-as-convolutions"])
    assert kept(report) == [("extreme-by-halves", 1)] and report.io_free_saves == 77


def test_the_report_as_json_and_text():
    module = tosa_ir.load(REFUSED, name="m.mlir")
    target = Mock(lambda node: {MAX: 5000, "tosa.bitwise_not": 300}.get(node.name, 0), sram=lambda _: 2048)
    (report,) = run(module, Optimize(target=target))
    saved = json.loads(report.format_for("report.json"))
    assert saved["version"] == 1 and saved["transposes_before"] == 1
    assert saved["target"] == {
        "name": "mock",
        "unit": "cost",
        "before": {"cost": 5300, "sram": 2048, "size": 0, "dram": 0},
        "after": {"cost": 300, "sram": 2048, "size": 0, "dram": 0},
        "rewrites": [{"name": "extreme-by-halves", "places": 1, "saved": 5000}],
        "costliest": [
            {"location": "m.mlir:2:8", "op": "tosa.bitwise_not", "type": "tensor<3x4xi8>", "cost": 300}
        ],
        "trials": target.calls,
        "io_free_saves": 0,
        "refusal": None,
        "more_sram": None,
        "more_dram": None,
        "size_in_sram": False,
        "trials_ran_out": False,
        "command": None,
        "run": None,
        "work_before": {},
        "work_after": {},
        "ops_before": saved["target"]["ops_before"],
        "ops_after": saved["target"]["ops_after"],
    }
    assert [op["cost"] for op in saved["target"]["ops_before"]] == [300, 5000, 0]
    assert "cost: 5,300 -> 300 (-94.3%)\n  SRAM: 2.0 -> 2.0 KiB" in str(report)


@pytest.mark.parametrize("answer", [5, None, Price(math.nan), Price(-1)])
def test_an_answer_that_is_no_price_is_an_error(answer):
    class Odd(Target):
        name = "odd"

        def price(self, module):
            return answer

    with pytest.raises(PassError, match=r"the target odd must give a tosa_passes\.Price"):
        run(maxima(4), Optimize(target=Odd()))


class Flat(Target):
    name = "flat"

    def price(self, module):
        return Price(1)


def test_a_target_is_found_by_its_entry_point(monkeypatch):
    values = {"flat": f"{__name__}:Flat", "other": "json:loads", "absent": "no_such_module:Flat"}
    points = EntryPoints(EntryPoint(name, value, "tosa_opt.targets") for name, value in values.items())
    monkeypatch.setattr(lookup, "entry_points", points.select)
    (report,) = run(maxima(4), "tosa-optimize{target=flat}")
    assert report.target.target == "flat"
    for name, error in ("other", "is not a subclass"), ("absent", "cannot load"), ("flap", "mean 'flat'"):
        with pytest.raises(PassError, match=error):
            run(maxima(4), f"tosa-optimize{{target={name}}}")
