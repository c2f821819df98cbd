"""A program that answers each pickled stream of weights on stdin with its 16-bit numbers, by Vela's codec."""

import array
import contextlib
import importlib
import os
import pickle
import signal
import sys


def serve() -> None:
    for number in signal.SIGINT, signal.SIGPIPE:
        signal.signal(number, signal.SIG_DFL)
    codec = importlib.import_module("ethosu.mlw_codec")
    with os.fdopen(os.dup(1), "wb") as answers, contextlib.suppress(EOFError):
        silence = os.open(os.devnull, os.O_WRONLY)  # The codec prints its complaints.
        os.dup2(silence, 1)
        os.dup2(silence, 2)
        while True:
            numbers = codec.decode(bytearray(pickle.load(sys.stdin.buffer)))
            pickle.dump(array.array("h", numbers).tobytes(), answers)
            answers.flush()


if __name__ == "__main__":
    serve()
