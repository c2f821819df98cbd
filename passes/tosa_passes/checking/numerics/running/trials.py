"""The trials on which two versions of a function are compared."""

from __future__ import annotations

import functools
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tosa_ir import ops
from tosa_ir.constants import compact
from tosa_ir.graph import Value
from tosa_ir.interpreter.inputs import Guess, Inputs, draw
from tosa_ir.interpreter.inputs.roles import COMPARISONS, Marks, Role, marks_of, role_of
from tosa_ir.interpreter.inputs.search import dynamic_sizes, resized
from tosa_ir.types import Array, parse_element
from tosa_passes.checking.numerics.pairing.arithmetic import extremes, is_float
from tosa_passes.checking.numerics.pairing.layers import LayerEnd
from tosa_passes.checking.numerics.pairing.pair import Pair
from tosa_passes.checking.numerics.pairing.program import path_of

LARGE, SMALL = 2.0**8, 2.0**-8
# Large values are spread evenly over the powers of two up to their scale, and repeat after this prime.
_POOL = 65521
_MAX_SCALE = 2.0**40


class Stimulus(NamedTuple):
    """The inputs and the starting values of the variables. `name` says which they are, in an error.

    With `values` or a `scale` other than 1, the layers' outputs are replaced too: by those, or else by random
    ones of that scale. If it `is_local`, only the layers that read the `values` are compared.
    With `wide`, floats of fewer than 32 bits are computed and kept as f32.
    """

    name: str
    inputs: list[Array]
    state: dict[str, Array]
    scale: float = 1.0
    wide: bool = True
    is_ordinary: bool = False
    has_usual_sizes: bool = True
    values: Mapping[Value, Array] = {}
    is_local: bool = False

    @property
    def is_first(self) -> bool:
        return self.is_ordinary and self.wide


@functools.lru_cache(maxsize=4)
def _pool(scale: float, seed: int) -> Array:
    random = np.random.default_rng(seed)
    return _scaled(random.standard_normal(_POOL), scale, random).astype(np.float32)


def _scaled(values: Array, scale: float, random: np.random.Generator) -> Array:
    return np.asarray(values * (scale ** random.random(values.shape) if scale > 1 else scale))


def layer_values(trial: Stimulus, layer: LayerEnd, number: int, seed: int) -> Array:
    """What takes the place of the output of a layer."""
    if layer.last.output in trial.values:
        return layer.flat(trial.values[layer.last.output])
    element, size, scale = layer.last.output.element, math.prod(layer.shape), trial.scale
    pool = _pool(scale if element.kind == "f" else 1.0, seed)
    start = hash((number, _POOL)) % _POOL
    values = pool[start : start + size] if start + size <= _POOL else np.resize(np.roll(pool, -start), size)
    if element.kind == "f":
        return values
    least, greatest = extremes(element)
    spread = (greatest - least) / (4 if scale > 1 else 64)
    return np.clip(values * spread + (least + greatest) / 2, least, greatest).astype(element.dtype)


class Stimuli:
    """Makes trials whose inputs fit the shapes and the types of both versions."""

    def __init__(self, pair: Pair, seed: int) -> None:
        program = self._program = pair.before
        self._narrowed, self._seed = pair.narrowed, seed
        self.source = Inputs(program.interpreter.graph, program.function, pair.shapes)
        self._marks = [marks_of(value, program.functions, program.constant) for value in program.arguments]
        uses = zip(program.arguments, self.source.roles, self._marks)
        self.free = {x for x, role, mark in uses if not (role or mark.is_mask or x.element in pair.narrowed)}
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
        return self.given(self._inputs(guess, 0, 1.0, 0.75 if is_default else None))

    def given(self, inputs: list[Array]) -> Stimulus:
        """A variable starts from its initial value, if it has one."""
        unset = [path for path, (node, _) in self._reads.items() if "initial_value" not in node.op.attributes]
        state = self.state(Guess(()), 0)
        return Stimulus("", inputs, {path: state[path] for path in unset}, is_ordinary=True)

    def scaled(self, guess: Guess, scale: float) -> Stimulus:
        name = "on large values" if scale > 1 else "on small values"
        number = 1 + (scale < 1)
        inputs = self._inputs(guess, number, scale, 0.5 if scale > 1 else 0.0)
        return Stimulus(name, inputs, self.state(guess, number), scale)

    def other_sizes(self, guess: Guess, is_cheap: bool) -> Iterator[Stimulus]:
        """With 1 for each dynamic size, which may then broadcast; and with one more than before."""
        free = dynamic_sizes(guess.shapes, self.source.declared)
        for kept in range(1 + is_cheap):
            shapes = resized(guess.shapes, {(x, axis): kept * guess.shapes[x][axis] + 1 for x, axis in free})
            if shapes != guess.shapes:
                inputs = self._inputs(guess._replace(shapes=shapes), 3, 1.0, 0.75)
                name = f"on inputs of shapes {', '.join(str(list(shape)) for shape in shapes)}"
                yield Stimulus(name, inputs, self.state(guess, 3), has_usual_sizes=False)

    def further(self, guess: Guess, count: int) -> Stimulus:
        """More of them without end. They take turns at plain values, marks, ties and large values."""
        number, kind = 3 + count, count % 4
        scale = LARGE if kind == 3 else 1.0
        inputs = self._inputs(guess, number, scale, 0.5 if kind == 1 else None, count)
        name = ("on other inputs", "on other inputs", "on inputs with ties", "on large values")[kind]
        return Stimulus(name, inputs, self.state(guess, number), scale)

    def state(self, guess: Guess, number: int) -> dict[str, Array]:
        return {
            path: draw(parse_element(node.type), node.var_shape, role, guess, self._seed + number, place)
            for place, (path, (node, role)) in enumerate(self._reads.items(), 2**16)
        }

    def _inputs(
        self, guess: Guess, number: int, scale: float, ones: float | None, turn: int = 0
    ) -> list[Array]:
        """`ones` is the share of them in a mask; with None, masks and marks are ignored.

        In some turns, marks may leave the valid range. A function that compares an index may mend it, as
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
            elif role is None and turn % 4 == 2:
                array = np.rint(2 * array.astype(np.float64)) / 2 + 0.0 if is_float(array) else array % 4
            elif role is None and is_float(array):
                array = _scaled(array.astype(np.float64), scale, random)
            elif role is None and scale < 1:
                array = np.fmod(array, 4)
            elif role is None and element.bits > 16 and element == value.element:
                array = _scaled(array, min(scale * scale, 2**16), random).astype(np.int64)
            if ones is not None and element.kind != "b" and not (marks.is_mask or (role and role.distinct)):
                # A role's range may be too wide, and the search has then found one that works.
                valid = [role[:2], guess.integers or role[:2]] if role and turn % 8 != 1 else []
                array = _with_marks(array, marks, random, extremes(element), *valid)
            if element.kind != "b" and (is_float(array) or element != value.element):
                array = np.clip(array, *extremes(element))
            inputs.append(np.asarray(array).astype(element.dtype).astype(value.element.dtype, copy=False))
        return inputs


def _with_marks(array: Array, marks: Marks, random: np.random.Generator, *ranges: Sequence[float]) -> Array:
    """Some of the elements become the numbers that they will be compared with, or their neighbours."""
    least, greatest = max(bounds[0] for bounds in ranges), min(bounds[1] for bounds in ranges)
    near = [number + step for number in marks.numbers for step in (0, 0, -1, 1)]
    choices = [number for number in near if least <= number <= greatest and abs(number) < _MAX_SCALE]
    if not choices:
        return array
    chosen = random.choice(choices, array.shape).astype(array.dtype)
    return np.where(random.random(array.shape) < (0.25 if array.size > 4 else 0.75), chosen, array)


def scales_for(pair: Pair, is_cheap: bool) -> list[float]:
    """Large, small, and if a clamp or a comparison of floats has changed, one that passes its bound."""
    surplus, earlier = Counter[float](), {*pair.before.nodes}
    for node, constants in pair.changed.items():
        count = surplus.update if node in earlier else surplus.subtract
        if isinstance(node, ops.Clamp) and node.input.is_float:
            count([abs(node.min_val), abs(node.max_val)])
        elif isinstance(node, ops.Maximum | ops.Minimum | COMPARISONS) and node.input1.is_float:
            count(float(np.abs(compact(data)).max(initial=0)) for data in constants)
    bound = max((bound for bound in surplus if surplus[bound] and bound < _MAX_SCALE), default=0)
    scales = [LARGE, SMALL] if is_cheap or any(each.kind == "f" for each in pair.before.elements) else [LARGE]
    return scales + [min(max(LARGE * LARGE, 16 * bound), _MAX_SCALE)] * bool(bound)
