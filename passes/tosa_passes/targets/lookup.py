"""Targets by name: Vela's accelerators, a Python file, or a package's entry point."""

from __future__ import annotations

from importlib.metadata import entry_points
from typing import Any

from tosa_ir.errors import TosaError
from tosa_passes.driver.importing import imported
from tosa_passes.driver.spelling import suggestion
from tosa_passes.targets.ethos_u import vela
from tosa_passes.targets.target import Target

ENTRY_POINT_GROUP = "tosa_opt.targets"


def find_target(name: str | Target, **vela_options: Any) -> Target:
    """The options are those of `vela.flags_for`."""
    if isinstance(name, str) and name in vela.ACCELERATORS:
        return vela.Vela(name, vela.flags_for(name, **vela_options))
    target = (
        name if isinstance(name, Target) else _in_file(name) if name.endswith(".py") else _installed(name)
    )
    if given := [key.replace("_", "-") for key, value in vela_options.items() if value]:
        raise TosaError(f"option '{given[0]}' is for Vela, not for {target.name}")
    return target


def _in_file(path: str) -> Target:
    module = imported(path)
    defined = {found for found in vars(module).values() if _is_target(found)}
    defined = {found for found in defined if found.__module__ == module.__name__}
    if len(defined) != 1:
        wanted = "one subclass of tosa_passes.Target with a name"
        raise TosaError(f"the plug-in must define {wanted}, but has {len(defined)}", path)
    target: Target = defined.pop()()
    return target


def _installed(name: str) -> Target:
    points = entry_points(group=ENTRY_POINT_GROUP)
    if name not in points.names:
        known = [*vela.ACCELERATORS, *sorted(points.names)]
        advice = suggestion(name, known) or f"; give a FILE.py, or one of {', '.join(known)}"
        raise TosaError(f"there is no target '{name}'{advice}")
    try:
        found = points[name].load()
    except Exception as error:
        raise TosaError(f"cannot load the target '{name}' from {points[name].value}: {error}") from error
    if not _is_target(found):
        raise TosaError(f"{points[name].value} is not a subclass of tosa_passes.Target with a name")
    target: Target = found()
    return target


def _is_target(found: object) -> bool:
    return isinstance(found, type) and issubclass(found, Target) and hasattr(found, "name")
