"""Which schema a file has. The version that it stores, if any, is not enough to tell."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from tosa_ir.errors import TosaError
from tosa_ir.flatbuffer import v1
from tosa_ir.flatbuffer.schema import BLOCK, GRAPH, OPERATOR, REGION, VERSION, Schema
from tosa_ir.flatbuffer.wire import Reader, fields

_NAME_AND_TYPE = fields("name:string shape:unused type:enum")

# Field ids.
_MINOR, _DRAFT = 1, 3
_BLOCK_TENSORS, _BLOCK_SHAPES = 2, 5
_QUANT_INFO = 6
_SOFTWARE_VERSION = 2


def _refusal(finding: str) -> TosaError:
    return TosaError(
        f"{finding}; the schemas that can be read are 0.20, 0.70, 0.80, 0.90, 1.0 and the 1.1 drafts that "
        "follow it"
    )


def detect(reader: Reader) -> Schema:
    graph = reader.table(reader.root, GRAPH)
    body, position = graph["body"], graph["version"]
    if not body:
        raise TosaError("the file holds no graph: it is empty, corrupt or no TOSA flatbuffer")
    if position is None or not reader.has(position, _MINOR):
        return _unversioned(reader, body)
    version = reader.table(position, VERSION)
    number = version["major"], version["minor"]
    if number == (0, 20):
        return _unversioned(reader, body)
    if number in ((0, 70), (0, 80), (0, 90)):
        from tosa_ir.flatbuffer import v0_80

        return v0_80.SCHEMA._replace(name=f"0.{version['minor']}")
    stamp = "{major}.{minor}.{patch}".format(**version)
    if number not in ((1, 0), (1, 1)):
        raise _refusal(f"the file has schema {stamp}")
    is_draft = version["draft"] or not reader.has(position, _DRAFT)
    if is_draft and not version["patch"] and not reader.has(reader.root, _SOFTWARE_VERSION):
        _check_draft(reader, body, stamp)
    return v1.SCHEMA._replace(name=f"1.{version['minor']}")


def _operators(reader: Reader, blocks: Sequence[int]) -> Iterator[dict[str, Any]]:
    """Each operator's table, with its block's `block_inputs` and the numbers of its `types`, inputs first."""
    for position in blocks:
        block = reader.table(position, BLOCK)
        tensors = [reader.table(tensor, _NAME_AND_TYPE) for tensor in block["tensors"]]
        types, inputs = {tensor["name"]: tensor["type"] for tensor in tensors}, set(block["inputs"])
        for operator in block["operators"]:
            table = reader.table(operator, OPERATOR)
            used = [types.get(name) for name in (*table["inputs"], *table["outputs"])]
            yield table | {"position": operator, "types": used, "block_inputs": inputs}


def _unversioned(reader: Reader, body: Sequence[int]) -> Schema:
    """Up to 0.60 the version was the schema's default, so it was not stored."""
    finding = "the file stores no version, and seems to have schema"
    if not any(reader.has(entry, _BLOCK_TENSORS) for entry in body):
        raise _refusal(f"{finding} 0.60")
    operators = list(_operators(reader, body))
    # Operators without inputs tell most. CONST and PLACEHOLDER are 62 and 63 in 0.20, and 63 and 64 in
    # 0.21. From 0.22 there is only CONST, as 64.
    sources = {
        (op["op"], op["block_inputs"].issuperset(op["outputs"]))
        for op in operators
        if not op["inputs"] and op["op"] in (62, 63, 64)
    }
    if sources & {(63, False), (64, True)}:
        raise _refusal(f"{finding} 0.21")
    # Failing those: FLOAT is 9 only while the operators below GATHER have the numbers of 0.20.
    only_floats = all(op["op"] < 58 for op in operators) and any(9 in op["types"] for op in operators)
    if (64, False) not in sources and (sources or only_floats):
        from tosa_ir.flatbuffer import v0_20

        return v0_20.SCHEMA
    if any(reader.has(op["position"], _QUANT_INFO) for op in operators):
        raise _refusal(f"{finding} 0.22, 0.23 or an early 0.30")
    raise _refusal(f"{finding} 0.22, 0.23, 0.30, 0.40 or 0.50, which cannot be told apart")


def _check_draft(reader: Reader, regions: Sequence[int], stamp: str) -> None:
    """For a year, drafts of 1.0.0 and 1.1.0 kept the numbers of 0.x: for operators until January 2025, and
    for types until April. Read as 1.0, ADD would be TANH and f32 would be f16. So a draft needs proof.
    """
    blocks = [block for region in regions for block in reader.table(region, REGION)["blocks"]]
    if any(reader.has(block, _BLOCK_SHAPES) for block in blocks):  # a list that came later still
        return
    operators = list(_operators(reader, blocks))
    if any(_has_final_types(op) for op in operators):
        return
    if all(op["tag"] for op in operators):
        raise _refusal(
            f"the file is a draft of {stamp}, and seems to have a schema from early 2025, whose types are "
            "numbered differently from those of 1.0"
        )
    raise _refusal(
        f"the file is a draft of {stamp}, and seems to have the schema of the 1.0 release candidate (rc0), "
        "whose operators are numbered differently from those of 1.0"
    )


def _has_final_types(op: dict[str, Any]) -> bool:
    """Whether the first operand would, by the old numbers, have a type that the operator never took."""
    element = v1.ELEMENTS.get(op["types"][0]) if op["inputs"] else None
    if element in ("i8", "f32"):  # once i4 and i48
        return bool(op["op"] <= v1.CODES["GATHER"] or op["op"] == op["tag"] == v1.CODES["CAST"])
    takes_no_i16 = "ABS ADD CLZ EQUAL GREATER GREATER_EQUAL INTDIV MAXIMUM MINIMUM REDUCE_SUM SUB"
    return element == "i32" and op["op"] == op["tag"] and v1.OPERATORS.get(op["op"]) in takes_no_i16.split()
