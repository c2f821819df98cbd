"""Floats for a function that takes and gives integers, by the scales that are recorded on its ends."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tosa_ir.ends import recorded_ends
from tosa_ir.errors import TosaError
from tosa_ir.graph import Node
from tosa_ir.types import Array, integer_range


def stored_inputs(function: Node, arrays: Sequence[Array]) -> list[Array]:
    """Floats for an argument that has a scale become its nearest integers. Other arrays stay as they are."""
    found, ends = list(arrays), recorded_ends(function.op)[0]
    for number, (array, end, argument) in enumerate(zip(arrays, ends, function.blocks[0].arguments)):
        element = argument.element
        if end.scale and element.kind in ("i", "u") and array.dtype.kind not in "iub":
            with np.errstate(over="ignore"):
                steps = np.rint(array.astype(np.float32) / np.float32(end.scale)).astype(np.float64)
            if np.isnan(steps).any():
                raise TosaError(f"input{number} has a NaN, for which there is no integer", function.location)
            limits = integer_range(element.bits, element.kind == "u")
            found[number] = np.clip(steps + end.zero_point, *limits).astype(element.dtype)
    return found


def real_outputs(function: Node, arrays: Sequence[Array]) -> list[Array]:
    """Each result that has a scale, as float32."""
    return [
        np.asarray((array.astype(np.float64) - end.zero_point) * end.scale, np.float32)
        if end.scale
        else array
        for array, end in zip(arrays, recorded_ends(function.op)[1], strict=True)
    ]
