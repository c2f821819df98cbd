"""Running a user's Python file."""

from __future__ import annotations

import importlib.util
import sys
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType

from tosa_ir.errors import TosaError, raised_at


def imported(path: str) -> ModuleType:
    loader = SourceFileLoader(f"tosa_opt_plugin_{Path(path).stem}", path)
    spec = importlib.util.spec_from_loader(loader.name, loader)
    assert spec is not None
    module = sys.modules[loader.name] = importlib.util.module_from_spec(spec)  # Dataclasses look there.
    try:
        loader.exec_module(module)
    except Exception as error:
        raise TosaError(
            f"cannot load the plug-in: {type(error).__name__}: {error}", raised_at(error, path)
        ) from error
    return module
