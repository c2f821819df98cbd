"""How the command reads files as people save them, and how it ends when things go wrong."""

import codecs
import os
import pty
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tosa_ir.limits import MAX_NESTING

ROOT = Path(__file__).resolve().parents[2]
TOSA_OPT = [sys.executable, "-m", "tosa_opt"]
RESNET = ROOT / "examples/resnet8.mlir"
WAITING_PASS = """
import os, sys, tosa_passes
class Wait(tosa_passes.Pass):
    name = "wait"
    def run(self, op):
        print("waiting", flush=True)
        sys.stdin.read()
class Abort(tosa_passes.Pass):
    name = "abort"
    def run(self, op):
        os.abort()
"""


def run(*words, **options):
    return subprocess.run([*TOSA_OPT, *words], capture_output=True, **options)


def limit(kind, size):
    return lambda: resource.setrlimit(kind, (size, size))


@pytest.fixture
def plugin(tmp_path_factory):
    path = tmp_path_factory.mktemp("plugin") / "waiting.py"
    path.write_text(WAITING_PASS)
    return f"--load-pass-plugin={path}"


@pytest.mark.parametrize("test", ["Tools/verify-diagnostics.mlir", "Tools/layout-report.mlir"])
def test_a_file_as_editors_save_it_gives_the_same_result(tmp_path, test):
    clean, path = (ROOT / "test" / test).read_bytes(), tmp_path / "model.mlir"
    flags = ["--split-input-file", "--verify-diagnostics"] * ("verify" in test)
    outputs = set()
    for text in clean, codecs.BOM_UTF8 + clean.replace(b"\n", b"\r\n").rstrip():
        path.write_bytes(text)
        done = run(path, *flags, "--tosa-optimize", "--mlir-print-debuginfo", check=True)
        outputs.add(done.stdout)
    assert len(outputs) == 1


@pytest.mark.parametrize("opening", ["module {", "module attributes {a = [", "func.func private @f(tuple<"])
def test_deep_nesting_is_refused_under_a_memory_cap(opening):
    last = opening.split("(")[-1] if "[" not in opening else "["
    done = run(input=(opening + last * 10**6).encode(), preexec_fn=limit(resource.RLIMIT_DATA, 2**31))
    assert done.returncode == 1 and f"nested deeper than the limit of {MAX_NESTING}" in done.stderr.decode()


def test_nesting_up_to_the_limit_is_read():
    assert run("--tosa-optimize", input=b"module {" * MAX_NESTING + b"}" * MAX_NESTING).returncode == 0


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_ends_with_one_line_and_no_file(tmp_path, plugin, number):
    command = [*TOSA_OPT, RESNET, plugin, "--wait", "-o", tmp_path / "out.mlir"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    heed = lambda: signal.signal(number, signal.SIG_DFL)  # noqa: E731 (A background job inherits "ignore".)
    with subprocess.Popen(command, **pipes, start_new_session=True, preexec_fn=heed) as process:
        assert process.stdout.readline() == b"waiting\n"
        os.killpg(process.pid, number)
        assert (process.wait(), process.stderr.read()) == (128 + number, b"tosa-opt: interrupted\n")
    assert not list(tmp_path.iterdir())


def test_a_crash_is_an_error_and_leaves_no_file(tmp_path, plugin):
    done = run(
        RESNET, plugin, "--abort", "-o", tmp_path / "out.mlir", preexec_fn=limit(resource.RLIMIT_CORE, 0)
    )
    assert done.returncode == 1 and done.stderr.endswith(b"(SIGABRT) while running abort\n")
    assert not list(tmp_path.iterdir())


def test_a_closed_pipe_ends_quietly():
    with subprocess.Popen([*TOSA_OPT, RESNET], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.wait(), process.stderr.read()) == (128 + signal.SIGPIPE, b"")


@pytest.mark.parametrize("name", ["out.mlir", "out.mlirbc", "out.tosa"])
def test_a_full_disk_ends_with_one_line_and_keeps_the_old_file(tmp_path, name):
    output = tmp_path / name
    output.write_text("old")
    no_caches = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    done = run(RESNET, "-o", output, preexec_fn=limit(resource.RLIMIT_FSIZE, 4096), env=no_caches)
    assert done.returncode == 1 and done.stderr.count(b"\n") == 1 and b"cannot write the file" in done.stderr
    assert list(tmp_path.iterdir()) == [output] and output.read_text() == "old"


def test_long_work_shows_progress_on_a_terminal_and_nothing_in_a_pipe(plugin):
    screen, terminal = pty.openpty()
    command = [*TOSA_OPT, RESNET, plugin, "--wait", "-o", os.devnull]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, **pipes, stderr=subprocess.PIPE) as piped:
        piped.stdout.readline()
        with subprocess.Popen(command, **pipes, stderr=terminal) as shown:
            os.close(terminal)
            seen = b""
            while b"running wait" not in seen:
                seen += os.read(screen, 1000)
            shown.communicate()
        assert piped.communicate()[1] == b"" and shown.returncode == piped.returncode == 0
    os.close(screen)
