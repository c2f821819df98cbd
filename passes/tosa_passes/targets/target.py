"""What a target is."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from tosa_ir.bindings import Module
from tosa_ir.errors import TosaError
from tosa_ir.graph import Graph, Node, Value, walk
from tosa_ir.ops import Constant
from tosa_ir.types import Array

_NO_WORK = frozenset({"func.return", "tosa.yield", "tosa.const_shape"})


@dataclass(frozen=True)
class Price:
    """What a module costs on a target. `cost` is in the target's unit, and all sizes are in bytes.

    The keys of the mappings are the module's ops and values, as MLIR has them or from `Target.ops_of`.
    """

    cost: float
    sram: int = 0
    size: int = 0
    # The share of the cost that each op has, if the target knows. It saves the search many trials.
    ops: Mapping[Any, float] = field(default_factory=dict, repr=False)
    _: KW_ONLY
    # The SRAM in use while each op runs, which tells the places that take too much.
    peaks: Mapping[Any, int] = field(default_factory=dict, repr=False)
    # The tensors that are in SRAM when it is fullest, each with its size there.
    alive: Mapping[Any, int] = field(default_factory=dict, repr=False)
    dram: int = 0  # working memory outside the SRAM, which must not grow
    cache: int = 0  # SRAM that is set aside for the target in any case, and so may be filled
    size_in_sram: bool = False  # whether the `size` lies in SRAM too, beside `sram`

    def __post_init__(self) -> None:
        for name in "ops", "peaks", "alive":
            object.__setattr__(self, name, {_in_mlir(key): n for key, n in getattr(self, name).items()})


def _in_mlir(key: object) -> object:
    return key.op if isinstance(key, Node) else key.mlir if isinstance(key, Value) else key


def totals_of(price: Price) -> Price:
    """Without what points into the module, and so must not outlive it."""
    fields = {each.name: getattr(price, each.name) for each in dataclasses.fields(Price) if each.repr}
    return Price(**fields)


def working_ops(graph: Graph) -> list[Node]:
    """The ops inside the functions, in order, without constants and terminators."""
    nodes = [node for function in graph.functions() for node in walk(function)[1:]]
    return [node for node in nodes if not isinstance(node, Constant) and node.name not in _NO_WORK]


class TargetError(TosaError):
    """The target can price nothing, whatever the module."""


class Miscompiled(TosaError):
    """What the target has compiled is faulty, and fails when it runs."""


class Target:
    """A back end that prices modules. A subclass sets `name`, and defines `price`. The rest is optional."""

    name: str
    # What reports call the cost.
    unit: str = "cost"
    # A gain below this fraction of the whole cost is not believed.
    noise: float = 0.002
    # Whether rules may be applied that round floats differently.
    allows_inexact: bool = False
    # Whether `price` is asked even about a module with ops that `lacks` names, and has the last word.
    lacks_is_a_guess: bool = False
    # The command that compiles a module as `price` does, for the report.
    compile_command: str = ""

    def price(self, module: Module) -> Price:
        """The price of a module, which must be left as it is. Raise `TosaError` if it does not compile."""
        raise NotImplementedError

    def price_all(self, modules: Iterable[Module]) -> Iterator[Price | TosaError]:
        """Each module's price or refusal, in order. Override this to price several at once."""
        for module in modules:
            try:
                yield self.price(module)
            except TosaError as refusal:
                yield refusal

    def lacks(self, op: Node) -> str | None:
        """Why the target cannot run this op, or None. It is asked about each op that `ops_of` gives."""
        return None

    def declines(self, rule: str, op: Node) -> str | None:
        """Why the rule of this name is not to be tried at this op, whatever its price would be; or None."""
        return None

    def run(self, module: Module, calls: Sequence[Sequence[Array]]) -> list[list[Array]]:
        """Compile the module, and give its results for each list of inputs in turn.

        Variables last from one call to the next. Raise `TosaError` if there is no way to run this module.
        """
        raise NotImplementedError

    def work_in(self, price: Price) -> Mapping[str, int]:
        """What the program that has this price counts by itself, such as its MACs; for the report."""
        return {}

    def thrifty_variants(self, sram: int | None) -> Mapping[str, Target]:
        """This target with each option of its own that may bring a model within that SRAM; for advice."""
        return {}

    def close(self) -> None:
        """Release what pricing has taken hold of. Each search calls this at its end."""

    @staticmethod
    def ops_of(module: Module) -> list[Node]:
        """The module's ops as rules see them, in order, without constants and terminators."""
        return working_ops(Graph(module.operation))
