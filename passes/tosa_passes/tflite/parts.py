"""A model on its way to the board: operators for the CPU and parts for the NPU, in running order."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from tosa_ir.bindings import Module
from tosa_ir.tflite.model import Model, Operator, Tensor


@dataclass(eq=False)
class Part:
    """`inputs` and `outputs` are the tensors of the file that the module's function takes and gives."""

    module: Module
    inputs: list[Tensor]
    outputs: list[Tensor]


class OnCpu(NamedTuple):
    op: Operator
    reason: str


@dataclass
class Divided:
    """`model` has the ends and the other subgraphs. The operators of its main subgraph are not yet there."""

    model: Model
    steps: list[Part | OnCpu] = field(default_factory=list)
    state_bytes: int = 0  # what the parts keep outside the arena

    @property
    def parts(self) -> list[Part]:
        return [step for step in self.steps if isinstance(step, Part)]

    @property
    def on_cpu(self) -> list[OnCpu]:
        return [step for step in self.steps if isinstance(step, OnCpu)]


def copy(source: Tensor, target: Tensor, reason: str, location: str) -> OnCpu:
    """TFLite Micro's RESHAPE is a plain copy of the bytes."""
    options = {"new_shape": np.array(target.shape, "<i4").tobytes()}
    return OnCpu(
        Operator("RESHAPE", [source], [target], options, "ReshapeOptions", location=location), reason
    )
