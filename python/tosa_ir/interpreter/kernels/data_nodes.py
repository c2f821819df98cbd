"""Constants and identity."""

from __future__ import annotations

import numpy as np

from tosa_ir.constants import read_attribute
from tosa_ir.graph import CONSTANT_OPS
from tosa_ir.interpreter.op import Kernel, Op
from tosa_ir.types import Array


def _constant(op: Op) -> Array:
    op.reserve_rank(len(op.node.output.shape or ()))
    values = read_attribute(op.node.op.attributes[CONSTANT_OPS[op.node.name]], op.result)
    if values is None:
        raise op.cannot_run("its data is elided, missing or unreadable")
    return values


def _arith_constant(op: Op) -> Array:
    return _constant(op) if op.node.output.type else np.array(op.number("value"))


KERNELS: dict[str, Kernel] = {
    "arith.constant": _arith_constant,
    "tosa.const": _constant,
    "tosa.const_shape": _constant,
    "tosa.identity": lambda op, x: x,
}
