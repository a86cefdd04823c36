"""What only a whole process shows: imports, pipes, encodings and the kernel cache."""

import os
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest

import tdsignal
from benchmarks.series import random_bars, write_csv
from tdsignal.cli.main import COMMANDS
from tdsignal.report.html.page import _environment
from tests.conftest import ROOT, posix_only


def imported(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "tdsignal", *arguments]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    return {line.rpartition("|")[2].strip() for line in lines}


def test_help_and_a_backtest_import_only_what_they_need():
    assert not imported("--help") & {"numba", "pandas", "numpy"}
    modules = imported("backtest", "--sample", "--out", "run")
    assert "numba" in modules and not modules & {"pandas", "yfinance"}


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help_with_an_example(run, command):
    assert f"  tdsignal {command} " in run(command, "--help").stdout


def test_version_and_completion(run, spawn):
    assert tdsignal.__version__ in run("--version").stdout
    words = {"COMP_WORDS": "tdsignal backtest --method l", "COMP_CWORD": "3"}
    process = spawn(env=os.environ | words | {"_TDSIGNAL_COMPLETE": "bash_complete"})
    assert process.communicate()[0].split() == ["plain,lambda"]


def test_a_terminal_without_unicode(spawn, bars_file):
    data = bars_file.rename("prix é 価格.csv")
    process = spawn("backtest", "--data", data, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    shown = process.communicate()[0]
    assert process.returncode == 0
    assert "prix ? ??.csv" in shown and "Verdict" in shown


def test_a_closed_pipe_ends_quietly(spawn):
    process = spawn("backtest", "--sample")
    process.stdout.close()
    assert "Error" not in process.stderr.read()


def test_first_runs_at_once_then_a_damaged_cache(spawn):
    environment = os.environ | {"TDSIGNAL_CACHE": str(Path("cache").resolve())}

    def start():
        return spawn("backtest", "--sample", "--json", env=environment)

    first, second = (process.communicate() for process in [start(), start()])
    assert first[0] == second[0] != ""
    assert first[1].count("Compiling") == 1
    assert start().communicate() == (first[0], "")

    smallest = min(Path("cache").rglob("*broker*"), key=lambda path: path.stat().st_size)
    content = bytearray(smallest.read_bytes())
    content[2000:4000] = bytes(2000)
    smallest.write_bytes(content)
    assert start().communicate() == first


@posix_only
def test_ctrl_c_does_not_wait_for_a_kernel(spawn):
    write_csv(random_bars(300_000), "GBPUSD.csv")
    slow = ("--data", "GBPUSD.csv", "--hidden", "256x256x256x256", "--n-steps", 9)
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job would ignore it
    process = spawn("backtest", *slow, "--out", "run", preexec_fn=heed)
    while "n_steps" not in process.stderr.readline():  # said just before the learning
        assert process.poll() is None
    time.sleep(0.5)
    process.send_signal(signal.SIGINT)
    assert process.wait(30) == 130  # the kernel would take many minutes
    assert process.stderr.read().endswith("Interrupted.\n")
    assert not Path("run").exists()


@posix_only
def test_streams_that_are_closed_or_unread_lose_no_result(spawn):
    assert spawn("backtest", "--sample", "--out", "a", preexec_fn=lambda: os.close(1)).wait() == 0
    unread = spawn("sweep", ROOT / "configs/quick.yaml", "--out", "b")
    unread.stderr.close()
    unread.stdout.read()
    assert Path("a/report.html").exists() and Path("b/report.html").exists()


def test_a_damaged_template_is_compiled_again(monkeypatch):
    result = tdsignal.backtest(sample=True)
    monkeypatch.setenv("TDSIGNAL_CACHE", "cache")
    pages = []
    for _ in range(2):
        _environment.cache_clear()
        pages.append(result.html())
        for path in Path("cache/templates").iterdir():
            path.write_bytes(path.read_bytes()[:300])
    assert pages[0] == pages[1]
