"""Measure a batch: hand out its tasks, keep each result, and skip those already kept."""

import hashlib
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdsignal.errors import SettingsError
from tdsignal.learner.pipeline import Records
from tdsignal.research.market import Market
from tdsignal.research.sweep.markets import Markets
from tdsignal.research.sweep.plan import OPTIONS, Plan
from tdsignal.research.sweep.store import Store, open_store
from tdsignal.research.sweep.tasks import Task, cut, on_market
from tdsignal.research.sweep.workers import Measure, Pending, Shuffle, Workers, threads
from tdsignal.settings.batch import Batch, Rows
from tdsignal.settings.layers import BAR_SOURCES

TASKS_AHEAD = 4  # for each worker, so that none waits for the next
RECOUNT_EVERY = 64  # tasks, as a cluster's workers come and go


class Running(NamedTuple):
    """How a sweep is run. None of this changes a result."""

    folder: Path | None = None
    overwrite: bool = False
    jobs: int | None = None
    scheduler: str | None = None
    progress: Callable[[float, bool], None] = lambda configs, resumed: None  # more are done


class Measured(NamedTuple):
    """A record for each distinct configuration, and each row's place among them."""

    records: Records
    place: Rows

    def column(self, name: str) -> NDArray[Any]:
        return self.records[name][self.place]


@dataclass(frozen=True)
class Runner:
    markets: Markets
    store: Store
    workers: Workers
    progress: Callable[[float, bool], None]

    def run(self, key: str, batch: Batch, measure: Measure, permutation: int = 0) -> Measured:
        """`key` names this batch and measure in the store."""
        tasks, place = cut(batch, self.markets)
        count = sum(len(task.rows) for task in tasks)
        records = None
        for task, rows, resumed in self._results(key, batch, tasks, measure, permutation):
            if records is None:
                records = np.empty(count, rows.dtype)
            records[task.first : task.first + len(rows)] = rows
            self.progress(len(rows) * batch.size / count, resumed)
        assert records is not None
        return Measured(records, place)

    def _results(
        self, key: str, batch: Batch, tasks: list[Task], measure: Measure, permutation: int
    ) -> Iterator[tuple[Task, Records, bool]]:
        waiting: deque[tuple[Task, Pending]] = deque()

        def finish() -> tuple[Task, Records, bool]:
            task, pending = waiting.popleft()
            rows = pending.result()
            self.store.put(f"{key}/{task.first}", rows)
            return task, rows, False

        for number, task in enumerate(tasks):
            if number % RECOUNT_EVERY == 0:
                ahead = TASKS_AHEAD * self.workers.capacity()
            if (kept := self.store.get(f"{key}/{task.first}")) is not None:
                yield task, kept, True
                continue
            rows = on_market(batch, self.markets, task)
            waiting.append((task, self.workers.submit(measure, task.market, rows, permutation)))
            while len(waiting) > ahead:
                yield finish()
        while waiting:
            yield finish()


@contextmanager
def open_runner(
    plan: Plan, markets: Markets, running: Running, purpose: str, shuffle: Shuffle | None = None
) -> Iterator[Runner]:
    """`purpose` says what is measured, and belongs to the store's identity."""
    with (
        _workers(markets.opened, shuffle, running) as workers,
        open_store(running.folder, _about(plan, markets, purpose), running.overwrite) as store,
    ):
        yield Runner(markets, store, workers, running.progress)


def _workers(
    markets: list[Market], shuffle: Shuffle | None, running: Running
) -> AbstractContextManager[Workers]:
    if not running.scheduler:
        return threads(markets, shuffle, running.jobs)
    try:
        from tdsignal.research.sweep.cluster import cluster
    except ImportError:
        raise SettingsError('A scheduler needs the dask extra: pip install ".[dask]"') from None
    return cluster(markets, shuffle, running.scheduler)


def _about(plan: Plan, markets: Markets, purpose: str) -> dict[str, Any]:
    """All that results depend on. Files count by their content, so they may move."""

    def digest(value: object) -> str:
        content = value.tobytes() if isinstance(value, np.ndarray) else repr(value).encode()
        return hashlib.sha256(content).hexdigest()[:16]

    by_content = (*BAR_SOURCES, "signals")
    settings = [
        {n: v for n, v in vars(m.settings).items() if n not in by_content} for m in markets.opened
    ]
    return {
        "command": purpose,
        "bars": [
            (m.bars.digest, m.conversion and m.conversion.digest, m.bars.price_side)
            for m in markets.opened
        ],
        "signals": [digest(market.signals) for market in markets.opened],
        "settings": digest(settings),
        "swept values": digest(
            {n: len(a.values) if n in by_content else a for n, a in plan.axes.items()}
        ),
        **{name: getattr(plan, name) for name in OPTIONS},
    }
