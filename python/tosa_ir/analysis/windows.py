"""Which window of each operand an op reads, if only a window of its result is wanted."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from tosa_ir import ops
from tosa_ir.ops import Node, Value


class Window(NamedTuple):
    """A range along one axis, and all of the others. Where a window may be None, that is the whole tensor."""

    axis: int
    start: int
    stop: int

    @property
    def size(self) -> int:
        return self.stop - self.start

    def sizes_in(self, value: Value) -> tuple[int, ...]:
        return _with(value.sizes, self.axis, self.size)


class Reading(NamedTuple):
    """How a copy of an op computes a window. It reads whole the operands that are not named."""

    made: Window  # what the copy gives, which may be more than was wanted; that surplus may be wrong
    operands: Mapping[int, Window]
    changes: Mapping[str, tuple[int, ...]] = {}  # the copy's own attributes and shape operands


def readings(members: Sequence[Node], wanted: Window) -> dict[Node, Reading | None]:
    """How each op serves this window of the last one's result; None if it must run whole.

    Each of `members` comes after those that it reads.
    """
    windows: dict[Value, Window | None] = {members[-1].output: wanted}
    found = {}
    for node in reversed(members):
        window = windows[node.output]
        found[node] = reading = window and reading_of(node, window)
        for number, value in enumerate(node.inputs):
            read = reading.operands.get(number) if reading else None
            windows[value] = covering([windows.get(value, read), read])
    return found


def covering(windows: Iterable[Window | None]) -> Window | None:
    """The least window that holds all of these."""
    first, *others = windows
    for other in others:
        if not first or not other or other.axis != first.axis:
            return None
        first = Window(first.axis, min(first.start, other.start), max(first.stop, other.stop))
    return first


def reading_of(node: Node, window: Window) -> Reading | None:
    """None if the op mixes all the elements along that axis, or is not known."""
    axis, sizes = window.axis, node.output.sizes
    if isinstance(node, ops.Elementwise):
        if node.needs_channel_last and axis == len(sizes) - 1:
            return None
        full = [number for number, x in enumerate(node.data_inputs) if x.sizes[axis] == sizes[axis]]
        return Reading(window, dict.fromkeys(full, window))
    if isinstance(node, ops.Reduction | ops.Concat | ops.Reverse):
        return None if node.axis == axis else Reading(window, dict.fromkeys(range(len(node.inputs)), window))
    if isinstance(node, ops.ArgMax):
        return Reading(window, {0: window._replace(axis=axis + (axis >= node.axis))})
    if isinstance(node, ops.Transpose):
        return Reading(window, {0: window._replace(axis=node.perms[axis])})
    if isinstance(node, ops.Tile):
        return Reading(window, {0: window}) if node.input.sizes[axis] == sizes[axis] else None
    if isinstance(node, ops.MatMul):
        full = [number for number in (0, 1) if node.inputs[number].sizes[0] == sizes[0]]
        return Reading(window, dict.fromkeys([full, [0], [1]][axis], window))
    if isinstance(node, ops.Slice):
        start = node.start.numbers
        read = Window(axis, window.start + start[axis], window.stop + start[axis])
        changes = {"start": _with(start, axis, 0), "size": window.sizes_in(node.output)}
        return Reading(window, {0: read}, changes)
    if isinstance(node, ops.Pad):
        return _sliding(node.input, window, "padding", node.padding.numbers, axis)
    if isinstance(node, ops.Reshape):
        return _reshaping(node, window)
    return _in_image(node, window) if isinstance(node, ops.Image) else None


def _in_image(node: ops.Image, window: Window) -> Reading | None:
    side = window.axis - 1  # among the spatial axes
    if window.axis == 0:
        return Reading(window, {0: window})
    if window.axis == node.rank - 1:
        return None if isinstance(node, ops.Convolution) else Reading(window, {0: window})
    if isinstance(node, ops.PaddedConvolution | ops.Pool):
        reach = (node.kernel[side] - 1) * (1 if isinstance(node, ops.Pool) else node.dilation[side]) + 1
        return _sliding(node.input, window, "pad", node.pad, side, node.stride[side], reach)
    if isinstance(node, ops.TransposeConv2d):
        return _spreading(node, window, side)
    return _resizing(node, window, side) if isinstance(node, ops.Resize) else None


def _sliding(
    x: Value, window: Window, name: str, pads: tuple[int, ...], side: int, stride: int = 1, reach: int = 1
) -> Reading | None:
    """The window and its halo. Padding is left only at the real edges."""
    start = window.start * stride - pads[2 * side]
    stop = start + (window.size - 1) * stride + reach
    read = Window(window.axis, max(start, 0), min(stop, x.sizes[window.axis]))
    if read.size < 1:
        return None
    return Reading(window, {0: read}, {name: _with(pads, 2 * side, read.start - start, stop - read.stop)})


def _spreading(node: ops.TransposeConv2d, window: Window, side: int) -> Reading | None:
    """Row `i` of the input adds to `kernel` rows from `origin + i * stride`. `out_pad` crops the surplus."""
    origin, stride, kernel = node.out_pad[2 * side], node.stride[side], node.kernel[side]
    first = max((window.start - origin - kernel) // stride + 1, 0)
    last = min((window.stop - 1 - origin) // stride, node.input.sizes[window.axis] - 1)
    # Rows before the first that an input reaches would need padding, which Vela gets wrong on the U55.
    if last < first or origin + first * stride > window.start:
        return None
    pads = origin + first * stride - window.start, window.stop - (origin + last * stride + kernel)
    read = Window(window.axis, first, last + 1)
    return Reading(window, {0: read}, {"out_pad": _with(node.out_pad, 2 * side, *pads)})


def _resizing(node: ops.Resize, window: Window, side: int) -> Reading | None:
    """The copy keeps the offset and the border, since an NPU takes only a few, and so makes a surplus."""
    numerator, denominator = node.scale.numbers[2 * side : 2 * side + 2]
    factor, rest = divmod(numerator, denominator)
    if rest:
        return None
    size, count = node.input.sizes[window.axis], node.output.sizes[window.axis]
    first, last = (
        (row * denominator + node.offset.numbers[side]) // numerator
        for row in (window.start, window.stop - 1)
    )
    start = max(min(first, window.start // factor, size - 1), 0)
    stop = min(max(last + 2, size - (count - window.stop) // factor), size)
    made = Window(window.axis, start * factor, count - (size - stop) * factor)
    return Reading(made, {0: Window(window.axis, start, stop)})


def _reshaping(node: ops.Reshape, window: Window) -> Reading | None:
    """Two axes correspond if as many elements lie before each. The window grows to whole steps of both."""
    old, new = node.input.sizes, node.output.sizes
    before = math.prod(new[: window.axis])
    axis = next((own for own, size in enumerate(old) if size > 1 and math.prod(old[:own]) == before), None)
    if axis is None:
        return None
    blocks = math.gcd(old[axis], new[window.axis])
    old_step, new_step = old[axis] // blocks, new[window.axis] // blocks
    first, last = window.start // new_step, -(-window.stop // new_step)
    made, read = (
        Window(window.axis, first * new_step, last * new_step),
        Window(axis, first * old_step, last * old_step),
    )
    return Reading(made, {0: read}, {"shape": made.sizes_in(node.output)})


def _with(numbers: Sequence[int], place: int, *new: int) -> tuple[int, ...]:
    return *numbers[:place], *new, *numbers[place + len(new) :]
