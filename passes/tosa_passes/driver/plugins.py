"""Passes that others wrote: in a Python file, or behind a package's entry point."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from tosa_ir.errors import TosaError
from tosa_passes.driver.base import Pass
from tosa_passes.driver.importing import imported

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

ENTRY_POINT_GROUP = "tosa_opt.passes"


def installed() -> dict[str, EntryPoint]:
    from importlib.metadata import entry_points  # slow to import

    return {point.name: point for point in entry_points(group=ENTRY_POINT_GROUP)}


def pass_at(point: EntryPoint) -> type[Pass]:
    try:
        found: type[Pass] = point.load()
    except Exception as error:
        raise TosaError(f"cannot load the pass '{point.name}' from {point.value}: {error}") from error
    if not _is_pass(found):
        raise TosaError(f"{point.value} is not a subclass of tosa_passes.Pass with a name")
    return found


def passes_in(path: str) -> list[type[Pass]]:
    """Run a Python file, and return the passes that it defines, or else one pass of its rules."""
    from tosa_passes.rewrite import Rule, rules_pass

    module = imported(path)
    defined = [found for found in vars(module).values() if _is_pass(found)]
    defined = [found for found in defined if found.__module__ == module.__name__]
    rules = [found for found in vars(module).values() if isinstance(found, Rule)]
    rules = [found for found in rules if found.function.__module__ == module.__name__]
    if not defined and not rules:
        raise TosaError("the plug-in defines no subclass of tosa_passes.Pass with a name, and no rule", path)
    return list(dict.fromkeys(defined or [rules_pass(Path(path).stem.replace("_", "-"), rules)]))


def _is_pass(found: object) -> bool:
    return isinstance(found, type) and issubclass(found, Pass) and hasattr(found, "name")
