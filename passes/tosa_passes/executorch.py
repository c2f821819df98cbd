"""Optimising inside ExecuTorch, between its export to TOSA and its call to Vela."""

from __future__ import annotations

import contextlib
import importlib
import inspect
import io
import warnings
from collections.abc import Iterator
from typing import Any
from unittest import mock

from tosa_ir import flatbuffer
from tosa_ir.errors import TosaError
from tosa_ir.reading import load
from tosa_passes.driver.pipeline import run
from tosa_passes.targets.ethos_u.vela import Vela
from tosa_passes.targets.report import TargetReport
from tosa_passes.transforms.layout import LayoutReport
from tosa_passes.transforms.optimize import Optimize

_BACKEND = "executorch.backends.arm.ethosu.backend"
_HOOK = "_compile_tosa_flatbuffer"
_DECIDED = {
    "io",
    "target",
    "system_config",
    "memory_mode",
    "vela_config",
    "optimise",
    "arena_cache_size",
    "vela_flags",
}


@contextlib.contextmanager
def optimize_executorch(**options: Any) -> Iterator[list[TargetReport]]:
    """In this block, ExecuTorch's Ethos-U back end optimises each partition before it compiles it.

    The NPU and its memory are those of the compile spec. The options are `Optimize`'s, such as `trials`.
    The block gets a list, which grows by a report for each partition. A partition whose commands are
    wrong, or could not be run, also gets a Python warning.
    """
    if fixed := sorted(_DECIDED & options.keys()):
        raise TosaError(f"ExecuTorch decides '{fixed[0]}', so it is no option here")
    Optimize(target="any", **options)  # A wrong option should show now, and not after a long export.
    backend = _backend()
    compile_with_vela, reports = getattr(backend, _HOOK), list[TargetReport]()

    def optimise_and_compile(tosa_flatbuffer: bytes, compile_spec: Any) -> Any:
        target = Vela(compile_spec.target, " ".join(compile_spec.compiler_flags).split())
        module = load(bytes(tosa_flatbuffer), name=f"partition {len(reports)}")
        (report,) = run(module, Optimize(target=target, **options))
        assert isinstance(report, LayoutReport) and report.target
        reports.append(report.target)
        if doubt := report.target.unchecked:
            warnings.warn(f"partition {len(reports) - 1} on {target.name}: {doubt}", stacklevel=2)
        if report.target.rewrites:
            optimised = io.BytesIO()
            flatbuffer.write(module, optimised)
            tosa_flatbuffer = optimised.getvalue()
        return compile_with_vela(tosa_flatbuffer, compile_spec)

    with mock.patch.object(backend, _HOOK, staticmethod(optimise_and_compile)):
        yield reports


def _backend() -> Any:
    try:
        backend = importlib.import_module(_BACKEND).EthosUBackend
    except (ImportError, AttributeError) as error:
        raise TosaError(f"cannot import ExecuTorch's Ethos-U back end: {error}") from error
    hook = getattr(backend, _HOOK, None)
    if hook is None or list(inspect.signature(hook).parameters) != ["tosa_flatbuffer", "compile_spec"]:
        raise TosaError(
            f"this version of ExecuTorch has no EthosUBackend.{_HOOK}(tosa_flatbuffer, compile_spec), "
            "through which its partitions are optimised; version 1.6 has it"
        )
    return backend
