"""--tosa-optimize on the shared models, as text with their weights, beside upstream's best pipeline."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measure import FLOOR, MLIR_OPT, SHARED, TOSA_OPT, UPSTREAM_BEST, filled, measure, table


def bytes_moved(path: Path) -> int:
    counted = subprocess.check_output([sys.executable, SHARED / "tools/yardstick.py", "count", path])
    return json.loads(counted)["activations"][1]


def rows(names: list[str], folder: Path, repeat: int) -> Iterator[list[object]]:
    output, ratios = folder / "out.mlir", []
    for name in names:
        model = filled(name, folder / "model.mlir")
        # Upstream removes nothing from a model as it is exported, so it gets every constant inline.
        inline = filled(name, folder / "inline.mlir", "--inline")
        floor = measure([*FLOOR, model, output], repeat)
        theirs = measure([*MLIR_OPT, inline, *UPSTREAM_BEST, "-o", output], repeat)
        their_bytes = bytes_moved(output)
        ours = measure([*TOSA_OPT, model, "--tosa-optimize", "-o", output], repeat)
        moved = bytes_moved(SHARED / "models" / f"{name}.mlir"), their_bytes, bytes_moved(output)
        ratios.append([mine / other for mine, *others in zip(ours, floor, theirs) for other in others])
        yield [name, *moved, ours.seconds, *ratios[-1][:2], ours.megabytes, *ratios[-1][2:]]
    means = [statistics.geometric_mean(column) for column in zip(*ratios)]
    yield ["geometric mean", "", "", "", "", *means[:2], "", *means[2:]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="MODEL", help="these models, or all")
    parser.add_argument("--repeat", type=int, default=3)
    args = parser.parse_args()
    names = args.names or sorted(path.stem for path in SHARED.glob("models/*.mlir"))
    header = ["Model", "Bytes: exported", "upstream", "ours"]
    header += ["Seconds", "/ floor", "/ mlir-opt", "Peak MB", "/ floor", "/ mlir-opt"]
    with tempfile.TemporaryDirectory() as folder:
        table(header, rows(names, Path(folder), args.repeat))


if __name__ == "__main__":
    main()
