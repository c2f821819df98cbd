"""When a difference between two versions is the doing of the trial, and not of the pipeline."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np

from tosa_ir.errors import TosaError
from tosa_ir.graph import Node
from tosa_ir.types import Array
from tosa_passes.checking.numerics.judging.judge import Judge
from tosa_passes.checking.numerics.pairing.arithmetic import Arithmetic, extremes, is_float
from tosa_passes.checking.numerics.running.pair import Pair
from tosa_passes.checking.numerics.running.run import Undefined

# So near the end of a type's range, the order of two ops decides whether they overflow.
_HEADROOM = 16


def is_too_much(pair: Pair, judge: Judge, arithmetic: Arithmetic, known: Collection[Node]) -> bool:
    """Whether the original overflows on a trial, or does something undefined besides what is `known`."""
    overflows, undefined = _Overflows(arithmetic), Undefined()
    try:
        judge.run_one(pair.before, watches=[overflows, undefined])
    except TosaError:
        return True
    return overflows.found or any(node not in known for node in undefined.found)


def has_same_bits(pair: Pair, judge: Judge) -> bool:
    try:
        old, new = (judge.run_one(program) for program in (pair.before, pair.after))
    except TosaError:
        return False
    return all(
        point in new
        and array.dtype == new[point].dtype
        and array.shape == new[point].shape
        and array.tobytes() == new[point].tobytes()
        for point, array in old.items()
    )


class _Overflows:
    """Watches for an op that leaves the range of its type. One that reads huge values does not count."""

    def __init__(self, arithmetic: Arithmetic) -> None:
        self._arithmetic, self.found = arithmetic, False

    def __call__(self, node: Node, operands: list[Array], results: list[Array]) -> None:
        for value, array in zip(node.outputs, results):
            if is_float(array) or value.element in self._arithmetic.narrowed:
                limit = extremes(self._arithmetic.precision(value.element))[1] / _HEADROOM
                self.found |= _reach(array) > limit and all(_reach(operand) <= limit for operand in operands)


def _reach(array: Array) -> float:
    return float(np.fmax.reduce(np.abs(array.astype(np.float64)), None, initial=0))
