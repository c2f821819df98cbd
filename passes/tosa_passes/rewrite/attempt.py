"""One rule at one op: call it, check what it gives, and change the graph or leave it as it was."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tosa_ir import ops, profiles
from tosa_ir.bindings import MlirValue, Operation
from tosa_ir.builder.tensor import Constant, Tensor
from tosa_ir.errors import TosaError, raised_at
from tosa_ir.graph import Graph, Node, Value, edit, walk
from tosa_ir.shapes.sizes import compatible
from tosa_ir.target_env import target_of
from tosa_ir.types import Array, tensor_type
from tosa_passes.driver.watching import watcher
from tosa_passes.rewrite.rewriter import Draft, Rewriter, Skip
from tosa_passes.rewrite.rule import Outcome, Rule


class Change(NamedTuple):
    made: list[Node]
    erased: list[Node]
    affected: list[Node]  # those that stay, and read something else now


class Attempts:
    """Tries rules on the ops of one graph."""

    def __init__(self, graph: Graph) -> None:
        self._graph, self._rewriter = graph, Rewriter(graph)
        self._watcher, self._target = watcher(), target_of(graph.root.op)

    def attempt(self, rule: Rule, node: Node) -> Change | Skip | None:
        """The change that was made, or why none was; or None if the rule's pattern is not here.

        The rule must be one for this op: see `Rule.is_for`.
        """
        rewriter = self._rewriter
        rewriter._anchor = node
        try:
            outcome = rule.function(node, rewriter)
            results = (
                outcome if outcome is None or isinstance(outcome, Skip) else self._results(rule, outcome)
            )
        except TosaError as refusal:  # The rule asked for a size that is unknown, or an op that cannot be.
            results = Skip(refusal.message)
        except Exception as error:
            self._undo()
            code = rule.function.__code__
            where = raised_at(error, code.co_filename)
            where = where._replace(line=where.line or code.co_firstlineno)
            raise TosaError(f"rule '{rule.name}' failed: {type(error).__name__}: {error}", where) from error
        if isinstance(results, list) and self._watcher.allows(rule.name, node):
            draft, rewriter._draft = rewriter._drafted, None
            return _commit(self._graph, draft, results)
        if rewriter._draft is not None:
            self._undo()
        return results if isinstance(results, Skip) else None

    def _undo(self) -> None:
        self._rewriter._drafted.scope.undo(0)
        self._rewriter._draft = None

    def _results(self, rule: Rule, outcome: Outcome) -> list[MlirValue] | Skip:
        """The values that take the place of the op's results, if they can."""
        rewriter = self._rewriter
        draft = rewriter._drafted
        olds = draft.anchor.outputs
        # A call that may have several results, such as `custom`, gives a list even of one.
        is_list = isinstance(outcome, list | tuple) and any(isinstance(x, Tensor | Value) for x in outcome)
        given: Any = [outcome] if len(olds) == 1 and not is_list else outcome
        if not isinstance(given, list | tuple) or len(given) != len(olds):
            raise TypeError(f"it must return a list of {len(olds)} replacements")
        news = []
        for old, new in zip(olds, given):
            if isinstance(new, Value):
                draft.values[new.mlir] = new
                news.append(new.mlir)
            elif isinstance(new, self._graph.ir.Value):
                news.append(new)
            elif old.maybe_type is None:
                news.append(rewriter._value(tuple(np.ravel(new).tolist())))
            else:
                news.append(rewriter._value(new if isinstance(new, Tensor) else self._constant(new, old)))
            if not _fit(news[-1], old, is_new=news[-1] not in draft.values):
                return Skip(f"its result would be {news[-1].type}, not {old.mlir.type}")
        if news == [old.mlir for old in olds] and not draft.updates:
            raise TypeError("it returned the op's own result, and changed nothing")
        if any(draft.values.get(new) is not old and _reads(draft, old) for old, new in zip(olds, news)):
            raise TypeError("its replacement reads the result that it replaces; use copy")
        if self._target is not None and (lacking := self._outside_target(draft)):
            return Skip(f"the module's target has no {lacking} of these types")
        return news

    def _constant(self, data: object, like: Value) -> Tensor:
        """An array or a number, in the type of the result that it replaces."""
        rewriter = self._rewriter
        return rewriter._tensor(np.broadcast_to(np.asarray(data), like.sizes), rewriter._tensor(like))

    def _outside_target(self, draft: Draft) -> str | None:
        for op, _ in draft.scope.journal:
            node = Graph(op).root
            if not isinstance(node, ops.Constant) and not profiles.is_in_tosa_1_0(node, self._target):
                return node.name
        return None


def _fit(new: MlirValue, old: Value, is_new: bool) -> bool:
    """Whether a value has the type of the one that it replaces. One that was just made is given it."""
    if new.type == old.mlir.type:
        return True
    found, wanted = tensor_type(new.type), old.maybe_type
    if not (
        found
        and wanted
        and found.element.name == wanted.element.name
        and compatible(found.shape, wanted.shape)
    ):
        raise TypeError(f"it gave a {new.type} in place of a {old.mlir.type}")
    is_constant = is_new and not len(new.owner.operands)
    if not is_new or is_constant or found.element_type != wanted.element_type or wanted.encoded:
        return False
    new.set_type(old.mlir.type)
    return True


def _operands_of(op: Operation) -> list[MlirValue]:
    operands = op.operands
    return [operands[i] for i in range(len(operands))]


def _reads(draft: Draft, value: Value) -> bool:
    return value.mlir in draft.values and any(value.mlir in _operands_of(op) for op, _ in draft.scope.journal)


def _commit(graph: Graph, draft: Draft, results: list[MlirValue]) -> Change:
    anchor, values = draft.anchor, draft.values
    made: list[Node] = []
    arrays: dict[ops.Constant, Array] = {}
    for op, _ in draft.scope.journal:
        before = draft.module_start() if op.name == ops.Variable.op_name else anchor
        made.append(node := graph.adopt(op, [values[operand] for operand in _operands_of(op)], before))
        values.update({value.mlir: value for value in node.outputs})
        if isinstance(node, ops.Constant) and op in draft.arrays:
            arrays[node] = draft.arrays[op]
    affected, loose = [], [anchor, *made]
    for node, operands, attributes in draft.updates:
        for number, operand in operands.items():
            old = node.inputs[number]
            if isinstance(operand, tuple):
                new = edit.const_shape(graph, operand, node)
            else:
                assert isinstance(operand._source, Constant)
                if edit.overwrite(graph, old, operand._source.array):
                    continue
                new = edit.const_like(graph, operand._source.array, old, node)
            graph.set_input(node, number, new)
            loose += [old.producer] if old.producer else []
        graph.set_attributes(node, **attributes)
        affected.append(node)
    for old, result in zip(anchor.outputs, results):
        affected += old.users
        graph.replace(old, values[result])
    erased = []
    if not anchor.is_pure and not any(values[new] is old for old, new in zip(anchor.outputs, results)):
        # We cannot know what else such an op does, but the rule has said what takes its place.
        erased = walk(anchor)
        loose += [value.producer for node in erased for value in node.inputs if value.producer]
        graph.erase(anchor)
    erased += edit.erase_unused(graph, loose)
    sources = [*erased, *[value.producer for node in draft.copied for value in node.inputs]]
    for constant, array in arrays.items():
        graph.storage.defer(constant, array, _resource_for(constant, sources))
    return Change([node for node in made if not node.erased], erased, affected)


def _resource_for(new: ops.Constant, sources: Sequence[Node | None]) -> str | None:
    """A new weight is a resource if the old one that is nearest to it in size was."""
    # MLIR's lowering of a rescale reads only `dense` operands.
    if any(isinstance(user, ops.Rescale) for user in new.output.users):
        return None
    size = new.output.type.nbytes()
    olds = [node for node in sources if isinstance(node, ops.Constant) and node.output.maybe_type]
    nearest = min(olds, key=lambda old: abs(math.log((1 + old.output.type.nbytes()) / size)), default=None)
    return nearest.resource if nearest else None
