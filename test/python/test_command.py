"""How the command reads files as people save them, and how it ends when things go wrong."""

import codecs
import os
import pty
import resource
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tosa_ir.limits import MAX_NESTING

ROOT = Path(__file__).resolve().parents[2]
TOSA_OPT = [sys.executable, "-m", "tosa_opt"]
RESNET = ROOT / "examples/resnet8.mlir"
SANDWICH = ROOT / "test/Inputs/sandwich.mlir"
WAITING_PASS = """
import gc, os, sys, tosa_passes
from tosa_ir.graph import Node
from tosa_passes.driver.watching import watcher
class Wait(tosa_passes.Pass):
    name = "wait"
    def run(self, op):
        watcher().progress("for a line")
        print("waiting", flush=True)
        sys.stdin.read()
class Abort(tosa_passes.Pass):
    name = "abort"
    def run(self, op):
        os.abort()
class CountNodes(tosa_passes.Pass):
    name = "count-nodes"
    def run(self, op):
        print(sum(isinstance(found, Node) for found in gc.get_objects()))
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
            while b"running wait: for a line" not in seen:
                seen += os.read(screen, 1000)
            shown.communicate()
        assert piped.communicate()[1] == b"" and shown.returncode == piped.returncode == 0
    os.close(screen)


@pytest.mark.parametrize("path", ["/dev/stderr", "/dev/fd/2", "link"])
def test_a_report_to_an_open_file_adds_to_the_log(tmp_path, path):
    log = tmp_path / "log"
    log.write_text("earlier\n")
    (tmp_path / "link").symlink_to("/dev/stderr")
    with log.open("a") as stream:
        command = [*TOSA_OPT, SANDWICH, f"--layout-report={path}", "-o", "/dev/fd/1"]
        subprocess.run(command, stdout=stream, stderr=stream, cwd=tmp_path, check=True)
        stream.write("later\n")
    text = log.read_text()
    assert text.startswith("earlier\n") and text.endswith("later\n")
    assert "transposes: 2" in text and "func.func" in text


@pytest.mark.parametrize(
    ("line", "victim"),
    [
        ("in.mlir --layout-report=./in.mlir", "the input"),
        ("in.mlir --layout-report=link", "the input"),
        ("--layout-report=in.mlir < in.mlir", "the input"),
        ("in.mlir --layout-report=new -o ./new", "the output"),
        ("in.mlir --layout-report=log > log", "the output"),
        ("in.mlir --check-numerics --inputs=log --layout-report=log", "a file that this run reads"),
    ],
)
def test_a_report_may_not_take_the_place_of_a_model(tmp_path, line, victim):
    shutil.copy(SANDWICH, tmp_path / "in.mlir")
    (tmp_path / "link").symlink_to("in.mlir")
    done = subprocess.run(f"{shlex.join(TOSA_OPT)} {line}", shell=True, cwd=tmp_path, capture_output=True)
    assert done.returncode == 1 and f"--report would overwrite {victim}" in done.stderr.decode()
    assert (tmp_path / "in.mlir").read_bytes() == SANDWICH.read_bytes() and not (tmp_path / "new").exists()


NOT_UTF_8 = pytest.param(
    os.fsdecode(b"caf\xe9"), marks=pytest.mark.skipif(sys.platform == "darwin", reason="APFS")
)


@pytest.mark.parametrize("stem", [NOT_UTF_8, "模" * 81], ids=["latin-1", "long"])
def test_any_name_that_the_file_system_takes(tmp_path, stem):
    source = SANDWICH
    for suffix in ".mlir", ".mlirbc", ".tosa":
        run(source, "-o", source := tmp_path / (stem + suffix), check=True)
    assert b"tosa.abs" in run(source, check=True).stdout
    (tmp_path / stem).write_text("nonsense")
    assert b":1:1: error: " in run(tmp_path / stem).stderr


@pytest.mark.parametrize("closed", [[1], [2], [0, 1, 2]])
def test_closed_streams_do_not_matter_with_an_output_file(tmp_path, closed):
    done = run(
        SANDWICH, "--check-numerics", "-o", tmp_path / "out", preexec_fn=lambda: list(map(os.close, closed))
    )
    assert (done.returncode, done.stdout) == (0, b"") and (tmp_path / "out").read_bytes() == run(
        SANDWICH
    ).stdout


@pytest.mark.parametrize(("closed", "words"), [(0, []), (1, [SANDWICH]), (1, [SANDWICH, "--emit-tosa"])])
def test_a_closed_stream_that_is_needed_is_an_error(closed, words):
    done = run(*words, preexec_fn=lambda: os.close(closed))
    assert done.returncode == 1 and done.stderr.endswith(b"Bad file descriptor\n")


def test_the_exit_code_is_right_where_the_caller_ignores_its_children():
    ignore = lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # noqa: E731
    assert [run(path, preexec_fn=ignore).returncode for path in (SANDWICH, "absent")] == [0, 1]


def test_a_pass_does_not_find_the_garbage_of_the_one_before(plugin):
    assert run(RESNET, plugin, "--tosa-optimize", "--count-nodes", "-o", os.devnull).stdout == b"0\n"


def test_a_file_of_arguments_as_editors_save_it(tmp_path):
    (tmp_path / "inner").write_text("'--tosa-optimize=io=free exact=true'")
    (tmp_path / "outer").write_bytes(codecs.BOM_UTF8 + b'@inner \\\r\n-o "an output"\r\n')
    run(SANDWICH, "@outer", cwd=tmp_path, check=True)
    assert (tmp_path / "an output").read_bytes() == run(SANDWICH, "--tosa-optimize=io=free").stdout
    for text, message in ("@outer", b"includes itself"), ("'open", b"no closing quotation"):
        (tmp_path / "inner").write_text(text)
        assert message in run("@outer", cwd=tmp_path).stderr
