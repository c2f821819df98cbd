"""Permutations as `tosa.transpose` reads them: dimension i of the result is dimension `perms[i]`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias, TypeVar

Permutation: TypeAlias = tuple[int, ...]
T = TypeVar("T")


def identity(rank: int) -> Permutation:
    return tuple(range(rank))


def apply(perms: Sequence[int], items: Sequence[T]) -> tuple[T, ...]:
    """`items` in the new order. Applied to another permutation, it gives that one followed by `perms`."""
    return tuple([items[source] for source in perms])


def invert(perms: Sequence[int]) -> Permutation:
    return tuple(sorted(range(len(perms)), key=perms.__getitem__))


def without(perms: Sequence[int], axis: int) -> Permutation:
    """The same permutation of a tensor that lacks one dimension."""
    return tuple(source - (source > axis) for source in perms if source != axis)


def keeps_element_order(perms: Sequence[int], shape: Sequence[int | None]) -> bool:
    """Whether transposing a tensor of this shape moves only its unit dimensions."""
    moved = [source for source in perms if shape[source] != 1]
    return moved == sorted(moved)
