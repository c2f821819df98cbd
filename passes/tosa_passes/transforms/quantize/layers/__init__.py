"""The kinds of layer. Each computes in floats, and emits the integer ops that an NPU runs as one or a few."""

from tosa_passes.transforms.quantize.layers.arithmetic import Add, Mul, Product, Sum
from tosa_passes.transforms.quantize.layers.base import Constant, Input, Kept, Layer, Network, Plan
from tosa_passes.transforms.quantize.layers.functions import Affine, Converted, Table
from tosa_passes.transforms.quantize.layers.moves import Move, Ranking
from tosa_passes.transforms.quantize.layers.statistics import BelowPeak, Centred, Normalised
from tosa_passes.transforms.quantize.layers.weighted import Weighted, Weights

__all__ = [
    "Add", "Affine", "BelowPeak", "Centred", "Constant", "Converted", "Input", "Kept", "Layer", "Move", "Mul",
    "Network", "Normalised", "Plan", "Product", "Ranking", "Sum", "Table", "Weighted", "Weights",
]  # fmt: skip
