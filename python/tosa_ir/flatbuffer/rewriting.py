"""Emitting TOSA 1.0 operators in place of one that it lacks, and unsigned tensors, which it lacks too."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from tosa_ir.errors import TosaError
from tosa_ir.flatbuffer.model import SHAPE, Operator, Tensor, check_shape, quoted
from tosa_ir.flatbuffer.storage import convert
from tosa_ir.types import Shape, parse_element

SIGNLESS = {"ui8": "i8", "ui16": "i16"}

_SIGN_BLIND_NAMES = """BITWISE_AND BITWISE_NOT BITWISE_OR BITWISE_XOR CONCAT COND_IF GATHER IDENTITY PAD
    RESHAPE REVERSE SCATTER SELECT SLICE TILE TRANSPOSE VARIABLE_READ VARIABLE_WRITE WHILE_LOOP"""
_SIGN_BLIND = frozenset(_SIGN_BLIND_NAMES.split())


class Rewriter:
    """Collects a block's operators. New tensors are named after `stem`."""

    def __init__(self) -> None:
        self.operators: list[Operator] = []
        self.stem = ""

    def keep(self, op: Operator) -> None:
        """Add an operator of 1.0. An unsigned tensor will be signless, so the operator must not mind."""
        if op.name == "CAST" and (op.attributes.get("input_unsigned") or op.inputs[0].element in SIGNLESS):
            return self._cast_unsigned(op.inputs[0], op.outputs[0])
        if op.name == "RESCALE":
            ends = {"input_unsigned": op.inputs[0], "output_unsigned": op.outputs[0]}
            for flag, tensor in ends.items():
                if tensor.element in SIGNLESS and not op.attributes[flag]:
                    raise TosaError(f"{quoted(tensor.name)} is {tensor.element}, but {flag} is false")
        elif op.name not in _SIGN_BLIND:
            for tensor in (*op.inputs, *op.outputs):
                if tensor.element in SIGNLESS:
                    raise TosaError(
                        f"TOSA 1.0 has no {op.name} of {tensor.element}: rescale it to a signed type"
                    )
        if op.name == "WHILE_LOOP":  # MLIR prints one type for each operand and its block argument.
            for number, (given, taken) in enumerate(zip(op.inputs, op.blocks[0].inputs)):
                if given.shape != taken.shape:
                    op.inputs[number] = self.emit(
                        "IDENTITY", [given], self.tensor("start", given.element, taken.shape)
                    )
        self.operators.append(op)

    def _cast_unsigned(self, source: Tensor, result: Tensor) -> None:
        element = parse_element(source.element)
        if element.kind not in "iu" or element.bits not in (8, 16):
            raise TosaError(f"TOSA 1.0 has no CAST from unsigned {source.element}")
        wide = self.tensor("cast", "i32", source.shape)
        self.operators.append(Operator("CAST", [source], [wide]))
        mask = self.constant("mask", np.full([1] * len(source.dims), 2**element.bits - 1), "i32")
        masked = result if result.element == "i32" else self.tensor("unsigned", "i32", source.shape)
        self.emit("BITWISE_AND", [wide, mask], masked)
        if masked is not result:
            self.emit("CAST", [masked], result)

    def emit(self, name: str, inputs: Sequence[Tensor], result: Tensor, **attributes: Any) -> Tensor:
        self.keep(Operator(name, list(inputs), [result], attributes))
        return result

    def tensor(self, role: str, element: str, shape: Shape | None) -> Tensor:
        name = f"{self.stem}/{role}"
        check_shape(name, shape or ())
        return Tensor(name, element, shape)

    def constant(self, role: str, values: Any, element: str) -> Tensor:
        array = convert(np.asarray(values), element, f"the {role}")
        if not array.size and element != SHAPE:
            raise TosaError(f"the {role} is missing")
        return Tensor(f"{self.stem}/{role}", element, array.shape, lambda: array)

    def shape(self, role: str, sizes: Sequence[int | None]) -> Tensor:
        return self.constant(
            role, np.array([-1 if size is None else size for size in sizes], np.int64), SHAPE
        )

    def reshape(self, source: Tensor, shape: Shape) -> Tensor:
        return self.reshape_into(source, self.tensor("reshape", source.element, shape))

    def reshape_into(self, source: Tensor, result: Tensor) -> Tensor:
        return self.emit("RESHAPE", [source, self.shape("shape", result.dims)], result)

    def crop(self, source: Tensor, shape: Shape) -> Tensor:
        return self.slice_into(source, [0] * len(shape), self.tensor("crop", source.element, shape))

    def slice_into(self, source: Tensor, start: Sequence[int], result: Tensor) -> Tensor:
        return self.emit(
            "SLICE", [source, self.shape("start", start), self.shape("size", result.dims)], result
        )

    def cast(self, source: Tensor, element: str) -> Tensor:
        if source.element == element:
            return source
        return self.emit("CAST", [source], self.tensor("cast", element, source.shape))
