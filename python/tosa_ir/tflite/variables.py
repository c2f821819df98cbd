"""TFLite's resource variables: which handle stands for which, and what each starts as."""

from __future__ import annotations

import dataclasses

from tosa_ir.tflite.model import Model, Operator, Tensor

ACCESSES = "READ_VARIABLE", "ASSIGN_VARIABLE"
VARIABLE_OPS = "CALL_ONCE", "VAR_HANDLE", *ACCESSES


def variables_of(model: Model) -> dict[Tensor, Tensor] | None:
    """For each handle, a tensor with its variable's name and first value.

    None if they cannot be TOSA's variables: each must keep one shape, and be used by the main subgraph alone,
    apart from being given a constant before the first call.
    """
    handles = [op for graph in model.subgraphs for op in graph.operators if op.name == "VAR_HANDLE"]
    names = {handle: name_of(op) for op in handles for handle in op.outputs}
    first = {op.options.get("init_subgraph_index") for op in model.main.operators if op.name == "CALL_ONCE"}
    if not first <= set(range(1, len(model.subgraphs))):
        return None
    variables: dict[str, Tensor] = {}
    for number, graph in reversed(list(enumerate(model.subgraphs))):
        for op in graph.operators:
            if op.name == "VAR_HANDLE" or not (number in first or any(x in names for x in op.operands)):
                continue
            if op.name not in ACCESSES or len(op.operands + op.outputs) != 2 or op.inputs[0] not in names:
                return None
            handle, value = op.operands + op.outputs
            if number and (number not in first or op.outputs or value.data is None):
                return None
            start = dataclasses.replace(value, name=names[handle], data=value.data if number else None)
            known = variables.setdefault(start.name, start)
            if (known.type, known.shape) != (value.type, value.shape) or not value.nbytes:
                return None
            known.data = start.data or known.data
    return {handle: variables[name] for handle, name in names.items() if name in variables}


def name_of(handle: Operator) -> str:
    parts = [handle.options.get(key) for key in ("container", "shared_name")]
    return "/".join(str(part, "utf-8", "replace") for part in parts if part) or "variable"
