"""What a rule builds with. Nothing joins the graph until the rule has returned a replacement."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from tosa_ir import ops, profiles
from tosa_ir.bindings import Location, MlirAttribute, MlirValue, Operation
from tosa_ir.builder.control import Control, Variable
from tosa_ir.builder.core import Operand, call
from tosa_ir.builder.data import DType, element_name, natural_name
from tosa_ir.builder.scope import Scope
from tosa_ir.builder.tensor import Constant, Elements, Tensor, TensorLike
from tosa_ir.errors import TosaError
from tosa_ir.graph import Graph, Node, Value, storage
from tosa_ir.ops.emit import encoded
from tosa_ir.types import Array


class Skip(NamedTuple):
    """Why a rule leaves an op alone."""

    reason: str


class Update(NamedTuple):
    """New operands, by number, and attributes for an op that stays."""

    node: Node
    operands: dict[int, Operand]
    attributes: Mapping[str, Any]


class Draft:
    """What one call of a rule has asked for."""

    def __init__(self, anchor: Node, scope: Scope) -> None:
        self.anchor, self.scope = anchor, scope
        self.location = anchor.location
        self.values: dict[MlirValue, Value] = {}  # the graph's, and once they have joined it the new ones
        self.arrays: dict[Operation, Array] = {}  # of the constants that hold placeholders
        self.updates: list[Update] = []
        self.copied: list[Node] = []

    def module_start(self) -> Node:
        """The first op of the nearest module, where variables are declared."""
        inner = self.anchor
        while holder := inner.block.parent:
            if holder.name == "builtin.module":
                return inner.block.first or inner
            inner = holder
        raise TosaError("a variable needs a pass that runs on the whole module")


class Rewriter(Control):
    """The `Builder`'s calls, which here also take the values of the graph, and a few more."""

    def __init__(self, graph: Graph) -> None:
        super().__init__(graph.context, None, None)
        self._graph = graph
        self._tensor_classes += (Value,)
        self._anchor = graph.root
        self._draft: Draft | None = None

    def skip(self, reason: str) -> Skip:
        """What a rule returns to leave the op alone. Whatever it has built is undone."""
        return Skip(reason)

    @call
    def make(self, kind: type[Node], dtype: DType, /, **fields: Any) -> Tensor:
        """An op of one result, from its operands and attributes by name. A shape operand is a list.

        An array takes the element type that TOSA has for it there.
        """
        numbered, attributes = self._sorted(kind, fields | self._typed_arrays(kind, dtype, fields))
        if missing := [name for name, number in kind.operand_names.items() if number not in numbered]:
            raise TypeError(f"{kind.op_name} needs the operand '{missing[0]}'")
        operands = [numbered[number] for number in range(len(numbered))]
        name = kind.op_name.removeprefix("tosa.")
        return self._of_tosa_types(self._emit(name, operands, self._elements(dtype), **attributes))

    @call
    def copy(self, node: Node, dtype: DType | None = None, /, **changes: Any) -> Tensor:
        """An op like this one, but for the operands and attributes named. Its shape follows from them."""
        numbered, attributes = self._sorted(type(node), changes, node)
        self._drafted.copied.append(node)
        count = len(numbered if "inputs" in changes else node.inputs)
        operands = [numbered[i] if i in numbered else self._operand(node.inputs[i]) for i in range(count)]
        held = node.op.attributes
        own = {name: found for name, found in node.attributes().items() if name in held}
        others = {
            named.name: named.attr for named in [held[i] for i in range(len(held))] if named.name not in own
        }
        result = self._tensor(node.output)._elements if dtype is None else self._elements(dtype)
        made = self._emit(node.name.removeprefix("tosa."), operands, result, **(others | own | attributes))
        is_retyped = dtype is not None or any(
            isinstance(new, Tensor) and new.dtype != old.dtype for new, old in zip(operands, node.inputs)
        )
        return self._of_tosa_types(made) if is_retyped and profiles.is_in_tosa_1_0(node) else made

    @call
    def update(self, node: Node, /, **changes: Any) -> None:
        """Give another op new constant operands or attributes, if the rule fires. Its types stay."""
        numbered, attributes = self._sorted(type(node), changes, node)
        for operand in numbered.values():
            if isinstance(operand, Tensor) and not isinstance(operand._source, Constant):
                raise TypeError("update takes only arrays and numbers as operands; use copy for others")
        encoded(node.name, attributes, self._context, node.inputs[0].mlir.type if node.inputs else None)
        self._drafted.updates.append(Update(node, numbered, attributes))

    @call
    def relabel(self, node: Node, kind: type[Node], /, **attributes: Any) -> MlirValue:
        """Another kind of op on the same operands, with the same result type, even one of unknown rank."""
        self._drafted.values.update({value.mlir: value for value in node.inputs})
        operands = [value.mlir for value in node.inputs]
        return self._verified(
            self._create(kind.op_name, [node.output.mlir.type], operands, attributes)
        ).result

    def may_grow(self, nbytes: int) -> bool:
        """Whether the constants may grow by this much, within what the pass allows for the whole model."""
        return self._graph.storage.may_grow(nbytes)

    @call
    def variable(self, name: str, initial: TensorLike) -> Variable:
        """Declares a variable in the module, if the rule fires."""
        self._module = self._drafted.module_start().op.parent
        declared = super().variable(name, initial)
        self._drafted.scope.journal.append(
            (declared.module.regions[0].blocks[0].operations[0].operation, None)
        )
        return declared

    def _typed_arrays(self, kind: type[Node], dtype: DType, fields: Mapping[str, Any]) -> dict[str, Tensor]:
        """The arrays among the operands, in the signature that suits the tensors and changes the fewest."""
        tensors, arrays = {}, {}
        for name, number in kind.operand_names.items():
            if name in fields and number not in kind.shape_operands:
                if isinstance(fields[name], self._tensor_classes):
                    tensors[number] = self._tensor(fields[name]).dtype
                else:
                    arrays[name] = number, natural_name(fields[name])
        suited = [
            found.operands
            for found in (profiles.signatures(kind.op_name) if arrays else ())
            if found.results == (element_name(dtype),)
            and all(found.operands[number] == held for number, held in tensors.items())
        ]
        if not suited:
            return {}
        best = min(suited, key=lambda types: sum(types[number] != own for number, own in arrays.values()))
        return {name: self.constant(fields[name], best[number]) for name, (number, _) in arrays.items()}

    def _of_tosa_types(self, made: Tensor) -> Tensor:
        node = Graph(made.value.owner.operation).root
        if profiles.signatures(node.name) and not profiles.is_in_tosa_1_0_once_narrowed(node):
            raise TosaError(f"TOSA 1.0 has no {profiles.spelled(node)}")
        return made

    def _sorted(
        self, kind: type[Node], fields: Mapping[str, Any], like: Node | None = None
    ) -> tuple[dict[int, Operand], dict[str, Any]]:
        """The operands by number, and the attributes. An array takes the type that `like` has there."""
        operands: dict[int, Operand] = {}
        attributes = {}
        for name, given in fields.items():
            if name == "inputs" and not kind.operand_names:
                operands.update(enumerate(self._alike(kind.op_name, given)))
            elif (number := kind.operand_names.get(name)) is not None:
                old = like.inputs[number] if like else None
                if number in kind.shape_operands:
                    operands[int(number)] = (
                        given.numbers if isinstance(given, Value) else tuple(map(int, given))
                    )
                elif old is None or isinstance(given, self._tensor_classes):
                    operands[int(number)] = self._tensor(given)
                else:
                    operands[int(number)] = self._constant(given, Elements(old.type.element_type))
            elif name in kind.attribute_names:
                attributes[name] = tuple(given) if isinstance(given, list) else given
            else:
                known = ", ".join([*kind.operand_names, *kind.attribute_names])
                raise TypeError(f"{kind.op_name} has no operand or attribute '{name}'; it has {known}")
        return operands, attributes

    def _operand(self, value: Value) -> Operand:
        return self._tensor(value) if value.maybe_type else value.numbers

    @property
    def _drafted(self) -> Draft:
        """Begun only when a rule first builds, which most calls of a rule never do."""
        if self._draft is None:
            scope = self._outermost = Scope(self._ir.InsertionPoint(self._anchor.op))
            scope.calls = 1  # The whole rule counts as one call, so that its journal is kept.
            self._draft = Draft(self._anchor, scope)
            self._scope = scope
        return self._draft

    @property
    def _here(self) -> Scope:
        return self._scope if self._draft and self._scope else self._drafted.scope

    def _location(self) -> Location:
        return self._located or self._drafted.location

    def _tensor(self, value: TensorLike, like: Tensor | None = None) -> Tensor:
        if not isinstance(value, Value):
            return super()._tensor(value, like)
        self._drafted.values[value.mlir] = value
        return self.wrap(value.mlir)

    def _constant(self, data: Any, elements: Elements) -> Tensor:
        # A weight is not copied if it is read-only, as those of the graph and their views are.
        element = elements.element
        is_frozen = isinstance(data, np.ndarray) and data.size and not data.flags.writeable
        if is_frozen and data.dtype == element.dtype and element.bits == 8 * data.itemsize:
            return Tensor(self, data.shape, elements, Constant(data, self._location()))
        return super()._constant(data, elements)

    def _const(self, tensor: Tensor, source: Constant) -> Operation:
        if storage.is_eager(source.array) or self._scope is not self._outermost:
            return super()._const(tensor, source)
        held: MlirAttribute = storage.placeholder(source.array, tensor._elements.mlir)
        result = self._type("const", tensor.shape, tensor._elements)
        op = self._create(ops.Const.op_name, [result], [], {"values": held})
        self._drafted.arrays[op] = source.array
        return op
