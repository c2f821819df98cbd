"""TOSA graphs from NumPy-style calls. See docs/builder.md.

Each module adds a group of ops to the class of the one before: core, movement, arithmetic, scaled,
filters, composites, control.
"""

from __future__ import annotations

import operator
from collections.abc import Sequence

from tosa_ir.bindings import Module, Operation, ir_of, new_context
from tosa_ir.builder.control import Control, Variable
from tosa_ir.builder.core import call
from tosa_ir.builder.data import DType
from tosa_ir.builder.quantisation import checked_quantisation
from tosa_ir.builder.scope import caller
from tosa_ir.builder.tensor import Elements, Tensor, TensorLike
from tosa_ir.ends import End, record_ends
from tosa_ir.errors import TosaError
from tosa_ir.graph.functions import set_function_type
from tosa_ir.ops.emit import emit
from tosa_ir.shapes.sizes import Sizes

__all__ = ["Builder", "Tensor", "Variable"]


class Builder(Control):
    """Builds the function `name`, in `module` or a new one; or inserts ops `before` one of the caller's."""

    def __init__(
        self, module: Module | None = None, name: str = "main", *, before: Operation | None = None
    ) -> None:
        self._function: Operation | None = None
        self._name = name
        self._inputs: list[End] = []
        if before is not None:
            if module is not None:
                raise TosaError("a builder takes a module or an op to insert before, not both", caller())
            ir, holder = ir_of(before), before.operation.parent
            if holder is None:
                raise TosaError("cannot insert before an op that is in no block", caller())
            while holder is not None and holder.name != "builtin.module":
                holder = holder.parent
            super().__init__(before.context, ir.InsertionPoint(before.operation), holder)
            return
        context = new_context() if module is None else module.context
        ir = ir_of(context)
        location = ir.Location.file(*caller(), context)
        self._result = ir.Module.create(location) if module is None else module
        if self._result.operation.name != "builtin.module":
            raise TosaError(f"a function goes in a module, not in {self._result.operation.name}", caller())
        # The function joins the module only when it is whole, so the caller's module is always valid.
        self._function = emit("func.func", [], [], None, location, False, regions=1)
        self._block = ir.Block.create_at_start(self._function.regions[0])
        super().__init__(context, ir.InsertionPoint(self._block), self._result.operation)
        self._check_free(name)

    @call
    def input(
        self,
        shape: Sizes,
        dtype: DType = "f32",
        *,
        scale: float | None = None,
        zero_point: int = 0,
        name: str | None = None,
    ) -> Tensor:
        """The function's next argument. An unknown size is None or -1."""
        self._own_function("input")
        sizes = tuple(None if size is None or size == -1 else operator.index(size) for size in shape)
        plain = self._elements(dtype)
        elements = Elements(plain.mlir, checked_quantisation(plain.element, sizes, scale, zero_point))
        argument = self._block.add_argument(self._type("input", sizes, elements), self._location())
        tensor = self._tensors([argument], [sizes], [elements])[0]
        self._inputs.append(_end(tensor, name))
        return tensor

    @call
    def finish(self, *results: TensorLike, names: Sequence[str | None] = ()) -> Module:
        """Returns these results from the function, adds it to the module, and gives the module."""
        ir, function = self._ir, self._own_function("finish")
        self._check_free(self._name)
        if names and len(names) != len(results):
            raise TosaError(f"finish: there are {len(results)} results, but {len(names)} names")
        tensors = list(map(self._tensor, results))
        values = list(map(self._value, tensors))
        self._create("func.return", [], values, {})
        inputs = [argument.type for argument in self._block.arguments]
        set_function_type(function, inputs, [value.type for value in values])
        function.location = self._located or function.location
        record_ends(function, self._inputs, list(map(_end, tensors, names or [None] * len(tensors))))
        function.attributes["sym_name"] = ir.StringAttr.get(self._name, self._context)
        self._result.operation.regions[0].blocks[0].append(function)
        self._scope = None
        return self._result

    def _own_function(self, method: str) -> Operation:
        if self._function is None or self._scope is not self._outermost:
            raise TosaError(f"{method} belongs at the top level of a function that the builder made")
        return self._function


def _end(tensor: Tensor, name: str | None) -> End:
    return End(name, tensor.scale, tensor.zero_point) if isinstance(tensor.scale, float) else End(name)
