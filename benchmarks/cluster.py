"""What a task costs the coordinator and the scheduler:  python -m benchmarks.cluster

Two sweeps run on a loopback cluster, and the larger one's extra processor time is shared among
its extra tasks. The busier of those two processes limits how many cores can be fed.
"""

import socket
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np
import psutil

from benchmarks.series import random_bars, write_csv
from benchmarks.sweeps import LEVELS, YEAR, learners
from benchmarks.timing import ENVIRONMENT, heading, in_scratch, row
from tdsignal.api.searching import read_plan
from tdsignal.research.market import Supplied
from tdsignal.research.sweep.run import run_sweep
from tdsignal.research.sweep.runner import Running

LOCAL = ("--no-dashboard", "--dashboard-address", "127.0.0.1:0")


def start(stack, *arguments):
    command = [sys.executable, "-m", "dask", *arguments, *LOCAL]
    process = stack.enter_context(
        subprocess.Popen(command, env=ENVIRONMENT, stderr=subprocess.DEVNULL)
    )
    stack.callback(process.kill)
    return psutil.Process(process.pid)


def spent(data, count, address, processes):
    """Tasks, stored bytes, and each process's processor seconds."""
    plan, folder = read_plan(data, None, LEVELS | {"sweep": learners(count)})[0], Path(str(count))
    before = np.array([sum(process.cpu_times()[:2]) for process in processes])
    run_sweep(plan, Supplied(), Running(folder, scheduler=address))
    seconds = [sum(process.cpu_times()[:2]) for process in processes] - before
    with closing(sqlite3.connect(folder / "sweep.sqlite")) as store:
        stored = store.execute("SELECT count(*), sum(length(rows)) FROM results").fetchone()
    return np.r_[stored, seconds]


def main():
    data = write_csv(random_bars(YEAR, seed=27, momentum=0.06), "year.csv")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"tcp://127.0.0.1:{probe.getsockname()[1]}"
    with ExitStack() as stack:
        scheduler = start(stack, "scheduler", "--host", address)
        worker = start(stack, "worker", address, "--host", "127.0.0.1", "--no-nanny")
        processes = (psutil.Process(), scheduler, worker)
        _, small, large = (spent(data, n, address, processes) for n in (100, 30_000, 200_000))
    size, coordinating, scheduling, working = (large - small)[1:] / (large - small)[0]
    heading("for each task", "worker", "coordinator", "scheduler", "result", "cores fed")
    times = (f"{seconds * 1000:.1f} ms" for seconds in (working, coordinating, scheduling))
    row(
        "6,228 bars",
        *times,
        f"{size / 1000:.0f} kB",
        f"{working / max(coordinating, scheduling):.0f}",
    )


if __name__ == "__main__":
    in_scratch(main)
