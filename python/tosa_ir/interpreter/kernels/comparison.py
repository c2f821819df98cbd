"""Comparisons, and the one ternary operator, which selects by their results."""

from __future__ import annotations

import numpy as np

from tosa_ir.interpreter.op import Kernel, widened

KERNELS: dict[str, Kernel] = {
    "tosa.equal": lambda op, a, b: widened(a) == widened(b),
    "tosa.greater": lambda op, a, b: widened(a) > widened(b),
    "tosa.greater_equal": lambda op, a, b: widened(a) >= widened(b),
    "tosa.select": lambda op, condition, a, b: np.where(condition, a, b),
}
