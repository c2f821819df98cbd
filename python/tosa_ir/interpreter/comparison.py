"""Whether two arrays hold the same values within a fixed tolerance, as `tosa-run --expect` asks."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from tosa_ir import ops
from tosa_ir.graph import Node
from tosa_ir.types import Array, Element

# Room for the roundings of a deep network to fall another way, as they do when a batch norm is folded.
TOLERANCES = {"f64": 1e-11, "f32": 1e-4, "f16": 2e-2, "bf16": 1e-1, "f8E4M3FN": 0.15, "f8E5M2": 0.25}


def tolerance_of(elements: Iterable[Element]) -> float:
    """That of the least precise type."""
    return max((TOLERANCES.get(element.name, 0.0) for element in elements), default=0.0)


def computed_elements(nodes: Iterable[Node]) -> set[Element]:
    """The types that these ops round their results to."""
    computing = (node for node in nodes if not isinstance(node, ops.Constant))
    return {value.maybe_type.element for node in computing for value in node.outputs if value.maybe_type}


class Comparison(NamedTuple):
    fault: str | None = None  # how the arrays differ by more than is allowed
    error: float = 0.0  # at the element that comes nearest to what is allowed, or goes furthest past it
    allowed: float = 0.0  # at that element

    @property
    def share(self) -> float:
        return self.error / self.allowed if self.allowed else 0.0

    def __str__(self) -> str:
        rounding = f"worst error {self.error:.3g}, with {self.allowed:.3g} allowed"
        return self.fault or (rounding if self.error else "identical")

    def as_fault(self, wrong: int, place: int, shape: Sequence[int], old: object, new: object) -> Comparison:
        """`place` is where the worst element lies in the flat array."""
        index = [int(number) for number in np.unravel_index(place, shape)]
        fault = f"differs in {wrong} of {math.prod(shape)} elements; the worst is {index}"
        amounts = f" (error {self.error:.3g}, with {self.allowed:.3g} allowed)" * bool(self.allowed)
        return self._replace(fault=f"{fault}, which is {new!s}, not {old!s}{amounts}")


def compare(expected: Array, found: Array, relative: float, absolute: float | None = None) -> Comparison:
    """A float may be off by `relative * |expected| + absolute`, an integer by `absolute`.

    The default for integers is 0. For floats it is `relative` times the data's scale: the root mean square of
    the expected elements that differ at all. Equal ones, such as a mask's huge values, so loosen nothing.
    """
    if expected.shape != found.shape:
        return Comparison(f"has shape {list(found.shape)}, not {list(expected.shape)}")
    is_float = expected.dtype.kind not in "iub"
    with np.errstate(all="ignore"):
        if expected.dtype != found.dtype and is_float:
            expected, found = expected.astype(np.float64), found.astype(np.float64)
        differing = np.flatnonzero((expected != found) & ((expected == expected) | (found == found)))
        if not differing.size:
            return Comparison()
        wanted, got = expected.reshape(-1)[differing], found.reshape(-1)[differing]
        if is_float:
            magnitude = np.nan_to_num(np.abs(wanted.astype(np.float64)), posinf=0)
            allowed = relative * magnitude + (relative * _scale(magnitude) if absolute is None else absolute)
        else:
            allowed = np.full(differing.shape, absolute or 0.0)
        errors = np.abs(got.astype(np.float64) - wanted.astype(np.float64))
        # Large integers that differ may be the same float.
        errors = np.where(np.isnan(errors), np.inf, errors) if is_float else np.maximum(errors, 1)
        worst = int(np.argmax(errors / allowed if allowed.all() else errors - allowed))
    result = Comparison(None, float(errors[worst]), float(allowed[worst]))
    if result.error <= result.allowed:
        return result
    wrong, place = int(np.count_nonzero(errors > allowed)), int(differing[worst])
    return result.as_fault(wrong, place, expected.shape, wanted[worst], got[worst])


def _scale(magnitudes: Array) -> float:
    largest = magnitudes.max()  # Divided out, because its square may overflow.
    return float(largest * np.sqrt(np.mean(np.square(magnitudes / largest)))) if largest else 0.0
