"""Custom ops, run by the meanings that the caller gives."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, Protocol

import numpy as np

from tosa_ir import ops
from tosa_ir.errors import TosaError
from tosa_ir.graph import Node
from tosa_ir.interpreter.op import Op, widened
from tosa_ir.types import Array


class Reference(Protocol):
    """What the interpreter needs of a `tosa_ir.Meaning`."""

    @property
    def name(self) -> str: ...
    @property
    def domain(self) -> str: ...
    def results(self, op: ops.Custom, operands: Sequence[Array]) -> Any: ...


def bind(nodes: Iterable[Node], meanings: Iterable[Reference]) -> None:
    """Give each custom op its meaning. The mirror holds it, so no other run or module sees it."""
    table: dict[tuple[str, str], Reference] = {}
    for found in meanings:
        if table.setdefault((found.name, found.domain), found) is not found:
            raise TosaError(f"the custom op '{found.name}' of the domain '{found.domain}' has two meanings")
    for node in nodes if table else ():
        if isinstance(node, ops.Custom):
            vars(node)["meaning"] = table.get((node.operator_name, node.domain_name))


def meaning_of(node: Node) -> Reference | None:
    return vars(node).get("meaning")


def kernel(op: Op[ops.Custom], *operands: Array) -> tuple[Array, ...]:
    node, meaning = op.node, meaning_of(op.node)
    assert meaning is not None
    whose = f"has a meaning for '{meaning.name}' that"
    frozen = [widened(array).view() for array in operands]
    for array in frozen:
        array.flags.writeable = False
    try:
        found = meaning.results(node, frozen)
    except MemoryError:
        raise
    except Exception as error:
        told = error.message if isinstance(error, TosaError) else f"{type(error).__name__}: {error}"
        raise op.error(f"{whose} failed: {told}") from error
    results = tuple(map(np.asarray, found if isinstance(found, list | tuple) else [found]))
    if not node.outputs:
        return ()
    op.require(
        len(results) == len(node.outputs), f"{whose} gives {len(results)} results, not {len(node.outputs)}"
    )
    for array, value in zip(results, node.outputs):
        fits = array.dtype.kind in ("fiubV" if value.is_float else "iub")
        op.require(fits, f"{whose} gives {array.dtype} for a result of {value.dtype}")
    return results
