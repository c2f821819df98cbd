"""What Vela refuses on each Ethos-U, one op at a time, and why. The U65 has the ops of the U55.

These limits are those of Vela's `ethos_u55_constraints.cpp`, `ethos_u85_constraints.cpp` and
`scheduler_decompose.cpp`, less what its optimiser rewrites. benchmarks/npu_ops.py holds them against Vela.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, TypeAlias

from tosa_ir import ops, profiles
from tosa_ir.analysis.constants import is_constant
from tosa_ir.analysis.int8 import only_user
from tosa_ir.ops import Node

_MAX_STRIDE, _MAX_PADDED_AVERAGE, _MAX_CLASSES, _MAX_AXIS = 3, 8, 127, 1 << 16
_MAX_WIDE_ROW = 1 << 14


def lacks(op: Node, family: str) -> str | None:
    """Why Vela cannot put this op on a "u55", "u65" or "u85", or None if it can."""
    values = [value for value in op.inputs + op.outputs if value.maybe_type]
    if any(value.is_float for value in values):
        return "an Ethos-U has no floats"
    if any(value.type.static_shape is None for value in values):
        return "Vela needs all sizes to be known"
    if isinstance(op, ops.Constant | ops.Yield | ops.Return | ops.Function):
        return None
    for kinds, applies, reason in _EVERYWHERE if family == "u85" else (*_EVERYWHERE, *_BEFORE_THE_U85):
        if isinstance(op, kinds) and applies(op):
            return reason.replace("NPU", family.upper())
    return None


def _has_computed_parameter(op: Node) -> bool:
    named = ("multiplier", "shift", "pad_const")
    numbers = [*op.zero_points, *op.shape_operands, *(op.operand_names.get(name) for name in named)]
    return any(number is not None and not is_constant(op.inputs[number]) for number in numbers)


def _has_computed_weights(conv: ops.Convolution) -> bool:
    return not (is_constant(conv.weight) and is_constant(conv.bias))


def _has_computed_slopes(table: ops.Table) -> bool:
    return table.input.dtype == "i16" and not is_constant(table.table)


def _is_taken_apart(conv: ops.Convolution) -> bool:
    """Vela makes 2-D convolutions of these only late, when it has fused what it can."""
    if isinstance(conv, ops.Conv3d):
        return (conv.kernel[0], conv.stride[0], *conv.pad[:2]) != (1, 1, 0, 0)
    return isinstance(conv, ops.TransposeConv2d)


def _needs_constant_weights(conv: ops.Convolution) -> bool:
    return _is_taken_apart(conv) and _has_computed_weights(conv)


def _has_booleans(op: Node) -> bool:
    return any(value.dtype == "i1" for value in op.inputs + op.outputs)


def _is_narrow(op: Node) -> bool:
    return op.output.dtype != "i32"


def _is_wide(op: Node) -> bool:
    return op.output.dtype == "i32"


def _has_unfused_sums(conv: ops.Convolution) -> bool:
    is_fused = isinstance(only_user(conv.output), ops.Rescale) and not _is_taken_apart(conv)
    return conv.output.dtype == "i48" and not is_fused


def _reads_stored_sums(rescale: ops.Rescale) -> bool:
    return rescale.input.dtype == "i48" and not isinstance(rescale.input.producer, ops.Image | ops.MatMul)


def _strides_too_far(op: ops.PaddedConvolution | ops.Pool) -> bool:
    """Vela runs a plain window with a long stride once for each pixel of the result."""
    if isinstance(op, ops.Pool):
        strides = [step for step, size in zip(op.stride, op.output.sizes[1:3]) if size > 1]
        return any(op.pad) and max(strides, default=1) > _MAX_STRIDE
    is_plain = not (isinstance(op, ops.DepthwiseConv2d) or any(op.pad[-4:]) or max(op.dilation[-2:]) > 1)
    return max(op.stride[-2:]) > _MAX_STRIDE and not is_plain


def _is_large_and_padded(pool: ops.AvgPool2d) -> bool:
    return any(pool.pad) and max(pool.kernel) > _MAX_PADDED_AVERAGE


def _is_deep(conv: ops.Conv3d) -> bool:
    return conv.kernel[0] > 1


def _spreads_otherwise(conv: ops.TransposeConv2d) -> bool:
    """The NPU can put a zero between all pixels, which does no harm along an axis of one pixel."""
    is_flat = [size == taps == 1 for size, taps in zip(conv.input.sizes[1:3], conv.kernel)]
    doubles = all(step == 2 or (step == 1 and flat) for step, flat in zip(conv.stride, is_flat))
    return conv.stride != (1, 1) and not doubles


def _is_beyond_packed_argmax(argmax: ops.ArgMax) -> bool:
    """Vela packs each byte with seven bits of its index, and takes the maximum."""
    sizes = argmax.input.sizes
    is_of_rows = argmax.axis == len(sizes) - 1 and math.prod(sizes[:-3]) == 1
    return not (is_of_rows and argmax.input.dtype == "i8" and sizes[-1] <= _MAX_CLASSES)


def _reverses_channels(reverse: ops.Reverse) -> bool:
    """Vela reshapes a batch, or a higher rank, so that the axis is the width."""
    sizes = reverse.input.sizes
    return reverse.axis == len(sizes) - 1 and len(sizes) <= 4 and math.prod(sizes[:-3]) == 1


def _is_too_long(transpose: ops.Transpose) -> bool:
    sizes, rank = transpose.input.sizes, len(transpose.perms)
    swaps_rows = transpose.perms[-3:] == (rank - 2, rank - 3, rank - 1)
    return max(sizes) > _MAX_AXIS or (swaps_rows and _is_wide(transpose) and sizes[-1] > _MAX_WIDE_ROW)


def _is_beyond_doubling(resize: ops.Resize) -> bool:
    """The NPU can only repeat each pixel twice, which Vela does up to three times."""
    (down, down_unit, across, across_unit), offset = resize.scale.numbers, resize.offset.numbers
    sizes, results = resize.input.sizes[1:3], resize.output.sizes[1:3]
    is_idle = (down, across) == (down_unit, across_unit) and not any(offset + resize.border.numbers)
    if resize.mode == "bilinear":
        return not (is_idle and down == across == 1)
    if is_idle or sizes == (1, 1):
        return False
    at_centres = down_unit == across_unit == 2 and (down, across) == tuple(2 - 2 * each for each in offset)
    factors = (down // 2, across // 2) if at_centres else (down, across)
    at_corners = max((new - 1) / max(old - 1, 1) for old, new in zip(sizes, results)) == max(factors)
    leaves_an_axis = any(factor == 1 and size > 1 for factor, size in zip(factors, sizes))
    is_aligned = (at_centres or at_corners) and not leaves_an_axis
    return max(factors) not in (2, 4, 8) or not is_aligned or resize.input.sizes[0] > 1


def _always(op: Node) -> bool:
    return True


# The kinds of op, whether one of them is beyond the limit, and the reason. The first that applies is given.
_Limit: TypeAlias = tuple[Any, Callable[[Any], bool], str]

_EVERYWHERE: tuple[_Limit, ...] = (
    (ops.Custom, _always, "Vela takes no custom op"),
    (Node, lambda op: not profiles.is_in_tosa_1_0(op), "TOSA 1.0 has no such op for these types"),
    (Node, _has_computed_parameter, "Vela needs scales, zero points and shapes to be constants"),
    (ops.Table, _has_computed_slopes, "Vela needs a table of i16 to be a constant"),
    (ops.Convolution, _needs_constant_weights, "Vela needs the weights and the bias to be constants"),
)

_BEFORE_THE_U85: tuple[_Limit, ...] = (
    (ops.WhileLoop | ops.CondIf, _always, "the NPU has no loops or branches"),
    (Node, _has_booleans, "the NPU has no booleans"),
    (ops.Gather | ops.Scatter, _always, "the NPU cannot read or write at an index"),
    (ops.BitwiseAnd | ops.BitwiseOr | ops.BitwiseXor | ops.BitwiseNot, _always, "the NPU has no bitwise ops"),
    (ops.IntDiv, _always, "the NPU cannot divide"),
    (ops.LogicalRightShift, _always, "the NPU has no logical right shift"),
    (ops.LogicalLeftShift | ops.ArithmeticRightShift, _is_narrow, "the NPU shifts only i32"),
    (ops.ReduceMax | ops.ReduceMin, _is_wide, "the NPU finds the extreme only of i8 and i16"),
    (
        ops.ArgMax,
        _is_beyond_packed_argmax,
        "the NPU's argmax is over the last axis of one image, of up to 127 i8",
    ),
    (ops.MatMul, lambda op: op.a.dtype != "i8", "the NPU multiplies matrices only of i8"),
    (ops.Convolution, _has_computed_weights, "the NPU needs the weights and the bias to be constants"),
    (ops.Rescale, _reads_stored_sums, "the NPU has 48-bit numbers only as the sums of a convolution"),
    (ops.Conv3d, _is_deep, "the NPU's kernels are only one frame deep"),
    (ops.TransposeConv2d, _spreads_otherwise, "the NPU's transposed convolution has a stride of 1x1 or 2x2"),
    (ops.Convolution, _has_unfused_sums, "the NPU cannot store 48-bit sums, and no rescale is fused here"),
    (ops.PaddedConvolution | ops.Pool, _strides_too_far, "the NPU's strides end at 3"),
    (ops.AvgPool2d, _is_large_and_padded, "the NPU's padded average pool ends at 8x8"),
    (
        ops.Resize,
        _is_beyond_doubling,
        "the NPU only repeats the pixels of one image 2, 4 or 8 times",
    ),
    (ops.Reverse, _reverses_channels, "the NPU cannot reverse the last axis"),
    (ops.Transpose, _is_too_long, "an axis is too long for the NPU's transpose"),
)
