"""Two versions of a function, side by side."""

from __future__ import annotations

import functools
from collections.abc import Collection

import numpy as np

from tosa_ir import ops
from tosa_ir.graph import Value
from tosa_ir.types import Array, Element
from tosa_passes.checking.numerics.pairing.arithmetic import F32, extremes, is_small_float, narrowed_types
from tosa_passes.checking.numerics.pairing.changes import changed_steps, rounded_constants, untouched_values
from tosa_passes.checking.numerics.pairing.opaque import opaque_ops
from tosa_passes.checking.numerics.pairing.program import Program


class Pair:
    """What the IR shows of how the two differ."""

    def __init__(self, before: Program, after: Program) -> None:
        self.before, self.after = before, after
        self.shapes = before.signature.fitting(after.signature)
        self.narrowed = narrowed_types(before, after)
        self.has_small_floats = any(map(is_small_float, before.elements | after.elements))
        self.untouched, self.is_same = untouched_values(before, after)
        self.changed = {} if self.is_same else changed_steps(before, after)
        old, new = opaque_ops(before), opaque_ops(after)
        # One that only the later version has gets no stand-in: it does what known ops did before.
        self.opaque = {*old, *(node for node, kind in new.items() if kind in old.values())}
        self.lost_opaque = next((node for node, kind in old.items() if kind not in new.values()), None)
        old_writes, new_writes = before.writes(), after.writes()
        shared = before.version.variables.keys() & after.version.variables.keys()
        self.variables = sorted((old_writes.keys() | new_writes.keys()) & shared)
        # The values of the earlier version that the results and the variables are.
        self.sources = {f"result {number}": value for number, value in enumerate(before.body[-1].inputs)}
        self.sources |= {f"variable '{path}'": value for path, value in old_writes.items()}

    @functools.cached_property
    def rounded(self) -> dict[Value, Element]:
        return rounded_constants(self.before, self.after) if self.has_small_floats else {}

    def feeding_changes(self, sources: Collection[Value]) -> set[Value]:
        """What goes into a changed op through elementwise ops and views alone, and past no source."""
        found = set[Value]()
        for node in reversed([*self.before.body, *self.after.body]):
            passes = isinstance(node, ops.Elementwise | ops.View) and node.output not in sources
            if node in self.changed or (passes and node.output in found):
                found.update(node.inputs)
        return found

    def precision(self, element: Element, wide: bool) -> Element:
        """The type by whose rounding and range a value is judged. With `wide`, small floats count as f32."""
        element = self.narrowed.get(element, element)
        return F32 if wide and is_small_float(element) else element

    def with_sentinels(self, data: Array, element: Element) -> Array:
        """A constant in which the extremes of a type that was narrowed are those of the narrow type."""
        if element not in self.narrowed:
            return data
        (least, greatest), (low, high) = extremes(element), extremes(self.narrowed[element])
        is_end = ((data <= least / 2) | (data >= greatest / 2)) & np.isfinite(data)
        return np.where(is_end, data.clip(low, high), data).astype(data.dtype) if is_end.any() else data
