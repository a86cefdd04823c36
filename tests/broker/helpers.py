"""Small bars and settings for the broker's tests."""

import numpy as np

from tdsignal.broker import Leg, lay_tape, record, statistics
from tdsignal.market.bars import Bars
from tdsignal.market.instruments import with_instrument
from tdsignal.settings import parse, resolve, timeframe_seconds

FREE = {"spread": 0, "fee_pct": 0, "swap_long": 0, "swap_short": 0}
MONDAY = "2022-01-03T08:00"  # New York is five hours behind, so the rollover is at 22:00


def make_bars(rows, symbol="GBPUSD", tf="1h", first=MONDAY, times=None, **more):
    """A row is open, high, low and close, or one price for a bar that does not move."""
    prices = np.array([row if np.ndim(row) else [row] * 4 for row in rows], float)
    steps = np.datetime64(first, "s") + np.arange(len(rows)) * timeframe_seconds(tf)
    time = steps if times is None else np.array(times, "datetime64[s]")
    return Bars(time, *prices.T.copy(), symbol, tf, digits=5, **more)


def settings_for(bars, **raw):
    return with_instrument(resolve(parse(raw)), bars)


def run_votes(bars, votes, conversion=None, **raw):
    """Trade all the bars. Votes that are left out at the end are holds."""
    settings = settings_for(bars, **raw)
    votes = np.r_[votes, np.zeros(len(bars) - len(votes))].astype(np.float32)
    return record(lay_tape(bars, settings, conversion), [Leg(settings, votes, 0, len(bars))])


def figures(ledger):
    columns = statistics(ledger.tape, ledger.accounts, ledger.start, ledger.stop)
    return {name: column[0].item() for name, column in columns.items()}


def rows_of(ledger, *names):
    return list(zip(*(ledger.trades[name].tolist() for name in names), strict=True))


def read_shared(shared, name):
    import pandas as pd

    frame = pd.read_csv(shared / "market" / f"{name}.csv.gz")
    time = np.array(frame.time.str.removesuffix("Z"), "datetime64[s]")
    prices = (frame[column].to_numpy(float) for column in ("open", "high", "low", "close"))
    spread = frame.spread.to_numpy() * 1e-5 if "spread" in frame else None
    return Bars(time, *prices, *name.split("_")[:2], digits=5, spread=spread)


def rough_bars(rng, count, symbol="GBPUSD", tf="1h", price=1.25):
    """Bars with gaps in price and time, on a coarse grid, so that levels are often hit exactly."""
    pip = 0.01 if price > 50 else 0.0001
    gaps = rng.integers(-40, 41, count) * (rng.random(count) < 0.1)
    bodies = rng.integers(-15, 16, count)
    close = np.cumsum(gaps + bodies)
    open_ = close - bodies
    high = np.maximum(open_, close) + rng.integers(0, 12, count)
    low = np.minimum(open_, close) - rng.integers(0, 12, count)
    steps = np.cumsum(1 + rng.integers(0, 70, count) * (rng.random(count) < 0.03))
    first = np.datetime64("2022-02-20", "s") + rng.integers(0, 4) * 3600 * (tf == "4h")
    return make_bars(
        (price + np.column_stack([open_, high, low, close]) * pip).round(5),
        symbol,
        tf,
        times=first + steps * timeframe_seconds(tf),
        spread=rng.integers(0, 4, count) * pip,
    )


def rough_votes(rng, count):
    """Runs of strong votes, weak votes and holds."""
    choices = rng.choice([-100, -60, -10, -5, 0, 0, 5, 10, 60, 100], count)
    return choices.repeat(rng.integers(1, rng.integers(2, 30), count))[:count].astype(np.float32)


CHOICES = {
    "threshold_open": [0, 50, 60],
    "threshold_close": [0, 60, 100],
    "on_hold": ["close"],
    "direction": ["long", "short"],
    "trade_hours": ["8-17", "22:30-6"],
    "delay_bars": [1, 3],
    "entry_offset": [5, -5, 20, "0.3atr", "-0.05%"],
    "expiration": [1, 2, 9],
    "stop_loss": [1, 10, 30, "0.2%", "1.5atr"],
    "take_profit": [5, 30, "0.3%", "2atr"],
    "trailing_stop": [15, "0.2%", "2atr"],
    "max_bars": [1, 2, 7],
    "spread": [0, 3, "0.02%", "0.05atr", "file"],
    "min_spread": [0, 4],
    "rollover_spread": [1, 10],
    "slippage": [1, "0.01%", "0.02atr"],
    "commission": [3.5],
    "fee_pct": [0.01],
    "swap_long": [-6, 2, "-20%", "5%"],
    "swap_short": [-6, 2, "-20%", "5%"],
    "deposit": [1500, 250_000],
    "leverage": [1, 500, 2000],
    "stop_out_pct": [0, 90, 100],
}
SIZES = [{}, {"notional_pct": 3000}, {"lots": 0.3}, {"lots": 7}, {"margin_pct": 80}]


def rough_settings(rng, intraday=True):
    raw = {name: pick(rng, values) for name, values in CHOICES.items() if rng.random() < 0.35}
    if not intraday:
        raw.pop("trade_hours", None)
    by_risk = [{"risk_pct": 2}] * 2 if raw.keys() & {"stop_loss", "trailing_stop"} else []
    return raw | pick(rng, SIZES + by_risk)


def pick(rng, values):
    return values[rng.integers(len(values))]
