"""One graph before and after a rule, and the ways in which the two are compared."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence

import numpy as np

from tosa_ir import ops
from tosa_ir.bindings import Module, verify
from tosa_ir.errors import Position, TosaError
from tosa_ir.graph import Node, editing
from tosa_ir.interpreter import Interpreter
from tosa_ir.interpreter.inputs import find_inputs
from tosa_ir.interpreter.probe import Probe
from tosa_ir.meanings import Meaning
from tosa_ir.ops.nodes import UnknownError
from tosa_ir.types import Array
from tosa_passes.checking.numerics import NumericsError, NumericsReport, check_numerics
from tosa_passes.checking.rules.elementwise import Elementwise
from tosa_passes.checking.rules.inputs import trials
from tosa_passes.driver.watching import Watcher, watched_by
from tosa_passes.rewrite import Rule, apply_rules, rules_pass

# A result may be off by this many roundings of the narrowest float, relative to the largest result.
_ROUNDINGS = 8
_EPSILONS = {"f16": 2.0**-10, "bf16": 2.0**-7, "f8E4M3FN": 2.0**-3, "f8E5M2": 2.0**-2}
_WIDE_EPSILON = 2.0**-18  # f32, with room for the order of a long sum
# Values on which the original has no result are halved this often, in search of those on which it has.
_HALVINGS = 8

# Runs one version of a function, and tells the probe what is undefined.
_Run = Callable[[Sequence[Array], Probe], list[Array]]


class Fault(Exception):
    """What the rule did wrong, to follow its name."""

    def __init__(self, text: str, position: Position | None = None) -> None:
        super().__init__(text)
        self.position = position


class _Wary(Probe):
    """Also notes a product of wide integers whose sums may overflow, as the interpreter lets them wrap."""

    def note_undefined(self, node: Node, operands: list[Array], *_: object) -> None:
        super().note_undefined(node, operands)
        if isinstance(node, ops.MatMul) and node.a.dtype == "i32":
            a, b = (np.abs(array.astype(np.float64)) for array in operands[:2])
            if (a @ b).max() >= 2**31:
                self.undefined[node] = "its sums may overflow"


class Rewritten(Watcher):
    """`reasons` are those that the rule gave for leaving ops alone."""

    follows_attempts = True

    def __init__(self, rule: Rule, module: Module, meanings: list[Meaning]) -> None:
        self._rule, self._meanings = rule, meanings
        self._before, self._after = module, module.operation.clone(ip=False).operation
        self._known: Collection[Node] = ()  # the ops of the original that are undefined on ordinary inputs
        self._usual: list[float] = []  # the size of each result on those
        self._tolerance: float | None = 0.0  # None if the values are not compared
        self.reasons: dict[str, None] = {}

    def __str__(self) -> str:
        old, new = str(self._before.operation), str(self._after)
        return old + f"\nwhich became\n\n{new}" * (new != old)

    def skipped(self, rule: str, reason: str, node: Node) -> None:
        self.reasons[reason] = None

    def apply(self) -> int:
        """How often the rule fired."""
        try:
            with editing(self._after) as graph, watched_by(self), self._after.context:
                count = apply_rules(graph, [self._rule]).total()
            verify(self._after)
        except TosaError as error:
            raise Fault(f"broke the graph: {error.message}", error.position) from None
        return count

    def check_example(self, seed: int, is_wide: bool, thoroughly: bool) -> bool:
        """Whether the trials were a proof. With `is_wide`, the original need not be valid on any input."""
        old, new = (Interpreter(each, meanings=self._meanings) for each in (self._before, self._after))
        functions, random = (old.function(), new.function()), np.random.default_rng(seed)
        values = [value for node in old.graph.nodes() for value in node.inputs + node.outputs]
        if not self._rule.exact:
            self._tolerance = _ROUNDINGS * max(_EPSILONS.get(value.dtype, _WIDE_EPSILON) for value in values)
        runs = _runner(old, functions[0]), _runner(new, functions[1])
        for number, (kind, inputs) in enumerate(trials(old.graph, functions[0], random)):
            if not (number or is_wide):
                self._note_ordinary(runs[0], inputs)
            self._compare(runs, inputs, kind)

        try:
            both = Elementwise(*functions)
        except UnknownError:
            if thoroughly and any(not value.is_float for value in functions[0].blocks[0].arguments):
                self._check_numerics()  # It reaches the sums and the chains inside.
            return False
        # A rule that rounds another way may move a tie, or overflow elsewhere.
        may_round = not self._rule.exact and any(value.is_float for value in values)
        for inputs in () if may_round else both.ties(random):
            self._compare(both.runs, inputs, "rounding ties", shows_inputs=True)
        if may_round and any(value.is_float for value in functions[0].blocks[0].arguments):
            return False
        counted = [self._compare_all(both.runs, part, _HALVINGS) for part in both.every_value()]
        return bool(counted) and all(counted) and both.is_proof and not may_round

    def check_model(self) -> None:
        report = self._check_numerics()
        if doubt := next((verdict for verdict in report.verdicts if not verdict.checked), None):
            raise Fault(f"could not be checked on '{doubt.function}': {doubt.detail}", doubt.position)
        # That check allows rounding, and what is undefined.
        old, new = (Interpreter(each, meanings=self._meanings) for each in (self._before, self._after))
        self._tolerance = 0 if self._rule.exact else None
        for before, after in zip(old.graph.functions(), new.graph.functions()):
            found = find_inputs(old, before, 0)
            self._known = found.undefined
            self._compare((_runner(old, before), _runner(new, after)), found.inputs, "ordinary inputs")

    def _check_numerics(self) -> NumericsReport:
        try:
            return check_numerics(
                self._before, [rules_pass("check", [self._rule])()], meanings=self._meanings
            )
        except NumericsError as error:
            raise Fault(error.message[error.message.index("changed the values") :], error.position) from None

    def _note_ordinary(self, run: _Run, inputs: list[Array]) -> None:
        probe = _Wary()
        try:
            self._usual = [_largest(result) for result in run(inputs, probe)]
        except TosaError as error:
            raise Fault(f"has an example that cannot be run: {error.message}") from None
        self._known = probe.undefined

    def _compare_all(self, runs: tuple[_Run, _Run], inputs: list[Array], halvings: int) -> bool:
        """Whether the original has a result for all of them."""
        if self._compare(runs, inputs, "one of all its values", shows_inputs=True):
            return True
        if halvings and (half := len(inputs[0]) // 2):
            for part in slice(half), slice(half, None):
                self._compare_all(runs, [array[part] for array in inputs], halvings - 1)
        return False

    def _compare(
        self, runs: tuple[_Run, _Run], inputs: list[Array], kind: str, shows_inputs: bool = False
    ) -> bool:
        """Whether the inputs count. Extreme ones may be an error, as a shift or an index can be."""
        old, new = _Wary(), Probe()
        try:
            expected = runs[0](inputs, old)
        except TosaError:
            return False
        if any(node not in self._known for node in old.undefined):
            return False
        try:
            found = runs[1](inputs, new)
        except TosaError as error:
            raise Fault(f"broke the graph: {error.message}", error.position) from None
        if new.undefined and not old.undefined:
            raise Fault(f"made a result undefined on {kind}: {next(iter(new.undefined.values()))}")
        for number, (was, now) in enumerate(zip(expected, found)):
            changed = f"changed result {number} on {kind}"
            if was.shape != now.shape:
                raise Fault(f"{changed}: its shape was {list(was.shape)}, and is {list(now.shape)}")
            if (wrong := ~self._agrees(was, now, number)).any():
                index = tuple(np.argwhere(wrong)[0].tolist())
                given = " and ".join(str(array[index]) for array in inputs if shows_inputs)
                which = f"for {given} it" if shows_inputs else f"element {list(index)}"
                claim = " It claims to be exact." * (self._rule.exact and was.dtype.kind not in "iub")
                raise Fault(f"{changed}: {which} was {was[index]}, and is {now[index]}.{claim}")
        return True

    def _agrees(self, old: Array, new: Array, number: int) -> Array:
        if self._tolerance is None:
            return np.ones(old.shape, bool)
        if old.dtype.kind in "iub":
            return np.asarray(old == new)
        old, new = old.astype(np.float64), new.astype(np.float64)
        same = (old == new) | (np.isnan(old) & np.isnan(new))
        if not self._tolerance:
            return np.asarray(same & ((np.signbit(old) == np.signbit(new)) | np.isnan(old)))
        size = max([_largest(old), *self._usual[number : number + 1]])
        return np.asarray(same | (np.abs(old - new) <= self._tolerance * size))


def _runner(interpreter: Interpreter, function: Node) -> _Run:
    return lambda inputs, probe: interpreter.run(function, inputs, probe)


def _largest(array: Array) -> float:
    return float(np.nan_to_num(np.abs(array.astype(np.float64)), posinf=0).max(initial=0))
