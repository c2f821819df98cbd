"""Which layer before a pipeline is which after it. Passes keep no record of that, so their values tell."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from tosa_ir.graph import Node
from tosa_ir.types import Array
from tosa_passes.checking.numerics.pairing.layers import LayerEnd, Survey
from tosa_passes.checking.numerics.pairing.program import Program, is_plain, read_by

# Twins are nearer to each other than this share of their spread, and of the distance to any rival.
_NEAR = 0.5
# The layers whose outputs are kept during a trial hold no more than this between them.
_MAX_ELEMENTS = 2**25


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
