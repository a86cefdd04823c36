"""Mends the flaws that real bars have, counting each, and refuses those that cannot be mended."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from tdsignal.errors import DataError
from tdsignal.market.bars import Bars, Finding, Prices
from tdsignal.settings import Settings

Mask = NDArray[np.bool_]
Rows = NDArray[np.intp]
Place = Callable[[int], str]  # names a row for people: "line 12"
MAX_OVERSHOOT = 0.05  # how far an open or close may lie outside the range, as a share of the price
MAX_WIDENED = 0.35  # beyond this share of the bars, the columns must be mixed up
DIGITS_FROM = 100  # only the first bars, so that later ones change nothing earlier
MAX_DIGITS = 12
FLOAT32_NOISE = 1.2e-7


def counted(
    kind: str, count: int | np.integer, message: str, serious: bool = False
) -> tuple[Finding, ...]:
    """A finding, unless the count is 0. The message has {} for the count and (s) for a plural."""
    text = message.replace("{}", f"{count:,}").replace("(s)", "" if count == 1 else "s")
    return (Finding(kind, int(count), text, serious),) if count else ()


def repaired(bars: Bars, keep: Mask, place: Place) -> Bars:
    """The rows that `keep` marks, in order of time, each once and with a range that holds."""
    findings = bars.findings
    flat = bars.high == bars.low
    zeros = keep & flat & (bars.high == 0)
    findings += counted("zeros", zeros.sum(), "skipped {} row(s) whose prices are all 0")
    keep = keep & ~zeros
    if bars.volume is not None:
        # Some sources have volume on a few bars only; their flat bars are real.
        if np.count_nonzero(keep & (bars.volume > 0)) >= np.count_nonzero(keep & ~flat) / 2:
            fillers = keep & flat & (bars.volume == 0) & (bars.open == bars.close)
            findings += counted(
                "fillers", fillers.sum(), "dropped {} flat filler bar(s) with no volume"
            )
            keep &= ~fillers
        np.fmax(bars.volume, 0, out=bars.volume)
    if not keep.any():
        raise DataError(f"{bars.origin} has no row with a time and all four prices.")
    findings += _widen(bars, keep, place)
    if not (keep.all() and (np.diff(bars.time.view(np.int64)) > 0).all()):
        rows, reordered = _in_order(bars, np.flatnonzero(keep))
        rows, duplicates = _once_each(bars, rows, place)
        bars, findings = bars[rows], findings + reordered + duplicates
    return replace(
        bars, digits=quoted_digits(bars.open, bars.high, bars.low, bars.close), findings=findings
    )


def with_whole_spread(bars: Bars, points: float) -> Bars:
    """The spread in price units. A bar that lacks one keeps the last, rather than trade free."""
    if bars.spread is None or not (known := bars.spread >= 0).any():
        return replace(bars, spread=None)
    spread, blanks = bars.spread / points, np.count_nonzero(~known)
    if blanks:
        spread = spread[
            np.maximum.accumulate(np.where(known, np.arange(len(bars)), known.argmax()))
        ]
    filled = counted("spread", blanks, "gave {} bar(s) without a spread that of the bar before")
    return replace(bars, spread=spread, findings=bars.findings + filled)


def priced_rows(bars: Bars, keep: Mask, settings: Settings, place: Place) -> Mask:
    """The stretch of prices above zero that the settings ask for. Returns mean nothing below it."""
    prices = (bars.open, bars.high, bars.low, bars.close)
    bad = np.flatnonzero(keep & np.any([column <= 0 for column in prices], axis=0))
    bad = bad[(bars.high[bad] != 0) | (bars.low[bad] != 0)]
    if not len(bad):
        return keep
    flawed = bars[bad[np.argsort(bars.time[bad])]]
    first = settings.learn_from or settings.start
    before = flawed.first_from(first) if first else 0
    if before < (flawed.first_after(settings.end) if settings.end else len(flawed)):
        row = int(bad[bars.time[bad] == flawed.time[before]][0])
        raise DataError(
            f"{bars.origin}, {place(row)}: a price of {min(p[row] for p in prices):g}. "
            f"Returns need prices above zero: mend that bar, or leave "
            f"{str(bars.time[row])[:10]} out with --start or --end."
        )
    if before:
        keep = keep & (bars.time > flawed.time[before - 1])
    return keep & (bars.time < flawed.time[before]) if before < len(flawed) else keep


def _widen(bars: Bars, keep: Mask, place: Place) -> tuple[Finding, ...]:
    """Stretch the range, in place, to hold an open or close that lies just outside it."""
    o, h, low, c = bars.open, bars.high, bars.low, bars.close
    rows = np.flatnonzero(keep & ((o > h) | (c > h) | (o < low) | (c < low)))
    top, bottom = np.maximum(o[rows], c[rows]), np.minimum(o[rows], c[rows])
    overshoot = np.maximum(top - h[rows], low[rows] - bottom)
    # Adjusted prices overshoot in their last digit only, which is no sign of a mix-up.
    real = rows[overshoot > FLOAT32_NOISE * top]
    if len(real) > max(3, MAX_WIDENED * keep.sum()):
        raise DataError(
            f"{bars.origin}: on {len(real):,} of {keep.sum():,} bars, from {place(real[0])}, the "
            "open or close is outside the high and low. Name the right columns with --columns."
        )
    for row in rows[(overshoot > MAX_OVERSHOOT * np.abs(top)) | (h[rows] < low[rows])][:1]:
        raise DataError(
            f"{bars.origin}, {place(row)}: open {o[row]:.10g}, high {h[row]:.10g}, low "
            f"{low[row]:.10g} and close {c[row]:.10g} cannot be one bar. "
            "Mend or delete that row, or check --decimal."
        )
    h[rows], low[rows] = np.maximum(h[rows], top), np.minimum(low[rows], bottom)
    return counted(
        "widened", len(rows), "widened the range of {} bar(s) to hold the open and close"
    )


def _in_order(bars: Bars, rows: Rows) -> tuple[Rows, tuple[Finding, ...]]:
    steps = np.diff(bars.time.view(np.int64)[rows])
    forward, back = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    if not forward or not back:
        return (rows[::-1] if back else rows), ()
    rows = rows[np.argsort(bars.time[rows], kind="stable")]
    return rows, counted(
        "order", min(forward, back), "sorted rows that were out of order in {} place(s)"
    )


def _once_each(bars: Bars, rows: Rows, place: Place) -> tuple[Rows, tuple[Finding, ...]]:
    repeats = np.flatnonzero(np.diff(bars.time.view(np.int64)[rows]) == 0) + 1
    one, other = rows[repeats - 1], rows[repeats]
    prices = (bars.open, bars.high, bars.low, bars.close)
    for at in np.flatnonzero(np.any([p[one] != p[other] for p in prices], axis=0))[:1]:
        first, second = sorted((one[at], other[at]))
        raise DataError(
            f"{bars.origin}, {place(second)}: the same time as {place(first)}, with other prices. "
            "Delete one of the two. If the clocks changed there, give --tz; if the file holds "
            "several symbols, --symbol and --columns symbol=NAME."
        )
    return np.delete(rows, repeats), counted(
        "duplicates", len(repeats), "dropped {} duplicate row(s)"
    )


def quoted_digits(*columns: Prices) -> int:
    """The decimals that the first prices need, leaving out the noise of single precision."""
    prices = np.concatenate([[1.0], *(column[:DIGITS_FROM] for column in columns)])
    errors = (np.abs(prices.round(digits) / prices - 1).max() for digits in range(MAX_DIGITS))
    return next(
        (digits for digits, error in enumerate(errors) if error < FLOAT32_NOISE), MAX_DIGITS
    )
