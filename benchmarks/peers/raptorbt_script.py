"""What a user of raptorbt would run on a file of bars that has a signal column. Long only."""

import sys

import numpy as np
import raptorbt

names = ("time", "open", "high", "low", "close", "signal")
kinds = list(zip(names, ["datetime64[ns]", *["f8"] * 5], strict=True))
bars = np.loadtxt(sys.argv[1], kinds, delimiter=",", skiprows=1)
prices = [bars[name].copy() for name in names[1:5]]
config = raptorbt.BacktestConfig(initial_capital=1e6, fees=0.00004, fill_timing="next_bar_open")
signals = (bars["signal"] > 0, bars["signal"] < 0)
result = raptorbt.run_single_backtest(
    bars["time"].astype(np.int64), *prices, np.ones(len(bars)), *signals, config=config
)
print(result.metrics.total_trades, result.metrics.total_return_pct, result.metrics.sharpe_ratio)
