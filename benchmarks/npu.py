"""Vela's estimates for int8 networks on two NPUs, before and after --tosa-optimize with a target."""

import argparse
import json
import lzma
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean
from typing import Any, NamedTuple

from cycles_chart import chart
from measure import SHARED, TOSA_OPT, measure, table

NPUS = ["ethos-u85-256", "ethos-u55-128"]
CYCLES = [sys.executable, SHARED / "tools/cycles.py"]
HEADER = [
    *("Network", "Cycles", "NPU operations", "Bytes moved", "MACs"),
    *("Seconds", "in runs of Vela", "Running adds", "Right on the emulator", "Same bytes in Arm's model"),
]
# For Arm's environment. It fails unless both files give the same outputs for one random input.
COMPARE = """import sys, numpy as np, refrun
before, after = (open(path, "rb").read() for path in sys.argv[1:])
random, inputs = np.random.default_rng(0), []
for _, kind, shape in refrun.signature(before)[0]:
    bounds = np.iinfo(refrun.TYPES[kind][0])
    inputs.append(random.integers(bounds.min, bounds.max, shape, endpoint=True))
sys.exit(not refrun.same(refrun.run(before, inputs), refrun.run(after, inputs)))"""


class Result(NamedTuple):
    before: dict[str, int]
    after: dict[str, int]
    report: dict[str, Any]
    seconds: float
    vela_seconds: float
    unrun_seconds: float | None  # of a search that does not run its result
    is_same: bool | None

    @property
    def ratio(self) -> float:
        return self.after["cycles"] / self.before["cycles"]

    @property
    def is_right(self) -> bool:
        return not (self.report["run"]["wrong"] or self.report["run"]["unchecked"] or self.is_same is False)

    def work_left(self, *keys: str) -> float:
        before, after = (
            sum(self.report[side][key] for key in keys) for side in ("work_before", "work_after")
        )
        return after / before


Results = dict[str, dict[str, Result]]  # by NPU, and then by network


def result_for(model: Path, npu: str, arguments: argparse.Namespace) -> Result:
    mode = arguments.memory_mode or ("Dedicated_Sram_384KB" if "u65" in npu else "Shared_Sram")
    with tempfile.TemporaryDirectory() as folder:
        before, after, report = (Path(folder, name) for name in ("before.tosa", "after.tosa", "report.json"))
        before.write_bytes(
            lzma.decompress(model.read_bytes()) if model.suffix == ".xz" else model.read_bytes()
        )

        def search(option: str = "") -> float:
            options = f"--tosa-optimize=target={npu} memory-mode={mode} {option}"
            return measure([*TOSA_OPT, before, options, f"--report={report}", "-o", after], 1).seconds

        unrun = search("run-result=false") if arguments.time_running else None
        seconds, vela = search(), measure([*CYCLES, before, npu, mode], repeat=1).seconds
        is_same = None
        if arguments.arm_env:
            command = [arguments.arm_env.absolute() / "bin/python", "-B", "-c", COMPARE, before, after]
            is_same = not subprocess.run(command, cwd=SHARED / "tools").returncode
        old, new = (
            json.loads(subprocess.check_output([*CYCLES, each, npu, mode])) for each in (before, after)
        )
        found = json.loads(report.read_text())["target"]
        kept = {key: found[key] for key in ("run", "work_before", "work_after", "trials", "rewrites")}
        return Result(old, new, kept, seconds, vela, unrun, is_same)


def details(name: str, result: Result) -> list[object]:
    adds = f"{result.seconds / result.unrun_seconds - 1:+.0%}" if result.unrun_seconds else ""
    return [
        *(
            name,
            result.ratio,
            result.work_left("operations"),
            result.work_left("bytes_read", "bytes_written"),
        ),
        *(result.work_left("macs"), round(result.seconds), round(result.seconds / result.vela_seconds), adds),
        *("yes" if result.is_right else "NO", {True: "yes", False: "NO", None: ""}[result.is_same]),
    ]


def print_summary(results: Results) -> None:
    """The table of docs/npu.md."""
    header, names = ["Network"], sorted(next(iter(results.values())))
    rows: list[list[object]] = [[name] for name in (*names, "geometric mean")]
    for npu, own in results.items():
        header += [
            f"{npu.removeprefix('ethos-').upper()} before",
            "after",
            "ratio",
            "bytes moved",
            "SRAM (KiB)",
        ]
        moved = [own[name].work_left("bytes_read", "bytes_written") for name in names]
        for row, name, share in zip(rows, names, moved):
            before, after = own[name].before, own[name].after
            row += [before["cycles"], after["cycles"], own[name].ratio, share]
            row.append(f"{before['sram_kib']:,} → {after['sram_kib']:,}")
        rows[-1] += ["", "", geometric_mean(own[name].ratio for name in names), geometric_mean(moved), ""]
    table(header, rows)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    shared = sorted((SHARED / "npu").glob("*.tosa.xz"))
    parser.add_argument("models", type=Path, nargs="*", default=shared, help=".tosa or .tosa.xz files")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="of those, the networks with these names")
    parser.add_argument("--npu", nargs="+", default=NPUS, help=f"by default {' and '.join(NPUS)}")
    parser.add_argument("--memory-mode", help="by default Shared_Sram, or Dedicated_Sram_384KB on a U65")
    parser.add_argument("--time-running", action="store_true", help="also search without running the result")
    parser.add_argument("--arm-env", type=Path, help="an environment that has tosa-tools, to compare outputs")
    parser.add_argument(
        "--save", type=Path, help="a JSON file of results; those that it has are not measured"
    )
    parser.add_argument("--chart", type=Path, help="the SVG file to draw")
    arguments = parser.parse_args()
    models = {model.name.partition(".")[0]: model for model in arguments.models}
    if unknown := set(arguments.only or ()) - models.keys():
        parser.error(f"there is no network {min(unknown)}")
    saved = json.loads(arguments.save.read_text()) if arguments.save and arguments.save.exists() else {}
    results: Results = {npu: {} for npu in arguments.npu}

    def rows(npu: str) -> Iterator[list[object]]:
        for name in arguments.only or models:
            if (key := " ".join(filter(None, [name, npu, arguments.memory_mode]))) not in saved:
                saved[key] = result_for(models[name], npu, arguments)._asdict()
                if arguments.save:
                    arguments.save.write_text(json.dumps(saved, indent=1))
            results[npu][name] = Result(**saved[key])
            yield details(name, results[npu][name])

    for npu in results:
        print(f"{npu}, as shares of what the input takes:\n")
        table(HEADER, rows(npu))
    print_summary(results)
    if arguments.chart:
        cycles = {
            npu: {name: (result.before["cycles"], result.after["cycles"]) for name, result in own.items()}
            for npu, own in results.items()
        }
        arguments.chart.write_text(chart(cycles))
    return not all(result.is_right for own in results.values() for result in own.values())


if __name__ == "__main__":
    sys.exit(main())
