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
    """The layers of both versions, under the same numbers.

    Those that are `beside_others` read the same data as a layer with no twin, which may be a copy of them.
    """

    before: dict[int, LayerEnd]
    after: dict[int, LayerEnd]
    beside_others: Collection[int] = ()

    def without(self, numbers: Collection[object]) -> Twins:
        old, new = ({key: layer for key, layer in side.items() if key not in numbers} for side in self[:2])
        return Twins(old, new, self.beside_others)


NO_TWINS = Twins({}, {})


def find_twins(before: Survey, after: Survey) -> Twins:
    pairs = _paired(before, after)
    suspect = set[Node]()
    for side, survey in enumerate((before, after)):
        found = supports(survey.program, {last: number for number, last in enumerate(survey.chains)})
        paired = {both[side].last for both in pairs}
        of_others = {found[last] for last in survey.chains if last not in paired}
        suspect.update(last for last in paired if found[last] in of_others)
    pairs = pairs[:: 1 + sum(math.prod(old.shape) for old, _ in pairs) // _MAX_ELEMENTS]
    return Twins(
        {number: old for number, (old, _) in enumerate(pairs)},
        {number: new for number, (_, new) in enumerate(pairs)},
        {number for number, (old, new) in enumerate(pairs) if old.last in suspect or new.last in suspect},
    )


def _paired(before: Survey, after: Survey) -> list[tuple[LayerEnd, LayerEnd]]:
    groups: dict[tuple[int, bool], tuple[list[tuple[LayerEnd, Array]], list[tuple[LayerEnd, Array]]]] = {}
    for side, survey in enumerate((before, after)):
        for layer, sample in survey.layers:
            if np.isfinite(sample).all():
                kind = math.prod(layer.shape), layer.last.output.is_float
                groups.setdefault(kind, ([], []))[side].append((layer, sample))
    twins = {}
    for old, new in filter(all, groups.values()):
        samples = np.array([sample for _, sample in new])
        distances = np.array([np.abs(samples - sample).mean(1) for _, sample in old])
        for row, (layer, sample) in enumerate(old):
            column = int(distances[row].argmin())
            rivals = np.concatenate([np.delete(distances[row], column), np.delete(distances[:, column], row)])
            is_near = distances[row, column] < _NEAR * rivals.min(
                initial=np.abs(sample - sample.mean()).mean()
            )
            if is_near and not _is_scaled(sample, samples[column]):
                twins[layer.last] = new[column][0]
    return [(layer, twins[layer.last]) for layer, _ in before.layers if layer.last in twins]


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
