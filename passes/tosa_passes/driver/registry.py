"""The passes by name: ours, and those that plug-ins add."""

from __future__ import annotations

import functools
import importlib
from collections.abc import Iterator, Mapping
from typing import Any

from tosa_ir.errors import TosaError
from tosa_passes.driver import plugins
from tosa_passes.driver.base import Pass

# Each is imported when it is first named, so that a run pays only for the passes that it uses.
OUR_PASSES = {
    "tosa-optimize": ("optimize", "Optimize"),
    "tosa-legalize": ("legalize", "Legalize"),
    "tosa-quantize": ("quantize", "Quantize"),
    "tosa-partition": ("partition", "Partition"),
    "tosa-simplify": ("simplify", "Simplify"),
    "tosa-optimize-layout": ("layout", "OptimizeLayout"),
    "tosa-fold-constants": ("fold_constants", "FoldConstants"),
    "tosa-fold-batch-norm": ("fold_batch_norm", "FoldBatchNorm"),
    "tosa-infer-shapes": ("infer_shapes", "InferShapes"),
    "tosa-reduce-transposes": ("reduce_transposes", "ReduceTransposes"),
    "tosa-to-tensor": ("to_tensor", "ToTensor"),
}


class PassTable(Mapping[str, type[Pass]]):
    def __init__(self) -> None:
        self._loaded: dict[str, type[Pass]] = {}

    @functools.cached_property
    def _entry_points(self) -> dict[str, Any]:
        return plugins.installed()

    def __getitem__(self, name: str) -> type[Pass]:
        if name in OUR_PASSES:
            module, class_name = OUR_PASSES[name]
            ours: type[Pass] = getattr(
                importlib.import_module(f"tosa_passes.transforms.{module}"), class_name
            )
            return ours
        if name not in self._loaded:
            self._loaded[name] = plugins.pass_at(self._entry_points[name])
        return self._loaded[name]

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys([*OUR_PASSES, *self._loaded, *self._entry_points]))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def load_plugin(self, path: str) -> list[type[Pass]]:
        """Add the passes that a Python file defines, and return them."""
        defined = plugins.passes_in(path)
        for found in defined:
            if found.name in OUR_PASSES or found.name in self._loaded:
                raise TosaError(f"there is already a pass called '{found.name}'", path)
            self._loaded[found.name] = found
        return defined
