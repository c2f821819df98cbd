"""The one place that knows which MLIR bindings own an object.

torch-mlir and IREE ship their own copies of the bindings, with their own classes, and IREE's cannot share
a process with `mlir`. So classes are always taken from the object at hand, and `mlir` is imported only to
make a context when the caller brought none.
"""

from __future__ import annotations

import contextlib
import importlib
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from tosa_ir.errors import TosaError

# Each host has its own classes, which are alike, so the type checker is shown those of `mlir`.
if TYPE_CHECKING:
    import mlir.ir
    from mlir.ir import Attribute as MlirAttribute
    from mlir.ir import Block as MlirBlock
    from mlir.ir import Context, Location, Operation
    from mlir.ir import Type as MlirType

    MlirValue: TypeAlias = mlir.ir.Value[Any]
else:
    Context = Location = MlirAttribute = MlirBlock = MlirType = MlirValue = Operation = Any
# What a caller hands us: a module or an op, of any host.
Module: TypeAlias = Any

__all__ = [
    "DEFAULT_BINDINGS", "Context", "Location", "MlirAttribute", "MlirBlock", "MlirType", "MlirValue",
    "Module", "Operation", "attribute_of", "copy_module", "each_op", "ir_of", "mlir_errors", "new_context",
    "pass_manager", "verify",
]  # fmt: skip

DEFAULT_BINDINGS = "mlir"


class Ir(Protocol):
    """The module `ir` of some bindings, with the classes whose results we hand on."""

    Attribute: type[mlir.ir.Attribute]
    BoolAttr: type[mlir.ir.BoolAttr]
    Context: type[mlir.ir.Context]
    DenseI32ArrayAttr: type[mlir.ir.DenseI32ArrayAttr]
    DenseI64ArrayAttr: type[mlir.ir.DenseI64ArrayAttr]
    FloatAttr: type[mlir.ir.FloatAttr]
    IntegerAttr: type[mlir.ir.IntegerAttr]
    Location: type[mlir.ir.Location]
    Operation: type[mlir.ir.Operation]
    RankedTensorType: type[mlir.ir.RankedTensorType]
    StringAttr: type[mlir.ir.StringAttr]
    Type: type[mlir.ir.Type]
    TypeAttr: type[mlir.ir.TypeAttr]
    UnrankedTensorType: type[mlir.ir.UnrankedTensorType]

    def __getattr__(self, name: str) -> Any: ...


def _package_of(owned: Any) -> str:
    context = getattr(owned, "context", owned)
    for ancestor in type(context).__mro__:
        package, found, _ = ancestor.__module__.partition("._mlir_libs")
        if found:
            return package
    raise TypeError(f"expected an MLIR module or operation, not {type(owned).__name__}")


_IR_BY_CLASS: dict[type, Ir] = {}


def ir_of(owned: Any) -> Ir:
    """The `ir` module of the bindings that own a context, module, op, value, type or attribute."""
    try:
        return _IR_BY_CLASS[type(owned)]
    except KeyError:
        return _IR_BY_CLASS.setdefault(type(owned), importlib.import_module(_package_of(owned) + ".ir"))


def attribute_of(op: Operation, name: str) -> Any:
    """An attribute, which comes as its own class, though the bindings' stubs do not say so."""
    return op.attributes[name]


def each_op(root: Operation, visit: Callable[[Operation], object]) -> None:
    """Call `visit` on an op and on all that it holds, each before those in its regions."""
    ir = ir_of(root)
    advance = ir.WalkResult.ADVANCE

    def step(op: Operation) -> Any:
        visit(op)
        return advance

    root.walk(step, ir.WalkOrder.PRE_ORDER)


@contextlib.contextmanager
def mlir_errors(owned: Any) -> Iterator[None]:
    """In this block MLIR's errors are raised as `TosaError`, and not printed.

    torch-mlir leaves its contexts set to print them, which also empties the exception.
    """
    context = getattr(owned, "context", owned)
    printed, context.emit_error_diagnostics = context.emit_error_diagnostics, False
    try:
        yield
    except ir_of(context).MLIRError as error:
        raise TosaError.from_mlir(error) from None
    finally:
        context.emit_error_diagnostics = printed


def copy_module(original: Operation) -> Module:
    """A module with the attributes and ops of another, whose resources it shares."""
    ir = ir_of(original)
    copy = ir.Module.create(original.location)
    for index in range(len(original.attributes)):
        named = original.attributes[index]
        copy.operation.attributes[named.name] = named.attr
    for child in original.regions[0].blocks[0].operations:
        child.operation.clone(ip=ir.InsertionPoint(copy.body))
    return copy


def verify(op: Operation) -> None:
    with mlir_errors(op):
        op.verify()


def pass_manager(op: Operation) -> Any:
    """An empty pass manager that can run on `op`."""
    passmanager = importlib.import_module(_package_of(op) + ".passmanager")
    return passmanager.PassManager(op.name, context=op.context)


def new_context(bindings: str = DEFAULT_BINDINGS) -> Context:
    """A fresh context from the named package of bindings."""
    try:
        ir: Ir = importlib.import_module(f"{bindings}.ir")
    except (ImportError, TypeError, ValueError) as error:
        raise TosaError(f"cannot import the MLIR bindings '{bindings}': {error}") from None
    return ir.Context()
