"""Which values a back end is likely to keep in memory."""

from __future__ import annotations

from tosa_ir import ops
from tosa_ir.analysis.int8 import activation_of, only_user, widens
from tosa_ir.graph import edit
from tosa_ir.ops import Node, Value


def is_copyable(node: Node) -> bool:
    """Whether it computes one tensor, and a rule can make another such op, perhaps of other sizes."""
    if not node.is_pure or not node.inputs or len(node.outputs) != 1 or not node.name.startswith("tosa."):
        return False
    tensors = [value for value in (*node.inputs, node.output) if value.maybe_numbers is None]
    return all(edit.is_movable(value) and all(value.shape) for value in tensors)


def is_stored(value: Value) -> bool:
    """False for a view, and for what passes straight into the next op or into its place in a concat."""
    node, user = value.producer, only_user(value)
    if node is None or not is_copyable(node):
        return True
    is_wide = value.element.bits > 16
    if isinstance(node, ops.Reshape | ops.Slice) or (isinstance(user, ops.Rescale) and is_wide):
        return False
    if isinstance(node, ops.Rescale) and is_wide and widens(node):
        return False
    return not (isinstance(user, ops.Concat) or activation_of(node))
