"""Seeded synthetic bars, so that benchmarks and tests need no data that anyone tuned to."""

from pathlib import Path

import numpy as np

from tdsignal.market.bars import Bars


def bars_from_moves(moves, seed=0, unit=0.001, first_price=1.25, symbol="GBPUSD", tf="1h"):
    """Round-the-clock bars whose close moves by about `unit` times each of `moves`."""
    rng = np.random.default_rng([seed, 1])
    close = (first_price * np.exp(np.cumsum(moves) * unit / first_price)).round(5)
    open_ = np.r_[first_price, close[:-1]]
    wicks = np.abs(rng.normal(0, 0.4 * unit, (2, len(close)))) * close / first_price
    high = (np.maximum(open_, close) + wicks[0]).round(5)
    low = (np.minimum(open_, close) - wicks[1]).round(5)
    step = np.timedelta64(int(tf[:-1]), tf[-1].replace("d", "D"))
    time = np.datetime64("2001-01-01", "s") + np.arange(len(close)) * step
    return Bars(time, open_, high, low, close, symbol, tf, digits=5, origin="synthetic")


def random_bars(count, seed=0, tf="1h", momentum=0.0):
    """A random walk, in which each move carries on `momentum` of the surprise before it."""
    noise = np.random.default_rng(seed).normal(size=count + 1)
    return bars_from_moves(noise[1:] + momentum * noise[:-1], seed, 0.001 * calm(count), tf=tf)


def calm(count):
    """Long walks take smaller steps, to stay near their start.

    A spread of this many pips shrinks with them, so that a learner trades as often on any length.
    """
    return min(1.0, (50_000 / count) ** 0.5)


def write_csv(bars, path):
    """Write bars as a clean file, and return its path."""
    import pyarrow as pa
    from pyarrow import csv

    columns = {name: getattr(bars, name) for name in ("time", "open", "high", "low", "close")}
    csv.write_csv(pa.table(columns), path, csv.WriteOptions(quoting_header="none"))
    return Path(path)
