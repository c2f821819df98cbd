"""On small graphs, the layout pass leaves what a search through every order of every op leaves."""

import itertools
import random

import pytest

import tosa_ir
import tosa_passes

PERMS = list(itertools.permutations(range(3)))
BYTES = {"f16": 2 * 27, "f32": 4 * 27}


def after(order, perms):
    return tuple(order[axis] for axis in perms)


def small_graph(seed):
    """The text; each op as its reads; the reads of the results; and each tensor's bytes.

    All sizes are equal, so a wrong permutation still type-checks. A read is a tensor and a permutation of it.
    """
    rng = random.Random(seed)
    elements, lines, ops = ["f32", "f32"], [], []

    def type_of(tensor):
        return f"tensor<3x3x3x{elements[tensor]}>"

    def read(tensor):
        perms, name = rng.choice(PERMS), f"%t{len(lines)}"
        listed, type = str(perms)[1:-1], type_of(tensor)
        lines.append(
            f"{name} = tosa.transpose %v{tensor} {{perms = array<i32: {listed}>}} : ({type}) -> {type}"
        )
        return name, (tensor, perms)

    for _ in range(4):
        first, op = rng.randrange(len(elements)), rng.choice(["add", "sub", "cast", "tanh"])
        alike = [tensor for tensor, element in enumerate(elements) if element == elements[first]]
        sources = [first, rng.choice(alike)] if op in ("add", "sub") else [first]
        names, reads = zip(*map(read, sources))
        ops.append(reads)
        elements.append({"f16": "f32", "f32": "f16"}[elements[first]] if op == "cast" else elements[first])
        types = f"({', '.join(map(type_of, sources))}) -> {type_of(-1)}"
        lines.append(f"%v{len(elements) - 1} = tosa.{op} {', '.join(names)} : {types}")
    unused = sorted(set(range(2, len(elements))) - {tensor for reads in ops for tensor, _ in reads})
    names, results = zip(*map(read, unused))
    types = ", ".join(map(type_of, unused))
    head = f"func.func @main(%v0: {type_of(0)}, %v1: {type_of(1)}) -> ({types}) {{"
    text = "\n".join([head, *lines, f"return {', '.join(names)} : {types} }}"])
    return text, ops, results, [BYTES[element] for element in elements]


def brute_force(ops, results, sizes):
    """The least bytes, and among those the fewest transposes."""

    def cost(orders):
        made = [PERMS[0], PERMS[0], *orders]
        needs = {
            (tensor, after(perms, order)) for reads, order in zip(ops, orders) for tensor, perms in reads
        }
        copies = [tensor for tensor, order in needs | set(results) if order != made[tensor]]
        return sum(sizes[tensor] for tensor in copies), len(copies)

    return min(map(cost, itertools.product(PERMS, repeat=len(ops))))


@pytest.mark.parametrize("seed", range(100))
def test_the_cost_is_that_of_a_brute_force_search(seed):
    text, *graph = small_graph(seed)
    module = tosa_ir.load(text.encode())
    assert tosa_passes.check_numerics(module, "tosa-optimize-layout").passed
    (report,) = tosa_passes.run(module, "tosa-optimize-layout")
    assert (report.bytes_after, report.transposes_after, report.proved) == (*brute_force(*graph), True)
    once = str(module)
    tosa_passes.run(module, "tosa-optimize-layout")
    assert str(module) == once
