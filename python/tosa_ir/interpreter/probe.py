"""A way to watch a run of the interpreter, and to change what it computes."""

from __future__ import annotations

from collections.abc import Mapping

from tosa_ir.graph import Node
from tosa_ir.interpreter.dispatch import evaluate_node
from tosa_ir.interpreter.undefined import undefined_in
from tosa_ir.types import Array


class Probe:
    """Changes nothing, and notes each op that did something undefined. A probe serves one run."""

    def __init__(self, variables: Mapping[Node, Array | None] | None = None) -> None:
        """`variables` are those that an earlier run has left, to go on from."""
        self._resumed = variables or {}
        self.undefined: dict[Node, str] = {}

    def instead_of(self, node: Node) -> list[Array] | None:
        """The results of an op that is not to run. They may be left out if no op that runs reads them."""
        return None

    def constant(self, node: Node, data: Array) -> Array:
        return data

    def initial_value(self, variable: Node) -> Array | None:
        """What a variable holds at the start, if not what it declares."""
        return self._resumed.get(variable)

    def evaluate(self, node: Node, operands: list[Array]) -> list[Array]:
        """The results of an op that has no regions and no state, or of a call to a function with no body."""
        results = evaluate_node(node, operands)
        self.note_undefined(node, operands)
        return results

    def note_undefined(self, node: Node, operands: list[Array], *_: object) -> None:
        if node not in self.undefined and (message := undefined_in(node, operands)):
            self.undefined[node] = message
