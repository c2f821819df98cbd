"""The commands `tosa-opt` and `tosa-run`. The library is `tosa_passes` and `tosa_ir`."""

__version__ = "0.1.0"
__all__ = ["__version__"]
