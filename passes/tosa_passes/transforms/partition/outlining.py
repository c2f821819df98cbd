"""Some ops of a block, copied with their constants into a function of their own."""

from __future__ import annotations

from collections.abc import Container, Sequence
from typing import NamedTuple

from tosa_ir import ops
from tosa_ir.bindings import MlirValue, Module, Operation, ir_of
from tosa_ir.graph import Node, Value
from tosa_ir.graph.functions import set_function_type
from tosa_ir.ops.emit import emit


class Outline(NamedTuple):
    nodes: list[Node]  # with the constants that they need, in an order that can run
    inputs: list[Value]
    outputs: list[Value]

    @property
    def transfer(self) -> int:
        return sum(value.type.nbytes() for value in self.inputs + self.outputs if value.maybe_type)

    def function(self, name: str) -> Operation:
        """A copy of the ops, in a function that is in no module yet."""
        location = self.nodes[-1].location
        ir, types = ir_of(location), [value.mlir.type for value in self.inputs]
        function = emit("func.func", [], [], {"sym_name": name}, location, False, regions=1)
        set_function_type(function, types, [value.mlir.type for value in self.outputs])
        block = ir.Block.create_at_start(function.regions[0], types, [location] * len(types))
        copies: dict[Value, MlirValue] = dict(zip(self.inputs, block.arguments))
        end = ir.InsertionPoint(block)
        for node in self.nodes:
            copy = node.op.clone(ip=end).operation
            for number, value in enumerate(node.inputs):
                copy.operands[number] = copies[value]
            copies.update(zip(node.outputs, copy.results))
        emit(ops.Return.op_name, [], [copies[value] for value in self.outputs], None, location, end)
        return function

    def module(self) -> Module:
        """A copy of the ops, as the function `main` of a new module."""
        module = ir_of(self.nodes[-1].op).Module.create(self.nodes[-1].location)
        module.body.append(self.function("main"))
        return module


def outline_of(group: Sequence[Node], fixed: Container[Node]) -> Outline:
    """`fixed` holds the constants, and the ops on constants alone, which go wherever they are needed."""
    nodes: dict[Node, None] = {}
    inputs: dict[Value, None] = {}
    pending = list(reversed(group))
    while pending:
        node = pending[-1]
        sources = [value.producer for value in node.inputs if value.producer and value.producer in fixed]
        if missing := [source for source in sources if source not in nodes]:
            pending += missing
            continue
        nodes[pending.pop()] = None
        inputs |= {value: None for value in node.inputs if value.producer not in nodes}
    made = [value for node in group for value in node.outputs]
    outputs = [value for value in made if any(user not in nodes for user in value.users)]
    return Outline(list(nodes), list(inputs), outputs)
