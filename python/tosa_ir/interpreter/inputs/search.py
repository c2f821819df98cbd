"""The search for inputs on which a function runs.

The types do not say which sizes or values are valid. So this makes a guess from what reads each argument,
runs the function, and changes one thing at a time for as long as the function gets further.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tosa_ir import limits
from tosa_ir.errors import TosaError
from tosa_ir.graph import Graph, Node, Value, walk
from tosa_ir.graph.functions import name_of
from tosa_ir.interpreter import CannotRunError, Interpreter
from tosa_ir.interpreter.inputs.roles import Role, role_of
from tosa_ir.interpreter.inputs.size_hints import guessed_shapes
from tosa_ir.interpreter.op import SizeError
from tosa_ir.interpreter.probe import Probe
from tosa_ir.types import Array, Element, Shape, integer_range

_MAX_ATTEMPTS = 500
# No size is tried that would make an input larger than this, or than the first guess.
_MAX_TRIED_ELEMENTS = 2**22
_COMMON_SIZES = (4, 2, 1, 3, 8, 5, 6, 7, 16, 9, 12, 32, 33, 64, 128, 224)
_FLOAT_RANGES = (None, (0.5, 1.5), (0.02, 0.5), (2.0, 4.0))  # None is the standard normal
_INTEGER_RANGES = (None, (1, 7), (0, 1), (1, 1), (0, 0))  # None is wide
Shapes = tuple[tuple[int, ...], ...]


class Attempt(NamedTuple):
    """One run of a function."""

    inputs: list[Array]
    outputs: list[Array]
    reached: set[Node]
    error: TosaError | None
    undefined: dict[Node, str]

    @property
    def score(self) -> tuple[bool, float]:
        """Whether it ended; then its share of finite outputs if it did, and how far it got if not."""
        if self.error:
            conflicts = self.error.conflicts if isinstance(self.error, SizeError) else 1
            return False, len(self.reached) + 1 / (1 + conflicts)
        floats = [array for array in self.outputs if array.dtype.kind not in "iub" and array.size]
        return True, min((np.count_nonzero(np.isfinite(array)) / array.size for array in floats), default=1.0)


def try_inputs(interpreter: Interpreter, function: Node, inputs: Sequence[Array], probe: Probe) -> Attempt:
    try:
        outputs, error = interpreter.run(function, inputs, probe), None
    except TosaError as failure:
        outputs, error = [], failure.with_traceback(None)  # whose frames hold every live value
    return Attempt(list(inputs), outputs, interpreter.reached, error, probe.undefined)


def find_inputs(interpreter: Interpreter, function: Node, seed: int) -> Attempt:
    """The best run that was found."""
    source = Inputs(interpreter.graph, function)
    _, best = source.search(lambda way: try_inputs(interpreter, function, source.draw(way, seed), Probe()))
    interpreter.warn_of(best.undefined)
    return best


class Guess(NamedTuple):
    """Sizes for the arguments, and the ranges to draw from."""

    shapes: Shapes
    floats: tuple[float, float] | None = None
    integers: tuple[int, int] | None = None


class Inputs:
    """`shapes` are what the inputs must fit, by default the arguments' own."""

    def __init__(self, graph: Graph, function: Node, shapes: Sequence[Shape | None] | None = None) -> None:
        self._function, self._arguments = function, function.blocks[0].arguments
        own = [value.maybe_shape if value.maybe_type else () for value in self._arguments]
        self.declared = own if shapes is None else shapes
        functions = list(graph.functions())
        self.roles = [role_of(value, functions) for value in self._arguments]

    def draw(self, guess: Guess, seed: int) -> list[Array]:
        return [
            draw(_drawable(value, shape, self._function), shape, role, guess, seed, number)
            for number, (value, shape, role) in enumerate(zip(self._arguments, guess.shapes, self.roles))
        ]

    def search(self, attempt: Callable[[Guess], Attempt]) -> tuple[Guess, Attempt]:
        """The guess on which the function did best, and how it did."""
        guess = Guess(guessed_shapes(self._function, self.declared))
        best, tried = attempt(guess), {guess}
        while best.score < (True, 1.0) and not isinstance(best.error, CannotRunError):
            changes = _other_values(guess, [value.element for value in self._arguments])
            if best.error:
                shapes = _other_shapes(guess, self.declared, self._function, best)
                changes = shapes if isinstance(best.error, SizeError) else itertools.chain(changes, shapes)
            untried = (change for change in changes if change not in tried)
            for change in itertools.islice(untried, _MAX_ATTEMPTS - len(tried)):
                tried.add(change)
                found = attempt(change)
                if found.score > best.score:
                    guess, best = change, found
                    break
            else:
                break
        return guess, best


def _other_values(guess: Guess, elements: list[Element]) -> Iterator[Guess]:
    if any(element.kind == "f" for element in elements):
        yield from (guess._replace(floats=bounds) for bounds in _FLOAT_RANGES)
    if any(element.kind in "iu" for element in elements):
        yield from (guess._replace(integers=bounds) for bounds in _INTEGER_RANGES)


def _other_shapes(
    guess: Guess, declared: Sequence[Shape | None], function: Node, failed: Attempt
) -> Iterator[Guess]:
    # The types at the ops that did not run hint at the sizes that they want, the nearest first.
    ahead = (node for node in walk(function)[1:] if node not in failed.reached and not node.blocks)
    nearby = [x.maybe_shape for node in itertools.islice(ahead, 4) for x in (*node.inputs, *node.outputs)]
    hints = list(dict.fromkeys(tuple(size or 2 for size in shape) for shape in nearby if shape))
    sizes = [size for shape in hints for size in shape] + list(_COMMON_SIZES)

    candidates = []
    for number in (number for number, shape in enumerate(declared) if shape is None):
        for shape in [*hints, *((math.prod(hint),) for hint in hints), *((2,) * rank for rank in range(7))]:
            candidates.append((*guess.shapes[:number], shape, *guess.shapes[number + 1 :]))
    free = dynamic_sizes(guess.shapes, declared)
    groups = [[place for place in free if place[1] == axis] for axis in sorted({axis for _, axis in free})]
    groups += [[place for place in free if place[1]], free, *([place] for place in free)]
    # A static size may be a dynamic one times the rest of its tensor, as after a reshape.
    rests = [math.prod(guess.shapes[number]) // guess.shapes[number][axis] for number, axis in free]
    sizes += [whole // rest for whole in map(math.prod, hints) for rest in rests if rest and not whole % rest]
    for size, group in itertools.product(dict.fromkeys(sizes), groups):
        candidates.append(resized(guess.shapes, dict.fromkeys(group, size)))
    most = [max(math.prod(shape), _MAX_TRIED_ELEMENTS) for shape in guess.shapes]
    for shapes in candidates:
        if all(math.prod(shape) <= limit for shape, limit in zip(shapes, most)):
            yield guess._replace(shapes=shapes)


def dynamic_sizes(shapes: Shapes, declared: Sequence[Shape | None]) -> list[tuple[int, int]]:
    """The argument and the axis of each."""
    known = [own or [None] * len(shape) for shape, own in zip(shapes, declared)]
    return [(x, axis) for x, shape in enumerate(known) for axis, size in enumerate(shape) if size is None]


def resized(shapes: Shapes, sizes: Mapping[tuple[int, int], int]) -> Shapes:
    return tuple(tuple(sizes.get((x, at), n) for at, n in enumerate(old)) for x, old in enumerate(shapes))


def _drawable(argument: Value, shape: tuple[int, ...], function: Node) -> Element:
    element = argument.element
    if element.dtype is None:
        reason = "which the interpreter cannot hold"
    elif len(shape) > limits.MAX_RANK or math.prod(shape) * element.dtype.itemsize > limits.MAX_RUN_BYTES:
        reason = f"past the limits of rank {limits.MAX_RANK} and {limits.MAX_RUN_BYTES} bytes"
    else:
        return element
    raise CannotRunError(f"'{name_of(function)}' takes a {argument.mlir.type}, {reason}", function.location)


def draw(
    element: Element, shape: tuple[int, ...], role: Role | None, guess: Guess, seed: int, number: int
) -> Array:
    random, bounds = np.random.default_rng([seed, number]), guess.floats
    values: Array
    if element.kind == "b" and math.prod(shape) > 1:
        values = random.random(shape) < 0.5
    elif element.kind == "b":  # From one seed to the next, lone conditions count through their combinations.
        values = np.full(shape, seed >> number % 2 & 1)
    elif element.kind == "f" and role != Role(0, 0):
        values = random.standard_normal(shape) if bounds is None else random.uniform(*bounds, shape)
    elif role and role.distinct and shape and shape[-1] <= role.greatest + 1:
        keys = random.random((*shape[:-1], min(role.greatest + 1, 4 * shape[-1])))
        values = np.argsort(keys)[..., : shape[-1]]
    else:
        least, greatest = integer_range(element.bits, element.kind == "u")
        wide = (least, greatest) if element.bits <= 16 else (-100, 100)
        for low, high in filter(None, [role[:2] if role else wide, guess.integers]):
            if low <= greatest and high >= least:
                least, greatest = max(least, low), min(greatest, high)
        values = random.integers(least, greatest, shape, endpoint=True)
    return np.asarray(values).astype(element.dtype)
