"""Which transposes a graph has, and what forces each."""

from __future__ import annotations

from collections.abc import Sequence

from tosa_ir import ops
from tosa_ir.analysis.constants import fixed_values
from tosa_ir.errors import position_of
from tosa_ir.graph import Graph, Node, Value, edit
from tosa_ir.graph.functions import enclosing_name, name_of
from tosa_ir.graph.io_perms import recorded_permutations
from tosa_passes.transforms.layout.report import Cause, Permuted, Transpose
from tosa_passes.transforms.layout.weighing import Scales

# These write nothing when the model runs.
_FREE = (ops.Constant, ops.Reshape, ops.ShapeOp, ops.TensorCast)


class Census:
    """The transposes and other ops in a graph as it is now."""

    def __init__(self, graph: Graph) -> None:
        self.graph, self.nodes = graph, graph.nodes()
        self.constants = fixed_values(self.nodes)
        self.running: list[ops.Transpose] = []
        self.of_constants: list[Node] = []
        self._scales = Scales(self.nodes)
        self.ops = self.written = 0
        for node in self.nodes:
            if node.outputs and not node.blocks and not isinstance(node, _FREE):
                self.ops += 1
                for value in node.outputs:
                    self.written += self._scales.nbytes(value)
            if isinstance(node, ops.Transpose):
                (self.of_constants if node.output in self.constants else self.running).append(node)
        self.bytes = sum(map(self._bytes_moved, self.running))

    def explain(self) -> tuple[Transpose, ...]:
        if not self.running:
            return ()
        made_by, needed_by = self._causes()
        return tuple(
            Transpose(
                enclosing_name(node),
                place(node.location),
                str(node.output.mlir.type),
                node.perms,
                self._bytes_moved(node),
                _describe(made_by.get(node.input) or needed_by.get(node.input) or node.input),
                _describe(
                    needed_by.get(node.output)
                    or made_by.get(node.output)
                    or next(iter(node.output.uses), (node, 0))
                ),
            )
            for node in self.running
        )

    def _causes(self) -> tuple[dict[Value, Value | tuple[Node, int]], dict[Value, Value | tuple[Node, int]]]:
        """For each value, the nearest thing with a fixed order before and after it, short of a transpose."""
        before: dict[Value, Value | tuple[Node, int]] = {}
        after: dict[Value, Value | tuple[Node, int]] = {}
        followed = {node: self._followed(node) for node in self.nodes}
        for node, inputs in followed.items():
            before.update({argument: argument for block in node.blocks for argument in block.arguments})
            if inputs is None:
                before.update({value: value for value in node.outputs})
            elif known := [value for value in inputs if value in before]:
                before[node.output] = before[max(known, key=self._scales.nbytes)]
        for node, inputs in reversed(followed.items()):
            if inputs is None:
                after.update({value: (node, number) for number, value in enumerate(node.inputs)})
            elif cause := after.get(node.output) or before.get(node.output):
                after.update({value: cause for value in inputs if node.output in after or value not in after})
        return before, after

    def _followed(self, node: Node) -> Sequence[Value] | None:
        """The operands whose order an op passes on; None if it has an order of its own."""
        if isinstance(node, ops.View):
            return [node.input] if isinstance(node, ops.Reshape) else []
        if not isinstance(node, ops.AnyOrder) or not edit.can_permute(node) or node.needs_channel_last:
            return None
        return [value for value in node.data_inputs if value not in self.constants]

    def _bytes_moved(self, transpose: ops.Transpose) -> int:
        return self._scales.nbytes(
            transpose.input if transpose.output.maybe_shape is None else transpose.output
        )

    def permuted(self) -> tuple[Permuted, ...]:
        """The arguments and results that are no longer in the model's own order."""
        return tuple(
            Permuted(name_of(function), side, number, perms)
            for function in self.graph.functions()
            if isinstance(function, ops.Function)
            for side, recorded in zip(("argument", "result"), recorded_permutations(function.op))
            for number, perms in enumerate(recorded)
            if perms
        )


def place(location: object) -> str:
    return str(position_of(location) or "unknown")


def _describe(cause: Value | tuple[Node, int]) -> Cause:
    if isinstance(cause, tuple):
        node, number = cause
        return Cause(f"result {number}" if node.name == "func.return" else node.name, place(node.location))
    if cause.producer is not None:
        return Cause(cause.producer.name, place(cause.mlir.location))
    owner = cause.block.parent
    of = "" if owner is None or owner.name == "func.func" else f" of {owner.name}"
    return Cause(f"argument {cause.mlir.arg_number}{of}", place(cause.mlir.location))
