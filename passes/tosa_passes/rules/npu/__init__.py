"""Rewrites that can make an integer network faster on an NPU, or slower. Only a target applies them.

Each gives the same bits. docs/proposals.md says where each has paid. Every module here holds rules, but for
`limits` and the folder `helpers`.
"""

from tosa_passes.rules.npu import (
    axes,
    channels,
    columns,
    elementwise,
    needless,
    reductions,
    rescales,
    sequences,
    transposes,
    windows,
)

PROPOSALS = (
    needless.slice_first,
    needless.reuse_equal_group,
    sequences.all_steps_at_once,
    windows.stride_as_patches,
    windows.transposed_as_convolutions,
    windows.dilation_as_zeros,
    windows.dilation_as_mosaic,
    channels.read_channels_in_place,
    channels.convolution_for_each_head,
    channels.slice_into_weights,
    channels.merge_groups,
    transposes.transpose_into_kernel,
    transposes.transpose_as_convolutions,
    transposes.transpose_in_swaps,
    reductions.sum_as_convolution,
    reductions.average_as_convolution,
    reductions.extreme_by_halves,
    reductions.pool_rows_then_columns,
    axes.argmax_over_channels,
    axes.reverse_as_columns,
    elementwise.chain_as_table,
    elementwise.depthwise_before_concat,
    channels.concat_by_depthwise,
    elementwise.per_channel_as_depthwise,
    elementwise.copy_broadcast_constant,
    rescales.merge_rescales,
    rescales.drop_common_shift,
    columns.fold_columns,
    columns.halve_channels,
    columns.third_channels,
    columns.pointwise_in_one_row,
)
