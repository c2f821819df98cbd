"""A user's arrays, matched to a function's inputs or outputs: by name, and with integers that fit."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tosa_ir import ops
from tosa_ir.arrays import read_arrays
from tosa_ir.bindings import Operation
from tosa_ir.errors import TosaError
from tosa_ir.flatbuffer.naming import interface_names, location_names
from tosa_ir.graph import Graph, Node, Value
from tosa_ir.graph.functions import name_of, returns_of
from tosa_ir.types import Array, integer_range

_MOVES = (ops.View, ops.Identity, ops.Slice, ops.Reverse, ops.Tile, ops.Pad, ops.Concat, ops.TensorCast)


def inputs_for(function: Node, paths: Sequence[str]) -> list[Array]:
    arguments = function.blocks[0].arguments
    names = [
        name or next(iter(location_names(value.mlir.location)), None)
        for name, value in zip(interface_names(function, "inputs", len(arguments)), arguments)
    ]
    arrays = read_arrays(paths, "input", names)
    if len(arrays) != len(arguments):
        return arrays  # for the interpreter to refuse
    return [
        _fitted(array, value, _is_read_unsigned(value), f"input{number} of '{name_of(function)}'", function)
        for number, (array, value) in enumerate(zip(arrays, arguments))
    ]


def inputs_for_module(module: Operation, paths: Sequence[str]) -> list[Array]:
    """Those for `main`, or for the only function. With several others, the arrays stay as they are."""
    functions = list(Graph(module).functions())
    chosen = [function for function in functions if name_of(function) == "main"] or functions
    return inputs_for(chosen[0], paths) if len(chosen) == 1 else read_arrays(paths, "input")


def outputs_for(function: Node, paths: Sequence[str]) -> list[Array]:
    results = next((node.inputs for node in returns_of(function)), [])
    arrays = read_arrays(paths, "output", interface_names(function, "outputs", len(results)))
    if len(arrays) != len(results):
        return arrays
    return [
        _fitted(array, value, _is_written_unsigned(value), f"the expected output{number}", function)
        for number, (array, value) in enumerate(zip(arrays, results))
    ]


def _fitted(array: Array, value: Value, unsigned: bool, what: str, function: Node) -> Array:
    """Integers in the value's own type, which holds unsigned ones as the same bits. Others as they are."""
    element, dtype = value.element, value.element.dtype
    if array.dtype.kind not in "iu" or element.kind not in ("i", "u") or dtype is None:
        return array
    if array.dtype.newbyteorder("=") == dtype:
        return array
    least, greatest = integer_range(element.bits, unsigned or element.kind == "u")
    if array.size and not least <= int(array.min()) <= int(array.max()) <= greatest:
        stray = array.min() if int(array.min()) < least else array.max()
        reading = " that is read as unsigned," if unsigned else ","
        raise TosaError(
            f"{what} is a {value.mlir.type}{reading} so it cannot hold {stray}",
            function.location,
        )
    return array.astype(dtype)


def _is_read_unsigned(argument: Value) -> bool:
    pending, seen = [argument], {argument}
    while pending:
        value = pending.pop()
        for user in value.users:
            if isinstance(user, ops.Rescale) and user.input is value and user.input_unsigned:
                return True
            if isinstance(user, ops.Cast) and (user.reads_unsigned or _is_masked(user)):
                return True
            if isinstance(user, _MOVES) and user.output not in seen:
                seen.add(user.output)
                pending.append(user.output)
    return False


def _is_masked(cast: ops.Cast) -> bool:
    """Whether the sign that a cast extends is cleared again: so TOSA 1.0 casts an unsigned value."""
    mask = 2**cast.input.element.bits - 1
    return bool(cast.output.uses) and all(
        isinstance(user, ops.BitwiseAnd)
        and any(value.array is not None and np.all(value.array == mask) for value in user.inputs)
        for user in cast.output.users
    )


def _is_written_unsigned(value: Value) -> bool:
    while isinstance(value.producer, _MOVES):
        value = value.producer.inputs[0]
    return isinstance(value.producer, ops.Rescale) and value.producer.output_unsigned
