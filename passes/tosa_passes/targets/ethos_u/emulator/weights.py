"""From the compressed streams, in the order in which the multipliers take them, to a plain weight."""

from __future__ import annotations

import contextlib
import importlib.util
import itertools
import pickle
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tosa_ir.errors import TosaError
from tosa_ir.types import Array
from tosa_passes.targets.ethos_u.emulator.commands import CommandError, NotModelled
from tosa_passes.targets.ethos_u.emulator.memory import Memory, checked
from tosa_passes.targets.ethos_u.emulator.operation import Operation, Pair, signed

_PIECE = 8  # A larger kernel is taken in pieces of this many rows and columns.
_U85_LANES = 4  # The U85 deals outputs to its streams in fours.
_MICROBLOCK_PIXELS = 1, 2, 4, 4, 8, 16, 16, 16
_FAST_HEADER = 32


class Order(NamedTuple):
    """The loops of a stream, from the outside: blocks of outputs, blocks of inputs, pieces of the kernel,
    `span` inputs, `lanes` outputs, taps, `step` inputs; and then each of those outputs, and of those inputs.
    """

    outputs: int
    depth: int
    output_block: int
    input_block: int
    pieces: tuple[tuple[int, ...], ...]  # the taps of each, with -1 for a filler
    span: int
    lanes: int
    step: int
    turns: bool = False  # Every other block of outputs takes the blocks of inputs backwards.


def _pieces(kernel: Pair, dilation: Pair) -> list[list[Array]]:
    taps = np.arange(kernel[0] * kernel[1]).reshape(kernel)
    tall, wide = _PIECE // dilation[0], _PIECE // dilation[1]
    return [
        [taps[y : y + tall, x : x + wide] for x in range(0, kernel[1], wide)]
        for y in range(0, kernel[0], tall)
    ]


def _filled(taps: list[int], group: int, extra: int = 0) -> tuple[int, ...]:
    groups = [taps[first : first + group] for first in range(0, len(taps), group)]
    return tuple(tap for each in groups for tap in each + [-1] * (group + extra - len(each)))


def _u55_order(op: Operation, outputs: int, depth: int, output_block: int) -> Order:
    window, is_wide = op.window, op.dtype("ifm").itemsize == 2
    if op.kind == "depthwise":
        input_block, span, step, group = 1, 1, 1, 4
    elif op.bits("kernel_stride", 2):
        input_block, span, step, group = 16, 8, 8, 2 if is_wide else 4
    else:
        input_block = span = 16 if is_wide else 32
        step, group = 8, 1
    pieces = itertools.chain(*_pieces(window.kernel, window.dilation))
    taps = tuple(_filled(piece.ravel().tolist(), group) for piece in pieces)
    return Order(
        outputs, depth, output_block, input_block, taps, span, 4 if op.hardware.macs == 32 else 8, step
    )


def _u85_order(op: Operation, outputs: int, depth: int, output_block: int) -> Order:
    window, is_wide, macs = op.window, op.dtype("ifm").itemsize == 2, op.hardware.macs
    lanes, is_sparse = (
        macs // 8 // _MICROBLOCK_PIXELS[op.bits("accumulator", 8, 3)],
        op.bits("weight_format", 4),
    )
    stride, step, extra = window.stride, 16 if is_sparse else 8, 0
    if op.kind == "depthwise":
        input_block, span, step, group = 1, 1, 1, 10
        extra = 0 if macs <= 256 and not is_wide else 2 if macs <= 512 else 6
    elif op.bits("kernel_stride", 2):
        input_block, span = 16, 8 if is_wide and not is_sparse else 16
        group = 10 if is_wide or is_sparse else 5
    else:
        is_thin = macs <= 256 and lanes == 16 and not is_sparse
        input_block = span = 32 if is_thin else 128 if is_sparse and not is_wide else 64
        stride, group = (1, 1), 1
    pieces = []
    for piece in itertools.chain(*zip(*_pieces(window.kernel, window.dilation))):
        # The taps that a stride brings over the same inputs come together, row by row in a zigzag.
        phases = [piece[y :: stride[0], x :: stride[1]] for y, x in np.ndindex(*stride)]
        rows = [row[:: -1 if number % 2 else 1] for phase in phases for number, row in enumerate(phase)]
        pieces.append(_filled(np.concatenate(rows).tolist(), group, extra))
    return Order(outputs, depth, output_block, input_block, tuple(pieces), span, lanes, step, turns=True)


def _blocks(order: Order) -> Iterator[tuple[range, range]]:
    """The outputs and the inputs of each block."""
    starts = range(0, order.depth, order.input_block)
    for first in range(0, order.outputs, order.output_block):
        outputs = range(first, min(first + order.output_block, order.outputs))
        for start in starts:
            yield outputs, range(start, min(start + order.input_block, order.depth))
        starts = starts[::-1] if order.turns else starts


def _unshuffled(order: Order, streams: Array) -> Array:
    """`[outputs, taps, depth]`, from one row of numbers for each stream."""
    count, taken = len(streams), 0
    taps = max(map(max, order.pieces)) + 1
    weight = np.zeros(
        checked((order.outputs, taps + 1, order.depth)), np.int16
    )  # The fillers go to the last tap.
    if order.lanes % (_U85_LANES * count):
        raise CommandError("an operation has a block that this NPU lacks")
    for (outputs, inputs), piece in itertools.product(_blocks(order), order.pieces):
        spans, bundles = -(-len(inputs) // order.span), -(-len(outputs) // order.lanes)
        size = spans * order.span * bundles * order.lanes * len(piece) // count
        if taken + size > streams.shape[1]:
            raise CommandError("an operation has fewer weights than it needs")
        loops = count, spans, bundles, len(piece), order.span // order.step, -1, _U85_LANES, order.step
        block = streams[:, taken : taken + size].reshape(loops).transpose(2, 5, 0, 6, 3, 1, 4, 7)
        block = block.reshape(bundles * order.lanes, len(piece), -1)[: len(outputs), :, : len(inputs)]
        weight[outputs.start : outputs.stop, list(piece), inputs.start : inputs.stop] = block
        taken += size
    return np.ascontiguousarray(weight[:, :taps])


def _fast(data: bytes) -> Array:
    """The U85's other format, for which Vela has no decoder: plain bytes, or indices into a palette."""
    header, body = int.from_bytes(data[:_FAST_HEADER], "little"), np.frombuffer(data[_FAST_HEADER:], np.uint8)
    if header & 1:
        return body.view(np.int8).astype(np.int16) - signed(header >> 104, 8)
    entries = [header >> 112 + 9 * number & 511 for number in range(16)]
    palette = np.array([(entry >> 1) * (-1 if entry & 1 else 1) for entry in entries], np.int16)
    bits = 2 if header & 2 else 4
    in_each_byte: Array = palette[np.arange(256)[:, None] >> np.arange(0, 8, bits) & (1 << bits) - 1]
    return in_each_byte.take(body, 0).ravel()


class Weights:
    """Decodes each stream once. Vela's decoder ends its process at a damaged one, so it gets its own."""

    def __init__(self) -> None:
        codec = importlib.util.find_spec("ethosu") and importlib.util.find_spec("ethosu.mlw_codec")
        if not (codec and codec.origin):
            raise TosaError("running an Ethos-U's commands needs Vela: run 'pip install ethos-u-vela'")
        self._codec = codec.origin
        self._known: dict[tuple[object, ...], Array] = {}
        self._decoder: subprocess.Popen[bytes] | None = None

    def of(self, op: Operation, memory: Memory) -> Array:
        """`[outputs, taps, depth]`, with a depth of 1 if depthwise."""
        outputs, block, cores = op.extent[2], op.registers["ofm_block_depth"] + 1, op.hardware.cores
        depth = 1 if op.kind == "depthwise" else op.registers["ifm_depth"] + 1
        if op.bits("kernel_stride", 5):
            raise NotModelled("a kernel in pieces of 4x4 is not modelled")

        def stream(core: int) -> bytes:
            place = op.registers["weight_region"], op.word(f"weight{core}")
            return memory.view(*place, (op.word(f"weight{core}_length"),)).tobytes()

        if op.is_u85:
            order, is_fast = _u85_order(op, outputs, depth, block), op.bits("weight_format", 0)
            return self._weight(
                order, [stream(core) for core in range(1 if is_fast else cores)], is_fast * cores
            )
        # The U65's two cores take the outputs in turn.
        parts = [
            self._weight(
                _u55_order(op, own, depth, max(len(range(core, block, cores)), 1)), [stream(core)], 0
            )
            for core in range(cores)
            if (own := len(range(core, outputs, cores)))
        ]
        if len(parts) == 1:
            return parts[0]
        weight = np.empty((outputs, *parts[0].shape[1:]), np.int16)
        weight[::2], weight[1::2] = parts
        return weight

    def _weight(self, order: Order, data: Sequence[bytes], fast_streams: int) -> Array:
        key = order, fast_streams, *data
        if key not in self._known:
            if fast_streams:  # These take turns in one.
                group = 1 if order.input_block > 16 else 5 if (order.span, order.step) == (16, 8) else 10
                turn, numbers = order.lanes * order.span * group // fast_streams, _fast(data[0])
                numbers = numbers[: len(numbers) - len(numbers) % (turn * fast_streams)]
                streams = numbers.reshape(-1, fast_streams, turn).swapaxes(0, 1).reshape(fast_streams, -1)
            else:
                decoded = [self._decoded(each) for each in data]
                streams = np.stack([each[: min(map(len, decoded))] for each in decoded])
            self._known[key] = _unshuffled(order, streams)
        return self._known[key]

    def _decoded(self, data: bytes) -> Array:
        program = [sys.executable, "-IS", str(Path(__file__).with_name("weight_decoder.py")), self._codec]
        pipe = subprocess.PIPE
        self._decoder = decoder = self._decoder or subprocess.Popen(program, stdin=pipe, stdout=pipe)
        assert decoder.stdin and decoder.stdout
        with contextlib.suppress(BrokenPipeError, EOFError):
            pickle.dump(data, decoder.stdin)
            decoder.stdin.flush()
            return np.frombuffer(pickle.load(decoder.stdout), np.int16)
        raise CommandError("an operation's weights cannot be decoded")

    def close(self) -> None:
        if self._decoder:
            self._decoder.communicate()
            self._decoder = None
