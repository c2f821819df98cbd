"""For each TFLite operator that TOSA can express, a function from it to the values of its results."""

from tosa_ir.tflite.operators import activations, arithmetic, conversions, layers, movement, resizing, softmax
from tosa_ir.tflite.operators.op import Lowering

_MODULES = activations, arithmetic, conversions, layers, movement, resizing, softmax
OPERATORS: dict[str, Lowering] = {name: found for each in _MODULES for name, found in each.OPERATORS.items()}
