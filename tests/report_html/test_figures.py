"""What the pages say, against the result's own tables and answers worked out by hand."""

import itertools
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import tdsignal
from tdsignal.broker import STATISTICS
from tdsignal.learner.states import STATES
from tdsignal.report.html import backtest_page
from tdsignal.report.html.account import account, years
from tdsignal.report.html.evidence import checks, luckiest_trial, search_checks
from tdsignal.report.html.learner import hit_rates, learner, markov, projection
from tdsignal.report.html.pieces import spans
from tests.report_html.pages import RECIPES, SHORT, data, html, on_signals, result


def test_the_curves_are_those_of_equity_csv():
    run, series = result("late start"), data(html("late start"), "series")
    equity = run.equity["equity"]
    assert series["time"].tolist() == [time.timestamp() for time in equity.index]
    np.testing.assert_allclose(series["equity"]["last"], equity, atol=0.0051)
    assert -series["drawdown"].min() == pytest.approx(run.summary["max_drawdown_pct"], abs=0.0051)
    held = 100 * (series["held"]["last"][-1] / 10_000 - 1)
    assert held == pytest.approx(run.summary["buy_hold_return_pct"], abs=0.001)


def test_trades_point_at_their_own_bars():
    series, trades = (data(html("late start"), name) for name in ("series", "trade-list"))
    table = result("late start").trades
    for end in ("entry", "exit"):
        times = series["time"][trades[end]["bar"].astype(int)]
        assert times.tolist() == [time.timestamp() for time in table[f"{end}_time"]]
    np.testing.assert_allclose(trades["profit"], table["profit"], atol=0.0051)
    assert trades["costs"].sum() == pytest.approx(result("late start").summary["total_costs"], 0.01)


def test_the_bands_are_the_range_of_the_other_backtests():
    run, bands = result("late start"), data(html("late start"), "account")["bands"]
    bars, step = len(run.equity), bands["step"]
    measured = np.unique([*range(step - 1, bars, step), bars - 1])
    times = tdsignal.load_bars(sample=True).index
    untraded = times.get_loc(run.equity.index[0])
    starts = [str(times[untraded * quarter // 4].tz_localize(None)) for quarter in (1, 2, 3, 4)]
    others = {
        "starts": [{"learn_from": start, "seed": seed} for start in starts for seed in (0, 1)],
        "seeds": [{"seed": seed} for seed in range(8)],
    }
    assert [band["name"] for band in bands["ranges"]] == list(others)
    for band, changes in zip(bands["ranges"], others.values(), strict=True):
        curves = np.array([tdsignal.backtest(**run.settings | c).equity.equity for c in changes])
        for edge, wanted in (("below", curves.min(0)), ("above", curves.max(0))):
            drawn = run.equity.equity.to_numpy()[measured] + band[edge]
            np.testing.assert_allclose(drawn, wanted[measured], rtol=1e-9, atol=0.006)


def test_thinning_keeps_the_extremes_and_says_so():
    run, page = result("thinned"), html("thinned")
    series, trades = data(page, "series"), data(page, "trade-list")
    assert len(series["time"]) == 26_001
    assert "130,003 bars are joined 5 at a time" in page
    assert series["low"].min() == run._run.market.bars.low.min()
    assert series["equity"]["low"].min() == pytest.approx(run.equity["equity"].min(), abs=0.0051)
    assert series["equity"]["high"].max() == pytest.approx(run.equity["equity"].max(), abs=0.0051)
    assert -series["drawdown"].min() == pytest.approx(run.summary["max_drawdown_pct"], abs=0.0051)

    assert trades["count"] <= 30_000 < len(run.trades)
    assert f"{trades['count']:,} of the {len(run.trades):,} trades" in page
    for name in ("profit", "mae", "mfe"):
        assert {run.trades[name].argmin() + 1, run.trades[name].argmax() + 1} & {*trades["number"]}
        assert trades[name].max() == pytest.approx(run.trades[name].max(), abs=0.0051)
    assert "Thinned" not in html("busy")


def test_a_year_compounds_its_months():
    closes = [100] * 27 + [110] * 28 + [99] * 2  # up on 31 January, and down on 28 February
    free = {"spread": 0, "fee_pct": 0, "commission": 0, "swap_long": 0, "slippage": 0}
    (year,) = years(on_signals(closes, [1] * 57, "1d", symbol="AAPL", **free)._run.ledger)
    texts = [month and month["text"] for month in year["months"]]
    assert texts == ["+10.00", "-10.00", "0.00", *[None] * 9]
    assert (year["year"], year["total"]["text"]) == (2021, "-1.00")


def test_costs_lead_from_the_gross_profit_to_the_net():
    run = on_signals(
        [1.5, 1.5, 1.51], [1, 0, 0], symbol="GBPUSD", lots=1, spread=2, commission=3, slippage=0
    )._run
    costs = {row.label: row.text for row in account(run.ledger, run.statistics)["costs"]}
    assert costs == {
        "Before costs": "+1,000.00",
        "Spread": "-20.00",
        "Slippage": "0.00",
        "Commission": "-6.00",
        "Swap": "0.00",
        "Net profit": "+974.00",
    }


def test_bars_share_one_scale_around_zero():
    rows = spans([("a", "", "", 0, 3), ("b", "", "", 0, -1), ("c", "", "", 3, 2)])
    assert [row[3:] for row in rows] == [(25, 75, 25), (0, 25, 25), (75, 25, 25)]


def test_every_statistic_and_assumption_is_there():
    page = html("busy")
    assert all(f"<dt>{statistic.label}</dt>" in page for statistic in STATISTICS.values())
    assert "risk-free rate is 0" in page
    assert "https://www.tradingview.com/" in page[page.index("<footer>") : page.index("</footer>")]


@pytest.mark.parametrize(
    ("symbol", "origin", "adjusted"),
    [
        ("AAPL", "Yahoo AAPL", True),
        ("AAPL", "the store, from Yahoo AAPL, resampled from 1h", True),
        ("AAPL", "Yahoo AAPL.csv", False),
        ("GBPUSD", "Yahoo GBPUSD=X", False),
    ],
)
def test_only_yahoos_stocks_are_said_to_be_adjusted(symbol, origin, adjusted):
    run = result("wiped out")._run
    market = replace(run.market, bars=replace(run.market.bars, symbol=symbol, origin=origin))
    assert ("splits and dividends" in backtest_page(replace(run, market=market))) == adjusted


def test_hit_rates_by_hand():
    close = np.array([1, 2, 3, 2, 2, 3, 4.0])  # up, up, down, unchanged, up, up
    votes = np.array([50, -50, 50, 50, 0, 50, -50])
    buys, sells, both = hit_rates(votes, close)
    assert buys == pytest.approx(("Buy calls", 3, 200 / 3, 80))
    assert sells == pytest.approx(("Sell calls", 1, 0, 20))
    assert both == pytest.approx(("All calls", 4, 50, 65))
    assert sells.margin_pct == pytest.approx(1.96 * 40)
    assert hit_rates(0 * votes, close) == []


def test_the_projection_by_hand():
    states, projected = np.array([-1, 0, 4, 4, 4, 8]), np.array([-1, 4, 4, 0, 4, 0])
    assert projection(states, projected)[1:] == (4, 50, 75)


def test_a_state_that_was_never_left_has_no_odds():
    rows = markov(np.array([[1.0, 3.0], [0.0, 0.0]]))
    assert [[cell["odds"] for cell in row] for row in rows] == [[0.25, 0.75], [0, 0]]


@pytest.mark.parametrize(("name", "column"), [("edge", "state"), ("busy", "projected")])
def test_the_grid_counts_what_signals_csv_shows(name, column):
    cells, signals = learner(result(name)._run)["states"], result(name).signals
    assert len(cells) == STATES
    for state, cell in enumerate(cells):
        calls = signals["signal"][signals[column] == state]
        assert cell["visits"] == len(calls)
        if len(calls):
            assert cell["calls"]["sell"] == pytest.approx((calls < 0).mean())
            assert cell["action"] == {1: "buy", 0: "hold", -1: "sell"}[calls.iloc[-1]]


def test_the_checks_all_pass_just_where_the_verdict_is_edge():
    changes = {
        "trades": [0, 29, 30],
        "sharpe_low": [None, 0.0, 0.5],
        "net_profit": [0.0, 5.0],
        "wiped_out": [False, True],
        "shift_p_value": [None, 0.001, 0.009, 0.01, 0.04, 0.05],
        "stressed_profit": [0.0, 1.0],
        "profit_without_rollover": [None, 0.0, 1.0],
        "start_share": [0.4, 0.5],
    }
    sound = result("edge")._run.luck
    assert sound.verdict == "edge"
    for values in itertools.product(*changes.values()):
        luck = replace(sound, **dict(zip(changes, values, strict=True)))
        assert all(check.passed for check in checks(luck)) == (luck.verdict == "edge")

    changes = {
        "deflated_sharpe": [0.94, 0.95],
        "search_shift_p_value": [0.001, 0.009, 0.01, 0.04, 0.05],
        "holdout_return_pct": [None, 0.0, 1.0],
        "permutation_p_value": [None, 0.05, 0.06],
    }
    for values in itertools.product(*changes.values()):
        luck = replace(
            result("sweep")._sweep.luck, best=sound, **dict(zip(changes, values, strict=True))
        )
        assert all(check.passed for check in search_checks(luck)) == (luck.verdict == "edge")


def test_the_luckiest_trial_is_as_simulated():
    luck = result("sweep")._sweep.luck
    odds, error = luckiest_trial(luck), (luck.best.bars_per_year / luck.best.moments[1]) ** 0.5
    winners = np.random.default_rng(0).normal(0, error, (40_000, luck.trials)).max(axis=1)
    assert odds["heights"] == pytest.approx(np.histogram(winners, odds["edges"])[0] / 400, abs=0.6)
    assert odds["marks"][0]["value"] == pytest.approx(result("sweep").summary["sharpe"], rel=0.01)


def test_the_holdout_plot_pools_seeds_by_their_median():
    rows = result("sweep").rows
    medians = (
        rows[rows["status"] == "ranked"].groupby("rank")[["sharpe", "holdout_sharpe"]].median()
    )
    dots = data(html("sweep"), "scatter")
    assert dots["numbers"].tolist() == medians.index.tolist()
    np.testing.assert_allclose(np.c_[dots["x"], dots["y"]], medians, atol=1e-5)
    assert dots["correlation"] == pytest.approx(medians.corr().iloc[0, 1])


def test_a_wide_sweep_keeps_its_winner_and_says_how_it_is_thinned():
    page = html("long axis")
    dots = data(page, "scatter")
    assert dots["numbers"][0] == 1
    assert f"{len(dots['x']):,} of 5,000 settings are drawn" in page
    assert "these are the best 200" in page


def test_unranked_settings_are_named_and_not_numbered():
    assert data(html("diverged"), "table")["columns"][0]["texts"] == ["1", "2", *["diverged"] * 2]
    assert set(data(html("none ranked"), "table")["columns"][0]["texts"]) == {"too few trades"}
    assert "Nothing qualified" in html("none ranked")


@pytest.mark.parametrize("name", ["late start", "sweep", "walk"])
def test_the_same_run_gives_the_same_page(name):
    assert RECIPES[name]().html() == html(name)


def test_a_page_names_no_folder(tmp_path):
    bars = tmp_path / "private" / "EURUSD_1h.csv"
    bars.parent.mkdir()
    tdsignal.load_bars(**SHORT).to_csv(bars)
    page = tdsignal.backtest(bars).html()
    assert "EURUSD_1h.csv" in page
    assert "private" not in page


def test_drawing_needs_no_pandas():
    code = "import sys, tdsignal; tdsignal.backtest(sample=True).html(); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert "jinja2" in done.stdout.split()
    assert "pandas" not in done.stdout.split()


def test_ten_years_of_hours_are_whole_and_small(shared):
    run = tdsignal.backtest(shared / "market" / "GBPUSD_1h.csv.gz", label="direction", max_bars=1)
    page = run.html()
    assert len(data(page, "series")["time"]) == 58_702
    assert len(run.trades) > 25_000
    assert len(page.encode()) < 8_000_000
