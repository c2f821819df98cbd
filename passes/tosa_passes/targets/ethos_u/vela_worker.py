"""A program that imports Vela once, and compiles each model that it is sent in a process of its own.

It reads a pickled (flatbuffer, flags, seconds allowed) from stdin, and answers with a pickled dict.
It imports nothing of ours, so that MLIR stays out of it. When it is stopped, or its stdin is closed, it ends
the compilation and removes the files.
"""

from __future__ import annotations

import codecs
import csv
import importlib
import os
import pickle
import select
import signal
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

# Without a size of its own, the cache has that of the address space.
_NO_LIMIT = 2**32


def serve() -> None:
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # An ignored one is inherited, and would hide the status.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    vela = importlib.import_module("ethosu.vela.vela")
    while True:
        try:
            flatbuffer, flags, seconds = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        with tempfile.TemporaryDirectory() as folder:
            suffix = "tflite" if flatbuffer[4:8] == b"TFL3" else "tosa"
            Path(folder, f"model.{suffix}").write_bytes(flatbuffer)
            answer = _in_child(vela, Path(folder), flags, seconds)
        pickle.dump(answer, sys.stdout.buffer)
        sys.stdout.buffer.flush()


def _in_child(vela: Any, folder: Path, flags: list[str], seconds: int) -> Any:
    ended, running = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(seconds)
            with open(folder / "log", "wb") as log:
                os.dup2(log.fileno(), 1)
                os.dup2(log.fileno(), 2)
            (folder / "answer").write_bytes(pickle.dumps(_answer(vela, folder, flags)))
        finally:
            os._exit(0)
    try:
        os.close(running)
        if ended not in select.select([ended, sys.stdin], [], [])[0]:
            raise SystemExit  # Nobody is waiting for the answer any more.
    finally:
        os.close(ended)
        os.kill(child, signal.SIGKILL)  # One that is already ending keeps its own status.
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if code == -signal.SIGALRM:
        return {"refusal": f"it did not finish in {seconds} s"}
    if code or not (folder / "answer").exists():
        return {"refusal": f"it crashed ({signal.Signals(-code).name if code < 0 else f'exit code {code}'})"}
    return pickle.loads((folder / "answer").read_bytes())


def _answer(vela: Any, folder: Path, flags: list[str]) -> dict[str, Any]:
    # Vela's file of these tables does not escape tensors' names, so they are taken before it is written.
    tables: dict[str, Any] = {}
    vela.stats_writer.write_regor_db = lambda database, _: tables.update(database.tables)
    (model,) = folder.glob("model.*")
    form = "tflite" if model.suffix == ".tflite" else "raw"
    outputs = ["--output-dir", str(folder), "--output-format", form, "--enable-debug-db"]
    try:
        vela.main([*(_readable(flag, folder) for flag in flags), *outputs, str(model)])
        (summary,) = folder.glob("model_summary*.csv")
    except SystemExit:  # how its parser of flags complains
        sys.stderr.flush()
        return {"bad flags": (folder / "log").read_text(errors="replace").strip().rpartition("error: ")[2]}
    except vela.VelaError as error:
        return {"bad flags": str(error.data).removeprefix("Error: ")}
    except Exception as error:
        return {"refusal": str(error) or type(error).__name__}
    (totals,) = csv.DictReader(summary.read_text().splitlines())
    arrays, file = {}, (folder / "model_vela.tflite").read_bytes() if form == "tflite" else b""
    if not file:
        with np.load(folder / "model_vela.npz") as compiled:
            arrays = {name: compiled[name] for name in compiled if not name.endswith("_quantization")}
    sys.stdout.flush()
    is_cache = totals["feature_map_storage_area"] != "SRAM"
    cache = round(float(totals["arena_cache_size"]) * 1024) if is_cache else 0
    return {
        "totals": {
            "cost": int(float(totals["cycles_total"])),
            "sram": round(float(totals["sram_memory_used"]) * 1024),
            "size": len(file) or arrays["cmd_data"].nbytes + arrays["weight_data"].nbytes,
            "dram": int(arrays.get("scratch_size", 0)) if is_cache else 0,
            "cache": cache if cache < _NO_LIMIT else 0,
            # Vela's figures call that part of the SRAM flash.
            "size_in_sram": b"const_mem_area from Sram to OnChipFlash" in (folder / "log").read_bytes(),
        },
        "arrays": arrays,
        "file": file,
        "alive": _alive_at_peak(_rows(tables, "tensors")),
        "operators": _by_operator(tables),
    }


def _readable(flag: str, folder: Path) -> str:
    """Vela stops at a byte-order mark, so it gets a copy of the user's configuration without one."""
    name, _, path = flag.partition("=")
    if name != "--config" or not os.path.isabs(path) or not os.path.isfile(path):
        return flag
    copy = folder / Path(path).name
    copy.write_bytes(Path(path).read_bytes().removeprefix(codecs.BOM_UTF8))
    return f"{name}={copy}"


def _rows(tables: dict[str, Any], name: str) -> list[dict[str, str]]:
    return [dict(zip(tables[name].header, row)) for row in tables[name].data] if name in tables else []


def _alive_at_peak(tensors: list[dict[str, str]]) -> dict[str, int]:
    """By their names in the file. Of those that share one place, the first counts."""
    places: dict[tuple[int, int, str], tuple[str, int]] = {}
    for row in tensors:
        if row["memory"].lower() == "sram" and "ReadOnly" not in row["usage"]:
            place = int(row["start_time"]), int(row["end_time"]), row["start_address"]
            places.setdefault(place, (row["name"], int(row["size"], 16)))
    used = np.zeros(max((end for _, end, _ in places), default=0) + 1, np.int64)
    for (start, end, _), (_, size) in places.items():
        used[start : end + 1] += size
    peak = used.argmax()
    return dict(tensor for (start, end, _), tensor in places.items() if start <= peak <= end)


def _by_operator(tables: dict[str, Any]) -> list[tuple[int, int, int]]:
    """For each op that the NPU runs: its operator's number in the file, its cycles, and the SRAM in use."""
    numbers = {row["id"]: int(row["ext_key"]) for row in _rows(tables, "source")}
    return [
        (numbers.get(row["source_id"], -1), int(row["op_cycles"]), int(row["staging_usage"]))
        for row in _rows(tables, "perf")
    ]


if __name__ == "__main__":
    serve()
