"""Small graphs on either side of each guard of a rule, which `test_rules.py` runs.

Each module here has `CASES`, which gives a list of `fires(...)` and `stays(...)` for each rule's name.
"""

import functools
import importlib
import pkgutil
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

import tosa_ir
from tosa_ir import ops
from tosa_ir.bindings import ir_of, new_context, verify
from tosa_ir.graph import Graph, editing
from tosa_ir.ops.emit import emit_shape
from tosa_passes import Example
from tosa_passes.driver.watching import Watcher, watched_by
from tosa_passes.rewrite import apply_rules

_context = functools.cache(new_context)
_TOLERANCES = {"f16": 2**-7, "bf16": 2**-4}


class Sketch(Example):
    """A builder with short names, which can also make what `Builder` refuses."""

    def __init__(self):
        ir = ir_of(_context())
        super().__init__(0, ir.Module.create(ir.Location.unknown(_context())))
        self._new_types = []

    def x(self, *shape, t="f32"):
        return self.input(shape, t)

    def w(self, *shape, t="f32"):
        return self.random(shape, t)

    def blank(self, *shape, t="f32"):
        """A constant whose data is missing."""
        tensor = self.wrap(self.constant(np.full(shape, 77), t).value)
        missing = f"dense_resource<missing> : {tensor.value.type}"
        tensor.value.owner.attributes["values"] = self._ir.Attribute.parse(missing, _context())
        return tensor

    def typed(self, tensor, text):
        """The tensor, whose type becomes `tensor<text>` once the graph is whole. `{}` stands for its own text."""
        self._new_types.append((tensor.value, text.format(str(tensor.value.type)[len("tensor<") : -1])))
        return tensor

    def pinned(self, tensor):
        """The tensor with an encoding, which may speak of its dimensions."""
        return self.typed(tensor, '{}, "pinned"')

    def quantised(self, tensor):
        sizes = "".join(f"{size}x" for size in tensor.shape)
        return self.typed(tensor, f"{sizes}!quant.uniform<{tensor.dtype}:f32, 0.5>")

    def with_numbers(self, result, number, numbers):
        """`result`, whose op now has another shape operand."""
        op = result.value.owner
        op.operands[number] = emit_shape(numbers, op.location, self._ir.InsertionPoint(op)).result
        return result

    def marked(self, result, flag):
        """`result`, whose op now has this attribute set to true."""
        result.value.owner.attributes[flag] = self._ir.BoolAttr.get(True, _context())
        return result

    def rewired(self, result, number, operand):
        """`result`, whose op now has another operand, which is an input or is made before it."""
        result.value.owner.operands[number] = operand.value
        return result

    def module(self, make):
        results = make(self)
        for value, text in self._new_types:
            value.set_type(self._ir.Type.parse(f"tensor<{text}>", _context()))
        return self.finish(*results) if isinstance(results, list | tuple) else self.finish(results)


class Case(NamedTuple):
    make: Callable
    reason: str = ""
    left: str | None = None
    runs: bool = True

    @property
    def place(self):
        return f"{self.make.__module__.removeprefix('guards.')}.py:{self.make.__code__.co_firstlineno}"

    def check(self, rule):
        module, reasons = Sketch().module(self.make), _Reasons()
        inputs = _inputs(module) if self.left is not None and self.runs else None
        expected = None if inputs is None else tosa_ir.evaluate(module, inputs)
        with editing(module.operation) as graph, watched_by(reasons), module.context:
            fired = apply_rules(graph, [rule])
        if self.left is None:
            assert not fired, module
            assert self.reason in reasons.given if self.reason else not reasons.given, reasons.given
            return
        assert fired, reasons.given
        verify(module.operation)
        left = [node for node in graph.nodes()[2:] if not isinstance(node, ops.Constant | ops.Return)]
        names = " ".join(node.name.removeprefix("tosa.") for node in left)
        assert names == self.left, names
        if expected is not None:
            narrowest = max(_TOLERANCES.get(x.dtype, 1e-5) for node in graph.nodes() for x in node.inputs)
            for old, new in zip(expected, tosa_ir.evaluate(module, inputs), strict=True):
                if rule.exact or old.dtype.kind in "iub":
                    assert (old.shape, old.tobytes()) == (new.shape, new.tobytes())
                else:
                    old, new = old.astype(float), new.astype(float)
                    assert old.shape == new.shape
                    np.testing.assert_allclose(new, old, 0, narrowest * np.abs(old).max())


def fires(make, left, *, runs=True):
    """The rule fires, leaves these ops, and keeps the values. `runs=False` is for what cannot be run."""
    return Case(make, left=left, runs=runs)


def stays(make, reason=""):
    """The rule changes nothing, and gives this reason; or none, as its pattern is not there."""
    return Case(make, reason)


def all_cases():
    """Each case, after the name of its rule."""
    modules = [
        importlib.import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)
    ]
    return [(name, case) for module in modules for name, cases in module.CASES.items() for case in cases]


class _Reasons(Watcher):
    follows_attempts = True
    given = ""

    def skipped(self, rule, reason, node):
        self.given += f"{reason}\n"


def _inputs(module):
    """Seeded, with 2 for each unknown size. Integers are small enough to serve as indices."""
    rng = np.random.default_rng(0)
    arrays = []
    for argument in next(Graph(module.operation).functions()).blocks[0].arguments:
        shape = [size or 2 for size in argument.shape]
        drawn = rng.standard_normal(shape) if argument.is_float else rng.integers(0, 2, shape)
        arrays.append(np.asarray(drawn).astype(argument.element.dtype))
    return arrays
