"""Which ops run together. This sees only who reads whom, and no IR."""

from __future__ import annotations

from collections.abc import Callable, Container, Hashable, Iterable, Sequence
from typing import TypeVar

T = TypeVar("T", bound=Hashable)


def phases_of(ops: Iterable[T], sources: Callable[[T], Iterable[T]], on_host: Container[T]) -> list[list[T]]:
    """The ops, given in an order that can run, in turns: the host's at even places, the target's at odd ones.

    Each op runs in the first turn that it can. So each op of a group waits, through the host, for an op of
    every earlier group: no two groups can be joined, and no other division has fewer.
    """
    phases: list[list[T]] = []
    numbers: dict[T, int] = {}
    for op in ops:
        earliest = max((numbers.get(source, 0) for source in sources(op)), default=0)
        number = numbers[op] = earliest + (earliest % 2 == (op in on_host))
        phases += [[] for _ in range(number + 1 - len(phases))]
        phases[number].append(op)
    return phases


def groups_in(phases: Sequence[list[T]]) -> Sequence[list[T]]:
    return phases[1::2]
