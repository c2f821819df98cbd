"""Run the shared models that come with their framework's outputs, on both engines, and compare.

With --filled, instead fill each weightless model and check that --tosa-optimize keeps its values.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

SHARED = Path(__file__).resolve().parents[3] / "shared"


def python(*words: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run([sys.executable, *map(str, words)], capture_output=True, text=True)


def against_frameworks(shared: Path) -> Iterator[tuple[str, bool, str]]:
    for arrays in sorted(shared.glob("models/*/*.npz")):
        for engine in ("numpy", "llvm"):
            flags = ["--inputs", arrays, "--expect", arrays, "--engine", engine]
            done = python("-m", "tosa_opt.run", arrays.with_suffix(".mlir"), *flags)
            yield f"{arrays.stem} on {engine}", done.returncode == 0, done.stdout + done.stderr


def optimised(shared: Path, names: list[str]) -> Iterator[tuple[str, bool, str]]:
    for model in [shared / "models" / f"{name}.mlir" for name in names] or sorted(
        shared.glob("models/*.mlir")
    ):
        with tempfile.TemporaryDirectory() as folder:
            filled, output = Path(folder, "filled.mlirbc"), Path(folder, "output.mlirbc")
            done = python(shared / "tools/fill_weights.py", model, "--as-exported", "-o", filled)
            if done.returncode == 0:
                done = python("-m", "tosa_opt", filled, "--tosa-optimize", "--check-numerics", "-o", output)
        yield model.stem, done.returncode == 0 and "numerics of 'main' passed" in done.stderr, done.stderr


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=SHARED)
    parser.add_argument("--filled", nargs="*", metavar="MODEL", help="these models, or all")
    args = parser.parse_args()
    results = against_frameworks(args.shared) if args.filled is None else optimised(args.shared, args.filled)
    verdicts = []
    for name, passed, output in results:
        print(f"{name}{'' if passed else ' FAILED'}: {output.strip()}", flush=True)
        verdicts.append(passed)
    print(f"{verdicts.count(True)} passed, {verdicts.count(False)} failed")
    return 0 if verdicts and all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
