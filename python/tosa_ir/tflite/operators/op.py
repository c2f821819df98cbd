"""What the function of an operator works with.

TOSA computes nothing on uint8. So such a tensor is held as int8, 128 lower, and its zero point is too.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from tosa_ir import builder
from tosa_ir.builder.data import element_name
from tosa_ir.errors import TosaError
from tosa_ir.tflite import schema
from tosa_ir.tflite.fixed_point import Factor, rounded
from tosa_ir.tflite.model import DTYPES, Operator, Tensor
from tosa_ir.types import Array, integer_range

Value: TypeAlias = builder.Tensor
Lowering: TypeAlias = Callable[["Op"], Value | list[Value]]

UNIT = Factor(2**30, 30)
BOUNDS = {
    "NONE": (None, None),
    "RELU": (0, None),
    "RELU6": (0, 6),
    "RELU_N1_TO_1": (-1, 1),
    "RELU_0_TO_1": (0, 1),
}
_HELD_AS = {"UINT8": "INT8", "INT4": "INT8"}
_MAX_DENSE_ELEMENTS = 1024


class Malformed(TosaError):
    """The operator does not fit its tensors."""


class Unexpressed(Exception):
    """Why an operator is carried through as it is."""


def dtype_of(tensor: Tensor) -> str:
    """The element type that it is held in."""
    if (name := _HELD_AS.get(tensor.type, tensor.type)) not in DTYPES:
        raise Unexpressed(f"TOSA has no type for {name}")
    return element_name(DTYPES[name])


def zero_of(tensor: Tensor) -> int:
    if len(set(tensor.zero_points)) > 1:
        raise Unexpressed("it has a zero point for each channel")
    return tensor.zero_point - 128 * (tensor.type == "UINT8")


def scale_of(tensor: Tensor) -> float:
    if len(tensor.scales) != 1 or not tensor.scales[0]:
        raise Unexpressed(f"{tensor.name!r} does not have one scale")
    return tensor.scales[0]


def range_of(tensor: Tensor) -> tuple[int, int]:
    return integer_range(int(dtype_of(tensor)[1:]), False)


def is_quantised(tensor: Tensor) -> bool:
    return tensor.type in ("INT8", "UINT8", "INT16")


def held_array(tensor: Tensor) -> Array | None:
    array = tensor.array
    return (array ^ 128).view(np.int8) if array is not None and tensor.type == "UINT8" else array


class Values:
    """The value of each tensor so far."""

    def __init__(self, b: builder.Builder) -> None:
        self.b = b
        self._held: dict[Tensor, Value] = {}
        self._unsigned: dict[Tensor, Value] = {}

    def __getitem__(self, tensor: Tensor) -> Value:
        if tensor not in self._held:
            if tensor.data is None and tensor.nbytes:
                raise Malformed(f"nothing has computed the tensor {tensor.name!r}")
            self._held[tensor] = self.initial(tensor)
        return self._held[tensor]

    def set(self, tensor: Tensor, value: Value) -> None:
        if value.dtype != dtype_of(tensor) or _long_sizes(value.shape) != _long_sizes(tensor.shape):
            raise Malformed(f"it gives {value!r} for {tensor.type} of shape {list(tensor.shape)}")
        self._held[tensor] = self.shaped(
            value if value.scale is None else self.b.with_scale(value, None), tensor.shape
        )

    def stored(self, tensor: Tensor) -> Value:
        """The value in the tensor's own type."""
        if tensor.type != "UINT8":
            return self[tensor]
        if tensor not in self._unsigned:
            self._unsigned[tensor] = self.b.rescale_by(self[tensor], "ui8", *UNIT, output_zero_point=128)
        return self._unsigned[tensor]

    def set_stored(self, tensor: Tensor, value: Value) -> None:
        if tensor.type == "UINT8":
            self._unsigned[tensor] = value
            value = self.b.rescale_by(value, "i8", *UNIT, input_zero_point=128)
        self.set(tensor, value)

    def initial(self, tensor: Tensor) -> Value:
        """A constant with the tensor's data, or else with what TFLite Micro fills its state with."""
        if not tensor.nbytes:
            raise Unexpressed(f"TOSA has no type for {tensor.name!r}")
        if (array := held_array(tensor)) is None:
            filler = {"INT8": tensor.zero_point * tensor.is_variable, "UINT8": -128}.get(tensor.type, 0)
            array = np.broadcast_to(filler, tensor.shape)
        return self.constant(array, tensor)

    def constant(self, array: Array, like: Tensor) -> Value:
        resource = re.sub(r"\W", "_", f"t_{like.name[-48:]}", flags=re.ASCII)
        is_large = array.size > _MAX_DENSE_ELEMENTS and array.dtype != bool
        return self.b.constant(array, dtype_of(like), resource=resource if is_large else None)

    def shaped(self, x: Value, shape: Sequence[int]) -> Value:
        return x if x.shape == tuple(shape) else self.b.reshape(x, shape)


class Op:
    """An operator that is being lowered. `op[n]` is the value of an input, and `op.input(n)` its tensor."""

    def __init__(self, operator: Operator, values: Values) -> None:
        if not operator.outputs:
            raise Malformed("it has no result")
        self.name, self.b, self.values, self.shaped = operator.name, values.b, values, values.shaped
        self.inputs, self.outputs, self.result = operator.inputs, operator.outputs, operator.outputs[0]
        self._options = operator.options

    def __getitem__(self, number: int) -> Value:
        return self.values[self.input(number)]

    def has(self, number: int) -> bool:
        return any(self.inputs[number : number + 1])

    def input(self, number: int) -> Tensor:
        if number >= len(self.inputs) or (tensor := self.inputs[number]) is None:
            raise Malformed(f"it lacks input {number}")
        return tensor

    def array(self, number: int) -> Array:
        if (found := held_array(self.input(number))) is None:
            raise Unexpressed(f"its input {number} is not a constant")
        return found

    def numbers(self, number: int) -> list[int]:
        if (array := self.array(number)).dtype.kind != "i":
            raise Malformed(f"its input {number} must hold integers")
        return list(map(int, array.ravel()))

    def axes(self, number: int, rank: int) -> list[int]:
        return [range(rank)[axis] for axis in self.numbers(number)]

    def option(self, name: str, default: Any = 0) -> Any:
        return self._options.get(name, default)

    def require(self, *types: str) -> None:
        """The first input must have one of these types."""
        if self.input(0).type not in types:
            raise Unexpressed(f"it is not expressed for {self.input(0).type}")

    def scaled(self, x: Value, dtype: str, *factors: Factor, less: int = 0, plus: int = 0) -> Value:
        """`(x - less) * factor + plus`, with one factor or one for each channel, rounded as TFLite does."""
        is_wide = x.dtype == "i48"
        multipliers, shifts = zip(*[factor.narrowed() if is_wide else factor for factor in factors])
        if min(shifts) < 2:
            raise Unexpressed("its scales are too far apart")
        if less and x.dtype != "i8":  # TOSA has zero points only for int8.
            x, less = self.b.sub(self.b.cast(x, "i32"), less), 0
        if plus and dtype != "i8":
            return self.saturated(self.b.add(self.scaled(x, "i32", *factors, less=less), plus), dtype)
        return self.b.rescale_by(
            x,
            dtype,
            multipliers,
            shifts,
            input_zero_point=less,
            output_zero_point=plus,
            scale32=not is_wide,
            rounding="double_round" if max(shifts) > 31 and not is_wide else "single_round",
        )

    def saturated(self, x: Value, dtype: str) -> Value:
        return x if x.dtype == dtype else self.scaled(x, dtype, UNIT)

    def centred(self, number: int, factor: Factor = UNIT) -> Value:
        """An input less its zero point, in int32."""
        return self.scaled(self[number], "i32", factor, less=zero_of(self.input(number)))

    def requantised(self, x: Value, *factors: Factor, less: int = 0) -> Value:
        """In the result's type, with its zero point."""
        return self.scaled(x, dtype_of(self.result), *factors, less=less, plus=zero_of(self.result))

    def activated(self, x: Value, activation: str = "") -> Value:
        """The result, clamped as its fused activation asks."""
        names = schema.names_in("ActivationFunctionType")
        activation = activation or names.get(self.option("fused_activation_function"), "unknown")
        if activation not in BOUNDS:
            raise Unexpressed(f"its activation is {activation}")
        if activation == "NONE":
            return x
        bounds: list[Any] = list(BOUNDS[activation])
        if x.dtype == "i32":  # which `tosa.clamp` does not take
            x = self.b.maximum(x, bounds[0])
            return x if bounds[1] is None else self.b.minimum(x, bounds[1])
        if is_quantised(self.result):
            scale, limits = np.float32(scale_of(self.result)), range_of(self.result)
            bounds = [
                limit
                if bound is None
                else int(np.clip(rounded(np.float32(bound) / scale) + zero_of(self.result), *limits))
                for bound, limit in zip(bounds, limits)
            ]
            if tuple(bounds) == limits:
                return x
        return self.b.clamp(x, *bounds)

    def part(self, x: Value, axis: int, start: int, size: int) -> Value:
        if (start, size) == (0, x.shape[axis]):
            return x
        if size < 1:
            raise Unexpressed("TOSA has no empty tensors")
        starts, sizes = [0] * x.ndim, [-1] * x.ndim
        starts[axis], sizes[axis] = start, size
        return self.b.slice(x, starts, sizes)

    def looked_up(self, entries: Array, indices: Value) -> Value:
        """`entries[indices]`, for a list of any length."""
        table = self.b.constant(entries.reshape(1, -1, 1), resource="table")
        return self.b.reshape(self.b.gather(table, self.b.reshape(indices, (1, -1))), indices.shape)


def sizes_of(x: Value) -> list[int]:
    """The shape, all of which is known here."""
    return [size or 0 for size in x.shape]


def _long_sizes(shape: Sequence[int | None]) -> list[int | None]:
    return [size for size in shape if size != 1]
