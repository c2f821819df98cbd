"""GELU, by erf or by tanh."""

from __future__ import annotations

import math
from typing import Literal, NamedTuple

from tosa_ir import ops
from tosa_ir.ops import Node, Value
from tosa_passes.patterns.terms import is_near, matcher, polynomial, terms_of

_TANH_SLOPE, _TANH_CUBIC = math.sqrt(2 / math.pi), 0.044715


class Gelu(NamedTuple):
    """`output_scale * gelu(input_scale * input)`.

    The scales are 1 in an export. --tosa-optimize moves GELU's own factors into the weights around it.
    """

    input: Value
    form: Literal["erf", "tanh"]
    input_scale: float
    output_scale: float


@matcher
def gelu(op: Node) -> Gelu | None:
    """`x / 2 * (1 + erf(x / √2))`, or the same with `tanh(√(2/π) * (x + 0.044715 * x³))`, in any order."""
    for gate in terms_of(op.output) if isinstance(op, ops.Mul | ops.Add) else ():
        if isinstance(gate.producer, ops.Erf | ops.Tanh):
            for x in terms_of(gate.producer.input):
                if x.shape == op.output.shape and (found := _gated(op.output, x, gate.producer)):
                    return found
    return None


def _gated(result: Value, x: Value, gate: ops.Erf | ops.Tanh) -> Gelu | None:
    outer, inner = polynomial(result, [x, gate.output]), polynomial(gate.input, [x])
    is_erf = isinstance(gate, ops.Erf)
    if not outer or outer.keys() != {(1, 0), (1, 1)} or outer[1, 0] != outer[1, 1]:
        return None
    if not inner or inner.keys() != ({(1,)} if is_erf else {(1,), (3,)}):
        return None
    scale = inner[1,] * math.sqrt(2) if is_erf else inner[1,] / _TANH_SLOPE
    if not (scale and math.isfinite(scale) and math.isfinite(outer[1, 0])):
        return None
    if not is_erf and not is_near(inner[3,], _TANH_SLOPE * _TANH_CUBIC * scale * scale * scale, x, 4):
        return None
    scale = 1.0 if is_near(scale, 1, x) else scale
    after = 2 * outer[1, 0] / scale
    return Gelu(x, "erf" if is_erf else "tanh", scale, 1.0 if is_near(after, 1, x) else after)
