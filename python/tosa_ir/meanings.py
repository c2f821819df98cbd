"""What a `tosa.custom` op computes, as its back end's owner says. See docs/rules.md."""

from __future__ import annotations

import ast
import contextlib
import inspect
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from tosa_ir import ops
from tosa_ir.bindings import ir_of
from tosa_ir.types import Array

# As in `axis=2 perms=(0, 2, 1), mode=fast`.
_SETTING = re.compile(r"""(\w+)\s*=\s*(\([^()]*\)|\[[^\[\]]*\]|"[^"]*"|'[^']*'|[^\s,;]+)""")


@dataclass(frozen=True, eq=False)
class Meaning:
    """A reference function for the custom ops of one name and domain."""

    function: Callable[..., Any]
    name: str
    domain: str = ""
    tosa: bool = False

    def __call__(self, *operands: Any, **settings: Any) -> Any:
        return self.function(*operands, **settings)

    def results(self, op: ops.Custom, operands: Sequence[Array]) -> Any:
        """What the function gives for one op: an array, or several."""
        text = op.implementation_attrs
        given = {name: _value_of(word) for name, word in _SETTING.findall(text)} | {"attributes": text}
        parameters = inspect.signature(self.function).parameters
        settings = {name: value for name, value in given.items() if name in parameters}
        if not self.tosa:
            return self.function(*operands, **settings)
        from tosa_ir.builder import Builder
        from tosa_ir.interpreter import evaluate

        ir = ir_of(op.op)
        b = Builder(ir.Module.create(op.location))
        inputs = [
            b.input(array.shape, array.dtype if value.is_float else value.dtype)
            for array, value in zip(operands, op.inputs)
        ]
        found = self.function(b, *inputs, **settings)
        return evaluate(b.finish(*found if isinstance(found, list | tuple) else [found]), operands)


def meaning(name: str, *, domain: str = "", tosa: bool = False) -> Callable[[Callable[..., Any]], Meaning]:
    """Makes a function on arrays the meaning of a custom op. With `tosa`, it takes a builder and tensors."""
    if not isinstance(name, str):
        raise TypeError('meaning takes the name of a custom op, as in @meaning("softmax", domain="acme")')
    return lambda function: Meaning(function, name, domain, tosa)


def _value_of(word: str) -> object:
    with contextlib.suppress(ValueError, SyntaxError):
        return ast.literal_eval(word)
    with contextlib.suppress(ValueError):
        return float(word)  # inf and nan
    return word
