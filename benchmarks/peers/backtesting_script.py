"""What a user of backtesting.py would run on a file of bars that has a signal column."""

import sys

import pandas as pd
from backtesting import Backtest, Strategy


class Follow(Strategy):
    def init(self):
        pass

    def next(self):
        signal = self.data.Signal[-1]
        if signal > 0 and not self.position.is_long:
            self.buy(size=5000)
        elif signal < 0 and not self.position.is_short:
            self.sell(size=5000)


bars = pd.read_csv(sys.argv[1], index_col=0, parse_dates=True).rename(columns=str.title)
print(Backtest(bars, Follow, margin=0.01, exclusive_orders=True, finalize_trades=True).run())
