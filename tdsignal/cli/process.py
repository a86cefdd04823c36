"""The program's own process: its streams, its garbage collector, and Ctrl-C."""

import gc
import os
import signal
import socket
import sys
import threading
import time
from contextlib import suppress
from typing import NoReturn

INTERRUPTED = 130
SECONDS_TO_TIDY = 1.0


def main() -> None:
    interrupted = _watch_for_interrupts()
    # Nothing here needs BLAS threads, and starting them slows every command.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and little garbage. Searching them costs a tenth of a short run.
    gc.set_threshold(200_000)
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name) or open(os.devnull, "w")  # noqa: SIM115
        stream.reconfigure(errors="replace")
        setattr(sys, name, stream)
    try:
        from tdsignal.cli.main import cli

        cli(prog_name="tdsignal")
    except OSError as error:
        _leave(1, f"Error: {error}")
    finally:
        if interrupted.is_set():
            _leave(INTERRUPTED, "Interrupted.")
        gc.freeze()


def _watch_for_interrupts() -> threading.Event:
    """Ctrl-C unwinds the program as usual, but cannot be held up by a kernel or the compiler."""
    interrupted = threading.Event()
    if signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        return interrupted
    # Python writes to this at once, but runs a handler only between two steps of the main thread.
    alarm = socket.socketpair()
    alarm[1].setblocking(False)
    signal.set_wakeup_fd(alarm[1].fileno())

    def unwind(*_: object) -> NoReturn:
        interrupted.set()
        sys.unraisablehook = lambda _: None  # this may land in a callback, which cannot raise
        raise KeyboardInterrupt

    def backstop() -> None:
        while alarm[0].recv(1)[0] != signal.SIGINT:
            pass
        time.sleep(SECONDS_TO_TIDY)
        _leave(INTERRUPTED, "Interrupted.")

    signal.signal(signal.SIGINT, unwind)
    threading.Thread(target=backstop, daemon=True).start()
    return interrupted


def _leave(status: int, message: str) -> NoReturn:
    """Without waiting for threads. What is stored survives this, as it does a kill."""
    with suppress(OSError):
        print(message, file=sys.stderr, flush=True)
    os._exit(status)
