"""A TFLite model as plain objects, which refer to each other and not to numbers."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from tosa_ir.types import Array

# The custom op that holds an Ethos-U's commands. Its inputs start with those, the constants, the arena and
# the fast memory.
ETHOS_U = "ethos-u"

_NUMBERS = [f"{kind}{bits}" for kind in ("INT", "UINT", "FLOAT") for bits in (16, 32, 64)]
DTYPES: dict[str, np.dtype[Any]] = {
    name: np.dtype(name.lower()) for name in ("BOOL", "INT8", "UINT8", *_NUMBERS)
}


@dataclass(eq=False)
class Tensor:
    name: str
    type: str  # TFLite's name, such as INT8
    shape: tuple[int, ...]
    scales: Sequence[float] = ()
    zero_points: Sequence[int] = ()
    axis: int = 0  # along which the scales vary
    data: bytes | memoryview | None = None
    is_variable: bool = False  # whether it lasts from one call to the next
    signature: tuple[int, ...] | None = None  # the shape, with -1 for what was unknown
    offset: int | None = None  # in the arena, if the file has a plan for it

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        """0 for a type that has no fixed size, such as a variable's handle."""
        if self.type == "INT4":
            return (self.size + 1) // 2
        return self.size * DTYPES[self.type].itemsize if self.type in DTYPES else 0

    @property
    def zero_point(self) -> int:
        return self.zero_points[0] if self.zero_points else 0

    @property
    def array(self) -> Array | None:
        """The data of a constant."""
        if self.data is None:
            return None
        if self.type == "INT4":
            pairs = np.frombuffer(self.data, np.int8)
            return np.stack([pairs << 4 >> 4, pairs >> 4], 1).ravel()[: self.size].reshape(self.shape)
        if self.type == "BOOL":
            return np.asarray(np.frombuffer(self.data, np.uint8).reshape(self.shape) != 0)
        return (
            np.frombuffer(self.data, DTYPES[self.type]).reshape(self.shape) if self.type in DTYPES else None
        )


@dataclass(eq=False)
class Operator:
    name: str  # such as CONV_2D; for a custom op, its own
    inputs: list[Tensor | None]
    outputs: list[Tensor]
    options: dict[str, Any] = field(default_factory=dict)
    options_type: str = ""  # the name of their table
    custom_options: bytes | None = None  # None unless it is a custom op
    version: int = 1
    intermediates: list[Tensor] = field(default_factory=list)
    location: str = ""  # what errors and reports call it
    is_whole: bool = True  # False if the file says more of it than our schema knows

    @property
    def operands(self) -> list[Tensor]:
        """The inputs that are given."""
        return [tensor for tensor in self.inputs if tensor]


@dataclass(eq=False)
class Subgraph:
    inputs: list[Tensor]
    outputs: list[Tensor]
    operators: list[Operator]
    name: str = "main"

    @property
    def npu_operators(self) -> list[Operator]:
        return [op for op in self.operators if op.name == ETHOS_U]

    def tensors(self) -> list[Tensor]:
        used = [tensor for op in self.operators for tensor in (*op.operands, *op.outputs, *op.intermediates)]
        return list(dict.fromkeys([*self.inputs, *used, *self.outputs]))


class Signature(NamedTuple):
    """Other names for the inputs and outputs of a subgraph."""

    key: str
    subgraph: int
    inputs: dict[str, Tensor]
    outputs: dict[str, Tensor]


@dataclass(eq=False)
class Model:
    subgraphs: list[Subgraph]
    metadata: dict[str, bytes] = field(default_factory=dict)  # apart from the memory plan
    signatures: list[Signature] = field(default_factory=list)
    name: str = ""  # of its file

    @property
    def main(self) -> Subgraph:
        return self.subgraphs[0]

    @property
    def is_compiled(self) -> bool:
        return any(graph.npu_operators for graph in self.subgraphs)
