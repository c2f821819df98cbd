"""The places at which a rule fired, in groups that stand or fall together, and what each gained."""

from __future__ import annotations

from collections import deque
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field

from tosa_ir import ops
from tosa_ir.graph import Node, Value
from tosa_ir.unions import Unions
from tosa_passes.targets.target import Price
from tosa_passes.targets.trials import Trial

_LIKENESS_DEPTH = 4


def likeness(node: Node) -> Hashable:
    """What places that a target treats alike have in common: their ops and types, but not their weights."""
    users = sorted(user.name for value in node.outputs for user in value.users)
    return tuple(_origin(value, _LIKENESS_DEPTH) for value in node.outputs), tuple(users)


def _origin(value: Value, depth: int) -> Hashable:
    node = value.producer
    kind = value.maybe_shape, value.maybe_type and value.dtype
    if node is None or not node.inputs or not depth:
        return kind
    window = [getattr(node, name, None) for name in ("stride", "dilation", "perms", "axis")]
    # An op of many operands is told apart by its type.
    return node.name, kind, value.is_shared, *window, *[_origin(each, depth - 1) for each in node.inputs[:2]]


@dataclass(eq=False)
class Group:
    anchors: list[int] = field(default_factory=list)
    erased: set[int] = field(default_factory=set)
    made: list[Node] = field(default_factory=list)
    affected: list[Node] = field(default_factory=list)
    at_stake: float = 0  # what the ops that it erases cost
    gain: float | None = None  # None if the target has not said
    sram: int = 0  # the most that was in use at or near it


def groups_of(trial: Trial, likenesses: Sequence[Hashable], users: Sequence[Sequence[int]]) -> list[Group]:
    """Like places go together, and so do those of which one is rid of an op only thanks to the other.

    `likenesses` and `users` describe each op as it was before the trial.
    """
    numbers = {node: number for number, node in enumerate(trial.numbered)}
    unions = Unions[int]()
    first_like: dict[Hashable, int] = {}
    eraser: dict[int, int] = {}
    maker: dict[Node, int] = {}
    for anchor, change in trial.changes.items():
        related = [first_like.setdefault(likenesses[anchor], anchor)]
        for node in change.erased:
            if node in numbers and node.inputs:
                eraser[numbers[node]] = anchor
                related += [eraser[user] for user in users[numbers[node]] if user in eraser]
            elif node in maker and node.inputs and not isinstance(node, ops.Reshape):
                related.append(maker[node])
        maker.update(dict.fromkeys(change.made, anchor))
        for other in related:
            unions.join(other, anchor)

    groups: dict[int, Group] = {}
    for anchor, change in trial.changes.items():
        group = groups.setdefault(unions.leader(anchor), Group())
        group.anchors.append(anchor)
        group.erased.update(numbers[node] for node in change.erased if node in numbers and node.inputs)
        group.made += [node for node in change.made if not node.erased]
        group.affected += [node for node in change.affected if not node.erased]
    return list(groups.values())


def share_out(groups: Sequence[Group], trial: Trial, before: Sequence[float], after: Price) -> None:
    """Give each group its gain. An op that stayed but costs something else counts for the nearest group."""
    for group in groups:
        group.gain = sum(before[number] for number in group.erased)
    old = dict(zip(trial.numbered, before))
    for node, group in _nearest(groups).items():
        group.gain = (group.gain or 0) + old.get(node, 0) - after.ops.get(node.op, 0)
        group.sram = max(group.sram, after.peaks.get(node.op, 0))


def _nearest(groups: Sequence[Group]) -> Mapping[Node, Group]:
    owners = {node: group for group in groups for node in group.made if node.inputs}
    for group in groups:
        owners.update({node: group for node in group.affected if node not in owners})
    queue = deque(owners)
    while queue:
        node = queue.popleft()
        users = [user for value in node.outputs for user in value.users]
        for other in [*(value.producer for value in node.inputs), *users]:
            if other and other.inputs and other not in owners:
                owners[other] = owners[node]
                queue.append(other)
    return owners
