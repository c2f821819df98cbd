"""The bytes of an untrusted file as a `Model`, in which every reference and size has been checked."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

from tosa_ir.errors import TosaError
from tosa_ir.flatbuffer.wire import Reader
from tosa_ir.limits import MAX_RANK
from tosa_ir.tflite import schema
from tosa_ir.tflite.model import Model, Operator, Signature, Subgraph, Tensor

T = TypeVar("T")

PLAN = "OfflineMemoryAllocation"  # the metadata that gives each tensor's offset in the arena
VERSION = 3
_MAX_ELEMENTS = 2**31 - 1  # TFLite's kernels count in 32 bits


def parse(data: bytes, name: str) -> Model:
    try:
        reader = Reader(data, schema.IDENTIFIER)
        if data[4:8] != schema.IDENTIFIER:
            raise TosaError("the file is corrupt, or no TFLite model: it lacks the identifier TFL3")
        return _Parser(reader, name).model()
    except TosaError as error:
        raise TosaError(error.message, name) from None


def _corrupt(what: str) -> TosaError:
    return TosaError(f"the file is corrupt: {what}")


def _text(data: memoryview | None) -> str:
    return str(data or b"", "utf-8", "replace")


def _numbers(data: memoryview | None, dtype: str = "<i4") -> tuple[Any, ...]:
    return tuple(np.frombuffer(data or b"", dtype).tolist())


def _entry(entries: Sequence[T] | None, index: int, what: str) -> T:
    if not entries or not 0 <= index < len(entries):
        raise _corrupt(f"it refers to {what} {index}, but has {len(entries or ())}")
    return entries[index]


class _Parser:
    def __init__(self, reader: Reader, name: str) -> None:
        self._reader, self._name = reader, name
        self._file = schema.decode(reader, reader.root, "Model")

    def model(self) -> Model:
        file = self._file
        if file["version"] != VERSION:
            raise TosaError(f"only version {VERSION} of TFLite's schema is read, not {file['version']}")
        _entry(file["subgraphs"], 0, "subgraph")
        tensors = [list(map(self._tensor, graph["tensors"] or ())) for graph in file["subgraphs"]]
        graphs = [self._subgraph(number, own) for number, own in enumerate(tensors)]
        metadata = {
            _text(entry["name"]): self._copy(self._data(entry["buffer"])) for entry in file["metadata"] or ()
        }
        if PLAN in metadata:
            _place([tensor for own in tensors for tensor in own], metadata.pop(PLAN))
        signatures = [_signature(entry, tensors) for entry in file["signature_defs"] or ()]
        return Model(graphs, metadata, signatures, self._name)

    def _copy(self, data: memoryview | None) -> bytes:
        self._reader.span(0, len(data or b""))  # Many entries could share one buffer, so each copy counts.
        return bytes(data or b"")

    def _data(self, number: int) -> memoryview | None:
        buffer = _entry(self._file["buffers"], number, "buffer")
        if buffer["data"] is None and buffer["offset"] > 1:  # It lies after the flatbuffer.
            buffer["data"] = self._reader.span(buffer["offset"], buffer["size"])
        data: memoryview | None = buffer["data"] or None
        return data

    def _tensor(self, entry: dict[str, Any]) -> Tensor:
        scaling = entry["quantization"] or schema.defaults("QuantizationParameters")
        tensor = Tensor(
            _text(entry["name"]),
            schema.names_in("TensorType").get(entry["type"], ""),
            _numbers(entry["shape"]),
            _numbers(scaling["scale"], "<f4"),
            _numbers(scaling["zero_point"], "<i8"),
            scaling["quantized_dimension"],
            self._data(entry["buffer"]),
            entry["is_variable"],
            _numbers(entry["shape_signature"]) or None,
        )
        name = f"the tensor {tensor.name!r}"
        if not tensor.type:
            raise TosaError(f"{name} has the unknown type {entry['type']}")
        if isinstance(part := entry.get(schema.UNKNOWN) or scaling.get(schema.UNKNOWN), str):
            raise TosaError(f"{name} has '{part}', which is not read")
        if tensor.shape[:1] == (-1,):
            tensor.shape = (1, *tensor.shape[1:])
        sizes = [size for size in tensor.shape[: MAX_RANK + 1] if size]
        if len(tensor.shape) > MAX_RANK or min(sizes, default=1) < 0 or math.prod(sizes) > _MAX_ELEMENTS:
            raise _corrupt(f"{name} has the shape {list(tensor.shape[: MAX_RANK + 1])}")
        if tensor.data is not None and (tensor.nbytes or not tensor.size):
            if len(tensor.data) < tensor.nbytes:
                raise _corrupt(f"{name} takes {tensor.nbytes} bytes, but has {len(tensor.data)}")
            tensor.data = tensor.data[: tensor.nbytes]
        if not all(0 <= scale < np.inf for scale in tensor.scales):
            raise _corrupt(f"{name} has a scale that is negative or not finite")
        return tensor

    def _subgraph(self, number: int, tensors: list[Tensor]) -> Subgraph:
        entry, place = self._file["subgraphs"][number], f"subgraph {number}, " * bool(number)
        graph = Subgraph(_listed(tensors, entry["inputs"]), _listed(tensors, entry["outputs"]), [])
        graph.name = _text(entry["name"])
        for index, op in enumerate(entry["operators"] or ()):
            graph.operators.append(self._operator(op, tensors))
            graph.operators[-1].location = f"{self._name}: {place}operator {index}"
        return graph

    def _operator(self, entry: dict[str, Any], tensors: list[Tensor]) -> Operator:
        code = _entry(self._file["operator_codes"], entry["opcode_index"], "operator code")
        number = max(code["builtin_code"], code["deprecated_builtin_code"])
        name = schema.names_in("BuiltinOperator").get(number, "")
        inputs = [None if n == -1 else _entry(tensors, n, "tensor") for n in _numbers(entry["inputs"])]
        op = Operator(name or f"builtin {number}", inputs, _listed(tensors, entry["outputs"]))
        op.version, op.intermediates = code["version"], _listed(tensors, entry["intermediates"])
        if name == "CUSTOM":
            op.name, op.custom_options = _text(code["custom_code"]), bytes(entry["custom_options"] or b"")
        if entry["builtin_options"]:
            op.options = entry["builtin_options"]
            op.options_type = schema.names_in("BuiltinOptions")[entry["builtin_options_type"]]
        is_more = entry["builtin_options2"] is not None or entry["large_custom_options_size"]
        op.is_whole = bool(name) and not (is_more or schema.UNKNOWN in entry or schema.UNKNOWN in op.options)
        return op


def _listed(tensors: list[Tensor], numbers: memoryview | None) -> list[Tensor]:
    return [_entry(tensors, number, "tensor") for number in _numbers(numbers)]


def _place(tensors: list[Tensor], plan: bytes) -> None:
    """The plan's words are a version, a count of subgraphs, a count of tensors, and their offsets."""
    if len(plan) != 4 * (3 + len(tensors)):
        raise _corrupt(f"its memory plan has {len(plan)} bytes, for {len(tensors)} tensors")
    for tensor, offset in zip(tensors, _numbers(memoryview(plan))[3:]):
        tensor.offset = offset if offset >= 0 and tensor.data is None else None


def _signature(entry: dict[str, Any], tensors: list[list[Tensor]]) -> Signature:
    own = _entry(tensors, entry["subgraph_index"], "subgraph")
    inputs, outputs = (
        {_text(pair["name"]): _entry(own, pair["tensor_index"], "tensor") for pair in entry[side] or ()}
        for side in ("inputs", "outputs")
    )
    return Signature(_text(entry["signature_key"]), entry["subgraph_index"], inputs, outputs)
