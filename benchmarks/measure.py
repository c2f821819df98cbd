"""What the benchmarks share: the commands, the models, timing a whole process, and printing a table."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

SHARED = Path(__file__).resolve().parents[2] / "shared"
TOSA_OPT = [sys.executable, "-m", "tosa_opt"]
FLOOR = [sys.executable, Path(__file__).with_name("floor.py")]
MLIR_OPT = ["mlir-opt-22"]
_ROUND = "--canonicalize --cse --tosa-layerwise-constant-fold --canonicalize --tosa-reduce-transposes "
UPSTREAM_BEST = (3 * _ROUND + "--canonicalize --cse").split()


class Usage(NamedTuple):
    seconds: float
    megabytes: float


def measure(command: Sequence[object], repeat: int = 3) -> Usage:
    """The least wall time and the least peak resident memory of a command, which must succeed."""
    runs = [_measure_once([str(word) for word in command]) for _ in range(repeat)]
    return Usage(min(run.seconds for run in runs), min(run.megabytes for run in runs))


def cpu_seconds(command: Sequence[object]) -> float:
    """The user and system time of a command and its children."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    _measure_once([str(word) for word in command])
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def _measure_once(command: list[str]) -> Usage:
    with tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            errors.seek(0)
            raise RuntimeError(f"{' '.join(command)} failed:\n{errors.read(2000).decode(errors='replace')}")
    # The peak counts this process as it was at the fork, so a benchmark keeps large data out of itself.
    return Usage(seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is known."""
    print(f"| {' | '.join(header)} |\n|---{'|--:' * (len(header) - 1)}|", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(_cell, row))} |", flush=True)
    print()


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if value >= 100 else f"{value:.2f}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def arm_program(environment: Path, name: str) -> Path:
    """A native program of tosa-tools. Its launcher in `bin` would add Python's start-up to Arm's time."""
    for program in environment.glob(f"lib/*/site-packages/tosa_tools/bin/{name}"):
        return program
    sys.exit(f"tosa-tools is not installed in {environment}")


def filled(model: str, path: Path, form: str = "--as-exported") -> Path:
    """One of the shared models with seeded weights, as text or bytecode by the path's extension."""
    (source,) = [*SHARED.glob(f"models/{model}.mlir"), *SHARED.glob(f"pretrained/{model}.mlir")]
    fill = [sys.executable, SHARED / "tools/fill_weights.py", source]
    subprocess.run([*fill, form, "-o", path], check=True, stdout=subprocess.DEVNULL)
    return path
