"""Flatbuffer tables as dictionaries. The `flatbuffers` runtime checks no bounds, so it only writes."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from typing import Any, TypeAlias

from tosa_ir.errors import TosaError

IDENTIFIER = b"TOSA"

# A table's fields in the order of their ids, as (name, kind).
Fields: TypeAlias = tuple[tuple[str, str], ...]

SCALARS = {
    kind: struct.Struct(f"<{code}")
    for kind, code in {
        "bool": "?",
        "tag": "B",
        "int": "i",
        "enum": "I",
        "type": "I",
        "long": "Q",
        "float": "f",
    }.items()
}
_NUMBER_LISTS = {"ints": ("i", 4), "shorts": ("h", 2), "tables": ("I", 4), "strings": ("I", 4)}
_ABSENT = {"string": "", "bytes": b"", "table": None, **dict.fromkeys(_NUMBER_LISTS, ()), "bool": False}
_OFFSET, _SIGNED_OFFSET, _SHORT = SCALARS["enum"], SCALARS["int"], struct.Struct("<H")

# Offsets may share a list, so a small file can stand for a vast one. This many times its size is decoded.
MAX_EXPANSION = 4


def fields(text: str) -> Fields:
    """Fields from words of the form `name:kind`."""
    return tuple((name, kind) for name, _, kind in (word.partition(":") for word in text.split()))


class Reader:
    """Decodes the tables of an untrusted file. A field that is a table decodes to its position."""

    def __init__(self, data: bytes, identifier: bytes = IDENTIFIER) -> None:
        self._data = memoryview(data)
        self._size = len(data)
        self._allowance = MAX_EXPANSION * self._size + 2**20
        self._strings: dict[int, str] = {}
        self._vtables: dict[int, tuple[int, ...]] = {}
        if self._size < 12:
            raise TosaError(
                f"the file is {'truncated' if self._size else 'empty'}: it has {self._size} bytes"
            )
        first = self.scalar(_OFFSET, 0)
        prefixed = data[4:8] != identifier and (data[8:12] == identifier or first == self._size - 4)
        if prefixed and first > self._size - 4:
            raise TosaError(
                f"the file is truncated: its prefix gives {first} bytes, and {self._size - 4} follow"
            )
        self.root = self.follow(4 if prefixed else 0)

    def table(self, position: int | None, wanted: Fields) -> dict[str, Any]:
        """The wanted fields. Absent ones are zero or empty, as are all those of an absent table."""
        slots = () if position is None else self._slots(position)
        found = {}
        for number, (name, kind) in enumerate(wanted):
            if position is None or number >= len(slots) or not slots[number]:
                found[name] = _ABSENT.get(kind, 0)
            elif kind in SCALARS:
                found[name] = self.scalar(SCALARS[kind], position + slots[number])
            elif kind != "unused":
                found[name] = self._object(self.follow(position + slots[number]), kind)
        return found

    def stored(self, position: int) -> Iterator[tuple[int, int]]:
        """The id of each field that a table stores, and its position."""
        return ((number, position + slot) for number, slot in enumerate(self._slots(position)) if slot)

    def vector(self, position: int, width: int) -> tuple[int, memoryview]:
        """The start and the bytes of the list that the offset at `position` points to."""
        start = self.follow(position) + 4
        return start, self.span(start, width * self.scalar(_OFFSET, start - 4))

    def has(self, position: int, number: int) -> bool:
        """Whether a table stores the field with this id."""
        return any(self._slots(position)[number : number + 1])

    def span(self, start: int, length: int) -> memoryview:
        self._check(start, length)
        self._allowance -= length
        if self._allowance < 0:
            raise TosaError(
                f"the file's lists overlap, to more than the limit of {MAX_EXPANSION} times its size"
            )
        return self._data[start : start + length]

    def _check(self, start: int, length: int) -> None:
        if start < 0 or start + length > self._size:
            raise TosaError(
                f"the file is truncated or corrupt, or no flatbuffer: {length} bytes at offset {start} "
                f"lie outside its {self._size} bytes"
            )

    def scalar(self, layout: struct.Struct, position: int) -> Any:
        self._check(position, layout.size)
        return layout.unpack_from(self._data, position)[0]

    def follow(self, position: int) -> int:
        distance: int = self.scalar(_OFFSET, position)
        if distance < 4:
            raise TosaError(
                f"the file is corrupt, or no flatbuffer: the offset at {position} points at itself"
            )
        return position + distance

    def _slots(self, position: int) -> tuple[int, ...]:
        vtable = position - self.scalar(_SIGNED_OFFSET, position)
        if vtable not in self._vtables:
            size = self.scalar(_SHORT, vtable)
            if size < 4 or size % 2:
                raise TosaError(
                    f"the file is corrupt, or no flatbuffer: there is no table at offset {position}"
                )
            self._vtables[vtable] = struct.unpack(f"<{size // 2}H", self.span(vtable, size))[2:]
        return self._vtables[vtable]

    def _object(self, position: int, kind: str) -> Any:
        if kind == "table":
            return position
        if kind == "string":
            return self._string(position)
        count, start = self.scalar(_OFFSET, position), position + 4
        if kind == "bytes":
            return self.span(start, count)
        code, width = _NUMBER_LISTS[kind]
        numbers = struct.unpack(f"<{count}{code}", self.span(start, count * width))
        if code != "I":
            return numbers
        targets = [start + 4 * index + distance for index, distance in enumerate(numbers)]
        if kind == "strings":
            return [self._string(target) for target in targets]
        if len(set(targets)) < count:
            raise TosaError(f"the file is corrupt: the list at offset {position} holds one table twice")
        return targets

    def _string(self, position: int) -> str:
        if position not in self._strings:
            length = self.scalar(_OFFSET, position)
            text = self.span(position + 4, length + 1)
            if text[length]:
                raise TosaError(f"the file is corrupt: the string at offset {position} has no end")
            try:
                self._strings[position] = str(text[:length], "utf-8")
            except UnicodeDecodeError:
                raise TosaError(
                    f"the file is corrupt: the string at offset {position} is not UTF-8"
                ) from None
        return self._strings[position]
