"""TOSA text from MLIR 15 to 21. docs/older-files.md says what is read.

MLIR's own parser reads it, once `spelling` has made the TOSA ops those of a dialect that it does not know.
`forms` then describes each as a plain operator, `upgrades` says what stands for that today, and `replacing`
puts that in its place.
"""

from __future__ import annotations

from collections.abc import Callable

from tosa_ir.bindings import Context, Module, Operation, each_op, verify
from tosa_ir.diagnostics import remark
from tosa_ir.errors import TosaError, located
from tosa_ir.older import forms, spelling
from tosa_ir.older.replacing import Replacer


def read(text: bytes, context: Context, name: str, parse: Callable[[bytes], Module]) -> Module | None:
    """The module in today's form, or None if the text has no form of another release.

    `parse` is MLIR's parser, with errors that name the file.
    """
    if (without_newer := spelling.without_newer_properties(text)) != text:
        return parse(without_newer)
    respelled, looks_older = spelling.respelled(text)
    allowed, context.allow_unregistered_dialects = context.allow_unregistered_dialects, True
    try:
        module = parse(respelled)
    except TosaError as error:
        if not (looks_older or spelling.has_older_signs(respelled)):
            return None
        raise _reworded(error, _op_at(error, text, name)) from None
    finally:
        context.allow_unregistered_dialects = allowed
    everything: list[Operation] = []
    each_op(module.operation, everything.append)
    ours = [op for op in everything if op.name.startswith(spelling.PREFIX)]
    is_older = looks_older or any(map(forms.is_older, ours))
    others = [op for op in everything if not (allowed or op.name.startswith(spelling.PREFIX))]
    if unknown := [op for op in others if not context.is_registered_operation(op.name)]:
        raise _unregistered(unknown)
    # Unequal ranks and the like are all that marks some older files. Beside today's forms they are mistakes.
    if not is_older and any(map(forms.is_of_today, ours)):
        return None
    replacer = Replacer(context)
    try:
        for op in ours:
            op_name = spelling.original_name(op.name)
            replacer.replace(op)
        op_name = ""
        verify(module.operation)
    except TosaError as error:
        if not is_older:
            return None
        raise _reworded(error, op_name or _op_at(error, text, name)) from None
    if not (is_older or replacer.first_changed):
        return None
    message = "this file has the TOSA syntax of an older MLIR, and was upgraded to today's"
    first = located(replacer.first_changed)
    remark(message, first if first and first.file == name else name)
    return module


def _unregistered(found: list[Operation]) -> TosaError:
    """All are named, since the first is often only a helper of the op that a converter could not lower."""
    first, *others = [f"'{name}'" for name in dict.fromkeys(op.name for op in found)]
    rest = f", and so {'is' if len(others) == 1 else 'are'} {', '.join(others)}" if others else ""
    advice = (
        "export the model without such ops, or read it with --allow-unregistered-dialect and replace them "
        "with --tosa-legalize=rules=FILE.py"
    )
    return TosaError(f"{first} is of an unregistered dialect{rest}: {advice}", found[0].location)


def _op_at(error: TosaError, text: bytes, name: str) -> str | None:
    position = error.position
    return spelling.op_at(text, position.line) if position and position.file == name else None


def _reworded(error: TosaError, op: str | None) -> TosaError:
    preamble = f"this file is from an older MLIR, and {f'its {op!r}' if op else 'it'} cannot be upgraded"
    first = error.diagnostics[0]
    message = first.message.replace(f"'{spelling.PREFIX}", "'tosa.")
    error.diagnostics[0] = first._replace(message=f"{preamble}: {message}")
    return error
