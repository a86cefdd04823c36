"""A peer's sweep speed:  throughput.py PEER BARS.csv TRADES

The peer is handed ready signals that give about TRADES trades, with a stop and a target, and
yields the return, Sharpe ratio, drawdown and trades of each. Imports, compiling and making the
signals are not timed. Prints million bar-configurations a second, and the mean of the trades.
"""

import sys
import time

import numpy as np
import pandas as pd

LEVEL = 0.004
SECONDS = 3


def with_raptorbt(bars, entries, exits):
    import raptorbt

    config = raptorbt.BacktestConfig(initial_capital=1e6, fees=0.00004, fill_timing="next_bar_open")
    config.set_fixed_stop(LEVEL)
    config.set_fixed_target(LEVEL)
    times = bars.index.as_unit("ns").asi8
    columns = [bars[name].to_numpy() for name in ("open", "high", "low", "close")]
    volume = np.ones(len(bars))

    def run():
        pairs = enumerate(zip(entries[:20], exits, strict=False))
        items = [raptorbt.BatchSingleItem(str(number), *pair) for number, pair in pairs]
        results = raptorbt.batch_single_backtest(times, *columns, volume, items, config)
        return [result.metrics.total_trades for _, result in results]

    return run


def with_vectorbt(bars, entries, exits):
    import vectorbt

    prices = {name: bars[name] for name in ("open", "high", "low")}
    terms = {"sl_stop": LEVEL, "tp_stop": LEVEL, "fees": 0.00004, "freq": "1h"}

    def run():
        run = vectorbt.Portfolio.from_signals(bars.close, entries.T, exits.T, **prices, **terms)
        run.total_return(), run.sharpe_ratio(), run.max_drawdown()
        return run.trades.count().tolist()

    return run


def main(peer, path, trades):
    bars, trades = pd.read_csv(path, index_col=0, parse_dates=True), float(trades)
    draws, share = np.random.default_rng(0).random((100, len(bars))), 2 * trades / len(bars)
    for _ in range(4):  # stops add trades, so aim again
        run = globals()[f"with_{peer}"](bars, draws < share, draws > 1 - share)
        made = np.mean(run())
        share *= trades / made
    began, done = time.perf_counter(), 0
    while time.perf_counter() - began < SECONDS:
        done += len(run())
    print(done * len(bars) / (time.perf_counter() - began) / 1e6, made)


main(*sys.argv[1:])
