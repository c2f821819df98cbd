"""Read the sample .tosa files of every schema: each gives its expected outputs, or is refused by name."""

from __future__ import annotations

import io
import json
import sys
import warnings
from pathlib import Path

from common import SHARED, report, saved_arrays
from conformance import difference

import tosa_ir
from tosa_ir import flatbuffer
from tosa_ir.bindings import Module
from tosa_ir.types import Array

READ = ("0.20", "0.70", "0.80", "0.90", "1.0", "1.1", "1.1draft")
# Its expected output is TFLite's, which today's reference model also misses by 1.
ONE_OFF = "wild_v0.20/conv2d_qi8_tflite"


def signless_arrays(case: Path) -> tuple[list[Array], list[Array]]:
    """A case's inputs and outputs. Unsigned ones are the same bits in a signless tensor."""
    inputs, outputs = (
        [array.view(f"i{array.itemsize}") if array.dtype.kind == "u" else array for array in arrays]
        for arrays in saved_arrays(case)
    )
    return inputs, outputs


def serialised(module: Module) -> bytes:
    stream = io.BytesIO()
    flatbuffer.write(module, stream)
    return stream.getvalue()


def fault_in_readable(case: Path) -> str | None:
    module = tosa_ir.load(case)
    written = serialised(module)
    again = tosa_ir.load(written)
    if serialised(again) != written:
        return "a second round trip changes the file"
    if not case.with_suffix(".npz").exists():
        return None
    inputs, outputs = signless_arrays(case)
    allow_one = "INEXACT_ROUND" in str(module) or ONE_OFF in case.as_posix()
    for version in module, again:
        for got, want in zip(tosa_ir.evaluate(version, inputs), outputs, strict=True):
            if fault := difference(got, want, allow_one):
                return fault
    return None


def fault_in(case: Path, schema: str) -> str | None:
    try:
        if schema in READ:
            return fault_in_readable(case)
        tosa_ir.load(case)
    except tosa_ir.TosaError as error:
        finding, _, readable = error.message.partition(";")
        is_named = schema.removeprefix("1.0") in finding and "0.80" in readable
        return None if schema not in READ and is_named else str(error)
    return f"schema {schema} was not refused"


def main() -> int:
    samples = SHARED / "flatbuffer" / "files"
    index = json.loads((samples / "index.json").read_text())
    cases = dict.fromkeys(sorted((SHARED / "conformance").glob("*.tosa")), "1.0")
    for case in sorted(samples.rglob("*.tosa")):
        cases[case] = index[case.relative_to(samples).as_posix()]["schema"]
    warnings.simplefilter("error")
    return report({str(case.relative_to(SHARED)): fault_in(case, schema) for case, schema in cases.items()})


if __name__ == "__main__":
    sys.exit(main())
