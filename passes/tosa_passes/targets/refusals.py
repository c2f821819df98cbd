"""An input that the target refuses: it is cured, or one error says which ops are at fault and why."""

from __future__ import annotations

from collections.abc import Sequence

from tosa_ir.errors import Diagnostic, TosaError, position_of
from tosa_ir.graph import Node
from tosa_passes.targets.blame import op_at_fault
from tosa_passes.targets.curing import Rewritten, rewrites_of, without_lacked
from tosa_passes.targets.pricing import Pricing
from tosa_passes.targets.target import Price, Target, working_ops
from tosa_passes.targets.trials import Answer, Priced, Proposal, Result, Trial, lacked_in


def compiling(
    given: Trial, proposals: Sequence[Proposal], pricing: Pricing
) -> tuple[Result, TosaError | None]:
    """A graph that compiles. If the input does not, also why; and if nothing cures that, an error."""
    ((_, answer),) = pricing.ask([("the input", given)])
    if isinstance(answer, Price):
        return Result(Priced(given, answer)), None
    target, now = pricing.target, Rewritten(given)
    refusals = [_at(node, reason) for node, reason in lacked_in(given.graph, target).items()]
    if refusals:
        now = without_lacked(now, proposals, pricing.gate)
        if now.steps:
            answer = next((price for _, price in pricing.ask([("the cures", now.trial)])), answer)
        if isinstance(answer, TosaError) and (left := lacked_in(now.trial.graph, target)):
            raise _listed(target, left)
    cure = _CureByPrices(proposals, pricing)
    if result := cure.of(now, answer, set(now.trial.graph.nodes())):
        return result, [*refusals, *cure.refusals][0]
    raise cure.failure()


class _CureByPrices:
    """Rewrites the op that is refused, then the one that is refused next, and goes back from a dead end."""

    def __init__(self, proposals: Sequence[Proposal], pricing: Pricing) -> None:
        self._proposals, self._pricing = proposals, pricing
        self.refusals: list[TosaError] = []  # without those at ops that the user has never seen

    def of(self, now: Rewritten, answer: Answer, old: set[Node], aim: Node | None = None) -> Result | None:
        """`old` are the ops that no step has made. If one of them has no cure, going back would not help.

        `aim` is the op that the last step was to cure, if it is still there.
        """
        if isinstance(answer, Price):
            return Result(Priced(now.trial, answer), tuple([kept] for kept in now.steps))
        nodes, (fault, refusal) = now.trial.graph.nodes(), _fault_in(now.trial, answer, self._pricing)
        if aim and fault is aim:
            return None
        if not self.refusals or fault in old:
            self.refusals.append(refusal)
        # Where one op is refused, others of its name are likely to be, and each would take more trials.
        focus = {node for node in working_ops(now.trial.graph) if fault is None or node.name == fault.name}
        for after in rewrites_of(now, focus, self._proposals, self._pricing.gate):
            aim = after.trial.numbered[nodes.index(fault)] if fault and not after.ends_in_a_stage else None
            if aim and not any(
                aim in (*each.erased, *each.affected) for each in after.trial.changes.values()
            ):
                continue
            if not (answers := self._pricing.ask([(after.steps[-1].step.proposal.name, after.trial)])):
                raise self.failure()
            if aim or isinstance(answers[0][1], Price):
                still = {twin for node, twin in zip(nodes, after.trial.numbered) if twin and node in old}
                if result := self.of(after, answers[0][1], still, aim):
                    return result
        if fault in old:
            raise self.failure()
        return None

    def failure(self) -> TosaError:
        pricing, last = self._pricing, self.refusals[-1]
        ran_out = f"; trials={pricing.limit} ran out before a cure was found" * pricing.ran_out
        return TosaError(f"{pricing.target.name} refuses {last.message}{ran_out}", last.position)


def _fault_in(trial: Trial, refusal: TosaError, pricing: Pricing) -> tuple[Node | None, TosaError]:
    """The op that is refused, if that can be told, and the refusal at it."""

    def fails(beginning: Trial) -> TosaError | None:
        answers = pricing.ask([("finding the op at fault", beginning)])
        return next((answer for _, answer in answers if isinstance(answer, TosaError)), None)

    nodes = working_ops(trial.graph) if refusal.position else []
    there = [node for node in nodes if position_of(node.location) == refusal.position]
    there = [node for node in there if f"'{node.name}'" in refusal.message] or there
    if len({node.name for node in there}) == 1:
        return there[-1], _at(there[-1], refusal.message)
    if (there or not refusal.position) and (found := op_at_fault(trial, fails)) and not pricing.ran_out:
        return found[0], _at(found[0], found[1].message)
    return None, TosaError(f"the input: {refusal.message}", refusal.position or trial.graph.root.location)


def _at(node: Node, reason: str) -> TosaError:
    return TosaError(f"'{node.name}': {reason.removeprefix(f'{node.name!r}: ')}", node.location)


def _listed(target: Target, lacked: dict[Node, str]) -> TosaError:
    """One error, with a note for each op. Advice follows a reason's semicolon, and goes in the first line."""
    first = _at(*next(iter(lacked.items())))
    if len(lacked) == 1:
        return TosaError(f"{target.name} refuses {first.message}", first.position)
    advice = next((f": {reason}" for reason in lacked.values() if ";" in reason), "")
    error = TosaError(
        f"{target.name} refuses {len(lacked)} ops, which no rewrite cures{advice}", first.position
    )
    refusals = [
        _at(node, reason.partition(";")[0] if reason in advice else reason) for node, reason in lacked.items()
    ]
    notes = [Diagnostic("note", each.position, each.message) for each in refusals]
    error.diagnostics = [error.diagnostics[0]._replace(notes=notes)]
    return error
