"""Where tosa-opt's results go, and in which format."""

from __future__ import annotations

import argparse
import contextlib
import os
import sys
from collections.abc import Iterator
from typing import IO, Any

from tosa_ir.bindings import Module
from tosa_ir.writing import Format, format_of, replacing, write
from tosa_opt.supervisor import Status, redirected


def output_format(flags: argparse.Namespace) -> Format:
    return "bytecode" if flags.emit_bytecode else "tosa" if flags.emit_tosa else format_of(flags.output)


def print_flags(flags: argparse.Namespace) -> dict[str, Any]:
    return {
        "large_elements_limit": flags.mlir_elide_elementsattrs_if_larger,
        "large_resource_limit": flags.mlir_elide_resource_strings_if_larger,
        "enable_debug_info": flags.mlir_print_debuginfo,
        "print_generic_op_form": flags.mlir_print_op_generic,
        "use_local_scope": flags.mlir_print_local_scope,
    }


@contextlib.contextmanager
def opened(path: str, status: Status) -> Iterator[IO[bytes]]:
    """Standard output for "-"; else a file that replaces `path` only if the block succeeds."""
    if path in ("-", "/dev/stdout"):
        yield sys.stdout.buffer
    else:
        status.writes(path)
        with replacing(path) as file:
            yield file


def write_module(module: Module, file: IO[bytes], flags: argparse.Namespace, status: Status) -> None:
    """Write a module that has been verified."""
    if os.isatty(file.fileno()):
        status.stage("")
    if output_format(flags) != "text":
        write(module, file, output_format(flags))
        return
    file.flush()
    # Given "-", LLVM writes to descriptor 1 itself: several times faster than through a Python stream.
    with redirected(1, file.fileno()), status.catching_llvm_errors():
        module.operation.print(file="-", assume_verified=True, **print_flags(flags))
    file.write(b"\n")
