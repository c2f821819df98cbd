"""Pools whose padding an NPU lacks."""

from __future__ import annotations

import itertools

import numpy as np

from tosa_ir import ops
from tosa_ir.analysis.int8 import is_narrow
from tosa_ir.builder import Tensor
from tosa_passes.rewrite import Example, Outcome, Rewriter, rule
from tosa_passes.rewrite.building import Data, sliced
from tosa_passes.rules.cures.helpers.moves import MAX_COPIES, all_joined
from tosa_passes.rules.npu.helpers import examples


def _regions(pool: ops.Pool, axis: int) -> list[tuple[int, int, int]]:
    """The start, the length and the kernel's size for each stretch of windows that lose the same padding."""
    size, kernel, stride = pool.input.sizes[axis], pool.kernel[axis - 1], pool.stride[axis - 1]
    starts = np.arange(pool.output.sizes[axis]) * stride - pool.pad[2 * axis - 2]
    windows = [(max(start, 0), min(start + kernel, size)) for start in starts.tolist()]
    regions = []
    for is_whole, group in itertools.groupby(windows, lambda window: window[1] - window[0] == kernel):
        stretch = list(group)
        if is_whole:
            regions.append((stretch[0][0], stretch[-1][1] - stretch[0][0], kernel))
        else:
            regions += [(start, end - start, end - start) for start, end in stretch]
    return regions


@rule(ops.AvgPool2d, ops.MaxPool2d, exact=True)
def pool_by_regions(pool: ops.Pool, rw: Rewriter) -> Outcome:
    """A padded pool becomes unpadded ones: one for the middle, and smaller ones along the edges."""
    if not is_narrow(pool.input) or not any(pool.pad):
        return None
    (batch, _, _, channels), rows, columns = pool.input.sizes, _regions(pool, 1), _regions(pool, 2)
    if len(rows) * len(columns) > MAX_COPIES:
        return rw.skip("there would be too many pools")

    def pooled(*regions: tuple[int, int, int]) -> Data:
        (top, left), (height, width), kernel = zip(*regions)
        region = sliced(rw, pool.input, (0, top, left, 0), (batch, height, width, channels))
        return rw.copy(pool, input=region, kernel=kernel, pad=(0, 0, 0, 0))

    return all_joined(rw, [all_joined(rw, [pooled(row, each) for each in columns], 2) for row in rows], 1)


@pool_by_regions.example
def _padded(b: Example) -> Tensor:
    kernel, stride, pad = b.pick((9, 1, 4), (4, 4, 1), (5, 4, 2), (3, 1, 1))
    sizes = [(count + 1) * stride + kernel - 2 * pad for count in b.sizes(2)]
    dtype = b.pick("i8", "i16")
    x = b.input((1, *sizes, 2), dtype, scale=1.0, zero_point=examples.zero_point(b, dtype))
    return b.pick(*[pool(x, kernel, stride=stride, pad=pad) for pool in (b.avg_pool2d, b.max_pool2d)])
