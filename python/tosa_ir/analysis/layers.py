"""An integer convolution with its RESCALE and its activation, which an NPU runs as one op."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Protocol, Self

import numpy as np

from tosa_ir import ops
from tosa_ir.analysis.constants import constant_of, is_constant, number_in
from tosa_ir.analysis.int8 import ACTIVATIONS, activation_of, is_narrow, is_plain_rescale
from tosa_ir.builder import Tensor
from tosa_ir.ops import Node, Value
from tosa_ir.types import Array

# The ops in which a layer can end, and so those on which a rule for layers is called.
LAYER_ENDS = ops.Rescale, *ACTIVATIONS


class Maker(Protocol):
    """The calls of a rule's `Rewriter` that build a layer."""

    @property
    def make(self) -> Callable[..., Tensor]: ...
    @property
    def copy(self) -> Callable[..., Tensor]: ...
    @property
    def constant(self) -> Callable[..., Tensor]: ...
    @property
    def rescale_by(self) -> Callable[..., Tensor]: ...


@dataclass(frozen=True)
class Layer:
    """The weight is `[O, KH, KW, C]`, with C = 1 if depthwise. The other arrays have O entries."""

    weight: Array
    bias: Array
    multiplier: Array
    shift: Array
    dtype: str
    depthwise: bool = False
    input_zp: int = 0
    weight_zp: int = 0
    output_zp: int = 0
    rounding_mode: str = "single_round"
    pad: tuple[int, ...] = (0, 0, 0, 0)
    stride: tuple[int, ...] = (1, 1)
    dilation: tuple[int, ...] = (1, 1)
    activations: tuple[Node, ...] = ()

    @classmethod
    def unscaled(cls, weight: Array, source: str, dtype: str, **fields: Any) -> Self:
        """The layer that gives the sums as they are, for weights of 0 and 1 and an input of type `source`."""
        multiplier, shift = np.full(len(weight), 1 << 30, np.int32), np.full(len(weight), 30)
        if source != "i8":
            # 48-bit sums take only a 16-bit multiplier. After a factor of one, Vela would fuse the next
            # RESCALE too and cut its multiplier to 15 bits. So the sums are doubled, and halved again.
            weight, multiplier, shift = 2 * weight, (multiplier >> 16).astype(np.int16), shift - 15
        return cls(weight, np.zeros(len(weight), np.int64), multiplier, shift, dtype, **fields)

    @property
    def kernel(self) -> tuple[int, int]:
        return self.weight.shape[1], self.weight.shape[2]

    @property
    def is_pointwise(self) -> bool:
        return self.kernel == self.stride == (1, 1) and not any(self.pad)

    def zeros(self, *shape: int) -> Array:
        """Weights that add nothing."""
        return np.full(shape, self.weight_zp, self.weight.dtype)

    def outputs(self, channels: Array | slice) -> Self:
        """The layer that gives only these channels, in this order."""
        arrays = {name: getattr(self, name)[channels] for name in ("weight", "bias", "multiplier", "shift")}
        return replace(self, **arrays)

    def repeated(self, weight: Array, **changes: Any) -> Self:
        """With a weight that gives all the channels several times over, as for several pixels."""
        channels = np.arange(len(weight)) % len(self.weight)
        return replace(self.outputs(channels), weight=weight, **changes)

    def on(self, rw: Maker, x: Value | Tensor) -> Tensor:
        weight, wide = self.weight, "i32" if x.dtype == "i8" else "i48"
        if self.depthwise:
            weight = np.moveaxis(weight, 0, 2).reshape(*self.kernel, x.shape[3] or 0, -1)
        sums = rw.make(
            ops.DepthwiseConv2d if self.depthwise else ops.Conv2d,
            wide,
            input=x,
            weight=rw.constant(weight, "i8"),
            bias=rw.constant(self.bias, wide),
            input_zp=rw.constant([self.input_zp], x.dtype),
            weight_zp=rw.constant([self.weight_zp], "i8"),
            pad=self.pad,
            stride=self.stride,
            dilation=self.dilation,
            acc_type=wide,
        )
        is_uniform = np.ptp(self.multiplier) == np.ptp(self.shift) == 0
        result = rw.rescale_by(
            sums,
            self.dtype,
            self.multiplier[: 1 if is_uniform else None].tolist(),
            self.shift[: 1 if is_uniform else None].tolist(),
            output_zero_point=self.output_zp,
            scale32=self.multiplier.dtype == np.int32,
            rounding=self.rounding_mode,
        )
        for activation in self.activations:
            result = rw.copy(activation, input=result)
        return result


def layer_ending_at(end: Node | None, *, transposed: bool = False) -> tuple[Value, Layer] | None:
    """The input and the layer, if `end` is the last op of one. A transposed one has `out_pad` as `pad`."""
    if not isinstance(end, LAYER_ENDS) or activation_of(end):
        return None
    activations: list[Node] = []
    last: Node | None = end
    while isinstance(last, ACTIVATIONS) and activation_of(last.input.producer) is last:
        activations.insert(0, last)
        last = last.input.producer
    if not isinstance(last, ops.Rescale) or not is_plain_rescale(last) or last.input.is_shared:
        return None
    conv = last.input.producer
    if not isinstance(conv, ops.TransposeConv2d | ops.Conv2d | ops.DepthwiseConv2d):
        return None
    if transposed != isinstance(conv, ops.TransposeConv2d) or not all(map(is_constant, conv.inputs[1:])):
        return None
    if (conv.input.dtype, conv.weight.dtype, conv.output.dtype) not in _TYPES or not is_narrow(conv.input):
        return None
    return conv.input, _read(conv, last, tuple(activations))


_TYPES = {("i8", "i8", "i32"), ("i16", "i8", "i48")}


def _read(conv: ops.Convolution, rescale: ops.Rescale, activations: tuple[Node, ...]) -> Layer:
    weight, is_depthwise = constant_of(conv.weight), isinstance(conv, ops.DepthwiseConv2d)
    if is_depthwise:
        weight = np.moveaxis(weight.reshape(*conv.kernel, -1, 1), 2, 0)
    bias, multiplier, shift = (
        np.broadcast_to(constant_of(value), len(weight))
        for value in (conv.bias, rescale.multiplier, rescale.shift)
    )
    if isinstance(conv, ops.PaddedConvolution):
        pad, dilation = conv.pad, conv.dilation
    else:
        assert isinstance(conv, ops.TransposeConv2d)
        pad, dilation = conv.out_pad, (1, 1)
    return Layer(
        weight,
        bias,
        multiplier,
        shift,
        rescale.output.dtype,
        # With one input channel, the two kinds are the same.
        depthwise=is_depthwise and conv.input.sizes[3] > 1,
        input_zp=number_in(conv.input_zp),
        weight_zp=number_in(conv.weight_zp),
        output_zp=number_in(rescale.output_zp),
        rounding_mode=rescale.rounding_mode,
        pad=pad,
        stride=conv.stride,
        dilation=dilation,
        activations=activations,
    )


def dense_layer_ending_at(end: Node | None) -> tuple[Value, Layer] | None:
    found = layer_ending_at(end)
    return found if found and not found[1].depthwise else None
