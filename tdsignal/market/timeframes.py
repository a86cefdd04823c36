"""Infers how long bars are, and joins them into longer ones."""

from dataclasses import replace

import numpy as np

from tdsignal.errors import DataError
from tdsignal.market.bars import Bars
from tdsignal.market.clock import DAY, HOUR, SUNDAY, WEEK, Seconds, weekday, zone_setting
from tdsignal.market.repairs import counted
from tdsignal.settings import timeframe_seconds

FIRST_MONDAY = 4 * DAY
QUARTER = HOUR // 4
STEPS_JUDGED = 20_000


def spacing(times: Seconds, source: str) -> int:
    """A bar's length in seconds: the commonest step between stamps, which may be in any order."""
    ordered = times if (times[1:] >= times[:-1]).all() else np.sort(times)
    stride = len(times) // STEPS_JUDGED | 1
    steps = ordered[1::stride] - ordered[:-1:stride]
    steps = steps[steps > 0]
    if not len(steps):
        raise DataError(f"{source} has fewer than two times with all four prices.")
    steps = np.where(steps < 55, steps, (steps + 30) // 60 * 60)
    # Daily stamps wander with clock changes and opening hours.
    steps = np.where(steps < 18 * HOUR, steps, (steps + DAY // 2) // DAY * DAY)
    lengths, counts = np.unique(steps, return_counts=True)
    # A session of two or three bars has about as many nights as steps within it.
    step = int(lengths[np.argmax(counts >= counts.max() * 0.7)])
    if step > WEEK + 3 * DAY:
        raise DataError(
            f"{source} has bars about {step // DAY} days apart, and 1w is the longest timeframe. "
            "Export shorter bars, or check --date-order."
        )
    return step if step < DAY else DAY if step < 5 * DAY else WEEK


def divides(shorter: str, longer: str) -> bool:
    return timeframe_seconds(longer) % timeframe_seconds(shorter) == 0


def resampled(bars: Bars, tf: str, tz: str = "UTC", step: int = 0) -> Bars:
    """Bars of `tf` from shorter ones. A gap stays a gap, and an unfinished last bar is dropped."""
    step, length = step or bars.bar_seconds, timeframe_seconds(tf)
    if length == step:
        return bars
    if length % step:
        cure = "Export finer bars" if length < step else "Choose a multiple of that"
        have = bars.tf or f"{step}-second"
        raise DataError(f"{bars.origin} has {have} bars, which cannot make {tf} bars. {cure}.")
    times = bars.time.view(np.int64)
    if length < DAY:
        # Hours that open at 09:30 must not be cut at 12:00, in the middle of one.
        opens = times - times % length + times % step // QUARTER * QUARTER
    else:
        times = zone_setting(tz).wall(times) if step < DAY else times
        days = _trading_days(times, step)
        opens = days - (days - FIRST_MONDAY) % length
    first = np.flatnonzero(np.r_[True, opens[1:] > np.maximum.accumulate(opens)[:-1]])
    last = np.r_[first[1:], len(times)] - 1
    joined = replace(
        bars[first],
        time=opens[first].view("datetime64[s]"),
        high=np.maximum.reduceat(bars.high, first),
        low=np.minimum.reduceat(bars.low, first),
        close=bars.close[last],
        volume=None if bars.volume is None else np.add.reduceat(bars.volume, first),
        tf=tf,
        origin=f"{bars.origin}, resampled from {bars.tf or f'{step}s'}",
    )
    if _ends_finished(opens[first], times[last] + step, length):
        return joined
    if len(joined) == 1:
        raise DataError(f"{bars.origin} is too short to make one whole {tf} bar.")
    dropped = counted("unfinished", 1, f"dropped the last {tf} bar, which is unfinished")
    return replace(joined[:-1], findings=joined.findings + dropped)


def _trading_days(wall: Seconds, step: int) -> Seconds:
    """Each bar's date. The hours after a weekend's close belong to Monday, and make no stub."""
    days = wall - wall % DAY
    if step >= DAY:
        return days
    evening = (weekday(wall) == SUNDAY) & (wall - days >= 16 * HOUR)
    after_break = np.r_[True, np.diff(wall) > DAY]
    return days + DAY * (evening & np.isin(days, days[evening & after_break]))


def _ends_finished(opens: Seconds, ends: Seconds, length: int) -> bool:
    """Whether the last bar runs to its end or, for days and weeks, as far as its like ever did."""
    reach = ends - opens
    if reach[-1] >= length:
        return True
    alike = reach[:-1][(opens[-1] - opens[:-1]) % WEEK == 0]
    return length >= DAY and len(alike) >= 3 and bool(reach[-1] >= alike.max())
