"""Convolutions, pools, matrix products and Fourier transforms."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from tosa_ir import shapes
from tosa_ir.bindings import MlirType
from tosa_ir.builder.arithmetic import NanMode
from tosa_ir.builder.core import call
from tosa_ir.builder.data import DType, flat_padding, integers
from tosa_ir.builder.quantisation import Quantisation
from tosa_ir.builder.scaled import Scaled
from tosa_ir.builder.tensor import Elements, Tensor, TensorLike
from tosa_ir.errors import TosaError
from tosa_ir.ops.emit import encoded
from tosa_ir.shapes.composites import ImageFormat
from tosa_ir.shapes.sizes import product, ranked
from tosa_ir.shapes.tensors import batched_matmul

PerAxis: TypeAlias = int | Sequence[int]
Padding: TypeAlias = int | Sequence[int] | Sequence[Sequence[int]]

# What the specification gives for a sum of products of each type, and what it sums in.
_PRODUCTS = {"i8": "i32", "i16": "i48", "f8E4M3FN": "f16", "f8E5M2": "f16"}
_ACCUMULATORS = _PRODUCTS | {"f16": "f32", "bf16": "f32"}


class Filters(Scaled):
    @call
    def conv2d(
        self,
        x: TensorLike,
        weight: TensorLike,
        bias: TensorLike | None = None,
        *,
        pad: Padding = 0,
        stride: PerAxis = 1,
        dilation: PerAxis = 1,
        layout: ImageFormat = "NHWC",
        acc_type: DType | None = None,
    ) -> Tensor:
        """The weight is `[OC, KH, KW, C]` in either layout. Integers give their wide sums: see `rescale`."""
        x, window = self._channels_last("conv2d", x, layout), self._window(2, pad, stride, dilation)
        return self._in_layout(self._convolve("conv2d", x, weight, bias, acc_type, window), layout)

    @call
    def depthwise_conv2d(
        self,
        x: TensorLike,
        weight: TensorLike,
        bias: TensorLike | None = None,
        *,
        pad: Padding = 0,
        stride: PerAxis = 1,
        dilation: PerAxis = 1,
        layout: ImageFormat = "NHWC",
        acc_type: DType | None = None,
    ) -> Tensor:
        """The weight is `[KH, KW, C, M]`, for `C * M` output channels."""
        x, window = self._channels_last("depthwise_conv2d", x, layout), self._window(2, pad, stride, dilation)
        return self._in_layout(self._convolve("depthwise_conv2d", x, weight, bias, acc_type, window), layout)

    @call
    def transpose_conv2d(
        self,
        x: TensorLike,
        weight: TensorLike,
        bias: TensorLike | None = None,
        *,
        out_pad: Padding = 0,
        stride: PerAxis = 1,
        layout: ImageFormat = "NHWC",
        acc_type: DType | None = None,
    ) -> Tensor:
        """The weight is `[OC, KH, KW, C]`. A negative `out_pad` crops."""
        x = self._channels_last("transpose_conv2d", x, layout)
        window = {"out_pad": flat_padding(out_pad, 2), "stride": integers(stride, 2)}
        return self._in_layout(self._convolve("transpose_conv2d", x, weight, bias, acc_type, window), layout)

    @call
    def conv3d(
        self,
        x: TensorLike,
        weight: TensorLike,
        bias: TensorLike | None = None,
        *,
        pad: Padding = 0,
        stride: PerAxis = 1,
        dilation: PerAxis = 1,
        acc_type: DType | None = None,
    ) -> Tensor:
        """`[N, D, H, W, C]` with a weight of `[OC, KD, KH, KW, C]`."""
        window = self._window(3, pad, stride, dilation)
        return self._convolve("conv3d", self._tensor(x), weight, bias, acc_type, window)

    @call
    def avg_pool2d(
        self,
        x: TensorLike,
        kernel: PerAxis,
        *,
        stride: PerAxis | None = None,
        pad: Padding = 0,
        layout: ImageFormat = "NHWC",
        acc_type: DType | None = None,
    ) -> Tensor:
        """The stride defaults to the kernel. Padding does not count towards an average."""
        x = self._channels_last("avg_pool2d", x, layout)
        self._require("avg_pool2d", x, "fi")
        usual = "i32" if x._elements.element.kind == "i" else _ACCUMULATORS.get(x.dtype, x.dtype)
        operands = [x, self._zero_point(x), self._zero_point(x)]
        attributes = self._pool(kernel, stride, pad) | {"acc_type": self._accumulator(acc_type, usual)}
        return self._in_layout(self._emit("avg_pool2d", operands, x._elements, **attributes), layout)

    @call
    def max_pool2d(
        self,
        x: TensorLike,
        kernel: PerAxis,
        *,
        stride: PerAxis | None = None,
        pad: Padding = 0,
        layout: ImageFormat = "NHWC",
        nan_mode: NanMode = "propagate",
    ) -> Tensor:
        """The stride defaults to the kernel."""
        x = self._channels_last("max_pool2d", x, layout)
        self._require("max_pool2d", x, "fi")
        pooled = self._emit(
            "max_pool2d", [x], x._elements, nan_mode=nan_mode, **self._pool(kernel, stride, pad)
        )
        return self._in_layout(pooled, layout)

    @call
    def matmul(self, a: TensorLike, b: TensorLike, *, dtype: DType | None = None) -> Tensor:
        """As in NumPy, for ranks of 2 and more. Integers give their wide sums: see `rescale`."""
        if not isinstance(a, self._tensor_classes) and isinstance(b, self._tensor_classes):
            a = self._factor("matmul", a, self._tensor(b))
        a = self._tensor(a)
        b = self._factor("matmul", b, a)
        self._require("matmul", a, "fi")
        self._one_scale("matmul", b)
        if a.dtype != b.dtype:
            raise TosaError(f"matmul: the operands must be alike, but hold {a.dtype} and {b.dtype}")
        shape, result = batched_matmul(a.shape, b.shape) or (), self._products("matmul", a, b, dtype)
        if all(size == 1 for size in b.shape[:-2]):  # One matrix for all batches need not be copied.
            a, b = (self._view("matmul", x, (1, product(x.shape[:-1]), x.shape[-1])) for x in (a, b))
        else:
            a, b = (self._batched(x, shape[:-2]) for x in (a, b))
        return self._view(
            "matmul", self._emit("matmul", [a, b, self._zero_point(a), self._zero_point(b)], result), shape
        )

    @call
    def fft2d(self, real: TensorLike, imaginary: TensorLike, *, inverse: bool = False) -> list[Tensor]:
        """The real and imaginary parts of the transform of `[N, H, W]`."""
        parts = self._alike("fft2d", [real, imaginary])
        self._require("fft2d", parts[0], "f")
        return self._emit_each("fft2d", parts, 2 * [parts[0]._elements], inverse=bool(inverse))

    @call
    def rfft2d(self, x: TensorLike) -> list[Tensor]:
        """The real and imaginary parts of the transform of `[N, H, W]`."""
        x = self._tensor(x)
        self._require("rfft2d", x, "f")
        return self._emit_each("rfft2d", [x], 2 * [x._elements])

    @call
    def cast_to_block_scaled(self, x: TensorLike, dtype: DType, *, block_size: int = 32) -> list[Tensor]:
        """The data, and a scale for each block of the last dimension."""
        results = [self._elements(dtype), self._elements("f8E8M0FNU")]
        encoded("tosa.cast_to_block_scaled", {"block_size": block_size}, self._context, None)
        return self._emit_each("cast_to_block_scaled", [self._tensor(x)], results, block_size=block_size)

    @call
    def cast_from_block_scaled(
        self, data: Tensor, scale: Tensor, dtype: DType, *, block_size: int = 32
    ) -> Tensor:
        return self._emit(
            "cast_from_block_scaled", [data, scale], self._elements(dtype), block_size=block_size
        )

    @call
    def matmul_t_block_scaled(
        self, a: Tensor, a_scale: Tensor, b: Tensor, b_scale: Tensor, *, block_size: int = 32
    ) -> Tensor:
        operands = [a, a_scale, b, b_scale]
        return self._emit("matmul_t_block_scaled", operands, self._elements("f32"), block_size=block_size)

    def _window(
        self, rank: int, pad: Padding, stride: PerAxis, dilation: PerAxis
    ) -> dict[str, tuple[int, ...]]:
        return {
            "pad": flat_padding(pad, rank),
            "stride": integers(stride, rank),
            "dilation": integers(dilation, rank),
        }

    def _pool(self, kernel: PerAxis, stride: PerAxis | None, pad: Padding) -> dict[str, Any]:
        steps = integers(kernel if stride is None else stride, 2)
        return {"kernel": integers(kernel, 2), "stride": steps, "pad": flat_padding(pad, 2)}

    def _accumulator(self, given: DType | None, usual: str) -> MlirType:
        return self._elements(usual if given is None else given).mlir

    def _batched(self, x: Tensor, batch: tuple[int | None, ...]) -> Tensor:
        """`x` with one batch dimension, copied along each of its own that is 1 or missing."""
        own, matrix = (1,) * (len(batch) + 2 - x.ndim) + x.shape[:-2], x.shape[-2:]
        wanted = tuple(whole if size == 1 else size for size, whole in zip(own, batch))
        if wanted != own:
            x = self.broadcast_to(x, wanted + matrix)
        return self._view("matmul", x, (product(wanted), *matrix))

    def _factor(self, op: str, weight: TensorLike, x: Tensor) -> Tensor:
        """What `x` is to be multiplied by. An array takes the stored type that goes with that of `x`."""
        if isinstance(weight, self._tensor_classes):
            return self._tensor(weight)
        return self.constant(weight, "i8" if x.dtype == "i16" and op != "matmul" else x.dtype)

    def _products(self, op: str, x: Tensor, weight: Tensor, dtype: DType | None = None) -> Elements:
        """The elements of sums of products, whose scales are the products of the scales."""
        result = self._elements(_PRODUCTS.get(x.dtype, x.dtype) if dtype is None else dtype)
        first, second = x._elements.quantisation, weight._elements.quantisation
        if first is None and second is None:
            return result
        if first is None or second is None:
            raise TosaError(f"{op}: both operands need a scale, or neither: see Builder.constant")
        scales = np.array(second.scales) * first.scales[0]
        if second.axis is None:
            return Elements(result.mlir, Quantisation(tuple(scales.tolist())))
        if op == "depthwise_conv2d" and second.axis >= 2:
            channels = [size or 1 for size in weight.shape[2:]]
            scales = np.broadcast_to(scales[:, None] if second.axis == 2 else scales, channels).ravel()
        elif op == "depthwise_conv2d" or second.axis:
            raise TosaError(
                f"{op}: the weight's scales must go with output channels, not with axis {second.axis}"
            )
        return Elements(result.mlir, Quantisation(tuple(scales.tolist()), 0, x.ndim - 1))

    def _bias(self, op: str, bias: TensorLike | None, sums: Elements) -> Tensor:
        if bias is None or not isinstance(bias, self._tensor_classes):
            return self._constant(np.atleast_1d(np.asarray(0 if bias is None else bias)), Elements(sums.mlir))
        bias = self._tensor(bias)
        given, wanted = bias._elements.quantisation, sums.quantisation
        if bias.dtype != sums.element.name:
            raise TosaError(f"{op}: the bias must hold {sums.element.name}, not {bias.dtype}")
        ranked(op, "the bias", bias.shape, 1)
        if given and not (
            wanted
            and not given.zero_point
            and len({len(given.scales), len(wanted.scales)} - {1}) <= 1
            and np.allclose(given.scales, wanted.scales, rtol=1e-5, atol=0)
        ):
            raise TosaError(
                f"{op}: the bias must have the input's scale times the weight's, and no zero point"
            )
        return self._stored(bias)

    def _convolve(
        self,
        op: str,
        x: Tensor,
        weight: TensorLike,
        bias: TensorLike | None,
        acc_type: DType | None,
        window: dict[str, tuple[int, ...]],
    ) -> Tensor:
        self._require(op, x, "fi")
        weight = self._factor(op, weight, x)
        shapes.result_shapes(op, x.shape, weight.shape, **window)
        return self._sums(op, x, weight, bias, self._products(op, x, weight), acc_type, window)

    def _sums(
        self,
        op: str,
        x: Tensor,
        weight: Tensor,
        bias: TensorLike | None,
        result: Elements,
        acc_type: DType | None,
        window: dict[str, tuple[int, ...]],
    ) -> Tensor:
        self._require(op, self._stored(weight), x._elements.element.kind)
        operands = [x, weight, self._bias(op, bias, result), self._zero_point(x), self._zero_point(weight)]
        accumulator = self._accumulator(acc_type, _ACCUMULATORS.get(x.dtype, x.dtype))
        return self._emit(op, operands, result, acc_type=accumulator, **window)
