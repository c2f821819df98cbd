"""Elementwise ops on one int8 tensor and constants: a function that can be tried on all 256 values."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tosa_ir import ops
from tosa_ir.analysis.constants import constant_of, is_constant, result_of
from tosa_ir.analysis.int8 import is_integer
from tosa_ir.builder import Tensor
from tosa_ir.ops import Node, Value
from tosa_ir.types import Array
from tosa_passes.rewrite import Rewriter
from tosa_passes.rewrite.building import Data

EVERY_INT8 = np.arange(-128, 128, dtype=np.int8)
_MAX_OPS = 64


def copied(rw: Rewriter, x: Data) -> Tensor:
    """An int8 tensor in memory of its own. Neither Vela nor our rules see through a lone table."""
    return rw.table(x, EVERY_INT8)


@dataclass(frozen=True)
class Chain:
    source: Value
    nodes: Sequence[Node]  # each after those that it reads

    def values(self, inputs: Array = EVERY_INT8) -> dict[Value, Array]:
        """What each op gives, with a row for each value of the source and a column for each channel."""
        found = {self.source: inputs[:, None]}
        for node in self.nodes:
            if isinstance(node, ops.Elementwise):
                data = [found[x] if x in found else constant_of(x).reshape(1, -1) for x in node.data_inputs]
                found[node.output] = result_of(node, [*data, *map(constant_of, node.inputs[len(data) :])])
            else:
                found[node.output] = found[node.inputs[0]]
        return found


def _is_int8(value: Value) -> bool:
    return is_integer(value) and value.dtype == "i8"


def chains_ending_at(
    end: Node, accepts: Callable[[Value], bool], is_source: Callable[[Value], bool] = _is_int8
) -> Iterator[Chain]:
    """The chains that nothing else reads from, shortest first. `accepts` judges each constant operand."""
    count = math.prod(end.output.sizes)
    nodes: list[Node] = []
    open_ends = {end.output: None}

    def can_join(value: Value) -> bool:
        node = value.producer
        if not isinstance(node, ops.Elementwise | ops.Reshape):
            return False
        if isinstance(node, ops.Rescale) and (node.per_channel or node.rounding_mode == "inexact_round"):
            return False
        if value.is_float or value.element.quantised:
            return False
        is_private = node is end or all(user in nodes for user in value.users)
        return is_private and all(map(is_constant, node.inputs[len(_data(node)) :]))

    while len(nodes) < _MAX_OPS and (value := next(filter(can_join, open_ends), None)) and value.producer:
        del open_ends[value]
        nodes.append(value.producer)
        for operand in _data(value.producer):
            if not is_constant(operand):
                open_ends[operand] = None
            elif not accepts(operand):
                return
        if len(open_ends) == 1:
            (source,) = open_ends
            if is_source(source) and math.prod(source.sizes) == count:
                yield Chain(source, nodes[::-1])


def _data(node: Node) -> Sequence[Value]:
    return node.data_inputs if isinstance(node, ops.Elementwise) else node.inputs[:1]
