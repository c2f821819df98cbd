"""The processes that run `vela_worker`."""

from __future__ import annotations

import contextlib
import os
import pickle
import queue
import subprocess
import sys
from pathlib import Path
from typing import Any

from tosa_passes.targets.target import TargetError


class Workers:
    """As many as there are threads that ask at once."""

    def __init__(self) -> None:
        self._idle: queue.SimpleQueue[subprocess.Popen[bytes]] = queue.SimpleQueue()
        self._all: list[subprocess.Popen[bytes]] = []

    def ask(self, request: object) -> Any:
        try:
            worker = self._idle.get_nowait()
        except queue.Empty:
            worker = subprocess.Popen(
                [sys.executable, "-P", Path(__file__).with_name("vela_worker.py")],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},  # A process with threads must not fork.
            )
            self._all.append(worker)
        assert worker.stdin and worker.stdout
        with contextlib.suppress(BrokenPipeError, EOFError):
            pickle.dump(request, worker.stdin)
            worker.stdin.flush()
            answer = pickle.load(worker.stdout)
            self._idle.put(worker)
            return answer
        last_words = worker.communicate()[1].decode(errors="replace").strip().rpartition("\n")[2]
        raise TargetError(f"cannot run Vela: {last_words or 'its process was ended'}")

    def stop(self) -> None:
        """Those who wait for an answer get an error."""
        for worker in self._all:
            worker.terminate()

    def close(self) -> None:
        self._idle = queue.SimpleQueue()
        while self._all:
            if (worker := self._all.pop()).returncode is None:
                worker.communicate()
