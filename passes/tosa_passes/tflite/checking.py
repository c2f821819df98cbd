"""Runs the file that is to be written, and compares it with what was read."""

from __future__ import annotations

import functools
import zlib
from collections import Counter
from collections.abc import Sequence

import numpy as np

from tosa_ir.bindings import Context, Module
from tosa_ir.diagnostics import listening
from tosa_ir.errors import TosaError
from tosa_ir.interpreter import Interpreter
from tosa_ir.interpreter.comparison import compare
from tosa_ir.interpreter.probe import Probe
from tosa_ir.tflite.model import DTYPES, Model, Operator, Subgraph, Tensor
from tosa_ir.types import Array
from tosa_passes.targets.ethos_u.emulator import CommandError
from tosa_passes.targets.report import Run
from tosa_passes.tflite.runtime import Runtime

_CALLS, _CALLS_WITH_STATE = 2, 8
_FLOAT_TOLERANCE = 1e-6  # A module may round as it dequantises, where TFLite's kernel rounds once.


class Check:
    """The source's results for some calls in a row. The first has the `inputs`, if there are any."""

    def __init__(
        self,
        source: Model | Module,
        ends: Subgraph,
        context: Context,
        inputs: Sequence[Array] | None,
        seed: int,
    ) -> None:
        self._source, self._context, self._stand_ins = source, context, _StandIns()
        if isinstance(source, Model):
            has_state = any(x.is_variable or x.type == "RESOURCE" for x in source.main.tensors())
        else:
            has_state = bool(Interpreter(source).variables())
        rng = np.random.default_rng(seed)
        self._calls = [drawn_inputs(ends, rng) for _ in range(_CALLS_WITH_STATE if has_state else _CALLS)]
        self._calls[0] = self._calls[0] if inputs is None else list(inputs)

    @functools.cached_property
    def _expected(self) -> list[list[Array]]:
        if isinstance(self._source, Model):
            return list(map(Runtime(self._source, self._context, self._stand_ins).run, self._calls))
        interpreter = Interpreter(self._source)
        main = interpreter.function()
        return [interpreter.run(main, inputs, Probe(interpreter.variables())) for inputs in self._calls]

    def of(self, written: Model) -> Run:
        stand_ins, run = _StandIns(), Run(None, None, len(self._calls), 0, None, ())
        try:
            with listening(None):
                expected = self._expected
                found = list(map(Runtime(written, self._context, stand_ins).run, self._calls))
        except CommandError as error:
            return run._replace(wrong=error.message)
        except TosaError as error:
            return run._replace(unchecked=error.message)
        if compiled := self._stand_ins.counts - stand_ins.counts:
            return run._replace(unchecked=f"the interpreter cannot run {', '.join(compiled)}")
        for number, pairs in enumerate(map(zip, expected, found), 1):
            for tensor, (wanted, array) in zip(written.main.outputs, pairs):
                if fault := compare(wanted, array, _FLOAT_TOLERANCE).fault:
                    return run._replace(wrong=f"in call {number}, the output {tensor.name!r} {fault}")
        return run


def drawn_inputs(graph: Subgraph, rng: np.random.Generator) -> list[Array]:
    """Floats that are quantised span their integers, and keep away from the ties between them."""
    quantised = {op.inputs[0]: op.outputs[0] for op in graph.operators if op.name == "QUANTIZE"}
    arrays = []
    for tensor in graph.inputs:
        if tensor.type == "FLOAT32" and (stored := quantised.get(tensor)) and stored.scales:
            steps = _drawn(stored, rng) + rng.uniform(-0.4, 0.4, stored.shape) - stored.zero_point
            arrays.append((steps * stored.scales[0]).astype(np.float32))
        else:
            arrays.append(_drawn(tensor, rng))
    return arrays


def _drawn(tensor: Tensor, rng: np.random.Generator) -> Array:
    """Noise that is smooth in part, since layers average white noise away."""
    dtype, values = DTYPES[tensor.type], rng.random(tensor.shape)
    if len(tensor.shape) == 4:
        values = (values + 2 * rng.random((1, tensor.shape[1], 1, tensor.shape[3]))) / 3
    if dtype.kind == "f":
        return np.asarray(2 * values - 1, dtype)
    # Wide integers are mostly indices.
    least, most = (
        (np.iinfo(dtype).min, np.iinfo(dtype).max) if dtype.kind != "b" and dtype.itemsize < 4 else (0, 1)
    )
    return np.asarray(np.floor(least + values * (most + 1 - least)), dtype)


class _StandIns:
    """An operator that cannot be run gives noise, seeded by all that it reads: the same in both files."""

    def __init__(self) -> None:
        self.counts = Counter[str]()

    def __call__(self, op: Operator, inputs: list[Array]) -> list[Array]:
        self.counts[op.name] += 1
        rng = np.random.default_rng([zlib.crc32(array.tobytes()) for array in inputs])
        return [_drawn(tensor, rng) for tensor in op.outputs]
