"""What a rule is."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias, TypeVar, overload

from tosa_ir.bindings import MlirValue
from tosa_ir.builder.tensor import TensorLike
from tosa_ir.ops import Custom, Node
from tosa_ir.ops.emit import SPECS
from tosa_passes.rewrite.example import Example
from tosa_passes.rewrite.rewriter import Rewriter, Skip

# What takes the place of the op's result (a list, for several); why nothing does; or None for no match.
Outcome: TypeAlias = TensorLike | MlirValue | Skip | None
Maker: TypeAlias = Callable[[Example], TensorLike | Sequence[TensorLike]]
N = TypeVar("N", bound=Node)
M = TypeVar("M", bound=Maker)
Kinds: TypeAlias = type[Node] | tuple[type[Node], ...]


@dataclass(frozen=True, eq=False)
class Rule:
    """A function that rewrites one op. The arguments of `rule` explain the fields."""

    function: Callable[[Any, Rewriter], Outcome]
    kinds: tuple[type[Node], ...]
    exact: bool
    name: str
    examples: list[Maker] = field(default_factory=list, repr=False)
    op_names: frozenset[str] = frozenset()
    reads: tuple[type[Node], ...] = ()

    def is_for(self, node: Node) -> bool:
        """Whether the op has one of its kinds or names, and reads what it asks for."""
        if self.reads and not any(isinstance(value.producer, self.reads) for value in node.inputs):
            return False
        return isinstance(node, self.kinds) or not self.op_names.isdisjoint(names_of(node))

    @property
    def summary(self) -> str:
        return inspect.cleandoc(self.function.__doc__ or "").partition("\n")[0]

    def example(self, maker: M) -> M:
        """Adds a function that builds a graph on which the rule fires, and returns that graph's results."""
        self.examples.append(maker)
        return maker


def names_of(node: Node) -> tuple[str, ...]:
    """The names by which a rule can ask for an op."""
    if isinstance(node, Custom):
        return node.name, node.operator_name, f"{node.domain_name}.{node.operator_name}"
    return (node.name,)


@overload
def rule(
    kind: type[N], /, *, exact: bool = False, reads: Kinds = ()
) -> Callable[[Callable[[N, Rewriter], Outcome]], Rule]: ...
@overload
def rule(
    first: type[Node] | str, /, *others: type[Node] | str, exact: bool = False, reads: Kinds = ()
) -> Callable[[Callable[[Any, Rewriter], Outcome]], Rule]: ...
def rule(
    *kinds: type[Node] | str, exact: bool = False, reads: Kinds = ()
) -> Callable[[Callable[[Any, Rewriter], Outcome]], Rule]:
    """Makes a rule of a function, to be called on each op of these kinds.

    A kind is a class from `tosa_ir.ops`, the name of an op of any dialect, or that of a custom op, as
    "operator" or "domain.operator". `exact` says that the rule changes no float's bits. With `reads`, it is
    called only if an op of one of those classes makes one of the operands, which saves time.
    """
    names = frozenset(kind for kind in kinds if isinstance(kind, str))
    classes = tuple(kind for kind in kinds if not isinstance(kind, str))
    read = reads if isinstance(reads, tuple) else (reads,)
    if not kinds or not all(isinstance(kind, type) and issubclass(kind, Node) for kind in classes + read):
        raise TypeError('rule takes classes from tosa_ir.ops or names, as in @rule(ops.Mul, "math.exp")')
    for name in names:
        if meant := SPECS.get(f"tosa.{name}"):
            raise TypeError(f'write ops.{meant.__name__} for TOSA\'s op, or "DOMAIN.{name}" for a custom one')
    return lambda function: Rule(
        function, classes, exact, function.__name__.replace("_", "-"), op_names=names, reads=read
    )
