"""How the search chooses, on plain numbers."""

import pytest

from tosa_passes import Price
from tosa_passes.targets.confirm import judge
from tosa_passes.targets.objective import Objective
from tosa_passes.targets.places import Group
from tosa_passes.targets.survey import Candidate, Rejections, chosen

LIMITED = Objective(noise=0.01, sram=100, dram=50)


def offer(rule, *groups):
    return Candidate(rule, groups)


def place(anchor, gain, erased=None, made=1, sram=0):
    return Group([anchor], set(erased or [anchor]), [None] * made, at_stake=100, gain=gain, sram=sram)


def winners(*offers):
    return [(each.proposal, each.step.anchors) for each in chosen(offers, LIMITED)]


def test_a_place_goes_to_the_rule_that_gains_most_there():
    offers = offer("a", place(0, 10), place(1, 60)), offer("b", place(0, 30), place(1, 20))
    assert winners(*offers) == [("a", [1]), ("b", [0])]


def test_offers_that_erase_the_same_op_exclude_each_other():
    offers = offer("a", place(1, 50, [0, 1])), offer("b", place(2, 40, [1, 2]), place(3, 9))
    assert winners(*offers) == [("a", [1]), ("b", [3])]


@pytest.mark.parametrize(("gain", "winner"), [(50.1, "few"), (60, "many")])
def test_many_ops_must_gain_a_little_more(gain, winner):
    assert winners(offer("many", place(0, gain, made=30)), offer("few", place(0, 50))) == [(winner, [0])]


def test_a_place_must_gain_a_small_share_of_its_own_cost():
    assert winners(offer("a", place(0, 1), place(1, 3), place(2, -5))) == [("a", [1])]


def test_a_place_that_takes_too_much_sram_gives_way_and_comes_last():
    large = offer("large", place(0, 90, sram=101), place(1, 90, sram=101))
    assert winners(large, offer("small", place(0, 5, sram=100))) == [("small", [0]), ("large", [1])]


def test_a_rejection_holds_for_like_places_until_sram_is_freed():
    rejections = Rejections()
    rejections.likenesses = ["x", "x", "y"]
    rejections.add(offer("a", place(0, 0)))
    rejections.add(offer("b", place(2, 0)), until_sram=80)
    assert [rejections.is_open("a", anchor, 1) for anchor in range(3)] == [False, False, True]
    assert [rejections.is_open("b", 2, sram) for sram in (80, 79)] == [False, True]


@pytest.mark.parametrize(
    ("prices", "verdict"),
    [
        ([(900, 0), (800, 0)], (2, [], [])),
        ([(900, 0), (895, 0), (700, 0), (700, 0)], (1, [1, 3], [])),  # within the noise
        ([(900, 0), None, (700, 0), (700, 0)], (1, [1], [])),  # Nothing is known after a refusal.
        ([(900, 101), (800, 101)], (0, [], [0, 1])),
        ([(900, 101), (800, 100), (700, 101)], (2, [], [0, 2])),  # The second frees the SRAM for the first.
    ],
)
def test_the_verdict_on_steps_in_a_row(prices, verdict):
    assert judge([price and Price(*price) for price in prices], Price(1000), LIMITED) == verdict


def test_a_graph_that_is_over_the_limit_may_get_faster_but_no_larger():
    assert judge([Price(900, 150), Price(800, 151)], Price(1000, 150), LIMITED) == (1, [], [1])


@pytest.mark.parametrize(
    ("cost", "size", "pays"), [(991, 1, False), (989, 1, True), (900, 2, False), (880, 2, True)]
)
def test_a_gain_must_beat_the_noise_and_pay_for_its_growth(cost, size, pays):
    assert LIMITED.pays(Price(cost, size=size * 2**20), Price(1000, size=2**20)) == pays


def test_refused_ops_come_before_memory_and_memory_before_cost():
    ranks = [LIMITED.rank(price) for price in (Price(1), Price(9), Price(1, 101), Price(0, dram=60))]
    ranks += [LIMITED.rank(None), LIMITED.rank(None, refused=2)]
    assert ranks == sorted(set(ranks))


@pytest.mark.parametrize(
    ("cache", "max_sram", "limit"), [(0, 0, 100), (0, 50, 100), (0, 200, 200), (384, 0, 384), (384, 200, 200)]
)
def test_sram_may_fill_a_cache_and_dram_may_not_grow(cache, max_sram, limit):
    objective = Objective.no_worse_than(Price(1, 100, dram=7, cache=cache), 0, max_sram)
    assert objective.allows(Price(1, limit, dram=7))
    assert not objective.allows(Price(1, limit + 1)) and not objective.allows(Price(1, dram=8))


def test_weights_in_sram_count_only_on_request():
    price = Price(1, 60, 50, size_in_sram=True)
    counting = Objective(sram=100, counts_size=True)
    assert LIMITED.allows(price) and counting.excess(price) == 10 and counting.allows(Price(1, 60, 50))
