"""Arithmetic on quantised tensors, in the forms that NPUs fuse into one op."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Literal, TypeAlias

import numpy as np

from tosa_ir.builder.arithmetic import Arithmetic
from tosa_ir.builder.core import call
from tosa_ir.builder.data import DType
from tosa_ir.builder.quantisation import checked_quantisation, multiplier_and_shift
from tosa_ir.builder.tensor import Elements, Tensor, TensorLike
from tosa_ir.errors import TosaError
from tosa_ir.types import Array, integer_range

Rounding: TypeAlias = Literal["single_round", "double_round", "inexact_round"]

# How far a sum shifts its coarser side to the left. An Ethos-U55 fuses no other amount.
_HEADROOM = {"i8": 19, "i16": 14}


class Scaled(Arithmetic):
    @call
    def with_scale(
        self, x: TensorLike, scale: float | Sequence[float] | None, zero_point: int = 0, *, axis: int = -1
    ) -> Tensor:
        """The same stored integers under another scale and zero point, or with None under none. No op."""
        x = self._tensor(x)
        found = checked_quantisation(x._elements.element, x.shape, scale, zero_point, axis)
        return self._seen_as(x, Elements(x._elements.mlir, found))

    @call
    def add(self, a: TensorLike, b: TensorLike, *, scale: float | None = None, zero_point: int = 0) -> Tensor:
        """With a `scale` for the result, the sum of the real numbers in two quantised tensors."""
        return self._sum("add", a, b, scale, zero_point)

    @call
    def sub(self, a: TensorLike, b: TensorLike, *, scale: float | None = None, zero_point: int = 0) -> Tensor:
        """With a `scale` for the result, the difference of the real numbers in two quantised tensors."""
        return self._sum("sub", a, b, scale, zero_point)

    @call
    def mul(
        self, a: TensorLike, b: TensorLike, *, shift: int = 0, scale: float | None = None, zero_point: int = 0
    ) -> Tensor:
        """The product of `i8` or `i16` is `i32`. That of `i32` is rounded and shifted right by `shift`.

        With a `scale` for the result, the product of the real numbers in two quantised tensors.
        """
        if scale is None and not zero_point:
            return super().mul(a, b, shift=shift)
        if shift:
            raise TosaError("mul takes a shift or a scale, not both")
        sides, scales, result = self._quantised_pair("mul", a, b, scale, zero_point)
        product = self.mul(*[self._scaled(x, [1.0], self._elements("i32")) for x in sides])
        return self._scaled(product, [scales[0] * scales[1] / scales[2]], result)

    @call
    def lookup(
        self, x: TensorLike, function: Callable[[Array], Array], scale: float, zero_point: int = 0
    ) -> Tensor:
        """A NumPy function of the real numbers in a quantised tensor, as one table. `i16` interpolates."""
        x = self._tensor(x)
        given, result = self._scale_of("lookup", x), self._like(x, scale, zero_point)
        least, most = integer_range(x._elements.element.bits, False)
        stored = np.arange(least, most + 1) if x.dtype == "i8" else np.arange(least, most + 2, 128)
        with np.errstate(all="ignore"):
            real = np.asarray(function(given * (stored - x.zero_point)), float)
        entries = np.clip(np.rint(np.nan_to_num(real / scale)) + zero_point, least, most)
        found = self.table(x, self._constant(entries, Elements(result.mlir)))
        if x.dtype == "i16":  # The table gives seven more bits.
            found = self._scaled(found, [2**-7], Elements(result.mlir))
        return self._seen_as(found, result)

    @call
    def rescale(
        self,
        x: TensorLike,
        dtype: DType,
        scale: float,
        zero_point: int = 0,
        *,
        rounding: Rounding = "single_round",
    ) -> Tensor:
        """The same real numbers under another scale and zero point. Plain integers have a scale of 1."""
        x, result = self._tensor(x), self._elements(dtype)
        quantisation = checked_quantisation(result.element, (), float(scale), zero_point)
        source = x._elements.quantisation
        ratios = [old / scale for old in source.scales] if source else [1 / scale]
        return self._scaled(x, ratios, Elements(result.mlir, quantisation), rounding)

    @call
    def rescale_by(
        self,
        x: TensorLike,
        dtype: DType,
        multiplier: int | Sequence[int],
        shift: int | Sequence[int],
        *,
        input_zero_point: int | None = None,
        output_zero_point: int = 0,
        scale32: bool = True,
        rounding: Rounding = "single_round",
    ) -> Tensor:
        """`tosa.rescale` with its own operands: one multiplier and shift, or one for each last index."""
        x = self._tensor(x)
        zero_points = x.zero_point if input_zero_point is None else input_zero_point, output_zero_point
        return self._rescale(
            x, self._elements(dtype), multiplier, shift, zero_points, bool(scale32), rounding
        )

    def _scaled(
        self, x: Tensor, ratios: Sequence[float], result: Elements, rounding: Rounding = "single_round"
    ) -> Tensor:
        """`x` less its zero point, times `ratios` (one, or one for each of its scales), plus the result's."""
        scale32 = x.dtype != "i48"
        multipliers, shifts = zip(*[multiplier_and_shift(ratio, 32 if scale32 else 16) for ratio in ratios])
        axis = x._elements.quantisation.axis if x._elements.quantisation and len(ratios) > 1 else None
        # TOSA's channels are the last dimension. Swapping two dimensions undoes itself.
        swap = list(range(x.ndim))
        if axis is not None:
            swap[axis], swap[-1] = swap[-1], swap[axis]
        moves = swap != sorted(swap)
        zero_points = x.zero_point, result.zero_point
        x = self.transpose(x, swap) if moves else x
        scaled = self._rescale(x, result, multipliers, shifts, zero_points, scale32, rounding)
        return self.transpose(scaled, swap) if moves else scaled

    def _rescale(
        self,
        x: Tensor,
        result: Elements,
        multiplier: int | Sequence[int],
        shift: int | Sequence[int],
        zero_points: tuple[int, int],
        scale32: bool,
        rounding: Rounding,
    ) -> Tensor:
        source, target = x._elements.element, result.element
        if not {source.kind, target.kind} <= {"i", "u"} or source.kind == target.kind == "u":
            raise TosaError(
                f"rescale takes and gives integers, not both unsigned, but is {source.name} to {target.name}"
            )
        multipliers, shifts = np.ravel(multiplier), np.ravel(shift)
        if np.any(multipliers < 0) or np.any((shifts < 2) | (shifts > 62)):
            raise TosaError("rescale: a multiplier must not be negative, and a shift is from 2 to 62")
        if rounding.lower() == "double_round" and not scale32:
            raise TosaError("rescale: double_round needs a 32-bit multiplier")
        operands = [
            x,
            self.constant(multipliers, "i32" if scale32 else "i16"),
            self.constant(shifts, "i8"),
            self._scalar(zero_points[0], x._elements),
            self._scalar(zero_points[1], result),
        ]
        return self._emit(
            "rescale",
            operands,
            result,
            scale32=scale32,
            rounding_mode=rounding,
            per_channel=multipliers.size > 1,
            input_unsigned=source.kind == "u",
            output_unsigned=target.kind == "u",
        )

    def _sum(self, op: str, a: TensorLike, b: TensorLike, scale: float | None, zero_point: int) -> Tensor:
        if scale is None and not zero_point:
            operands = self._pair(op, a, b, "fi", quantised=False)
            return self._emit(op, operands, operands[0]._elements)
        sides, scales, result = self._quantised_pair(op, a, b, scale, zero_point)
        unit = scales[0] if scales[0] == scales[1] else max(scales[:2]) / 2 ** _HEADROOM[sides[0].dtype]
        wide = [self._scaled(x, [own / unit], self._elements("i32")) for x, own in zip(sides, scales)]
        return self._scaled(self._sum(op, wide[0], wide[1], None, 0), [unit / scales[2]], result)

    def _quantised_pair(
        self, op: str, a: TensorLike, b: TensorLike, scale: float | None, zero_point: int
    ) -> tuple[list[Tensor], list[float], Elements]:
        """The operands at one rank, their scales and the result's, and the result's elements."""
        sides = [self._tensor(a), self._tensor(b)]
        scales = [self._scale_of(op, x) for x in sides]
        if sides[0].dtype != sides[1].dtype:
            raise TosaError(
                f"{op}: the operands must be alike, but hold {sides[0].dtype} and {sides[1].dtype}"
            )
        result = self._like(sides[0], scale, zero_point)
        assert scale is not None
        return self._aligned(op, sides), [*scales, scale], result

    def _scale_of(self, op: str, x: Tensor) -> float:
        if not isinstance(x.scale, float) or x.dtype not in _HEADROOM:
            raise TosaError(f"{op} with a scale takes i8 or i16 with one scale, not {x._elements}")
        return x.scale

    def _like(self, x: Tensor, scale: float | None, zero_point: int) -> Elements:
        plain = self._elements(x.dtype)
        return Elements(plain.mlir, checked_quantisation(plain.element, (), scale, zero_point))
