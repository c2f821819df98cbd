"""The places inside a function at which two versions of it are compared: the outputs of its layers.

A layer is a convolution, or a product with constant weights, with the scales, shifts and views that follow.
Passes fold those into the weights and move the views about. So a layer's output is taken where they end, and
put back into the order in which the convolution or product wrote it, which hardly any pass changes.
The sums of an integer layer are such a place too, since the rescale that ends it may saturate.
Passes keep no record of which layer became which, so their values tell which are twins.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from tosa_ir import ops, permutation
from tosa_ir.graph import Node, Value
from tosa_ir.permutation import Permutation
from tosa_ir.types import Array
from tosa_passes.checking.numerics.pairing.program import Program, is_plain, is_view, read_by

_AFFINE = ops.Add | ops.Sub | ops.Mul | ops.Cast
_SAMPLE = 256
# Twins are nearer to each other than this share of their spread, and of the distance to any rival.
_NEAR = 0.5
# The layers whose outputs are kept during a trial hold no more than this between them.
_MAX_ELEMENTS = 2**25


def _chains_of(program: Program) -> list[list[Node]]:
    """The ops of each layer, from the convolution or product to the last that changes its numbers."""
    chains = []
    for node in program.body:
        has_weights = isinstance(node, ops.MatMul) and any(map(program.is_fixed, node.factors))
        if (has_weights or isinstance(node, ops.Convolution)) and node not in program.fixed:
            chain = [node]
            while following := _next_in_layer(program, chain[-1].output):
                chain.append(following)
            while is_view(chain[-1]):
                chain.pop()
            chains.append(chain)
    return chains


def _next_in_layer(program: Program, value: Value) -> Node | None:
    is_open = len(value.uses) == 1 and (value.is_float or not _may_hold_anything(value))
    if not (is_open and program.is_link(user := value.users[0], value)):
        return None
    is_affine = isinstance(user, _AFFINE) and value.is_float == user.output.is_float
    return user if is_affine or is_view(user) or isinstance(user, ops.Rescale) else None


def _may_hold_anything(value: Value) -> bool:
    """An accumulator may not: what reads it counts on its sums being far from the limits of its type."""
    return value.is_float or (value.element.kind in "iu" and value.element.bits <= 16)


class LayerEnd(NamedTuple):
    """Each step is a reshape and a transpose. They lead from the shape as `written` to that of `last`."""

    last: Node
    written: tuple[int, ...]
    steps: list[tuple[tuple[int, ...], Permutation]]
    shape: tuple[int, ...]
    sample: Array

    @property
    def is_sums(self) -> bool:
        return not _may_hold_anything(self.last.output)

    def flat(self, array: Array) -> Array:
        for shape, perms in reversed(self.steps):
            array = array.reshape(permutation.apply(perms, shape)).transpose(permutation.invert(perms))
        return array.reshape(-1)

    def shaped(self, flat: Array) -> Array:
        for shape, perms in self.steps:
            flat = flat.reshape(shape).transpose(perms)
        return flat.reshape(self.shape)


def sample_of(flat: Array) -> Array:
    """Some elements, at places that depend on the size alone."""
    places = np.arange(flat.size) if flat.size <= _SAMPLE else np.arange(_SAMPLE) * 2654435761 % flat.size
    return flat[places].astype(np.float64)


class Survey:
    """Watches a run, and keeps a sample of each layer's output."""

    def __init__(self, program: Program) -> None:
        self.program, self.chains = program, {chain[-1]: chain for chain in _chains_of(program)}
        self._heads = {chain[0] for chain in self.chains.values()}
        self.shapes: dict[Node, tuple[int, ...]] = {}
        self.layers: list[LayerEnd] = []

    def __call__(self, node: Node, operands: list[Array], results: list[Array]) -> None:
        self.shapes[node] = results[0].shape if results else ()
        if node in self._heads and not _may_hold_anything(node.output):
            self._add([node], results[0])
        elif node in self.chains and _may_hold_anything(node.output):
            self._add(self.chains[node], results[0])

    def _add(self, chain: list[Node], array: Array) -> None:
        first, written = chain[0], self.shapes[chain[0]]
        pairs = itertools.pairwise(chain)
        steps = [(self.shapes[last], node.perms) for last, node in pairs if isinstance(node, ops.Transpose)]
        if isinstance(first, ops.MatMul) and self.program.is_fixed(first.a):
            written = permutation.apply((0, 2, 1), written)
            steps.insert(0, (written, (0, 2, 1)))
        if math.prod(written) == array.size:
            layer = LayerEnd(chain[-1], written, steps, array.shape, array)
            self.layers.append(layer._replace(sample=sample_of(layer.flat(array))))


class Twins(NamedTuple):
    """The layers of both versions, each under its place among those of the earlier one.

    Those that are `beside_others` read the same data as a layer with no twin, which may be a copy of them.
    """

    before: Mapping[int, LayerEnd] = {}
    after: Mapping[int, LayerEnd] = {}
    beside_others: Collection[int] = ()

    def without(self, numbers: Collection[object]) -> Twins:
        old, new = ({key: layer for key, layer in side.items() if key not in numbers} for side in self[:2])
        return Twins(old, new, self.beside_others)


def find_twins(before: Survey, after: Survey) -> Twins:
    pairs, suspect = _paired(before, after), set[Node]()
    for side, survey in enumerate((before, after)):
        found = supports(survey.program, {last: number for number, last in enumerate(survey.chains)})
        paired = {both[side].last for both in pairs.values()}
        of_others = {found[last] for last in survey.chains if last not in paired}
        suspect.update(last for last in paired if found[last] in of_others)
    kept = []
    for is_sums in False, True:
        sizes = {number: math.prod(old.shape) for number, (old, _) in pairs.items() if old.is_sums == is_sums}
        kept += sorted(sizes)[:: 1 + sum(sizes.values()) // _MAX_ELEMENTS]
    old, new = ({number: pairs[number][side] for number in sorted(kept)} for side in range(2))
    return Twins(old, new, {number for number in kept if {old[number].last, new[number].last} & suspect})


def _paired(before: Survey, after: Survey) -> dict[int, tuple[LayerEnd, LayerEnd]]:
    groups: dict[object, tuple[list[int], list[int]]] = {}
    for side, survey in enumerate((before, after)):
        for number, layer in enumerate(survey.layers):
            if np.isfinite(layer.sample).all():
                kind = math.prod(layer.shape), layer.last.output.is_float or layer.last.output.element.bits
                groups.setdefault(kind, ([], []))[side].append(number)
    twins = {}
    for old, new in filter(all, groups.values()):
        samples = np.array([after.layers[number].sample for number in new])
        distances = np.array([np.abs(samples - before.layers[number].sample).mean(1) for number in old])
        for row, number in enumerate(old):
            column, sample = int(distances[row].argmin()), before.layers[number].sample
            rivals = np.concatenate([np.delete(distances[row], column), np.delete(distances[:, column], row)])
            limit = _NEAR * rivals.min(initial=np.abs(sample - sample.mean()).mean())
            if distances[row, column] < limit and not _is_scaled(sample, samples[column]):
                twins[number] = before.layers[number], after.layers[new[column]]
    return twins


def _is_scaled(old: Array, new: Array) -> bool:
    """Whether they differ by one factor above all, as when a pass has moved it to another layer."""
    factor = new @ old / (old @ old)
    return bool(abs(factor - 1) > 0.02 and np.abs(new - factor * old).sum() < np.abs(new - old).sum() / 2)


def supports(program: Program, numbers: Mapping[Node, int]) -> dict[Node, int]:
    """For each op of the body, the nearest numbered ops that it depends on, as a set of bits."""
    found: dict[Node, int] = {}
    of_effects = 0
    for node in program.body:
        support = 0
        for producer in (value.producer for value in read_by(node)):
            if producer in found:
                support |= 1 << numbers[producer] if producer in numbers else found[producer]
        if not is_plain(node):
            support = of_effects = support | of_effects
        found[node] = support
    return found
