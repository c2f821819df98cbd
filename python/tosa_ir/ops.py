"""What passes know of each TOSA op: which of its operands and attributes follow its dimensions."""

from __future__ import annotations

from typing import NamedTuple


class Dimensions(NamedTuple):
    """How an op that works in any dimension order depends on that order."""

    data: int | None  # how many leading operands have the op's dimensions; None for all of them
    axis: bool = False  # whether its `axis` attribute names one
    shapes: tuple[int, ...] = ()  # shape operands, with one or two entries for each dimension


_UNARY = """abs bitwise_not cast ceil clamp clz cos erf exp floor identity log logical_not negate reciprocal
    rescale rsqrt sigmoid sin table tanh"""
_BINARY = """add arithmetic_right_shift bitwise_and bitwise_or bitwise_xor equal greater greater_equal intdiv
    logical_and logical_left_shift logical_or logical_right_shift logical_xor maximum minimum mul pow sub"""
_REDUCTIONS = "reduce_all reduce_any reduce_max reduce_min reduce_product reduce_sum"


def _each(names: str, dimensions: Dimensions) -> dict[str, Dimensions]:
    return {f"tosa.{name}": dimensions for name in names.split()}


ELEMENTWISE = _each(_UNARY, Dimensions(1)) | _each(_BINARY, Dimensions(2)) | _each("select", Dimensions(3))

ANY_ORDER = (
    ELEMENTWISE
    | _each(f"{_REDUCTIONS} argmax reverse", Dimensions(1, axis=True))
    | _each("concat", Dimensions(None, axis=True))
    | _each("pad tile", Dimensions(1, shapes=(1,)))
    | _each("slice", Dimensions(1, shapes=(1, 2)))
)

VIEWS = frozenset({"tosa.reshape", "tosa.transpose"})

CONVOLUTIONS = frozenset({"tosa.conv2d", "tosa.conv3d", "tosa.depthwise_conv2d", "tosa.transpose_conv2d"})

_OTHER_PURE = """avg_pool2d const const_shape fft2d gather matmul max_pool2d resize rfft2d scatter"""

# Ops that do nothing but compute their results, so that an unused one may go.
PURE = frozenset(
    {*ANY_ORDER, *VIEWS, *CONVOLUTIONS, *(f"tosa.{name}" for name in _OTHER_PURE.split())}
    | {"arith.constant", "tensor.cast"}
)
