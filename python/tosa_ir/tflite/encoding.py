"""A `Model` as the bytes of a file."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from tosa_ir.errors import TosaError
from tosa_ir.tflite import schema
from tosa_ir.tflite.model import Model, Operator, Subgraph, Tensor
from tosa_ir.tflite.parsing import PLAN, VERSION

_MAX_OLD_CODE = 127  # Older readers see only a byte.


def encode(model: Model) -> bytes:
    return schema.encode(_Encoder(model).tables())


def _packed(numbers: Iterable[float], dtype: str = "<i4") -> bytes:
    return np.array(list(numbers), dtype).tobytes()


def _number(enum: str, name: str) -> int:
    return next(number for number, found in schema.names_in(enum).items() if found == name)


class _Encoder:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._buffers = {b"": 0}
        self._codes: dict[tuple[str, bool, int], int] = {}
        self._numbers = [{tensor: n for n, tensor in enumerate(graph.tensors())} for graph in model.subgraphs]

    def tables(self) -> dict[str, Any]:
        model, metadata = self._model, dict(self._model.metadata)
        offsets = [-1 if tensor.offset is None else tensor.offset for own in self._numbers for tensor in own]
        if max(offsets, default=-1) >= 0:
            metadata[PLAN] = _packed([0, len(model.subgraphs), len(offsets), *offsets])
        signatures = [
            {"signature_key": key.encode(), "subgraph_index": graph}
            | {
                side: [
                    {"name": name.encode(), "tensor_index": self._numbers[graph][x]}
                    for name, x in ends.items()
                ]
                for side, ends in (("inputs", inputs), ("outputs", outputs))
            }
            for key, graph, inputs, outputs in model.signatures
            if {*inputs.values(), *outputs.values()} <= self._numbers[graph].keys()
        ]
        return {
            "version": VERSION,
            "description": b"tosa-opt",
            "subgraphs": list(map(self._subgraph, model.subgraphs, self._numbers)),
            "metadata": [
                {"name": key.encode(), "buffer": self._buffer(data)} for key, data in metadata.items()
            ],
            "signature_defs": signatures,
            "operator_codes": [_code(*key) for key in self._codes],
            "buffers": [{"data": data or None} for data in self._buffers],
        }

    def _buffer(self, data: bytes | memoryview | None) -> int:
        return self._buffers.setdefault(bytes(data or b""), len(self._buffers))

    def _subgraph(self, graph: Subgraph, numbers: dict[Tensor, int]) -> dict[str, Any]:
        def listed(tensors: Iterable[Tensor | None]) -> bytes:
            return _packed(numbers[tensor] if tensor else -1 for tensor in tensors)

        operators = [
            self._operator(op)
            | {"inputs": listed(op.inputs), "outputs": listed(op.outputs)}
            | {"intermediates": listed(op.intermediates) or None}
            for op in graph.operators
        ]
        ends = {"inputs": listed(graph.inputs), "outputs": listed(graph.outputs)}
        return ends | {
            "name": graph.name.encode(),
            "tensors": [*map(self._tensor, numbers)],
            "operators": operators,
        }

    def _operator(self, op: Operator) -> dict[str, Any]:
        if not op.is_whole:
            raise TosaError(f"{op.name} has parts that are newer than the package tflite", op.location)
        key = op.name, op.custom_options is not None, op.version
        return {
            "opcode_index": self._codes.setdefault(key, len(self._codes)),
            "builtin_options_type": _number("BuiltinOptions", op.options_type or "NONE"),
            "builtin_options": op.options if op.options_type else None,
            "custom_options": op.custom_options or None,
        }

    def _tensor(self, tensor: Tensor) -> dict[str, Any]:
        scaling = {
            "scale": _packed(tensor.scales, "<f4"),
            "zero_point": _packed(tensor.zero_points, "<i8"),
            "quantized_dimension": tensor.axis,
        }
        return {
            "name": tensor.name.encode() or None,
            "type": _number("TensorType", tensor.type),
            "shape": _packed(tensor.shape),
            "shape_signature": tensor.signature and _packed(tensor.signature),
            "buffer": self._buffer(tensor.data),
            "quantization": scaling if tensor.scales else None,
            "is_variable": tensor.is_variable,
        }


def _code(name: str, is_custom: bool, version: int) -> dict[str, Any]:
    number = _number("BuiltinOperator", "CUSTOM" if is_custom else name)
    return {
        "builtin_code": number,
        "deprecated_builtin_code": min(number, _MAX_OLD_CODE),
        "custom_code": name.encode() if is_custom else None,
        "version": version,
    }
