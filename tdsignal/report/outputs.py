"""The columns of each CSV file, and the summaries that --json prints."""

from typing import Any

import numpy as np

from tdsignal.broker import Ledger
from tdsignal.learner.states import NO_STATE
from tdsignal.market.bars import Bars, Times
from tdsignal.report.tables import Columns
from tdsignal.research.backtest import Backtest
from tdsignal.research.market import Market
from tdsignal.settings import plain
from tdsignal.settings.declared import INSTRUMENT_SETTINGS


def as_written(bars: Bars, times: Times) -> Times:
    """Daily bars go by their date."""
    return times if bars.intraday else times.astype("datetime64[D]")


def trade_columns(ledger: Ledger) -> Columns:
    columns = {name: c for name, c in ledger.trades.items() if not name.endswith("_bar")}
    times = ("entry_time", "exit_time")
    return columns | {name: as_written(ledger.tape.bars, columns[name]) for name in times}


def equity_columns(ledger: Ledger) -> Columns:
    bars = ledger.tape.bars
    return {
        "time": as_written(bars, bars.time[ledger.start : ledger.stop]),
        "balance": ledger.balance,
        "equity": ledger.equity,
        "position": ledger.position,
    }


def signal_columns(run: Backtest) -> Columns:
    bars, traded = run.market.bars, slice(run.market.start, None)
    votes = run.votes[traded]
    names = ("state", "projected", "value", "p_buy", "p_hold", "p_sell")
    learnt: dict[str, Any] = dict.fromkeys(names, np.full(len(votes), np.nan, np.float32))
    if run.learnt:
        learnt = {name: run.learnt.journal[name][traded] for name in names}
        learnt |= {name: np.ma.masked_equal(learnt[name], NO_STATE) for name in names[:2]}
    time = as_written(bars, bars.time[traded])
    return {"time": time, **learnt, "vote": votes, "signal": np.sign(votes).astype(np.int8)}


def run_summary(market: Market, ledger: Ledger, statistics: dict[str, Any]) -> dict[str, Any]:
    """What every summary holds: the statistics, and the bars and terms behind them."""
    bars = market.bars
    return {
        "symbol": bars.symbol or None,
        "tf": bars.tf,
        "start": bars.stamp(ledger.start),
        "end": bars.stamp(ledger.stop - 1),
        **statistics,
        **{name: plain(getattr(market.settings, name)) for name in INSTRUMENT_SETTINGS},
        "account_currency": market.tape.currency,
        "deposit": market.settings.deposit,
        "price_side": bars.price_side,
        "bars_origin": bars.origin,
        "bars_hash": bars.digest,
        "data_warnings": market.doubts,
    }


def backtest_summary(run: Backtest) -> dict[str, Any]:
    summary = run_summary(run.market, run.ledger, run.statistics) | run.luck.summary()
    for name, kind in (("seed", "seeds"), ("learning_start", "starts")):
        returns = run.variants[kind].return_pct.tolist() if kind in run.variants else []
        summary[f"{name}_return_min_pct"] = min(returns, default=None)
        summary[f"{name}_return_max_pct"] = max(returns, default=None)
    return summary | {"last_signal": int(np.sign(run.votes[-1]))}
