"""Where two versions of a function, which are known to differ, first part."""

from __future__ import annotations

import math
from collections.abc import Collection

import numpy as np

from tosa_ir import ops
from tosa_ir.analysis.constants import is_constant
from tosa_ir.graph import Node, Value
from tosa_ir.types import Array
from tosa_passes.checking.numerics.pairing.layers import sample_of
from tosa_passes.checking.numerics.pairing.program import Program, read_by


class Sketches(dict[Value, tuple[tuple[int, ...], Array, Array]]):
    """Watches a run. Each value gets its shape, a sample, and one that the order does not change."""

    def __call__(self, node: Node, operands: list[Array], results: list[Array]) -> None:
        for value, array in zip(node.outputs, results):
            if array.size and not is_constant(value):
                flat = np.nan_to_num(array.reshape(-1).astype(np.float64), posinf=1e38, neginf=-1e38)
                self[value] = array.shape, sample_of(flat), sample_of(np.sort(flat))


def first_parting(
    program: Program, end: Value, old: Sketches, new: Sketches, same: Collection[Value], slack: float
) -> Node | None:
    """The first op on the way to `end` from which on no value has an equal in the later version.

    `same` are known to have one. Others have if they are within `slack`, relative to their size.
    """

    def near(one: Array, other: Array) -> bool:
        return bool((np.abs(one - other) <= slack * (np.abs(one) + np.median(np.abs(one)))).all())

    def has_equal(shape: tuple[int, ...], sample: Array, ranked: Array) -> bool:
        # The same numbers in another order are the same value only in another shape.
        others = (other for other in new.values() if math.prod(other[0]) == math.prod(shape))
        return any(near(sample, x) if theirs == shape else near(ranked, y) for theirs, x, y in others)

    parted, pending = set[Node](), [end]
    while pending:
        node = (value := pending.pop()).producer
        if node is None or node in parted or node in program.fixed or value in same:
            continue
        if value not in old or not has_equal(*old[value]):
            parted.add(node)
            pending += read_by(node)
    first = [node for node in program.body if node in parted]
    # A reshape cannot be wrong by itself, and has no equal once it is merged with another.
    return next((node for node in first if not isinstance(node, ops.Reshape)), next(iter(first), None))
