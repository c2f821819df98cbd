"""A first guess at the arguments' dynamic sizes, from the operands and results that they must fit."""

from __future__ import annotations

import contextlib
import math
from collections import deque
from collections.abc import Sequence

from tosa_ir import ops
from tosa_ir.graph import Node, Value, walk
from tosa_ir.ops.nodes import UnknownError
from tosa_ir.types import Shape


def guessed_shapes(function: Node, declared: Sequence[Shape | None]) -> tuple[tuple[int, ...], ...]:
    """Sizes that nothing fixes differ from one dimension to the next, so that a mix-up of two shows."""
    arguments = function.blocks[0].arguments
    is_open = any(shape is None or None in shape for shape in declared)
    sizes = _Sizes(dict(zip(arguments, declared)), walk(function)[1:] if is_open else [])
    shapes = []
    for argument in arguments:
        sizes.settle()
        shape = sizes.ranked(argument, 2 * (argument.maybe_type is not None))
        for axis in range(len(shape)):
            sizes.settle()
            sizes.learn(argument, axis, axis + 2)
        shapes.append(tuple(size or 0 for size in shape))
    return tuple(shapes)


class _Sizes:
    """What is known of each value's shape. It spreads through the ops both ways, and is never revised."""

    def __init__(self, given: dict[Value, Shape | None], nodes: list[Node]) -> None:
        self._shapes = {value: list(shape) for value, shape in given.items() if shape is not None}
        self._pending = deque(nodes)

    def settle(self) -> None:
        while self._pending:
            # A rank or an operand may be unknown as yet, or at odds with the op.
            with contextlib.suppress(UnknownError, IndexError):
                self._visit(self._pending.popleft())

    def ranked(self, value: Value, rank: int) -> list[int | None]:
        if self._shape(value) is None:
            self._shapes[value] = [None] * rank
            self._revisit(value)
        return self._shapes[value]

    def learn(self, value: Value, axis: int, size: int | None) -> None:
        shape = self._known(value)
        if shape[axis] is None and size is not None and size > 0:
            shape[axis] = size
            self._revisit(value)

    def _revisit(self, value: Value) -> None:
        self._pending += [*value.users, value.producer] if value.producer else value.users

    def _shape(self, value: Value) -> list[int | None] | None:
        if value not in self._shapes and value.maybe_shape is not None:
            self._shapes[value] = list(value.maybe_shape)
        return self._shapes.get(value)

    def _known(self, value: Value) -> list[int | None]:
        if (shape := self._shape(value)) is None:
            raise UnknownError("a rank is not known")
        return shape

    def _equal(self, *places: tuple[Value, int]) -> None:
        size = next(filter(None, (self._known(value)[axis] for value, axis in places)), None)
        for value, axis in places:
            self.learn(value, axis, size)

    def _linear(self, source: tuple[Value, int], result: tuple[Value, int], times: int, plus: int) -> None:
        old, new = (self._known(value)[axis] for value, axis in (source, result))
        self.learn(*result, old and old * times + plus)
        self.learn(*source, new and (new - plus) // max(times, 1))

    def _ranks(self, rank: int, *values: Value) -> None:
        for value in values:
            self.ranked(value, rank)

    def _visit(self, node: Node) -> None:
        if isinstance(node, ops.Transpose):
            self._ranks(len(node.perms), node.input, node.output)
            for axis, source in enumerate(node.perms):
                self._equal((node.input, source), (node.output, axis))
        elif isinstance(node, ops.Reshape):
            self._visit_reshape(node)
        elif isinstance(node, ops.AnyOrder) and not isinstance(node, ops.ArgMax):
            values = [node.output, *node.data_inputs]
            ranks = [len(shape) for value in values if (shape := self._shape(value)) is not None]
            self._ranks(ranks[0], *values)
            for axis in range(ranks[0]):
                self._visit_axis(node, axis)
        elif isinstance(node, ops.MatMul):
            self._ranks(3, node.a, node.b, node.output)
            self._equal((node.a, 0), (node.b, 0), (node.output, 0))
            self._equal((node.a, 1), (node.output, 1))
            self._equal((node.a, 2), (node.b, 1))
            self._equal((node.b, 2), (node.output, 2))
        elif isinstance(node, ops.Gather):
            self._ranks(3, node.values, node.output)
            self._ranks(2, node.indices)
            self._equal((node.values, 0), (node.indices, 0), (node.output, 0))
            self._equal((node.indices, 1), (node.output, 1))
            self._equal((node.values, 2), (node.output, 2))
        elif isinstance(node, ops.Image):
            self._visit_image(node)
        elif isinstance(node, ops.Fft2d | ops.Rfft2d):
            self._ranks(3, *node.inputs)
        elif isinstance(node, ops.CondIf):
            self._ranks(0, node.condition)

    def _visit_reshape(self, node: ops.Reshape) -> None:
        self._ranks(len(node.shape.numbers), node.output)
        for axis, size in enumerate(node.shape.numbers):
            self.learn(node.output, axis, size)
        for one, other in (node.input, node.output), (node.output, node.input):
            shape, whole = self._known(one), self._known(other)
            if shape.count(None) == 1 and None not in whole:
                size = math.prod(filter(None, whole)) // math.prod(filter(None, shape))
                self.learn(one, shape.index(None), size)

    def _visit_axis(self, node: ops.AnyOrder, axis: int) -> None:
        result, data = (node.output, axis), [(value, axis) for value in node.data_inputs]
        whole, *sizes = (self._known(value)[axis] for value, _ in (result, *data))
        if isinstance(node, ops.Pad):
            self._linear(data[0], result, 1, sum(node.padding.numbers[2 * axis : 2 * axis + 2]))
        elif isinstance(node, ops.Tile):
            self._linear(data[0], result, node.multiples.numbers[axis], 0)
        elif isinstance(node, ops.Slice) and node.size.numbers[axis] < 0:
            self._linear(data[0], result, 1, -node.start.numbers[axis])
        elif isinstance(node, ops.Slice):
            self.learn(*result, node.size.numbers[axis])
        elif isinstance(node, ops.Reduction) and axis == node.axis:
            self.learn(*result, 1)
        elif isinstance(node, ops.Concat) and axis == node.axis:
            if None not in sizes:
                self.learn(*result, sum(filter(None, sizes)))
            elif whole and sizes.count(None) == 1:
                self.learn(*data[sizes.index(None)], whole - sum(filter(None, sizes)))
        elif isinstance(node, ops.Elementwise) and sizes.count(1) < len(sizes):
            self._equal(result, *(place for place, size in zip(data, sizes) if size != 1))
        else:
            self._equal(result, *data)

    def _visit_image(self, node: ops.Image) -> None:
        self._ranks(node.rank, node.input, node.output)
        self._equal((node.input, 0), (node.output, 0))
        if isinstance(node, ops.Convolution):
            self._ranks(node.rank, node.weight)
            self._equal((node.input, -1), (node.weight, node.input_axis))
        else:
            self._equal((node.input, -1), (node.output, -1))
        if isinstance(node, ops.Pool | ops.PaddedConvolution):
            gaps = node.dilation if isinstance(node, ops.PaddedConvolution) else (1, 1)
            for axis, (taps, gap, stride) in enumerate(zip(node.kernel, gaps, node.stride)):
                edge = (taps - 1) * gap + 1 - stride - sum(node.pad[2 * axis : 2 * axis + 2])
                self._linear((node.output, axis + 1), (node.input, axis + 1), stride, edge)
        elif isinstance(node, ops.TransposeConv2d):
            for axis, (taps, stride) in enumerate(zip(node.kernel, node.stride)):
                edge = taps - stride + sum(node.out_pad[2 * axis : 2 * axis + 2])
                self._linear((node.input, axis + 1), (node.output, axis + 1), stride, edge)
