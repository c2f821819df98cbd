"""The trials on which two versions of a function are compared."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tosa_ir import ops
from tosa_ir.constants import compact
from tosa_ir.interpreter.inputs import Guess, Inputs, draw
from tosa_ir.interpreter.inputs.roles import COMPARISONS, Marks, Role, marks_of, role_of
from tosa_ir.types import Array, Element, Shape, parse_element
from tosa_passes.checking.numerics.pairing.arithmetic import extremes, is_float
from tosa_passes.checking.numerics.pairing.program import Program, path_of

LARGE, SMALL = 2.0**8, 2.0**-8
# Large values are spread evenly over the powers of two up to their scale, and repeat after this prime.
_POOL = 65521
_MAX_SCALE = 2.0**40


class Stimulus(NamedTuple):
    """The inputs and the starting values of the variables. `name` says which they are, in an error.

    With a `scale` other than 1, the layers' outputs are replaced too, by random values of that scale.
    """

    name: str
    inputs: list[Array]
    state: dict[str, Array]
    scale: float = 1.0
    wide: bool = True
    is_ordinary: bool = False
    has_usual_sizes: bool = True


@functools.lru_cache(maxsize=4)
def _pool(scale: float, seed: int) -> Array:
    random = np.random.default_rng(seed)
    return _scaled(random.standard_normal(_POOL), scale, random).astype(np.float32)


def _scaled(values: Array, scale: float, random: np.random.Generator) -> Array:
    return np.asarray(values * (scale ** random.random(values.shape) if scale > 1 else scale))


def layer_values(element: Element, size: int, scale: float, seed: int, number: int) -> Array:
    """What takes the place of the output of a layer."""
    pool = _pool(scale if element.kind == "f" else 1.0, seed)
    start = hash((number, _POOL)) % _POOL
    values = pool[start : start + size] if start + size <= _POOL else np.resize(np.roll(pool, -start), size)
    if element.kind == "f":
        return values
    least, greatest = extremes(element)
    spread = (greatest - least) / (4 if scale > 1 else 64)
    return np.clip(values * spread + (least + greatest) / 2, least, greatest).astype(element.dtype)


class Stimuli:
    """Makes trials whose inputs also fit the `shapes` and `narrowed` types of the later version."""

    def __init__(
        self, program: Program, shapes: list[Shape | None], narrowed: dict[Element, Element], seed: int
    ) -> None:
        self._program, self._narrowed, self._seed = program, narrowed, seed
        self.source = Inputs(program.interpreter.graph, program.function, shapes)
        self._marks = [marks_of(value, program.functions, program.constant) for value in program.arguments]
        self._reads: dict[str, tuple[ops.Variable, Role | None]] = {}
        for node in program.nodes:
            variable = program.version.symbol(node) if isinstance(node, ops.VariableRead) else None
            if not isinstance(variable, ops.Variable) or path_of(variable) not in program.version.written:
                continue
            if min(variable.var_shape, default=0) >= 0 and parse_element(variable.type).dtype:
                self._reads[path_of(variable)] = variable, role_of(node.output, program.functions)
        self.reads_state = bool(self._reads)

    def first(self, guess: Guess) -> Stimulus:
        """Masks and marks are left out once the search has had to turn to other ranges."""
        is_default = guess.floats is None and guess.integers is None
        inputs = self._inputs(guess, 0, 1.0, 0.75 if is_default else None)
        return self.given(inputs)._replace(name="")

    def given(self, inputs: list[Array]) -> Stimulus:
        """A variable starts from its initial value, if it has one."""
        state = self.state(Guess(()), 0)
        unset = {
            path: state[path]
            for path, (node, _) in self._reads.items()
            if "initial_value" not in node.op.attributes
        }
        return Stimulus("", inputs, unset, is_ordinary=True)

    def scaled(self, guess: Guess, scale: float) -> Stimulus:
        name = "on large values" if scale > 1 else "on small values"
        number = 1 + (scale < 1)
        inputs = self._inputs(guess, number, scale, 0.5 if scale > 1 else 0.0)
        return Stimulus(name, inputs, self.state(guess, number), scale)

    def other_sizes(self, guess: Guess, is_cheap: bool) -> Iterator[Stimulus]:
        """With 1 for each dynamic size, which may then broadcast; and with one more than before."""
        for kept in range(1 + is_cheap):
            shapes = tuple(
                tuple(
                    size if declared and declared[axis] is not None else kept * size + 1
                    for axis, size in enumerate(shape)
                )
                for shape, declared in zip(guess.shapes, self.source.declared)
            )
            if shapes != guess.shapes:
                inputs = self._inputs(guess._replace(shapes=shapes), 3, 1.0, 0.75)
                name = f"on inputs of shapes {', '.join(str(list(shape)) for shape in shapes)}"
                yield Stimulus(name, inputs, self.state(guess, 3), has_usual_sizes=False)

    def further(self, guess: Guess, count: int) -> Stimulus:
        """More of them without end. They take turns at plain values, marks, ties and large values."""
        number, kind = 3 + count, count % 4
        scale = LARGE if kind == 3 else 1.0
        ones = 0.5 if kind == 1 else None
        inputs = self._inputs(guess, number, scale, ones, with_ties=kind == 2, past_roles=count % 8 == 1)
        name = ("on other inputs", "on other inputs", "on inputs with ties", "on large values")[kind]
        return Stimulus(name, inputs, self.state(guess, number), scale)

    def state(self, guess: Guess, number: int) -> dict[str, Array]:
        return {
            path: draw(
                parse_element(node.type), node.var_shape, role, guess, self._seed + number, 2**16 + place
            )
            for place, (path, (node, role)) in enumerate(self._reads.items())
        }

    def _inputs(
        self,
        guess: Guess,
        number: int,
        scale: float,
        ones: float | None,
        with_ties: bool = False,
        past_roles: bool = False,
    ) -> list[Array]:
        """`ones` is the share of them in a mask; with None, masks and marks are ignored.

        With `past_roles`, marks may leave the valid range. A function that compares an index may mend it, as
        ONNX's exports do with a negative one. If the original then fails, the trial does not count.
        """
        random, inputs = np.random.default_rng([self._seed, number, 1]), []
        drawn = self.source.draw(guess, self._seed + number)
        for array, value, role, marks in zip(drawn, self._program.arguments, self.source.roles, self._marks):
            element = self._narrowed.get(value.element, value.element)
            if element.kind == "b":
                # A lone condition counts through its combinations by itself, but only with its neighbour's.
                if (array.size > 1 and ones is not None) or number > 6:
                    array = np.asarray(random.random(array.shape) < (0.5 if ones is None else ones))
            elif role is None and marks.is_mask and ones is not None:
                array = np.asarray(random.random(array.shape) < ones)
            elif role is None and with_ties:
                array = np.rint(2 * array.astype(np.float64)) / 2 + 0.0 if is_float(array) else array % 4
            elif role is None and is_float(array):
                array = _scaled(array.astype(np.float64), scale, random)
            elif role is None and scale < 1:
                array = np.fmod(array, 4)
            elif role is None and element.bits > 16 and element == value.element:
                array = _scaled(array, min(scale * scale, 2**16), random).astype(np.int64)
            if ones is not None and not marks.is_mask and not (role and role.distinct):
                array = _with_marks(
                    array, marks, None if past_roles else _valid(role, guess), element, random
                )
            if element.kind != "b":
                array = (
                    np.clip(array, *extremes(element))
                    if is_float(array) or element != value.element
                    else array
                )
            inputs.append(np.asarray(array).astype(element.dtype).astype(value.element.dtype, copy=False))
        return inputs


def _valid(role: Role | None, guess: Guess) -> Role | None:
    """A role's range may be too wide, and the search has then found one that works."""
    if role is None or guess.integers is None:
        return role
    return Role(max(role.least, guess.integers[0]), min(role.greatest, guess.integers[1]))


def _with_marks(
    array: Array, marks: Marks, role: Role | None, element: Element, random: np.random.Generator
) -> Array:
    """Some of the elements become the numbers that they will be compared with, or their neighbours."""
    least, greatest = role[:2] if role else extremes(element) if element.kind != "b" else (1, 0)
    near = [number + step for number in marks.numbers for step in (0, 0, -1, 1)]
    choices = [number for number in near if least <= number <= greatest and abs(number) < _MAX_SCALE]
    if not choices:
        return array
    chosen = random.choice(choices, array.shape).astype(array.dtype)
    return np.where(random.random(array.shape) < (0.25 if array.size > 4 else 0.75), chosen, array)


def scale_past_changed_bounds(before: Program, after: Program) -> float | None:
    """If a clamp or a comparison has gained or lost a bound, a scale at which values pass it."""
    old, new = _bounds(before), _bounds(after)
    changed = [*(old - new), *(new - old)]
    return min(max(LARGE * LARGE, 16 * max(changed)), _MAX_SCALE) if changed else None


def _bounds(program: Program) -> Counter[float]:
    bounds: Counter[float] = Counter()
    for node in program.nodes:
        if node in program.fixed or not (node.inputs and node.inputs[0].is_float):
            continue
        found: list[float] = []
        if isinstance(node, ops.Clamp):
            found = [node.min_val, node.max_val]
        elif isinstance(node, ops.Maximum | ops.Minimum | COMPARISONS):
            constants = [data for value in node.inputs if (data := program.constant(value)) is not None]
            found = [float(np.abs(compact(data)).max(initial=0)) for data in constants]
        bounds.update(abs(bound) for bound in found if 0 < abs(bound) < _MAX_SCALE)
    return bounds
