"""Which ops fit-sram may copy, and which tensors it counts. Each graph is asked about one tensor."""

import pytest

from guards import Sketch
from guards.cures import custom, rescale
from tosa_ir.graph import Graph
from tosa_passes.rules.fitting.stored import is_copyable, is_stored


def first_value_of(name, make):
    graph = Graph(Sketch().module(make).operation)
    return next(node for node in graph.nodes() if node.name.endswith(name)).outputs[0]


@pytest.mark.parametrize(
    ("name", "make", "expected"),
    [
        ("abs", lambda b: b.abs(b.x(2)), True),
        ("reshape", lambda b: b.reshape(b.x(2, 3), (6,)), True),
        ("const", lambda b: b.w(2), False),
        ("custom", lambda b: custom(b)(b.x(2)), False),
        ("rfft2d", lambda b: b.rfft2d(b.x(1, 2, 2)), False),
        ("math.exp", lambda b: b.foreign("math.exp", [x := b.x(2)], x), False),
        ("tensor.cast", lambda b: b.foreign("tensor.cast", [x := b.x(2)], x), False),
        ("abs", lambda b: b.abs(b.x(None, 2)), False),
        ("abs", lambda b: b.pinned(b.abs(b.x(2))), False),
    ],
)
def test_only_a_plain_tosa_op_of_known_sizes_is_copied(name, make, expected):
    assert is_copyable(first_value_of(name, make).producer) == expected


@pytest.mark.parametrize(
    ("name", "make", "expected"),
    [
        ("abs", lambda b: b.abs(b.x(2)), True),
        ("reshape", lambda b: b.reshape(b.x(2, 3), (6,)), False),
        ("custom", lambda b: b.clamp(custom(b)(b.x(2)), 0), True),
        ("abs", lambda b: b.clamp(b.abs(b.x(2)), 0), False),
        ("abs", lambda b: b.concat([b.abs(b.x(2)), b.x(2)], 0), False),
        ("rescale", lambda b: rescale(b, b.x(2, t="i8"), "i32"), False),
        ("rescale", lambda b: rescale(b, b.x(2, t="i8"), "i16"), True),
        ("cast", lambda b: b.cast(b.x(2, t="i8"), "i32"), True),
        ("rescale", lambda b: rescale(b, b.x(2, t="i32"), "i32"), True),
        ("abs", lambda b: rescale(b, b.abs(b.x(2, t="i32")), "i8"), False),
        ("reverse", lambda b: rescale(b, b.reverse(b.x(2, t="i16"), 0), "i8"), True),
    ],
)
def test_views_and_what_a_back_end_fuses_are_not_stored(name, make, expected):
    assert is_stored(first_value_of(name, make)) == expected


def test_an_argument_is_stored():
    assert is_stored(first_value_of("clamp", lambda b: b.clamp(b.x(2), 0)).producer.input)
