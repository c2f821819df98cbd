"""Questions that many rules ask of the graph."""

from __future__ import annotations

from tosa_ir import ops
from tosa_ir.constants import as_splat, is_splat
from tosa_ir.ops import Value
from tosa_ir.ops.nodes import N, UnknownError
from tosa_ir.types import Array

FLOATS = ("f32", "f16", "bf16")
ANY_TYPE = (*FLOATS, "i8", "i32")
NUMBERS = (*FLOATS, "i32")  # what TOSA adds and compares


def uniform(value: Value) -> float | None:
    """The one number that every element of a constant is. That of a `!quant` type stands for another."""
    if not isinstance(value.producer, ops.Constant) or value.element.quantised:
        return None
    return value.producer.derived(_one_number)


def _one_number(array: Array) -> float | None:
    return array.item(0) if array.size and is_splat(as_splat(array)) else None


def data_of(constant: Value) -> Array:
    """What a constant holds. If its data is missing, the rule is skipped with that reason."""
    if (array := constant.array) is None:
        raise UnknownError("a constant has no data")
    return array


def maker(value: Value, kind: type[N]) -> N:
    """The op that makes a value, where `reads` or an earlier test has shown it to be of this kind."""
    assert isinstance(value.producer, kind)
    return value.producer


def with_constant(node: ops.Binary) -> tuple[Value, Value] | None:
    """The operand that is computed, and the one that is a constant, if there is one of each."""
    first, second = node.input1, node.input2
    if isinstance(second.producer, ops.Constant):
        return None if isinstance(first.producer, ops.Constant) else (first, second)
    return (second, first) if isinstance(first.producer, ops.Constant) else None


def other_operand(node: ops.Binary, value: Value) -> Value:
    return node.input2 if node.input1 is value else node.input1


def is_not_broadcast(value: Value, node: ops.Elementwise) -> bool:
    """Whether an operand is sure to have the shape of the op's result."""
    shape = value.shape
    others = [other.shape for other in node.data_inputs if other is not value]
    return all(theirs == 1 or own not in (1, None) for other in others for own, theirs in zip(shape, other))


def padding_of(pad: ops.Pad) -> list[tuple[int, int]]:
    """The amounts before and after each dimension."""
    amounts = pad.padding.numbers
    if min(amounts, default=0) < 0:
        raise UnknownError("an amount of padding is not known")
    return list(zip(amounts[::2], amounts[1::2]))


def before_reshapes(value: Value) -> Value:
    """The value that reshapes lead from."""
    while isinstance(value.producer, ops.Reshape):
        value = value.producer.input
    return value
