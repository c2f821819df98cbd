"""What the checks share: where the outside data is, how to run a command, and how to report."""

import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
TOSA_OPT = (sys.executable, "-m", "tosa_opt")
TOSA_RUN = (sys.executable, "-m", "tosa_opt.run")


def run(*words: object, **options) -> subprocess.CompletedProcess[str]:
    return subprocess.run(list(map(str, words)), capture_output=True, text=True, **options)


def failure_of(*words: object, **options) -> str | None:
    """What a command printed, if it failed."""
    done = run(*words, **options)
    return f"exit {done.returncode}: {(done.stdout + done.stderr)[-2000:]}" if done.returncode else None


def saved_arrays(case: Path) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """The inputs and outputs in the .npz file beside a case."""
    with np.load(case.with_suffix(".npz")) as saved:
        inputs, outputs = (
            [saved[f"{stem}{number}"] for number in range(sum(key.startswith(stem) for key in saved))]
            for stem in ("input", "output")
        )
    return inputs, outputs


def report(faults: Mapping[str, str | None]) -> int:
    """Print each check's fault, if it has one, and the totals. Returns the exit code."""
    failed = {name: fault for name, fault in faults.items() if fault}
    for name, fault in failed.items():
        print(f"{name}: {fault}")
    print(f"{len(faults) - len(failed)} passed, {len(failed)} failed")
    return 1 if failed or not faults else 0
