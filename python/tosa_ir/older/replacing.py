"""Puts today's ops in the place of an older one."""

from __future__ import annotations

from typing import Any

import numpy as np

from tosa_ir import ops
from tosa_ir.bindings import Context, Location, MlirValue, Operation, ir_of, mlir_errors
from tosa_ir.constants import read_attribute
from tosa_ir.errors import TosaError
from tosa_ir.flatbuffer import guards, v1
from tosa_ir.flatbuffer.emitting import BlockWriter
from tosa_ir.flatbuffer.making import OpMaker
from tosa_ir.flatbuffer.model import SHAPE, Operator, PlainTensor
from tosa_ir.flatbuffer.schema import Arity
from tosa_ir.older import forms, upgrades
from tosa_ir.older.declarations import REMAKERS
from tosa_ir.types import Array, tensor_type

_CONSTANTS = {spec.op_name: spec.data_attribute for spec in (ops.Const, ops.ConstShape, ops.ArithConstant)}
_OLDER_ARITIES = {"TRANSPOSE": Arity((1, 2)), "RELUN": Arity(), "FULLY_CONNECTED": Arity((3,))}
_MAX_NUMBERS = 2**20  # in an operand that becomes an attribute. A splat may claim any number.


class Replacer:
    def __init__(self, context: Context) -> None:
        self.first_changed: Location | None = None
        self._ir, self._make = ir_of(context), OpMaker(context, {})

    def replace(self, old: Operation) -> None:
        name, location, place = forms.name_of(old), old.location, self._ir.InsertionPoint(old)
        operands = list(old.operands)
        try:
            if len(old.regions):
                raise TosaError("it cannot have regions")
            attributes, is_changed = forms.attributes_of(old), forms.is_older(old)
            with mlir_errors(old):
                if name in REMAKERS:
                    new = REMAKERS[name](old, attributes)
                else:
                    new, is_reshaped = self._operator(old, name.upper(), attributes, place)
                    is_changed |= is_reshaped
        except TosaError as error:
            raise TosaError(error.message, location) from None
        if is_changed and self.first_changed is None:
            self.first_changed = location
        for key, attribute in forms.foreign_attributes(old).items():
            new.attributes[key] = attribute
        for before, after in zip(old.results, new.results):
            before.replace_all_uses_with(after)
        old.erase()
        for operand in dict.fromkeys(operands):  # A permutation, say, is an attribute now.
            if (constant := _constant_behind(operand)) and not any(True for _ in operand.uses):
                constant.erase()

    def _operator(
        self, old: Operation, name: str, attributes: forms.Attributes, place: Any
    ) -> tuple[Operation, bool]:
        """The op that gives the results, and whether its operands or its padding had to change."""
        if name not in v1.CODES and name not in _OLDER_ARITIES:
            raise TosaError("no release from 15 to 21 has such an op")
        arity = _OLDER_ARITIES.get(name) or v1.SCHEMA.arities.get(name, Arity())
        takes = name.lower() in forms.FORMER_ATTRIBUTES or len(old.operands) in arity.inputs
        if not takes or len(old.results) not in arity.outputs:
            raise TosaError(f"it cannot have {len(old.operands)} operands and {len(old.results)} results")
        forms.refuse_what_would_be_lost(old, attributes)
        values = {_plain(value, f"operand {number}"): value for number, value in enumerate(old.operands)}
        types = {_plain(value, "the result"): value.type for value in old.results}
        if "acc_type" in attributes:
            attributes["acc_type"] = str(attributes["acc_type"])
        if name == "TRANSPOSE_CONV2D" and "out_pad" in attributes:
            attributes["may_crop"] = isinstance(old.attributes["out_pad"], self._ir.ArrayAttr)
        out, location = BlockWriter(), old.location
        out.stem = name.lower()
        upgrades.apply(out, Operator(name, list(values), list(types), attributes))
        for op in out.operators:
            if op.name == name:
                op.attributes |= {
                    key: attributes[key] for key in attributes.keys() & {"nan_mode", "local_bound"}
                }
            guards.check(op)
            for tensor in op.inputs:
                if tensor not in values:
                    values[tensor] = self._make.constant(tensor, location, place, dense=True)
            results = [types.get(tensor) or self._make.type(tensor) for tensor in op.outputs]
            new = self._make.operator(op, [values[tensor] for tensor in op.inputs], location, place, results)
            new.verify()
            values.update(zip(op.outputs, new.results))
        return new, len(out.operators) > 1 or op.attributes.get("pad") != attributes.get("pad")


def _constant_behind(value: Any) -> Operation | None:
    owner = getattr(value.owner, "operation", None)  # A block has none.
    return owner if owner is not None and owner.name in _CONSTANTS else None


def _plain(value: MlirValue, name: str) -> PlainTensor:
    described, constant = tensor_type(value.type), _constant_behind(value)
    if described:
        tensor = PlainTensor(name, str(described.element_type), described.shape)
    elif str(value.type).startswith("!tosa.shape<"):
        tensor = PlainTensor(name, SHAPE, (int(str(value.type)[12:-1]),))
    else:
        raise TosaError(f"{name} is a {value.type}, and no tensor")

    def load() -> Array:
        assert constant is not None
        found = read_attribute(
            constant.attributes[_CONSTANTS[constant.name]], described and described.element
        )
        if found is None:
            raise TosaError(f"the data of {name} is needed, but is not in the file")
        if found.size > _MAX_NUMBERS:
            raise TosaError(f"{name} cannot have {found.size} elements")
        return np.asarray(found)

    tensor.load = load if constant else None
    return tensor
