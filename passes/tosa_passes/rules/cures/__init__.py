"""Rewrites of integer ops that an NPU lacks, or that its compiler gets wrong, into ops that it has.

Each gives the same bits, and is applied only where a target needs it. docs/npu-ops.md lists them.
"""

from tosa_passes.rules.cures import (
    bits,
    booleans,
    control,
    extremes,
    indexing,
    misplaced,
    pools,
    products,
    resizing,
    tables,
    windows,
)

# Where two cure the same op, the cheaper comes first.
CURES = (
    control.unroll_counted_loop,
    control.both_branches,
    tables.tables_of_bytes,
    booleans.select_by_bounds,
    booleans.booleans_as_numbers,
    bits.bitwise_by_tables,
    bits.shift_by_rounding,
    bits.wrap_before_cast,
    bits.long_division,
    products.mul_by_digits,
    products.matmul_by_bytes,
    extremes.extreme_before_widening,
    extremes.wide_extreme_by_halves,
    extremes.argmax_of_rows,
    extremes.argmax_by_maxima,
    indexing.gather_as_slices,
    indexing.gather_as_product,
    indexing.scatter_as_gather,
    indexing.transpose_in_parts,
    resizing.nearest_as_copies,
    resizing.bilinear_as_convolution,
    resizing.bilinear_as_products,
    windows.frames_as_channels,
    windows.stride_by_dropping,
    windows.convolution_as_products,
    windows.transposed_by_spreading,
    pools.pool_by_regions,
    misplaced.copy_before_joining,
    misplaced.copy_before_reading,
    misplaced.copy_before_activation,
    misplaced.copy_after_rescale,
    misplaced.copy_after_minimum,
    misplaced.merge_axes,
    misplaced.out_pad_into_kernel,
)
