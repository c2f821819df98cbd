"""Fuzz the .tosa reader with atheris: `python test/fuzz/fuzz_flatbuffer.py CORPUS [libFuzzer's flags]`.

CORPUS is a folder; seeds are added to it. A finding is a crash, a hang, or any exception but TosaError.
"""

import contextlib
import sys
import tempfile
import warnings
from pathlib import Path

import atheris

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "python"))

with atheris.instrument_imports(include=["tosa_ir"]):
    import flatbuffer_samples
    from tosa_ir import TosaError, flatbuffer
    from tosa_ir.bindings import new_context
    from tosa_ir.flatbuffer import linking, parsing, to_mlir, versions  # noqa: F401


def main():
    corpus = Path(sys.argv[1])
    corpus.mkdir(parents=True, exist_ok=True)
    warnings.simplefilter("error")
    context = new_context()
    context.enable_multithreading(False)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for number, seed in enumerate(flatbuffer_samples.seeds(folder)):
            (corpus / f"seed{number}.tosa").write_bytes(seed)

        def read(data):
            with contextlib.suppress(TosaError):
                flatbuffer.read(data, context, "fuzz.tosa", folder)

        atheris.Setup(sys.argv, read)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
