"""Where two versions of a function, which are known to differ, first part."""

from __future__ import annotations

import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from tosa_ir import ops
from tosa_ir.graph import Node, Value
from tosa_ir.types import Array
from tosa_passes.checking.numerics.pairing.layers import sample_of
from tosa_passes.checking.numerics.pairing.program import Program, read_by


class _Sketch(NamedTuple):
    shape: tuple[int, ...]
    sample: Array
    ranked: Array  # a sample that the order of the elements does not change


class Sketches:
    """Watches a run, and keeps a little of every value that depends on the inputs."""

    def __init__(self, program: Program) -> None:
        self._wanted = {*program.body} - program.fixed
        self.of: dict[Value, _Sketch] = {}

    def __call__(self, node: Node, operands: list[Array], results: list[Array]) -> None:
        for value, array in zip(node.outputs, results) if node in self._wanted else ():
            if array.size:
                flat = np.nan_to_num(array.reshape(-1).astype(np.float64), posinf=1e38, neginf=-1e38)
                self.of[value] = _Sketch(array.shape, sample_of(flat), sample_of(np.sort(flat)))


def first_parting(
    program: Program, end: Value, old: Sketches, new: Sketches, same: Collection[Value], slack: float
) -> Node | None:
    """The first op on the way to `end` from which on no value has an equal in the later version.

    `same` are known to have one. Others have if they are within `slack`, relative to their size.
    """

    def near(one: Array, other: Array) -> bool:
        return bool((np.abs(one - other) <= slack * (np.abs(one) + np.median(np.abs(one)))).all())

    def has_equal(ours: _Sketch) -> bool:
        # The same numbers in another order are the same value only in another shape.
        return any(
            near(ours.sample, other.sample) if other.shape == ours.shape else near(ours.ranked, other.ranked)
            for other in new.of.values()
            if math.prod(other.shape) == math.prod(ours.shape)
        )

    parted, pending = set[Node](), [end]
    while pending:
        value = pending.pop()
        node = value.producer
        if node is None or node in parted or node in program.fixed or value in same:
            continue
        if value not in old.of or not has_equal(old.of[value]):
            parted.add(node)
            pending += read_by(node)
    first = [node for node in program.body if node in parted]
    # A reshape cannot be wrong by itself, and has no equal once it is merged with another.
    return next((node for node in first if not isinstance(node, ops.Reshape)), next(iter(first), None))
