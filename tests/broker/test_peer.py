"""Trade for trade against backtesting.py, on real bars."""

import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from tdsignal.market.sources import load_bars
from tdsignal.settings import resolve
from tests.broker.helpers import FREE, read_shared, run_votes

backtesting = pytest.importorskip("backtesting")
UNITS, FEE, CASH = 10_000, 0.0001, 1e7
STOP, TARGET = 10.05, 8.05  # off the price grid, since it has no tolerance for an exact touch


def peer_trades(bars, signal, stop=None, target=None):
    class Follow(backtesting.Strategy):
        def init(self):
            pass

        def next(self):
            row = len(self.data) - 1
            side = signal[row]
            if side and side != np.sign(self.position.size) and row + 1 < len(bars):
                # It takes levels as prices, so it is told the next open, from which ours are set.
                fill = bars.open[row + 1]
                levels = {"sl": fill - side * stop, "tp": fill + side * target} if stop else {}
                (self.buy if side > 0 else self.sell)(size=UNITS, **levels)

    columns = {name.title(): getattr(bars, name) for name in ("open", "high", "low", "close")}
    frame = pd.DataFrame(columns, pd.DatetimeIndex(bars.time))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        test = backtesting.Backtest(frame, Follow, cash=CASH, commission=FEE, exclusive_orders=True)
        return test.run()._trades


def our_trades(bars, signal, **raw):
    raw = FREE | {"lots": UNITS / 100_000, "fee_pct": 100 * FEE, "deposit": CASH} | raw
    trades = pd.DataFrame(run_votes(bars, 100 * signal, **raw).trades)
    return trades[trades.exit_reason != "end"]


def assert_same(ours, theirs):
    assert ours.entry_bar.tolist() == theirs.EntryBar.tolist()
    assert ours.exit_bar.tolist() == theirs.ExitBar.tolist()
    assert (ours.side == "long").tolist() == (theirs.Size > 0).tolist()
    assert_allclose(ours.entry_price, theirs.EntryPrice, atol=1e-12)
    assert_allclose(ours.exit_price, theirs.ExitPrice, atol=1e-12)
    assert_allclose(ours.profit, theirs.PnL, atol=1e-7)


@pytest.fixture(params=["sample", "GBPUSD_1h"])
def bars(request):
    if request.param == "sample":
        return load_bars(resolve({"sample": True}))
    return read_shared(request.getfixturevalue("shared"), request.param)[-20_000:]


def signals(bars):
    signal = np.random.default_rng(0).choice([-1, 0, 1], len(bars), p=[0.3, 0.4, 0.3])
    signal[0] = 0  # it starts at the second bar
    # It refuses levels that are not either side of the last close.
    signal[:-1][abs(bars.open[1:] - bars.close[:-1]) > (TARGET - 1) * 1e-4] = 0
    # A strategy of its kind cannot act on a level that the coming open passes, so none repeats.
    rows = np.flatnonzero(signal)
    signal[rows[1:][np.diff(signal[rows]) == 0]] = 0
    return signal


def test_without_levels(bars):
    signal = signals(bars)
    ours = our_trades(bars, signal)
    assert len(ours) > 1500
    assert_same(ours, peer_trades(bars, signal))


def test_with_a_stop_and_a_target(bars):
    signal = signals(bars)
    ours = our_trades(bars, signal, stop_loss=STOP, take_profit=TARGET)
    theirs = peer_trades(bars, signal, STOP * 1e-4, TARGET * 1e-4)
    assert ours.exit_reason.value_counts()[["stop_loss", "take_profit"]].min() > 300
    # Where a bar opens past the target and then reaches the stop, it wrongly takes the stop.
    side, rows = np.where(ours.side == "long", 1, -1), ours.exit_bar
    worst = np.where(side > 0, bars.low[rows], bars.high[rows])
    gapped = side * (bars.open[rows] - ours.entry_price) > TARGET * 1e-4
    wrong = (gapped & (side * (ours.entry_price - worst) > STOP * 1e-4)).to_numpy()
    assert wrong.sum() < 10
    assert_same(ours[~wrong], theirs[~wrong])
