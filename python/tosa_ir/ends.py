"""The record, on a function, of what its arguments and results are called and what their integers mean."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from tosa_ir.bindings import Operation, attribute_of, ir_of
from tosa_ir.errors import TosaError
from tosa_ir.graph.functions import function_type

# A `.tosa` file keeps the first of these too.
_NAME, _SCALE, _ZERO_POINT = "tosa.tensor_name", "tosa_opt.scale", "tosa_opt.zero_point"
_SIDES = "arg_attrs", "res_attrs"


class End(NamedTuple):
    """An argument or a result. With a scale, its integer q stands for `scale * (q - zero_point)`."""

    name: str | None = None
    scale: float | None = None
    zero_point: int = 0


def recorded_ends(function: Operation) -> tuple[list[End], list[End]]:
    """What is recorded of each argument, and of each result."""

    def read(entry: dict[str, Any]) -> End:
        kinds = {_NAME: str, _SCALE: float, _ZERO_POINT: int}
        found = {key: getattr(entry[key], "value", None) for key in kinds if key in entry}
        for key, value in found.items():
            if not isinstance(value, kinds[key]):
                raise TosaError(f"'{key}' cannot be {entry[key]}", function.location)
        return End(found.get(_NAME), found.get(_SCALE), found.get(_ZERO_POINT) or 0)

    inputs, results = ([read(entry) for entry in side] for side in _entries(function))
    return inputs, results


def record_ends(function: Operation, inputs: Sequence[End], results: Sequence[End]) -> None:
    """Replace the record. The other attributes of the arguments and results stay."""
    ir, context = ir_of(function), function.context
    for side, entries, ends in zip(_SIDES, _entries(function), (inputs, results)):
        for entry, end in zip(entries, ends, strict=True):
            for key in _NAME, _SCALE, _ZERO_POINT:
                entry.pop(key, None)
            if end.name is not None:
                entry[_NAME] = ir.StringAttr.get(end.name, context)
            if end.scale is not None:
                entry[_SCALE] = ir.FloatAttr.get(ir.F64Type.get(context), end.scale, function.location)
                entry[_ZERO_POINT] = ir.IntegerAttr.get(
                    ir.IntegerType.get_signless(64, context), end.zero_point
                )
        if any(entries) or side in function.attributes:
            held = [ir.DictAttr.get(entry, context) for entry in entries]
            function.attributes[side] = ir.ArrayAttr.get(held, context)


def _entries(function: Operation) -> list[list[dict[str, Any]]]:
    return [
        [{named.name: named.attr for named in entry} for entry in attribute_of(function, side)]
        if side in function.attributes
        else [{} for _ in types]
        for side, types in zip(_SIDES, function_type(function))
    ]
