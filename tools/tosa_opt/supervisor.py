"""Runs a command in a child process, and sees to how it ends.

MLIR holds Python's interpreter lock for as long as it parses or prints, and ends the process on some bad
inputs. Only another process can show progress meanwhile, answer Ctrl-C at once, remove a partial file, and
turn a crash into an error.
"""

from __future__ import annotations

import contextlib
import fcntl
import gc
import os
import select
import signal
import sys
import time
from collections.abc import Callable, Iterator
from typing import NoReturn

from tosa_ir.errors import TosaError

PROGRESS_AFTER_SECONDS = 2.0
TRACEBACK_VARIABLE = "TOSA_OPT_TRACEBACK"
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_STAGE, _WRITES, _PARTIAL, _END = b"s", b"w", b"p", b"\0"
# Most objects live as long as their pass, so Python's frequent collections would take a third of the time.
_GC_THRESHOLDS = (1_000_000, 2, 2)
_LLVM_WRITE_FAILURE = b"LLVM ERROR: IO failure on output stream: "


class Status:
    """The child's line to its supervisor."""

    def __init__(self, messages: int, replies: int) -> None:
        self._messages, self._replies = messages, replies

    def stage(self, doing: str) -> None:
        """Say what is being done now, such as "reading model.mlir". Empty text hides the progress line."""
        self._send(_STAGE, doing)

    def writes(self, path: str, partial: str) -> None:
        """Say that `path` is about to be written, so that its partial file is removed whatever happens."""
        self._send(_WRITES, path)
        self._send(_PARTIAL, partial)

    @contextlib.contextmanager
    def catching_llvm_errors(self) -> Iterator[None]:
        """LLVM's streams exit on a failed write. In this block their last words go to the supervisor."""
        with redirected(2, self._messages):
            yield

    def _send(self, kind: bytes, text: str) -> None:
        os.write(self._messages, kind + os.fsencode(text) + _END)
        os.read(self._replies, 1)  # Once this comes, the progress line is off the terminal.


@contextlib.contextmanager
def redirected(descriptor: int, target: int) -> Iterator[None]:
    saved = os.dup(descriptor)
    os.dup2(target, descriptor)
    try:
        yield
    finally:
        os.dup2(saved, descriptor)
        os.close(saved)


def supervise(program: str, command: Callable[[list[str], Status], int]) -> int:
    """Run `command` on this process's arguments, and return the exit code."""
    _fill_closed_streams()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # If it were ignored, the child's exit code would be lost.
    (hear, say), (await_reply, reply), (lifeline, held) = os.pipe(), os.pipe(), os.pipe()
    signal.pthread_sigmask(signal.SIG_BLOCK, _STOP_SIGNALS)
    child = os.fork()
    if child == 0:
        os.close(hear)
        os.close(reply)
        os.close(held)
        # If the supervisor is killed, this pipe closes, and SIGIO ends the child too.
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
        _work(program, command, Status(say, await_reply))
    os.close(say)
    return _Watch(program, child).until_done(hear, reply)


def _fill_closed_streams() -> None:
    """Keep our own files off descriptors 0 to 2. Using a closed input or output still fails."""
    streams = ("stdin", "r", os.O_WRONLY), ("stdout", "w", os.O_RDONLY), ("stderr", "w", os.O_WRONLY)
    for name, mode, access in streams:
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, access), mode))  # the lowest free descriptor


def _work(program: str, command: Callable[[list[str], Status], int], status: Status) -> NoReturn:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    gc.set_threshold(*_GC_THRESHOLDS)
    code, complaint = 1, ""
    try:
        try:
            code = command(sys.argv[1:], status)
        except SystemExit as leaving:
            code = int(leaving.code or 0)
        sys.stdout.flush()
    except BaseException as error:
        code, complaint = 1, _complaint(program, error)
    try:
        status.stage("")
        sys.stderr.write(complaint)
        sys.stderr.flush()
    finally:
        os._exit(code)  # Taking a large module apart would only cost time.


def _complaint(program: str, error: BaseException) -> str:
    if os.environ.get(TRACEBACK_VARIABLE):
        import traceback

        return "".join(traceback.format_exception(error))
    if isinstance(error, TosaError):
        return f"{error}\n" if error.position else f"{program}: {error}\n"
    if isinstance(error, MemoryError):
        return f"{program}: error: out of memory\n"
    if isinstance(error, OSError):
        return f"{error.filename or program}: error: {error.strerror}\n"
    return (
        f"{program}: error: internal {type(error).__name__}: {error} (set {TRACEBACK_VARIABLE}=1 for more)\n"
    )


class _Watch:
    def __init__(self, program: str, child: int) -> None:
        self._program, self._child = program, child
        self._stage, self._outputs, self._unread = "", list[str](), b""
        self._partials = list[str]()
        self._started, self._shown, self._stopped_by = 0.0, False, 0

    def until_done(self, hear: int, reply: int) -> int:
        for number in _STOP_SIGNALS:
            if signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, self._stop)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOP_SIGNALS)
        patience = 0.25 if os.isatty(2) else None
        while True:
            if not select.select([hear], [], [], patience)[0]:
                self._show_progress()
                continue
            received = os.read(hear, 65536)
            self._hide_progress()
            if not received:
                break
            *messages, self._unread = (self._unread + received).split(_END)
            for message in messages:
                self._note(message[:1], os.fsdecode(message[1:]))
                os.write(reply, _END)
        signal.pthread_sigmask(signal.SIG_BLOCK, _STOP_SIGNALS)
        code = os.waitstatus_to_exitcode(os.waitpid(self._child, 0)[1])
        for path in self._partials:
            with contextlib.suppress(OSError):
                os.unlink(path)
        return self._verdict(code)

    def _stop(self, number: int, _frame: object) -> None:
        self._stopped_by = number
        os.kill(self._child, signal.SIGKILL)

    def _note(self, kind: bytes, text: str) -> None:
        if kind == _WRITES:
            self._outputs.append(text)
        elif kind == _PARTIAL:
            self._partials.append(text)
        else:
            self._stage, self._started = text, self._started or time.monotonic()

    def _show_progress(self) -> None:
        elapsed = time.monotonic() - self._started
        if self._stage and elapsed > PROGRESS_AFTER_SECONDS:
            line = f"{self._program}: {elapsed:.0f} s, {self._stage}"
            width = (os.get_terminal_size(2).columns or 80) - 1
            os.write(2, os.fsencode("\r\x1b[K" + "".join(filter(str.isprintable, line))[:width]))
            self._shown = True

    def _hide_progress(self) -> None:
        if self._shown:
            os.write(2, b"\r\x1b[K")
            self._shown = False

    def _verdict(self, code: int) -> int:
        if self._stopped_by:
            print(f"{self._program}: interrupted", file=sys.stderr)
            return 128 + self._stopped_by
        if code == -signal.SIGPIPE:  # The reader has all that it wants.
            return 128 + signal.SIGPIPE
        if self._unread.startswith(_LLVM_WRITE_FAILURE):
            reason = os.fsdecode(self._unread.removeprefix(_LLVM_WRITE_FAILURE).splitlines()[0])
            complaint = f"{[*self._outputs, '<stdout>'][0]}: error: cannot write the file: {reason}"
        elif code < 0:
            cause = "killed, perhaps for lack of memory," if code == -signal.SIGKILL else "MLIR crashed"
            complaint = f"{self._program}: error: {cause} ({signal.Signals(-code).name})"
            complaint += f" while {self._stage}" if self._stage else ""
        else:
            return code
        print(complaint, file=sys.stderr)
        return 1
