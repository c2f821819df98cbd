"""Located errors, in the form that compilers print: `file:line:col: error: message`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"(?::(\d+):(\d+))?')
_ESCAPE = re.compile(rb"\\(?:(\\)|([0-9A-F]{2}))")


class Position(NamedTuple):
    """A place in a source. Line 0 stands for the whole file, or for a name that is no file."""

    file: str
    line: int = 0
    column: int = 0

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}" if self.line else self.file


def position_of(location: Any) -> Position | None:
    """The first file position inside an MLIR location, else its first name."""
    # Read from the printed form: the classes for locations differ from one LLVM version to the next.
    found = _QUOTED.findall(str(location))
    for name, line, column in [match for match in found if match[1]] or found:
        unescaped = _ESCAPE.sub(lambda escape: escape[1] or bytes.fromhex(escape[2].decode()), name.encode())
        return Position(unescaped.decode(errors="replace"), int(line or 0), int(column or 0))
    return None


def located(where: Any) -> Position | None:
    """The position of an MLIR location, a position or a file's name."""
    if isinstance(where, str):
        return Position(where)
    return where if where is None or isinstance(where, Position) else position_of(where)


def raised_at(error: BaseException, path: str) -> Position:
    """The innermost line of a Python file that an exception came through."""
    line, frame = getattr(error, "lineno", None) or 0, error.__traceback__
    while frame:
        line = frame.tb_lineno if frame.tb_frame.f_code.co_filename == path else line
        frame = frame.tb_next
    return Position(path, line, 1)


class Diagnostic(NamedTuple):
    severity: str
    position: Position | None
    message: str
    notes: Sequence[Diagnostic] = ()

    @staticmethod
    def from_mlir(diagnostic: Any) -> Diagnostic:
        # MLIR attaches a dump of the op to its errors; the position already says which op it is.
        notes = [note for note in diagnostic.notes if not note.message.startswith("see current operation")]
        return Diagnostic(
            diagnostic.severity.name.lower(),
            position_of(diagnostic.location),
            diagnostic.message,
            [Diagnostic.from_mlir(note) for note in notes],
        )

    def __str__(self) -> str:
        place = f"{self.position}: " if self.position else ""
        return "\n".join([f"{place}{self.severity}: {self.message}", *map(str, self.notes)])


class TosaError(Exception):
    """Every failure that the input can cause. `where` is an MLIR location, a position or a file's name."""

    def __init__(self, message: str, where: Any = None) -> None:
        super().__init__(message)
        self.diagnostics = [Diagnostic("error", located(where), message)]

    @staticmethod
    def from_mlir(error: Any) -> TosaError:
        """The same failure as an `MLIRError`, with all its diagnostics."""
        converted = TosaError(error.message)
        if error.error_diagnostics:
            converted.diagnostics = [Diagnostic.from_mlir(found) for found in error.error_diagnostics]
        return converted

    @property
    def message(self) -> str:
        return self.diagnostics[0].message

    @property
    def position(self) -> Position | None:
        return self.diagnostics[0].position

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))
