"""A priced function as a row of steps, and an estimate of what some of them would take in strips."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from tosa_ir import ops
from tosa_ir.analysis.constants import fixed_values
from tosa_ir.analysis.windows import Window, covering, readings
from tosa_ir.bindings import MlirValue
from tosa_ir.graph import Node, Value, walk
from tosa_ir.types import Array
from tosa_passes.rules.fitting.stored import is_copyable, is_stored
from tosa_passes.targets.fitting.planner import COUNTS, Options, Steps
from tosa_passes.targets.target import Price
from tosa_passes.targets.trials import Priced

# Each further strip costs this share of its ops, for starting them and for blocks that are not full.
_STRIP_COST = 0.005
# Strips that would multiply the cost of their ops by more than this are not proposed.
_MOST_WORK = 4
# No step is taken to be free, lest it be cut for nothing.
_LEAST_COST = 1e-4


class Link(NamedTuple):
    """How a strip of a step reads a source. The halo is a share of the source; with no axis, all is read."""

    source: int
    axis: int | None
    halo: float


class Footprint:
    """Each step makes one tensor that is stored. They are in the order in which the target runs them.

    The ops of a step are the one that makes its tensor, and before it those whose results are not stored.
    """

    def __init__(self, priced: Priced) -> None:
        price, functions = priced.price, list(priced.trial.graph.functions())
        function = max(functions, key=lambda each: max(price.peaks.get(node.op, 0) for node in walk(each)))
        block = function.blocks[0]
        self._places = {node: place for place, node in enumerate(block.nodes())}
        self._fixed = fixed_values(self._places)
        self._turns = {op: turn for turn, op in enumerate(price.peaks)}
        self._numbers: dict[Value, int] = {}
        self.tensors: list[list[Value]] = []  # only an op that cannot be copied has other than one
        self.ops: list[list[Node]] = []
        self.sources: list[list[int]] = []
        for argument in block.arguments:
            self._add([argument], [])
        for own in self._in_order():
            self._add(own[-1].outputs, own)
        self.steps = self._measured(priced)
        self.used = self.steps.held(self.steps.last_readers()) + self.steps.temporaries
        self._links = functools.cache(self._links_of)

    def _measured(self, priced: Priced) -> Steps:
        price, count = priced.price, len(self.ops)
        sizes = np.array([sum(map(_bytes_of, each)) for each in self.tensors], float)
        can_drop = [bool(own) and is_copyable(own[-1]) for own in self.ops]
        weights = np.array([sum(map(_bytes_of, _constants_of(own))) for own in self.ops])
        touched = weights + sizes + [sizes[each].sum() for each in self.sources] + 1
        # Each strip reads the weights again.
        self._repeated = weights / touched + _STRIP_COST
        peaks, costs = figures_of(self.ops, price)
        costs = costs / price.cost if costs.any() else touched * can_drop / touched.sum()
        costs = np.maximum(costs, _LEAST_COST)

        turns = [[self._turns[node.op] for node in own if node.op in self._turns] for own in self.ops]
        passed = np.maximum.accumulate([max(own, default=-1) for own in turns])
        begins = np.arange(count)
        for step, own in enumerate(turns):
            if own and isinstance(self.ops[step][-1], ops.Concat):
                begins[step] = min(int(np.searchsorted(passed, min(own))), step)

        steps = Steps(sizes, self.sources, begins, can_drop, costs, np.zeros(count))
        held = steps.held(steps.last_readers())
        # Without peaks, a target may still have named a value that seemed to need no memory.
        named = [sum(price.alive.get(node.output.mlir, 0) for node in own[:-1]) for own in self.ops]
        beside = np.where(peaks, peaks - held, np.minimum(named, price.sram - held))
        # Away from its peak, a target may buffer weights only because there is room.
        spare = np.clip(beside, 0, weights) * (peaks < peaks.max())
        return steps._replace(temporaries=beside - spare)

    def fullest(self) -> tuple[int, dict[MlirValue, int]]:
        """The step that takes most memory, and the tensors that are then held, with their sizes."""
        step, last = int(self.used.argmax()), self.steps.last_readers()
        held = np.flatnonzero((self.steps.begins <= step) & (step <= last))
        return step, {value.mlir: _bytes_of(value) for each in held for value in self.tensors[each]}

    def ops_in(self, steps: Iterable[int]) -> list[Node]:
        return sorted({node for step in steps for node in self.ops[step]}, key=self._places.__getitem__)

    def options(self, steps: Sequence[int]) -> Options:
        """The last of these steps in each count of strips, with the others computed for each strip."""
        shape = self.tensors[steps[-1]][0].sizes if self.steps.can_drop[steps[-1]] else ()
        found = [self._along(steps, axis, size) for axis, size in enumerate(shape) if size > 1]
        memory, cost, axes = np.array(found or [np.full((3, len(COUNTS)), np.inf)]).swapaxes(0, 1)
        at = list(steps)
        burden = memory / (self.steps.sizes[at].sum() + 1) + cost / self.steps.costs[at].sum()
        # Rows lie side by side in memory, so a later axis has to be clearly better.
        best = np.argmin(burden + 0.02 * axes, axis=0), np.arange(len(COUNTS))
        return Options(memory[best], cost[best], axes[best])

    def _along(self, steps: Sequence[int], axis: int, size: int) -> Array:
        """The rows of `Options` for one axis. Halos add up on the way back from the last step."""
        wanted, last_reader = {steps[-1]: Link(steps[-1], axis, 0)}, {steps[-1]: -1}
        halos = []
        for step in reversed(steps):
            _, own, halo = wanted[step]
            links = None if own is None else self._links(step, own)
            halos.append(1 if links is None else halo)
            for link in links or [Link(source, None, 1) for source in self.sources[step]]:
                other = wanted.get(link.source, link._replace(halo=0))
                shared = link.axis if link.axis == other.axis else None
                wanted[link.source] = Link(link.source, shared, max(other.halo, halo + link.halo))
                last_reader.setdefault(link.source, step)
        at, halo_of = np.array(steps), np.array(halos[::-1])[:, None]
        shares = np.minimum(np.ceil(size / COUNTS) / size + halo_of, 1)
        is_alive = (at <= at[:, None]) & (at[:, None] <= [last_reader[step] for step in steps])
        # What a target saves by streaming rows from op to op, it saves only in part within a thin strip.
        beside = self.steps.temporaries[at, None]
        memory = (is_alive * self.steps.sizes[at]) @ shares + np.maximum(beside, beside / 2) * shares
        cost = self.steps.costs[at] @ (1 + (COUNTS - 1) * np.minimum(halo_of + self._repeated[at, None], 1))
        is_useless = (size < COUNTS) | (cost > _MOST_WORK * self.steps.costs[at].sum()) | (halos[0] == 1)
        return np.array([memory.max(axis=0), np.where(is_useless, np.inf, cost), np.full(len(COUNTS), axis)])

    def _links_of(self, step: int, axis: int) -> list[Link] | None:
        """As found for one row in the middle. None if an op that does work would have to run whole."""
        size, windows = self.tensors[step][0].sizes[axis], dict[Value, list[Window | None]]()
        found = readings(self.ops[step], Window(axis, size // 2, size // 2 + 1))
        for node, reading in found.items():
            is_heavy = node is self.ops[step][-1] or isinstance(node, ops.Image | ops.MatMul)
            if is_heavy and not reading:
                return None
            for number, value in enumerate(node.inputs):
                windows.setdefault(value, []).append(reading.operands.get(number) if reading else None)
        return [
            Link(self._numbers[value], read.axis, max(read.size / value.sizes[read.axis] - 1 / size, 0))
            if (read := covering(each))
            else Link(self._numbers[value], None, 1)
            for value, each in windows.items()
            if value in self._numbers
        ]

    def _in_order(self) -> list[list[Node]]:
        """The ops of each step. A step that the target has not placed comes just before its first reader."""
        ends = [
            node for node in self._places if not node.outputs or not all(map(self._is_passing, node.outputs))
        ]
        steps = {end: self._ops_ending_at(end) for end in ends}
        placed = {end: max(self._turns.get(node.op, -1) for node in own) for end, own in steps.items()}
        first = sorted((end for end in ends if placed[end] >= 0), key=placed.__getitem__)
        order: dict[Node, list[Node]] = {}
        pending = [*first, *ends][::-1]
        while pending:
            end = pending.pop()
            makers = [value.producer for value in _read_by(steps[end])]
            if missing := [maker for maker in makers if maker in steps and maker not in order]:
                pending += [end, *missing]
            else:
                order.setdefault(end, steps[end])
        return list(order.values())

    def _is_passing(self, value: Value) -> bool:
        return value in self._fixed or not is_stored(value)

    def _ops_ending_at(self, end: Node) -> list[Node]:
        found, pending = {end}, list(_read_by([end]))
        while pending:
            value = pending.pop()
            node = value.producer
            if node in self._places and node not in found and is_copyable(node) and self._is_passing(value):
                found.add(node)
                pending += node.inputs
        return sorted(found, key=self._places.__getitem__)

    def _add(self, tensors: list[Value], own: list[Node]) -> None:
        self.sources.append(
            sorted({self._numbers[value] for value in _read_by(own) if value in self._numbers})
        )
        self._numbers.update(dict.fromkeys(tensors, len(self.tensors)))
        self.tensors.append(tensors)
        self.ops.append(own)


def figures_of(steps: Iterable[Sequence[Node]], price: Price) -> tuple[Array, Array]:
    """The most SRAM in use at the ops of each step, and their cost. Each is 0 if the target has not said."""
    left = [[node.op for node in own if not node.erased] for own in steps]
    peaks = [max((price.peaks.get(op, 0) for op in own), default=0) for own in left]
    return np.array(peaks), np.array([sum(price.ops.get(op, 0) for op in own) for own in left], float)


def _constants_of(nodes: Iterable[Node]) -> set[Value]:
    return {value for value in _read_by(nodes) if value.made_by(ops.Constant)}


def _read_by(nodes: Iterable[Node]) -> list[Value]:
    return [value for node in nodes for inner in walk(node) for value in inner.inputs]


def _bytes_of(value: Value) -> int:
    return value.type.nbytes() if value.maybe_type and value.type.static_shape is not None else 0
