"""Read the sample .tosa files of every schema: each gives its expected outputs, or is refused by name."""

from __future__ import annotations

import argparse
import io
import json
import sys
import warnings
from pathlib import Path

import numpy as np
from conformance import SHARED, difference

import tosa_ir
from tosa_ir import flatbuffer
from tosa_ir.bindings import Module
from tosa_ir.types import Array

READ = ("0.20", "0.70", "0.80", "0.90", "1.0", "1.1", "1.1draft")
# Its expected output is TFLite's, which today's reference model also misses by 1.
ONE_OFF = "wild_v0.20/conv2d_qi8_tflite"


def saved_arrays(case: Path) -> tuple[list[Array], list[Array]]:
    """A case's inputs and outputs. Unsigned ones are the same bits in a signless tensor."""
    with np.load(case.with_suffix(".npz")) as saved:
        inputs, outputs = (
            [saved[f"{stem}{number}"] for number in range(sum(key.startswith(stem) for key in saved))]
            for stem in ("input", "output")
        )

    def signless(array: Array) -> Array:
        return array.view(f"i{array.itemsize}") if array.dtype.kind == "u" else array

    return list(map(signless, inputs)), list(map(signless, outputs))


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
    inputs, outputs = saved_arrays(case)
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


def report(faults: dict[str, str | None]) -> int:
    failed = {name: fault for name, fault in faults.items() if fault}
    for name, fault in failed.items():
        print(f"{name}: {fault}")
    print(f"{len(faults) - len(failed)} passed, {len(failed)} failed")
    return 1 if failed or not faults else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", nargs="?", type=Path, default=SHARED)
    shared = parser.parse_args().shared
    samples = shared / "flatbuffer" / "files"
    index = json.loads((samples / "index.json").read_text())
    cases = dict.fromkeys(sorted((shared / "conformance").glob("*.tosa")), "1.0")
    for case in sorted(samples.rglob("*.tosa")):
        cases[case] = index[case.relative_to(samples).as_posix()]["schema"]
    warnings.simplefilter("error")
    return report({str(case.relative_to(shared)): fault_in(case, schema) for case, schema in cases.items()})


if __name__ == "__main__":
    sys.exit(main())
