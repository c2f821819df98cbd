"""A function's ops, divided between the host and the target."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

from tosa_ir import ops
from tosa_ir.graph import Node, Value, walk
from tosa_passes.transforms.partition.outlining import Outline, outline_of
from tosa_passes.transforms.partition.phases import groups_in, phases_of

_STATE = ops.Variable, ops.VariableRead, ops.VariableWrite


class Division:
    """`lacked` gives the ops that the target cannot run, with its reasons.

    `steps` is what the function is to do, in order: ops of its own, and calls of groups.
    `host` gives the reason for each op that stays, apart from constants.
    """

    def __init__(self, function: Node, lacked: Mapping[Node, str], transfer_cost: float) -> None:
        *nodes, end = function.blocks[0].nodes()
        self.fixed: dict[Node, None] = {}
        self.host: dict[Node, str] = {}
        for node in nodes:
            if isinstance(node, ops.Constant):
                self.fixed[node] = None
            elif reason := self._obstacle(node) or lacked.get(node):
                self.host[node] = reason
            elif node.is_pure and all(value.producer in self.fixed for value in node.inputs):
                self.fixed[node] = None

        # The host's ops with effects keep their order.
        effects = [node for node in self.host if not node.is_pure]
        earlier = dict(zip(effects[1:], effects))

        def sources(node: Node) -> list[Node]:
            found = [value.producer for inner in walk(node) for value in inner.inputs]
            return [source for source in (*found, earlier.get(node)) if source]

        phases = phases_of([node for node in nodes if node not in self.fixed], sources, self.host)
        outlines = {group[0]: outline_of(group, self.fixed) for group in groups_in(phases)}
        self.steps: list[Node | Outline] = []
        for phase in filter(None, phases):
            outline = outlines.get(phase[0])
            if outline and (not self.host or _pays(phase, outline, transfer_cost)):
                self.steps.append(outline)
            else:
                self.steps += phase
                self.host |= dict.fromkeys(
                    phase if outline else [], "its group is too small for its transfer"
                )

        # What the caller still reads of the constants stays there too.
        stays = {inner for node in (*self.host, end) for inner in walk(node)}
        for node in reversed(self.fixed):
            if any(user in stays for value in node.outputs for user in value.users):
                stays.add(node)
                if not isinstance(node, ops.Constant):
                    self.host[node] = "it computes a constant for the host"

    def _obstacle(self, node: Node) -> str | None:
        """What keeps an op in the caller, whatever the target."""
        if isinstance(node, _STATE):
            return "variables stay in the caller"
        if node.blocks or isinstance(node, ops.Call):
            return "control flow stays in the caller"
        passed = [*node.outputs, *(value for value in node.inputs if value.producer not in self.fixed)]
        return "it has a value that is no tensor" if any(not value.maybe_type for value in passed) else None


def _pays(group: Sequence[Node], outline: Outline, transfer_cost: float) -> bool:
    return sum(map(_work, group)) >= transfer_cost * sum(map(_elements, outline.inputs + outline.outputs))


def _elements(value: Value) -> int:
    return math.prod(size or 1 for size in value.maybe_shape or ())


def _work(node: Node) -> float:
    """Roughly how many elements the host would touch to run an op."""
    if isinstance(node, ops.View | ops.Identity):
        return 0
    if isinstance(node, ops.Custom):  # Nothing is known of it, but that it was made for the target.
        return math.inf
    written = sum(map(_elements, node.outputs))
    if isinstance(node, ops.Convolution) and (shape := node.output.maybe_shape):
        return written * _elements(node.weight) / (shape[-1] or 1)
    if isinstance(node, ops.MatMul) and (shape := node.a.maybe_shape):
        return written * (shape[-1] or 1)
    if isinstance(node, ops.Pool):
        return written * math.prod(node.kernel)
    return max(written, sum(_elements(value) for value in node.inputs if not value.made_by(ops.Constant)))
