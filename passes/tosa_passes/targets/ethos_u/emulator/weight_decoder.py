"""A program that answers each pickled stream of weights on stdin with its 16-bit numbers.

Its argument is the file of Vela's codec. It calls the C functions that this exports, since the Python module
around them loads NumPy and makes an object of each weight, which together take longer than the decoding.
"""

import contextlib
import ctypes
import os
import pickle
import signal
import sys


def serve(codec: ctypes.CDLL) -> None:
    for number in signal.SIGINT, signal.SIGPIPE:
        signal.signal(number, signal.SIG_DFL)
    with os.fdopen(os.dup(1), "wb") as answers, contextlib.suppress(EOFError):
        silence = os.open(os.devnull, os.O_WRONLY)  # The codec prints its complaints.
        os.dup2(silence, 1)
        os.dup2(silence, 2)
        while True:
            stream, numbers = pickle.load(sys.stdin.buffer), ctypes.c_void_p()
            count = codec.mlw_decode(stream, len(stream), ctypes.byref(numbers), 0)
            pickle.dump(ctypes.string_at(numbers, 2 * count), answers)
            answers.flush()
            codec.mlw_free_outbuf(numbers)


if __name__ == "__main__":
    serve(ctypes.CDLL(sys.argv[1]))
