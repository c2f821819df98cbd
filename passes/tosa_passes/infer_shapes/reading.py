"""What a rule needs of an op besides its tensors: attributes, `!tosa.shape` operands and variables."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Mapping
from typing import Any

from tosa_ir.bindings import Operation, mlir_errors
from tosa_ir.errors import TosaError
from tosa_ir.graph import Graph, Node, Value
from tosa_ir.shapes.sizes import MAX_SIZE, Shape, Size

# A result of None is undefined, and so unknown.
_SHAPE_ARITHMETIC: dict[str, Callable[..., Size]] = {
    "tosa.add_shape": operator.add,
    "tosa.sub_shape": operator.sub,
    "tosa.mul_shape": operator.mul,
    "tosa.max_shape": max,
    "tosa.min_shape": min,
    "tosa.div_floor_shape": lambda a, b: a // b if a >= 0 and b > 0 else None,
    "tosa.div_ceil_shape": lambda a, b: -(-a // b) if a >= 0 and b > 0 else None,
    "tosa.mod_shape": lambda a, b: a % b if a >= 0 and b > 0 else None,
    "tosa.exp2_shape": lambda a: 1 << a if 0 <= a < 63 else None,
    "tosa.log2_floor_shape": lambda a: a.bit_length() - 1 if a > 0 else None,
    "tosa.log2_ceil_shape": lambda a: (a - 1).bit_length() if a > 0 else None,
}
SHAPE_OPS = frozenset([*_SHAPE_ARITHMETIC, "tosa.concat_shape", "tosa.dim", "tosa.slice_shape"])
_MATMUL_OF_MATRICES = """
%m = "tosa.const"() {values = dense<0.0> : tensor<1x1xf32>} : () -> tensor<1x1xf32>
%z = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
%p = "tosa.matmul"(%m, %m, %z, %z)
  : (tensor<1x1xf32>, tensor<1x1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1xf32>
"""


def read_attribute(graph: Graph, node: Node, name: str) -> Any:
    if name in ("axis", "per_channel"):
        return node.op.attributes[name].value
    if name == "block_size":
        return int(re.findall(r"BLOCK_SIZE_(\d+)", str(node.op.attributes[name]))[0])
    return graph.integers(node, name)


def written_numbers(graph: Graph, value: Value) -> Shape | None:
    """The numbers in a `!tosa.shape`, all unknown unless it is a constant. None for any other type."""
    numbers = graph.shape_operand(value)
    if numbers is not None:
        return numbers
    found = re.fullmatch(r"!tosa\.shape<(\d+)>", str(value.mlir.type))
    return (None,) * int(found[1]) if found else None


def computed_numbers(graph: Graph, node: Node, operands: list[Shape | None]) -> Shape | None:
    """The numbers that one of `SHAPE_OPS` gives, or None if nothing is known of them."""
    first = operands[0] if operands else None
    if first is None:
        return None
    if node.name == "tosa.dim":
        axis = read_attribute(graph, node, "axis")
        return (first[axis],) if 0 <= axis < len(first) else None
    if node.name == "tosa.concat_shape":
        return tuple(number for operand in operands for number in operand or ())
    if node.name == "tosa.slice_shape":
        start, size = (graph.constant(value) for value in node.inputs[1:])
        return None if start is None or size is None else first[start.item() :][: size.item()]
    columns = zip(*[operand or () for operand in operands])
    numbers = [None if None in column else _SHAPE_ARITHMETIC[node.name](*column) for column in columns]
    return tuple(None if number is None or abs(number) > MAX_SIZE else number for number in numbers)


def matmul_broadcasts(graph: Graph) -> bool:
    """Whether these bindings have the `tosa.matmul` of later TOSA versions, whose batches broadcast."""
    try:
        with mlir_errors(graph.context):
            graph.ir.Module.parse(_MATMUL_OF_MATRICES, graph.context)
    except TosaError:
        return False
    return True


class Variables:
    """The declared shapes of `tosa.variable`s. Each module is searched once."""

    def __init__(self) -> None:
        self._by_module: dict[Operation, Mapping[str, Shape]] = {}

    def shape(self, access: Node) -> Shape | None:
        module = access.op
        while module is not None and module.name != "builtin.module":
            module = module.parent
        if module is None:
            return None
        if module not in self._by_module:
            ops = [op.operation for op in module.regions[0].blocks[0].operations]
            declarations = [op.attributes for op in ops if op.name == "tosa.variable"]
            self._by_module[module] = {
                found["sym_name"].value: tuple(
                    size if 0 < size <= MAX_SIZE else None for size in found["var_shape"]
                )
                for found in declarations
            }
        return self._by_module[module].get(access.op.attributes["name"].value)
