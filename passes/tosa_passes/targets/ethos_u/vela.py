"""Arm's Ethos-U NPUs as targets. The price is the estimate of Vela, Arm's compiler for them."""

from __future__ import annotations

import functools
import hashlib
import importlib.util
import io
import itertools
import math
import os
import shlex
import sys
import time
import weakref
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from typing import Any

from tosa_ir import Builder, flatbuffer, ops
from tosa_ir.bindings import Module, Operation
from tosa_ir.errors import TosaError
from tosa_ir.graph import Graph, Node, Value, walk
from tosa_ir.types import Array
from tosa_passes.targets.blame import main_of
from tosa_passes.targets.ethos_u import support
from tosa_passes.targets.ethos_u.emulator import CommandError, Emulator, Program, work_of
from tosa_passes.targets.ethos_u.workers import Workers
from tosa_passes.targets.target import Miscompiled, Price, Target, TargetError

_SIZES = {"u55": (32, 64, 128, 256), "u65": (256, 512), "u85": (128, 256, 512, 1024, 2048)}
ACCELERATORS = [f"ethos-{family}-{macs}" for family, sizes in _SIZES.items() for macs in sizes]

# The system and the memory mode that ExecuTorch gives each family.
_DEFAULTS = {
    "u55": ("Ethos_U55_High_End_Embedded", "Shared_Sram"),
    "u65": ("Ethos_U65_High_End", "Dedicated_Sram_384KB"),
    "u85": ("Ethos_U85_SYS_DRAM_Mid", "Sram_Only"),
}
_OWN_CONFIG = "Arm/vela.ini"
_MAX_REASON_LINES = 4


def flags_for(
    accelerator: str,
    system_config: str = "",
    memory_mode: str = "",
    vela_config: str = "",
    optimise: str | None = None,
    arena_cache_size: int = 0,
    vela_flags: str = "",
) -> list[str]:
    default_system, default_mode = _DEFAULTS[accelerator.split("-")[1]]
    # Vela looks for a relative path of two parts among its own files.
    found = os.path.abspath(vela_config) if os.path.exists(vela_config) else vela_config or _OWN_CONFIG
    if optimise not in (None, "size", "performance"):
        raise TosaError(f"option 'optimise' takes size or performance, not '{optimise}'")
    own = {
        "--accelerator-config": accelerator,
        "--config": found,
        "--system-config": system_config or default_system,
        "--memory-mode": memory_mode or default_mode,
        "--optimise": optimise and optimise.title(),
        "--arena-cache-size": arena_cache_size,
    }
    try:
        others = shlex.split(vela_flags)
    except ValueError as error:
        raise TosaError(f"in vela-flags: {str(error).lower()}") from None
    if twice := [name for name in (flag.partition("=")[0] for flag in others) if own.get(name)]:
        raise TosaError(f"vela-flags cannot have {twice[0]}, which another option sets")
    return [*(f"{name}={value}" for name, value in own.items() if value), *others]


@dataclass(frozen=True)
class Compiled(Price):
    """A price, with the arrays of Vela's raw output."""

    arrays: Mapping[str, Array] = field(default_factory=dict, repr=False, compare=False)

    @functools.cached_property
    def work(self) -> Mapping[str, int]:
        return work_of(self.arrays["cmd_data"].tobytes())._asdict()


class Vela(Target):
    """Vela with these flags, in child processes: its crash or hang only refuses one module."""

    unit = "cycles (Vela's estimate)"
    lacks_is_a_guess = True

    # A run has hung if it takes this long, or this many times as long as the slowest one that ended well.
    # Vela's allocator alone can make a run 35 times slower, and ending that would make results vary.
    first_seconds, least_seconds, patience = 3600, 120, 150

    def __init__(self, name: str, flags: Sequence[str]) -> None:
        if importlib.util.find_spec("ethosu") is None:
            raise TosaError(
                f"the target {name} needs Vela: install this project with its extra [vela], "
                "or run 'pip install ethos-u-vela'"
            )
        self.name, self.flags, self._family = name, list(flags), name.split("-")[1]
        self.compile_command = shlex.join(["vela", *flags])
        self._workers = Workers()
        self._slowest = 0.0
        # By the file's digest, so that a module whose price is still held is not compiled again to be run.
        self._compiled = weakref.WeakValueDictionary[bytes, Compiled]()

    def price(self, module: Module) -> Compiled:
        (found,) = self.price_all([module])
        if isinstance(found, TosaError):
            raise found
        return found

    def lacks(self, op: Node) -> str | None:
        if not (reason := support.lacks(op, self._family)):
            return None
        tensors = [value for value in op.inputs + op.outputs if value.maybe_type]
        if any(value.is_float for value in tensors):
            return f"{reason}; export the model with integer inputs and outputs, or use --tosa-partition"
        if any(value.type.static_shape is None for value in tensors):
            return f"{reason}; give the inputs' sizes first, with --tosa-infer-shapes=input-shapes=..."
        return reason

    def declines(self, rule: str, op: Node) -> str | None:
        if self._family == "u85" and rule in ("halve-channels", "third-channels"):
            while isinstance(op, ops.Rescale | ops.Clamp | ops.Table) and op.inputs[0].producer:
                op = op.inputs[0].producer
            if isinstance(op, ops.Conv2d) and op.weight.sizes[1:3] == (3, 3):
                return "the U85 runs a 3x3 layer at its peak rate, so the gain is only in Vela's estimate"
        return None

    def compile_tflite(self, model: bytes) -> tuple[bytes, Price]:
        """A TFLite file in which the ops that the NPU takes have become its commands, and its price."""
        if isinstance(answer := self._compile(model), TosaError):
            self._require_working_flags()
            raise answer
        return answer["file"], Price(**answer["totals"])

    def compile(self, module: Module) -> Program:
        """The commands, the constants, and where the inputs and outputs lie."""
        file = io.BytesIO()
        flatbuffer.write(module, file)
        known = self._compiled.get(hashlib.sha256(file.getvalue()).digest())
        return Program.from_raw((known or self.price(module)).arrays)

    def run(self, module: Module, calls: Sequence[Sequence[Array]]) -> list[list[Array]]:
        program, main = self.compile(module), main_of(Graph(module.operation))
        assert main is not None
        arguments, results = main.blocks[0].arguments, main.blocks[0].nodes()[-1].inputs
        needed = _needed_in(main)  # Vela drops the other arguments.
        is_taken = [value in needed or len(program.inputs) == len(arguments) for value in arguments]
        if [math.prod(each.shape) for each in program.outputs] != [math.prod(each.sizes) for each in results]:
            raise Miscompiled("the compiled model has other outputs than the model", main.location)
        try:
            emulator = Emulator(program)
            found = [emulator.run(list(itertools.compress(inputs, is_taken))) for inputs in calls]
        except CommandError as error:
            raise Miscompiled(error.message, main.location) from None
        return [list(map(_as_result, arrays, results)) for arrays in found]

    def work_in(self, price: Price) -> Mapping[str, int]:
        assert isinstance(price, Compiled)
        return price.work

    def thrifty_variants(self, sram: int | None) -> Mapping[str, Target]:
        if "--optimise=Size" in self.flags:
            return {}
        # Of a flag that is given twice, Vela takes the last.
        added = {"optimise=size": "--optimise=Size"}
        added |= {f"arena-cache-size={sram}": f"--arena-cache-size={sram}"} if sram else {}
        return {option: Vela(self.name, [*self.flags, flag]) for option, flag in added.items()}

    def price_all(self, modules: Iterable[Module]) -> Iterator[Compiled | TosaError]:
        # Only this thread touches MLIR. It writes the next file while the cores compile the last ones.
        cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
        pending: deque[tuple[Future[Any], Sequence[Operation | None]]] = deque()
        with ThreadPoolExecutor(cores) as threads:
            try:
                for module in modules:
                    file = io.BytesIO()
                    try:
                        sources = flatbuffer.write(module, file)
                        pending.append((threads.submit(self._compile, file.getvalue()), sources))
                    except TosaError as refusal:
                        pending.append((Future(), []))
                        pending[-1][0].set_result(refusal)
                    if len(pending) > cores:
                        yield self._first_of(pending)
                while pending:
                    yield self._first_of(pending)
            finally:
                # After Ctrl-C or an error. A thread may be about to start a worker, hence the loop.
                while busy := [future for future, _ in pending if not (future.cancel() or future.done())]:
                    self._workers.stop()
                    wait(busy, timeout=1)
                if pending:
                    self._workers.close()

    def close(self) -> None:
        self._workers.close()

    def _first_of(
        self, pending: deque[tuple[Future[Any], Sequence[Operation | None]]]
    ) -> Compiled | TosaError:
        future, sources = pending[0]
        answer = future.result()
        pending.popleft()
        if isinstance(answer, TosaError):
            self._require_working_flags()
            return answer
        cycles, peaks = Counter[Operation](), Counter[Operation]()
        for number, own, sram in answer["operators"]:
            if 0 <= number < len(sources) and (source := sources[number]) is not None:
                cycles[source] += own
                peaks[source] = max(peaks[source], sram)
        price = Compiled(
            **answer["totals"], ops=cycles, peaks=peaks, alive=answer["alive"], arrays=answer["arrays"]
        )
        self._compiled.setdefault(answer["digest"], price)
        return price

    def _compile(self, model: bytes) -> dict[str, Any] | TosaError:
        started = time.monotonic()
        allowed = max(self.least_seconds, self.patience * self._slowest)
        answer = self._workers.ask(
            (model, self.flags, math.ceil(allowed if self._slowest else self.first_seconds))
        )
        if "bad flags" in answer:
            raise TargetError(f"Vela refuses its options: {answer['bad flags']}")
        if "refusal" in answer:
            lines = dict.fromkeys(line.strip(" -") for line in answer["refusal"].splitlines())
            return TosaError("Vela: " + " ".join(list(lines)[:_MAX_REASON_LINES]))
        self._slowest = max(self._slowest, time.monotonic() - started)
        return {**answer, "digest": hashlib.sha256(model).digest()}

    def _require_working_flags(self) -> None:
        """If Vela refuses the simplest model too, the fault is not in the user's."""
        if self._slowest:
            return
        b, file = Builder(), io.BytesIO()
        flatbuffer.write(b.finish(b.clamp(b.input((1, 1, 1, 16), "i8"), 0, 1)), file)
        if isinstance(refusal := self._compile(file.getvalue()), TosaError):
            config = next((flag.partition("=")[2] for flag in self.flags if flag.startswith("--config=")), "")
            raise TargetError(
                f"Vela compiles no model with this configuration ({refusal.message}). Check its system and "
                "memory mode, and begin comments with ';', since Vela stops reading at a '#'",
                config or None,
            )


def _needed_in(function: Node) -> set[Value]:
    needed: set[Value] = set()
    for node in reversed(walk(function)):
        if not node.outputs or not needed.isdisjoint(node.outputs):
            needed.update(node.inputs)
    return needed


def _as_result(array: Array, like: Value) -> Array:
    """The NPU knows only signed numbers, and shapes of its own. It writes true as any number but 0."""
    return array.astype(like.element.dtype).reshape(like.sizes)
