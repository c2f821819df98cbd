"""The few changes that let today's parser read older text. Each op stays at its line and column."""

from __future__ import annotations

import re

# A dialect that no one has. Its short name leaves room for the quotes and brackets of the generic form.
PREFIX = "_."

_GAP = rb"(?:\s|//[^\r\n]*+)*+"
_VALUE = rb"%[\w$.-]++(?:#\d+)?"
_PIECES = re.compile(
    rb"|".join(
        [
            rb'"tosa\.(?P<generic>[\w.]+)"(?=\s*\(\s*[%)])',
            rb'(?P<opaque>opaque<"\w+", *"0xDEADBEEF">)',
            rb'(?P<text>"[^"\\\n]*+(?:\\.[^"\\\n]*+)*+"|//[^\r\n]*+)',
            rb"#tosa(?:\.|(?P<open><))\w+_quant<(?P<zero_points>[^<>]*)>(?(open)>)",
            rb"(?<![\w.$#!@%^-])tosa\.(?:"
            rb"variable\.(?P<access>read|write)\b"
            rb"|cond_if(?P<condition>\s+" + _VALUE + rb")(?=\s*(?P<next>->|\{))"
            rb"|(?P<custom>\w++)(?:[ \t]?(?P<operands>"
            + (_GAP + _VALUE + rb"(?:" + _GAP + rb"," + _GAP + _VALUE + rb")*+")
            + rb")|(?=\s*[{:])))",
        ]
    )
)
# These have kept their form, and hold regions or end them.
_UNCHANGED = (b"cond_if", b"while_loop", b"yield")
# Only for text that does not parse even now, so that its error can still say that it is older.
_SIGNS = re.compile(
    rb'"_\.const" *\(\) *<?\{ *value *=|\b(?:new_shape|min_fp|double_round|quantization_info) *=|"_\.(?:'
    rb'fully_connected|reduce_prod|int_div|div|reluN)"|"_\.(?:transpose|mul|matmul)" *\(%[^,()]*,[^,()]*\)'
    rb"|\b(?:nan|rounding)_mode *= *\""
)
# LLVM 24 gave the cast a property. MLIR 22 takes it only among the other attributes.
_NEWER_CAST = re.compile(rb'("tosa\.cast" *\([^()]*\) *)<\{ *input_unsigned *= *(true|false) *\}>( *\{)?')


def without_newer_properties(text: bytes) -> bytes:
    def respell(found: re.Match[bytes]) -> bytes:
        moved = b"{input_unsigned = true" + (b"," if found[3] else b"}")
        return (found[1] + (moved if found[2] == b"true" else found[3] or b"")).ljust(len(found[0]))

    return _NEWER_CAST.sub(respell, text)


def respelled(text: bytes) -> tuple[bytes, bool]:
    """The text with its TOSA ops in the generic form and in our dialect, and whether it is plainly older."""
    is_older = False

    def respell(found: re.Match[bytes]) -> bytes:
        nonlocal is_older
        name = found["generic"] or found["custom"]
        if found["text"] or name in _UNCHANGED:
            return found[0]
        if name:
            operands = b"(%s)" % (found["operands"] or b"") if found["custom"] else b""
            return (b'"%s%s"%s' % (PREFIX.encode(), name, operands)).ljust(len(found[0]))
        is_older = True
        if found["access"]:
            return b"tosa.variable_" + found["access"]
        if found["condition"]:  # Its type could be no other.
            return found[0] + b" : tensor<i1>" + b" -> ()" * (found["next"] == b"{")
        new = b"dense_resource<__elided__>" if found["opaque"] else b"{%s}" % found["zero_points"]
        return new.ljust(len(found[0]))

    return _PIECES.sub(respell, text), is_older


def has_older_signs(respelled: bytes) -> bool:
    lines = (
        respelled[respelled.rfind(b"\n", 0, sign.start()) + 1 : sign.start()]
        for sign in _SIGNS.finditer(respelled)
    )
    return any(b"//" not in line for line in lines)


def original_name(name: str) -> str:
    return "tosa." + name.removeprefix(PREFIX)


def op_at(text: bytes, line: int) -> str | None:
    """The name of the op that starts on a line, if one does."""
    lines = text.split(b"\n", line)
    found = (
        re.match(rb'\s*(?:%[^=]*=\s*)?"?([a-z]\w*(?:\.\w+)+)', lines[line - 1])
        if 0 < line <= len(lines)
        else None
    )
    return found[1].decode() if found else None
