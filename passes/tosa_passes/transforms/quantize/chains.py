"""Chains of elementwise ops that are a function of one tensor, and so become one layer."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from tosa_ir import ops
from tosa_ir.constants import compact
from tosa_ir.interpreter import evaluate_node, has_kernel
from tosa_ir.ops import Node, Value
from tosa_ir.types import Array
from tosa_passes.transforms.quantize.grids import Range
from tosa_passes.transforms.quantize.layers import Affine, Layer, Table


@dataclass(frozen=True)
class Chain:
    root: Value
    nodes: tuple[Node, ...]  # the last gives the result
    numbers: dict[Value, Array]  # the constants that they read

    def __call__(self, x: Array) -> Array:
        known = {self.root: x.ravel() if self.root.is_float else x.ravel().astype(self.root.element.dtype)}
        for node in self.nodes:
            operands = [known[value] if value in known else self.numbers[value] for value in node.inputs]
            (known[node.output],) = evaluate_node(node, operands, wide=True)
        return known[self.nodes[-1].output].reshape(x.shape)

    def layer(self, source: Layer) -> Layer:
        value = self.nodes[-1].output
        reads_once = all(sum(x not in self.numbers for x in node.inputs) == 1 for node in self.nodes)
        is_float = all(x.is_float for node in self.nodes for x in (node.inputs[0], node.output))
        kinds = {type(node) for node in self.nodes} - {ops.Cast, ops.Identity}
        if is_float and not kinds:
            return source
        if (
            is_float
            and reads_once
            and kinds == {ops.Mul}
            and 0 < (gain := self(np.ones(1)).item()) < math.inf
        ):
            return Affine(value, source, gain)
        table = Table(value, source, self)
        if is_float and kinds <= {ops.Clamp, ops.Maximum, ops.Minimum}:
            table.clamp = Range(*self(np.array([-np.inf, np.inf], np.float32)).tolist())
        return table


def chains_in(
    nodes: Sequence[Node], data: Callable[[Value], Array | None], is_root: Callable[[Value], bool]
) -> dict[Node, Chain]:
    """The longest chain that ends in each op. `is_root` says where one may start."""
    numbers: dict[Value, Array] = {}
    elementwise = [node for node in nodes if isinstance(node, ops.Elementwise) and has_kernel(node)]
    for value in {value for node in elementwise for value in node.inputs}:
        if (array := data(value)) is not None and ((array := compact(array)) == array.flat[0]).all():
            numbers[value] = array.ravel()[:1]

    def found(cut: Callable[[Value], bool]) -> dict[Node, Chain]:
        chains: dict[Node, Chain] = {}
        for node in elementwise:
            varying = [value for value in node.inputs if value not in numbers]
            earlier = {x: chains[x.producer] for x in varying if x.producer in chains and not cut(x)}
            roots = {earlier[x].root if x in earlier else x for x in varying}
            if len(roots) == 1 and is_root(root := roots.pop()) and root.sizes == node.output.sizes:
                before = dict.fromkeys(each for chain in earlier.values() for each in chain.nodes)
                chains[node] = Chain(root, (*before, node), numbers)
        return chains

    # What another layer reads is stored anyway, and so are narrow integers. A chain starts again from there.
    longest = found(lambda value: is_root(value) and not value.is_float)
    return found(lambda x: is_root(x) and (not x.is_float or not all(user in longest for user in x.users)))
