"""What TOSA is: files, shapes, a builder and an interpreter. This package knows no pass."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from tosa_ir.errors import TosaError

if TYPE_CHECKING:
    from tosa_ir import ops, shapes
    from tosa_ir.builder import Builder
    from tosa_ir.diagnostics import listening
    from tosa_ir.interpreter import evaluate
    from tosa_ir.meanings import Meaning, meaning
    from tosa_ir.reading import load
    from tosa_ir.shapes import ShapeError
    from tosa_ir.writing import save

__all__ = [
    "Builder",
    "Meaning",
    "ShapeError",
    "TosaError",
    "evaluate",
    "listening",
    "load",
    "meaning",
    "ops",
    "save",
    "shapes",
]

# Imported on first use: a short run of the command is mostly start-up.
_HOMES = {
    "Builder": "builder",
    "Meaning": "meanings",
    "ShapeError": "shapes",
    "evaluate": "interpreter",
    "listening": "diagnostics",
    "load": "reading",
    "meaning": "meanings",
    "save": "writing",
}


def __getattr__(name: str) -> Any:
    if name in ("ops", "shapes"):
        return importlib.import_module(f"tosa_ir.{name}")
    if name in _HOMES:
        return getattr(importlib.import_module(f"tosa_ir.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'tosa_ir' has no attribute '{name}'")
