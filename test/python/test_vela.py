"""Vela's child processes and ExecuTorch's hook, each with a stand-in. `.ci/checks` runs the real ones."""

import io
import sys
from pathlib import Path
from types import SimpleNamespace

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
    monkeypatch.setenv("PYTHONPATH", folder)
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


@pytest.mark.parametrize("members", [{}, {"_compile_tosa_flatbuffer": staticmethod(lambda data: data)}])
def test_an_executorch_without_the_hook_is_refused(monkeypatch, members):
    executorch_with(monkeypatch, **members)
    with pytest.raises(TosaError, match="this version of ExecuTorch has no"), optimize_executorch():
        pass


@pytest.mark.parametrize("option", [{"io": "free"}, {"target": NPU}, {"memory_mode": "Sram_Only"}])
def test_what_executorch_decides_is_no_option(option):
    with pytest.raises(TosaError, match="ExecuTorch decides"), optimize_executorch(**option):
        pass
