"""An op that gives wide sums, with the RESCALE that an NPU must run as part of it."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from tosa_ir import ops
from tosa_ir.analysis.int8 import only_user
from tosa_ir.ops import Node
from tosa_passes.rewrite import Rewriter
from tosa_passes.rewrite.building import Data

N = TypeVar("N", bound=Node)


def summing_op(end: Node, kind: type[N]) -> N | None:
    """The op of this kind whose group ends at `end`: at the RESCALE that alone reads it, or at itself."""
    if isinstance(end, ops.Rescale):
        return None if end.input.is_shared else end.input.made_by(kind)
    return end if isinstance(end, kind) and not isinstance(only_user(end.output), ops.Rescale) else None


def finisher(rw: Rewriter, end: Node) -> Callable[[Data], Data]:
    """What `end` does to the sums, for new ones, which may be of another type."""
    if isinstance(end, ops.Rescale):
        return lambda sums: rw.copy(end, input=sums, input_zp=rw.constant([0], sums.dtype))
    return lambda sums: sums
