"""What a function takes and gives, and how that is followed through a pipeline that changes it."""

from __future__ import annotations

from typing import NamedTuple

from tosa_ir import ops, permutation
from tosa_ir.graph import Node
from tosa_ir.graph.functions import function_type
from tosa_ir.graph.io_perms import recorded_permutations
from tosa_ir.permutation import Permutation
from tosa_ir.types import Array, Element, Shape, parse_element, tensor_type
from tosa_passes.checking.numerics.report import Changed, NotChecked

_Orders = list[Permutation | None]


class Signature(NamedTuple):
    """The arguments' shapes, the orders that `io=free` has recorded, and the element types of both sides."""

    shapes: list[Shape | None]
    argument_orders: _Orders
    result_orders: _Orders
    elements: list[Element]

    @staticmethod
    def of(function: Node) -> Signature:
        if not isinstance(function, ops.Function):
            raise NotChecked(f"it is a '{function.name}', which the interpreter cannot run")
        shapes = [value.maybe_shape if value.maybe_type else () for value in function.blocks[0].arguments]
        types = [type for side in function_type(function.op) for type in side]
        elements = [found.element if (found := tensor_type(x)) else parse_element(str(x)) for x in types]
        return Signature(shapes, *recorded_permutations(function.op), elements)

    def fitting(self, later: Signature) -> list[Shape | None]:
        """The shapes, in this signature's order, of the inputs that both take."""
        for side, old_orders, new_orders in zip(("arguments", "results"), self[1:3], later[1:3]):
            if len(old_orders) != len(new_orders):
                raise Changed(f"it has {len(new_orders)} {side}, not {len(old_orders)}")
        merged = []
        for number, (old, new) in enumerate(zip(self.shapes, later.shapes)):
            if new is not None:
                order = _reordering(later.argument_orders[number], self.argument_orders[number], len(new))
                new = permutation.apply(order, new)
            if old is None or new is None:
                merged.append(new if old is None else old)
                continue
            both = tuple(other if size is None else size for size, other in zip(old, new))
            if len(old) != len(new) or any(size not in (None, chosen) for size, chosen in zip(new, both)):
                raise Changed(f"argument {number} has shape {_spelled(new)}, not {_spelled(old)}")
            merged.append(both)
        return merged


def reordered(arrays: list[Array], sources: _Orders, targets: _Orders) -> list[Array]:
    """Arrays that are in one signature's recorded orders, in those of another."""
    return [x.transpose(_reordering(old, new, x.ndim)) for x, old, new in zip(arrays, sources, targets)]


def _spelled(shape: Shape) -> str:
    return str(list(shape)).replace("None", "?")


def _reordering(source: Permutation | None, target: Permutation | None, rank: int) -> Permutation:
    if source == target:
        return permutation.identity(rank)
    orders = [order or permutation.identity(rank) for order in (source, target)]
    if any(sorted(order) != list(range(rank)) for order in orders):
        raise Changed(f"it records a permutation that does not fit rank {rank}")
    return permutation.apply(orders[1], permutation.invert(orders[0]))
