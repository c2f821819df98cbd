"""The places inside a function at which two versions of it are compared: the outputs of its layers.

A layer is a convolution, or a product with constant weights, with the scales, shifts and views that follow.
Passes fold those into the weights and move the views about. So a layer's output is taken where they end, and
put back into the order in which the convolution or product wrote it, which hardly any pass changes.
The sums of an integer layer are such a place too, since the rescale that ends it may saturate.
"""

from __future__ import annotations

import itertools
import math
from typing import NamedTuple

import numpy as np

from tosa_ir import ops, permutation
from tosa_ir.graph import Node, Value
from tosa_ir.permutation import Permutation
from tosa_ir.types import Array
from tosa_passes.checking.numerics.pairing.program import Program, is_view

_SAMPLE = 256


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
    if len(value.uses) != 1 or (_may_hold_anything(value) and not value.is_float):
        return None
    (user,) = value.users
    if not program.is_link(user, value):
        return None
    if is_view(user) or isinstance(user, ops.Rescale):
        return user
    is_affine = isinstance(user, ops.Add | ops.Sub | ops.Mul | ops.Cast)
    return user if is_affine and value.is_float == user.output.is_float else None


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
