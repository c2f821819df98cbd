"""The types that a trial computes in, and those that a pipeline has narrowed on purpose."""

from __future__ import annotations

import functools
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from tosa_ir.types import Array, Element, integer_range, parse_element
from tosa_passes.checking.numerics.pairing.signature import Signature

F32 = parse_element("f32")
# TOSA 1.0 has neither wide type, so a pipeline may do away with it.
_LEGALISED = {parse_element("f64"): F32, parse_element("i64"): parse_element("i32")}


def is_float(array: Array) -> bool:
    return array.dtype.kind not in "iub"


def is_small_float(element: Element) -> bool:
    return element.kind == "f" and element.bits < 32 and element.dtype is not None


@functools.cache
def float_facts(element: Element) -> Any:
    if element.name in ("f16", "f32", "f64"):
        return np.finfo(element.dtype or np.float32)
    import ml_dtypes  # Slow to import, and few models need it.

    finfo: Any = ml_dtypes.finfo
    return finfo(element.dtype)


def epsilon(element: Element) -> float:
    """The most by which rounding to a float type changes a number, relative to the number."""
    return float(float_facts(element).eps) / 2


def extremes(element: Element) -> tuple[float, float]:
    if element.kind == "f":
        return -float(float_facts(element).max), float(float_facts(element).max)
    return integer_range(element.bits, element.kind == "u")


def narrowed_types(
    before: Signature, after: Signature, old: Collection[Element], new: Collection[Element]
) -> dict[Element, Element]:
    """What each type has become that the signature shows to be narrower, or that TOSA lacks and is gone."""
    narrowed = {wide: narrow for wide, narrow in _LEGALISED.items() if wide in old and wide not in new}
    pairs = zip(before.elements, after.elements)
    return narrowed | {wide: narrow for wide, narrow in pairs if _is_narrower(narrow, wide)}


def _is_narrower(new: Element, old: Element) -> bool:
    if new.kind != old.kind or new.dtype is None or old.dtype is None:
        return False
    return epsilon(new) > epsilon(old) if new.kind == "f" else new.bits < old.bits


class Arithmetic(NamedTuple):
    """With `wide`, floats of fewer than 32 bits are computed and kept as f32."""

    wide: bool
    narrowed: dict[Element, Element]

    def precision(self, element: Element) -> Element:
        """The type by whose rounding and range a value is judged."""
        element = self.narrowed.get(element, element)
        return F32 if self.wide and is_small_float(element) else element

    def with_sentinels(self, data: Array, element: Element) -> Array:
        """A constant in which the extremes of a type that was narrowed are those of the narrow type."""
        if element not in self.narrowed or not data.size:
            return data
        (least, greatest), (low, high) = extremes(element), extremes(self.narrowed[element])
        is_low, is_high = (data <= least / 2) & (data < low), (data >= greatest / 2) & (data > high)
        if not (is_low.any() or is_high.any()):
            return data
        return np.where((is_low | is_high) & np.isfinite(data), np.clip(data, low, high), data).astype(
            data.dtype
        )
