"""The text of a random module as it grows: its values, their types, and where operands come from."""

import contextlib
import itertools
import math
import random
from typing import NamedTuple

import numpy as np

from tosa_ir.types import parse_element

# Few sizes, so that dimensions are often equal and a wrong permutation still verifies.
SIZES = [1, 2, 2, 3, 3, 4, 4, 6]
MAX_ELEMENTS = 600


class Tensor(NamedTuple):
    name: str
    type: str  # which may say less than the shape
    shape: tuple = ()
    element: str = ""
    exact: bool = True  # whether no pass may round it another way

    @property
    def rank(self):
        return len(self.shape)


def static_type(shape, element):
    return f"tensor<{''.join(f'{size}x' for size in shape)}{element}>"


def integers(name, numbers, bits=64):
    return f"{name} = array<i{bits}{': ' * bool(numbers)}{', '.join(map(str, numbers))}>"


class Text:
    def __init__(self, seed):
        self.random, self.data = random.Random(seed), np.random.default_rng(seed)
        self.lines, self.pool, self.functions, self.resources = [], [], [], []
        self.arguments, self.inputs, self.used = [], [], set()
        self.depth = 0
        self._numbers = itertools.count()
        self._dynamic_size = self.random.choice([None, None, None, 2, 3, 4])
        self._looseness = self.random.choice([0, 0, 0, 0.1, 0.4])

    def chance(self, probability):
        return self.random.random() < probability

    def shape(self, rank=None):
        rank = self.random.choice([0, 1, 2, 2, 3, 3, 3, 4, 4, 4, 4, 5]) if rank is None else rank
        while math.prod(shape := tuple(self.random.choices(SIZES, k=rank))) > MAX_ELEMENTS // 2:
            pass
        return shape

    def perms(self, rank):
        if rank == 4 and self.chance(0.5):
            return self.random.choice([(0, 2, 3, 1), (0, 3, 1, 2)])
        return tuple(self.random.sample(range(rank), rank))

    def value(self, shape, element, exact=True, type=None, ranked=False):
        if type is None and not ranked and self.chance(self._looseness / 5):
            type = f"tensor<*x{element}>"
        sizes = [
            "?" if size == self._dynamic_size or self.chance(self._looseness) else size for size in shape
        ]
        return Tensor(
            f"%v{next(self._numbers)}", type or static_type(sizes, element), tuple(shape), element, exact
        )

    def statement(self, name, operands, results, attributes=(), regions=()):
        self.used.update(operand.name for operand in operands)
        line = f"{', '.join(result.name for result in results)} = " * bool(results)
        line += f'"{name}"({", ".join(operand.name for operand in operands)})'
        line += f" <{{{', '.join(attributes)}}}>" * bool(attributes) + f" ({', '.join(regions)})" * bool(
            regions
        )
        types = [", ".join(value.type for value in side) for side in (operands, results)]
        self.lines.append(f"{line} : ({types[0]}) -> ({types[1]})")

    def op(self, name, operands, shape=None, element=None, attributes=(), exact=True, **typing):
        """A TOSA op's result, by default with the shape and element type of the first operand."""
        shape, element = operands[0].shape if shape is None else shape, element or operands[0].element
        result = self.value(shape, element, exact and all(operand.exact for operand in operands), **typing)
        self.statement(f"tosa.{name}", operands, [result], attributes)
        self.pool.append(result)
        return result

    def array(self, shape, element, bounds=None):
        described = parse_element(element)
        if described.kind == "f":
            return np.asarray(self.data.uniform(*bounds or (-2, 2), shape)).astype(described.dtype)
        bounds = bounds or {"i1": (0, 1), "i8": (-128, 127)}.get(element, (-3000, 3000))
        return np.asarray(self.data.integers(*bounds, shape, endpoint=True)).astype(described.dtype)

    def constant(self, shape, element, bounds=None, form=None):
        form = form or self.random.choice(["dense", "dense", "resource", "splat"])
        array, type = (
            self.array(() if form == "splat" else shape, element, bounds),
            static_type(shape, element),
        )
        if form == "resource":
            values = f"dense_resource<r{len(self.resources)}>"
            self.resources.append(f'r{len(self.resources)}: "0x08000000{array.tobytes().hex()}"')
        elif element == "i1":
            values = f"dense<{str(array.tolist()).lower()}>"
        else:
            values = f'dense<"0x{array.tobytes().hex()}">'
        result = self.value(shape, element, type=type)
        self.statement("tosa.const", [], [result], [f"values = {values} : {type}"])
        return result

    def scalar(self, element, value=0):
        return self.constant((1,), element, (value, value), "splat")

    def sizes(self, numbers):
        result = Tensor(f"%v{next(self._numbers)}", f"!tosa.shape<{len(numbers)}>")
        values = f"values = dense<{list(numbers) or ''}> : tensor<{len(numbers)}xindex>"
        self.statement("tosa.const_shape", [], [result], [values])
        return result

    def argument(self, shape, element, bounds=None):
        """A new input of `main`; inside a region or a callee, a constant in its place."""
        if self.depth:
            return self.constant(shape, element, bounds)
        self.arguments.append(self.value(shape, element))
        self.inputs.append(self.array(shape, element, bounds))
        self.pool.append(self.arguments[-1])
        return self.arguments[-1]

    def pick(self, elements=None, rank=None, least_rank=0, exact=False):
        """Mostly a recent value, so that chains are long, and sometimes an old one, so that values are shared."""
        fitting = [
            value
            for value in self.pool
            if value.element in (elements or [value.element])
            and value.rank >= least_rank
            and rank in (None, value.rank)
            and (value.exact or not exact)
            and math.prod(value.shape) <= MAX_ELEMENTS
        ]
        if fitting:
            return self.random.choice(fitting[-self.random.choice([1, 1, 2, 4, 100]) :])
        rank = self.random.randint(max(least_rank, 2), 4) if rank is None else rank
        return self.argument(self.shape(rank), self.random.choice(elements or ["f32"]))

    def static(self, x):
        """The same value with all its shape in its type, where MLIR's verifier insists."""
        type = static_type(x.shape, x.element)
        return x if x.type == type else self.op("identity", [x], type=type)

    def ranked(self, x):
        return self.static(x) if "*" in x.type else x

    def transpose(self, x, perms, **typing):
        shape = [x.shape[axis] for axis in perms]
        return self.op("transpose", [x], shape, attributes=[integers("perms", perms, 32)], **typing)

    def reshape(self, x, shape):
        sizes = list(shape)
        if sizes and self.chance(0.6 if "?" in x.type else 0.1):
            dynamic = self._dynamic_size in sizes
            sizes[sizes.index(self._dynamic_size) if dynamic else self.random.randrange(len(sizes))] = -1
        return self.op("reshape", [x, self.sizes(sizes)], shape, ranked=True)

    def through_transpose(self, shape, make):
        """A value of this shape, half the time as the transpose of one that `make` gives."""
        if len(shape) < 2 or self.chance(0.5):
            return make(tuple(shape))
        perms = self.perms(len(shape))
        return self.transpose(make(tuple(shape[perms.index(axis)] for axis in range(len(shape)))), perms)

    def weights(self, shape, element, bounds=None):
        return self.through_transpose(shape, lambda stored: self.constant(stored, element, bounds))

    def operand(self, shape, element, exact=False):
        """A value of just this shape: an old one, rearranged if need be, or a new constant or input."""
        old = [value for value in self.pool if value.element == element and (value.exact or not exact)]
        old = [value for value in old if math.prod(value.shape) == math.prod(shape)]
        if old and self.chance(0.6):
            x = self.random.choice(old)
            if x.shape == tuple(shape) and self.chance(0.7):
                return x
            if x.rank > 1 and sorted(x.shape) == sorted(shape):
                orders = itertools.permutations(range(x.rank))
                fitting = [perms for perms in orders if [x.shape[axis] for axis in perms] == list(shape)]
                return self.transpose(x, self.random.choice(fitting))
            return self.reshape(x, shape)
        source = self.argument if self.chance(0.4) else self.constant
        return self.through_transpose(shape, lambda stored: source(stored, element))

    def broadcastable(self, shape):
        return [1 if self.chance(0.6) else size for size in shape] if self.chance(0.5) else list(shape)

    @contextlib.contextmanager
    def scope(self, like, captures=False):
        """Write a block whose arguments have the types of `like`. Its lines are in the list that is given."""
        outer = self.lines, self.pool
        arguments = [self.value(value.shape, value.element, value.exact, value.type) for value in like]
        self.lines, self.pool, self.depth = [], [*(self.pool if captures else []), *arguments], self.depth + 1
        yield arguments, self.lines
        (self.lines, self.pool), self.depth = outer, self.depth - 1

    def module(self, results):
        self.statement("func.return", results, [])
        text = "\n".join([*self.functions, function("@main", self.arguments, results, self.lines)])
        blobs = f"\n{{-# dialect_resources: {{ builtin: {{ {', '.join(self.resources)} }} }} #-}}"
        return text + blobs * bool(self.resources) + "\n"


def _declared(arguments):
    return ", ".join(f"{argument.name}: {argument.type}" for argument in arguments)


def function(name, arguments, results, lines):
    types = ", ".join(result.type for result in results)
    return "\n".join([f"func.func {name}({_declared(arguments)}) -> ({types}) {{", *lines, "}"])


def region(arguments, lines):
    return "\n".join(["{", f"^bb0({_declared(arguments)}):", *lines, "}"])
