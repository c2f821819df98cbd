"""The CPU time of a whole --tosa-optimize over the floor's, on models with many ops for their weights."""

import argparse
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measure import FLOOR, TOSA_OPT, cpu_seconds, filled, table

MODELS = "squeezenet1_1", "densenet121", "vit_tiny", "shufflenet_v2"


def rows(folder: Path, repeat: int) -> Iterator[list[object]]:
    output, ratios = folder / "out.mlir", []
    for name in MODELS:
        model = filled(name, folder / "model.mlir")
        commands = [*FLOOR, model, output], [*TOSA_OPT, model, "--tosa-optimize", "-o", output]
        # In turns, so that a busy spell of the machine slows both.
        floor, ours = map(min, zip(*[map(cpu_seconds, commands) for _ in range(repeat)]))
        ratios.append(ours / floor)
        yield [name, floor, ours, ratios[-1]]
    yield ["geometric mean", "", "", statistics.geometric_mean(ratios)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeat", type=int, default=5)
    with tempfile.TemporaryDirectory() as folder:
        table(["Model", "Floor, s", "Ours, s", "/ floor"], rows(Path(folder), parser.parse_args().repeat))


if __name__ == "__main__":
    main()
