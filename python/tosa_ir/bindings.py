"""The one place that knows which MLIR bindings own an object.

torch-mlir and IREE ship their own copies of the bindings, with their own classes, and IREE's cannot share
a process with `mlir`. So classes are always taken from the object at hand, and `mlir` is imported only to
make a context when the caller brought none.
"""

from __future__ import annotations

import contextlib
import importlib
import sys
from collections.abc import Iterator
from typing import Any, TypeAlias

from tosa_ir.errors import TosaError

# Each host has its own classes, so no single nominal type fits. These names say what is meant.
Attribute: TypeAlias = Any
Block: TypeAlias = Any
Context: TypeAlias = Any
Location: TypeAlias = Any
Module: TypeAlias = Any
Operation: TypeAlias = Any
Type: TypeAlias = Any
Value: TypeAlias = Any

DEFAULT_BINDINGS = "mlir"


def _package_of(owned: Any) -> str:
    context = getattr(owned, "context", owned)
    for ancestor in type(context).__mro__:
        package, found, _ = ancestor.__module__.partition("._mlir_libs")
        if found:
            return package
    raise TypeError(f"expected an MLIR module or operation, not {type(owned).__name__}")


def ir_of(owned: Any) -> Any:
    """The `ir` module of the bindings that own a context, module, op, value, type or attribute."""
    name = _package_of(owned) + ".ir"
    return sys.modules.get(name) or importlib.import_module(name)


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
        ir = importlib.import_module(f"{bindings}.ir")
    except (ImportError, TypeError, ValueError) as error:
        raise TosaError(f"cannot import the MLIR bindings '{bindings}': {error}") from None
    return ir.Context()
