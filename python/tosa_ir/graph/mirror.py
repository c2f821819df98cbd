"""The IR under one op, read once into plain Python objects, and kept in step with it through edits.

Each call into the bindings costs about a microsecond and makes a wrapper, so passes work on this mirror and
touch the IR only to change it. Nothing here recurses, and no edit costs more than what it changes.
"""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from tosa_ir.bindings import Location, MlirType, MlirValue, Operation, ir_of
from tosa_ir.graph.storage import Storage
from tosa_ir.ops import CondIf, Constant, WhileLoop
from tosa_ir.ops.emit import SPECS, emit, encoded
from tosa_ir.ops.nodes import Block, Node, Value
from tosa_ir.types import Shape, TensorType, make_type, tensor_type


def walk(root: Node) -> list[Node]:
    """`root` and all the nodes inside it, each before those in its regions."""
    found = [root]
    pending = [block.first for block in reversed(root.blocks)]
    while pending:
        node = pending.pop()
        while node:
            found.append(node)
            if node.blocks:
                pending += [node.next, *[block.first for block in reversed(node.blocks)]]
                break
            node = node.next
    return found


def _stored_bytes(root: Node) -> int:
    constants = [node for node in walk(root) if isinstance(node, Constant) and node.output.maybe_type]
    return sum(node.output.type.nbytes() for node in constants if not node.is_splat)


@contextlib.contextmanager
def editing(root: Operation) -> Iterator[Graph]:
    """A graph whose new constants are stored when the block ends, however it ends."""
    graph = Graph(root)
    try:
        yield graph
    finally:
        graph.store_constants()


class Graph:
    """The mirror of a module or function. While it is in use, change the IR through it alone."""

    def __init__(self, root: Operation) -> None:
        self.ir = ir_of(root)
        self.context = root.context
        self._described: dict[MlirType, TensorType | None] = {}
        self._shaped: dict[tuple[MlirType, Shape | None], TensorType] = {}
        self.root = self._read(root.operation)
        self.storage = Storage(functools.partial(_stored_bytes, self.root))
        self.edits = 0  # a count, by which to tell whether anything has changed

    def _read(self, root: Operation) -> Node:
        values: dict[MlirValue, Value] = {}
        outside = Block(None)
        # The walk does not say which block an op is in. So this lists the block of each op still to come.
        upcoming = [outside]
        describe, advance = self.describe, self.ir.WalkResult.ADVANCE

        def visit(op: Operation) -> Any:
            block, name = upcoming.pop(), op.name
            node = SPECS.get(name, Node)(op, name, block)
            block.link(node)
            for number, operand in enumerate(op.operands):
                value = values.get(operand)
                if value is None:  # defined outside the root, or in a block that is printed later
                    value = values[operand] = Value(operand, describe(operand.type), None, outside)
                value.uses[node, number] = None
                node.inputs.append(value)
            for result in op.results:
                node.outputs.append(define(result, node, block))
            if len(op.regions):
                blocks = [inner for region in op.regions for inner in region.blocks]
                node.blocks = [Block(node) for _ in blocks]
                for mlir, inner in zip(reversed(blocks), reversed(node.blocks)):
                    inner.arguments = [define(argument, None, inner) for argument in mlir.arguments]
                    upcoming.extend([inner] * len(mlir.operations))
            return advance

        def define(mlir: MlirValue, producer: Node | None, block: Block) -> Value:
            value = Value(mlir, describe(mlir.type), producer, block)
            known = values.setdefault(mlir, value)
            known.producer, known.block = producer, block
            return known

        root.walk(visit, self.ir.WalkOrder.PRE_ORDER)
        assert outside.first is not None
        return outside.first

    def nodes(self) -> list[Node]:
        """Every node as of now, in the order in which the IR prints."""
        return walk(self.root)

    def functions(self) -> Iterator[Node]:
        """The functions that have a body, those of nested modules included."""
        pending = [self.root]
        while pending:
            node = pending.pop()
            if node.name == "builtin.module":
                pending += reversed(node.blocks[0].nodes())
            elif node.blocks and "function_type" in node.op.attributes:
                yield node

    def describe(self, mlir_type: MlirType) -> TensorType | None:
        """The description of a type. Equal types share one object, so `is` compares them."""
        try:
            return self._described[mlir_type]
        except KeyError:
            return self._described.setdefault(mlir_type, tensor_type(mlir_type))

    def with_shape(self, like: TensorType, shape: Shape | None) -> TensorType:
        """The type with the elements of `like`, in another shape."""
        if shape == like.shape:
            return like
        key = like.mlir, shape
        if key not in self._shaped:
            encoding = self.ir.RankedTensorType(like.mlir).encoding if like.encoded else None
            described = self.describe(make_type(shape, like.element_type, encoding))
            assert described is not None
            self._shaped[key] = described
        return self._shaped[key]

    def create(
        self,
        name: str,
        inputs: Sequence[Value],
        result: MlirType,
        attributes: Mapping[str, Any] | None,
        before: Node,
        location: Location | None = None,
    ) -> Value:
        """Insert an op with one result and no regions. Its location defaults to that of `before`."""
        operands, place = [value.mlir for value in inputs], self.ir.InsertionPoint(before.op)
        op = emit(name, [result], operands, attributes, location or before.location, place)
        return self.adopt(op, inputs, before).output

    def adopt(self, op: Operation, inputs: Sequence[Value], before: Node) -> Node:
        """Mirror an op that the caller has inserted. Its regions must read nothing from outside."""
        name = op.name
        node = SPECS.get(name, Node)(op, name, before.block)
        before.block.link(node, before)
        node.inputs = list(inputs)
        for number, value in enumerate(inputs):
            value.uses[node, number] = None
        results = op.results
        # By index: the bindings end a loop over their lists with an exception, which is slow.
        for result in [results[i] for i in range(len(results))]:
            node.outputs.append(Value(result, self.describe(result.type), node, node.block))
        if isinstance(node, CondIf | WhileLoop):
            node.blocks = self._read(op).blocks
            for block in node.blocks:
                block.parent = node
        return node

    def store_constants(self) -> None:
        """Write the pending constants into the IR."""
        self.storage.store()

    def set_attributes(self, node: Node, **attributes: Any) -> None:
        operand = node.inputs[0].mlir.type if node.inputs else None
        for name, attribute in encoded(node.name, attributes, self.context, operand).items():
            node.op.attributes[name] = attribute
        for name in attributes:
            self.edits += 1
            node.__dict__.pop(name, None)

    def set_input(self, node: Node, number: int, value: Value) -> None:
        old = node.inputs[number]
        if old is not value:
            self.edits += 1
            del old.uses[node, number]
            value.uses[node, number] = None
            node.inputs[number] = value
            node.op.operands[number] = value.mlir

    def set_type(self, value: Value, type: TensorType) -> None:
        if value.maybe_type is not type:
            self.edits += 1
            value.maybe_type = type
            value.mlir.set_type(type.mlir)

    def replace(self, old: Value, new: Value) -> None:
        """Make every user of `old` read `new`."""
        if old is not new:
            for node, number in old.uses:
                node.inputs[number] = new
            new.uses.update(old.uses)
            old.uses = {}
            old.mlir.replace_all_uses_with(new.mlir)

    def erase(self, node: Node) -> None:
        """Erase an op whose results are unused, with all that its regions hold."""
        # MLIR aborts the process on a value that dies with uses.
        assert not any(value.uses for value in node.outputs)
        for gone in walk(node) if node.blocks else (node,):
            for number, value in enumerate(gone.inputs):
                del value.uses[gone, number]
            gone.erased = True
        self.edits += 1
        node.block.unlink(node)
        node.op.erase()
