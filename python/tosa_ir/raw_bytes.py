"""The stored bytes of an elements attribute.

The bindings cannot read a resource at all, nor a dense attribute of bf16, fp8, i4 or i48. Bytecode holds
both verbatim, so we write an op that has only that attribute, and pick the bytes out. The format is
described in MLIR's docs/BytecodeFormat.md.
"""

from __future__ import annotations

from collections import deque

from tosa_ir.bindings import MlirAttribute, ir_of
from tosa_ir.errors import TosaError

_VERSION = 6  # The numbers below are those of this version, so it is asked for even if there is a newer one.
_ATTRIBUTES, _ATTRIBUTE_SIZES, _RESOURCES = 2, 3, 5
_DENSE_ELEMENTS_CODE = 18


class _Bytecode:
    """A file that keeps the pieces written to it. A payload is one piece, so it is not copied again."""

    def __init__(self, attribute: MlirAttribute) -> None:
        self._pieces: deque[bytes] = deque()
        self._rest = memoryview(b"")  # of the piece that is being read
        self.offset = 0
        ir = ir_of(attribute)
        holder = ir.Operation.create(
            "builtin.unrealized_conversion_cast",
            attributes={"held": attribute},
            loc=ir.Location.unknown(attribute.context),
            ip=False,
        )
        holder.write_bytecode(self, desired_version=_VERSION)
        self.take(4)  # magic
        if (version := self.varint()) != _VERSION:
            raise TosaError(
                f"cannot read a constant: these bindings write bytecode {version}, not {_VERSION}"
            )
        while self.byte():  # producer
            pass

    def write(self, piece: bytes) -> None:
        self._pieces.append(piece)

    def take(self, count: int) -> memoryview:
        self.offset += count
        if count and not self._rest:
            self._rest = memoryview(self._pieces.popleft())
        parts = [self._rest]
        while count > len(parts[-1]):
            count -= len(parts[-1])
            parts.append(memoryview(self._pieces.popleft()))
        parts[-1], self._rest = parts[-1][:count], parts[-1][count:]
        return parts[-1] if len(parts) == 1 else memoryview(b"".join(parts))

    def byte(self) -> int:
        while not self._rest:
            self._rest = memoryview(self._pieces.popleft())
        self.offset += 1
        first, self._rest = self._rest[0], self._rest[1:]
        return first

    def varint(self) -> int:
        first = self.byte()
        if first & 1:
            return first >> 1
        if first == 0:
            return int.from_bytes(self.take(8), "little")
        length = (first & -first).bit_length()
        return int.from_bytes(bytes([first]) + self.take(length - 1), "little") >> length

    def align(self, alignment: int) -> None:
        self.take(-self.offset % alignment)

    def enter(self, wanted: int) -> int:
        """Skip to the body of a section, and return its length."""
        while True:
            section, length = self.byte(), self.varint()
            if section & 0x80:
                self.align(self.varint())
            if section & 0x7F == wanted:
                return length
            self.take(length)


def resource_bytes(attribute: MlirAttribute) -> memoryview | None:
    """The blob of a `dense_resource`, or None if it has none."""
    bytecode = _Bytecode(attribute)
    if not bytecode.enter(_RESOURCES):
        return None
    alignment, size = bytecode.varint(), bytecode.varint()
    bytecode.align(alignment)
    return bytecode.take(size)


def dense_bytes(attribute: MlirAttribute) -> memoryview:
    """The raw data of a `dense` attribute of numbers: one element if it is a splat."""
    bytecode = _Bytecode(attribute)
    end = bytecode.enter(_ATTRIBUTE_SIZES) + bytecode.offset
    bytecode.varint(), bytecode.varint()  # how many attributes and types
    sizes: list[int] = []
    while bytecode.offset < end:
        bytecode.varint()  # dialect
        sizes += [bytecode.varint() >> 1 for _ in range(bytecode.varint())]
    bytecode.enter(_ATTRIBUTES)
    for size in sizes:
        end = bytecode.offset + size
        if bytecode.varint() == _DENSE_ELEMENTS_CODE:
            bytecode.varint()  # type
            return bytecode.take(bytecode.varint())
        bytecode.take(end - bytecode.offset)
    raise ValueError(f"no dense data in an attribute of type {attribute.type}")
