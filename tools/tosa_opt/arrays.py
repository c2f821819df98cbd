"""Moved to `tosa_ir.arrays`."""

from tosa_ir.arrays import portable, read_arrays, write_arrays

__all__ = ["portable", "read_arrays", "write_arrays"]
