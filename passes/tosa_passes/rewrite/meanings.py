"""The meanings of custom ops that stand beside rules and passes: those that their files define or import."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping

from tosa_ir.errors import TosaError
from tosa_ir.meanings import Meaning
from tosa_passes.driver.importing import imported
from tosa_passes.rewrite.rule import Rule


def meanings_of(things: Iterable[object]) -> list[Meaning]:
    """Those beside each rule, and beside each pass and the `rules` that it has."""
    files: dict[int, Mapping[str, object]] = {}
    for thing in things:
        for each in (thing, *getattr(thing, "rules", ())):
            if isinstance(each, Rule):
                names = getattr(each.function, "__globals__", {})
            else:
                names = getattr(sys.modules.get(type(each).__module__), "__dict__", {})
            files[id(names)] = names
    return _among(files.values())


def meanings_in(*paths: str) -> list[Meaning]:
    """Run Python files, and return their meanings."""
    files = {path: vars(imported(path)) for path in dict.fromkeys(paths)}
    for path, names in files.items():
        if not _among([names]):
            raise TosaError("the file has no function under @tosa_ir.meaning(...)", path)
    return _among(files.values())


def _among(files: Iterable[Mapping[str, object]]) -> list[Meaning]:
    found = [value for names in files for value in names.values() if isinstance(value, Meaning)]
    # A file that two options name is run twice, and then makes each meaning twice.
    return [
        *{(each.name, each.domain, getattr(each.function, "__code__", each)): each for each in found}.values()
    ]
