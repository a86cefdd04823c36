"""Today's call: the backtest's last row, on bars that are brought up to date."""

from dataclasses import replace
from typing import Any

import numpy as np

from tdsignal.learner.states import ACTIONS, state_in_words
from tdsignal.market.bars import Bars
from tdsignal.market.clock import WEEK
from tdsignal.market.sources import load_bars
from tdsignal.research.backtest import replay
from tdsignal.research.market import Supplied, open_market
from tdsignal.settings import Settings

WEEKS_COMPARED = 3


def latest_call(settings: Settings, supplied: Supplied, now: int) -> dict[str, Any]:
    """Flat and ready for JSON. `now` is in seconds since 1970."""
    settings = replace(settings, end=None)
    series = load_bars(settings, supplied.frame, refresh=True)
    # A file saved during a bar holds that bar unfinished.
    closed = np.searchsorted(series.time.view(np.int64), now - series.bar_seconds, "right")
    market = open_market(settings, supplied, series[: int(closed) or None])
    run = replay(market)
    bars, vote = market.bars, float(str(run.leg.votes[-1]))
    signal = int(np.sign(vote))
    call = {
        "symbol": bars.symbol or bars.origin,
        "tf": bars.tf,
        "time": bars.stamp(-1),
        "close": float(bars.close[-1]),
        "action": ACTIONS[1 - signal],
        "signal": signal,
        "vote": vote,
        "position": run.ledger.held,
        "age_seconds": now - int(bars.time[-1].astype(np.int64)) - bars.bar_seconds,
        "stale": is_stale(bars, now),
        "data_warnings": market.doubts,
    }
    if run.learnt:
        last = run.learnt.journal[-1]
        call |= {name: float(str(last[name])) for name in ("p_buy", "p_hold", "p_sell", "value")}
        for name in ("state", "projected"):
            call |= {name: int(last[name]), f"{name}_words": state_in_words(last[name])}
    return call


def is_stale(bars: Bars, now: int) -> bool:
    """Whether bars should have closed since the last one, going by the same hours of past weeks.

    So a weekend or a night does not make bars stale, and an intraday feed may lag by one bar.
    """
    opens = bars.time.view(np.int64)
    last, due = int(opens[-1]), now - bars.bar_seconds
    shifts = WEEK * np.arange(1, min((last - opens[0]) // WEEK, WEEKS_COMPARED) + 1)
    missing = (due - last) // bars.bar_seconds
    if len(shifts) and due - last < WEEK:
        then = np.searchsorted(opens, [due - shifts, last - shifts], "right")
        missing = np.median(then[0] - then[1])
    return bool(missing >= (2 if bars.intraday else 1))
