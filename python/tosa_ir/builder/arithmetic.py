"""Elementwise ops, reductions and conversions."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, Literal, TypeAlias, TypeVar

from tosa_ir.builder.core import call
from tosa_ir.builder.data import DType, converted
from tosa_ir.builder.movement import Movement
from tosa_ir.builder.tensor import Tensor, TensorLike
from tosa_ir.errors import TosaError
from tosa_ir.ops.emit import SPECS
from tosa_ir.shapes.sizes import agreed
from tosa_ir.types import integer_range

NanMode: TypeAlias = Literal["propagate", "ignore"]
F = TypeVar("F", bound=Callable[..., Any])

_TABLE_SIZES = {"i8": 256, "i16": 513}


def _named(name: str, method: F) -> F:
    method.__name__, method.__qualname__, method.__doc__ = name, f"Builder.{name}", f"`tosa.{name}`."
    return method


def _unary(name: str) -> Callable[[Arithmetic, TensorLike], Tensor]:
    kinds = SPECS[f"tosa.{name}"].kinds

    def method(self: Arithmetic, x: TensorLike) -> Tensor:
        x = self._tensor(x)
        self._require(name, x, kinds, quantised=False)
        return self._emit(name, [x], x._elements)

    return _named(name, call(method))


def _binary(name: str) -> Callable[[Arithmetic, TensorLike, TensorLike], Tensor]:
    kinds = SPECS[f"tosa.{name}"].kinds

    def method(self: Arithmetic, a: TensorLike, b: TensorLike) -> Tensor:
        operands = self._pair(name, a, b, kinds, quantised=False)
        return self._emit(name, operands, operands[0]._elements)

    return _named(name, call(method))


def _comparison(name: str) -> Callable[[Arithmetic, TensorLike, TensorLike], Tensor]:
    def method(self: Arithmetic, a: TensorLike, b: TensorLike) -> Tensor:
        return self._emit(name, self._pair(name, a, b, "fi"), self._elements("i1"))

    return _named(name, call(method))


def _reduction(name: str) -> Callable[..., Tensor]:
    kinds = SPECS[f"tosa.{name}"].kinds

    def method(self: Arithmetic, x: TensorLike, axis: int) -> Tensor:
        return self._reduce(name, x, axis, kinds, quantised=False)

    return _named(name, call(method))


class Arithmetic(Movement):
    abs = _unary("abs")
    bitwise_not = _unary("bitwise_not")
    ceil = _unary("ceil")
    clz = _unary("clz")
    cos = _unary("cos")
    erf = _unary("erf")
    exp = _unary("exp")
    floor = _unary("floor")
    log = _unary("log")
    logical_not = _unary("logical_not")
    reciprocal = _unary("reciprocal")
    rsqrt = _unary("rsqrt")
    sigmoid = _unary("sigmoid")
    sin = _unary("sin")
    tanh = _unary("tanh")

    bitwise_and = _binary("bitwise_and")
    bitwise_or = _binary("bitwise_or")
    bitwise_xor = _binary("bitwise_xor")
    intdiv = _binary("intdiv")
    logical_and = _binary("logical_and")
    logical_left_shift = _binary("logical_left_shift")
    logical_or = _binary("logical_or")
    logical_right_shift = _binary("logical_right_shift")
    logical_xor = _binary("logical_xor")
    pow = _binary("pow")

    equal = _comparison("equal")
    greater = _comparison("greater")
    greater_equal = _comparison("greater_equal")

    reduce_all = _reduction("reduce_all")
    reduce_any = _reduction("reduce_any")
    reduce_product = _reduction("reduce_product")
    reduce_sum = _reduction("reduce_sum")

    @call
    def reduce_max(self, x: TensorLike, axis: int, *, nan_mode: NanMode = "propagate") -> Tensor:
        return self._reduce("reduce_max", x, axis, "fi", nan_mode=nan_mode)

    @call
    def reduce_min(self, x: TensorLike, axis: int, *, nan_mode: NanMode = "propagate") -> Tensor:
        return self._reduce("reduce_min", x, axis, "fi", nan_mode=nan_mode)

    @call
    def maximum(self, a: TensorLike, b: TensorLike, *, nan_mode: NanMode = "propagate") -> Tensor:
        operands = self._pair("maximum", a, b, "fi")
        return self._emit("maximum", operands, operands[0]._elements, nan_mode=nan_mode)

    @call
    def minimum(self, a: TensorLike, b: TensorLike, *, nan_mode: NanMode = "propagate") -> Tensor:
        operands = self._pair("minimum", a, b, "fi")
        return self._emit("minimum", operands, operands[0]._elements, nan_mode=nan_mode)

    @call
    def mul(self, a: TensorLike, b: TensorLike, *, shift: int = 0) -> Tensor:
        """The product of `i8` or `i16` is `i32`. That of `i32` is rounded and shifted right by `shift`."""
        operands = self._pair("mul", a, b, "fi", quantised=False)
        elements, dtype = operands[0]._elements, operands[0].dtype
        if not 0 <= shift <= (63 if dtype == "i32" else 0):
            raise TosaError(f"mul: the shift is 0, or up to 63 for i32, but is {shift} for {dtype}")
        result = self._elements("i32") if dtype in ("i8", "i16") else elements
        return self._emit("mul", [*operands, self._scalar(shift, self._elements("i8"))], result)

    @call
    def arithmetic_right_shift(self, a: TensorLike, b: TensorLike, *, round: bool = False) -> Tensor:
        operands = self._pair("arithmetic_right_shift", a, b, "i", quantised=False)
        return self._emit("arithmetic_right_shift", operands, operands[0]._elements, round=bool(round))

    @call
    def negate(self, x: TensorLike) -> Tensor:
        x = self._tensor(x)
        self._require("negate", x, "fi")
        return self._emit("negate", [x, self._zero_point(x), self._zero_point(x)], x._elements)

    @call
    def select(self, condition: TensorLike, a: TensorLike, b: TensorLike) -> Tensor:
        condition, (a, b) = self._tensor(condition), self._alike("select", [a, b])
        self._require("select", condition, "b")
        return self._emit(
            "select", self._aligned("select", [condition, self._one_scale("select", a), b]), a._elements
        )

    @call
    def clamp(
        self,
        x: TensorLike,
        low: float | None = None,
        high: float | None = None,
        *,
        nan_mode: NanMode = "propagate",
    ) -> Tensor:
        """A bound of None is no bound. The bounds of a quantised tensor are stored integers."""
        x = self._tensor(x)
        self._require("clamp", x, "fi")
        element = x._elements.element
        floating = element.kind == "f"
        least, most = (-math.inf, math.inf) if floating else integer_range(element.bits, element.kind != "i")
        bounds = least if low is None else low, most if high is None else high
        min_val, max_val = (converted(bound, element).item() for bound in bounds)
        return self._emit("clamp", [x], x._elements, min_val=min_val, max_val=max_val, nan_mode=nan_mode)

    @call
    def table(self, x: TensorLike, table: TensorLike) -> Tensor:
        """Looks up the stored integers: `i8` in 256 entries, or `i16` in 513 to give `i32`."""
        x = self._stored(self._tensor(x))
        if x.dtype not in _TABLE_SIZES:
            raise TosaError(f"table takes i8 or i16, not {x.dtype}")
        entries = self._one_scale("table", self._tensor(table, x))
        if entries.dtype != x.dtype or entries.ndim != 1:
            raise TosaError(f"table: the entries must be a list of {x.dtype}, not {entries!r}")
        agreed(
            "table",
            f"the entries that {x.dtype} needs and those given",
            _TABLE_SIZES[x.dtype],
            *entries.shape,
        )
        return self._emit(
            "table", [x, entries], entries._elements if x.dtype == "i8" else self._elements("i32")
        )

    @call
    def cast(self, x: TensorLike, dtype: DType) -> Tensor:
        """Converts the stored numbers, and forgets any scale and zero point."""
        x, result = self._stored(self._tensor(x)), self._elements(dtype)
        self._require("cast", x, "fib")
        if result.element.kind == "u":
            raise TosaError(f"cast cannot give {result}: in TOSA only rescale knows unsigned integers")
        return x if x._elements == result else self._emit("cast", [x], result)

    def _aligned(self, op: str, operands: Sequence[Tensor]) -> list[Tensor]:
        rank = max(operand.ndim for operand in operands)
        return [self._with_rank(op, operand, rank) for operand in operands]

    def _pair(
        self, op: str, a: TensorLike, b: TensorLike, kinds: str, *, quantised: bool = True
    ) -> list[Tensor]:
        operands = self._alike(op, [a, b])
        self._require(op, operands[0], kinds, quantised=quantised)
        return self._aligned(op, operands)

    def _reduce(
        self, op: str, x: TensorLike, axis: int, kinds: str, *, quantised: bool = True, **attributes: str
    ) -> Tensor:
        x = self._tensor(x)
        self._require(op, x, kinds, quantised=quantised)
        return self._emit(op, [x], x._elements, axis=self._axis(op, x, axis), **attributes)
