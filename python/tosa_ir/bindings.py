"""The one place that knows which MLIR bindings own an object.

torch-mlir and IREE ship their own copies of the bindings, with their own classes, and IREE's cannot share
a process with `mlir`. So classes are always taken from the object at hand, and `mlir` is imported only to
make a context when the caller brought none.
"""

from __future__ import annotations

import importlib
import sys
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
