"""Which operators of a TFLite model the NPU runs. Each goes there whole, or stays as it is."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence

from tosa_ir import ops
from tosa_ir.analysis.constants import is_constant
from tosa_ir.bindings import Context
from tosa_ir.errors import position_of
from tosa_ir.graph import Node, editing
from tosa_ir.tflite.lowering import lower, pruned
from tosa_ir.tflite.model import Model, Operator, Subgraph
from tosa_ir.tflite.variables import ACCESSES, VARIABLE_OPS, variables_of
from tosa_passes.rewrite import Rule
from tosa_passes.targets.curing import cure_in_place
from tosa_passes.targets.target import Target
from tosa_passes.targets.trials import lacked_in
from tosa_passes.tflite.parts import Divided, OnCpu, Part
from tosa_passes.transforms.partition.phases import groups_in, phases_of

_VIEWS = "RESHAPE", "SQUEEZE", "EXPAND_DIMS"


def divided(model: Model, context: Context, target: Target, cures: Sequence[Rule]) -> Divided:
    graph = pruned(model.main)
    module, reasons = lower(model, context, graph)
    by_location = {op.location: op for op in graph.operators}
    with editing(module.operation) as mirror:
        # A cure for a gather reads the whole tensor, many times over, where the CPU reads a few elements.
        marks = [(node.location, why) for node, why in lacked_in(mirror, target).items() if _is_gather(node)]
        marks += [(node.location, why) for node, why in cure_in_place(mirror, target, cures).items()]
    for location, reason in marks:
        if op := by_location.get(str(position_of(location))):
            reasons.setdefault(op, reason.partition(";")[0])  # The advice after that is for TOSA files.
    while more := _obstacles(graph, phases := _phases(model, graph, reasons)):
        reasons |= more

    on_npu = [op for group in groups_in(phases) for op in group]
    is_initialised = len(model.subgraphs) == 2 and any(op.name == "CALL_ONCE" for op in on_npu)
    others = [] if is_initialised else model.subgraphs[1:]
    result = Divided(
        dataclasses.replace(model, subgraphs=[dataclasses.replace(graph, operators=[]), *others])
    )
    for phase in filter(None, phases):
        if phase[0] in reasons:
            result.steps += [OnCpu(op, reasons[op]) for op in phase]
        else:
            part = _cut_out(graph, phase)
            result.steps.append(Part(lower(model, context, part).module, part.inputs, part.outputs))
    return result


def _is_gather(node: Node) -> bool:
    return isinstance(node, ops.Gather) and not is_constant(node.indices)


def _phases(model: Model, graph: Subgraph, on_cpu: dict[Operator, str]) -> list[list[Operator]]:
    """Operators that may touch the same state keep their order."""
    variables, sources = variables_of(model), dict[Operator, list[Operator]]()
    last: dict[object, Operator] = {}  # for each tensor or piece of state
    for op in graph.operators:
        state: list[object] = [x for x in op.operands + op.outputs if x.is_variable]
        if variables and op.name in ACCESSES and op not in on_cpu:
            state.append(variables[op.operands[0]])
        elif op in on_cpu:
            state.append("the CPU's")
        sources[op] = [last[key] for key in (*op.operands, *state) if key in last]
        last |= dict.fromkeys([*op.outputs, *state], op)
    return phases_of(graph.operators, sources.__getitem__, on_cpu)


def _obstacles(graph: Subgraph, phases: list[list[Operator]]) -> dict[Operator, str]:
    """The operators that must stay on the CPU after all, if the groups are these."""
    groups, found = groups_in(phases), dict[Operator, str]()
    if sum(any(op.name in VARIABLE_OPS for op in phase) for phase in phases) > 1:
        shared = [op for group in groups for op in group if op.name in VARIABLE_OPS]
        found |= dict.fromkeys(shared, "the variables are not all used by one part for the NPU")
    for group in groups:
        part = _cut_out(graph, group)
        booleans = {tensor for tensor in part.inputs + part.outputs if tensor.type == "BOOL"}
        for op in group:
            if booleans.intersection(op.operands + op.outputs):
                found[op] = "the NPU and the CPU store booleans differently"
            elif any(tensor.is_variable for tensor in op.operands + op.outputs):
                found[op] = "it works on a tensor that holds state"
        if all(op.name in _VIEWS for op in group):
            found |= dict.fromkeys(group, "it only changes a shape, which is not worth a call of the NPU")
    return found


def _cut_out(graph: Subgraph, group: list[Operator]) -> Subgraph:
    inside, made = set(group), dict.fromkeys(tensor for op in group for tensor in op.outputs)
    wanted = {*graph.outputs, *(x for op in graph.operators if op not in inside for x in op.operands)}
    read = dict.fromkeys(x for op in group for x in op.operands if x.data is None and x.nbytes)
    return Subgraph([x for x in read if x not in made], [x for x in made if x in wanted and x.nbytes], group)
