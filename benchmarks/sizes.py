"""Time and memory as graphs and weights grow, beside the floor and mlir-opt."""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import graphs
from measure import FLOOR, MLIR_OPT, TOSA_OPT, filled, measure, table

REDUCE, OPTIMIZE = "--tosa-reduce-transposes", "--tosa-optimize"
GROWING = [(graphs.chain, 100_000), (graphs.residual, 100_000), (graphs.residual, 1_000_000)]
GROWING += [(graphs.fan_out, 50_000), (graphs.concat, 5_000), (graphs.functions, 5_000)]


def peer(folder: Path) -> Iterator[list[object]]:
    yield ["Graph", "Ops", "tosa-opt, s", "mlir-opt, s", "mlir-opt / ours"]
    for graph, size in (graphs.chain, 10_000), (graphs.chain, 100_000), (graphs.residual, 10_000):
        flags = [graphs.write(graph(size), folder / "in.mlir"), REDUCE, "-o", folder / "out.mlir"]
        ours, theirs = measure([*TOSA_OPT, *flags]).seconds, measure([*MLIR_OPT, *flags], repeat=1).seconds
        yield [graph.__name__, size, ours, theirs, theirs / ours]


def growth(folder: Path) -> Iterator[list[object]]:
    yield ["Graph", "Size", "Pass", "Seconds", "/ floor", "/ a tenth", "Peak MB", "/ floor", "/ a tenth"]
    output = folder / "out.mlir"
    for graph, size in GROWING:
        small, large = (graphs.write(graph(n), folder / f"{n}.mlir") for n in (size // 10, size))
        repeat = 3 if size < 10**6 else 1
        floor = measure([*FLOOR, large, output], repeat)
        for flag in REDUCE, OPTIMIZE:
            tenth, whole = (measure([*TOSA_OPT, path, flag, "-o", output], repeat) for path in (small, large))
            cells = [
                cell
                for own, *others in zip(whole, floor, tenth)
                for cell in (own, *[own / n for n in others])
            ]
            yield [graph.__name__, size, f"`{flag}`", *cells]


def resnet(folder: Path) -> Iterator[list[object]]:
    yield ["ResNet-50", "Seconds", "mlir-opt, s", "Peak MB", "Floor, MB", "/ floor", "mlir-opt, MB"]
    for form, suffix in ("text", ".mlir"), ("bytecode", ".mlirbc"):
        model, output = filled("resnet50", folder / f"in{suffix}"), folder / f"out{suffix}"
        flags = [model, REDUCE, "--tosa-to-tensor", *["--emit-bytecode"] * (form == "bytecode"), "-o", output]
        ours, theirs = measure([*TOSA_OPT, *flags]), measure([*MLIR_OPT, *flags])
        floor = measure([*FLOOR, model, output]).megabytes
        yield [
            form,
            ours.seconds,
            theirs.seconds,
            ours.megabytes,
            floor,
            ours.megabytes / floor,
            theirs.megabytes,
        ]


def weights(folder: Path) -> Iterator[list[object]]:
    yield ["2 GiB of weights", "Changed", "Seconds", "Peak MB", "Parsing alone, MB", "Difference / weights"]
    model, megabytes = folder / "in.mlirbc", 2048
    parse = "import sys, numpy; from mlir import ir; ir.Module.parseFile(sys.argv[1], ir.Context())"
    for storage in "resource", "inline":
        for changed in "none", "all":
            generator = Path(__file__).with_name("heavy_model.py")
            subprocess.run([sys.executable, generator, model, str(megabytes), storage, changed], check=True)
            floor = measure([sys.executable, "-c", parse, model], repeat=1).megabytes
            ours = measure([*TOSA_OPT, model, OPTIMIZE, "-o", folder / "out.mlirbc"], repeat=1)
            yield [storage, changed, *ours, floor, (ours.megabytes - floor) / megabytes]


def main() -> None:
    tables = {rows.__name__: rows for rows in (peer, growth, resnet, weights)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=tables)
    with tempfile.TemporaryDirectory() as folder:
        rows = tables[parser.parse_args().table](Path(folder))
        table(next(rows), rows)


if __name__ == "__main__":
    main()
