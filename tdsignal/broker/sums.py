"""The steps that several statistics share, from the running sums of many accounts at once."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tdsignal.broker.records import DETAILS, LOST, WON
from tdsignal.broker.tally import Records
from tdsignal.broker.tape import Tape
from tdsignal.market.bars import Prices
from tdsignal.market.clock import DAY

YEAR = 365.25 * DAY
Column = NDArray[Any]


class DetailMissing(LookupError):
    """A statistic needs sums that its accounts did not keep."""


def ratio(top: Any, bottom: Any) -> Column:
    """Undefined, as NaN, unless the divisor is above zero."""
    return np.where(bottom > 0, np.divide(top, bottom), np.nan)


def price_growth(tape: Tape, start: int, stop: int) -> Prices:
    """Each close over the first open."""
    return tape.bars.close[start:stop] / float(tape.bars.open[start])


@dataclass(frozen=True)
class Sums:
    """`sums["field"]` is that field of every account."""

    tape: Tape
    accounts: Records
    start: int
    stop: int

    def __getitem__(self, field: str) -> Column:
        if field in DETAILS and not self.accounts["detailed"].all():
            raise DetailMissing(f"{field} is kept only by trade(detailed=True)")
        return self.accounts[field]

    @property
    def bars(self) -> int:
        return self.stop - self.start

    @cached_property
    def years(self) -> float:
        seconds = self.tape.bars.time.view(np.int64)
        return (
            float(seconds[self.stop - 1] + self.tape.bars.bar_seconds - seconds[self.start]) / YEAR
        )

    @cached_property
    def net(self) -> Column:
        return self["balance"] - self["deposit"]

    @cached_property
    def wins(self) -> Column:
        return self["outcomes"][:, :, WON].sum(axis=1)

    @cached_property
    def losses(self) -> Column:
        return self["outcomes"][:, :, LOST].sum(axis=1) - self["scratches"]

    def side_trades(self, at: int) -> Column:
        return self["outcomes"][:, at].sum(axis=1)

    def per_trade(self, total: Column) -> Column:
        return ratio(total, self["trades"])

    def if_traded(self, column: Column) -> Column:
        return np.where(self["trades"] > 0, column, np.nan)

    def growth(self, periods: Any) -> Column:
        """The steady factor for each period that takes the deposit to the last balance."""
        return (np.maximum(self["balance"], 0) / self["deposit"]) ** ratio(1, periods)

    def annual(self, total: Any, deviation: Any) -> Column:
        """A mean return for each bar over its deviation, scaled to a year."""
        return ratio(total / self.bars, deviation) * np.sqrt(self.bars / self.years)

    def sharpe(self, total: Any, squares: Any) -> Column:
        return self.annual(
            total, np.sqrt(ratio(_scatter(total, squares, self.bars), self.bars - 1))
        )

    @cached_property
    def regression(self) -> tuple[Column, Column]:
        """The correlation and standard error of a line through the deposit and each balance."""
        points = self["trades"] + 1.0
        xx = points * (points**2 - 1) / 12
        yy = _scatter(self["gains"], self["gain_squares"], points)
        xy = self["gains_by_trade"] - self["gains"] * (points - 1) / 2
        residue = np.maximum(yy - xy**2 / xx, 0)
        return np.clip(ratio(xy, np.sqrt(xx * yy)), -1, 1), np.sqrt(ratio(residue, points - 2))

    def z_score(self) -> Column:
        trades, runs = self["trades"], self["streaks"].sum(axis=1)
        pairs = 2.0 * self.wins * (trades - self.wins)
        return ratio(
            trades * (runs - 0.5) - pairs, np.sqrt(pairs * (pairs - trades) / (trades - 1))
        )

    @cached_property
    def held(self) -> Prices:
        """Buy-and-hold's growth, from 1 before the first bar."""
        return np.r_[1.0, price_growth(self.tape, self.start, self.stop)]

    def held_sharpe(self) -> Column:
        returns = np.diff(self.held) / self.held[:-1]
        return self.sharpe(returns.sum(), np.square(returns).sum())


def _scatter(total: Any, squares: Any, count: Any) -> Column:
    """Squared deviations from the mean; 0 where all that is left of them is rounding."""
    scatter = squares - total**2 / count
    return np.where(scatter > 1e-12 * squares, scatter, 0.0)
