"""What a target lacks, if it can only price whole modules."""

from __future__ import annotations

from tosa_ir import ops
from tosa_ir.errors import TosaError
from tosa_ir.graph import Node
from tosa_passes.targets.target import Target, TargetError
from tosa_passes.transforms.partition.outlining import outline_of


class Probed(Target):
    """Asks for the price of each op alone."""

    def __init__(self, target: Target) -> None:
        self.name, self.allows_inexact, self._target = target.name, target.allows_inexact, target

    def declines(self, rule: str, op: Node) -> str | None:
        return self._target.declines(rule, op)

    def lacks(self, op: Node) -> str | None:
        if op.blocks:
            return "it holds regions"
        sources = [value.producer for value in op.inputs if value.producer]
        constants = {node for node in sources if isinstance(node, ops.Constant)}
        try:
            self._target.price(outline_of([op], constants)._replace(outputs=op.outputs).module())
        except TargetError:
            raise
        except TosaError as refusal:
            return refusal.message
        return None
