"""Runs a .tflite file as TFLite Micro would: in one arena, with an emulator in place of the Ethos-U."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

import numpy as np

from tosa_ir.bindings import Context, new_context
from tosa_ir.errors import TosaError
from tosa_ir.interpreter import Interpreter
from tosa_ir.reading import printable, read_bytes
from tosa_ir.tflite.lowering import lower
from tosa_ir.tflite.model import DTYPES, ETHOS_U, Model, Operator, Subgraph, Tensor
from tosa_ir.tflite.parsing import parse
from tosa_ir.tflite.variables import VARIABLE_OPS, name_of
from tosa_ir.types import Array
from tosa_passes.targets.ethos_u.emulator import Npu
from tosa_passes.targets.ethos_u.emulator.memory import noise
from tosa_passes.targets.ethos_u.emulator.program import FAST

# From an operator and the values of its inputs to those of its outputs.
StandIn: TypeAlias = Callable[[Operator, list[Array]], list[Array]]

_MAX_BYTES = 2**30


def run_tflite(source: str | os.PathLike[str] | bytes, calls: Iterable[Sequence[Array]]) -> list[list[Array]]:
    """The outputs of a .tflite file, compiled or not, for each list of inputs in turn. Its state lasts."""
    if isinstance(source, bytes):
        model = parse(source, "<bytes>")
    else:
        model = parse(read_bytes(os.fspath(source)), printable(os.fspath(source)))
    return list(map(Runtime(model, new_context()).run, calls))


class Runtime:
    """State lasts from one run to the next. `stand_in` runs the operators that are not expressed in TOSA."""

    def __init__(self, model: Model, context: Context, stand_in: StandIn | None = None) -> None:
        self._model, self._context, self._stand_in = model, context, stand_in
        tensors = [tensor for graph in model.subgraphs for tensor in graph.tensors()]
        planned = max((x.offset + x.nbytes for x in tensors if x.offset is not None), default=0)
        needed = planned + sum(x.nbytes for x in tensors if x.offset is None and x.data is None)
        if needed > _MAX_BYTES:
            raise TosaError(f"it takes {needed:,} bytes to run, and the limit is {_MAX_BYTES:,}", model.name)
        arena = noise(planned, 0)
        self._bytes = {tensor: _memory_of(tensor, arena) for tensor in tensors}
        for tensor in tensors:
            if tensor.is_variable and tensor.data is None:
                self._bytes[tensor][:] = tensor.zero_point % 256 * (tensor.type == "INT8")
        self._steps: dict[Operator, Callable[[], None]] = {}
        self._handles: dict[Tensor, str] = {}
        self._variables: dict[str, Array] = {}
        self._started: set[int] = set()

    def run(self, inputs: Sequence[Array]) -> list[Array]:
        main = self._model.main
        wanted = [f"{tensor.type.lower()}{list(tensor.shape)}" for tensor in main.inputs]
        if wanted != (given := [f"{array.dtype}{list(array.shape)}" for array in inputs]):
            raise TosaError(f"the model takes {', '.join(wanted)}, not {', '.join(given)}", self._model.name)
        for tensor, array in zip(main.inputs, inputs):
            self._write(tensor, array)
        self._run(main)
        return [self._read(tensor) for tensor in main.outputs]

    def _run(self, graph: Subgraph) -> None:
        for op in graph.operators:
            try:
                if op not in self._steps:
                    self._steps[op] = self._prepared(op)
                self._steps[op]()
            except TosaError as error:
                error.diagnostics[0] = TosaError(error.message, error.position or op.location).diagnostics[0]
                raise

    def _read(self, tensor: Tensor) -> Array:
        if tensor.type not in DTYPES:
            raise TosaError(f"cannot hold {tensor.name!r}, which is {tensor.type}")
        return self._bytes[tensor].view(DTYPES[tensor.type]).reshape(tensor.shape).copy()

    def _write(self, tensor: Tensor, array: Array) -> None:
        if tensor.data is not None or array.nbytes != tensor.nbytes:
            raise TosaError(f"cannot write {array.nbytes} bytes to {tensor.name!r}")
        self._bytes[tensor][:] = np.frombuffer(array.tobytes(), np.uint8)

    def _prepared(self, op: Operator) -> Callable[[], None]:
        if op.name == ETHOS_U:
            return self._on_npu(op)
        if op.name in VARIABLE_OPS:
            return lambda: self._on_variable(op)
        # The operator alone, as a function of what it reads. Its state is in this runtime's memory.
        inputs = [tensor for tensor in dict.fromkeys(op.operands) if tensor.data is None and tensor.nbytes]
        plain = {
            tensor: dataclasses.replace(tensor, is_variable=False) for tensor in (*op.operands, *op.outputs)
        }
        alone = dataclasses.replace(
            op, inputs=[x and plain[x] for x in op.inputs], outputs=[plain[x] for x in op.outputs]
        )
        graph = Subgraph([plain[tensor] for tensor in inputs], alone.outputs, [alone])
        module, carried = lower(Model([graph], name=op.location), self._context, graph)
        if carried and not self._stand_in:
            raise TosaError(f"cannot run {op.name}: {carried[alone]}")
        interpreter = Interpreter(module)

        def step() -> None:
            if carried and self._stand_in:
                results = self._stand_in(op, [self._bytes[x] for x in op.operands if not x.is_variable])
            else:
                results = interpreter.run(interpreter.function(), list(map(self._read, inputs)))
            for tensor, array in zip(op.outputs, results):
                self._write(tensor, array)

        return step

    def _on_npu(self, op: Operator) -> Callable[[], None]:
        """The tensors after the commands are the NPU's regions. The driver has its own fast memory."""
        if len(op.operands) < 4 or op.operands[0].data is None:
            raise TosaError("an ethos-u op needs commands, constants and two scratch tensors")
        npu = Npu(bytes(op.operands[0].data))
        regions = dict(enumerate(self._bytes[tensor] for tensor in op.operands[1:] + op.outputs))
        if op.operands[1 + FAST] is not op.operands[FAST]:
            regions[FAST] = noise(len(regions[FAST]), FAST)
        return lambda: npu.execute(regions)

    def _on_variable(self, op: Operator) -> None:
        if op.name == "VAR_HANDLE":
            self._handles |= dict.fromkeys(op.outputs, name_of(op))
        elif op.name == "CALL_ONCE":
            if not 0 < (number := op.options.get("init_subgraph_index", 0)) < len(self._model.subgraphs):
                raise TosaError(f"there is no subgraph {number} to call")
            if number not in self._started:
                self._started.add(number)
                self._run(self._model.subgraphs[number])
        elif len(op.operands + op.outputs) != 2 or (op.operands + op.outputs)[0] not in self._handles:
            raise TosaError(f"{op.name} needs a variable's handle and a tensor")
        elif not op.outputs:
            self._variables[self._handles[op.operands[0]]] = self._read(op.operands[1])
        else:
            unset = np.zeros(op.outputs[0].nbytes, np.uint8)
            self._write(op.outputs[0], self._variables.get(self._handles[op.operands[0]], unset))


def _memory_of(tensor: Tensor, arena: Array) -> Array:
    if tensor.data is not None:
        return np.frombuffer(tensor.data, np.uint8)
    if tensor.offset is None:
        return np.zeros(tensor.nbytes, np.uint8)
    return arena[tensor.offset : tensor.offset + tensor.nbytes]
