"""A sweep's progress on standard error: a bar on a terminal, and a line now and then in a log."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta

from tdsignal.report.terminal.parts import console

SECONDS_BETWEEN_LINES = 10


@contextmanager
def progress(total: int) -> Iterator[Callable[[float, bool], None]]:
    """Gives a function that takes more configurations done, and whether a store had them."""
    said = time.monotonic()
    began = done = fresh = 0.0
    with ExitStack() as stack:
        if sys.stderr.isatty():
            from rich.progress import BarColumn, Progress

            columns = (BarColumn(30), "{task.description}")
            bar = Progress(
                *columns, console=console(sys.stderr), transient=True, refresh_per_second=4
            )
            task = stack.enter_context(bar).add_task("starting", total=total)

        def advance(configs: float, resumed: bool) -> None:
            nonlocal began, done, fresh, said
            done, now = done + configs, time.monotonic()
            if not resumed:
                # The rate counts from the first result, which may have waited for the compiler.
                began, fresh = (began, fresh + configs) if began else (now, 0.0)
            line = f"{done:,.0f} of {total:,}"
            if fresh and now > began:
                rate = fresh / (now - began)
                left = timedelta(seconds=round(max(total - done, 0) / rate))
                line += f", {rate:,.0f} a second, {left} left"
            if sys.stderr.isatty():
                bar.update(task, completed=done, description=line)
            elif now - said > SECONDS_BETWEEN_LINES:
                said = now
                logging.getLogger("tdsignal").warning(line)

        yield advance
