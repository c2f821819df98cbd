"""Trials on values that random ones seldom meet: the largest sums, each value of a small integer, and ties.

They go to the sources, which are the arguments that may hold anything and the outputs of the twin layers.
"""

from __future__ import annotations

import contextlib
import math
from collections.abc import Collection, Iterator

import numpy as np

from tosa_ir import ops
from tosa_ir.analysis.constants import constant_of, result_of
from tosa_ir.errors import TosaError
from tosa_ir.graph import Node, Value
from tosa_ir.interpreter.dispatch import KERNELS
from tosa_ir.interpreter.inputs.rare import at_steps, every_value
from tosa_ir.interpreter.inputs.roles import COMPARISONS
from tosa_ir.interpreter.op import Op
from tosa_ir.types import Array
from tosa_passes.checking.numerics.pairing.arithmetic import extremes
from tosa_passes.checking.numerics.pairing.layers import Twins
from tosa_passes.checking.numerics.pairing.pair import Pair
from tosa_passes.checking.numerics.pairing.program import Program
from tosa_passes.checking.numerics.running.trials import LARGE, Stimulus

_STEPPING = ops.Cast | ops.Ceil | ops.Floor | ops.Rescale | COMPARISONS


class RareValues:
    """Each trial is a `plain` one with other values in some sources. `free` are the arguments among those."""

    def __init__(self, pair: Pair, twins: Twins, plain: Stimulus, free: Collection[Value], seed: int) -> None:
        self._pair, self._plain, self._random = pair, plain, np.random.default_rng([seed, 2])
        self._ends = {layer.last.output: layer for layer in twins.before.values()}
        self._shapes = {x: array.shape for x, array in zip(pair.before.arguments, plain.inputs) if x in free}
        self._shapes |= {value: layer.shape for value, layer in self._ends.items()}
        later = dict(zip(pair.before.arguments, pair.after.arguments))
        later |= zip(self._ends, (layer.last.output for layer in twins.after.values()))
        feeding = pair.feeding_changes({*later, *later.values()})
        self._changed = [value for value in self._shapes if {value, later[value]} & feeding]

    def trials(self, is_cheap: bool) -> Iterator[Stimulus]:
        for signs in filter(None, (self._signs() for _ in range(1 + is_cheap))):
            for is_turned in (False, True)[: 1 + is_cheap]:
                ends = {x: np.asarray(self._extremes(x).take(high ^ is_turned)) for x, high in signs.items()}
                yield self._trial("on extreme values", ends, is_local=False)
        small = [value for value in self._changed if value.element.kind in "iu" and value.element.bits <= 16]
        left = {value: self._random.permutation(every_value(value.element)) for value in small}
        # A short tensor takes several turns to hold them all.
        for _ in range(256 if is_cheap or all(value.element.bits <= 8 for value in small) else 4):
            if left := {value: rest for value, rest in left.items() if rest.size}:
                parts = {value: np.resize(rest, self._shapes[value]) for value, rest in left.items()}
                left = {value: rest[parts[value].size :] for value, rest in left.items()}
                yield self._trial("on every value of a small integer", parts)
        for sides in zip(*(ties := self._ties()).values()):
            yield self._trial("on rounding ties", dict(zip(ties, sides)))

    def _trial(self, name: str, values: dict[Value, Array], is_local: bool = True) -> Stimulus:
        plain = dict(zip(self._pair.before.arguments, self._plain.inputs))
        inputs = [np.asarray(values.get(value, array), array.dtype) for value, array in plain.items()]
        is_local &= values.keys().isdisjoint(plain)
        return Stimulus(name, inputs, self._plain.state, values=values, is_local=is_local)

    def _extremes(self, source: Value) -> Array:
        element = source.element
        if any(isinstance(user, ops.Rescale) and user.input_unsigned for user in source.users):
            return np.array([0, -1]).astype(element.dtype)
        return np.array((-LARGE, LARGE) if source.is_float else extremes(element)).astype(element.dtype)

    def _signs(self) -> dict[Value, Array]:
        """Where each source is to be high, so that the integer sums that it goes into reach their ends."""
        signs: dict[Value, Array] = {}
        for node in reversed(self._pair.before.body):
            with contextlib.suppress(TosaError):  # A size is dynamic, or a weight is no constant.
                if node.outputs and node.output in signs and node.output not in self._shapes:
                    self._carry_back(node, signs.pop(node.output), signs)
                if node.outputs and not node.output.is_float:
                    signs |= _driving(self._pair.before, node, self._random)
        return {
            x: signs[x] if x in signs else self._random.integers(2, size=shape, dtype=bool)
            for x, shape in self._shapes.items()
            if (x in signs or x.element.kind in "iu") and not (x in self._ends and self._ends[x].is_sums)
        }

    def _carry_back(self, node: Node, array: Array, wishes: dict[Value, Array]) -> None:
        """Give the operands of an op the elements that `array` has at their places in its result."""
        for value in (value for value in node.inputs if not self._pair.before.is_fixed(value)):
            if isinstance(node, ops.Elementwise) and value.sizes == array.shape:
                wishes[value] = array
            elif (node.copies or isinstance(node, ops.Concat | ops.Pad)) and value.maybe_type:
                size, reads = math.prod(value.sizes), node.inputs
                operands = [np.full(x.sizes, size) if x.maybe_type else np.array(x.numbers) for x in reads]
                operands[reads.index(value)] = np.arange(size).reshape(value.sizes)
                flat = np.resize(wishes.get(value, array), size + 1)  # The last is for all other places.
                flat[KERNELS[node.name](Op(node), *operands)] = array
                wishes[value] = flat[:-1].reshape(value.sizes)

    def _ties(self) -> dict[Value, list[Array]]:
        """For each source of a changed chain that rounds or compares, the values on both sides of steps."""
        ties: dict[Value, list[Array]] = {}
        for source in (value for value in self._changed if value.is_float or value.element.bits > 16):
            path, value = list[Node](), source
            while user := next((op for op in value.users if self._pair.before.is_link(op, value)), None):
                is_alike = isinstance(user, ops.Elementwise) and user.output.maybe_shape == value.maybe_shape
                if not (user.copies or is_alike):
                    break
                path.append(user)
                value = user.output
                if isinstance(user, _STEPPING) and not (isinstance(user, ops.Cast) and value.is_float):
                    with contextlib.suppress(TosaError):  # A size is dynamic.
                        ties[source] = self._sides(source, path)
                    break
        return ties

    def _sides(self, source: Value, path: list[Node]) -> list[Array]:
        constants = {x: constant_of(x) for node in path for x in node.inputs if self._pair.before.is_fixed(x)}

        def function(x: Array) -> Array:
            for node in path:
                x = result_of(node, [constants.get(value, x) for value in node.inputs])
            wishes = {path[-1].output: x}
            for node in reversed(path):
                self._carry_back(node, wishes[node.output], wishes)
            return wishes[source]

        shape = 2, *self._shapes[source]
        if source in self._ends and not source.is_float:
            starts = self._random.choice(self._ends[source].sample, shape)
        else:
            starts = self._random.standard_normal(shape) * LARGE ** self._random.uniform(-1, 2, shape)
        return [*at_steps(function, *starts.clip(*extremes(source.element)).astype(source.element.dtype))]


def _driving(program: Program, node: Node, random: np.random.Generator) -> dict[Value, Array]:
    """Signs for an operand with which each of an op's sums is as great, or as small, as it can be."""

    def tiled(filters: Array, rows: Collection[int], *axes: tuple[Array, Array]) -> Array:
        """Random filters or their opposites, side by side. Each axis has the tile and tap of each place."""
        choices = random.integers(2 * len(filters), size=[*rows, *(tiles[-1] + 1 for tiles, _ in axes)])
        chosen = choices[np.ix_(*map(np.arange, rows), *(tiles for tiles, _ in axes))]
        signs = filters[chosen // 2, *np.ix_(*(taps for _, taps in axes))] > 0
        return np.asarray(signs ^ (chosen % 2 == 1)[..., None])

    if isinstance(node, ops.ReduceSum | ops.AvgPool2d):
        lines = random.integers(2, size=node.input.sizes, dtype=bool)
        for axis in (node.axis,) if isinstance(node, ops.ReduceSum) else (1, 2):
            lines = lines.take([0], axis)
        return {node.input: np.broadcast_to(lines, node.input.sizes)}
    if isinstance(node, ops.MatMul) and program.is_fixed(node.a):
        return {node.b: tiled(constant_of(node.a)[0], node.b.sizes[::2]).transpose(0, 2, 1)}
    if isinstance(node, ops.MatMul) and program.is_fixed(node.b):
        return {node.a: tiled(constant_of(node.b)[0].T, node.a.sizes[:2])}
    if not (isinstance(node, ops.PaddedConvolution) and program.is_fixed(node.weight)):
        return {}
    (batch, *sizes), axes = node.input.sizes, []
    for size, taps, gap, stride, pad in zip(sizes, node.kernel, node.dilation, node.stride, node.pad[::2]):
        tiles, places = np.divmod(np.arange(size) + pad, math.ceil(((taps - 1) * gap + 1) / stride) * stride)
        axes.append((tiles, np.minimum(places // gap, taps - 1)))
    return {node.input: tiled(np.moveaxis(constant_of(node.weight), node.output_axes[-1], 0), [batch], *axes)}
