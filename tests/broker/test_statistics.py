"""Every statistic again, with pandas, from nothing but the trades, the equity and the bars."""

import math
import re
from itertools import groupby
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from tdsignal.broker import (
    EXIT_REASONS,
    STATISTICS,
    buy_and_hold,
    monthly_returns,
    profit_by_hour,
)
from tests.broker.helpers import (
    FREE,
    figures,
    make_bars,
    rough_bars,
    rough_settings,
    rough_votes,
    run_votes,
)

# Orders that never became trades, and what bars hid. The reference broker checks these.
NOT_IN_THE_FILES = {"refused_too_small", "refused_no_margin", "expired_orders", "ambiguous_bars"}


def drawdowns(curve):
    fall = curve.cummax() - curve
    return fall.max(), 100 * (fall / curve.cummax()).max(), curve[0] - curve.min()


def from_equity(equity, prices, years):
    returns, per_year = equity.pct_change().dropna(), (len(equity) - 1) / years
    return {
        "bars": len(returns),
        "bars_per_year": per_year,
        "net_profit": equity.iloc[-1] - equity[0],
        "final_equity": equity.iloc[-1],
        "return_pct": 100 * (equity.iloc[-1] / equity[0] - 1),
        "cagr_pct": 100 * ((equity.iloc[-1] / equity[0]) ** (1 / years) - 1),
        "sharpe": returns.mean() / returns.std() * per_year**0.5,
        "sortino": returns.mean() * (per_year / returns.clip(upper=0).pow(2).mean()) ** 0.5,
        "max_drawdown": drawdowns(equity)[0],
        "max_drawdown_pct": drawdowns(equity)[1],
        "absolute_drawdown": drawdowns(equity)[2],
        "recovery_factor": (equity.iloc[-1] - equity[0]) / drawdowns(equity)[0],
        "wiped_out": int(equity.iloc[-1] <= 0),
        "buy_hold_return_pct": 100 * (prices.iloc[-1] / prices[0] - 1),
        "buy_hold_sharpe": prices.pct_change().mean() / prices.pct_change().std() * per_year**0.5,
        "buy_hold_max_drawdown_pct": drawdowns(prices)[1],
    }


def from_trades(trades, deposit):
    profit, count = trades.profit, len(trades)
    balance = pd.Series([deposit, *(deposit + profit.cumsum())])
    line = np.polyval(np.polyfit(balance.index, balance, 1), balance.index)
    hours = (trades.exit_time - trades.entry_time).dt.total_seconds() / 3600
    streaks = [(won, list(run)) for won, run in groupby(profit, lambda money: money > 0)]
    pairs = 2 * (profit > 0).sum() * (profit <= 0).sum()
    found = {
        "trades": count,
        "gross_profit": profit[profit > 0].sum(),
        "gross_loss": profit[profit < 0].sum(),
        "profit_factor": profit[profit > 0].sum() / -profit[profit < 0].sum(),
        "win_rate_pct": 100 * (profit > 0).mean(),
        "expected_payoff": profit.mean(),
        "balance_max_drawdown": drawdowns(balance)[0],
        "balance_max_drawdown_pct": drawdowns(balance)[1],
        "balance_absolute_drawdown": drawdowns(balance)[2],
        "ahpr": (balance / balance.shift()).mean(),
        "ghpr": (balance / balance.shift()).prod() ** (1 / count),
        "lr_correlation": np.corrcoef(balance.index, balance)[0, 1],
        "lr_standard_error": (((balance - line) ** 2).sum() / (count - 1)) ** 0.5,
        "z_score": (count * (len(streaks) - 0.5) - pairs)
        / math.sqrt(pairs * (pairs - count) / (count - 1)),
        "average_hold_hours": hours.mean(),
        "shortest_hold_hours": hours.min(),
        "longest_hold_hours": hours.max(),
        "spread_cost": trades.spread_cost.sum(),
        "slippage_cost": trades.slippage_cost.sum(),
        "commission_cost": trades.commission.sum(),
        "swap_cost": -trades.swap.sum(),
        **{f"exits_{reason}": (trades.exit_reason == reason).sum() for reason in EXIT_REASONS},
    }
    found["total_costs"] = sum(value for name, value in found.items() if name.endswith("_cost"))
    for side in ("long", "short"):
        found[f"{side}_trades"] = (trades.side == side).sum()
        found[f"{side}_win_rate_pct"] = 100 * (profit[trades.side == side] > 0).mean()
    for one, many, sign in (("win", "wins", 1), ("loss", "losses", -1)):
        some = profit[sign * profit > 0]
        runs = [run for won, run in streaks if won == (sign > 0)]
        found[many], found[f"average_{one}"] = len(some), some.mean()
        found[f"largest_{one}"] = max(some, key=abs)
        found[f"longest_{one}_streak"] = max(map(len, runs))
        found[f"average_{one}_streak"] = np.mean(list(map(len, runs)))
        found[f"largest_{one}_streak"] = max(map(sum, runs), key=abs)
    for name in ("mae", "mfe"):
        found[f"average_{name}"], found[f"largest_{name}"] = trades[name].mean(), trades[name].max()
    return found


def test_every_statistic_follows_from_the_trades_and_the_equity():
    compared = 0
    for seed in range(40):
        rng = np.random.default_rng(seed)
        bars = rough_bars(rng, 1500)
        ledger = run_votes(bars, rough_votes(rng, 1500), **rough_settings(rng))
        found = figures(ledger)
        if min(found["wins"], found["losses"]) < 2 or found["wiped_out"]:
            continue
        years = (bars.time[-1] - bars.time[0] + np.timedelta64(1, "h")) / np.timedelta64(
            31_557_600, "s"
        )
        equity, prices = [ledger.deposit, *ledger.equity], [bars.open[0], *bars.close]
        expected = from_equity(pd.Series(equity), pd.Series(prices), years)
        expected |= from_trades(pd.DataFrame(ledger.trades), ledger.deposit)
        expected["exposure_pct"] = 100 * np.mean(ledger.position != 0)
        assert expected.keys() == STATISTICS.keys() - NOT_IN_THE_FILES
        assert {name: found[name] for name in expected} == approx(expected, 1e-7, 1e-9, nan_ok=True)
        compared += 1
    assert compared >= 20


def with_profits(pips):
    """One lot of GBPUSD, bought afresh at each open."""
    prices = 1.25 + np.cumsum([0, 0, *pips]) * 1e-4
    return run_votes(make_bars(prices), [100] * len(pips), lots=1, max_bars=1, **FREE)


def test_the_z_score_of_30_trades_with_11_wins_in_16_runs():
    outcomes = ([1, 1, -1, -1, -1] * 3 + [1, -1, -1] * 5)[:30]
    found = figures(with_profits(outcomes))
    assert (found["trades"], found["wins"]) == (30, 11)
    assert found["z_score"] == approx(0.63, abs=0.005)


def test_three_trades_by_hand():
    found = figures(with_profits([100, -220, 176]))  # balances of 11,000, 8,800 and 10,560
    expected = {
        "ahpr": (1.1 + 0.8 + 1.2) / 3,
        "ghpr": 1.056 ** (1 / 3),
        "profit_factor": 2760 / 2200,
        "recovery_factor": 560 / 2200,
        "max_drawdown_pct": 20,
        "absolute_drawdown": 1200,
        "exposure_pct": 60,
    }
    assert {name: found[name] for name in expected} == approx(expected)


def test_what_is_undefined_is_nan_and_never_infinite():
    idle, winning = figures(run_votes(make_bars([1.25]), [])), figures(with_profits([10, 10]))
    for name in ("sharpe", "sortino", "win_rate_pct", "ghpr", "ahpr", "largest_win", "largest_mae"):
        assert math.isnan(idle[name]), name
    for name in ("profit_factor", "sortino", "recovery_factor", "z_score", "largest_loss"):
        assert math.isnan(winning[name]), name
    assert (idle["trades"], idle["net_profit"], idle["max_drawdown_pct"]) == (0, 0, 0)
    for name, value in [*idle.items(), *winning.items()]:
        assert not math.isinf(value)
        assert isinstance(value, int) == (STATISTICS[name].unit in ("count", "flag")), name
        assert str(value) != "-0.0", name


def test_monthly_returns_profit_by_hour_and_buy_and_hold():
    times = ["2022-01-30T08", "2022-01-31T09", "2022-01-31T23", "2022-03-01T00", "2022-03-02T05"]
    bars = make_bars([1.0, 1.0, 1.1, 1.2, 0.9], times=times)
    ledger = run_votes(bars, [100, 0, -100], lots=0.1, **FREE)
    months, returns = monthly_returns(ledger)
    assert months.astype(str).tolist() == ["2022-01", "2022-03"]
    assert returns == approx([10, 100 * 4000 / 11_000])
    assert profit_by_hour(ledger) == approx([3000] + [0] * 8 + [2000] + [0] * 14)
    assert buy_and_hold(ledger) == approx([10_000, 10_000, 11_000, 12_000, 9000])


@pytest.mark.parametrize("name", STATISTICS)
def test_the_manual_defines_each_statistic(name):
    manual = (Path(__file__).parents[2] / "docs" / "statistics.md").read_text(encoding="utf-8")
    assert re.search(rf"^\|[^|]*`{name}`", manual, re.MULTILINE)
