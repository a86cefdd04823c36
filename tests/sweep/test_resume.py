"""Nothing is lost, and nothing is mixed, however a run ends."""

import json
import os
import signal
import socket
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

import tdsignal
from tdsignal.research.sweep import store
from tdsignal.research.sweep.measure import Figures
from tests.conftest import posix_only

PLAN = "data: GBPUSD_1h.csv\nstop_loss: 20\nsweep:\n  scale: [3, 5]\n  seed: {from: 1, to: %d}\n"
SWEEP = ("sweep", "s.yaml", "--out", "out")


def unbroken(seeds, **more):
    Path("s.yaml").write_text(PLAN % seeds)
    tdsignal.sweep("s.yaml", out="whole", **more)
    return Path("whole/results.csv").read_bytes()


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def some_are_stored():
    log = Path("out/sweep.sqlite-wal")
    return log.exists() and log.stat().st_size > 300_000


def stored_tasks():
    with closing(sqlite3.connect("out/sweep.sqlite")) as database:
        return database.execute("SELECT count(*) FROM results").fetchone()[0]


@pytest.fixture
def measured(monkeypatch):
    """The size of each task that is computed in this process."""
    sizes, measure = [], Figures.__call__
    monkeypatch.setattr(Figures, "__call__", lambda *a: sizes.append(a[-1].size) or measure(*a))
    return sizes


@posix_only
@pytest.mark.parametrize(("stop", "status"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_a_stopped_sweep_resumes_to_the_same_results(bars_file, spawn, run, measured, stop, status):
    expected = unbroken(6000)
    process = spawn(
        *SWEEP, "--jobs", 1, preexec_fn=lambda: signal.signal(2, signal.default_int_handler)
    )
    wait_for(some_are_stored)
    process.send_signal(getattr(signal, stop))
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode == status
    assert not Path("out/results.csv").exists()

    measured.clear()
    run(*SWEEP)
    assert 0 < sum(measured) < 12_000
    assert Path("out/results.csv").read_bytes() == expected


@posix_only
def test_a_full_disk_loses_nothing(bars_file, spawn, run):
    import resource

    expected = unbroken(2000)
    process = spawn(
        *SWEEP, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (300_000,) * 2)
    )
    message = process.communicate()[1]
    assert process.returncode == 1
    assert "Free some space" in message and "Traceback" not in message
    assert stored_tasks() > 0
    run(*SWEEP)
    assert Path("out/results.csv").read_bytes() == expected


def test_two_processes_on_one_folder(bars_file, spawn):
    expected = unbroken(2000)
    for process in [spawn(*SWEEP), spawn(*SWEEP)]:
        message = process.communicate()[1]
        assert process.returncode == 0, message
    assert Path("out/results.csv").read_bytes() == expected


def test_more_permutations_reuse_the_finished_ones(bars_file, measured):
    unbroken(4, permutations=19)
    measured.clear()
    resumed = tdsignal.sweep("s.yaml", out="whole", permutations=21)
    assert sum(measured) == 2 * 8
    assert (
        resumed._sweep.shuffled_scores
        == tdsignal.sweep("s.yaml", permutations=21)._sweep.shuffled_scores
    )


@pytest.mark.parametrize(
    "change", ["settings", "swept values", "bars", "engine version", "damaged"]
)
def test_another_sweeps_folder_is_kept_unless_asked(bars_file, run, monkeypatch, change):
    Path("s.yaml").write_text(PLAN % 3)
    run(*SWEEP)
    if change == "settings":
        Path("s.yaml").write_text(PLAN % 3 + "gamma: 0.4")
    elif change == "swept values":
        Path("s.yaml").write_text(PLAN % 4)
    elif change == "bars":
        bars_file.write_text("".join(bars_file.read_text().splitlines(True)[:-1]))
    elif change == "engine version":
        monkeypatch.setattr(store, "engine_version", lambda: "later")
    else:
        os.truncate("out/sweep.sqlite", 5000)
    before = {path: path.read_bytes() for path in Path("out").glob("[!.]*")}
    message = run(*SWEEP, status=2).stderr
    assert change in message and "--overwrite" in message
    assert {path: path.read_bytes() for path in Path("out").glob("[!.]*")} == before
    run(*SWEEP, "--overwrite")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def test_a_cluster_that_loses_a_worker_gives_the_same_results(bars_file, spawn):
    from distributed import Client

    expected, address = unbroken(8000), f"tcp://127.0.0.1:{free_port()}"
    quiet = {"module": "dask", "stdout": -3, "stderr": -3}
    local = ("--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    spawn("scheduler", "--host", address, *local, **quiet)
    worker = ("worker", address, "--host", "127.0.0.1", "--nthreads", 1, "--no-nanny", *local)
    workers = [spawn(*worker, "--local-directory", ".", **quiet) for _ in range(2)]
    with Client(address, timeout=120) as client:
        client.wait_for_workers(2, timeout=120)
        process = spawn(*SWEEP, "--scheduler", address)
        wait_for(lambda: some_are_stored() or process.poll() is not None)
        assert all(client.run(lambda dask_worker: dask_worker.state.executed_count).values())
        workers[0].kill()
        assert not Path("out/results.csv").exists()
        message = process.communicate()[1]
    assert process.returncode == 0, message
    assert Path("out/results.csv").read_bytes() == expected

    small = {"data": bars_file, "sweep": {"scale": [3, 5]}, "permutations": 19}
    on_cluster = tdsignal.sweep(**small, scheduler=address)
    assert on_cluster._sweep.shuffled_scores == tdsignal.sweep(**small)._sweep.shuffled_scores
    assert json.dumps(on_cluster.summary, allow_nan=False)


def test_no_scheduler_is_a_clear_failure(bars_file, run, monkeypatch):
    monkeypatch.setattr("tdsignal.research.sweep.cluster.CONNECT_SECONDS", 0.2)
    Path("s.yaml").write_text(PLAN % 1)
    failed = run(*SWEEP, "--scheduler", f"tcp://127.0.0.1:{free_port()}", status=1)
    assert "Check that its scheduler runs" in failed.stderr
