"""What an older op holds, as plain values, and whether its form is an older one."""

from __future__ import annotations

import re
from typing import Any, NoReturn

from tosa_ir.bindings import Operation, attribute_of, ir_of
from tosa_ir.errors import TosaError
from tosa_ir.flatbuffer.schema import by_name
from tosa_ir.older.spelling import PREFIX
from tosa_ir.types import tensor_type

_RENAMED = {
    "div": "intdiv",
    "int_div": "intdiv",
    "reduce_prod": "reduce_product",
    "variable.read": "variable_read",
    "variable.write": "variable_write",
}
_GONE = ("fully_connected", "reluN")

# How many operands each op always had, and the attributes that have since become its further operands.
FORMER_ATTRIBUTES: dict[str, tuple[int, list[str]]] = {
    name: (count, names.split())
    for name, (count, names) in by_name(
        {
            "avg_pool2d negate": (1, "input_zp output_zp"),
            "conv2d conv3d depthwise_conv2d transpose_conv2d fully_connected": (3, "input_zp weight_zp"),
            "matmul": (2, "a_zp b_zp"),
            "mul": (2, "shift"),
            "pad": (2, "input_zp"),
            "rescale": (1, "multiplier shift input_zp output_zp"),
            "reshape": (1, "new_shape"),
            "resize": (1, "scale offset border"),
            "slice": (1, "start size"),
            "tile": (1, "multiples"),
        }
    ).items()
}

# The attributes that TOSA's ops have had. Any other is a user's own, and is kept as it is.
_KINDS = by_name(
    {
        "axis input_zp input1_zp output_zp weight_zp a_zp b_zp min_int max_int shift": "an integer",
        "min_fp max_fp min_val max_val": "a number",
        "kernel stride pad dilation out_pad out_shape new_shape start size multiples perms scale offset "
        "border output_size multiplier": "a list of integers",
        "stride_fp offset_fp": "a list of numbers",
        "round inverse local_bound scale32 double_round per_channel input_unsigned output_unsigned": "a flag",
        "mode nan_mode rounding_mode": "a choice",
        "identifier config operator_name domain_name implementation_attrs name sym_name": "a string",
        "acc_type type": "a type",
        "quantization_info": "a dictionary",
        "value values initial_value var_shape": "data",
    }
)
_OLDER_NAMES = ("value", "min_int", "double_round", "identifier", "quantization_info", "out_shape")


class Attributes(dict[str, Any]):
    def __missing__(self, name: str) -> NoReturn:
        raise TosaError(f"it has no attribute '{name}'")


def name_of(op: Operation) -> str:
    """Today's name for an op, without its dialect."""
    name = op.name.removeprefix(PREFIX)
    return _RENAMED.get(name, name)


def attributes_of(op: Operation) -> Attributes:
    # By name, because the bindings do not list the properties of an unregistered op.
    found, held = Attributes(), op.attributes
    for name, kind in _KINDS.items():
        if name in held:
            kind = "a list of integers" if (name, op.name) == ("shift", f"{PREFIX}rescale") else kind
            found[name] = _decoded(held[name], kind, name)
    restated = found.pop("quantization_info", {})
    if name_of(op) == "negate" and "input1_zp" in found:
        restated["input_zp"] = found.pop("input1_zp")
    for name, value in restated.items():
        if found.setdefault(name, value) != value:
            raise TosaError(f"it has two values for {name}")
    return found


def refuse_what_would_be_lost(op: Operation, found: Attributes) -> None:
    """An attribute that we do not know must not give way to a default."""
    name, kept = name_of(op), foreign_attributes(op)
    always, former = FORMER_ATTRIBUTES.get(name, (0, []))
    # The bindings do not list the properties of an unregistered op, but they print them.
    printed = str(op.get_asm(use_local_scope=True, large_elements_limit=1, assume_verified=True))
    lost = [key for key in re.findall(r"[{,] ?(\w+)(?= = |[,}])", printed) if key in op.attributes]
    lost = [key for key in lost if key not in _KINDS and key not in kept]
    wanted = [key for key in former[max(len(op.operands) - always, 0) :] if key.endswith(("_zp", "shift"))]
    if wanted:
        lost += [key for key in [*found, *kept] if key.endswith("_zp") and key not in former]
    data = tensor_type(op.operands[0].type) if len(op.operands) else None
    if data and not found.keys() >= {*wanted} and (name == "pad" or data.element.kind != "f"):
        ir = ir_of(op)
        numeric = ir.IntegerAttr | ir.FloatAttr | ir.DenseElementsAttr | ir.DictAttr
        lost += [key for key, held in kept.items() if "." not in key and isinstance(held, numeric)]
    if "conv" not in name.removesuffix("transpose_conv2d") and {*found.get("dilation", ())} - {1}:
        lost.append("dilation")
    if lost:
        raise TosaError(f"today's op has no place for its attribute '{lost[0]}', which may change its result")


def foreign_attributes(op: Operation) -> dict[str, Any]:
    named = [op.attributes[index] for index in range(len(op.attributes))]
    return {entry.name: entry.attr for entry in named if entry.name not in _KINDS}


def _decoded(attribute: Any, kind: str, name: str) -> Any:
    ir = ir_of(attribute)
    lists = (
        ir.ArrayAttr
        | ir.DenseI64ArrayAttr
        | ir.DenseI32ArrayAttr
        | ir.DenseI16ArrayAttr
        | ir.DenseI8ArrayAttr
    )
    if kind == "data":
        return attribute
    if kind.startswith("a list") and isinstance(attribute, lists):
        each = "an integer" if kind.endswith("integers") else "a number"
        entries = [attribute[index] for index in range(len(attribute))]
        return [
            entry if isinstance(entry, int) else _decoded(entry, each, f"each of {name}") for entry in entries
        ]
    if kind == "a dictionary" and isinstance(attribute, ir.DictAttr):
        if strangers := [entry.name for entry in attribute if not entry.name.endswith("_zp")]:
            raise TosaError(f"{name} holds only zero points, and not '{strangers[0]}'")
        return {entry.name: _decoded(entry.attr, "an integer", entry.name) for entry in attribute}
    if kind == "a choice" and (case := re.fullmatch(r'"(\w+)"|#tosa\.\w+<(\w+)>', str(attribute))):
        return (case[1] or case[2]).lower()
    if kind == "a string" and isinstance(attribute, ir.StringAttr):
        return attribute.value_bytes
    classes = {
        "an integer": ir.IntegerAttr,
        "a number": ir.IntegerAttr | ir.FloatAttr,
        "a flag": ir.BoolAttr,
        "a type": ir.TypeAttr,
    }
    if kind in classes and isinstance(attribute, classes[kind]):
        return attribute.value
    raise TosaError(f"{name} must be {kind}")


def _lacks_operands(op: Operation) -> bool:
    always, former = FORMER_ATTRIBUTES.get(name_of(op), (0, []))
    return always <= len(op.operands) < always + len(former)


def is_older(op: Operation) -> bool:
    """Whether an op has a name, operands or attributes that only older releases had."""
    ir, name, held = ir_of(op), op.name.removeprefix(PREFIX), op.attributes
    if name in _RENAMED or name in _GONE or _lacks_operands(op) or any(key in held for key in _OLDER_NAMES):
        return True
    if name in ("transpose", "pad"):
        return len(op.operands) > 1 and isinstance(op.operands[1].type, ir.ShapedType)
    return (
        (name == "variable" and "name" in held)
        or ("axis" in held and str(attribute_of(op, "axis")).endswith(": i64"))
        or ("kernel" in held and isinstance(held["kernel"], ir.ArrayAttr))
        or any(
            key in held and isinstance(held[key], ir.StringAttr)
            for key in ("mode", "nan_mode", "rounding_mode")
        )
    )


def is_of_today(op: Operation) -> bool:
    """Whether an op that is not older has a form that came with MLIR 20 or later."""
    return name_of(op) in (*FORMER_ATTRIBUTES, "const", "const_shape", "clamp", "transpose")
