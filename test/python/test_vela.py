"""Vela's child processes and ExecuTorch's hook, each with a stand-in. `.ci/checks` runs the real ones."""

import io
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import tosa_ir
from tosa_ir import Builder, TosaError, flatbuffer
from tosa_passes import Optimize, PassError, Price, Target, optimize_executorch, run
from tosa_passes.targets.ethos_u.vela import Vela, flags_for

NPU = "ethos-u55-128"


@pytest.fixture(autouse=True)
def fake_vela(monkeypatch):
    folder = str(Path(__file__).parents[1] / "Inputs/fake_vela")
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("PYTHONPATH", folder, prepend=os.pathsep)
    monkeypatch.setattr(Vela, "run", Target.run)


def maximum():
    b = Builder()
    return b.finish(b.reduce_max(b.input((3, 16), "i8"), 1))


def report_for(mode):
    (report,) = run(maximum(), Optimize(target=NPU, memory_mode=mode))
    return report.target


def test_the_price_is_read_from_velas_files():
    report = report_for("Shared_Sram")
    assert (report.before, report.after) == (Price(100, 1536, 10), Price(10, 1536, 10))
    assert "cycles (Vela's estimate): 100 -> 10" in str(report)


@pytest.mark.parametrize("mode", ["Crashes", "Hangs"])
def test_a_crash_or_a_hang_is_only_a_rejected_trial(mode, monkeypatch):
    monkeypatch.setattr(Vela, "least_seconds", 1)
    monkeypatch.setattr(Vela, "patience", 0)
    report = report_for(mode)
    assert report.trials > 1 and not report.rewrites


@pytest.mark.parametrize(
    ("mode", "error"),
    [
        ("Unknown", "Vela refuses its options: no such memory mode"),
        ("Refuses", "refuses 'tosa.reduce_max': Vela: it is not supported"),
        ("Unreadable", r"vela.ini: error: Vela compiles no model with this configuration \(Vela: it is not"),
    ],
)
def test_velas_reason_is_passed_on(mode, error):
    with pytest.raises(PassError, match=error):
        report_for(mode)


def test_a_configuration_may_have_a_byte_order_mark(tmp_path):
    config = tmp_path / "board.ini"
    config.write_bytes(b"\xef\xbb\xbf[Memory_Mode.Shared_Sram]\r\nconst_mem_area=Axi1")
    (report,) = run(maximum(), Optimize(target=NPU, vela_config=str(config)))
    assert report.target.after.cost == 10


def test_without_vela_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "ethosu", None)
    with pytest.raises(PassError, match=r"needs Vela: install this project with its extra \[vela\]"):
        report_for("")


def executorch_with(monkeypatch, **members):
    backend = type("EthosUBackend", (), members)
    monkeypatch.setitem(
        sys.modules, "executorch.backends.arm.ethosu.backend", SimpleNamespace(EthosUBackend=backend)
    )
    return backend


@pytest.mark.parametrize(("mode", "is_rewritten"), [("Shared_Sram", True), ("Crashes", False)])
def test_executorch_compiles_the_optimised_partition(monkeypatch, mode, is_rewritten):
    hook = staticmethod(lambda tosa_flatbuffer, compile_spec: tosa_flatbuffer)
    backend, file = executorch_with(monkeypatch, _compile_tosa_flatbuffer=hook), io.BytesIO()
    flatbuffer.write(maximum(), file)
    spec = SimpleNamespace(target=NPU, compiler_flags=flags_for(NPU, memory_mode=mode))
    with optimize_executorch(trials=5) as reports:
        compiled = backend._compile_tosa_flatbuffer(file.getvalue(), spec)
    assert ("tosa.maximum" in str(tosa_ir.load(compiled))) == is_rewritten == (compiled != file.getvalue())
    assert len(reports) == 1 and vars(backend)["_compile_tosa_flatbuffer"] is hook


def test_executorch_is_warned_of_a_result_that_was_not_checked(monkeypatch):
    def cannot_run(self, module, calls):
        raise TosaError("no such command")

    monkeypatch.setattr(Vela, "run", cannot_run)
    hook = staticmethod(lambda tosa_flatbuffer, compile_spec: tosa_flatbuffer)
    backend, file = executorch_with(monkeypatch, _compile_tosa_flatbuffer=hook), io.BytesIO()
    flatbuffer.write(maximum(), file)
    spec = SimpleNamespace(target=NPU, compiler_flags=flags_for(NPU))
    with optimize_executorch(trials=1), pytest.warns(match="partition 0 .* not checked: no such command"):
        backend._compile_tosa_flatbuffer(file.getvalue(), spec)


@pytest.mark.parametrize("members", [{}, {"_compile_tosa_flatbuffer": staticmethod(lambda data: data)}])
def test_an_executorch_without_the_hook_is_refused(monkeypatch, members):
    executorch_with(monkeypatch, **members)
    with pytest.raises(TosaError, match="this version of ExecuTorch has no"), optimize_executorch():
        pass


@pytest.mark.parametrize("option", [{"io": "free"}, {"target": NPU}, {"memory_mode": "Sram_Only"}])
def test_what_executorch_decides_is_no_option(option):
    with pytest.raises(TosaError, match="ExecuTorch decides"), optimize_executorch(**option):
        pass


def test_flags_are_those_that_the_report_prints():
    options = "optimise=size arena-cache-size=2KiB vela-flags='--tensor-allocator Greedy'"
    (report,) = run(maximum(), Optimize.from_options(f"target={NPU} {options}"))
    assert "--optimise=Size --arena-cache-size=2048 --tensor-allocator Greedy MODEL" in str(report.target)
    with pytest.raises(PassError, match="vela-flags cannot have --memory-mode"):
        run(maximum(), Optimize(target=NPU, vela_flags="--memory-mode=Sram_Only"))


@pytest.mark.parametrize("family", ["u55", "u85"])
@pytest.mark.parametrize("kernel", [1, 3])
def test_the_u85_declines_to_split_the_channels_of_a_3x3_layer(family, kernel):
    b = Builder()
    sums = b.conv2d(b.input((1, 4, 4, 16), "i8"), np.ones((2, kernel, kernel, 16), np.int8))
    end = Target.ops_of(module := b.finish(b.clamp(b.rescale(sums, "i8", 256), 0, 9)))[-1]
    vela = Vela(f"ethos-{family}-128", [])
    assert module and bool(vela.declines("halve-channels", end)) == (family == "u85" and kernel == 3)
    assert not vela.declines("fold-columns", end)


@pytest.mark.parametrize("way", [signal.SIGINT, signal.SIGKILL])
def test_a_search_that_is_stopped_leaves_no_vela_and_no_file(way, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    program = (
        "import signal, sys, tosa_ir, tosa_passes as p; signal.signal(2, signal.default_int_handler);"
        f"p.run(tosa_ir.load(sys.argv[1].encode()), p.Optimize(target='{NPU}', memory_mode='Hangs'))"
    )
    search = subprocess.Popen([sys.executable, "-c", program, str(maximum())], stderr=subprocess.DEVNULL)
    try:
        wait_until(lambda: list(tmp_path.glob("*/hanging")))
    finally:
        search.send_signal(way)
    search.wait(60)
    # A worker removes its folder only once its compilation has ended.
    wait_until(lambda: not list(tmp_path.iterdir()))


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)
