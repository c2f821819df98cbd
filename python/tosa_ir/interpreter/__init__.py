"""Runs TOSA on NumPy arrays. docs/running.md says what it does where the specification leaves a choice."""

from tosa_ir.interpreter.dispatch import evaluate_node, has_kernel
from tosa_ir.interpreter.op import CannotRunError
from tosa_ir.interpreter.program import Interpreter, evaluate

__all__ = ["CannotRunError", "Interpreter", "evaluate", "evaluate_node", "has_kernel"]
