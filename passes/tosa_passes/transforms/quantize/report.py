"""What quantising gave: the scales of the ends, the accuracy, and what stayed float."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from tosa_ir.ends import End
from tosa_ir.errors import position_of
from tosa_ir.ops import Node
from tosa_ir.types import Array

EXACT = 200.0  # stands for no error at all, since JSON has no infinity


def sqnr(wanted: Sequence[Array], found: Sequence[Array]) -> float:
    """In dB, over all samples. For indices and booleans, the noise is the share of them that differ."""
    signal = noise = 0.0
    for a, b in zip(wanted, found):
        if a.dtype.kind in "iub":
            signal, noise = signal + a.size, noise + np.count_nonzero(a != b)
        else:
            a, b = a.astype(np.float64), b.astype(np.float64)
            signal, noise = signal + np.square(a).sum(), noise + np.square(a - b).sum()
    if not (math.isfinite(signal + noise) and (signal or not noise)):
        return -EXACT
    return min(10 * math.log10(signal / noise), EXACT) if noise else EXACT


def named(node: Node) -> tuple[str, str]:
    return "an input" if node.name == "func.func" else node.name, str(position_of(node.location) or "unknown")


class Trial(NamedTuple):
    technique: str
    sqnr: float  # of the worst result, simulated in floats
    kept: bool


class Loss(NamedTuple):
    op: str
    location: str
    shape: list[int]
    sqnr: float


class FloatOp(NamedTuple):
    op: str
    location: str


@dataclass(frozen=True)
class QuantizationReport:
    """`sqnr` has a figure in dB for each result, on the `held_back` samples. Without samples it is empty."""

    inputs: Sequence[End]
    outputs: Sequence[End]
    float_ops: Sequence[FloatOp]
    sqnr: Sequence[float] = ()
    samples: int = 0
    held_back: int = 0
    trials: Sequence[Trial] = ()
    losses: Sequence[Loss] = ()

    def lines(self) -> list[str]:
        lines = (
            [f"quantised with {self.samples} samples, {self.held_back} of them held back"]
            if self.samples
            else []
        )
        lines = lines or ["quantised with the model's own scales"]
        for side, ends, figures in ("input", self.inputs, ()), ("output", self.outputs, self.sqnr):
            for number, end in enumerate(ends):
                grid = f"scale {end.scale:.8g}, zero point {end.zero_point}" if end.scale else "no scale"
                lines.append(
                    f"  {side}{number}: {grid}" + (f", SQNR {figures[number]:.1f} dB" if figures else "")
                )
        lines += ["tried, in a simulation:"] * bool(self.trials)
        lines += [f"  {name}: {db:.1f} dB{', dropped' * (not kept)}" for name, db, kept in self.trials]
        lines += ["layers that lose most, each on exact inputs:"] * bool(self.losses)
        lines += [f"  {place}: {op} to {shape}: {db:.1f} dB" for op, place, shape, db in self.losses]
        lines.append(f"ops that stay float: {len(self.float_ops)}")
        return lines + [f"  {place}: {op}" for op, place in self.float_ops]

    def __str__(self) -> str:
        return "\n".join(self.lines())

    def as_json(self) -> dict[str, Any]:
        figures: Sequence[float | None] = self.sqnr or [None] * len(self.outputs)
        return {
            "inputs": [end._asdict() for end in self.inputs],
            "outputs": [end._asdict() | {"sqnr": db} for end, db in zip(self.outputs, figures)],
            "samples": self.samples,
            "held_back": self.held_back,
            **{key: [x._asdict() for x in getattr(self, key)] for key in ("trials", "losses", "float_ops")},
        }
