"""--tosa-optimize: the other passes in the right order, on one reading of the IR."""

from __future__ import annotations

from dataclasses import dataclass

from tosa_ir.graph import Graph
from tosa_passes.clean_up import simplify_views, tidy_constants
from tosa_passes.fold_batch_norm import fold_batch_norm
from tosa_passes.fold_constants import fold_constants
from tosa_passes.infer_shapes import infer_shapes
from tosa_passes.layout import OptimizeLayout


@dataclass(frozen=True)
class Optimize(OptimizeLayout):
    """Infer shapes, fold constants and batch norms, choose layouts, and clean up."""

    name = "tosa-optimize"

    def rewrite(self, graph: Graph) -> list[str]:
        infer_shapes(graph, casts=False)
        simplify_views(graph)
        # In this order a weight is stored once, by the last step that changes it.
        if not self.exact:
            fold_batch_norm(graph)
        fold_constants(graph, leave_views=True)
        notes = super().rewrite(graph)
        simplify_views(graph)
        tidy_constants(graph)
        return notes
