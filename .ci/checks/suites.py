"""Run upstream's lit files with our command in mlir-opt's place, and the shared hard cases."""

import re
import shlex
import sys
from pathlib import Path

from common import SHARED, TOSA_OPT, failure_of, report, run


def fault_in_suite(suite: Path) -> str | None:
    line = suite.read_text().splitlines()[0].removeprefix("// RUN:")
    line = line.replace("mlir-opt", shlex.join(TOSA_OPT))
    line = line.replace("FileCheck", shlex.join([sys.executable, "-m", "filecheck"]))
    return failure_of("bash", "-o", "pipefail", "-c", line.replace("%s", shlex.quote(str(suite))))


def fault_in_cases(folder: str) -> str | None:
    done = run(sys.executable, SHARED / "tools/check_cases.py", SHARED / folder)
    # That tool exits 0 when it skips a case.
    is_clean = re.search(r"^[1-9]\d* passed, 0 failed, 0 skipped$", done.stdout, re.MULTILINE)
    print(f"{folder}: {is_clean[0] if is_clean else 'failed'}")
    return None if is_clean else done.stdout + done.stderr


if __name__ == "__main__":
    suites = {suite.name: fault_in_suite(suite) for suite in sorted(SHARED.glob("suites/*.mlir"))}
    folders = "cases", "faults", "simplify", "legalize", "edges", "backends", "fitting"
    cases = {folder: fault_in_cases(folder) for folder in folders}
    sys.exit(report(suites | cases))
