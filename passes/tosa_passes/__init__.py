"""TOSA passes, to run on a module from any MLIR bindings."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from tosa_passes.driver.base import Pass, PassError
from tosa_passes.driver.pipeline import run
from tosa_passes.driver.registry import OUR_PASSES

if TYPE_CHECKING:
    from tosa_passes.checking.numerics import NumericsError, check_numerics
    from tosa_passes.checking.rules import RuleError, check_rule
    from tosa_passes.executorch import optimize_executorch
    from tosa_passes.rewrite import Example, Outcome, Rewriter, Rule, rule, rules_pass
    from tosa_passes.targets.target import Miscompiled, Price, Target
    from tosa_passes.tflite.compiling import compile_tflite
    from tosa_passes.tflite.runtime import run_tflite
    from tosa_passes.transforms.fold_batch_norm import FoldBatchNorm
    from tosa_passes.transforms.fold_constants import FoldConstants
    from tosa_passes.transforms.infer_shapes import InferShapes
    from tosa_passes.transforms.layout import LayoutReport, OptimizeLayout
    from tosa_passes.transforms.legalize import Legalize
    from tosa_passes.transforms.optimize import Optimize
    from tosa_passes.transforms.partition import Partition
    from tosa_passes.transforms.quantize import QuantizationReport, Quantize
    from tosa_passes.transforms.reduce_transposes import ReduceTransposes
    from tosa_passes.transforms.simplify import Simplify
    from tosa_passes.transforms.to_tensor import ToTensor

__all__ = [
    "Example",
    "FoldBatchNorm",
    "FoldConstants",
    "InferShapes",
    "LayoutReport",
    "Legalize",
    "Miscompiled",
    "NumericsError",
    "Optimize",
    "OptimizeLayout",
    "Outcome",
    "Partition",
    "Pass",
    "PassError",
    "Price",
    "QuantizationReport",
    "Quantize",
    "ReduceTransposes",
    "Rewriter",
    "Rule",
    "RuleError",
    "Simplify",
    "Target",
    "ToTensor",
    "check_numerics",
    "check_rule",
    "compile_tflite",
    "optimize_executorch",
    "rule",
    "rules_pass",
    "run",
    "run_tflite",
]

_HOMES = {class_name: f"transforms.{module}" for module, class_name in OUR_PASSES.values()} | {
    "LayoutReport": "transforms.layout",
    "QuantizationReport": "transforms.quantize",
    **dict.fromkeys(["Example", "Outcome", "Rewriter", "Rule", "rule", "rules_pass"], "rewrite"),
    **dict.fromkeys(["Miscompiled", "Price", "Target"], "targets.target"),
    "compile_tflite": "tflite.compiling",
    "run_tflite": "tflite.runtime",
    "optimize_executorch": "executorch",
    "RuleError": "checking.rules",
    "check_rule": "checking.rules",
    "NumericsError": "checking.numerics",
    "check_numerics": "checking.numerics",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(importlib.import_module(f"tosa_passes.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'tosa_passes' has no attribute '{name}'")
