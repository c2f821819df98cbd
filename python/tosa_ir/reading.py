"""Modules from MLIR text, MLIR bytecode and the formats in `formats`."""

from __future__ import annotations

import codecs
import io
import mmap
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import IO

from tosa_ir import target_env
from tosa_ir.bindings import Context, Location, Module, Operation, each_op, ir_of, mlir_errors, new_context
from tosa_ir.errors import Diagnostic, Position, TosaError, position_of
from tosa_ir.formats import BYTECODE_MAGIC, START_BYTES, format_for
from tosa_ir.screening import screen

_UNNAMED = "-"  # what the bindings call a source that is not a file
_OLDER_SIGNS = (  # Apart, so that each starts with plain text, which is searched for quickly.
    re.compile(rb'tosa\.const"\(\) <?\{value ='),
    re.compile(rb'_mode = "(?:IGNORE|[A-Z]+_ROUND)"'),
    re.compile(rb"<\{input_unsigned = \w+\}>"),  # not older, but a cast of LLVM 24
)
_NEWER_SYNTAX = re.compile(
    rb"\btosa\.(?:const(?:_shape)? +values|\w+ %[^\n{:]* (?:perms|axis|pad|kernel|min_val|acc_type))\("
)


def load(
    source: str | os.PathLike[str] | bytes, *, context: Context | None = None, name: str | None = None
) -> Module:
    """Read a verified module from a path, or from the bytes of a file, which errors then call `name`.

    The module lives in `context`, or else in a new one. It owns its data, so the file may then change.
    """
    context = new_context() if context is None else context
    if isinstance(source, bytes):
        return _from_bytes(source, context, printable(name or "<bytes>"), None)
    return read_file(os.fspath(source), context)


def read_file(path: str, context: Context, *, borrow: bool = False) -> Module:
    """With `borrow`, the weights of a bytecode file stay in it, so it must not be changed in place."""
    name, folder = printable(path), Path(path).parent
    try:
        with open(path, "rb") as file:
            if not (os.path.isfile(path) and os.path.getsize(path)):
                return _from_bytes(file.read(), context, name, None)
            start = os.pread(file.fileno(), START_BYTES, 0)
            # MLIR's parser takes no byte-order mark, and the bindings no path that is not UTF-8.
            if format_for(start, name) or start.startswith(codecs.BOM_UTF8):
                return _from_bytes(file.read(), context, name, folder)
            if start.startswith(BYTECODE_MAGIC):
                if not borrow or name != path:
                    return _from_bytecode(file, context, name)
                return _mapped(path, context, name)
            if name != path:
                return _from_bytes(file.read(), context, name, folder)
            # Mapped, so that a large model is in memory only as MLIR's parser holds it.
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
                is_older = _has_older_resources(screen(data, name))
    except OSError as error:
        raise TosaError(f"cannot read the file: {error.strerror}", name) from None
    if is_older and (module := _from_older(Path(path).read_bytes(), context, name)):
        return module
    try:
        return _parse(lambda ir: ir.Module.parseFile(path, context), context, name)
    except TosaError as error:
        return _in_other_syntax(Path(path).read_bytes(), context, name, error)


def read_bytes(path: str) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise TosaError(f"cannot read the file: {error.strerror}", printable(path)) from None


def printable(path: str) -> str:
    """A path as MLIR's locations can hold it, which is in UTF-8."""
    return os.fsencode(path).decode(errors="replace")


def _from_bytes(data: bytes, context: Context, name: str, folder: Path | None) -> Module:
    if format := format_for(data, name):
        return format.function("read")(data, context, name, folder)
    text = data.removeprefix(codecs.BOM_UTF8)
    if text.startswith(BYTECODE_MAGIC):
        return _from_bytecode(io.BytesIO(text), context, name)
    if _has_older_resources(screen(text, name)) and (module := _from_older(text, context, name)):
        return module
    try:
        module = _parse(lambda ir: ir.Module.parse(text, context), context, name)
    except TosaError as error:
        return _in_other_syntax(text, context, name, error)
    _name_locations(module.operation, name)
    return module


def _from_bytecode(source: IO[bytes], context: Context, name: str) -> Module:
    """MLIR leaves the weights in the file that it maps, so it gets a copy that no one else can reach.

    It would copy them out of a `bytes`, but refuses one that is not aligned as its resources are.
    """
    import shutil
    import tempfile

    try:
        with tempfile.NamedTemporaryFile() as copy:
            shutil.copyfileobj(source, copy)
            copy.flush()
            return _mapped(copy.name, context, name)
    except OSError as error:
        raise TosaError(f"cannot make a temporary copy of the file: {error.strerror}", name) from None


def _mapped(path: str, context: Context, name: str) -> Module:
    try:
        return _parse(lambda ir: ir.Module.parseFile(path, context), context, name, path)
    except TosaError:
        data = Path(path).read_bytes()
        if (respelled := target_env.respelled(data)) == data:
            raise
    return _from_bytecode(io.BytesIO(respelled), context, name)


def _parse(parse: Callable[..., Module], context: Context, name: str, parsed_as: str = _UNNAMED) -> Module:
    try:
        with mlir_errors(context):
            module = parse(ir_of(context))
            target_env.restore(module.operation)
            return module
    except TosaError as failure:
        error = failure
    except UnicodeDecodeError:  # in a message that quotes the file
        error = TosaError("cannot be parsed: it holds bytes that are not UTF-8")
    error.diagnostics = [_named(diagnostic, name, parsed_as) for diagnostic in error.diagnostics]
    raise error


def _has_older_resources(outline: bytes) -> bool:
    """Older text is otherwise found by failing to parse it, which would use up the names of its resources."""
    return b"dense_resource" in outline and any(sign.search(outline) for sign in _OLDER_SIGNS)


def _from_older(text: bytes, context: Context, name: str) -> Module | None:
    from tosa_ir import older

    def parse(respelled: bytes) -> Module:
        module = _parse(lambda ir: ir.Module.parse(respelled, context), context, name)
        _name_locations(module.operation, name)
        return module

    return older.read(text, context, name, parse)


def _in_other_syntax(text: bytes, context: Context, name: str, error: TosaError) -> Module:
    """The module in text that failed to parse with `error`."""
    if (respelled := target_env.respelled(text)) != text:
        return _from_bytes(respelled, context, name, None)
    if not _NEWER_SYNTAX.search(text) and (module := _from_older(text, context, name)):
        return module
    if _NEWER_SYNTAX.search(text) and ir_of(context).__name__ != "iree.compiler.ir":
        hint = (
            "this looks like the TOSA syntax of LLVM 24: install iree-base-compiler and read it with "
            "--bindings=iree.compiler, or print it in the generic form"
        )
        first = error.diagnostics[0]
        error.diagnostics[0] = first._replace(notes=[*first.notes, Diagnostic("note", first.position, hint)])
    raise error


def _named(diagnostic: Diagnostic, name: str, parsed_as: str) -> Diagnostic:
    position = diagnostic.position or Position(name)
    if position.file == parsed_as:
        position = position._replace(file=name)
    return diagnostic._replace(
        position=position, notes=[_named(note, name, parsed_as) for note in diagnostic.notes]
    )


def _name_locations(root: Operation, name: str) -> None:
    """Put the source's name into the locations that the parser made."""
    ir, context = ir_of(root), root.context

    def renamed(location: Location) -> Location:
        position = position_of(location)
        if (
            position is None
            or position.file != _UNNAMED
            or not str(location).startswith(f'loc("{_UNNAMED}":')
        ):
            return location
        return ir.Location.file(name, position.line, position.column, context)

    def visit(op: Operation) -> None:
        op.location = renamed(op.location)
        for index in range(len(op.regions)):
            for block in op.regions[index].blocks:
                for argument in block.arguments:
                    argument.set_location(renamed(argument.location))

    each_op(root, visit)
