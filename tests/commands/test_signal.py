import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import tdsignal
from benchmarks.series import random_bars, write_csv
from tdsignal.research.signal import is_stale


@pytest.mark.parametrize(
    "flags", [(), ("--preset", "article"), ("--method", "mc", "--head", "table")]
)
def test_the_call_is_the_last_row_of_the_backtest_whatever_end_says(run, bars_file, flags):
    run("backtest", "--data", bars_file, *flags, "--out", "whole")
    run("backtest", "--data", bars_file, *flags, "--end", "2001-03", "--out", "early")
    (call,) = json.loads(run("signal", "--config", "early/config.yaml", "--json").stdout)["signals"]
    last = pd.read_csv("whole/signals.csv").iloc[-1]
    assert call["time"] == last.pop("time")
    assert {name: call[name] for name in last.index} == pytest.approx(last.to_dict(), rel=1e-12)
    trade = pd.read_csv("whole/trades.csv").iloc[-1]
    assert call["position"] == (trade.exit_reason == "end") * (1 if trade.side == "long" else -1)
    assert call["stale"]


def test_one_failing_symbol_does_not_hide_the_others(run, bars_file):
    Path("EURUSD_1h.csv").write_text("nothing here")
    command = (
        "signal",
        "--symbol",
        "EURUSD",
        "--symbol",
        "GBPUSD",
        "--tf",
        "1h",
        "--data-dir",
        ".",
    )
    shown = run(*command, status=2)
    assert (
        "GBPUSD 1h: " in shown.stdout and " bar in a " in shown.stdout and "STALE" in shown.stdout
    )
    assert "EURUSD" in shown.stderr
    failed, called = json.loads(run(*command, "--json", status=2).stdout)["signals"]
    assert "error" in failed and called["symbol"] == "GBPUSD"


def test_an_unfinished_bar_is_not_called(monkeypatch):
    bars = random_bars(500)
    monkeypatch.setattr("time.time", lambda: bars.time[-1].astype(int) + 600)
    call = tdsignal.signal(write_csv(bars, "GBPUSD.csv"))
    assert (call["time"], call["age_seconds"], call["stale"]) == (bars.stamp(-2), 600, False)


@pytest.mark.parametrize(
    ("now", "stale"),
    [("01-27T00:30", False), ("01-28T20:00", False), ("01-29T01:30", False), ("01-29T02:30", True)],
)
def test_a_weekend_does_not_make_bars_stale(now, stale):
    bars = random_bars(26 * 24)  # from a Monday to the end of a Friday
    weekdays = replace(bars, time=bars.time[np.is_busday(bars.time.astype("datetime64[D]"))])
    assert is_stale(weekdays, np.datetime64(f"2001-{now}", "s").astype(int)) == stale


def test_a_call_repeats_the_doubts_about_its_bars(run, bars_file):
    assert "named for GBPUSD" in run("signal", "--data", bars_file, "--symbol", "USDJPY").stdout
