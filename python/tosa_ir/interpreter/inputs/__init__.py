"""Seeded inputs on which a function runs: `roles` gives the valid values, and `size_hints` the sizes."""

from tosa_ir.interpreter.inputs.search import Attempt, Guess, Inputs, draw, find_inputs, try_inputs

__all__ = ["Attempt", "Guess", "Inputs", "draw", "find_inputs", "try_inputs"]
