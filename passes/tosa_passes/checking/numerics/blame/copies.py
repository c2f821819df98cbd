"""Copies of a module, on which a pipeline can run without touching the original."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tosa_ir.bindings import MlirAttribute, Operation, each_op, ir_of
from tosa_ir.constants import resource_name
from tosa_ir.raw_bytes import resource_bytes
from tosa_passes.driver.base import Pass
from tosa_passes.driver.pipeline import Step

_ALIGNMENT = 8


def copy_of(op: Operation, steps: Sequence[Step]) -> Operation:
    """A copy that stays as it is while the steps run on `op`, and the other way round.

    A clone shares its resources, which some of MLIR's passes rewrite in place, and any pass that is not ours
    may call those. A context never frees a resource, so they are copied only then.
    """
    copy = op.clone(ip=False).operation
    passes = [type(step.action) for step in steps]
    if all(issubclass(kind, Pass) and kind.__module__.startswith("tosa_passes.") for kind in passes):
        return copy
    ir, copies = ir_of(op), dict[MlirAttribute, MlirAttribute]()

    def detach(inner: Operation) -> None:
        attributes = inner.attributes
        for named in [attributes[i] for i in range(len(attributes))]:
            old = named.attr
            if old not in copies and (name := resource_name(old)) and (data := resource_bytes(old)):
                copies[old] = ir.DenseResourceElementsAttr.get_from_buffer(
                    np.array(data), name, old.type, _ALIGNMENT, context=op.context
                )
            if old in copies:
                attributes[named.name] = copies[old]

    each_op(copy, detach)
    return copy
