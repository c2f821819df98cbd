from tosa_passes.rewrite.matching import FLOATS, uniform

__all__ = ["FLOATS", "uniform"]
