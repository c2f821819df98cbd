"""A model's main subgraph, or some of its operators, as a TOSA function."""

from __future__ import annotations

import dataclasses
import json
from typing import Any, NamedTuple

import numpy as np

from tosa_ir import builder
from tosa_ir.bindings import Context, Module, ir_of
from tosa_ir.builder.core import call
from tosa_ir.errors import TosaError
from tosa_ir.shapes import ShapeError
from tosa_ir.tflite.model import DTYPES, Model, Operator, Subgraph, Tensor
from tosa_ir.tflite.operators import OPERATORS
from tosa_ir.tflite.operators.op import Malformed, Op, Unexpressed, Value, Values
from tosa_ir.tflite.variables import ACCESSES, VARIABLE_OPS, variables_of

DOMAIN = "tflite"  # of the `tosa.custom` ops that stand for what is not expressed


class Lowered(NamedTuple):
    """Each op's location is the name `Operator.location`."""

    module: Module
    carried: dict[Operator, str]  # the operators that are not expressed, each with the reason


def lower(model: Model, context: Context, graph: Subgraph | None = None) -> Lowered:
    """`graph` takes the place of the main subgraph, with some of its operators and tensors."""
    return _Lowering(model, context).run(graph or pruned(model.main))


def pruned(graph: Subgraph) -> Subgraph:
    """Without the operators that nothing needs, such as those that compute a shape from an unknown batch."""
    needed, kept = set(graph.outputs), []
    for op in reversed(graph.operators):
        if op.name == "RESHAPE" and len(op.operands) == 2 and op.operands[1].data is None:
            op = dataclasses.replace(op, inputs=op.inputs[:1])  # Its result's shape is what counts.
        if op.name not in OPERATORS or any(tensor in needed or tensor.is_variable for tensor in op.outputs):
            needed.update(op.operands)
            kept.append(op)
    return dataclasses.replace(graph, operators=kept[::-1])


class _Lowering:
    def __init__(self, model: Model, context: Context) -> None:
        ir = ir_of(context)
        self._model, self._variables = model, variables_of(model)
        self._b = builder.Builder(ir.Module.create(ir.Location.name(model.name, context=context)))
        self._values = Values(self._b)
        self._declared: dict[Tensor, builder.Variable] = {}

    def run(self, graph: Subgraph) -> Lowered:
        b, values, carried = self._b, self._values, {}
        with b.at(self._model.name):
            for tensor in graph.inputs + graph.outputs:
                if tensor.type not in DTYPES or not tensor.size:
                    kind = f"{tensor.type} of shape {list(tensor.shape)}"
                    raise TosaError(
                        f"TOSA has no type for {tensor.name!r}, which is {kind}", self._model.name
                    )
            for tensor in graph.inputs:
                given = b.input(
                    tensor.shape, DTYPES[tensor.type], name=tensor.name or None, **_scaling(tensor)
                )
                values.set_stored(tensor, b.with_scale(given, None))
            for op in graph.operators:
                with b.at(op.location), np.errstate(all="ignore"):
                    try:
                        # As one call of the builder, so that an attempt which fails leaves no ops behind.
                        call(lambda _, op: self._express(op))(b, op)
                    except (Malformed, ShapeError, ArithmeticError, LookupError, ValueError) as error:
                        raise TosaError(f"{op.name} is malformed: {error.args[0]}", op.location) from None
                    except (Unexpressed, TosaError) as reason:  # The builder refuses what TOSA lacks.
                        carried[op] = reason.args[0]
                        self._carry(op)
            try:
                results = [b.with_scale(values.stored(x), **_scaling(x)) for x in graph.outputs]
            except (TosaError, Unexpressed) as error:
                raise TosaError(error.args[0], self._model.name) from None
            return Lowered(
                b.finish(*results, names=[tensor.name or None for tensor in graph.outputs]), carried
            )

    def _express(self, op: Operator) -> None:
        if op.custom_options is not None:
            raise Unexpressed("it is a custom op")
        if not (op.is_whole and (op.name in OPERATORS or op.name in VARIABLE_OPS)):
            raise Unexpressed("it is not expressed in TOSA")
        if op.name in VARIABLE_OPS:
            return self._access(op)
        if not all(tensor.nbytes for tensor in op.outputs):
            raise Unexpressed("TOSA has no type for its result")
        for tensor in op.operands:
            if tensor.is_variable:
                self._values.set(tensor, self._b.variable_read(self._variable(tensor)))
        found = OPERATORS[op.name](Op(op, self._values))
        results = found if isinstance(found, list) else [found]
        for tensor, value in zip(op.outputs, results, strict=True):
            self._values.set(tensor, value)
            if tensor.is_variable:
                self._b.variable_write(self._variable(tensor), value)

    def _access(self, op: Operator) -> None:
        if self._variables is None:
            raise Unexpressed("the model's variables are not expressed in TOSA")
        if op.name in ACCESSES:
            variable = self._variable(self._variables[op.operands[0]])
            if op.outputs:
                self._values.set(op.outputs[0], self._b.variable_read(variable))
            else:
                self._b.variable_write(variable, self._values[op.operands[1]])

    def _variable(self, tensor: Tensor) -> builder.Variable:
        if tensor not in self._declared:
            name = f"{tensor.name}_{len(self._declared)}"
            self._declared[tensor] = self._b.variable(name, self._values.initial(tensor))
        return self._declared[tensor]

    def _carry(self, op: Operator) -> None:
        """State that only the op itself uses, and handles, are no values in TOSA."""
        inputs, outputs = (
            [x for x in side if x.nbytes and not x.is_variable] for side in (op.operands, op.outputs)
        )
        options = op.options | {"custom": op.custom_options} if op.custom_options else op.options
        try:
            operands: list[Value] = list(map(self._values.stored, inputs))
            types = [(tensor.shape, DTYPES[tensor.type]) for tensor in outputs]
        except (TosaError, Unexpressed, KeyError) as error:
            raise TosaError(f"{op.name} cannot be read: {error.args[0]}", op.location) from None
        text = json.dumps(options, default=lambda data: data.hex())
        for tensor, value in zip(
            outputs, self._b.custom(op.name, operands, types, domain=DOMAIN, attributes=text)
        ):
            self._values.set_stored(tensor, value)


def _scaling(tensor: Tensor) -> dict[str, Any]:
    has_scale = len(tensor.scales) == 1 and tensor.scales[0] and DTYPES[tensor.type].kind in "iu"
    return {"scale": tensor.scales[0], "zero_point": tensor.zero_point} if has_scale else {"scale": None}
