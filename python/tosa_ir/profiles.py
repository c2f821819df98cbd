"""The element types that each op has in TOSA 1.0, and the profile or extension that gives each combination.

Profiles and extensions have the names that `tosa.target_env` gives them.
"""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence, Set
from typing import NamedTuple, TypeAlias

from tosa_ir import ops

# Alternatives: a target must have all of any one of them.
Needs: TypeAlias = tuple[frozenset[str], ...]


class Signature(NamedTuple):
    """Element types, in the order of the op's operands and results. That of a shape is `index`.

    The operands of a concat count as one where their types agree.
    """

    operands: tuple[str, ...]
    results: tuple[str, ...]
    accumulator: str | None = None


NARROWER = {"f64": "f32", "i64": "i32"}
_INTEGERS, _FLOATS, _FP8 = "i8 i16 i32", "f16 bf16 f32", "f8E4M3FN f8E5M2"
_EITHER = "pro_int|pro_fp"


def _each(sources: str, targets: str) -> str:
    return " ".join(f"{source},{target}" for source in sources.split() for target in targets.split())


# Each row has ops, their form, and the types that the form's letters may stand for.
# A combination needs what `_usual_needs` says, unless it is followed by `@` and something else.
_ROWS = [
    ("argmax", "A -> i32", f"i8 i16@int16 {_FLOATS} {_FP8}"),
    (
        "avg_pool2d",
        "A A A -> A : B",
        "i8,i32 i16,i32@int16 f16,f16 f16,f32 bf16,f32 f32,f32 f8E4M3FN,f16 f8E5M2,f16",
    ),
    (
        "conv2d conv3d depthwise_conv2d transpose_conv2d",
        "A B C A B -> C : D",
        "i8,i8,i32,i32 i8,i4,i32,i32 i16,i8,i48,i48 f16,f16,f16,f16 f16,f16,f16,f32 bf16,bf16,bf16,f32 "
        "f32,f32,f32,f32 f8E4M3FN,f8E4M3FN,f16,f16 f8E5M2,f8E5M2,f16,f16",
    ),
    ("fft2d", "A A -> A A", "f32@fft"),
    ("rfft2d", "A -> A A", "f32@fft"),
    ("matmul", "A A A A -> B", "i8,i32 i16,i48 f16,f16 f16,f32 bf16,f32 f32,f32 f8E4M3FN,f16 f8E5M2,f16"),
    ("max_pool2d", "A -> A", f"i8 i16@int16 {_FLOATS} {_FP8}"),
    ("clamp", "A -> A", f"i8 i16@int16 {_FLOATS}"),
    ("ceil cos erf exp floor log reciprocal reduce_product rsqrt sigmoid sin tanh", "A -> A", _FLOATS),
    ("abs reduce_sum", "A -> A", f"i32 {_FLOATS}"),
    ("reduce_max reduce_min", "A -> A", f"{_INTEGERS} {_FLOATS}"),
    ("logical_not reduce_all reduce_any", "A -> A", "i1"),
    ("bitwise_not", "A -> A", _INTEGERS),
    ("clz", "A -> A", "i32"),
    ("negate", "A A A -> A", f"{_INTEGERS} {_FLOATS}"),
    ("add sub", "A A -> A", f"i32@{_EITHER} {_FLOATS}"),
    ("mul", "A A i8 -> B", f"i8,i32 i16,i32 i32,i32@{_EITHER} f16,f16 bf16,bf16 f32,f32"),
    ("intdiv", "A A -> A", f"i32@{_EITHER}"),
    ("pow", "A A -> A", _FLOATS),
    ("maximum minimum", "A A -> A", f"i32 {_FLOATS}"),
    ("arithmetic_right_shift bitwise_and bitwise_or bitwise_xor", "A A -> A", _INTEGERS),
    ("logical_left_shift logical_right_shift", "A A -> A", f"i8@{_EITHER} i16@{_EITHER} i32@{_EITHER}"),
    ("logical_and logical_or logical_xor", "A A -> A", "i1"),
    ("equal greater greater_equal", "A A -> i1", f"i32 {_FLOATS}"),
    ("select", "i1 A A -> A", f"i1 {_INTEGERS} {_FLOATS}"),
    ("table", "A A -> B", "i8,i8 i16,i32@int16"),
    ("concat", "A -> A", f"i1 i8 i16@int16 i32 {_FLOATS} {_FP8}"),
    ("reverse transpose", "A -> A", f"i1 {_INTEGERS} {_FLOATS} {_FP8}"),
    ("reshape tile", "A index -> A", f"i1 {_INTEGERS} {_FLOATS} {_FP8}"),
    ("slice", "A index index -> A", f"i1 {_INTEGERS} {_FLOATS} {_FP8}"),
    ("pad", "A index A -> A", f"i1 {_INTEGERS} {_FLOATS} {_FP8}"),
    ("gather", "A i32 -> A", f"{_INTEGERS} {_FLOATS} {_FP8}"),
    ("scatter", "A i32 A -> A", f"{_INTEGERS} {_FLOATS} {_FP8}"),
    ("resize", "A index index index -> B", "i8,i8 i8,i32 i16,i16@int16 i16,i48 f16,f16 bf16,bf16 f32,f32"),
    ("cast", "A -> B", f"{_each('i1', _INTEGERS)} {_each(_INTEGERS, 'i1')}"),
    ("cast", "A -> B", "i8,i16 i8,i32 i16,i8 i16,i32 i32,i8 i32,i16 f16,f32 f32,f16 bf16,f32 f32,bf16"),
    ("cast", "A -> B", f"{_each(_INTEGERS, _FLOATS)} {_each(_FLOATS, _INTEGERS)}"),
    ("cast", "A -> B", f"{_each(_FP8, _FLOATS)} {_each(_FLOATS, _FP8)}"),
    ("rescale", "A i32 i8 A B -> B", _each(_INTEGERS, _INTEGERS)),
    ("rescale", "A i16 i8 A B -> B", _each(f"{_INTEGERS} i48", _INTEGERS)),
    ("const", "-> A", f"i1 i4 i8@{_EITHER} i16@{_EITHER} i32@{_EITHER} i48 {_FLOATS} {_FP8}"),
    ("identity", "A -> A", f"i1 i4 i8@{_EITHER} i16@{_EITHER} i32@{_EITHER} i48 {_FLOATS} {_FP8}"),
    ("const_shape", "-> A", f"index@{_EITHER}"),
    ("variable variable_read", "-> A", "i8@pro_int+variable f16@pro_fp+variable f32@pro_fp+variable"),
    ("variable_write", "A ->", "i8@pro_int+variable f16@pro_fp+variable f32@pro_fp+variable"),
]
_OF_ANY_TYPES = {"custom": _EITHER, "cond_if": "controlflow", "while_loop": "controlflow", "yield": _EITHER}
_EXTENSIONS = {"i4": "int4", "i48": "int16", "bf16": "bf16", "f8E4M3FN": "fp8e4m3", "f8E5M2": "fp8e5m2"}
_ROUNDING = {"double_round": "doubleround", "inexact_round": "inexactround"}


def _usual_needs(elements: Sequence[str]) -> str:
    if extensions := [_EXTENSIONS[element] for element in elements if element in _EXTENSIONS]:
        return "+".join(extensions)
    if "f16" in elements or "f32" in elements:
        return "pro_fp"
    return _EITHER if set(elements) == {"i1"} else "pro_int"


def _parse_needs(text: str) -> Needs:
    return tuple(frozenset(alternative.split("+")) for alternative in text.split("|"))


@functools.cache
def signatures(op_name: str) -> Mapping[Signature, Needs]:
    """The types that an op such as `tosa.add` may have. Empty if 1.0 lacks it, or it takes any types."""
    found = {}
    for names, form, combinations in _ROWS:
        if op_name not in [f"tosa.{name}" for name in names.split()]:
            continue
        for combination in combinations.split():
            listed, _, needs = combination.partition("@")
            elements = listed.split(",")
            types, _, accumulator = form.translate(dict(enumerate(elements, ord("A")))).partition(" : ")
            operands, results = (tuple(side.split()) for side in types.split("->"))
            signature = Signature(operands, results, accumulator or None)
            found[signature] = _parse_needs(needs or _usual_needs(elements))
    return found


def signature_of(node: ops.Node) -> Signature:
    """A quantised type counts as its integers. So does an unsigned one at a rescale, whose flags say so."""
    if isinstance(node, ops.Variable):
        return Signature((), (node.type,))
    operands, results = [value.dtype for value in node.inputs], [value.dtype for value in node.outputs]
    if isinstance(node, ops.Concat):
        operands = list(dict.fromkeys(operands))
    elif isinstance(node, ops.Rescale):
        operands, results = ([name.removeprefix("u") for name in side] for side in (operands, results))
    accumulator = node.acc_type if isinstance(node, ops.Convolution | ops.AvgPool2d) else None
    return Signature(tuple(operands), tuple(results), accumulator)


def needs_of(node: ops.Node) -> Needs:
    """What a target must have to run an op. There is no alternative if TOSA 1.0 lacks the op or its types."""
    if node.name.startswith("tosa.") and (needs := _OF_ANY_TYPES.get(node.name.removeprefix("tosa."))):
        return _parse_needs(needs)
    if not signatures(node.name):
        return ()
    mode = (
        node.rounding_mode
        if isinstance(node, ops.Rescale)
        else node.mode
        if isinstance(node, ops.Resize)
        else None
    )
    return needs_for(node.name, signature_of(node), mode)


def needs_for(op_name: str, signature: Signature, mode: str | None = None) -> Needs:
    """The same for an op that is not in the IR. `mode` is that of a resize, or a rescale's rounding mode."""
    found = signatures(op_name).get(signature, ())
    if mode in _ROUNDING:
        return tuple(alternative | {_ROUNDING[mode]} for alternative in found)
    if op_name == "tosa.resize" and signature.results[0].startswith("i"):
        widens = signature.results[0] != signature.operands[0]
        return found if widens == (mode == "bilinear") else ()
    return found


def is_met(needs: Needs, available: Set[str] | None = None) -> bool:
    """`available` holds a target's profiles and extensions. None stands for all that there are."""
    return any(available is None or alternative <= available for alternative in needs)


def is_in_tosa_1_0(node: ops.Node, available: Set[str] | None = None) -> bool:
    """Whether TOSA 1.0 has this op with these element types. Shapes and the level are not looked at."""
    return is_met(needs_of(node), available)


def is_in_tosa_1_0_once_narrowed(node: ops.Node) -> bool:
    """The same, but that f64 may stand for f32 throughout an op, and i64 for i32."""
    if is_in_tosa_1_0(node):
        return True
    operands, results, accumulator = signature_of(node)
    if {"f32", "f64"} <= {*operands, *results}:
        return False
    narrow = [tuple(NARROWER.get(name, name) for name in side) for side in (operands, results)]
    accumulator = accumulator and NARROWER.get(accumulator, accumulator)
    return Signature(narrow[0], narrow[1], accumulator) in signatures(node.name)


def spelled(node: ops.Node) -> str:
    """An op's types for a message, as in `add(i8, i8) -> i8`."""
    operands, results, _ = signature_of(node)
    return f"{node.name.removeprefix('tosa.')}({', '.join(operands)}) -> {', '.join(results)}"


def gives(op_name: str, element: str, available: Set[str] | None = None) -> bool:
    """Whether some form of an op has a result of this element type, for an op that is not made yet."""
    return any(
        element in signature.results and is_met(needs, available)
        for signature, needs in signatures(op_name).items()
    )
