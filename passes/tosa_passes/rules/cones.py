"""The ops whose work ends in one slice, and which therefore need compute only what it keeps."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from tosa_ir import ops
from tosa_ir.analysis.windows import Window, reading_of
from tosa_ir.builder import Tensor
from tosa_ir.graph import edit
from tosa_ir.ops import Node, Value
from tosa_passes.rewrite import Example, Outcome, Rewriter, rule
from tosa_passes.rewrite.building import Data, part
from tosa_passes.rewrite.matching import FLOATS

# From an op and an axis of its result, to that axis in each operand that has it; None to stop at the op.
Follow: TypeAlias = Callable[[Node, int], dict[int, int] | None]

# A back end can often read a slice for nothing, so one that crops only a little is left where it is.
_MOST_KEPT = 0.5
_FOLLOWED = ops.Elementwise, ops.Reduction, ops.Concat, ops.View, ops.MatMul


class Cone(NamedTuple):
    """`members` has each op before those that it reads, with the axis of its result and of its operands."""

    cut: ops.Slice
    axis: int
    members: dict[Node, tuple[int, dict[int, int]]]

    @staticmethod
    def of(cut: ops.Slice, follow: Follow) -> Cone | None:
        """None unless the slice cuts exactly one axis."""
        axes = [axis for axis, size in enumerate(cut.input.sizes) if size != cut.output.sizes[axis]]
        if len(axes) != 1:
            return None
        cone, wanted, pending = Cone(cut, axes[0], {}), {cut.input: axes}, [cut.input]
        while pending:
            value = pending.pop()
            node, axes = value.producer, wanted[value]
            if node is None or node in cone.members or len(axes) < len(value.uses) or len(set(axes)) > 1:
                continue
            # An op from outside a loop must not be rebuilt inside it.
            if node.block is cut.block and (operand_axes := follow(node, axes[0])) is not None:
                cone.members[node] = axes[0], operand_axes
                for number, own in operand_axes.items():
                    wanted.setdefault(node.inputs[number], []).append(own)
                    pending.append(node.inputs[number])
        return cone

    def sources(self) -> list[Value]:
        """The values that get a slice in its place."""
        read = [
            (node.inputs[n], axis) for node, (_, axes) in self.members.items() for n, axis in axes.items()
        ]
        return [value for value, _ in dict.fromkeys(read) if value.producer not in self.members]

    def rebuilt(self, rw: Rewriter, copy: Callable[..., Tensor] | None = None) -> Data:
        """`copy` takes the place of `rw.copy`."""
        start, size = self.cut.start.numbers[self.axis], self.cut.output.sizes[self.axis]
        made: dict[tuple[Value, int], Data] = {}
        for node, (axis, operand_axes) in reversed(self.members.items()):
            operands = {}
            for number, own in operand_axes.items():
                if (key := (node.inputs[number], own)) not in made:
                    made[key] = part(rw, *key, start, size)
                operands[number] = made[key]
            if isinstance(node, ops.Reshape):
                kept = [size if own == axis else whole for own, whole in enumerate(node.output.sizes)]
                made[node.output, axis] = rw.reshape(operands[0], kept)
            elif isinstance(node, ops.Concat):
                made[node.output, axis] = rw.concat(list(operands.values()), node.axis)
            else:
                named = {name: operands[n] for name, n in node.operand_names.items() if n in operands}
                made[node.output, axis] = (copy or rw.copy)(node, **named)
        return made[self.cut.input, self.axis]


def axes_followed(node: Node, axis: int) -> dict[int, int] | None:
    """None unless each place along this axis is computed from that place in the operands alone."""
    is_pointwise = isinstance(node, ops.Conv2d) and node.kernel == node.stride == (1, 1) and not any(node.pad)
    if not is_pointwise and not isinstance(node, _FOLLOWED):
        return None
    size = node.output.sizes[axis]
    if not (read := reading_of(node, Window(axis, 0, size))):
        return None
    axes = {number: window.axis for number, window in read.operands.items()}
    return axes if all(node.inputs[number].sizes[own] == size for number, own in axes.items()) else None


def _through_floats(node: Node, axis: int) -> dict[int, int] | None:
    """Integer ops may be part of a group that an NPU fuses, so only a target may slice those."""
    values = [*node.outputs, *[value for value in node.inputs if value.maybe_type]]
    if node.output.element.kind not in "fb" or not all(map(edit.is_movable, values)):
        return None
    return None if any(value.element.quantised for value in values) else axes_followed(node, axis)


@rule(ops.Slice)
def slice_before_product(cut: ops.Slice, rw: Rewriter) -> Outcome:
    """slice(f(x @ w)) -> f(slice(x) @ w), so that a last layer computes only the token that is kept."""
    cone = Cone.of(cut, _through_floats)
    if cone is None or not any(isinstance(node, ops.MatMul | ops.Conv2d) for node in cone.members):
        return None
    kept, sources = cut.output.sizes[cone.axis] / cut.input.sizes[cone.axis], cone.sources()
    written = sum(node.output.type.nbytes() for node in cone.members if not isinstance(node, ops.Reshape))
    copied = sum(value.type.nbytes() for value in sources if not value.made_by(ops.Constant))
    if kept > _MOST_KEPT or kept * (copied + written) >= written + cut.output.type.nbytes():
        return rw.skip("too little would be saved")
    if any(value.is_shared and _is_weight(value) for value in sources):
        return rw.skip("the weights have another use, and would be copied")
    return cone.rebuilt(rw)


def _is_weight(value: Value) -> bool:
    return bool(value.made_by(ops.Constant)) and sum(size > 1 for size in value.sizes) > 1


@slice_before_product.example
def _class_token(b: Example) -> Tensor:
    (tokens, depth), dtype = b.sizes(2), b.pick(*FLOATS)
    x, scores = b.input([1, tokens, depth], dtype), b.input([1, tokens, tokens], dtype)
    x = x + b.tanh(scores @ x)
    y = b.transpose((x - b.reduce_max(x, 2)) @ b.random([1, depth, 2], dtype), [2, 1, 0])
    return b.slice(y, *b.pick(([0, 1, 0], [2, 1, 1]), ([1, 0, 0], [1, tokens, 1])))


RULES = (slice_before_product,)
