"""Stand-ins for ops with no kernel. All that is known of one is that equal operands give equal results."""

from __future__ import annotations

import math
import zlib
from collections.abc import Hashable

import numpy as np

from tosa_ir import ops
from tosa_ir.graph import Node, Value
from tosa_ir.interpreter import has_kernel
from tosa_ir.interpreter.arguments import fits
from tosa_ir.interpreter.op import Op
from tosa_ir.types import Array
from tosa_passes.checking.numerics.pairing.arithmetic import is_float
from tosa_passes.checking.numerics.pairing.program import Program, attributes_of

_WITHOUT_KERNELS = ops.Return | ops.Yield | ops.Variable | ops.VariableRead | ops.VariableWrite


def opaque_ops(program: Program) -> dict[Node, Hashable]:
    """Each op that needs a stand-in, with what tells it from others."""
    return {node: attributes_of(node) for node in program.nodes if _is_opaque(program, node)}


def _is_opaque(program: Program, node: Node) -> bool:
    if isinstance(node, ops.Call):
        return program.version.symbol(node) not in program.functions
    if node.blocks or has_kernel(node) or isinstance(node, _WITHOUT_KERNELS):
        return False
    return node.next is not None and all(value.element.dtype for value in (*node.inputs, *node.outputs))


def has_effect(node: Node) -> bool:
    """Whether an opaque op is there for something other than its results."""
    return not node.outputs or (isinstance(node, ops.Custom) and not any(x.uses for x in node.outputs))


def stand_in(node: Node, operands: list[Array]) -> list[Array]:
    """Results that are the same for the same op and operands. As floats, they are near for near operands."""
    results = []
    for number, value in enumerate(node.outputs):
        shape = _shape_of(node, value, operands)
        Op(node).reserve(shape, 8)
        mixed = mixture(node, operands, math.prod(shape), number).reshape(shape)
        if not value.is_float:
            mixed = np.floor(8 * np.abs(mixed)).astype(np.int64) % 2 ** min(value.element.bits - 1 or 1, 31)
        dtype = np.float32 if value.is_float and value.element.bits < 64 else value.element.dtype
        results.append(np.asarray(mixed, dtype))
    return results


def _shape_of(node: Node, value: Value, operands: list[Array]) -> tuple[int, ...]:
    if value.element.dtype is None:
        raise Op(node).cannot_run(f"the interpreter cannot hold a {value.mlir.type}")
    static = value.maybe_type.static_shape if value.maybe_type else ()
    shapes = [array.shape for array in operands if fits(array.shape, value.maybe_shape)]
    if static is None and not shapes:
        raise Op(node).cannot_run("it has no kernel, and nothing gives the shape of its result")
    return shapes[0] if static is None else static


def mixture(node: Node, operands: list[Array], size: int, number: int) -> Array:
    """`size` random sums, which between them take in every element of the operands."""
    described = repr([attributes_of(node), [array.shape for array in operands], number])
    random = np.random.default_rng(zlib.crc32(described.encode()))
    total = random.standard_normal(size)
    for array in operands if size else ():
        # Squashed, so that the huge values of a mask do not drown the others.
        numbers = array.astype(np.float64 if is_float(array) else np.int64)
        values = np.arcsinh(np.nan_to_num(numbers)) if is_float(array) else numbers % 251
        rows = max(-(-array.size // size), 1)
        weights = random.uniform(0.5, 1.5, (rows, size)) * random.choice([-1, 1], (rows, size))
        total += (np.resize(values, (rows, size)) * weights).sum(0) / math.sqrt(rows)
    return total
