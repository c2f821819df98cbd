"""Questions that many rules ask of the graph."""

from __future__ import annotations

from tosa_ir import ops
from tosa_ir.constants import as_splat, compact, is_splat
from tosa_ir.ops import Value
from tosa_ir.ops.nodes import N, UnknownError

FLOATS = ("f32", "f16", "bf16")
ANY_TYPE = (*FLOATS, "i8", "i32")
NUMBERS = (*FLOATS, "i32")  # what TOSA adds and compares


def uniform(value: Value) -> float | None:
    """The one number that every element of a constant is. That of a `!quant` type stands for another."""
    array = value.array
    if array is None or not array.size or value.element.quantised or not is_splat(array := as_splat(array)):
        return None
    first = compact(array).reshape(())
    return float(first) if value.is_float else int(first)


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
    return all(
        len(other) == len(shape)
        and all(theirs == 1 or own not in (1, None) for own, theirs in zip(shape, other))
        for other in others
    )


def padding_of(pad: ops.Pad) -> list[tuple[int, int]]:
    """The amounts before and after each dimension."""
    amounts = pad.padding.numbers
    if min(amounts, default=0) < 0:
        raise UnknownError("an amount of padding is not known")
    return list(zip(amounts[::2], amounts[1::2]))


def before_reshapes(value: Value, *, unshared: bool = False) -> Value:
    """The value that reshapes lead from. With `unshared`, only those that nothing else reads are passed."""
    while isinstance(value.producer, ops.Reshape) and not (unshared and value.is_shared):
        value = value.producer.input
    return value
