"""Reads signals that were made elsewhere, and lines them up with bars."""

import os
import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tdsignal.errors import DataError
from tdsignal.market.bars import Bars, Finding
from tdsignal.market.clock import DAY, HOUR, WEEK, Seconds, Zone, zone_setting
from tdsignal.market.reading.columns import named, time_columns
from tdsignal.market.reading.files import read_table
from tdsignal.market.reading.stamps import Stamps, read_stamps, trading_dates, unreadable_time
from tdsignal.market.reading.table import Table, distinct, from_frame
from tdsignal.market.repairs import counted
from tdsignal.market.symbols import identify
from tdsignal.settings import Settings
from tdsignal.settings.values import timeframe_name

FULL_VOTE = 100
CELLS_IN_A_ROW = 2
EVIDENCE_ROWS, JUDGED_ROWS = 10, 20_000  # fewer show no timeframe, and more add nothing
SPELLINGS = {
    1: r"\+?1([.,]0*)?|buy|long|true",
    0: r"[-+]?0([.,]0*)?|hold|neutral|false|",
    -1: r"[-\u2212\u2013]1([.,]0*)?|\(1([.,]0*)?\)|sell|short",
}


def read_signals(
    source: Path | Any, bars: Bars, settings: Settings
) -> tuple[NDArray[np.float32], tuple[Finding, ...]]:
    """A vote of 100, 0 or -100 for each bar, from a file or a pandas Series. No row means hold."""
    if isinstance(source, str | os.PathLike):
        table = read_table(Path(source), CELLS_IN_A_ROW, None)
    else:
        table = from_frame(source, "The signals")
    rows, times, signals = _timed_signals(table, bars, settings)
    _refuse_longer_bars(times, bars, settings, table.source)
    opens = bars.time.view(np.int64)
    at = np.minimum(np.searchsorted(opens, times), len(bars) - 1)
    matched = opens[at] == times
    if not matched.any():
        raise DataError(
            f"{table.source}: no time is the open of a bar. The bars are {bars.tf}, from "
            f"{bars.stamp(0)} to {bars.stamp(-1)}. Check the times, --tf and --tz."
        )
    votes = np.zeros(len(bars), np.float32)
    votes[at[matched]] = signals[matched] * FULL_VOTE
    for clash in np.flatnonzero(matched & (votes[at] != signals * FULL_VOTE))[:1]:
        other = table.place(rows[times == times[clash]][-1])
        raise table.error(
            rows[clash], f"the same time as {other}, with another signal. Delete one."
        )

    outside = (times < opens[0]) | (times > opens[-1])
    between = rows[~matched & ~outside]
    first = f", the first on {table.place(between[0])}" if len(between) else ""
    return votes, (
        *counted(
            "unmatched signals",
            len(between),
            "ignored {} signal(s) that match no bar" + first,
            True,
        ),
        *counted(
            "signals outside", outside.sum(), "ignored {} signal(s) outside the bars' span", True
        ),
    )


def _timed_signals(table: Table, bars: Bars, settings: Settings) -> tuple[NDArray[Any], ...]:
    """The rows that hold a signal for these bars' symbol, their times and their signals."""
    date, clock, _ = time_columns(table, {})
    others = [at for at in range(len(table.names)) if at not in (date, clock)]
    candidates = named(table, "signal") or (others if len(others) == 1 else [])
    if not candidates:
        raise DataError(
            f"{table.source} has no column named signal. Its header should be time,signal."
        )
    stamps = read_stamps(table, date, clock, settings)
    texts, codes = distinct(table.columns[candidates[0]])
    if not any(texts):
        raise DataError(f"{table.source}: the signal column is empty. Fill it with 1, 0 or -1.")
    signals = np.array([_signal(text) for text in texts])[codes]
    timed, known = stamps.readable, ~np.isnan(signals)
    for row in np.flatnonzero(np.where(timed, ~known, known & (signals != 0)))[:1]:
        if not timed[row]:
            raise unreadable_time(table, date, clock, row)
        cell = table.cell(candidates[0], row)
        raise table.error(row, f"{cell} is not a signal. Use 1, 0 or -1, or buy, hold or sell.")
    for at in named(table, "symbol")[:1]:
        texts, codes = distinct(table.columns[at])
        symbols = np.array([identify(text).name for text in texts])
        if len(set(symbols) - {""}) > 1:
            timed = timed & (symbols == bars.symbol)[codes]
    rows = np.flatnonzero(timed)
    return rows, (stamps.utc if bars.intraday else _dates(stamps, settings))[rows], signals[rows]


def _dates(stamps: Stamps, settings: Settings) -> Seconds:
    """Days end at midnight in `tz`, so a signal from after that belongs to the next bar."""
    dates, timed = trading_dates(stamps, settings), stamps.readable
    if (stamps.written[timed] % DAY).any():
        wall = zone_setting(settings.tz).wall(stamps.utc[timed])
        dates[timed] = np.maximum(dates[timed], wall - wall % DAY)
    return dates


def _refuse_longer_bars(times: Seconds, bars: Bars, settings: Settings, source: str) -> None:
    """A day's signal is stamped with its open, and on hourly bars would be traded a day early."""
    times = np.unique(times[:JUDGED_ROWS])
    if len(times) < EVIDENCE_ROWS or (step := int(np.median(np.diff(times)))) <= bars.bar_seconds:
        return
    if bars.intraday and step > DAY - 2 * HOUR:
        # Once a day is a strategy's own rhythm, unless it is at midnight.
        zones = (Zone(), zone_setting(settings.tz))
        like_bars = any(not (zone.wall(times) % DAY).any() for zone in zones)
        step = WEEK if step >= WEEK else DAY
    else:
        like_bars = np.mean(np.diff(times) == step) > 0.7 and (DAY % step == 0 or step == WEEK)
    if like_bars:
        longer = timeframe_name(step)
        raise DataError(
            f"{source}: the times look like those of {longer} bars. On {bars.tf} bars such signals "
            f"would be traded before they are known. Give --tf {longer} or, if each is known when "
            f"its {bars.tf} bar closes, add rows of 0 for the bars between."
        )


def _signal(text: str) -> float:
    spelt = (
        signal for signal, form in SPELLINGS.items() if re.fullmatch(form, text, re.IGNORECASE)
    )
    return next(spelt, np.nan)
