"""One version of a module and of its functions, with what can be told about them before they run."""

from __future__ import annotations

import contextlib
from collections.abc import Collection, Iterable

from tosa_ir import ops
from tosa_ir.analysis.constants import maybe_constant
from tosa_ir.bindings import Operation
from tosa_ir.graph import Node, Value, walk
from tosa_ir.graph.functions import name_of
from tosa_ir.interpreter import CannotRunError, Interpreter, has_kernel
from tosa_ir.meanings import Meaning
from tosa_ir.types import Array, Element
from tosa_passes.checking.numerics.pairing.signature import Signature

# Random inputs can make a loop endless.
MAX_ENTRIES = 20_000
_LOWERED_RESHAPES = ("tensor.collapse_shape", "tensor.expand_shape", "tensor.reshape")


def path_of(symbol: Node) -> str:
    """A function's or variable's name, after those of the nested modules around it."""
    names, parent = [name_of(symbol)], symbol.block.parent
    while parent and parent.block.parent:
        siblings = [node for node in parent.block.nodes() if node.name == parent.name]
        names.append(name_of(parent) if "sym_name" in parent.op.attributes else str(siblings.index(parent)))
        parent = parent.block.parent
    return "::".join(reversed(names))


def is_plain(node: Node) -> bool:
    """Whether a kernel computes its results from its operands, and it does nothing else."""
    return has_kernel(node) and not node.blocks


def is_view(node: Node) -> bool:
    return isinstance(node, ops.View | ops.Identity | ops.TensorCast) or node.name in _LOWERED_RESHAPES


def read_by(node: Node) -> list[Value]:
    """Its operands, and those of the ops in its regions."""
    return [value for inner in walk(node) for value in inner.inputs] if node.blocks else node.inputs


def attributes_of(node: Node) -> tuple[object, ...]:
    """What, besides its operands and types, says what an op computes."""
    if node.op_name:
        return node.name, *node.attributes().values()
    attributes = node.op.attributes
    return node.name, *(f"{attributes[i].name} = {attributes[i].attr}" for i in range(len(attributes)))


class Version:
    def __init__(self, op: Operation, meanings: list[Meaning]) -> None:
        self.meanings, self.interpreter = (
            meanings,
            Interpreter(op, max_entries=MAX_ENTRIES, meanings=meanings),
        )
        self.functions = {path_of(function): function for function in self.interpreter.graph.functions()}
        self.variables = {path_of(node): node for node in self.interpreter.variables()}
        writes = [node for node in self.interpreter.graph.nodes() if isinstance(node, ops.VariableWrite)]
        self.written = {path_of(variable) for node in writes if (variable := self.symbol(node))}

    def symbol(self, user: ops.Call | ops.VariableRead | ops.VariableWrite) -> Node | None:
        with contextlib.suppress(CannotRunError):
            return self.interpreter.symbol(user)
        return None


class Program:
    """A function, and all that it calls.

    `nodes` are all their ops, `body` its own outermost ones, and `fixed` those that need only constants.
    """

    def __init__(self, version: Version, path: str) -> None:
        self.version, self.interpreter, self.function = version, version.interpreter, version.functions[path]
        self.signature = Signature.of(self.function)
        self.arguments, self.body = self.function.blocks[0].arguments, self.function.blocks[0].nodes()
        self.nodes, self.functions, self.fixed = list[Node](), [self.function], set[Node]()
        for function in self.functions:
            for node in walk(function)[1:]:
                self.nodes.append(node)
                callee = version.symbol(node) if isinstance(node, ops.Call) else None
                if callee and callee.blocks and callee not in self.functions:
                    self.functions.append(callee)
        for node in self.nodes:
            if is_plain(node) and all(value.producer in self.fixed for value in node.inputs):
                self.fixed.add(node)
        values = [*self.arguments, *(value for node in self.nodes for value in node.outputs)]
        self.elements: set[Element] = {value.maybe_type.element for value in values if value.maybe_type}

    def is_fixed(self, value: Value) -> bool:
        return value.producer in self.fixed

    def constant(self, value: Value) -> Array | None:
        """What a value holds, if it depends on constants alone."""
        return maybe_constant(value) if self.is_fixed(value) else None

    def is_link(self, node: Node, value: Value) -> bool:
        """Whether it is an elementwise op or a view that reads only constants and this value of its block."""
        others = (read for read in node.inputs if read is not value)
        is_plain_step = isinstance(node, ops.Elementwise) or is_view(node)
        return is_plain_step and node.block is value.block and all(map(self.is_fixed, others))

    def writes(self) -> dict[str, Value]:
        """The last value that it writes to each variable."""
        nodes = [node for node in self.nodes if isinstance(node, ops.VariableWrite)]
        return {path_of(variable): node.input for node in nodes if (variable := self.version.symbol(node))}

    def needed_for(self, wanted: Iterable[Node], given: Collection[Node]) -> set[Node]:
        """The ops of the body that must run for these, if the results of others are given."""
        needed = set(wanted)
        for node in reversed(self.body):
            if node in needed:
                producers = (value.producer for value in read_by(node))
                needed.update(producer for producer in producers if producer and producer not in given)
        return needed
