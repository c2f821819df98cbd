from tosa_ir.interpreter.comparison import compare, computed_elements, tolerance_of

__all__ = ["compare", "computed_elements", "tolerance_of"]
