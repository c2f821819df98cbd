"""A module as one part for the NPU, between the QUANTIZE and DEQUANTIZE of its float ends.

Exporters spell those two in many ways, so they are told by what they compute.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable

import numpy as np

from tosa_ir import ops
from tosa_ir.analysis.int8 import is_narrow
from tosa_ir.bindings import Module, ir_of
from tosa_ir.builder.quantisation import quantisation_of
from tosa_ir.diagnostics import listening
from tosa_ir.ends import End, recorded_ends
from tosa_ir.errors import TosaError, position_of
from tosa_ir.graph import Graph, Node, Value, edit
from tosa_ir.interpreter import Interpreter
from tosa_ir.tflite.model import DTYPES, Model, Operator, Subgraph, Tensor
from tosa_ir.types import Array, integer_range
from tosa_passes.tflite.parts import Divided, OnCpu, Part
from tosa_passes.transforms.partition.outlining import Outline, outline_of

_TYPES: dict[object, str] = {dtype: name for name, dtype in DTYPES.items()}
_SAMPLES = 256


def divided(module: Module) -> Divided:
    interpreter = Interpreter(module)
    function = interpreter.function()
    *body, end = function.blocks[0].nodes()
    inputs, outputs = (
        [_tensor(value, record, f"{side}{n}") for n, (value, record) in enumerate(zip(values, records))]
        for side, values, records in zip(
            ("input", "output"), (function.blocks[0].arguments, end.inputs), recorded_ends(function.op)
        )
    )
    ends, first, last = _Ends(body), list[OnCpu](), list[OnCpu]()
    taken, given = list(zip(function.blocks[0].arguments, inputs)), list(zip(end.inputs, outputs))
    for value, tensor in [pair for pair in taken if pair[0].is_float]:
        taken.remove((value, tensor))
        for stored in ends.after(value):
            taken.append((stored, ends.quantised(value, stored, tensor)))
            first.append(_on_cpu("QUANTIZE", tensor, taken[-1][1], stored))
    for number, (value, tensor) in enumerate(given):
        if value.is_float:
            stored = ends.before(value)
            given[number] = stored, ends.quantised(value, stored, tensor)
            last.append(_on_cpu("DEQUANTIZE", given[number][1], tensor, value))
    core = Outline(
        [node for node in body if node not in ends.nodes], [v for v, _ in taken], [v for v, _ in given]
    )
    known = {*core.inputs, *(value for node in core.nodes for value in node.outputs)}
    if stray := [node for node in core.nodes if not known.issuperset(node.inputs)]:
        raise _left_over(stray[0])
    if not core.nodes or not known.issuperset(core.outputs):
        raise _left_over(end)
    part = Part(core.module(), [tensor for _, tensor in taken], [tensor for _, tensor in given])
    for node in interpreter.graph.nodes():
        if isinstance(node, ops.Variable):
            node.op.clone(ip=ir_of(node.op).InsertionPoint.at_block_begin(part.module.body))
    graph = Graph(part.module.operation)
    edit.erase_unused(graph, graph.nodes())
    name = (position_of(function.location) or ["the module"])[0]
    return Divided(Model([Subgraph(inputs, outputs, [])], name=name), [*first, part, *last])


def _tensor(value: Value, record: End, name: str) -> Tensor:
    shape = value.maybe_type and value.maybe_type.static_shape
    if shape is None or value.element.dtype not in _TYPES or value.dtype in ("i1", "i4", "i48", "f16", "f64"):
        raise TosaError(
            f"a .tflite file for an Ethos-U cannot take or give a {value.mlir.type}", value.mlir.location
        )
    if not record.scale and (found := quantisation_of(str(value.type.element_type))) and found.axis is None:
        record = End(record.name, found.scales[0], found.zero_point)
    scaling = ([record.scale], [record.zero_point]) if record.scale else ((), ())
    return Tensor(record.name or name, _TYPES[value.element.dtype], shape, *scaling)


def _on_cpu(name: str, source: Tensor, target: Tensor, like: Value) -> OnCpu:
    op = Operator(name, [source], [target], version=2, location=str(position_of(like.mlir.location)))
    return OnCpu(op, "an Ethos-U has no floats")


def _left_over(node: Node) -> TosaError:
    only = "only a quantisation of an input or a dequantisation of an output can go to the CPU"
    return TosaError(f"'{node.name}' is left over: unless the input is a .tflite file, {only}", node.location)


class _Ends:
    """`nodes` collects the ops between the float ends and the nearest narrow integers."""

    def __init__(self, body: list[Node]) -> None:
        self._body, self._fixed, self.nodes = body, set[Node](), set[Node]()
        for node in body:
            if node.is_pure and all(value.producer in self._fixed for value in node.inputs):
                self._fixed.add(node)

    def after(self, argument: Value) -> list[Value]:
        wide, found = {argument}, []
        for node in self._body:
            if wide.intersection(node.inputs):
                self.nodes.add(node)
                found += [value for value in node.outputs if is_narrow(value)]
                wide.update(value for value in node.outputs if not is_narrow(value))
        return found

    def before(self, result: Value) -> Value:
        nodes = self._leading_to(result)
        sources = outline_of(nodes, self._fixed).inputs
        if len(sources) != 1 or not is_narrow(sources[0]):
            raise _left_over(result.producer or self._body[-1])
        self.nodes.update(nodes)
        return sources[0]

    def _leading_to(self, last: Value) -> list[Node]:
        wanted, found = {last}, []
        for node in reversed(self._body):
            if node not in self._fixed and wanted.intersection(node.outputs):
                found.append(node)
                wanted.update(value for value in node.inputs if not is_narrow(value))
        return found[::-1]

    def quantised(self, real: Value, stored: Value, like: Tensor) -> Tensor:
        """The tensor of the integers, with the scale and zero point that lead from one value to the other."""
        source, result = (real, stored) if real.producer is None else (stored, real)
        outline = outline_of(self._leading_to(result), self._fixed)._replace(outputs=[result])
        if outline.inputs != [source] or stored.type.nbytes() != like.size * stored.element.bits // 8:
            raise _left_over(outline.nodes[-1])
        interpreter = Interpreter(outline.module())

        def run(values: Array) -> Array:
            """Of any number of values, in as many calls as that takes."""
            calls = np.resize(values, (-(-len(values) // like.size), *source.sizes)).astype(
                source.element.dtype
            )
            return np.ravel([interpreter.run(interpreter.function(), [call])[0] for call in calls])[
                : len(values)
            ]

        least, most = integer_range(stored.element.bits, stored.element.kind == "u")
        rng, count = np.random.default_rng(0), max(like.size, _SAMPLES)
        integers = np.append([least, most], rng.integers(least, most + 1, count - 2))
        with listening(None), contextlib.suppress(TosaError):
            if source is stored:
                found = _dequantisation(run, integers)
            else:
                numbers = [
                    x.item() for node in outline.nodes if (x := node.data()) is not None and x.size == 1
                ]
                found = _quantisation(run, integers, numbers)
            if found and least <= found[1] <= most:
                return Tensor(
                    f"{like.name}_{stored.dtype}",
                    _TYPES[stored.element.dtype],
                    like.shape,
                    [found[0]],
                    [found[1]],
                )
        raise _left_over(outline.nodes[-1])


def _dequantisation(run: Callable[[Array], Array], integers: Array) -> tuple[float, int] | None:
    """The first two integers are the least and the greatest."""
    values = run(integers).astype(np.float64)
    if not 0 < (step := (values[1] - values[0]) / (integers[1] - integers[0])) < np.inf:
        return None
    zero_point = round(integers[0] - values[0] / step)
    scale = abs(float(run(np.array([zero_point + (1 if zero_point < integers[1] else -1)]))[0]))
    return (scale, zero_point) if np.allclose(values, scale * (integers - zero_point), 1e-6, 0) else None


def _quantisation(
    run: Callable[[Array], Array], integers: Array, numbers: Iterable[float]
) -> tuple[float, int] | None:
    """The scale is the reciprocal of one of the `numbers`, or one of them. Ties may round either way."""
    zero_point, offsets = int(run(np.zeros(1))[0]), np.resize([-0.48, 0.48, 0], len(integers))
    offsets[:2] = -9, 9  # which must saturate
    for number in [number for number in numbers if 0 < number < np.inf]:
        for scale in float(np.float32(1 / number)), number:
            if np.array_equal(run((integers - zero_point + offsets) * scale), integers):
                return scale, zero_point
    return None
