"""TFLite's tables as dictionaries, laid out as the generated classes of the package `tflite` say."""

from __future__ import annotations

import functools
import importlib
import re
import struct
from typing import Any, NamedTuple

import flatbuffers
import numpy as np
import tflite

from tosa_ir.flatbuffer.wire import Reader

IDENTIFIER = b"TFL3"
ALIGNMENT = 16  # of data, as the Ethos-U's driver wants its commands and weights
# In a table's dictionary: that the file has a field there which the package does not know.
UNKNOWN = "unknown field"

_TABLE_BYTES = 12  # Lists may share a table, so each counts this much against the reader's allowance.

# The generated code does not say what an offset points to. These are tables; the rest are bytes.
_TABLES = {
    "operator_codes": "OperatorCode", "subgraphs": "SubGraph", "buffers": "Buffer", "metadata": "Metadata",
    "signature_defs": "SignatureDef", "tensors": "Tensor", "operators": "Operator",
    "quantization": "QuantizationParameters", "variant_tensors": "VariantSubType",
}  # fmt: skip
_UNIONS = {"builtin_options": "BuiltinOptions", "builtin_options2": "BuiltinOptions2"}
_NOT_READ = {"details", "sparsity"}


@functools.cache
def names_in(enum: str) -> dict[int, str]:
    return {number: name for name, number in vars(getattr(tflite, enum)).items() if name[0] != "_"}


class _Field(NamedTuple):
    name: str
    kind: str  # as in the names of the calls of `flatbuffers.Builder`: Int32, Bool, UOffsetTRelative
    default: Any
    width: int  # of a list's elements; 0 for a string, a table or a number

    @property
    def layout(self) -> struct.Struct | None:
        is_offset = self.kind == "UOffsetTRelative"
        return None if is_offset else getattr(flatbuffers.number_types, f"{self.kind}Flags").packer_type


class _Recorder:
    """Stands in for a `flatbuffers.Builder`, to see what a generated function asks of it."""

    def __getattr__(self, method: str) -> Any:
        return lambda *arguments: vars(self).update(method=method, arguments=arguments)


@functools.cache
def _fields(table: str) -> dict[int, _Field]:
    """By id."""
    found, seen = {}, _Recorder()
    generated = vars(importlib.import_module(f"tflite.{table}"))
    for name in [key.removeprefix(f"{table}Add") for key in generated if key.startswith(f"{table}Add")]:
        generated[f"{table}Add{name}"](seen, 0)
        kind, (number, _, default), width = seen.method[len("Prepend") : -len("Slot")], seen.arguments, 0
        if start := generated.get(f"{table}Start{name}Vector"):
            start(seen, 0)
            width = seen.arguments[0]
        found[number] = _Field(re.sub(r"(?<!^)(?=[A-Z])", "_", name).lower(), kind, default, width)
    return found


def _table_in(table: str, name: str, values: dict[str, Any]) -> str | None:
    if name in _UNIONS:
        return names_in(_UNIONS[name]).get(values.get(f"{name}_type") or -1)
    return "TensorMap" if table == "SignatureDef" and name in ("inputs", "outputs") else _TABLES.get(name)


def defaults(table: str) -> dict[str, Any]:
    return {field.name: field.default if field.layout else None for field in _fields(table).values()}


def decode(reader: Reader, position: int, table: str) -> dict[str, Any]:
    """A table and all that it holds. Strings and lists of numbers are bytes. Absent objects are None."""
    fields, values = _fields(table), defaults(table)
    reader.span(0, _TABLE_BYTES)
    for number, at in reader.stored(position):
        field = fields.get(number)
        inner = field and _table_in(table, field.name, values)
        if field is None or field.name in _NOT_READ or (field.name in _UNIONS and not inner):
            values[UNKNOWN] = field.name if field else number
        elif layout := field.layout:
            values[field.name] = reader.scalar(layout, at)
        elif not inner:
            values[field.name] = reader.vector(at, field.width or 1)[1]
        elif field.width:
            start, offsets = reader.vector(at, field.width)
            places = range(start, start + len(offsets), field.width)
            values[field.name] = [decode(reader, reader.follow(place), inner) for place in places]
        else:
            values[field.name] = decode(reader, reader.follow(at), inner)
    return values


def encode(model: dict[str, Any]) -> bytes:
    """The inverse of `decode`, for a whole file. Fields may be left out."""
    runtime: Any = flatbuffers  # which has no types
    builder = runtime.Builder()

    def add(table: str, values: dict[str, Any]) -> int:
        given = {n: field for n, field in _fields(table).items() if values.get(field.name) is not None}
        held = {n: add_field(table, field, values) for n, field in given.items()}
        builder.StartObject(max(given, default=-1) + 1)
        for number, field in given.items():
            getattr(builder, f"Prepend{field.kind}Slot")(number, held[number], field.default)
        return int(builder.EndObject())

    def add_field(table: str, field: _Field, values: dict[str, Any]) -> Any:
        value, inner = values[field.name], _table_in(table, field.name, values)
        if field.layout:
            return value
        if inner and field.width:
            offsets = [add(inner, each) for each in value]
            builder.StartVector(field.width, len(offsets), field.width)
            for offset in reversed(offsets):
                builder.PrependUOffsetTRelative(offset)
            return builder.EndVector()
        if inner:
            return add(inner, value)
        if not field.width:
            return builder.CreateString(bytes(value))
        data = np.frombuffer(bytes(value), f"<u{field.width}")
        if table == "Buffer":
            builder.Prep(ALIGNMENT, data.nbytes)
        return builder.CreateNumpyVector(data)

    builder.Finish(add("Model", model), IDENTIFIER)
    return bytes(builder.Output())
