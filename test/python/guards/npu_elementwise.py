"""The NPU rules on groups of RESCALEs."""

import numpy as np

from guards import Case, Sketch, fires, stays
from guards.npu_parts import ONE, depthwise, i8, layer, of_unknown_scale, offsets, scaled, with_result
from tosa_ir import ops
from tosa_ir.graph import editing
from tosa_passes.rewrite.attempt import Attempts

QUANTISED = "2x!quant.uniform<i8:f32, 0.5>"


def halved(b, x, **options):
    return scaled(b, x, "i8", shift=31, **options)


def chain(b, x, **options):
    return b.clamp(halved(b, x, **options), -9, 9)


def shifted(b, x, dtype="i8", op=None):
    """An op with a constant for each channel."""
    constant = offsets(b, *[1] * (x.ndim - 1), *x.shape[-1:]) if x.ndim else 5
    return scaled(b, (op or b.add)(scaled(b, x, "i32"), constant), dtype, shift=31)


def pieces(b, axis=3, rank=4):
    return b.concat([i8(b, *[1] * (rank - 1), 2) for _ in "ab"], axis)


def squared(b, x):
    wide = b.add(scaled(b, x, "i32"), offsets(b, 1, 1, 1, x.shape[3]))
    return scaled(b, b.mul(wide, wide), "i8", shift=37)


def doubled(b, times):
    x = i8(b, 1, 1, 1, 1)
    for _ in range(times):
        x = b.concat([x, x], 3)
    return x


def broadcast(b, constant, other=None):
    return b.add(scaled(b, constant, "i32"), b.x(2, 3, t="i32") if other is None else other)


def twice(b, x, multiplier=1571000003, shift=33, first=10, rounding="double_round", **options):
    wide = scaled(b, x, "i32", shift=first)
    return scaled(b, wide, "i32", multiplier, shift, rounding=rounding, **options)


def converted(b, first=None, second=None, shift=50, **options):
    first = twice(b, i8(b, 2)) if first is None else first
    second = scaled(b, i8(b, 2), "i32", shift=11) if second is None else second
    return scaled(b, b.add(first, second), "i8", options.pop("multiplier", ONE), shift, **options)


def int16_and(b, other):
    return converted(b, twice(b, b.x(2, t="i16"), first=16), other, 52)


def common(b, shift=50):
    return converted(b, scaled(b, i8(b, 2), "i32", shift=11), shift=shift)


def shared_sum(b):
    total = b.add(*(scaled(b, i8(b, 2), "i32", shift=11) for _ in "ab"))
    return with_result(total, lambda x: scaled(b, x, "i8", shift=50))


def two_groups(b, make, dtype="i8"):
    x = i8(b, 2, 2)
    return [scaled(b, make(x, number), dtype, shift=31) for number in (0, 1)]


def crossed(b, number):
    """The same bytes, as a row and as a column."""
    return b.constant(np.reshape([1, 2], [(1, 2), (2, 1)][number]), "i8")


class Stale(Case):
    """Two groups are equal when the rule first looks, and then `left` edits the graph as another rule may."""

    def check(self, rule):
        module = Sketch().module(self.make)
        with editing(module.operation) as graph, module.context:
            attempts, ends = Attempts(graph), [n for n in graph.nodes() if isinstance(n, ops.Rescale)]
            assert attempts.attempt(rule, ends[0]) is None
            self.left(graph, *ends)
            assert attempts.attempt(rule, ends[1]) is None


def twins(b, depth=1):
    def clamped(x, _):
        for _ in range(depth):
            x = b.clamp(x, 0)
        return x

    return two_groups(b, clamped)


def without_first(graph, first, _):
    graph.replace(first.output, first.input)
    graph.erase(first)


def from_argument(graph, end):
    graph.set_input(end, 0, end.block.arguments[0])


def beside_transposes(b):
    x = i8(b, 2, 2)
    return [b.transpose(x), b.transpose(x), halved(b, x), halved(b, x)]


def from_transposes(graph, *ends):
    for end, move in zip(ends, [node for node in graph.nodes() if isinstance(node, ops.Transpose)]):
        graph.set_input(end, 0, move.output)


def equal_constants(b):
    """The builder would store equal constants once."""
    x, first, second = i8(b, 2, 2), b.wrap(crossed(b, 0).value), b.wrap(b.constant([[3, 4]], "i8").value)
    second.value.owner.attributes["values"] = first.value.owner.attributes["values"]
    return [halved(b, b.bitwise_xor(x, constant)) for constant in (first, second)]


CASES = {
    "chain-as-table": [
        stays(lambda b: shifted(b, i8(b, 2, 3))),
        fires(lambda b: chain(b, i8(b, 2)), "table"),
        fires(lambda b: scaled(b, scaled(b, i8(b, 2), "i32"), "i8"), ""),
        stays(lambda b: scaled(b, halved(b, i8(b, 2)), "i16")),
        stays(lambda b: chain(b, i8(b, 2), rounding="inexact_round")),
        stays(lambda b: b.clamp(of_unknown_scale(b, halved(b, i8(b, 2))), -9, 9)),
        stays(lambda b: b.clamp(b.cast(b.cast(i8(b, 2), "f32"), "i8"), -9, 9)),
        stays(lambda b: b.typed(chain(b, i8(b, 2)), QUANTISED)),
        stays(lambda b: chain(b, b.typed(i8(b, 2), QUANTISED))),
        stays(lambda b: with_result(halved(b, i8(b, 2)), lambda x: b.clamp(x, -9, 9))),
    ],
    "per-channel-as-depthwise": [
        stays(lambda b: scaled(b, b.add(scaled(b, i8(b, 2, 1), "i32"), offsets(b, 1, 3)), "i8")),
        stays(lambda b: shifted(b, i8(b, 2, 1))),
        stays(lambda b: scaled(b, b.add(scaled(b, i8(b, 2, 3), "i32"), 5), "i8")),
        fires(lambda b: shifted(b, i8(b, 1, 2, 3)), "reshape depthwise_conv2d rescale reshape"),
        stays(lambda b: shifted(b, i8(b, 2, 3), "i16")),
        stays(lambda b: shifted(b, i8(b))),
        stays(lambda b: shifted(b, i8(b, 2, 3), op=b.maximum)),
        stays(lambda b: of_unknown_scale(b, shifted(b, i8(b, 2, 3)))),
    ],
    "depthwise-before-concat": [
        stays(lambda b: depthwise(b, pieces(b, axis=2))),
        stays(lambda b: shifted(b, pieces(b, rank=5))),
        stays(lambda b: b.clamp(pieces(b), 0)),
        stays(lambda b: squared(b, i8(b, 1, 1, 1, 2))),
        stays(lambda b: squared(b, pieces(b)), "no weights give the same values"),
        stays(lambda b: depthwise(b, doubled(b, 7)), "too many pieces"),
    ],
    "copy-broadcast-constant": [
        stays(lambda b: broadcast(b, b.w(1, 3, t="i32"))),
        stays(lambda b: broadcast(b, b.w(1, 1, t="i8"))),
        stays(lambda b: broadcast(b, b.w(2, 3, t="i8"))),
        stays(lambda b: broadcast(b, b.w(1, 3, t="i8"), b.w(2, 3, t="i32"))),
        stays(lambda b: b.add(b.x(2, t="i32"), b.x(2, t="i32"))),
    ],
    "merge-rescales": [
        fires(lambda b: converted(b, twice(b, halved(b, i8(b, 2)))), "rescale rescale rescale add rescale"),
        stays(
            lambda b: converted(b, second=twice(b, scaled(b, i8(b, 2), "i32"), first=11)), "too many pairs"
        ),
        fires(lambda b: int16_and(b, b.constant([0, 1 << 20], "i32")), "rescale add rescale"),
        stays(lambda b: converted(b, shift=[50, 51], multiplier=[ONE, ONE])),
        stays(lambda b: of_unknown_scale(b, converted(b))),
        stays(
            lambda b: converted(b, twice(b, i8(b, 2), 1 << 14, 17, rounding="single_round", scale32=False))
        ),
        stays(lambda b: converted(b, twice(b, i8(b, 2), rounding="inexact_round"))),
        stays(lambda b: converted(b, twice(b, b.x(2, t="i32"), first=32))),
        stays(lambda b: converted(b, b.x(2, t="i32"))),
        stays(lambda b: converted(b, second=scaled(b, b.x(2, t="i32"), "i32", shift=33)), "too many pairs"),
    ],
    "drop-common-shift": [
        fires(lambda b: common(b, 21), "rescale rescale add rescale"),
        stays(shared_sum),
        stays(lambda b: of_unknown_scale(b, common(b))),
    ],
    "reuse-equal-group": [
        Stale(twins, left=without_first),
        Stale(beside_transposes, left=from_transposes),
        Stale(twins, left=lambda graph, first, _: from_argument(graph, first)),
        Stale(twins, left=lambda graph, _, second: from_argument(graph, second)),
        stays(lambda b: twins(b, 8)),
        fires(equal_constants, "bitwise_xor rescale"),
        stays(lambda b: two_groups(b, lambda x, _: x, "i32")),
        stays(lambda b: two_groups(b, lambda x, _: b.constant([1, 2], "i8"))),
        stays(lambda b: two_groups(b, lambda x, _: b.cast(b.cast(x, "f32"), "i8"))),
        stays(lambda b: two_groups(b, lambda x, number: b.bitwise_xor(x, crossed(b, number)))),
        stays(lambda b: two_groups(b, lambda x, number: b.bitwise_xor(crossed(b, number), x))),
        fires(lambda b: two_groups(b, lambda x, _: b.bitwise_xor(x, crossed(b, 0))), "bitwise_xor rescale"),
        stays(lambda b: [layer(b, x) for x in [i8(b, 1, 1, 1, 2)] * 2]),
    ],
}
