"""Runs the lit suites, so that one command runs every test."""

import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.mark.parametrize("suite", ["test", "examples/lit"])
def test_lit_suite(suite, tmp_path):
    lit = [sys.executable, "-c", "import lit.main; lit.main.main()"]
    done = subprocess.run(
        [*lit, "-v", f"--param=output={tmp_path}", ROOT / suite], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
