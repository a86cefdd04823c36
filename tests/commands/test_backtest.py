import json
import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import tdsignal
from benchmarks.series import bars_from_moves, random_bars, write_csv
from tdsignal.api.backtest import BacktestResult
from tdsignal.research.backtest import run_backtest

CSV_FILES = ("summary.csv", "trades.csv", "equity.csv", "signals.csv")


def contents(folder):
    return {name: Path(folder, name).read_bytes() for name in CSV_FILES}


def test_the_summary_shows_what_a_trader_needs(run):
    shown = run("backtest", "--sample").stdout
    for words in (
        "6,225 ask bars",
        "spread 1 pip",
        "Buy and hold",
        "8 seeds: ",
        "Signal",
        "Verdict",
    ):
        assert words in shown
    assert "\x1b" not in shown and "\u2588" in shown


def test_the_files_agree_with_the_json_and_each_other(run, bars_file):
    summary = json.loads(run("backtest", "--data", bars_file, "--out", "run", "--json").stdout)
    saved, trades, equity, signals = (pd.read_csv(f"run/{name}") for name in CSV_FILES)
    assert list(saved) == list(summary)
    assert len(trades) == summary["trades"] == saved.trades[0] > 100
    assert trades.profit.sum() == pytest.approx(summary["net_profit"])
    assert equity.equity.iloc[-1] == pytest.approx(10_000 + summary["net_profit"])
    assert signals.time.tolist() == equity.time.tolist()
    assert (len(signals), signals.time[25]) == (3000, "2001-01-02T01:00:00Z")
    assert signals[["p_buy", "p_hold", "p_sell"]].sum(axis=1).to_numpy() == pytest.approx(
        1, abs=1e-6
    )
    first = signals.time[signals.signal.ne(0).idxmax() + 1]
    assert trades.entry_time[0] == first
    assert summary["seed_return_min_pct"] <= summary["return_pct"] <= summary["seed_return_max_pct"]


def test_the_seed_range_is_that_of_eight_runs_alone(bars_file):
    summary = tdsignal.backtest(bars_file, seed=5, start="2001-02").summary
    seeds = [
        tdsignal.backtest(bars_file, seed=s, start="2001-02").summary["return_pct"]
        for s in range(5, 13)
    ]
    assert (summary["seed_return_min_pct"], summary["seed_return_max_pct"]) == (
        min(seeds),
        max(seeds),
    )
    cold = tdsignal.backtest(bars_file, seed=5, start="2001-02", learn_from="2001-02").summary
    low, high = (summary[f"learning_start_return_{end}_pct"] for end in ("min", "max"))
    assert low <= cold["return_pct"] <= high != low


@pytest.mark.parametrize("preset", ["default", "article"])
def test_the_saved_config_repeats_the_run_even_after_the_file_grows(run, preset):
    bars = random_bars(2500, momentum=0.3)
    write_csv(bars[100:2000], "GBPUSD_1h.csv")
    flags = ("--symbol", "gbp/usd", "--data-dir", ".", "--preset", preset, "--start", "2001-01-20")
    run("backtest", *flags, "--trailing-stop", "2atr", "--out", "first")
    write_csv(bars, "GBPUSD_1h.csv")
    run("backtest", "--config", "first/config.yaml", "--out", "again")
    assert contents("again") == contents("first")
    run("backtest", "--config", "first/config.yaml", "--alpha", "0.01", "--out", "again")
    assert contents("again") != contents("first")


def test_saved_instrument_defaults_apply_to_no_other_symbol(bars_file):
    tdsignal.backtest(bars_file, commission=2, out="run")
    other = write_csv(random_bars(3000), "other.csv")
    summary = tdsignal.backtest(other, config="run/config.yaml", symbol="USDJPY").summary
    assert (summary["pip"], summary["commission"]) == (0.01, 2)


def test_the_signals_file_replays_to_the_same_trades(run, bars_file):
    run("backtest", "--data", bars_file, "--start", "2001-02", "--stop-loss", 20, "--out", "first")
    run(
        "backtest",
        "--config",
        "first/config.yaml",
        "--signals",
        "first/signals.csv",
        "--out",
        "again",
    )
    assert contents("again")["trades.csv"] == contents("first")["trades.csv"]


@pytest.mark.parametrize("seed", range(6))
def test_later_bars_never_change_an_earlier_signal_or_fill(seed):
    bars, rng = random_bars(900, seed, momentum=0.3), np.random.default_rng(seed)
    cut = int(rng.integers(300, 800))
    prices = {p: getattr(bars, p).copy() for p in ("open", "high", "low", "close")}
    for column in prices.values():
        column[cut:] = 1.5 * column[cut:][::-1]
    chosen = {
        "symbol": ["GBPUSD", "BTCUSDT", "WHAT_IS_THIS"][seed % 3],
        "preset": ["default", "article"][seed % 2],
        **{"stop_loss": "1.5atr", "entry_offset": ["0", "0.02%"][seed // 3], "spread": "0.002%"},
        **{"fee_pct": 0, "lots": 0.1, "learning_rate": 0.2},
    }
    whole, *others = (
        tdsignal.backtest(write_csv(b, "bars.csv"), **chosen)
        for b in (bars, bars[:cut], replace(bars, **prices))
    )
    closed = (whole.trades.exit_time < whole.signals.index[cut - 1]).sum()
    for other in others:
        assert other.signals[:cut].equals(whole.signals[:cut])
        assert other.equity[: cut - 1].equals(whole.equity[: cut - 1])
        assert other.trades[:closed].equals(whole.trades[:closed])
    assert closed > 0


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--sample --alpha nan", "alpha must be"),
        ("--sample --start 2017-06 --end 2017-02", "set start before end"),
        ("--sample --start 2030", "2017-01-01"),
        ("--sample --start 2017-02 --learn-from 2017-03", "is after start"),
        ("--sample --start 2017-12-29T18:00 --preset article", "needs 10 bars"),
        ("--sample --data x.csv", "exclude each other"),
        ("--sample --config missing.yaml", "missing.yaml"),
        ("--data missing.csv", "missing.csv"),
    ],
)
def test_bad_input_gives_status_2_one_message_and_no_output(run, flags, cause):
    result = run("backtest", *flags.split(), "--out", "run", "--json", status=2)
    assert cause in result.stderr and result.stderr.count("\n") == 1
    assert not result.stdout and not os.listdir()


def test_a_users_file_is_never_replaced_unasked(run):
    run("backtest", "--sample", "--out", "run")
    Path("run/trades.csv").write_text("my notes")
    assert "--overwrite" in run("backtest", "--sample", "--out", "run", status=2).stderr
    assert Path("run/trades.csv").read_text() == "my notes"
    run("backtest", "--sample", "--out", "run", "--overwrite")
    replay = ("backtest", "--sample", "--signals", "run/signals.csv", "--out", "run", "--overwrite")
    assert "another folder" in run(*replay, status=2).stderr
    assert (
        "Cannot write" in run("backtest", "--sample", "--out", "run/trades.csv/x", status=2).stderr
    )


def test_a_failure_to_draw_loses_no_csv(run, monkeypatch):
    run("backtest", "--sample", "--out", "run")
    before = contents("run")
    monkeypatch.setattr(BacktestResult, "html", lambda self: 1 / 0)
    assert "could not be drawn" in run("backtest", "--sample", "--out", "run").stderr
    assert contents("run") == before and not Path("run/report.html").exists()


def test_users_text_stays_text_in_csv_and_terminal(run):
    data = write_csv(random_bars(50), "=SUM(1,2) [red]é.csv")
    assert "[red]é" in run("backtest", "--data", data, "--symbol", "@x", "--out", "run").stdout
    summary = pd.read_csv("run/summary.csv").iloc[0]
    assert (summary.bars_origin, summary.symbol.lower()) == ("'=SUM(1,2) [red]é.csv", "'@x")


@pytest.mark.parametrize(
    "moves", [np.zeros(200), np.r_[np.ones(100), 9000, -9000, -np.ones(100)], np.arange(10.0) % 3]
)
def test_constant_prices_a_spike_and_ten_bars_give_a_plain_result(run, moves):
    data = write_csv(bars_from_moves(moves), "GBPUSD.csv")
    summary = json.loads(run("backtest", "--data", data, "--json", "--out", "run").stdout)
    assert (summary["bars"], summary["verdict"]) == (len(moves), "inconclusive")
    assert "nan" not in run("backtest", "--data", data).stdout.lower()
    assert Path("run/report.html").exists()


def test_daily_bars_are_written_as_dates(run):
    run("backtest", "--data", write_csv(random_bars(300, tf="1d"), "SPY.csv"), "--out", "run")
    assert pd.read_csv("run/equity.csv").time[1] == "2001-01-02"


@pytest.mark.parametrize("preset", ["default", "article"])
def test_a_real_year(run, shared, preset):
    flags = f"--symbol GBPUSD --tf 1h --start 2022-01-01 --end 2022-12-31 --preset {preset} --json"
    summary = json.loads(run("backtest", "--data-dir", shared / "market", *flags.split()).stdout)
    assert summary["bars"] == 6228
    assert summary["buy_hold_return_pct"] == pytest.approx(-10.6, abs=0.1)


def test_a_daily_runs_settings_keep_the_rollover_spread_for_hourly_bars(run, bars_file):
    daily = run("backtest", "--data", bars_file, "--tf", "1d", "--out", "daily").stdout
    hourly = run("backtest", "--config", "daily/config.yaml", "--tf", "1h").stdout
    assert "x5 at the rollover" in hourly and "at the rollover" not in daily


def test_a_spread_column_of_zeros_is_doubted(run, bars_file):
    pd.read_csv(bars_file).assign(spread=[0, 0, 7] * 1000).to_csv("GBPUSD.csv", index=False)
    assert "0 on 67%" in run("backtest", "--data", "GBPUSD.csv", "--spread", "file").stdout
    assert "0 on 67%" not in run("backtest", "--data", "GBPUSD.csv").stdout


def test_a_file_that_appears_during_the_run_is_kept(run, monkeypatch):
    def meanwhile(market):
        Path("run").mkdir()
        Path("run/trades.csv").write_text("mine")
        return run_backtest(market)

    monkeypatch.setattr("tdsignal.api.backtest.run_backtest", meanwhile)
    assert "--overwrite" in run("backtest", "--sample", "--out", "run", status=2).stderr
    assert Path("run/trades.csv").read_text() == "mine"


def test_what_a_killed_run_was_writing_is_cleared_away(run):
    Path("run/.tdsignal-writing-1/trades.csv").mkdir(parents=True)
    run("backtest", "--sample", "--out", "run")
    assert not list(Path("run").glob(".tdsignal-writing-*"))


def test_a_sweep_never_replaces_its_own_file(run):
    Path("best.yaml").write_text("sample: true\nsweep: {scale: [3, 5]}")
    refusal = run("sweep", "best.yaml", "--out", ".", "--overwrite", status=2).stderr
    assert "would replace" in refusal


def test_a_blank_spread_is_not_free(bars_file):
    bars = pd.read_csv(bars_file)[:5]
    filled = tdsignal.load_bars(bars.assign(spread=[np.nan, 7, np.nan, -1, 9]))
    assert filled.spread.tolist() == pytest.approx([7e-5] * 4 + [9e-5])
    with pytest.raises(tdsignal.SettingsError, match="there is no spread"):
        tdsignal.backtest(pd.read_csv(bars_file).assign(spread=np.nan), spread="file")


@pytest.mark.parametrize("price", [1.7e308, 3.4e38, 1e-200])
def test_an_absurd_price_is_refused_with_its_row(bars_file, price):
    bars = pd.read_csv(bars_file)
    bars.loc[7, ["open", "high", "low", "close"]] = price
    with pytest.raises(tdsignal.DataError, match="row 8: the open"):
        tdsignal.backtest(bars)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tdsignal.backtest(sample=True, pip=5e-324), "pip must be from 1e-20"),
        (lambda: tdsignal.backtest(np.ones(9)), "a path or a pandas DataFrame"),
        (lambda: tdsignal.sweep(sample=True, sweep={"seed": range(10**9)}), "values at most"),
        (lambda: tdsignal.sweep("a.yaml", config="b.yaml"), "both settings files"),
        (lambda: tdsignal.sweep(sample=True, sweep={"seed": [1]}, scheduler=3), "tcp://host"),
    ],
)
def test_calls_that_cannot_be_meant(call, message):
    with pytest.raises(tdsignal.SettingsError, match=message):
        call()
