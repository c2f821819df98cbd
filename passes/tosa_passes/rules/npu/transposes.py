"""Transposes in the forms that an NPU is good at. It is slow where the last dimension is short."""

from __future__ import annotations

import heapq
import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tosa_ir import ops
from tosa_ir.analysis.constants import is_constant
from tosa_ir.analysis.int8 import is_narrow
from tosa_ir.analysis.layers import LAYER_ENDS, dense_layer_ending_at
from tosa_ir.builder import Tensor
from tosa_ir.ops import Node
from tosa_passes.rewrite import Example, Outcome, Rewriter, rule
from tosa_passes.rewrite.building import Data, ceiling, reshaped
from tosa_passes.rewrite.matching import before_reshapes
from tosa_passes.rules.npu.helpers import examples
from tosa_passes.rules.npu.helpers.one_hot import cheapest_gathering
from tosa_passes.rules.npu.limits import BRICK, MAX_KERNEL_SIDE

_MAX_RANK = 6

Order = tuple[int, ...]


def merged(transpose: ops.Transpose) -> tuple[Order, Order]:
    """The shape and permutation without dimensions of size 1, and with those that stay together as one."""
    sizes = transpose.input.sizes
    kept = [axis for axis, size in enumerate(sizes) if size > 1]
    runs: list[list[int]] = []
    for axis in (axis for axis in transpose.perms if sizes[axis] > 1):
        if runs and kept.index(axis) == kept.index(runs[-1][-1]) + 1:
            runs[-1].append(axis)
        else:
            runs.append([axis])
    in_order = sorted(runs)
    return tuple(math.prod(sizes[axis] for axis in run) for run in in_order), tuple(map(in_order.index, runs))


@rule(ops.Transpose, exact=True)
def transpose_as_convolutions(transpose: ops.Transpose, rw: Rewriter) -> Outcome:
    """A transpose that moves only short dimensions becomes convolutions whose weights are 0 and 1."""
    if not is_narrow(transpose.input) or is_constant(transpose.input):
        return None
    shape, perms = merged(transpose)
    if len(shape) < 2 or (perms[-1] == len(shape) - 1 and shape[-1] >= BRICK):
        return None
    if not (gathering := cheapest_gathering(shape, perms)):
        return rw.skip("it moves long dimensions past each other")
    return reshaped(rw, gathering.build(rw, transpose.input), transpose.output.sizes)


@transpose_as_convolutions.example
def _thin(b: Example) -> Tensor:
    height, width, (block, planes) = b.pick(5, 6, 16), b.pick(17, 24, 32), (b.pick(2, 3, 4), b.pick(1, 2, 3))
    shape, perms = b.pick(
        ((1, block, height, width), (0, 2, 3, 1)),
        ((2, block, height, width), (0, 2, 3, 1)),
        ((b.pick(1, 2), height, width, block), (0, 3, 1, 2)),
        ((height, width, planes, block, block), (2, 0, 3, 1, 4)),  # a pixel shuffle
        ((planes, height, block, width, block), (1, 3, 0, 2, 4)),  # and its inverse
        ((height * width, block, 5), (0, 2, 1)),  # a channel shuffle
    )
    return b.transpose(examples.narrow_input(b, shape), perms)


@rule(ops.Transpose, exact=True)
def transpose_in_swaps(transpose: ops.Transpose, rw: Rewriter) -> Outcome:
    """A transpose becomes the cheapest series of swaps of two dimensions, each at a rank of 3 at most."""
    if not is_narrow(transpose.input) or is_constant(transpose.input):
        return None
    shape, perms = merged(transpose)
    if len(shape) > _MAX_RANK:
        return rw.skip("its rank is too high to search")
    rank = len(transpose.perms) - next((i for i, size in enumerate(transpose.input.sizes) if size > 1), 0)
    if rank == len(shape) and perms in [(1, 0), (1, 0, 2), (0, 2, 1)]:
        return None
    x: Data = transpose.input
    for view, swap in _cheapest_swaps(shape, perms):
        x = rw.transpose(reshaped(rw, x, view), swap)
    return reshaped(rw, x, transpose.output.sizes)


def _cheapest_swaps(shape: Order, perms: Order) -> Sequence[tuple[Order, Order]]:
    """Each step is a shape to see the data in, and a permutation of it."""
    queue: list[tuple[float, Order, tuple[tuple[Order, Order], ...]]] = [(0, tuple(range(len(shape))), ())]
    seen = set()
    while True:
        cost, order, steps = heapq.heappop(queue)
        if order == perms:
            return steps
        if order not in seen:
            seen.add(order)
            for groups, swap in _swaps(order):
                view = tuple(math.prod(shape[axis] for axis in group) for group in groups)
                waste = max(ceiling(size, BRICK) * BRICK / size for size in (view[-1], view[swap[-1]]))
                after = tuple(axis for group in swap for axis in groups[group])
                heapq.heappush(queue, (cost + waste, after, (*steps, (view, swap))))


def _swaps(order: Order) -> Iterator[tuple[Sequence[Order], Order]]:
    for cut in range(1, len(order)):
        yield (order[:cut], order[cut:]), (1, 0)
    for first, second in itertools.combinations(range(1, len(order)), 2):
        for swap in (1, 0, 2), (0, 2, 1):
            yield (order[:first], order[first:second], order[second:]), swap


@transpose_in_swaps.example
def _high_rank(b: Example) -> Tensor:
    perms = b.pick((0, 2, 3, 1), (0, 2, 1, 3), (3, 1, 0, 2), (0, 1, 3, 2, 4, 5), (2, 0, 3, 1, 4), (2, 1, 0))
    return b.transpose(examples.narrow_input(b, b.sizes(len(perms))), perms)


@rule(*LAYER_ENDS, exact=True)
def transpose_into_kernel(end: Node, rw: Rewriter) -> Outcome:
    """A 1x1 convolution after a transpose that joins planes, such as attention heads, reads them as rows."""
    if not (found := dense_layer_ending_at(end)) or not found[1].is_pointwise:
        return None
    x, layer = found
    if not (transpose := before_reshapes(x).made_by(ops.Transpose)):
        return None
    shape, perms = merged(transpose)
    if perms not in [(1, 0), (1, 0, 2)]:
        return None
    if math.prod(x.sizes[:3]) != shape[1]:
        return rw.skip("its pixels are not those of the planes")
    if shape[0] > MAX_KERNEL_SIDE:
        return rw.skip("the kernel would be too tall")
    taller = replace(layer, weight=layer.weight.reshape(len(layer.weight), shape[0], 1, -1))
    return reshaped(rw, taller.on(rw, reshaped(rw, transpose.input, (1, *shape[:2], -1))), end.output.sizes)


@transpose_into_kernel.example
def _joined_heads(b: Example) -> Tensor:
    (heads, tokens), depth = b.sizes(2), b.pick(1, 3, 8)
    joined = b.transpose(examples.narrow_input(b, (heads, 2 * tokens, depth)), (1, 0, 2))
    return examples.layer(
        b, b.reshape(joined, (1, b.pick(1, 2), -1, heads * depth)), (3, 1, 1, heads * depth)
    )
