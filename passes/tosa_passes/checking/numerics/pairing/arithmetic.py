"""The types that a trial computes in, and those that a pipeline has narrowed on purpose."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from tosa_ir.types import Array, Element, integer_range, parse_element
from tosa_passes.checking.numerics.pairing.program import Program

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


def narrowed_types(before: Program, after: Program) -> dict[Element, Element]:
    """What each type has become that the signature shows to be narrower, or that TOSA lacks and is gone."""
    narrowed = {wide: _LEGALISED[wide] for wide in _LEGALISED.keys() & before.elements - after.elements}
    pairs = zip(before.signature.elements, after.signature.elements)
    return narrowed | {wide: narrow for wide, narrow in pairs if _is_narrower(narrow, wide)}


def _is_narrower(new: Element, old: Element) -> bool:
    is_alike = new.kind == old.kind and new.dtype is not None and old.dtype is not None
    return is_alike and (epsilon(new) > epsilon(old) if new.kind == "f" else new.bits < old.bits)
