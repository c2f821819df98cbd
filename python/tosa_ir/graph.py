"""The IR under one op, read once into plain Python objects, and kept in step with it through edits.

Each call into the bindings costs about a microsecond and makes a wrapper, so passes work on this mirror and
touch the IR only to change it. Nothing here recurses, and no edit costs more than what it changes.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from tosa_ir import bindings
from tosa_ir.bindings import Attribute, Location, Operation, Type, ir_of
from tosa_ir.constants import read_attribute
from tosa_ir.types import Array, Shape, TensorType, make_type, tensor_type

# The ops that are constants, and the attribute in which each keeps its data.
CONSTANT_OPS = {"tosa.const": "values", "tosa.const_shape": "values", "arith.constant": "value"}


class Value:
    """An op's result, or with no `producer` a block's argument. `type` is None unless it is a tensor."""

    __slots__ = ("block", "mlir", "producer", "type", "uses")

    def __init__(
        self, mlir: bindings.Value, type: TensorType | None, producer: Node | None, block: Block
    ) -> None:
        self.mlir = mlir
        self.type = type
        self.producer = producer
        self.block = block
        self.uses: dict[tuple[Node, int], None] = {}  # an ordered set of (user, operand number)

    @property
    def shape(self) -> Shape | None:
        return self.type.shape if self.type else None

    @property
    def tensor(self) -> TensorType:
        """The type of a value that is known to be a tensor."""
        assert self.type is not None
        return self.type

    @property
    def dims(self) -> Shape:
        """The shape of a value that is known to be a ranked tensor."""
        assert self.type is not None and self.type.shape is not None
        return self.type.shape


class Node:
    """An op. `blocks` are those of all its regions, in order."""

    __slots__ = ("block", "blocks", "erased", "inputs", "name", "next", "op", "outputs", "previous")

    def __init__(self, op: Operation, name: str, block: Block) -> None:
        self.op = op
        self.name = name
        self.block = block
        self.inputs: list[Value] = []
        self.outputs: list[Value] = []
        self.blocks: Sequence[Block] = ()
        self.previous: Node | None = None
        self.next: Node | None = None
        self.erased = False

    @property
    def output(self) -> Value:
        return self.outputs[0]


class Block:
    __slots__ = ("arguments", "first", "last", "mlir", "parent")

    def __init__(self, mlir: bindings.Block, parent: Node | None) -> None:
        self.mlir = mlir
        self.parent = parent
        self.arguments: list[Value] = []
        self.first: Node | None = None
        self.last: Node | None = None

    def nodes(self) -> list[Node]:
        found, node = [], self.first
        while node:
            found.append(node)
            node = node.next
        return found

    def link(self, node: Node, before: Node | None = None) -> None:
        node.previous, node.next = before.previous if before else self.last, before
        if node.previous:
            node.previous.next = node
        else:
            self.first = node
        if before:
            before.previous = node
        else:
            self.last = node

    def unlink(self, node: Node) -> None:
        if node.previous:
            node.previous.next = node.next
        else:
            self.first = node.next
        if node.next:
            node.next.previous = node.previous
        else:
            self.last = node.previous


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


class Graph:
    """The mirror of a module or function. While it is in use, change the IR through it alone."""

    def __init__(self, root: Operation) -> None:
        self.ir = ir_of(root)
        self.context = root.context
        self._described: dict[Type, TensorType | None] = {}
        self._shaped: dict[tuple[Type, Shape | None], TensorType] = {}
        self._integers: dict[Attribute, tuple[int, ...]] = {}
        self.root = self._read(root.operation)

    def _read(self, root: Operation) -> Node:
        values: dict[bindings.Value, Value] = {}
        outside = Block(None, None)
        # The walk names no blocks, so each block is listed here once for every op that it still owes.
        owed = [outside]
        describe, advance = self.describe, self.ir.WalkResult.ADVANCE

        def visit(op: Operation) -> object:
            block = owed.pop()
            node = Node(op, op.name, block)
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
                node.blocks = [Block(inner, node) for region in op.regions for inner in region.blocks]
                for inner in reversed(node.blocks):
                    inner.arguments = [define(argument, None, inner) for argument in inner.mlir.arguments]
                    owed.extend([inner] * len(inner.mlir.operations))
            return advance

        def define(mlir: bindings.Value, producer: Node | None, block: Block) -> Value:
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

    def describe(self, mlir_type: Type) -> TensorType | None:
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
            encoding = like.mlir.encoding if like.encoded else None
            described = self.describe(make_type(shape, like.mlir.element_type, encoding))
            assert described is not None
            self._shaped[key] = described
        return self._shaped[key]

    def integers(self, node: Node, name: str) -> tuple[int, ...]:
        """An attribute that is a list of integers, such as `perms`."""
        attribute = node.op.attributes[name]
        found = self._integers.get(attribute)
        if found is None:
            # The bindings read an `index` as unsigned, which would turn a size of -1 into 2**64 - 1.
            numbers = [attribute[i] for i in range(len(attribute))]
            found = self._integers[attribute] = tuple([n - 2**64 if n >= 2**63 else n for n in numbers])
        return found

    def shape_operand(self, value: Value) -> tuple[int, ...] | None:
        """The numbers in a `!tosa.shape` value, if it is a `tosa.const_shape`."""
        node = value.producer
        if node is None or node.name != "tosa.const_shape":
            return None
        return self.integers(node, "values")

    def constant_attribute(self, value: Value) -> Attribute | None:
        """The attribute that holds a constant tensor; None for any other value."""
        node = value.producer
        if node is None or node.name not in CONSTANT_OPS or value.type is None:
            return None
        return node.op.attributes[CONSTANT_OPS[node.name]]

    def constant(self, value: Value) -> Array | None:
        """The data of a constant tensor; None for any other value, and for a constant without data."""
        attribute = self.constant_attribute(value)
        return None if attribute is None else read_attribute(attribute, value.tensor.element)

    def create(
        self,
        name: str,
        inputs: Sequence[Value],
        result: Type,
        attributes: Mapping[str, Attribute] | None,
        before: Node,
        location: Location = None,
    ) -> Value:
        """Insert an op with one result and no regions. Its location defaults to that of `before`."""
        op = self.ir.Operation.create(
            name,
            [result],
            [value.mlir for value in inputs],
            attributes,
            loc=before.op.location if location is None else location,
            ip=self.ir.InsertionPoint(before.op),
        )
        return self.adopt(op, inputs, before)

    def adopt(self, op: Operation, inputs: Sequence[Value], before: Node) -> Value:
        """Mirror an op with one result that the caller has inserted. Its regions are not mirrored."""
        op = op.operation
        node = Node(op, op.name, before.block)
        before.block.link(node, before)
        node.inputs = list(inputs)
        for number, value in enumerate(inputs):
            value.uses[node, number] = None
        result = op.result
        node.outputs = [Value(result, self.describe(result.type), node, node.block)]
        return node.outputs[0]

    def set_input(self, node: Node, number: int, value: Value) -> None:
        old = node.inputs[number]
        if old is not value:
            del old.uses[node, number]
            value.uses[node, number] = None
            node.inputs[number] = value
            node.op.operands[number] = value.mlir

    def set_type(self, value: Value, type: TensorType) -> None:
        if value.type is not type:
            value.type = type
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
        """Erase an op that has no regions and whose results are unused."""
        # MLIR aborts the process on a value that dies with uses.
        assert not node.blocks and not any(value.uses for value in node.outputs)
        for number, value in enumerate(node.inputs):
            del value.uses[node, number]
        node.block.unlink(node)
        node.erased = True
        node.op.erase()
