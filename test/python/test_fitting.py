"""fit-sram: the planner on plain numbers, and the whole on back ends that need no compiler."""

import dataclasses
import runpy
from pathlib import Path

import numpy as np
import pytest

import tosa_ir
from tosa_ir import TosaError, ops
from tosa_ir.diagnostics import listening
from tosa_passes import Example, Optimize, Price, Target, run
from tosa_passes.rules.npu.helpers import examples
from tosa_passes.targets.fitting.planner import COUNTS, Options, Planner, Steps

Memory = runpy.run_path(str(Path(__file__).parents[1] / "Inputs/memory_target.py"))["Memory"]
SAME = {"pad": (1, 1, 1, 1)}


def planner(sizes, sources, temporaries=None):
    """Each strip holds its share of all that is dropped, and adds a hundredth to the cost of its steps."""
    count, sizes = len(sizes), np.array(sizes, float)
    extra = np.array(temporaries or [0] * count, float)
    can_drop = [0 < step < count - 1 for step in range(count)]
    steps = Steps(sizes, sources, np.arange(count), can_drop, np.full(count, 1 / count), extra)

    def options(own):
        memory = (sizes[list(own[:-1])].sum() + extra[list(own)].max()) / COUNTS
        return Options(
            memory, len(own) / count * (1 + COUNTS / 100) / (can_drop[own[-1]] or 1e-99), COUNTS * 0
        )

    return Planner(steps, options)


def strips_of(plan):
    return [(each.steps, each.pieces) for each in plan.strips]


BOTTLENECK = [10, 120, 10, 0], [[], [0], [1], [2]]


@pytest.mark.parametrize(
    ("budget", "strips", "peak"),
    [(130, [], 130), (80, [((1, 2), 2)], 80), (55, [((1, 2), 4)], 50), (1, [((1, 2), 16)], 27.5)],
)
def test_the_fewest_strips_that_fit_are_chosen_or_else_the_smallest(budget, strips, peak):
    plan = planner(*BOTTLENECK).plan(budget)
    assert (strips_of(plan), plan.peak) == (strips, peak)


def test_only_the_steps_that_exceed_the_budget_are_cut():
    assert strips_of(planner([10, 120, 10, 60, 10, 0], [[], [0], [1], [2], [3], [4]]).plan(80)) == [
        ((1, 2), 2)
    ]


def test_a_step_with_temporaries_is_cut_alone():
    assert strips_of(planner([10, 10, 0], [[], [0], [1]], [0, 90, 0]).plan(50)) == [((1,), 3)]


def test_a_skip_connection_is_dropped():
    plan = planner([5, 100, 10, 10, 5, 0], [[], [0], [1], [2], [1, 3], [4]]).plan(70)
    assert 1 in plan.state.dropped and plan.peak <= 70


def test_what_the_target_measures_corrects_the_next_plan():
    planning = planner(*BOTTLENECK)
    planning.learn(planning.plan(80), np.array([0, 0, 100, 0]), np.zeros(4))
    assert strips_of(planning.plan(80)) == [((1, 2), 3)]


def test_strips_that_were_refused_are_not_chosen_again():
    planning = planner(*BOTTLENECK)
    planning.forbid(planning.plan(80).strips[0])
    assert strips_of(planning.plan(80)) == [((1, 2), 3)]


def u_net(b):
    x = b.input((1, 48, 16, 1), "i8")
    skip = examples.layer(b, x, (16, 3, 3, 1), **SAME)
    deep = examples.layer(b, b.max_pool2d(skip, 2), (4, 3, 3, 16), **SAME)
    both = b.concat([skip, b.resize_by(deep, (4, 2, 4, 2), (-1, -1), (1, 1), "nearest")], 3)
    return examples.layer(b, both, (1, 3, 3, 20), **SAME)


def wide_temporaries(b):
    wide = b.abs(examples.widened(b, b.input((64, 32), "i8")))
    return examples.narrowed(b, b.sub(wide, b.reduce_max(wide, 1)), 31)


def two_branches(b):
    x = b.input((32, 32), "i32")
    early = b.tile(x, (4, 1))
    return b.sub(early, b.reduce_sum(b.tile(x, (8, 1)), 0))


def fitted(make, target, limit, **options):
    b = Example(0)
    module = b.finish(make(b))
    types = module.body.operations[0].type.inputs
    inputs = [b.rng.integers(-128, 128, each.shape).astype(f"int{each.element_type.width}") for each in types]
    expected = tosa_ir.evaluate(module, inputs)
    (report,) = run(module, Optimize(target=target, fit_sram=limit, **options))
    np.testing.assert_equal(tosa_ir.evaluate(module, inputs), expected)
    assert target.price(module).sram == report.target.after.sram and report.target.trials <= 60
    return report.target


def names(report):
    return [each.name for each in report.rewrites]


def test_a_skip_connection_that_alone_exceeds_the_limit_is_never_held_whole():
    report = fitted(u_net, Memory(), 12_000)
    assert report.after.sram <= 12_000 < 48 * 16 * 16 and "in-strips" in names(report)


def test_an_op_with_wide_temporaries_runs_in_parts():
    report = fitted(wide_temporaries, Memory(), 10_000)
    assert report.after.sram <= 10_000 < report.before.sram / 1.5


def test_another_order_is_preferred_to_strips():
    report = fitted(two_branches, Memory(), 40 * 1024)
    assert "hungriest-branch-first" in names(report) and "in-strips" not in names(report)


def test_the_least_is_smaller_and_dearer_than_a_limit_and_is_what_the_error_names():
    loose, least = (fitted(u_net, Memory(), limit).after for limit in (20_000, "least"))
    assert least.sram < loose.sram * 0.7 and loose.cost < least.cost
    with pytest.raises(TosaError, match=f"fit-sram=100 cannot be met: .* is {-(-least.sram // 1024)}KiB"):
        fitted(u_net, Memory(), 100)


class Terse(Memory):
    def price(self, module):
        price = super().price(module)
        return Price(price.cost, price.sram)


def test_a_target_that_gives_only_its_totals_is_fitted_too():
    assert fitted(u_net, Terse(), 14_000).after.sram <= 14_000
    with pytest.raises(TosaError, match=r"note: alive at the peak: .* KiB, tensor<1x48x16x1xi8>"):
        fitted(u_net, Terse(), 100)


def test_weights_that_lie_in_sram_count():
    class AllInSram(Memory):
        def price(self, module):
            return dataclasses.replace(super().price(module), size=8192, size_in_sram=True)

    assert fitted(u_net, AllInSram(), 22_000).after.sram <= 22_000 - 8192
    with pytest.raises(TosaError, match=r"note: 8\.0 KiB are the weights and commands"):
        fitted(u_net, AllInSram(), 8192)


def test_after_a_refusal_other_strips_are_tried():
    class Choosy(Memory):
        refusals = 0

        def price(self, module):
            if self.refusals < 2 and sum(isinstance(op, ops.Abs) for op in Target.ops_of(module)) > 1:
                self.refusals += 1
                raise TosaError("not these strips")
            return super().price(module)

    target = Choosy()
    assert fitted(wide_temporaries, target, 10_000).after.sram <= 10_000 and target.refusals == 2


def test_a_module_that_does_not_fit_is_left_as_it_was():
    b = Example(0)
    module = b.finish(u_net(b))
    before = str(module)
    with pytest.raises(TosaError, match="cannot be met"):
        run(module, Optimize(target=Memory(), fit_sram=100, trials=4))
    assert str(module) == before


def test_strips_can_be_turned_off():
    with pytest.raises(TosaError, match="cannot be met"):
        fitted(wide_temporaries, Memory(), 10_000, skip="in-strips")


class WithOptions(Memory):
    def thrifty_variants(self, sram):
        def variant(bytes):
            return type("Variant", (Target,), {"price": lambda *_: Price(7, bytes)})()

        return {"tight": variant(1024), "useless": variant(10**6)}


def test_an_option_of_the_target_that_would_do_is_named():
    said = []
    with listening(said.append):
        fitted(wide_temporaries, WithOptions(), 10_000)
    assert [each.message for each in said] == [
        "tight would do: with it, the input takes 1.0 KiB and 7 elements"
    ]
    with pytest.raises(TosaError, match="note: tight would need less") as raised:
        fitted(wide_temporaries, WithOptions(), 1000)
    assert "useless" not in str(raised.value)


def test_vela_runs_a_u_net_in_strips_rightly_and_its_own_option_is_named_where_it_would_do():
    pytest.importorskip("ethosu.vela")
    b = Example(0)
    options = {"target": "ethos-u55-128", "trials": 8}
    (report,) = run(b.finish(u_net(b)), Optimize(**options, fit_sram=20_000, optimise="size"))
    assert report.target.after.sram <= 20_000 and "in-strips" in names(report.target)
    assert not report.target.run.wrong and not report.target.run.unchecked

    b = Example(0)
    chain = examples.layer(b, examples.layer(b, b.input((1, 32, 32, 1), "i8"), (16, 3, 3, 1)), (1, 3, 3, 16))
    with pytest.raises(TosaError, match="note: optimise=size would do"):
        run(b.finish(chain), Optimize(**options, fit_sram=8192, skip="in-strips"))
