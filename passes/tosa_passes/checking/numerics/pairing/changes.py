"""Which values and constants a pipeline left alone, as far as the IR itself shows."""

from __future__ import annotations

import zlib
from collections import Counter
from collections.abc import Hashable

import numpy as np

from tosa_ir import ops
from tosa_ir.constants import compact
from tosa_ir.graph import Node, Value
from tosa_ir.types import Array, Element
from tosa_passes.checking.numerics.pairing.arithmetic import epsilon, is_small_float
from tosa_passes.checking.numerics.pairing.program import Program, attributes_of, is_plain


def untouched_values(before: Program, after: Program) -> tuple[set[Value], bool]:
    """The values, of both, that the other computes by the same ops from the same arguments and constants.

    With them comes whether the functions are the same, but for unused ops, repeated ops and the order of ops.
    """
    table: dict[Hashable, int] = {}
    old, new = _numbered(before, table), _numbered(after, table)
    shared = {*old.values()} & {*new.values()}
    is_pure = all(map(is_plain, [*before.body[:-1], *after.body[:-1]]))
    has_same_results = [*map(old.get, before.body[-1].inputs)] == [*map(new.get, after.body[-1].inputs)]
    is_same = is_pure and has_same_results and before.signature == after.signature
    return {value for value, number in (old | new).items() if number in shared}, is_same


def _numbered(program: Program, table: dict[Hashable, int]) -> dict[Value, int]:
    """A number for each value that plain ops compute. Values that are computed alike share one."""
    arguments = enumerate(zip(program.arguments, program.signature.argument_orders))
    numbers = {x: table.setdefault((at, x.mlir.type, order), len(table)) for at, (x, order) in arguments}
    for node in program.body:
        if is_plain(node) and all(value in numbers for value in node.inputs):
            recipe = _data_of(node), *attributes_of(node), *(numbers[value] for value in node.inputs)
            for place, value in enumerate(node.outputs):
                numbers[value] = table.setdefault((recipe, place, value.mlir.type), len(table))
    return numbers


def _data_of(node: Node) -> Hashable:
    if not isinstance(node, ops.Constant):
        return None
    # A copy of a resource has another name.
    data = node.data() if node.output.maybe_type and node.resource else None
    return node.stored if data is None else checksum(data)


def changed_steps(before: Program, after: Program) -> dict[Node, list[Array]]:
    """The elementwise ops, of both, that the other lacks or has more or fewer of, each with its constants."""
    found, surplus = dict[Node, tuple[Hashable, list[Array]]](), Counter[Hashable]()
    for program, sign in (before, 1), (after, -1):
        for node in program.nodes:
            if isinstance(node, ops.Elementwise) and node not in program.fixed:
                constants = [data for value in node.inputs if (data := program.constant(value)) is not None]
                types = node.inputs[0].dtype, node.output.dtype
                recipe = types, *attributes_of(node), *map(checksum, constants)
                found[node] = recipe, constants
                surplus[recipe] += sign
    return {node: constants for node, (recipe, constants) in found.items() if surplus[recipe]}


def checksum(array: Array) -> int:
    return zlib.crc32(np.ascontiguousarray(compact(array)).reshape(-1).view(np.uint8).data)


def rounded_constants(before: Program, after: Program) -> dict[Value, Element]:
    """The constants, of both, that a narrow float holds and that the other lacks, each with that float.

    A pass may have rounded these. One that was only reshaped or transposed is not among them.
    """
    found = [_float_constants(program) for program in (before, after)]
    counts = [Counter(use for uses, _ in side.values() for use in uses) for side in found]
    return {
        value: element
        for value, (uses, element) in (found[0] | found[1]).items()
        if is_small_float(element) and any(counts[0][use] != counts[1][use] for use in uses)
    }


def _float_constants(program: Program) -> dict[Value, tuple[list[Hashable], Element]]:
    """For each constant that meets data: its contents with each reader, and the coarsest type it has been."""
    coarsest: dict[Value, Element] = {}
    found: dict[Value, tuple[list[Hashable], Element]] = {}
    for node in filter(program.fixed.__contains__, program.nodes):
        for value in (value for value in node.outputs if value.is_float and value.element.dtype):
            earlier = (coarsest[read] for read in node.inputs if read in coarsest)
            coarsest[value] = max([value.element, *earlier], key=epsilon)
            readers = [user.name for user in value.users if user not in program.fixed]
            if readers and (data := program.constant(value)) is not None:
                contents = _in_any_order(data)
                found[value] = [(contents, reader) for reader in readers], coarsest[value]
    return found


def _in_any_order(array: Array) -> Hashable:
    """A checksum that neither the order of the elements nor the type that holds them changes."""
    bits = compact(array).astype(np.float32).ravel("K").view(np.uint32)
    bits *= np.uint32(0x9E3779B1)
    bits ^= bits >> np.uint32(15)
    return int(bits.sum(dtype=np.uint64))
