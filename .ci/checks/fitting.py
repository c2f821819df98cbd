"""fit-sram meets its limit as Vela measures it, with the same bits on the emulator, or writes nothing."""

import json
import lzma
import sys
import tempfile
from pathlib import Path

from common import SHARED, TOSA_OPT, report, run

NPU = "ethos-u55-128"


def fit(source: Path, output: Path, options: str):
    flags = f"--tosa-optimize=target={NPU} {options}", f"--report={output.with_suffix('.json')}"
    return run(*TOSA_OPT, source, *flags, "-o", output)


def u_net(folder: Path) -> str | None:
    source, output = folder / "unet.tosa", folder / "fitted.tosa"
    source.write_bytes(lzma.decompress((SHARED / "npu/unet.tosa.xz").read_bytes()))
    if (done := fit(source, output, "optimise=size fit-sram=560KiB")).returncode:
        return done.stderr
    search = json.loads(output.with_suffix(".json").read_text())["target"]
    if search["run"]["wrong"] or search["run"]["unchecked"] or search["trials"] > 60:
        return f"{search['run']} after {search['trials']} trials"
    found = json.loads(run(sys.executable, SHARED / "tools/cycles.py", output, NPU, "--optimise=Size").stdout)
    return None if found["sram_kib"] <= 560 and found["cycles"] <= 7_200_000 else str(found)


def limit_not_met(folder: Path) -> str | None:
    output = folder / "unmet.tosa"
    done = fit(SHARED / "fitting/sram-limit-not-met.mlir", output, "fit-sram=2KiB")
    says_why = all(words in done.stderr for words in ("the least that was reached", "8.0 KiB, 'input0'"))
    is_right = done.returncode == 1 and says_why and not output.exists()
    return None if is_right else f"exit {done.returncode}: {done.stderr}"


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        return report({check.__name__: check(Path(folder)) for check in (u_net, limit_not_met)})


if __name__ == "__main__":
    sys.exit(main())
