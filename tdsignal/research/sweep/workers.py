"""Who runs the tasks: threads on this machine, or a Dask cluster."""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, NamedTuple, Protocol

from tdsignal.learner.pipeline import Records
from tdsignal.research.market import Market
from tdsignal.settings.batch import Batch

# Gives a record for each row of a batch, from its market and that market's number.
Measure = Callable[[Market, int, Batch], Records]
Shuffle = Callable[[list[Market], int], list[Market]]


class Bench:
    """What a worker holds for a whole sweep: the markets, and the latest shuffle of them."""

    def __init__(self, markets: list[Market], shuffle: Shuffle | None) -> None:
        self.markets, self.shuffle = markets, shuffle
        self.latest, self.lock = (0, markets), threading.Lock()

    def run(self, measure: Measure, number: int, batch: Batch, permutation: int) -> Records:
        with self.lock:
            if self.shuffle and permutation != self.latest[0]:
                markets = self.shuffle(self.markets, permutation) if permutation else self.markets
                self.latest = (permutation, markets)
            market = self.latest[1][number]
        return measure(market, number, batch)


class Pending(Protocol):
    def result(self) -> Any: ...


class Workers(NamedTuple):
    submit: Callable[..., Pending]  # takes the arguments of Bench.run
    capacity: Callable[[], int]  # tasks that can run at once


@contextmanager
def threads(markets: list[Market], shuffle: Shuffle | None, jobs: int | None) -> Iterator[Workers]:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    count, bench = jobs or usable or 1, Bench(markets, shuffle)
    pool = ThreadPoolExecutor(count)
    try:
        yield Workers(lambda *task: pool.submit(bench.run, *task), lambda: count)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
