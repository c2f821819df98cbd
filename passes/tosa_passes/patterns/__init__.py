"""Matchers for what exporters spell out in several ops. See docs/rules.md.

Each takes an op, and matches only if that is the last op of the pattern, so a pattern is found once.
"""

from tosa_passes.patterns.activations import Gelu, gelu
from tosa_passes.patterns.attention import Softmax, softmax
from tosa_passes.patterns.norms import Norm, layer_norm, rms_norm

__all__ = ["Gelu", "Norm", "Softmax", "gelu", "layer_norm", "rms_norm", "softmax"]
