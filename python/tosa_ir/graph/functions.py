"""Functions: their names, their types, and who calls them."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from typing import Any

from tosa_ir import ops
from tosa_ir.bindings import MlirAttribute, MlirType, Operation, attribute_of, each_op, ir_of
from tosa_ir.graph.mirror import Graph
from tosa_ir.ops import Node

_REMEMBERED: ContextVar[dict[Operation, frozenset[str]]] = ContextVar("named symbols")


def name_of(symbol: Node) -> str:
    """The name of a function of any dialect, or of a variable."""
    return ops.Function.sym_name.read(symbol.op)


def visibility_of(symbol: Node) -> str:
    return ops.Function.sym_visibility.read(symbol.op)


def enclosing_name(node: Node | None) -> str:
    """The name of the function that an op is or lies in, or nothing."""
    while node is not None and "function_type" not in node.op.attributes:
        node = node.block.parent
    return name_of(node) if node and "sym_name" in node.op.attributes else ""


def function_type(function: Operation) -> tuple[list[MlirType], list[MlirType]]:
    """The types of the arguments, and of the results."""
    attribute = attribute_of(function, "function_type")
    return list(attribute.value.inputs), list(attribute.value.results)


def function_type_attribute(
    like: Any, inputs: Sequence[MlirType], results: Sequence[MlirType]
) -> MlirAttribute:
    """The attribute `function_type`, in the context of `like`."""
    ir, context = ir_of(like), like.context
    return ir.TypeAttr.get(ir.FunctionType.get(list(inputs), list(results), context), context)


def set_function_type(function: Operation, inputs: Sequence[MlirType], results: Sequence[MlirType]) -> None:
    function.attributes["function_type"] = function_type_attribute(function, inputs, results)


def returns_of(function: Node) -> list[Node]:
    return [block.last for block in function.blocks if isinstance(block.last, ops.Return)]


def update_function_type(function: Node) -> None:
    """Make a function's type that of its arguments and of what it returns."""
    returns = returns_of(function)
    results = [value.mlir.type for value in returns[0].inputs] if returns else function_type(function.op)[1]
    set_function_type(function.op, [value.mlir.type for value in function.blocks[0].arguments], results)


def named_symbols(op: Operation) -> frozenset[str]:
    """The symbols that anything in the outermost module around `op` refers to."""
    while op.attached and op.parent is not None:  # a clone raises if asked for its parent
        op = op.parent
    remembered = _REMEMBERED.get({})
    if op not in remembered:
        remembered[op] = symbols_named_in(op)
    return remembered[op]


@contextlib.contextmanager
def remembering_symbols() -> Iterator[None]:
    """In this block `named_symbols` walks a module once, however many of its functions a pass runs on."""
    token = _REMEMBERED.set({})
    try:
        yield
    finally:
        _REMEMBERED.reset(token)


def symbols_named_in(op: Operation) -> frozenset[str]:
    ir, named = ir_of(op), set()

    def note_symbols(inner: Operation) -> None:
        if not inner.name.startswith("tosa."):
            for i in range(len(inner.attributes)):
                if isinstance(attribute := inner.attributes[i].attr, ir.FlatSymbolRefAttr | ir.SymbolRefAttr):
                    named.update(ir.SymbolRefAttr(attribute).value)

    each_op(op, note_symbols)
    return frozenset(named)


def uncalled_functions(graph: Graph, named: frozenset[str]) -> list[Node]:
    """The one-block functions that are not `named`, whose signatures can change with no caller to mend."""
    return [
        node
        for node in graph.functions()
        if isinstance(node, ops.Function)
        and len(node.blocks) == len(returns_of(node)) == 1
        and node.sym_name not in named
    ]
