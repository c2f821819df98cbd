"""--tosa-reduce-transposes: cancel transposes across elementwise ops.

An *island* is a connected set of elementwise ops, with the broadcast reshapes that feed them. A transpose is
hoisted through the island that it reads only if

1. every use that leaves the island is a transpose with the same permutation, so no work is duplicated;
2. every operand that enters it is the inverse transpose, or a constant that can be permuted;
3. each value then has exactly the type of the transpose that it replaces.

Every op joins one island and is looked at once, so the time is linear.
"""

from __future__ import annotations

from dataclasses import dataclass

from tosa_ir import edit, permutation
from tosa_ir.bindings import Operation
from tosa_ir.graph import Graph, Node, Value
from tosa_ir.ops import ELEMENTWISE
from tosa_ir.permutation import Permutation
from tosa_ir.types import TensorType
from tosa_passes.base import Pass


@dataclass(frozen=True)
class ReduceTransposes(Pass):
    """Cancel transposes across elementwise ops, where no work is duplicated."""

    name = "tosa-reduce-transposes"

    def run(self, op: Operation) -> None:
        graph = Graph(op)
        nodes = graph.nodes()
        edit.erase_unused(graph, nodes)
        hoister = _Hoister(graph)
        for node in nodes:
            if node.name == "tosa.transpose" and not node.erased:
                hoister.hoist(node)


class _Hoister:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.seen: set[Node] = set()
        self.permuted_constants: dict[tuple[Value, Permutation], Value] = {}

    def hoist(self, transpose: Node) -> None:
        perms, source = self.graph.integers(transpose, "perms"), transpose.inputs[0]
        if source.producer is not None and _joins_island(source.producer):
            if source.producer not in self.seen:
                self._hoist_through(self._island(source.producer), perms)
        elif self._ends_path(source, perms) and self._type_of_end(source, perms) is transpose.output.type:
            self.graph.replace(transpose.output, self._permuted_end(source, perms))
            edit.erase_unused(self.graph, [transpose])

    def _island(self, start: Node) -> dict[Node, None]:
        """The ops connected to `start`, but for those of earlier islands, which then fail rules 1 and 2."""
        island, pending = {start: None}, [start]
        self.seen.add(start)
        while pending:
            node = pending.pop()
            users = [user for user, _ in node.output.uses if user.name in ELEMENTWISE]
            for neighbour in [*users, *[value.producer for value in _permuted_inputs(node)]]:
                if neighbour is not None and neighbour not in self.seen and _joins_island(neighbour):
                    self.seen.add(neighbour)
                    island[neighbour] = None
                    pending.append(neighbour)
        return island

    def _hoist_through(self, island: dict[Node, None], perms: Permutation) -> None:
        graph, exits, entries = self.graph, [], []
        for node in island:
            if not self._can_permute(node, perms):
                return
            for user, number in node.output.uses:
                if user in island and number < len(_permuted_inputs(user)):
                    continue
                if user.name != "tosa.transpose" or graph.integers(user, "perms") != perms:
                    return
                if user.output.type is not self._permuted_type(node.output, perms):
                    return
                exits.append(user)
            for number, value in enumerate(_permuted_inputs(node)):
                if value.producer not in island:
                    # A transpose that leaves the island and enters it again cannot serve as both.
                    loops = value.producer is not None and any(
                        source.producer in island for source in value.producer.inputs
                    )
                    if loops or not self._ends_path(value, perms):
                        return
                    entries.append((node, number))

        for node, number in entries:
            edit.replace_input(graph, node, number, self._permuted_end(node.inputs[number], perms))
        for node in island:
            if node.name == "tosa.reshape":
                sizes = permutation.apply(perms, graph.shape_operand(node.inputs[1]) or ())
                edit.replace_input(graph, node, 1, edit.const_shape(graph, sizes, node))
                edit.permute_type(graph, node.output, perms)
            else:
                edit.permute(graph, node, perms)
        for transpose in exits:
            graph.replace(transpose.output, transpose.inputs[0])
            graph.erase(transpose)

    def _can_permute(self, node: Node, perms: Permutation) -> bool:
        if not edit.is_movable(node.output) or len(node.output.dims) != len(perms):
            return False
        if node.name == "tosa.reshape":
            sizes = self.graph.shape_operand(node.inputs[1])
            return sizes is not None and permutation.keeps_element_order(perms, sizes)
        keeps_last = perms[-1:] == (len(perms) - 1,)
        return edit.can_permute(self.graph, node) and (keeps_last or not edit.needs_channel_last(node))

    def _ends_path(self, value: Value, perms: Permutation) -> bool:
        """Whether the value can be had permuted for nothing."""
        producer = value.producer
        if producer is None or not edit.is_movable(value):
            return False
        if producer.name == "tosa.transpose":
            undone = permutation.invert(self.graph.integers(producer, "perms")) == perms
            return undone and edit.is_movable(producer.inputs[0])
        return (value, perms) in self.permuted_constants or edit.can_rearrange(self.graph, value)

    def _type_of_end(self, value: Value, perms: Permutation) -> object:
        if value.producer is not None and value.producer.name == "tosa.transpose":
            return value.producer.inputs[0].type
        return self._permuted_type(value, perms)

    def _permuted_end(self, value: Value, perms: Permutation) -> Value:
        producer = value.producer
        assert producer is not None
        if producer.name == "tosa.transpose":
            return producer.inputs[0]
        shape = permutation.apply(perms, value.tensor.static_shape or ())
        if shape == value.dims and permutation.keeps_element_order(perms, shape):
            return value
        known = self.permuted_constants.get((value, perms))
        if known is None or known.producer is None or known.producer.erased:
            known = edit.rearranged(self.graph, value, shape, lambda array: array.transpose(perms), producer)
            self.permuted_constants[value, perms] = known
        return known

    def _permuted_type(self, value: Value, perms: Permutation) -> TensorType:
        return self.graph.with_shape(value.tensor, permutation.apply(perms, value.dims))


def _joins_island(node: Node) -> bool:
    return node.name in ELEMENTWISE or node.name == "tosa.reshape"


def _permuted_inputs(node: Node) -> list[Value]:
    return [] if node.name == "tosa.reshape" else edit.data_inputs(node)
