"""Checks that a pipeline keeps a module's values, by running each function before and after it.

`check` goes through the functions, and `function_check` takes each through these steps:

1. `pairing` reads both versions: what changed, and which layer of one is which of the other.
2. `running` makes the inputs of each trial, and runs a version on them, with or without noise.
3. `judging` compares the runs, and keeps track of what no trial has reached.
4. `blame` follows a mismatch back to a pass, a rewrite and an op.
"""

from tosa_passes.checking.numerics.check import check_numerics, check_steps
from tosa_passes.checking.numerics.report import NumericsError, NumericsReport

__all__ = ["NumericsError", "NumericsReport", "check_numerics", "check_steps"]
