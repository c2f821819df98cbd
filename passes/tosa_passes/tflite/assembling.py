"""Compiled parts and the CPU's operators, as one model with a memory plan.

Vela has fixed where a part's inputs and outputs lie in its scratch memory, and a part may overwrite its
inputs. So an input is copied first if it is needed later, or if another part has fixed its place.
"""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Mapping, Sequence

from tosa_ir.errors import TosaError
from tosa_ir.graph import Graph
from tosa_ir.tflite.model import ETHOS_U, Operator, Tensor
from tosa_ir.tflite.schema import ALIGNMENT
from tosa_passes.targets.ethos_u.emulator import Placed, Program
from tosa_passes.targets.ethos_u.emulator.program import ARENA
from tosa_passes.tflite import memory
from tosa_passes.tflite.parts import Divided, OnCpu, Part, copy

_OPTIONS = bytes([1, 4, 1])  # the number 1 as a flexbuffer, which the kernel asks for


def separate(divided: Divided) -> None:
    """Add the copies, after which each tensor belongs to one part at most."""
    steps, fixed = list[Part | OnCpu](), set[Tensor]()
    reads = [step.inputs if isinstance(step, Part) else step.op.operands for step in divided.steps]
    last_read = {x: number for number, read in enumerate([*reads, divided.model.main.outputs]) for x in read}
    for number, step in enumerate(divided.steps):
        if isinstance(step, Part):
            for place, tensor in enumerate(step.inputs):
                if tensor in fixed or last_read[tensor] > number:
                    step.inputs[place] = dataclasses.replace(tensor, name=f"{tensor.name}_for_npu{number}")
                    reason = f"it copies {tensor.name!r} to where the NPU reads it"
                    steps.append(copy(tensor, step.inputs[place], reason, divided.model.name))
            fixed.update(step.inputs + step.outputs)
        steps.append(step)
    divided.steps = steps


def assemble(divided: Divided, programs: Mapping[Part, Program]) -> int:
    """Give the model its operators and its plan, and return the size of its arena."""
    graph, blocks = divided.model.main, list[memory.Block]()
    graph.operators = []
    for step in divided.steps:
        if isinstance(step, OnCpu):
            graph.operators.append(step.op)
            continue
        program, name = programs[step], f"npu{len(blocks)}"
        commands, constants = (
            Tensor(f"{name}_{role}", "UINT8", (len(data),), data=data)
            for role, data in (
                ("commands", program.commands),
                ("constants", program.constants or bytes(ALIGNMENT)),
            )
        )
        scratch = Tensor(f"{name}_scratch", "UINT8", (program.arena,))
        arguments = next(Graph(step.module.operation).functions()).blocks[0].arguments
        # Vela drops an argument that nothing reads.
        inputs = [
            x
            for x, value in zip(step.inputs, arguments)
            if value.uses or len(program.inputs) == len(arguments)
        ]
        blocks.append({scratch: 0} | _places(inputs, program.inputs) | _places(step.outputs, program.outputs))
        operands: list[Tensor | None] = [commands, constants, scratch, scratch, *inputs]
        graph.operators.append(Operator(ETHOS_U, operands, step.outputs, custom_options=_OPTIONS))
    for other in divided.model.subgraphs[1:]:
        for tensor in other.tensors():
            tensor.offset = None
    size = memory.plan(graph, blocks)
    # The driver puts its own memory in the place of the fast one, which therefore needs no room in the plan.
    for op, program in zip(graph.npu_operators, programs.values()):
        if program.fast:
            op.inputs[3] = dataclasses.replace(
                op.operands[2], name=f"{op.operands[2].name}_fast", shape=(program.fast,)
            )
    return size


def _places(tensors: Sequence[Tensor], places: Sequence[Placed]) -> memory.Block:
    if any(place.region != ARENA for place in places):
        raise TosaError("TFLite Micro needs the NPU's inputs and outputs in its scratch memory")
    if [x.nbytes for x in tensors] != [math.prod(place.shape) * place.itemsize for place in places]:
        raise TosaError("Vela's result has other inputs or outputs than it was given")
    return {tensor: place.offset for tensor, place in zip(tensors, places)}
