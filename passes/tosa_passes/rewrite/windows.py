"""Computing a window of a value from windows of its sources."""

from __future__ import annotations

import functools
from collections.abc import Sequence

import numpy as np

from tosa_ir import ops
from tosa_ir.analysis.windows import Window, readings
from tosa_ir.builder import Tensor
from tosa_ir.ops import Node, Value
from tosa_passes.rewrite.building import Data, part, sliced
from tosa_passes.rewrite.rewriter import Rewriter

_TAKEN_APART = ops.MatMul, ops.TransposeConv2d, ops.Conv3d, ops.Reduction, ops.ArgMax


def computed(rw: Rewriter, members: Sequence[Node], wanted: Window) -> Data:
    """A window of the last member's result, from copies of the members that compute only what it needs.

    Each member comes after those that it reads.
    """
    copies: dict[Value, tuple[Data, Window | None]] = {}

    def held(value: Value, window: Window) -> tuple[Data, Window]:
        """What stands for the value, and where the window lies in that."""
        data, made = copies.get(value, (value, None))
        origin = made.start if made else 0
        return data, Window(window.axis, window.start - origin, window.stop - origin)

    @functools.cache
    def taken(value: Value, window: Window | None) -> Data:
        if not window:
            return copies.get(value, (value,))[0]
        data, place = held(value, window)
        return part(rw, data, place.axis, place.start, place.size)

    for node, reading in reversed(readings(members, wanted).items()):
        made, windows, changes = reading or (None, {}, {})
        if isinstance(node, ops.Rescale) and node.input.element.bits > 16:
            # An NPU narrows its sums as it makes them, so no slice may come between.
            made, windows = copies.get(node.input, (None, None))[1], {}
        if isinstance(node, ops.Slice) and made:
            data, place = held(node.input, windows[0])
            start = [place.start if axis == made.axis else old for axis, old in enumerate(changes["start"])]
            copies[node.output] = sliced(rw, data, start, changes["size"]), made
            continue
        operands = [taken(value, windows.get(number)) for number, value in enumerate(node.inputs)]
        if node.inputs[0].dtype == "i8" and _misreads_a_slice(node) and _is_new_slice(operands[0]):
            operands[0] = rw.table(operands[0], np.arange(-128, 128))  # This copies it out first.
        copies[node.output] = remade(rw, node, operands, **changes), made
    return taken(members[-1].output, wanted)


def remade(rw: Rewriter, node: Node, operands: Sequence[Data], **changes: object) -> Tensor:
    """A copy of an op on these operands, which keeps its location."""
    named = dict[str, object](zip(node.operand_names, operands)) or {"inputs": operands}
    with rw.at(node.location):
        return rw.copy(node, **(named | changes))


def _misreads_a_slice(node: Node) -> bool:
    """Vela loses the place of a slice before an op that it takes apart or reshapes."""
    if isinstance(node, ops.PaddedConvolution) and (max(node.stride) > 3 or max(node.dilation) > 2):
        return True
    is_batch = isinstance(node, ops.Image) and node.input.sizes[0] > 1
    return is_batch or isinstance(node, _TAKEN_APART)


def _is_new_slice(x: Data) -> bool:
    """Whether a slice makes it, perhaps through views, which Vela may find to move nothing."""
    maker = None if isinstance(x, Value) else x.value.owner
    while (name := getattr(maker, "name", None)) in (ops.Reshape.op_name, ops.Transpose.op_name) and maker:
        maker = maker.operands[0].owner
    return name == ops.Slice.op_name
