"""Union-find: sets that are joined one pair at a time."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Generic, TypeVar

T = TypeVar("T", bound=Hashable)


class Unions(Generic[T]):
    """Each thing starts in a set of its own."""

    def __init__(self) -> None:
        self._above: dict[T, T] = {}

    def leader(self, thing: T) -> T:
        """The one member that stands for the thing's set."""
        above = self._above
        while thing in above:
            parent = above[thing]
            above[thing] = thing = above.get(parent, parent)
        return thing

    def join(self, thing: T, other: T) -> None:
        """The leader of `other` leads both."""
        if (first := self.leader(thing)) != (second := self.leader(other)):
            self._above[first] = second
