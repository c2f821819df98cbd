"""The order of the branches that meet at an op."""

from __future__ import annotations

from tosa_ir import ops
from tosa_ir.analysis.constants import is_constant
from tosa_ir.builder import Tensor
from tosa_ir.ops import Node, Value
from tosa_passes.rewrite import Example, Outcome, Rewriter, rule
from tosa_passes.rewrite.building import Data
from tosa_passes.rewrite.windows import remade
from tosa_passes.rules.fitting.stored import is_copyable, is_stored


def branch_of(join: Node, value: Value) -> list[Node]:
    """The ops that serve only this operand of the op. Each comes after those that it reads."""
    found, pending, uses_met = [], [value], dict[Value, int]()
    while pending:
        each = pending.pop()
        uses_met[each] = uses_met.get(each, 0) + 1
        node = each.producer
        if node and uses_met[each] == len(each.uses) and node.block is join.block and is_copyable(node):
            found.append(node)
            pending += node.inputs
    return found[::-1]


def _hunger(branch: list[Node]) -> int:
    """The most bytes that the tensors inside a branch take at one of its ops."""
    inside = {node.output for node in branch[:-1] if is_stored(node.output)}
    return max(
        sum(x.type.nbytes() for x in inside.intersection(node.inputs + node.outputs)) for node in branch
    )


@rule(ops.Binary, ops.Concat, exact=True)
def hungriest_branch_first(join: ops.Binary | ops.Concat, rw: Rewriter) -> Outcome:
    """The branch that needs most memory runs first, while the results of the others take none."""
    branches = {
        number: branch
        for number, value in enumerate(join.data_inputs)
        if not is_constant(value) and (branch := branch_of(join, value))
    }
    hungers = {number: _hunger(branch) for number, branch in branches.items()}
    if len(set(hungers.values())) < 2:
        return None
    order = sorted(branches, key=lambda number: -hungers[number])
    # Some back ends keep the order of the ops. Vela works back from the results, the last operand first.
    swaps = isinstance(join, ops.Binary) and join.commutes and order[0] == 0 and not join.input1.is_float
    first, *others = (branches[number][-1].op for number in order)
    if not swaps and all(map(first.is_before_in_block, others)):
        return rw.skip("the hungriest branch runs first already")
    copies: dict[Value, Data] = {}
    for node in (node for number in order for node in branches[number]):
        copies[node.output] = remade(rw, node, [copies.get(value, value) for value in node.inputs])
    operands = [copies.get(value, value) for value in join.inputs]
    return remade(rw, join, [*operands[1::-1], *operands[2:]] if swaps else operands)


@hungriest_branch_first.example
def _wide_and_narrow(b: Example) -> Tensor:
    rows, columns = b.sizes(2)
    x = b.input((rows, columns), b.pick("i32", "f32"))
    narrow = b.abs(x)
    wide = b.reshape(b.reduce_max(b.tile(b.reshape(x, (rows, columns, 1)), (1, 1, 5)), 2), (rows, columns))
    pair = b.pick((wide, narrow), (narrow, wide))
    return b.concat(pair, 1) if b.pick(True, False) else b.pick(b.add, b.sub)(*pair)


RULES = (hungriest_branch_first,)
