"""The flags of `tosa-opt`. Those that `mlir-opt` has mean the same here."""

from __future__ import annotations

from dataclasses import dataclass

from tosa_ir.bindings import DEFAULT_BINDINGS
from tosa_ir.errors import TosaError
from tosa_ir.writing import Format, format_of
from tosa_opt.arguments import flag, listed, one_of, read_words, switch, table_of, whole_number
from tosa_passes.driver.options import BOOLEANS

SPLIT_MARKER = "// -----"
INTRODUCTION = """\
Example:
  tosa-opt model.mlir --tosa-optimize --check-numerics --report -o better.mlir

Usage: tosa-opt [FILE] [PASSES] [FLAGS] [-o FILE]

FILE is MLIR text, MLIR bytecode, a .tosa or a .tflite file; standard input if absent.
A flag takes one dash or two. @FILE stands for the arguments in that file."""
_PASSES = """\
Passes, run in the order given:
  --tosa-legalize               make the model legal TOSA 1.0
  --tosa-optimize               simplify, fold constants, and leave the least data movement
  --NAME[="a=1 b=2"]            any pass, ours or MLIR's, with its options
  --upstream-NAME               MLIR's pass, where we have one of the same name"""


def _strictness(text: str) -> bool | str:
    if text != "strict" and text.lower() not in BOOLEANS:
        raise ValueError("true, false or strict")
    return BOOLEANS.get(text.lower(), text)


def _rule_names(text: str) -> tuple[str, ...]:
    return listed(text.replace("_", "-"))


@dataclass(frozen=True)
class OptFlags:
    input: str = "-"
    passes: tuple[tuple[str, str], ...] = ()  # each pass flag or pipeline, as its name and its text

    pass_pipeline: tuple[str, ...] = flag(
        (),
        "such as 'builtin.module(func.func(tosa-to-tensor),cse)'",
        "TEXT",
        names=("pass-pipeline", "p"),
        section=_PASSES,
    )
    list_passes: bool = switch("list the passes, with their options and rules")
    load_pass_plugin: tuple[str, ...] = flag(
        (), "add the passes or rules that a Python file defines", "FILE.py"
    )

    check_numerics: bool | str = flag(
        False,
        "fail if a function's values change; if strict, also if it cannot be checked",
        "strict",
        _strictness,
        "true",
        section="Checks and reports:",
    )
    inputs: tuple[str, ...] = flag((), "its inputs (.npz, or .npy once for each); otherwise random", "FILE")
    seed: int = flag(0, "the seed of those random inputs", "N", whole_number())
    layout_report: str | None = flag(
        None,
        "what was gained and what is left: text, .html, .json or .dot",
        "FILE",
        implied="",
        names=("report", "layout-report"),
    )
    explain_rules: tuple[str, ...] = flag(
        (), "say why these rules, or all, left each op alone", "NAME,...", _rule_names, ""
    )
    verify_each: bool = switch("verify the IR after each pass, or only at the end", default=True)
    verify_diagnostics: str | None = flag(
        None,
        "match diagnostics against the input's expected-error comments",
        "only-expected",
        one_of("all", "only-expected"),
        "all",
    )
    verify_roundtrip: bool = switch("check that the input survives being printed and parsed again")

    split_input_file: str = flag(
        "",
        f"treat each part between '{SPLIT_MARKER}' lines on its own",
        "MARKER",
        implied=SPLIT_MARKER,
        section="Input:",
    )
    allow_unregistered_dialect: bool = switch("accept ops of dialects that MLIR does not know")
    bindings: str = flag(DEFAULT_BINDINGS, "use another package's MLIR, such as iree.compiler", "PACKAGE")

    output: str = flag(
        "-",
        "where to write; .tosa, .tflite and .mlirbc choose formats",
        "FILE",
        names=("o",),
        section="Output:",
    )
    emit_tosa: bool = switch("write a .tosa flatbuffer")
    emit_bytecode: bool = switch("write MLIR bytecode")
    emit_bytecode_version: int | None = flag(
        None, "write this version of the bytecode format", "N", whole_number()
    )
    output_split_marker: str = flag(SPLIT_MARKER, "the line between the parts of a split file", "MARKER")
    mlir_print_op_generic: bool = switch("print each op in the generic form")
    mlir_print_debuginfo: bool = switch("print locations")
    mlir_pretty_debuginfo: bool = switch("print them in a shorter form, which cannot be parsed")
    mlir_print_local_scope: bool = switch("print no aliases")
    mlir_print_skip_regions: bool = switch("leave out the regions of ops")
    mlir_print_assume_verified: bool = switch("print the dumps below without verifying them first")
    mlir_use_nameloc_as_prefix: bool = switch("name values after their locations")
    mlir_elide_elementsattrs_if_larger: int | None = flag(
        None, "leave out constants of more than N elements", "N", whole_number()
    )
    mlir_elide_resource_strings_if_larger: int | None = flag(
        None, "leave out resources of more than N characters", "N", whole_number()
    )

    mlir_print_ir_before: tuple[str, ...] = flag(
        (), "dump the IR before these passes or stages", "NAME,...", listed, section="Debugging:"
    )
    mlir_print_ir_after: tuple[str, ...] = flag((), "dump the IR after them", "NAME,...", listed)
    mlir_print_ir_before_all: bool = switch("dump the IR before every pass and stage")
    mlir_print_ir_after_all: bool = switch("dump the IR after every one")
    mlir_print_ir_after_change: bool = switch("dump the IR after one only if it has changed")
    mlir_print_ir_after_failure: bool = switch("dump the IR only after a pass that fails")
    mlir_print_ir_module_scope: bool = switch("dump the whole module, also for a pass on functions")
    mlir_timing: bool = switch("show the time of each pass, stage and rule")
    mlir_pass_statistics: bool = switch("show how often each rule fired")
    dump_pass_pipeline: bool = switch("show the pipeline before it runs")
    mlir_disable_threading: bool = switch("run MLIR's passes on one thread")
    version: bool = switch("show the version")
    help: bool = switch("show this text", names=("help", "h"))

    @property
    def output_format(self) -> Format:
        return "bytecode" if self.emit_bytecode else "tosa" if self.emit_tosa else format_of(self.output)


def parse_flags(argv: list[str]) -> OptFlags:
    (values, files, given), known = read_words(argv, OptFlags), table_of(OptFlags)
    if len(files) > 1:
        raise TosaError(f"expected one input file, but got '{files[0]}' and '{files[1]}'")
    passes = tuple((name, text) for name, text in given if name == "pass-pipeline" or name not in known)
    flags = OptFlags(files[0] if files else "-", passes, **values)
    if flags.emit_bytecode and flags.emit_tosa:
        raise TosaError("choose one of --emit-bytecode and --emit-tosa")
    if flags.emit_bytecode_version is not None and flags.output_format != "bytecode":
        raise TosaError("a bytecode version is given while not emitting bytecode")
    if flags.inputs and not flags.check_numerics:
        raise TosaError("--inputs is for --check-numerics")
    if flags.split_input_file and (flags.output_format != "text" or flags.layout_report):
        raise TosaError("--split-input-file makes several modules, so it writes only text and no report file")
    return flags
