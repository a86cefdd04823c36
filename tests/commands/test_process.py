"""What only a whole process shows: imports, pipes, encodings and the kernel cache."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import tdsignal
from tdsignal.cli.main import COMMANDS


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
