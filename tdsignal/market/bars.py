"""One series of OHLC bars, with where it came from and what was found in it."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdsignal.market.clock import DAY, end_of, start_of
from tdsignal.settings import timeframe_seconds

Prices = NDArray[np.float64]
Times = NDArray[np.datetime64]


class Finding(NamedTuple):
    """Something repaired or suspect. A backtest repeats the serious ones."""

    kind: str
    count: int  # type: ignore[assignment]
    message: str
    serious: bool = False


@dataclass(frozen=True, eq=False)
class Bars:
    """Oldest first, each time once, prices finite and above zero, arrays contiguous.

    `time` is the bar's open in UTC, as datetime64[s]; daily and weekly bars stand at midnight of
    their trading date.
    """

    time: Times
    open: Prices
    high: Prices
    low: Prices
    close: Prices
    symbol: str  # canonical, such as GBPUSD; empty where unknown
    tf: str
    digits: int  # decimals that the prices are quoted to
    volume: Prices | None = None
    spread: Prices | None = None  # the source's own, in price units
    price_side: Literal["bid", "mid", "ask"] = "bid"
    origin: str = ""  # for people: a file's name, "Yahoo GBPUSD=X", ...
    findings: tuple[Finding, ...] = ()

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, rows: slice | NDArray[np.intp] | NDArray[np.bool_]) -> "Bars":
        columns = ("time", "open", "high", "low", "close", "volume", "spread")
        present = {name: getattr(self, name) for name in columns}
        return replace(self, **{name: c[rows] for name, c in present.items() if c is not None})

    @property
    def bar_seconds(self) -> int:
        return timeframe_seconds(self.tf)

    @property
    def intraday(self) -> bool:
        return self.bar_seconds < DAY

    @cached_property
    def digest(self) -> str:
        """A hash of everything that can change a result."""
        digest = hashlib.sha256(self.time.view(np.int64).data)
        for column in (self.open, self.high, self.low, self.close, self.spread):
            if column is not None:
                digest.update(column.data)
        return digest.hexdigest()[:16]

    def stamp(self, row: int) -> str:
        """A bar's time as files and messages show it."""
        time = self.time[row]
        return f"{time}Z" if self.intraday else str(time.astype("datetime64[D]"))

    def first_from(self, moment: str) -> int:
        """The row of the first bar that opens in or after a setting's year, day or second."""
        return int(np.searchsorted(self.time, start_of(moment)))

    def first_after(self, moment: str) -> int:
        """The row of the first bar that opens after a setting's year, day or second is over."""
        return int(np.searchsorted(self.time, end_of(moment)))
