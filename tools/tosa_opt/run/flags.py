"""The command line of `tosa-run`."""

from __future__ import annotations

import argparse
import math
from collections.abc import Callable

from tosa_ir.bindings import DEFAULT_BINDINGS
from tosa_ir.errors import TosaError
from tosa_opt import __version__
from tosa_opt.arguments import Parser


def _at_least(least: int, kind: Callable[[str], float]) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not least <= kind(text) < math.inf:
            raise argparse.ArgumentTypeError(f"must be at least {least} and finite, not {text}")
        return kind(text)

    return number


def parse_flags(argv: list[str]) -> argparse.Namespace:
    parser = Parser(
        prog="tosa-run",
        usage="tosa-run MODEL [--inputs FILE... | --random] [-o OUT.npz] [--expect FILE...] [flags]",
        description="Run a TOSA model. In .npz files the arrays are input0, input1, ... and output0, ...",
    )
    add = parser.add_argument
    add("model", metavar="MODEL", help="MLIR text, MLIR bytecode or a .tosa file; - for standard input")
    files = {"nargs": "+", "action": "extend", "default": [], "metavar": "FILE"}
    add("--inputs", help="an .npz file, or one .npy file for each argument", **files)  # type: ignore[arg-type]
    add("--random", action="store_true", help="make up valid inputs; -o then saves them too")
    add("--seed", type=_at_least(0, int), metavar="N", help="the seed for --random (default 0)")
    add("--function", metavar="NAME", help="the function to run (default: main, or the only one)")
    add("-o", dest="output", metavar="OUT.npz", help="save the results; an .npy file can hold just one")
    add("--expect", help="exit 1 unless the results are those in an .npz or in .npy files", **files)  # type: ignore[arg-type]
    add("--rtol", type=_at_least(0, float), metavar="R", help="allow an error of R * |expected| + A")
    add(
        "--atol", type=_at_least(0, float), metavar="A", help="(by default both follow the type and the data)"
    )
    add("--engine", choices=["numpy", "llvm"], default="numpy", help="interpret (the default) or compile")
    add("--repeat", type=_at_least(1, int), metavar="N", help="time N more runs")
    add(
        "--bindings", default=DEFAULT_BINDINGS, metavar="PACKAGE", help="the MLIR bindings to read MODEL with"
    )
    add("--version", action="version", version=f"tosa-run {__version__}")
    flags = parser.parse_args(argv)
    if flags.inputs and flags.random:
        raise TosaError("give either --inputs or --random, not both")
    if flags.seed is not None and not flags.random:
        raise TosaError("--seed is for --random")
    if (flags.rtol is not None or flags.atol is not None) and not flags.expect:
        raise TosaError("--rtol and --atol are for --expect")
    if flags.output == "-":
        raise TosaError("-o needs the name of a file; without it the results are summarised")
    return flags
