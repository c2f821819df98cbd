"""Noise of the size of rounding errors, put wherever a pipeline may have changed the rounding."""

from __future__ import annotations

import numpy as np

from tosa_ir import ops
from tosa_ir.constants import compact
from tosa_ir.graph import Node, Value
from tosa_ir.interpreter.op import widened
from tosa_ir.types import Array, Element
from tosa_passes.checking.numerics.pairing.arithmetic import epsilon, is_float, is_small_float
from tosa_passes.checking.numerics.pairing.pair import Pair
from tosa_passes.checking.numerics.pairing.program import Program, is_plain

# The noise, in units of a type's greatest rounding error. A long sum in f32 is off by several of those.
_NARROW, _WIDE, _WIDE_SUM = 2, 8, 64
# These pick or move numbers. The ops with a NaN mode are those that take a greatest or a least.
_EXACT = ops.HasNanMode | ops.Select | ops.Concat | ops.Pad | ops.Gather | ops.Scatter
# These lie between -1 and 1, and are often computed from one another. So they are as exact as 1 is, no more.
_BOUNDED = ops.Sigmoid | ops.Tanh | ops.Erf | ops.Sin | ops.Cos


def amplitude(element: Element) -> float:
    return epsilon(element) * (_NARROW if is_small_float(element) else _WIDE)


def _rounds(node: Node) -> bool:
    if not (node.inputs and node.outputs and node.output.is_float and node.output.element.dtype):
        return False
    return not (node.copies or isinstance(node, _EXACT) or (is_plain(node) and not node.op_name))


def _is_exponent(user: Node, number: int) -> bool:
    """One that is no longer whole would make NaN of every negative base."""
    return isinstance(user, ops.Pow) and number == ops.Pow.input2


class Noise:
    """The noise of one run. Each odd sample is the one before it with its signs turned.

    Its `sites` are constants, and ops whose operands get it. Each has its place, and the size of its noise.
    The later version gets noise only for constants, and only where they are all that is rounded. Otherwise a
    pass that computes in too narrow a type would loosen its own check.
    """

    def __init__(self, pair: Pair, program: Program, wide: bool, sample: int) -> None:
        self.sites, self._sample = dict[Node | Value, tuple[int, float]](), sample
        rounded = pair.rounded if program is pair.before or wide else {}
        for place, node in enumerate(program.nodes):
            if program is pair.before and _rounds(node) and node.output not in pair.untouched:
                floats = [x.element for x in (*node.inputs, *node.outputs) if x.is_float and x.element.dtype]
                element = max((pair.precision(element, wide) for element in floats), key=epsilon)
                is_sum = isinstance(node, ops.Convolution | ops.MatMul) and not is_small_float(element)
                self.sites[node] = place, epsilon(element) * _WIDE_SUM if is_sum else amplitude(element)
            for value in node.outputs:
                if value in rounded and not any(_is_exponent(*use) for use in value.uses):
                    self.sites[value] = -1 - place, amplitude(rounded[value])

    def on_operands(self, node: Node, operands: list[Array]) -> list[Array]:
        if node not in self.sites:
            return operands
        place, size = self.sites[node]
        is_sum = isinstance(node, ops.Convolution | ops.MatMul)
        # Noise on one factor of a product does what noise on both would.
        larger = max(range(2), key=lambda number: operands[number].size) if is_sum else None
        how = place, size, not is_sum and size < 2**-16
        exact = [number for number in range(len(operands)) if number == larger or _is_exponent(node, number)]
        return [
            self._shaken(x, *how) if is_float(x) and at not in exact else x for at, x in enumerate(operands)
        ]

    def on_result(self, node: Node, value: Value, array: Array) -> Array:
        if isinstance(node, _BOUNDED) and node in self.sites:
            place, size = self.sites[node]
            return self._shaken(widened(array) + 2, place, size / 4) - 2
        return self.on_constant(value, array)

    def on_constant(self, value: Value, array: Array) -> Array:
        return self._shaken(array, *self.sites[value]) if value in self.sites else array

    def _shaken(self, array: Array, place: int, size: float, spare_short: bool = False) -> Array:
        """Each element changed by between half of `size` and all of it, relative to itself.

        As with rounding, equal numbers get equal errors. A number of a few bits, such as a mask's 1, is most
        likely exact.
        """
        x = np.atleast_1d(widened(compact(array)))
        bits = x.view(f"u{x.itemsize}")
        key, width = hash((self._sample // 2, place, 0x9E3779B9)), 8 * x.itemsize
        factor, offset = (bits.dtype.type(number % 2**width) for number in (key | 1, key >> 29))
        share = (bits * factor + offset).view(f"i{x.itemsize}").astype(x.dtype)
        share += np.copysign(x.dtype.type(2 ** (width - 1)), share)
        share *= x.dtype.type((-1) ** self._sample * size / 2**width)
        if spare_short:
            share *= bits & bits.dtype.type(2 ** (12 if width == 32 else 41) - 1) != 0
        shaken = x + x * share
        np.copyto(shaken, x, where=~np.isfinite(shaken))
        return np.broadcast_to(shaken if array.ndim else shaken[0], array.shape)
