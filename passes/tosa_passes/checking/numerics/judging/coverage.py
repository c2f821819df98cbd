"""Which parts of a function no trial has tried, and whether a pipeline changed them."""

from __future__ import annotations

from collections.abc import Hashable, Mapping

import numpy as np

from tosa_ir import ops
from tosa_ir.constants import compact
from tosa_ir.errors import position_of
from tosa_ir.graph import Block, Node, Value
from tosa_ir.interpreter.inputs.roles import COMPARISONS
from tosa_ir.types import Array, Element
from tosa_passes.checking.numerics.pairing.changes import checksum
from tosa_passes.checking.numerics.pairing.program import Program, attributes_of, is_plain
from tosa_passes.checking.numerics.report import NotChecked

_LARGEST = float(np.finfo(np.float32).max)


class Coverage:
    """Watches runs of one version: which ops ran, and what its comparisons and selects decided."""

    def __init__(self, program: Program, narrowed: Mapping[Element, Element]) -> None:
        self._program, self._narrowed = program, narrowed
        self._answers: dict[Node, set[bool]] = {}
        self._told_apart: set[Node] = set()  # the comparisons that did not just meet a value and its copy
        self.ran: set[Node] = set()

    def __call__(self, node: Node, operands: list[Array], results: list[Array]) -> None:
        if isinstance(node, ops.Select) and not self._program.is_fixed(node.condition):
            answers = operands[ops.Select.condition]
        elif isinstance(node, COMPARISONS) and node not in self._program.fixed:
            answers, is_copy = results[0], np.array_equal(operands[0], operands[1], equal_nan=True)
            if any(map(self._program.is_fixed, node.inputs)) or not is_copy:
                self._told_apart.add(node)
        else:
            return
        self._answers.setdefault(node, set()).update([bool(answers.any()), bool(answers.all())])

    def take_in(self, other: Coverage) -> None:
        self.ran |= other.ran
        self._told_apart |= other._told_apart
        for node, answers in other._answers.items():
            self._answers.setdefault(node, set()).update(answers)

    def untried(self) -> dict[Hashable, tuple[Node, str]]:
        """What each untried op is, apart from the tried values that it reads; with the op, and the reason."""
        program = self._program
        if not self._answers and not any(node.blocks for node in program.nodes):
            return {}
        could_matter, mattered = self._live(tried_only=False), self._live(tried_only=True)
        names, found = dict[Value, Hashable](), dict[Hashable, tuple[Node, str]]()
        for node in (node for node in program.nodes if node in could_matter and node not in program.fixed):
            answers, reads = self._answers.get(node, ()), node.inputs
            if node not in mattered and isinstance(node, ops.Cast) and self._is_idle_once_narrowed(node):
                names[node.output] = self._name(node.inputs[0], names, in_any_order=False)
                continue
            if node not in mattered:
                reason = "never ran" if node not in self.ran else "gave a value that no select chose"
            elif len(answers) == 1 and isinstance(node, ops.Select):
                reason = "always made the same choice"
                reads = [node.on_false if True in answers else node.on_true]
            elif len(answers) == 1 and node in self._told_apart:
                reason = "always gave the same answer"
            else:
                continue
            name = hash((*attributes_of(node), *(self._name(x, names, node in mattered) for x in reads)))
            names.update(dict.fromkeys(node.outputs if node not in mattered else (), name))
            found.setdefault(name, (node, reason))
        return found

    def _name(self, value: Value, names: dict[Value, Hashable], in_any_order: bool) -> Hashable:
        if (data := self._program.constant(value)) is None:
            is_passed = value in value.block.arguments and value.block.first not in self.ran
            return value.block.arguments.index(value) if is_passed else names.get(value)
        # A pass may narrow a constant, or change the shape of a splat.
        numbers = compact(data).astype(np.float64)
        numbers = np.where(np.isinf(numbers), numbers, numbers.clip(-_LARGEST, _LARGEST)).astype(np.float32)
        distinct = np.unique(numbers)
        return checksum(distinct if in_any_order or distinct.size == 1 else numbers)

    def _live(self, tried_only: bool) -> set[Node]:
        """The ops on which the results and effects depend, or have done so in some trial."""
        live, pending = set[Node](), self._effects(self._program.function.blocks[0])
        while pending:
            node = pending.pop()
            if node in live or (tried_only and node not in self.ran):
                continue
            live.add(node)
            reads, blocks = node.inputs, list(node.blocks)
            if isinstance(node, ops.Select) and tried_only and len(self._answers.get(node, ())) == 1:
                reads = [node.condition, node.on_true if True in self._answers[node] else node.on_false]
            elif isinstance(node, ops.CondIf) and self._program.is_fixed(node.condition):
                blocks = [block for block in blocks if block.last in self.ran]
            elif isinstance(node, ops.Call) and (callee := self._program.version.symbol(node)):
                blocks = list(callee.blocks)
            pending += [value.producer for value in reads if value.producer]
            pending += [inner for block in blocks for inner in self._effects(block)]
        return live

    def _effects(self, block: Block) -> list[Node]:
        """The ops that matter whether or not anything reads their results."""
        has_state = bool(self._program.version.written)
        return [node for node in block.nodes() if not node.outputs or (has_state and not is_plain(node))]

    def _is_idle_once_narrowed(self, cast: ops.Cast) -> bool:
        return len({self._narrowed.get(x.element, x.element) for x in (cast.input, cast.output)}) == 1


def untried_change(before: Coverage, after: Coverage) -> NotChecked | None:
    old, new = before.untried(), after.untried()
    for ours, theirs, change in ((old, new, "changed or removed"), (new, old, "changed or added")):
        for name, (node, reason) in ours.items():
            if name not in theirs:
                message = f"the pipeline {change} this '{node.name}', which {reason} on the inputs tried"
                return NotChecked(message, position_of(node.location))
    return None
