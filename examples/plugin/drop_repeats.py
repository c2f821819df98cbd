"""A pass of your own: tosa-opt FILE --load-pass-plugin=drop_repeats.py --drop-repeats --check-numerics"""

from dataclasses import dataclass

import tosa_passes


@dataclass(frozen=True)
class DropRepeats(tosa_passes.Pass):
    """Make f(f(x)) into f(x)."""

    name = "drop-repeats"

    ops: str = "tosa.abs,tosa.ceil,tosa.floor"  # A field is an option: --drop-repeats=ops=tosa.abs

    def run(self, op):
        for region in op.regions:
            for block in region.blocks:
                for inner in list(block.operations):
                    self.run(inner)
                    if self.is_repeat(inner.operation):
                        inner.result.replace_all_uses_with(inner.operands[0])
                        inner.erase()

    def is_repeat(self, op):
        if op.name not in self.ops.split(","):
            return False
        source = op.operands[0]
        return getattr(source.owner, "name", None) == op.name and source.type == op.result.type
