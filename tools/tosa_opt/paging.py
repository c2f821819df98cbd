"""Keeps a large bytecode file from staying resident beside the weights that replace its own.

MLIR maps the file and leaves its resources there, so each page that a pass has read counts until the end.
"""

from __future__ import annotations

import contextlib
import os
import sys
import threading
from collections.abc import Iterator
from pathlib import Path

_LARGE_BYTES = 2**28
_PERIOD_SECONDS = 0.05
_MADV_PAGEOUT = 21  # Unlike MADV_DONTNEED, it can lose no data, whatever the range holds.


@contextlib.contextmanager
def paging_out(path: str) -> Iterator[None]:
    """In this block, Linux is told now and then that it may take back the pages of a mapped file."""
    if sys.platform != "linux" or not os.path.isfile(path) or os.path.getsize(path) < _LARGE_BYTES:
        yield
        return
    import ctypes

    name, madvise, done = os.fsencode(os.path.realpath(path)), ctypes.CDLL(None).madvise, threading.Event()
    maps = [line.split(maxsplit=5) for line in Path("/proc/self/maps").read_bytes().splitlines()]
    ranges = [[int(end, 16) for end in fields[0].split(b"-")] for fields in maps if fields[-1] == name]

    def page_out() -> None:
        while not done.wait(_PERIOD_SECONDS):
            for start, end in ranges:
                madvise(ctypes.c_void_p(start), ctypes.c_size_t(end - start), _MADV_PAGEOUT)

    threading.Thread(target=page_out, daemon=True).start()
    try:
        yield
    finally:
        done.set()
