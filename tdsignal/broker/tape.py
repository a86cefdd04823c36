"""What the broker needs to know of each bar, worked out once for every configuration."""

import logging
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdsignal.broker.records import CLOSE, INSIDE, OPEN
from tdsignal.errors import DataError
from tdsignal.market.bars import Bars, Prices
from tdsignal.market.clock import DAY, HOUR, WEEK, Seconds, new_york_seconds, zone_setting
from tdsignal.market.instruments import conversion_symbols, money, usual_currency
from tdsignal.market.symbols import identify
from tdsignal.settings import Settings

# One value of each for a tape and its batches. The instrument's costs are counted in `pip`.
TAPE_SETTINGS = ("account_currency", "price_side", "pip")

NEXT_OPEN = CLOSE + 1
ATR_BARS = 14
LEAST_ATR = 1e-6  # of the price, so that flat bars give no level at zero distance
ROLLOVER, WIDE_FOR = 17 * HOUR, 2 * HOUR
# Nights charged by each rollover of a week, from Thursday's, since 1970 began on a Thursday.
NIGHTS = np.array([1, 1, 0, 0, 1, 1, 3])
SPREAD_ABOVE_BID = {"bid": 0.0, "mid": 0.5, "ask": 1.0}


class Columns(NamedTuple):
    """A tape as the kernels take it. `spread` and `rate` are empty where there are none."""

    time: Seconds
    open: Prices
    high: Prices
    low: Prices
    close: Prices
    spread: Prices
    atr: Prices
    rate: Prices
    financed: Prices
    nights: NDArray[np.int32]
    nights_inside: NDArray[np.int8]
    minute: NDArray[np.int16]
    wide: NDArray[np.bool_]
    above_bid: float
    inverted: bool


@dataclass(frozen=True, eq=False)
class Tape:
    bars: Bars
    currency: str  # of the account
    price_side: str
    inverted: bool  # the account is in the pair's base currency, so its own price converts profit
    rate: Prices | None  # account money for one of the quote currency, at each close
    atr: Prices  # at each close
    minute: NDArray[np.int16]  # of the day in UTC, at each open
    nights: NDArray[np.int32]  # of swap, from the first open to each open
    nights_inside: NDArray[np.int8]  # between each open and its close
    financed: Prices  # `nights`, each weighted by the close before it
    wide: NDArray[np.bool_]  # [moment, bar]: whether the rollover spread applies

    @property
    def rollover(self) -> NDArray[np.bool_]:
        """Whether each bar opens from 17:00 until 19:00 New York."""
        return self.wide[OPEN]

    @property
    def rollover_next(self) -> NDArray[np.bool_]:
        """The same for a bar that would open as each one closes."""
        return self.wide[NEXT_OPEN]

    @cached_property
    def columns(self) -> Columns:
        bars = self.bars
        spread, rate = (np.empty(0) if c is None else c for c in (bars.spread, self.rate))
        prices = (bars.open, bars.high, bars.low, bars.close, spread, self.atr, rate, self.financed)
        return Columns._make(
            (
                frozen(bars.time.view(np.int64)),
                *(frozen(column, np.float64) for column in prices),
                *map(frozen, (self.nights, self.nights_inside, self.minute, self.wide)),
                SPREAD_ABOVE_BID[self.price_side],
                self.inverted,
            )
        )

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "columns"}


def frozen(array: Any, dtype: type | None = None) -> NDArray[Any]:
    """A contiguous, read-only view. numba would compile again for any other kind of array."""
    view: NDArray[Any] = np.ascontiguousarray(array, dtype).view()
    view.setflags(write=False)
    return view


def lay_tape(bars: Bars, settings: Settings, conversion: Bars | None = None) -> Tape:
    """`conversion` holds the bars of one of `conversion_symbols`, where they are at hand."""
    symbol, pairs = identify(bars.symbol), conversion_symbols(settings, bars)
    currency, rate = settings.account_currency or symbol.quote, None
    if pairs and conversion is None:
        message = "The account is in %s: converting to %s needs bars of %s or %s."
        asked, currency = currency, usual_currency(symbol)
        logging.getLogger("tdsignal").warning(message, currency, asked, *pairs)
    elif pairs and conversion is not None:
        rate = _conversion_rate(bars, conversion, settings)
        if money(identify(conversion.symbol).quote) != money(currency):
            rate = 1 / rate
    inverted = money(currency) == money(symbol.base) != money(symbol.quote)
    # Each open's latest rollover, as a day, and the seconds since it.
    days, seconds = _days_and_seconds(new_york_seconds(bars.time) - ROLLOVER)
    return Tape(
        bars,
        currency,
        settings.price_side or bars.price_side,
        inverted,
        rate,
        _average_true_range(bars),
        (_days_and_seconds(bars.time.view(np.int64))[1] // 60).astype(np.int16),
        *_swap_nights(bars, days, seconds),
        _wide_moments(bars, seconds, settings.tz),
    )


def _days_and_seconds(moments: Seconds) -> tuple[Seconds, NDArray[np.int32]]:
    """As divmod by a day, which takes NumPy several times as long."""
    days = moments // DAY
    seconds = days * -DAY
    seconds += moments
    return days, seconds.astype(np.int32)


def _average_true_range(bars: Bars) -> Prices:
    """MetaTrader's ATR, a simple mean; of the bars so far, while there are fewer than ATR_BARS."""
    before = np.r_[bars.open[0], bars.close[:-1]]
    total = np.maximum(bars.high, before)
    total -= np.minimum(bars.low, before, out=before)
    np.cumsum(total, out=total)
    atr, head = before, total[:ATR_BARS]
    np.subtract(total[ATR_BARS:], total[:-ATR_BARS], out=atr[ATR_BARS:])
    atr /= ATR_BARS
    atr[:ATR_BARS] = head / np.arange(1, len(head) + 1)
    return np.maximum(atr, np.multiply(bars.close, LEAST_ATR, out=total), out=atr)


def _swap_nights(
    bars: Bars, days: Seconds, seconds: NDArray[np.int32]
) -> tuple[NDArray[np.int32], NDArray[np.int8], Prices]:
    """Counted by the calendar, so that rollovers in a gap between bars are charged too."""
    # A trading day ends at its rollover, which therefore follows a daily bar's close.
    days_inside = (seconds + (bars.bar_seconds - (1 if bars.intraday else DAY))) // DAY
    calendar = NIGHTS[np.arange(days[0], days[-1] + 8) % 7].cumsum(dtype=np.int32)
    days = days - days[0]
    nights = (calendar - calendar[0]).take(days)
    spanning = np.flatnonzero(days_inside)
    nights_inside, first = np.zeros(len(bars), np.int8), days[spanning]
    nights_inside[spanning] = calendar[first + days_inside[spanning]] - calendar[first]
    financed = np.zeros(len(bars))
    np.multiply(np.diff(nights), bars.close[:-1], out=financed[1:])
    return nights, nights_inside, financed.cumsum(out=financed)


def _wide_moments(bars: Bars, seconds: NDArray[np.int32], tz: str) -> NDArray[np.bool_]:
    wide = np.zeros((NEXT_OPEN + 1, len(bars)), np.bool_)
    if not bars.intraday:
        # On MetaTrader's usual clock, midnight is the rollover and every day opens in it.
        opens = zone_setting(tz).utc(bars.time.view(np.int64)).view("datetime64[s]")
        wide[OPEN] = wide[NEXT_OPEN] = new_york_seconds(opens) % DAY == ROLLOVER
        return wide
    closes = seconds + (bars.bar_seconds - DAY)  # in seconds after the next rollover
    wide[OPEN] = seconds < WIDE_FOR
    wide[INSIDE] = wide[OPEN] | (closes > 0)
    wide[CLOSE] = (closes <= WIDE_FOR - DAY) | (closes > 0) & (closes <= WIDE_FOR)
    wide[NEXT_OPEN] = (closes < WIDE_FOR - DAY) | (closes >= 0) & (closes < WIDE_FOR)
    # A 4h bar stamped Sunday 20:00 has its first price when the week opens, at the rollover.
    after_weekend = np.flatnonzero(np.diff(bars.time.view(np.int64)) > DAY) + 1
    wide[OPEN, after_weekend] = wide[INSIDE, after_weekend]
    return wide


def _conversion_rate(bars: Bars, conversion: Bars, settings: Settings) -> Prices:
    """The conversion pair's latest price as each bar closes."""
    closes = bars.time.view(np.int64) + bars.bar_seconds
    known_at = conversion.time.view(np.int64) + conversion.bar_seconds
    known_at = np.r_[known_at[0] - conversion.bar_seconds, known_at]
    latest = np.searchsorted(known_at, closes, "right") - 1
    start = bars.first_from(settings.start) if settings.start else 0
    stale = closes - known_at[latest] > WEEK + conversion.bar_seconds
    if len(missing := np.flatnonzero(((latest < 0) | stale)[start:])):
        raise DataError(
            f"{conversion.symbol} has no price at {bars.stamp(start + missing[0])} to convert "
            f"profit to {settings.account_currency}. Give it more bars, narrow start and end, or "
            "leave account_currency unset."
        )
    return np.r_[conversion.open[0], conversion.close][np.maximum(latest, 0)]
