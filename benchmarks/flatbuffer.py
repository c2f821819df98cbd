"""Read and write ResNet-50, 100 MB of .tosa, against Arm's tosa-translate."""

import argparse
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measure import TOSA_OPT, arm_program, filled, measure, table


def rows(translate: Path, folder: Path, repeat: int) -> Iterator[list[object]]:
    bytecode, text, model = folder / "model.mlirbc", folder / "model.mlir", folder / "model.tosa"
    filled("resnet50", bytecode)
    # tosa-translate is built on a later LLVM, which shares only the generic form with ours.
    subprocess.run([*TOSA_OPT, bytecode, "--mlir-print-op-generic", "-o", text], check=True)
    subprocess.run([*TOSA_OPT, bytecode, "-o", model], check=True)
    megabytes = model.stat().st_size / 2**20
    for task, source, direction, output in [
        ("read, and print as text", model, "--deserialize", folder / "out.mlir"),
        ("write, from text", text, "--serialize", folder / "out.tosa"),
        ("write, from bytecode", bytecode, "--serialize", folder / "out.tosa"),
    ]:
        ours = measure([*TOSA_OPT, source, "-o", output], repeat)
        arms = measure([translate, direction, source, "-o", output], repeat)
        times = ours.seconds, arms.seconds, ours.seconds / arms.seconds
        yield [task, *times, ours.megabytes / megabytes, arms.megabytes / megabytes]
    ours = measure([*TOSA_OPT, model, "-o", folder / "out.tosa"], repeat)
    yield ["read and write", ours.seconds, "", "", ours.megabytes / megabytes, ""]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--arm-env", type=Path, required=True, help="an environment that has tosa-tools")
    parser.add_argument("--repeat", type=int, default=3)
    arguments = parser.parse_args()
    translate = arm_program(arguments.arm_env, "tosa-translate")
    header = [
        "Task",
        "tosa-opt (s)",
        "tosa-translate (s)",
        "Time ratio",
        "Peak memory / file",
        "Arm's / file",
    ]
    with tempfile.TemporaryDirectory() as folder:
        table(header, rows(translate, Path(folder), arguments.repeat))


if __name__ == "__main__":
    main()
