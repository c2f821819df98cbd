"""A .tflite file that holds an Ethos-U's commands."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence

import numpy as np

from tosa_ir.bindings import Context
from tosa_ir.tflite.lowering import lower
from tosa_ir.tflite.model import ETHOS_U, Model, Operator
from tosa_ir.types import Array
from tosa_passes.tflite.checking import drawn_inputs
from tosa_passes.tflite.runtime import Runtime


class CompiledModel:
    """`module` has only its inputs and outputs, by which the user's arrays are matched."""

    def __init__(self, model: Model, context: Context) -> None:
        self._model, self._context, main = model, context, model.main
        whole = Operator(
            ETHOS_U, [*main.inputs], [x for x in main.outputs if x not in main.inputs], custom_options=b""
        )
        self.module = lower(model, context, dataclasses.replace(main, operators=[whole])).module

    def random_inputs(self, seed: int) -> list[Array]:
        return drawn_inputs(self._model.main, np.random.default_rng(seed))

    def run(self, inputs: Sequence[Array]) -> list[Array]:
        """From the model's first state."""
        return Runtime(self._model, self._context).run(inputs)
