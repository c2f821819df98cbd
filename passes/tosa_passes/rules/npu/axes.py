"""Ops that some NPUs run along one axis only."""

from __future__ import annotations

import math

from tosa_ir import ops
from tosa_ir.analysis.int8 import is_narrow
from tosa_ir.builder import Tensor
from tosa_passes.rewrite import Example, Outcome, Rewriter, rule
from tosa_passes.rewrite.building import reshaped
from tosa_passes.rules.npu.helpers import examples


@rule(ops.ArgMax, exact=True)
def argmax_over_channels(argmax: ops.ArgMax, rw: Rewriter) -> Outcome:
    """An argmax over another axis becomes a transpose, and an argmax over the last one."""
    axis, rank = argmax.axis, len(argmax.input.sizes)
    if not is_narrow(argmax.input) or axis == rank - 1:
        return None
    turned = rw.transpose(argmax.input, (*range(axis), *range(axis + 1, rank), axis))
    return rw.copy(argmax, input=turned, axis=rank - 1)


@argmax_over_channels.example
def _classes(b: Example) -> Tensor:
    return b.argmax(b.input(b.sizes(b.pick(3, 4)), "i8"), b.pick(0, 1))


@rule(ops.Reverse, exact=True)
def reverse_as_columns(reverse: ops.Reverse, rw: Rewriter) -> Outcome:
    """A reverse of the channels, as from RGB to BGR, reverses the columns of an image of one channel."""
    sizes = reverse.input.sizes
    if not is_narrow(reverse.input) or reverse.axis != len(sizes) - 1:
        return None
    image = reshaped(rw, reverse.input, (1, math.prod(sizes[:-1]), sizes[-1], 1))
    return reshaped(rw, rw.reverse(image, 2), sizes)


@reverse_as_columns.example
def _colours(b: Example) -> Tensor:
    x = examples.narrow_input(b, b.sizes(b.pick(1, 2, 4)))
    return b.reverse(x, x.ndim - 1)
