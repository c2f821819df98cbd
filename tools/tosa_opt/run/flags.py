"""The flags of `tosa-run`."""

from __future__ import annotations

from dataclasses import dataclass

from tosa_ir.bindings import DEFAULT_BINDINGS
from tosa_ir.errors import TosaError
from tosa_opt.arguments import flag, magnitude, one_of, read_words, switch, table_of, whole_number
from tosa_passes.driver.spelling import suggestion

INTRODUCTION = """\
Usage: tosa-run MODEL [--inputs FILE... | --random] [-o OUT.npz] [--expect FILE...] [FLAGS]

Run a TOSA model: MLIR text, MLIR bytecode, a .tosa or a .tflite file; - for standard input.
The arrays in an .npz file have the names that the model gives, or are input0, ... and output0, ..."""


def _size(text: str) -> int:
    from tosa_passes.transforms.optimize import bytes_in

    return bytes_in(text)


@dataclass(frozen=True)
class RunFlags:
    model: str = "-"

    inputs: tuple[str, ...] = flag(
        (), "an .npz file, or one .npy file for each argument", "FILE", greedy=True, section="Flags:"
    )
    random: bool = switch("make up valid inputs; -o then saves them too")
    seed: int | None = flag(None, "the seed for --random (default 0)", "N", whole_number())
    floats: bool = switch("take and give floats, by the scales that a quantised model records")
    function: str | None = flag(None, "the function to run (default: main, or the only one)", "NAME")
    output: str | None = flag(
        None, "save the results; an .npy file can hold just one", "OUT.npz", names=("o",)
    )
    expect: tuple[str, ...] = flag(
        (), "exit 1 unless the results are those in an .npz or in .npy files", "FILE", greedy=True
    )
    rtol: float | None = flag(None, "allow an error of R * |expected| + A", "R", magnitude)
    atol: float | None = flag(None, "(by default both follow the type and the data)", "A", magnitude)
    meanings: tuple[str, ...] = flag((), "Python files that say what custom ops compute", "FILE.py")
    engine: str = flag("numpy", "interpret (the default) or compile", "numpy|llvm", one_of("numpy", "llvm"))
    repeat: int = flag(0, "time N more runs", "N", whole_number(1))
    bindings: str = flag(DEFAULT_BINDINGS, "the MLIR bindings to read MODEL with", "PACKAGE")
    version: bool = switch("show the version")
    help: bool = switch("show this text", names=("help", "h"))

    target: str = flag(
        "",
        "compile it for an NPU such as ethos-u55-128, and run that in the emulator",
        "NAME",
        section="On a target, with the options of --tosa-optimize:",
    )
    system_config: str = flag("", "Vela's system; by default ExecuTorch's", "NAME")
    memory_mode: str = flag("", "Vela's memory mode; by default ExecuTorch's", "NAME")
    vela_config: str = flag("", "the .ini file that defines those two", "FILE")
    optimise: str = flag("", "what Vela aims at", "size|performance", one_of("size", "performance"))
    arena_cache_size: int = flag(0, "the SRAM that Vela is given, such as 512KiB", "SIZE", _size)
    vela_flags: str = flag("", "any other flags for Vela", "FLAGS")

    def vela_options(self) -> dict[str, object]:
        """Those that were given."""
        names = "system_config", "memory_mode", "vela_config", "optimise", "arena_cache_size", "vela_flags"
        return {name: getattr(self, name) for name in names if getattr(self, name)}


def parse_flags(argv: list[str]) -> RunFlags:
    (values, files, given), known = read_words(argv, RunFlags), table_of(RunFlags)
    for name, _ in given:
        if name not in known:
            raise TosaError(f"unknown flag '--{name}'{suggestion(name, known, '--')}")
    flags = RunFlags(files[0] if files else "", **values)
    if len(files) != 1 and not (flags.help or flags.version):
        raise TosaError(f"expected one model, but got {' and '.join(map(repr, files)) or 'none'}")
    if flags.inputs and flags.random:
        raise TosaError("give either --inputs or --random, not both")
    if flags.seed is not None and not flags.random:
        raise TosaError("--seed is for --random")
    if (flags.rtol is not None or flags.atol is not None) and not flags.expect:
        raise TosaError("--rtol and --atol are for --expect")
    if flags.meanings and flags.engine != "numpy":
        raise TosaError("--meanings is for the interpreter, and not for --engine=llvm")
    if flags.target and (flags.engine != "numpy" or flags.function or flags.repeat):
        raise TosaError("--target runs the whole model once, so it takes no --engine, --function or --repeat")
    if (options := list(flags.vela_options())) and not flags.target:
        raise TosaError(f"--{options[0].replace('_', '-')} is for --target")
    if flags.output == "-":
        raise TosaError("-o needs the name of a file; without it the results are summarised")
    return flags
