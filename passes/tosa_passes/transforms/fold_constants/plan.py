"""Which constant expressions to fold, decided from types alone before any is evaluated.

An *end* is a constant value that a running op reads. Only ends are stored, so only their sizes count. An end
is not folded, and its operands become ends instead, if it is

1. a tile or a broadcast, which would be written out;
2. a weight that is stored in a narrower type;
3. the rescale that an NPU fuses into an int8 op, or the int8 arithmetic before it (folding that costs
   DenseNet 23% more cycles on the Ethos-U55, in Vela's estimate);
4. more than the file may grow by, beyond the constants that folding makes needless.
"""

from __future__ import annotations

import heapq
import math
from typing import NamedTuple

from tosa_ir import ops
from tosa_ir.analysis.int8 import widens
from tosa_ir.graph import Graph, Node, Value
from tosa_ir.limits import MAX_FOLD_BYTES, MAX_RANK
from tosa_ir.unions import Unions

# A step on the way may be this large whatever its operands are, and otherwise this many times their size.
_ALWAYS_EVALUATED_BYTES, _MAX_STEP_GROWTH = 2**27, 4


class _Facts(NamedTuple):
    number: int  # in the order of the IR
    is_splat: bool
    elements: int  # as stored
    nbytes: int
    must_stay: bool = False  # by rule 1, or as a rescale
    narrow_bits: int | None = None  # of the weight that it is a widened form of
    is_rescaled: bool = False  # whether a rescale went into it


class Folds:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._facts: dict[Value, _Facts] = {}
        self._sharing = Unions[Value]()  # values that share data
        known = self._facts.keys()
        for node in graph.nodes():
            if node.inputs and node.is_pure:
                for value in node.inputs:
                    if value not in known and not isinstance(value.producer, ops.Constant):
                        break
                else:
                    self._add(node)

    def may_stand_alone(self, value: Value) -> bool:
        """Whether a value may be stored in place of an end that cannot be evaluated."""
        facts = self._facts.get(value)
        return facts is not None and not self._stays(value) and self._graph.storage.may_grow(facts.nbytes)

    def ends(self) -> list[Value]:
        """The values to fold, in the order of the IR."""
        read = [value for value in self._facts if not all(map(self._is_folded, value.users))]
        groups: dict[Value, list[Value]] = {}
        for value in self._facts:
            groups.setdefault(self._sharing.leader(value), []).append(value)
        ends = self._without_those_that_stay(read, set())
        chosen = [value for group in groups.values() for value in self._affordable(group, ends)]
        return sorted(chosen, key=lambda value: self._facts[value].number)

    def _is_folded(self, node: Node) -> bool:
        return bool(node.outputs) and node.outputs[0] in self._facts

    def _without_those_that_stay(self, values: list[Value], seen: set[Value]) -> dict[Value, None]:
        found: dict[Value, None] = {}
        pending = [(value, False) for value in values]
        while pending:
            value, is_in_group = pending.pop()
            if value in seen or (node := value.producer) is None:
                continue
            seen.add(value)
            if self._stays(value) or (is_in_group and self._facts[value].is_rescaled):
                is_in_group |= isinstance(node, ops.Rescale)
                pending += [(operand, is_in_group) for operand in node.inputs]
            else:
                found[value] = None
        return found

    def _stays(self, value: Value) -> bool:
        facts = self._facts[value]
        if facts.narrow_bits is None or facts.narrow_bits >= value.element.bits:
            return facts.must_stay
        # A vector, such as a batch norm's, is small beside the weights.
        return facts.must_stay or sum(size > 1 for size in value.sizes) > 1

    def _affordable(self, group: list[Value], all_ends: dict[Value, None]) -> list[Value]:
        """The group's ends, with the largest taken apart until the file has room for the rest."""
        facts = self._facts
        growth = -sum(facts[value].nbytes for value in group if value.made_by(ops.Constant))
        kept: list[Value] = []
        heap: list[tuple[int, int, Value]] = []
        seen = {value for value in group if value in all_ends}
        arriving = list(seen)
        while True:
            for value in arriving:
                growth += facts[value].nbytes
                if value.made_by(ops.Constant):
                    continue
                if facts[value].is_splat:
                    kept.append(value)
                else:
                    heapq.heappush(heap, (-facts[value].nbytes, facts[value].number, value))
            if not heap or self._graph.storage.may_grow(growth):
                return kept + [value for _, _, value in heap]
            _, _, largest = heapq.heappop(heap)
            growth -= facts[largest].nbytes
            assert largest.producer is not None
            arriving = list(self._without_those_that_stay(list(largest.producer.inputs), seen))

    def _add(self, node: Node) -> None:
        if not _can_evaluate(node):
            return
        operands = [self._facts.get(value) or self._add_leaf(value) for value in node.inputs]
        count = node.data_count if isinstance(node, ops.AnyOrder) else 1 if node.copies else None
        data, result = operands[:count], node.output
        keeps_splats = node.copies or isinstance(node, ops.Elementwise | ops.Reduction)
        is_splat = keeps_splats and all(facts.is_splat for facts in data) and not _scales_channels(node)
        elements = 1 if is_splat else math.prod(result.sizes)
        nbytes = elements * _width(result)
        limit = max(_ALWAYS_EVALUATED_BYTES, _MAX_STEP_GROWTH * sum(facts.nbytes for facts in operands))
        if nbytes > min(limit, MAX_FOLD_BYTES):
            return
        if isinstance(node, ops.View):
            must_stay = data[0].must_stay
        elif isinstance(node, ops.Rescale):
            must_stay = widens(node)
        else:
            repeats = isinstance(node, ops.Tile | ops.Elementwise)
            must_stay = repeats and elements > max(facts.elements for facts in data)
        narrow = self._narrow_bits(node, data) if not is_splat else None
        is_rescaled = isinstance(node, ops.Rescale) or any(facts.is_rescaled for facts in data)
        self._facts[result] = _Facts(
            len(self._facts), is_splat, elements, nbytes, must_stay, narrow, is_rescaled
        )
        for value, facts in zip(node.inputs, operands):
            if not facts.is_splat:
                self._sharing.join(value, result)

    def _add_leaf(self, value: Value) -> _Facts:
        node = value.producer
        assert isinstance(node, ops.Constant)
        sizes = value.maybe_type and value.maybe_type.static_shape
        is_splat = sizes is None or node.is_splat
        elements = 1 if is_splat else math.prod(sizes or ())
        facts = _Facts(len(self._facts), is_splat, elements, elements * _width(value) if sizes else 0)
        return self._facts.setdefault(value, facts)

    @staticmethod
    def _narrow_bits(node: Node, data: list[_Facts]) -> int | None:
        if not (node.copies or isinstance(node, ops.Elementwise | ops.Concat | ops.Pad)):
            return None
        value, largest = max(zip(node.inputs, data), key=lambda pair: pair[1].elements)
        if largest.narrow_bits is not None or largest.is_splat or value.element.kind == "b":
            return largest.narrow_bits
        return value.element.bits if value.element.bits < node.output.element.bits else None


def _width(value: Value) -> int:
    return (value.element.bits + 7) // 8


def _scales_channels(node: Node) -> bool:
    return isinstance(node, ops.Elementwise) and node.needs_channel_last


def _can_evaluate(node: Node) -> bool:
    result = node.output.maybe_type
    if len(node.outputs) > 1 or result is None or result.encoded:
        return False
    if result.static_shape is None or len(result.static_shape) > MAX_RANK:
        return False
    elements = [value.element for value in (*node.inputs, node.output) if value.maybe_type]
    # What arithmetic on a quantised type means is for the back end to say.
    return not any(element.per_axis or (element.quantised and not node.copies) for element in elements)
