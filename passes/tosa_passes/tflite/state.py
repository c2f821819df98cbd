"""Vela miscompiles TOSA's variables. So a part takes its state as an input, and gives it back as an output.

All the variables of one type are packed into one tensor, so that the CPU has to move only that.
"""

from __future__ import annotations

import dataclasses
import itertools
import math
from typing import NamedTuple

import numpy as np

from tosa_ir import Builder, builder, ops
from tosa_ir.errors import TosaError
from tosa_ir.graph import Graph, Node
from tosa_ir.graph.functions import name_of, set_function_type
from tosa_ir.interpreter import Interpreter
from tosa_ir.ops.emit import emit
from tosa_ir.tflite.model import Model, Operator, Subgraph, Tensor
from tosa_ir.types import Array, make_type
from tosa_passes.tflite.parts import Divided, OnCpu, Part, copy

_TO_NPU, _FROM_NPU = "it brings the state to the NPU", "it keeps the NPU's state for the next call"


def pass_state(divided: Divided) -> None:
    for part in divided.parts:
        for initial in _packed(part):
            name = f"state_{initial.dtype}"
            before, after = (
                Tensor(f"{name}_{side}", initial.dtype.name.upper(), initial.shape, [1], [0])
                for side in ("in", "out")
            )
            divided.state_bytes += initial.nbytes
            part.inputs.append(before)
            part.outputs.append(after)
            first, last = _keeping(divided.model, name, initial, before, after)
            place = divided.steps.index(part)
            divided.steps[place : place + 1] = [*first, part, last]


def _keeping(
    model: Model, name: str, initial: Array, before: Tensor, after: Tensor
) -> tuple[list[OnCpu], OnCpu]:
    """The operators before the part, and the one after it. They keep the state outside the arena."""
    filler = int(initial.flat[0]) * (before.type == "INT8")
    if np.all(
        initial == filler
    ):  # TFLite Micro starts a variable tensor of int8 at its zero point, others at 0.
        before.zero_points = after.zero_points = [filler]
        kept = dataclasses.replace(before, name=name, is_variable=True)
        return [copy(kept, before, _TO_NPU, model.name)], copy(after, kept, _FROM_NPU, model.name)

    def handle() -> Operator:
        options = {"shared_name": name.encode()}
        return Operator("VAR_HANDLE", [], [Tensor(name, "RESOURCE", ())], options, "VarHandleOptions")

    own, early = handle(), handle()
    start = dataclasses.replace(before, name=f"{name}_first", data=initial.tobytes())
    call = Operator("CALL_ONCE", [], [], {"init_subgraph_index": len(model.subgraphs)}, "CallOnceOptions")
    model.subgraphs.append(
        Subgraph([], [], [early, Operator("ASSIGN_VARIABLE", [*early.outputs, start], [])], name)
    )
    *first, last = (
        dataclasses.replace(op, location=model.name)
        for op in (
            call,
            own,
            Operator("READ_VARIABLE", [*own.outputs], [before]),
            Operator("ASSIGN_VARIABLE", [*own.outputs, after], []),
        )
    )
    return [OnCpu(op, _TO_NPU) for op in first], OnCpu(last, _FROM_NPU)


def _packed(part: Part) -> list[Array]:
    """Give the function an argument and a result for each type of state, and return their first values."""
    by_type: dict[str, dict[Node, Array]] = {}
    interpreter = Interpreter(part.module)
    for variable, initial in interpreter.variables().items():
        dtype, shape = ops.Variable.type.read(variable.op), ops.Variable.var_shape.read(variable.op)
        if dtype not in ("i8", "i16", "i32") or min(shape, default=1) < 1:
            raise TosaError(f"an Ethos-U cannot keep the variable '{name_of(variable)}'", variable.location)
        zeros = np.zeros(shape, f"int{dtype[1:]}")
        by_type.setdefault(dtype, {})[variable] = zeros if initial is None else np.array(initial)
    packed = []
    for dtype, variables in by_type.items():
        rows = _Rows.like(max(variables.values(), key=lambda array: array.size).shape)
        padded = [np.pad(x.ravel(), (0, -x.size % rows.size), "edge") for x in variables.values()]
        packed.append(np.concatenate(padded).reshape(rows.shape(-1)))
        shapes = {name_of(node): array.shape for node, array in variables.items()}
        _pack(Graph(part.module.operation), shapes, rows, dtype)
        for variable in variables:
            variable.op.erase()
    return packed


class _Rows(NamedTuple):
    """The packed tensor is the largest variable with more rows, so that those like it need no reshape."""

    axis: int
    row: tuple[int, ...]

    @staticmethod
    def like(shape: tuple[int, ...]) -> _Rows:
        axis = next((axis for axis, size in enumerate(shape) if size > 1), 0)
        return _Rows(axis, shape[axis + 1 :])

    @property
    def size(self) -> int:
        return math.prod(self.row)

    def shape(self, count: int) -> tuple[int, ...]:
        return (1,) * self.axis + (count, *self.row)

    def count_for(self, shape: tuple[int, ...]) -> int:
        return -(-math.prod(shape) // self.size)

    def taken(self, b: Builder, packed: builder.Tensor, first: int, shape: tuple[int, ...]) -> builder.Tensor:
        starts = [first * (axis == self.axis) for axis in range(packed.ndim)]
        x = b.slice(packed, starts, self.shape(self.count_for(shape)))
        if math.prod(shape) % self.size:
            x = b.slice(b.reshape(x, -1), [0], [math.prod(shape)])
        return x if x.shape == shape else b.reshape(x, shape)

    def filled(self, b: Builder, x: builder.Tensor, shape: tuple[int, ...]) -> builder.Tensor:
        if rest := -math.prod(shape) % self.size:
            x = b.pad(b.reshape(x, -1), [0, rest])
        wanted = self.shape(self.count_for(shape))
        return x if x.shape == wanted else b.reshape(x, wanted)


def _pack(graph: Graph, shapes: dict[str, tuple[int, ...]], rows: _Rows, dtype: str) -> None:
    function = next(graph.functions())
    (*body, end), block = function.blocks[0].nodes(), function.op.regions[0].blocks[0]
    uses = [
        x
        for x in graph.nodes()
        if isinstance(x, ops.VariableRead | ops.VariableWrite) and x.variable in shapes
    ]
    if nested := [node for node in uses if node.block is not end.block]:
        raise TosaError(
            "a variable that a branch or a loop uses cannot be passed to the NPU", nested[0].location
        )
    *starts, count = itertools.accumulate(map(rows.count_for, shapes.values()), initial=0)
    type = make_type(rows.shape(count), graph.ir.Type.parse(dtype, graph.context))
    argument, b = block.add_argument(type, function.location), Builder(before=body[0].op)
    with b.at("state"):
        now = {
            name: rows.taken(b, b.wrap(argument), start, shapes[name]).value
            for name, start in zip(shapes, starts)
        }
    for node in uses:
        if isinstance(node, ops.VariableRead):
            node.output.mlir.replace_all_uses_with(now[node.variable])
        else:
            now[node.variable] = node.op.operands[0]
        node.op.erase()
    b = Builder(before=end.op)
    with b.at("state"):
        after = b.concat([rows.filled(b, b.wrap(now[name]), shapes[name]) for name in shapes], rows.axis)
    results = [*end.op.operands, after.value]
    emit(ops.Return.op_name, [], results, None, end.location, graph.ir.InsertionPoint(end.op))
    end.op.erase()
    set_function_type(
        function.op, [value.type for value in block.arguments], [value.type for value in results]
    )
    for side in "arg_attrs", "res_attrs":
        if side in function.op.attributes:
            del function.op.attributes[side]
