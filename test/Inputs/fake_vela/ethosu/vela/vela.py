"""Stands in for Vela in the tests of its child processes. The memory mode says how it behaves."""

import configparser
import os
import signal
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np

stats_writer = SimpleNamespace()


class VelaError(Exception):
    data = "Error: no such memory mode"


def main(arguments):
    folder = Path(arguments[arguments.index("--output-dir") + 1])
    mode = next(word for word in arguments if word.startswith("--memory-mode=")).partition("=")[2]
    configparser.ConfigParser().read(word[9:] for word in arguments if word.startswith("--config="))
    model = (folder / "model.tosa").read_bytes()
    is_rewritten, is_the_tests_model = len(model) > 1000, np.int32([3, 16]).tobytes() in model
    if mode == "Unknown":
        raise VelaError
    if mode == "Unreadable" or (mode == "Refuses" and is_the_tests_model):
        raise RuntimeError("it is not supported")
    if is_rewritten and mode == "Crashes":
        os.kill(os.getpid(), signal.SIGKILL)
    if is_rewritten and mode == "Hangs":
        (folder / "hanging").touch()
        time.sleep(600)
    cycles = 10 if is_rewritten else 100
    (folder / "model_summary_x.csv").write_text(
        f"cycles_total,sram_memory_used,feature_map_storage_area\n{cycles},1.5,SRAM\n"
    )
    np.savez(folder / "model_vela.npz", cmd_data=np.zeros(4, "u1"), weight_data=np.zeros(6, "u1"))
