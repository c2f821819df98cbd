"""What the cures are built from, on the numbers at which it could overflow; and the cures under Vela."""

import contextlib
import functools
import itertools
import operator
from pathlib import Path

import numpy as np
import pytest

import tosa_ir
from guards import Sketch
from tosa_ir import ops
from tosa_ir.graph import Graph
from tosa_passes import Optimize, rule, rules_pass, run
from tosa_passes.rules.cures import CURES
from tosa_passes.rules.cures.control import unroll_counted_loop
from tosa_passes.rules.cures.helpers.numbers import GREATEST, LEAST, from_digits, number, rounded_sum
from tosa_passes.rules.cures.helpers.ranges import range_of
from tosa_passes.rules.cures.indexing import gather_as_slices
from tosa_passes.targets.ethos_u.support import lacks
from tosa_passes.targets.ethos_u.vela import ACCELERATORS
from tosa_passes.targets.lookup import find_target
from vela_faults import FAULTS, verdict

RANGES = [(LEAST, GREATEST), (LEAST, 0), (0, GREATEST), (LEAST + 4, -1), (-200, 127), (0, 1), (5, 5)]


def near_the_ends(low, high):
    return sorted({min(max(x, low), high) for x in (low, low + 1, -129, -1, 0, 1, 128, high - 1, high)})


def computed(build, *ranges):
    """Each combination of numbers from the ranges, and what the ops that `build` makes give for them."""
    columns = [
        np.array(column) for column in zip(*itertools.product(*[near_the_ends(*each) for each in ranges]))
    ]
    claimed = []

    @rule(ops.Concat)
    def stand_in(concat, rw):
        result = build(*[number(rw, x).within(*each) for x, each in zip(concat.inputs, ranges)])
        claimed.extend(result.range)
        return rw.tile(result.stored("i32", concat.inputs[0].sizes), [len(ranges)])

    module = Sketch().module(lambda b: b.concat([b.x(len(column), t="i32") for column in columns], 0))
    run(module, rules_pass("stand-in", [stand_in])())
    assert [node.name for node in Graph(module.operation).nodes()[1:] if lacks(node, "u55")] == []
    warnings = []
    with tosa_ir.diagnostics.listening(warnings.append):
        (found,) = tosa_ir.evaluate(module, [column.astype(np.int32) for column in columns])
    assert not warnings and claimed[0] <= found.min() and found.max() <= claimed[1]
    return columns, found[: len(columns[0])].tolist()


@pytest.mark.parametrize(
    ("method", "function"),
    [
        ("exceeds", operator.gt),
        ("differs_from", operator.ne),
        ("at_least", np.maximum),
        ("at_most", np.minimum),
    ],
)
def test_a_comparison_overflows_in_no_range(method, function):
    for ranges in itertools.product(RANGES, repeat=2):
        columns, found = computed(lambda x, y: getattr(x, method)(y), *ranges)
        assert found == function(*columns).tolist(), ranges


@pytest.mark.parametrize("amounts", [(0, 31), (0, 0), (1, 1), (3, 3), (31, 31)])
def test_shifts_round_down_and_lose_the_top_bits(amounts):
    for values in RANGES:
        (x, amount), found = computed(operator.rshift, values, amounts)
        assert found == (x >> amount).tolist(), values
        assert computed(operator.lshift, values, amounts)[1] == (x << amount).astype(np.int32).tolist()


@pytest.mark.parametrize("values", [*RANGES, (-128, 128), (-129, 127)])
def test_digits_and_wrapping(values):
    (x,), found = computed(lambda x: x.wrapped("i8"), values)
    assert found == x.astype(np.int8).tolist()
    assert computed(lambda x: from_digits(x.digits(8, x.digit_count(8)), 8), values)[1] == x.tolist()
    assert max(map(abs, computed(lambda x: x.digits(8, x.digit_count(8))[-1] * 2 + 1, values)[1])) <= 255


@pytest.mark.parametrize("shift", [2, 20, 21, 62])
def test_a_sum_of_more_than_32_bits_is_rounded_once(shift):
    (x, y), found = computed(
        lambda x, y: rounded_sum([(y, 20), (x, 0)], shift), (-(2**30), 2**30), (-999, 999)
    )
    assert found == ((x + (y << 20) + (1 << shift - 1)) >> shift).tolist()


@pytest.mark.parametrize("seed", range(40))
def test_any_rows_can_be_taken(seed):
    rng = np.random.default_rng(seed)
    (unit, step), count = rng.integers(1, 6, 2), rng.integers(1, 90)
    indices = np.clip((np.arange(count) * step - rng.integers(5)) // unit, 0, 29)
    indices = rng.choice([indices, indices[::-1], rng.permutation(indices)], p=[0.8, 0.1, 0.1])
    module = Sketch().module(lambda b: b.gather(b.x(2, 30, 3, t="i32"), b.constant([indices] * 2, "i32")))
    run(module, rules_pass("take", [gather_as_slices])())
    x = np.arange(180, dtype=np.int32).reshape(2, 30, 3)
    assert "tosa.gather" not in str(module)
    assert np.array_equal(tosa_ir.evaluate(module, [x])[0], x[:, indices])


def test_a_loop_that_is_written_out_stores_its_weights_once():
    def looped(b):
        start = [b.constant([0], "i32"), b.x(5000, t="i32")]
        return b.while_loop(
            lambda i, _: b.greater(4, i),
            lambda i, x: (i + 1, x * b.abs(b.constant(np.arange(5000), "i32"))),
            start,
        )[1]

    module = Sketch().module(looped)
    run(module, rules_pass("unroll", [unroll_counted_loop])())
    products = [node for node in Graph(module.operation).nodes() if isinstance(node, ops.Mul)]
    assert (len(products), len({product.input2 for product in products})) == (4, 1)


def widened(b, x, shift=30, zero_point=0):
    return b.rescale_by(x, "i32", 1 << 30, shift, input_zero_point=zero_point)


@pytest.mark.parametrize(
    ("make", "expected"),
    [
        (lambda b, x: b.reverse(widened(b, x, 29, -3), 0), (-250, 260)),
        (lambda b, x: b.table(b.cast(x, "i16"), np.arange(513) - 1), (-128, 511 * 128)),
        (lambda b, x: b.marked(b.cast(x, "i16"), "input_unsigned"), (-32768, 32767)),
        (lambda b, x: functools.reduce(b.reverse, [0] * 9, b.cast(x, "i16")), (-32768, 32767)),
        (lambda b, x: b.cast(b.minimum(b.cast(x, "i32"), 5), "i8"), (-128, 5)),
        (lambda b, x: b.blank(2, t="i8"), (-128, 127)),
        (lambda b, x: b.abs(widened(b, x)), (LEAST, GREATEST)),
        (lambda b, x: b.rewired(b.mul(y := widened(b, x), y), 2, b.x(1, t="i8")), (LEAST, GREATEST)),
        (lambda b, x: widened(b, b.cast(x, "i32"), 40), (LEAST, GREATEST)),
        (lambda b, x: b.cast(x, "i32") - widened(b, b.reduce_max(x, 1)), (-255, 255)),
        (
            lambda b, x: b.marked(widened(b, x), "input_unsigned") - widened(b, b.reduce_max(x, 1)),
            (LEAST, GREATEST),
        ),
        (lambda b, x: b.table(x, np.arange(256) % 7), (0, 6)),
        (lambda b, x: b.table(x, b.x(256, t="i8")), (-128, 127)),
        (lambda b, x: b.cast(b.cast(x, "i32") * 2, "i8"), (-128, 127)),
        (lambda b, x: b.cast(b.cast(x, "i32") + 1, "i8"), (-128, 127)),
        (lambda b, x: b.cast(b.cast(x, "i32") - 1, "i8"), (-128, 127)),
        (lambda b, x: b.cast(b.cast(x, "f32"), "i16"), (-32768, 32767)),
        (lambda b, x: b.mul(widened(b, x), 3, shift=1), (LEAST, GREATEST)),
        (lambda b, x: b.intdiv(widened(b, x), 3), (LEAST, GREATEST)),
        (lambda b, x: b.rescale_by(x, "i32", [1, 2], [9, 9]), (LEAST, GREATEST)),
        (lambda b, x: (y := widened(b, x)) - b.reduce_max(y, 1), (-255, 0)),
        (lambda b, x: (y := widened(b, x)) + b.reduce_max(y, 1), (-256, 254)),
        (lambda b, x: (y := widened(b, x)) - b.reduce_min(y, 1), (-255, 255)),
        (lambda b, x: widened(b, x) - widened(b, b.reduce_max(x, 1)), (-255, 0)),
        (lambda b, x: widened(b, x) - widened(b, b.reduce_max(x, 1), zero_point=1), (-254, 256)),
        (lambda b, x: widened(b, x) - widened(b, b.reduce_max(b.reverse(x, 0), 1)), (-255, 255)),
        (
            lambda b, x: widened(b, b.reshape(x, (4, 1))) - widened(b, b.reduce_max(b.reshape(x, (1, 4)), 0)),
            (-255, 255),
        ),
    ],
)
def test_ranges(make, expected):
    module = Sketch().module(lambda b: make(b, b.x(2, 2, t="i8")))
    assert range_of(Graph(module.operation).nodes()[-1].inputs[0]) == expected


def i8(b, *shape):
    return b.x(*shape, t="i8")


def conv(b, kind, shape, weight, **window):
    return getattr(b, kind)(i8(b, *shape), b.w(*weight, t="i8"), [0], **window)


def nearest(b, shape, *numbers):
    return b.resize_by(i8(b, *shape), *numbers, "nearest")


# What a U55 just takes, what it just refuses, and part of the reason. Vela agrees on each.
LIMITS = {
    "127 i8": (lambda b, n: b.argmax(i8(b, 2, n), 1), 127, 128),
    "one image, of": (lambda b, n: b.argmax(i8(b, n, 2, 2, 2), 3), 1, 2),
    "ends at 8x8": (lambda b, n: b.avg_pool2d(i8(b, 1, 9, 9, 1), n, stride=1, pad=1), 8, 9),
    "strides end": (
        lambda b, n: conv(b, "depthwise_conv2d", (1, 13, 1, 1), (1, 1, 1, 1), stride=(n, 1)),
        3,
        4,
    ),
    "end at 3": (lambda b, n: b.max_pool2d(i8(b, 1, 8 - n, 4, 1), 4, pad=(n, 0, 0, 0)), 0, 1),
    "at 3": (lambda b, n: conv(b, "conv2d", (1, 5 + n, 1, 1), (1, 2, 1, 1), stride=(4, 1), dilation=n), 1, 2),
    "one frame deep": (lambda b, n: conv(b, "conv3d", (1, 2, 2, 2, 1), (1, n, 1, 1, 1)), 1, 2),
    "1x1 or 2x2": (lambda b, n: conv(b, "transpose_conv2d", (1, 2, n, 1), (1, 2, 1, 1), stride=(2, 1)), 1, 2),
    "8 times": (lambda b, n: nearest(b, (1, 2, 2, 1), (n, 1, n, 1), (0, 0), (0, 0)), 8, 16),
    "pixels of one image": (lambda b, n: nearest(b, (n, 2, 2, 1), (4, 2, 4, 2), (-1, -1), (1, 1)), 1, 2),
    "only repeats": (lambda b, n: nearest(b, (1, n, 2, 1), (2, 2, 4, 2), (0, -1), (0, 1)), 1, 2),
    "the last axis": (lambda b, n: b.reverse(i8(b, n, 2, 2, 2), 3), 2, 1),
    "too long": (lambda b, n: b.transpose(i8(b, 2, n), (1, 0)), 65536, 65537),
    "is too long": (lambda b, n: b.transpose(b.x(2, 2, n, t="i32"), (1, 0, 2)), 16384, 16385),
}


@pytest.fixture(scope="module")
def npu():
    with contextlib.ExitStack() as stack:
        yield functools.cache(lambda name: stack.enter_context(contextlib.closing(find_target(name))))


@pytest.mark.parametrize("reason", LIMITS)
def test_a_limit_lies_where_vela_has_it(npu, reason):
    (make, within, beyond), u55 = LIMITS[reason], npu("ethos-u55-128")
    taken, refused = (Sketch().module(lambda b, n=n: make(b, n)) for n in (within, beyond))
    assert lacks(u55.ops_of(taken)[-1], "u55") is None and u55.price(taken).cost
    assert reason in lacks(op := u55.ops_of(refused)[-1], "u65") and lacks(op, "u85") is None
    with pytest.raises(tosa_ir.TosaError):
        u55.price(refused)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_search_mends_each_known_fault_of_vela(npu, fault):
    target = npu(next(name for name in reversed(ACCELERATORS) if FAULTS[fault].npus[-1] in name))
    module, inputs = FAULTS[fault].example()
    with pytest.MonkeyPatch.context() as patch, tosa_ir.diagnostics.listening(None):
        patch.setattr(target, "close", lambda: None)  # Starting Vela takes longer than the search.
        run(module, Optimize(target=target, trials=4))
    assert verdict(target, module, inputs) == "right"


def test_the_manual_lists_each_cure():
    page = (Path(__file__).parents[2] / "docs/npu-ops.md").read_text()
    assert [cure.name for cure in CURES if f"| `{cure.name}` |" not in page] == []
