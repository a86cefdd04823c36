"""Results that between them take every branch of the pages, and ways to read a page."""

import base64
import json
import re
from functools import cache

import numpy as np
import pandas as pd

import tdsignal
from benchmarks.series import bars_from_moves, random_bars

MARKUP = '</script><b id="leak">&amp;{{ 7*7 }}<!--'
SHORT = {"sample": True, "end": "2017-03-31"}
BUSY = {"label": "direction"}


def frame(bars):
    prices = {name: getattr(bars, name) for name in ("open", "high", "low", "close")}
    return pd.DataFrame(prices, index=pd.DatetimeIndex(bars.time, name="time"))


def on_signals(closes, signals, tf="1h", **settings):
    """Each bar opens at the close before it, and has no wicks."""
    time = pd.date_range("2021-01-04", periods=len(closes), freq=tf.replace("d", "D"))
    close = np.array(closes, float)
    open_ = np.r_[close[0], close[:-1]]
    high, low = np.maximum(open_, close), np.minimum(open_, close)
    bars = pd.DataFrame({"open": open_, "high": high, "low": low, "close": close}, time)
    return tdsignal.backtest(bars, signals=pd.Series(signals, time), **settings)


def _spiked():
    """Long enough to be thinned, with a dip of one bar that even steps would miss."""
    moves = np.random.default_rng(1).normal(size=130_003) * 0.2
    moves[70_001:70_003] = -300, 300
    return frame(bars_from_moves(moves, tf="1m"))


def _flipping(bars):
    return pd.Series(np.resize([1, 1, -1, -1], len(bars)), bars.index)


RECIPES = {
    "busy": lambda: tdsignal.backtest(sample=True, preset="article"),
    "late start": lambda: tdsignal.backtest(**SHORT, **BUSY, start="2017-02-01"),
    "no trades": lambda: tdsignal.backtest(**SHORT, caution=100),
    "edge": lambda: tdsignal.backtest(
        frame(random_bars(20_000, momentum=0.5)), symbol="GBPUSD", notional_pct=500
    ),
    "two bars": lambda: on_signals([1.5, 1.6], [1, 0], symbol="GBPUSD"),
    "flat prices": lambda: on_signals([2.5] * 40, [1, -1] * 20, symbol="GBPUSD"),
    "wiped out": lambda: on_signals(
        [100, 100, 101] + [400] * 90, [-1] * 93, "1d", symbol="AAPL", notional_pct=90
    ),
    "thinned": lambda: tdsignal.backtest(
        bars := _spiked(), signals=_flipping(bars), symbol="GBPUSD", spread=0, lots=0.1
    ),
    "thinned learner": lambda: tdsignal.backtest(_spiked()[:61_000], symbol="GBPUSD", **BUSY),
    "markup": lambda: tdsignal.sweep(
        frame(random_bars(600)),
        sweep={"symbol": [MARKUP, "B"], "scale": [3, 5]},
        min_trades=1,
        **BUSY,
    ),
    "sweep": lambda: tdsignal.sweep(
        **SHORT,
        **BUSY,
        sweep={"scale": [3, 5], "stop_loss": [10, 20, 40], "max_bars": [2, 9], "seed": [0, 1, 2]},
        holdout="25%",
        permutations=19,
    ),
    "long axis": lambda: tdsignal.sweep(
        **SHORT,
        **BUSY,
        sweep={"stop_loss": {"from": 1, "to": 90, "steps": 5000}},
        rank_by="max_drawdown_pct",
        holdout="50%",
    ),
    "seeds only": lambda: tdsignal.sweep(**SHORT, **BUSY, sweep={"seed": [0, 1, 2]}),
    "none ranked": lambda: tdsignal.sweep(
        **SHORT, sweep={"caution": [50, 100], "scale": [3, 5]}, holdout="25%", permutations=19
    ),
    "diverged": lambda: tdsignal.sweep(
        **SHORT,
        **BUSY,
        activation="relu",
        hidden="16x8",
        sweep={"learning_rate": [0.05, 1000], "gamma": [0.3, 0.6]},
        holdout="25%",
    ),
    "walk": lambda: tdsignal.walkforward(
        **SHORT, **BUSY, sweep={"scale": [3, 5, 10], "seed": [0, 1]}, train="3w", test="2w"
    ),
    "idle walk": lambda: tdsignal.walkforward(
        **SHORT, sweep={"caution": [50, 100]}, train="1mo", test="1mo", anchored=True
    ),
}


@cache
def result(name):
    return RECIPES[name]()


@cache
def html(name):
    return result(name).html()


def unpacked(value):
    if "packed" not in value:
        return value
    steps = np.frombuffer(base64.b64decode(value["packed"]), "<" + value["kind"])
    return (steps + np.float64(value["base"])) / 10.0 ** value["digits"]


def data(page, name):
    """The JSON of the first script or widget of that name."""
    opening = rf'(?:id="{name}"|data-widget="{name}"><script type="application/json")>'
    return json.loads(re.search(opening + "(.*?)</script>", page)[1], object_hook=unpacked)
