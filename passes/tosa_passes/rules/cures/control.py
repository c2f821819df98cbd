"""Loops and branches, written out for an NPU that has neither."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from tosa_ir import ops
from tosa_ir.analysis.constants import constant_of, is_constant, result_of
from tosa_ir.builder import Tensor
from tosa_ir.ops import Node, Value
from tosa_ir.ops.nodes import Block
from tosa_ir.types import Array
from tosa_passes.rewrite import Example, Outcome, Rewriter, rule
from tosa_passes.rewrite.building import Data, reshaped
from tosa_passes.rules.cures.helpers.moves import by_name
from tosa_passes.rules.npu.helpers import examples

_MAX_OPS = 4096
# An array stands for a tensor that is known before the model runs, such as a counter.
_Held: TypeAlias = Data | Array


class _Inliner:
    """Writes the ops of regions before the op that holds them. It stores each of their constants once."""

    def __init__(self, rw: Rewriter) -> None:
        self._rw, self.written = rw, 0
        self._constants: dict[int, tuple[Array, Data]] = {}
        self._constant_of = functools.cache(constant_of)

    def results(self, block: Block, arguments: Sequence[_Held]) -> list[_Held]:
        held: dict[Value, _Held] = dict(zip(block.arguments, arguments))

        def operands_of(node: Node) -> list[_Held]:
            return [held[x] if x in held else self.outer(x) for x in node.inputs]

        *nodes, last = block.nodes()
        self.written += len(nodes) + 1
        for node in nodes:
            operands = operands_of(node)
            if is_constant(node.output):
                held[node.output] = self._constant_of(node.output)
            elif all(isinstance(operand, np.ndarray) for operand in operands):
                held[node.output] = result_of(node, operands)  # type: ignore[arg-type]
            else:
                data = [self.data(*pair) for pair in zip(operands, node.inputs)]
                held[node.output] = self._rw.copy(node, **by_name(node, data))
        return operands_of(last)

    def outer(self, value: Value) -> _Held:
        return self._constant_of(value) if is_constant(value) else value

    def data(self, held: _Held, like: Value) -> _Held:
        """What a call of the builder takes."""
        if not isinstance(held, np.ndarray) or like.maybe_type is None:
            return held
        if id(held) not in self._constants:
            self._constants[id(held)] = held, self._rw.constant(held, like.dtype)
        return self._constants[id(held)][1]


def _is_plain(node: Node) -> bool:
    """Whether its regions only compute, and their constants have data."""
    inner = [each for block in node.blocks for each in block.nodes()[:-1]]
    has_data = all(is_constant(each.output) for each in inner if isinstance(each, ops.Constant))
    return has_data and all(each.is_pure and len(each.outputs) == 1 for each in inner)


@rule(ops.WhileLoop, exact=True)
def unroll_counted_loop(loop: ops.WhileLoop, rw: Rewriter) -> Outcome:
    """A loop whose condition depends on constants alone is written out."""
    if not _is_plain(loop):
        return rw.skip("a region does more than compute")
    inliner, (condition, body) = _Inliner(rw), loop.blocks
    state = [inliner.outer(x) for x in loop.inputs]
    while isinstance(goes_on := inliner.results(condition, state)[0], np.ndarray):
        if not goes_on.all():
            return [inliner.data(*pair) for pair in zip(state, loop.outputs)]
        if inliner.written > _MAX_OPS:
            return rw.skip("it would take too many ops")
        state = inliner.results(body, state)
    return rw.skip("the number of steps depends on the inputs")


@unroll_counted_loop.example
def _recurrent(b: Example) -> list[Tensor]:
    steps, sequence = b.pick(0, 1, 3), b.input((1, 3, 4), "i8")

    def step(count: Tensor, state: Tensor, rows: Tensor) -> tuple[Tensor, ...]:
        both = b.concat([state, b.gather(rows, b.reshape(count, (1, 1)))], 2)
        return count + 1, examples.narrowed(b, b.matmul(both, b.random((1, 8, 4), "i8")), 39), rows

    start = [b.constant([0], "i32"), b.pick(b.input((1, 1, 4), "i8"), b.random((1, 1, 4), "i8")), sequence]
    return b.while_loop(lambda count, *_: b.greater(steps, count), step, start)


# These stop a run when an operand is out of range, which the branch may be there to prevent.
_PARTIAL = (
    ops.Gather,
    ops.Scatter,
    ops.IntDiv,
    ops.ArithmeticRightShift,
    ops.LogicalLeftShift,
    ops.LogicalRightShift,
)


@rule(ops.CondIf, exact=True)
def both_branches(branch: ops.CondIf, rw: Rewriter) -> Outcome:
    """Both branches run, and a select takes the results of one."""
    if not _is_plain(branch):
        return rw.skip("a region does more than compute")
    inner = [node for block in branch.blocks for node in block.nodes()]
    if any(isinstance(node, _PARTIAL) and not is_constant(node.inputs[1]) for node in inner):
        return rw.skip("a branch may be undefined where it is not taken")
    inliner, results = _Inliner(rw), []
    sides = [inliner.results(block, [inliner.outer(x) for x in branch.passed]) for block in branch.blocks]
    for output, *pair in zip(branch.outputs, *sides):
        condition = reshaped(rw, branch.condition, [1] * len(output.sizes))
        results.append(rw.select(condition, *[inliner.data(held, output) for held in pair]))
    return results


@both_branches.example
def _either(b: Example) -> list[Tensor]:
    x, condition = b.input(b.sizes(2), "i8"), b.greater(b.input((1,), "i32"), 0)
    return b.cond_if(
        condition, lambda x: (b.clamp(x, 0), x), lambda x: (b.reverse(x, 0), b.random(x.shape, "i8")), [x]
    )
