"""Finds what may be wrong with bars that cannot be proved wrong. Nothing here changes them."""

import numpy as np

from tdsignal.market.bars import Bars, Finding, Prices
from tdsignal.market.clock import DAY, HOUR, SATURDAY, SUNDAY, server_weeks, weekday
from tdsignal.market.repairs import Rows, counted
from tdsignal.market.symbols import identify

Findings = tuple[Finding, ...]
SPIKE_RANGES = 12  # a spike clears the closes on both sides by this many lively bars' ranges
SERIOUS_CLOSE, SERIOUS_WICK = 0.02, 0.09
LONG_WEEKEND, SERIOUS_GAP = 5 * DAY, 14 * DAY
SPLIT_JUMP, CURRENCY_JUMP = 1.8, 1.15
FROZEN_BARS = 100
FIRST_INTRADAY, LAST_YEAR = np.datetime64("1980"), np.datetime64("2200")


def suspects(bars: Bars) -> Findings:
    if len(bars) < 3:
        return ()
    checks = (_gaps, _spikes, _splits, _stale_opens, _frozen, _odd_stamps)
    return tuple(finding for check in checks for finding in check(bars))


def server_clock(bars: Bars) -> Findings:
    """Whether stamps that were read as UTC show a round-the-clock week from Monday's midnight."""
    message = (
        "the stamps were read as UTC, but their weeks run from Monday 00:00, "
        "as on a MetaTrader server's clock: try --tz NY+7"
    )
    return counted("clock", server_weeks(bars.time.view(np.int64)), message, serious=True)


def _gaps(bars: Bars) -> Findings:
    times, step = bars.time.view(np.int64), bars.bar_seconds
    steps = np.diff(times)
    uneven = np.flatnonzero(steps < step * 0.5 + (step < DAY))
    rows = np.flatnonzero(steps > step * 1.5)
    lengths = steps[rows]
    # Four equal gaps in a row are longer bars, as at the start of MetaTrader's history.
    coarse = rows[3:][
        (rows[3:] - rows[:-3] == 3) & (lengths[3:] == lengths[:-3]) & (lengths[3:] >= 4 * step)
    ]
    rows = rows[~_regular_breaks(bars, rows)]
    findings = counted(
        "uneven",
        len(uneven),
        f"{{}} bar(s) last less than {bars.tf}{_first_at(bars, uneven)}",
        len(uneven) > len(bars) / 4,
    )
    if len(coarse) >= 3:
        message = f"longer bars than {bars.tf} are mixed in, up to {bars.stamp(coarse[-1])}"
        findings += counted("mixed", len(coarse), message, serious=True)
    if not len(rows):
        return findings
    longest = rows[steps[rows].argmax()]
    message = (
        f"{{}} gap(s) besides nights and weekends; the longest is from {bars.stamp(longest)} "
        f"to {bars.stamp(longest + 1)}"
    )
    return findings + counted(
        "gaps", len(rows), message, bool(steps[longest] - step >= SERIOUS_GAP)
    )


def _regular_breaks(bars: Bars, rows: Rows) -> np.ndarray:
    """Which of the gaps after these rows are weekends, holidays among daily bars, or nights."""
    times = bars.time.view(np.int64)
    before, after = times[rows], times[rows + 1]
    trades_saturdays = (
        np.mean(weekday(times[:: len(times) // 5000 | 1] - 6 * HOUR) == SATURDAY) > 0.07
    )
    regular = (after - before <= LONG_WEEKEND) & (not trades_saturdays)
    if not bars.intraday:
        return regular
    weekend = (weekday(before) >= 4) & ((weekday(after) == SUNDAY) | (weekday(after) == 0))
    _, alike, counts = np.unique(
        before % DAY * LONG_WEEKEND + after - before, return_inverse=True, return_counts=True
    )
    nightly = counts[alike] >= max(2, (times[-1] - times[0]) / DAY / 10)
    return (regular & weekend) | (nightly & (after - before <= DAY))


def _spikes(bars: Bars) -> Findings:
    some = bars[1 :: len(bars) // 5000 + 1]
    moves = np.abs(some.close - bars.close[: -1 : len(bars) // 5000 + 1])
    typical = np.sort((some.high - some.low + moves) / some.close)[len(some) * 3 // 4]
    before, after = np.r_[bars.close[1], bars.close[:-1]], np.r_[bars.close[1:], bars.close[-2]]
    limit = 1 + SPIKE_RANGES * typical if typical else np.inf
    rows = np.flatnonzero((bars.high > before * limit) | (bars.low * limit < before))

    def reach(top: Prices, bottom: Prices) -> Prices:
        above = top[rows] / np.maximum(before[rows], after[rows])
        return np.maximum(above, np.minimum(before[rows], after[rows]) / bottom[rows])

    rows = rows[reach(bars.high, bars.low) > limit]
    if not len(rows):
        return ()
    sizes = reach(bars.high, bars.low)
    # Markets do make long wicks. A close that is undone at once is nearly always a bad price.
    serious = sizes.max() > 1 + SERIOUS_WICK or reach(bars.close, bars.close).max() > max(
        limit, 1 + SERIOUS_CLOSE
    )
    message = (
        f"{{}} spike(s) far beyond the bars on both sides; the largest is {sizes.max() - 1:.1%}, "
        f"at {bars.stamp(rows[sizes.argmax()])}"
    )
    return counted("spikes", len(rows), message, bool(serious))


def _splits(bars: Bars) -> Findings:
    """Jumps between bars that are as large as a split's, and that the next bar does not undo."""
    jumps = bars.close[:-1] / bars.open[1:]
    kind = identify(bars.symbol).kind
    least = CURRENCY_JUMP if kind == "fx" else 1.45
    rows = np.flatnonzero((jumps > least) | (jumps < 1 / least))
    sizes = np.maximum(jumps[rows], 1 / jumps[rows])
    around = bars.close[np.maximum(rows - 1, 0)] / bars.close[np.minimum(rows + 2, len(bars) - 1)]
    lasting = np.abs(np.log(around)) > np.log(sizes) / 2
    rows = rows[((sizes > SPLIT_JUMP) | (sizes < 1.55)) & lasting]
    if not len(rows):
        return ()
    shares = kind in ("stock", "unknown")
    cause = "unadjusted split(s)" if shares else "change(s) of unit or feed"
    message = (
        f"{{}} likely {cause}, the first from {bars.close[rows[0]]:g} to "
        f"{bars.open[rows[0] + 1]:g} at {bars.stamp(rows[0] + 1)}"
    )
    return counted("splits", len(rows), message, serious=True)


def _stale_opens(bars: Bars) -> Findings:
    """Yahoo's daily FX, and series of closes alone. Its opens are often a hair off the close."""
    count = np.count_nonzero(np.abs(bars.open - bars.close) <= (bars.high - bars.low) * 0.03)
    message = (
        f"the open equals the close, or nearly, on {count / len(bars):.0%} of the bars, "
        "so fills at the open may not be real prices"
    )
    return counted("open equals close", count if count > len(bars) / 2 else 0, message, True)


def _frozen(bars: Bars) -> Findings:
    """A feed that has stopped repeats its last bar."""
    moved = np.flatnonzero(np.r_[True, bars.close[1:] != bars.close[:-1], True])
    lengths = np.diff(moved)
    rows = moved[:-1][lengths >= FROZEN_BARS]
    message = f"{{}} run(s) of {FROZEN_BARS} bars or more with one close{_first_at(bars, rows)}"
    return counted("frozen", len(rows), message, bool(lengths.max() > len(bars) / 50))


def _odd_stamps(bars: Bars) -> Findings:
    last = f"the last bar is stamped {bars.stamp(-1)}, so the times may"
    odd = bars.time[-1] >= LAST_YEAR or (bars.intraday and bars.time[-1] < FIRST_INTRADAY)
    late = np.mean(bars.time[-100:].view(np.int64) % 60 >= 30) > 0.5
    return (
        *counted("years", int(odd), f"{last} be in another calendar or unit", True),
        *counted("seconds", int(late), f"{last} name closes: if so, call them close_time", True),
    )


def _first_at(bars: Bars, rows: Rows) -> str:
    return f", the first at {bars.stamp(rows[0])}" if len(rows) else ""
