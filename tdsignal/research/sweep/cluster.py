"""Tasks on a Dask cluster. The bars go to each worker once, late joiners included."""

import logging
import uuid
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from typing import Any

from distributed import Client, KilledWorker, WorkerPlugin, get_worker

from tdsignal.errors import TdsignalError
from tdsignal.learner.pipeline import Records
from tdsignal.research.market import Market
from tdsignal.research.sweep.store import engine_version
from tdsignal.research.sweep.workers import Bench, Shuffle, Workers

CONNECT_SECONDS = 10


class _Delivery(WorkerPlugin):
    def __init__(self, markets: list[Market], shuffle: Shuffle | None) -> None:
        self.markets, self.shuffle, self.version = markets, shuffle, engine_version()

    def setup(self, worker: Any) -> None:
        self.bench = Bench(self.markets, self.shuffle)


def _run(name: str, *task: Any) -> Records:
    worker = get_worker()
    delivery: _Delivery = worker.plugins[name]
    if delivery.version != engine_version():
        raise TdsignalError(f"{worker.address} runs another tdsignal: install this version there.")
    return delivery.bench.run(*task)


class _Pending:
    def __init__(self, future: Any, address: str) -> None:
        self.future, self.address = future, address

    def result(self) -> Any:
        with _explained(self.address):
            return self.future.result()


@contextmanager
def _explained(address: str) -> Iterator[None]:
    try:
        yield
    except TdsignalError:
        raise
    except (OSError, ValueError, RuntimeError, ImportError, CancelledError, KilledWorker) as error:
        raise TdsignalError(
            f"The cluster at {address} failed: {error or type(error).__name__}. Check that its "
            "scheduler runs and its workers have tdsignal, then run the same command."
        ) from None


@contextmanager
def cluster(markets: list[Market], shuffle: Shuffle | None, address: str) -> Iterator[Workers]:
    name = f"tdsignal-{uuid.uuid4().hex}"
    with _explained(address):
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)

    def submit(*task: Any) -> _Pending:
        with _explained(address):
            return _Pending(client.submit(_run, name, *task, pure=False), address)

    def count() -> int:
        with _explained(address):
            return max(sum(client.nthreads().values()), 1)

    with client:
        with _explained(address):
            client.register_plugin(_Delivery(markets, shuffle), name)
            if not client.nthreads():
                logging.getLogger("tdsignal").info(f"Waiting for a worker: dask worker {address}")
        try:
            yield Workers(submit, count)
        finally:
            with suppress(Exception):
                client.unregister_worker_plugin(name)
