"""Training and test windows, from their lengths in calendar units or bars."""

import re
from datetime import datetime, timedelta
from itertools import count, islice, takewhile
from typing import Any, NamedTuple

import numpy as np
from dateutil.relativedelta import relativedelta

from tdsignal.errors import DataError, SettingsError
from tdsignal.market.clock import start_of
from tdsignal.research.market import Market
from tdsignal.settings.entries import Entry
from tdsignal.settings.values import SWITCH, Kind

MAX_FOLDS = 1_000
FEWEST_TRAINING_BARS = 2
LONG_WEEKEND = np.timedelta64(5, "D")
LONGEST = 1_000 * 365  # days; dates end with the year 9999

# Each unit's other spellings, and its length in days. A bare m could be minutes or months.
UNITS = {
    "bars": ("b|bar|", 0),
    "h": ("hours?", 1 / 24),
    "d": ("days?", 1),
    "w": ("wk|weeks?", 7),
    "mo": ("mon|months?", 31),
    "y": ("yr|years?", 366),
}


class Length(NamedTuple):
    size: int
    unit: str

    def __str__(self) -> str:
        return f"{self.size}{' ' * (self.unit == 'bars')}{self.unit}"

    def after(self, moment: datetime, times: int = 1) -> datetime:
        size = self.size * times
        if self.unit in ("mo", "y"):
            later: datetime = moment + relativedelta(months=size * (12 if self.unit == "y" else 1))
            return later
        return moment + timedelta(days=size * UNITS[self.unit][1])


class Scheme(NamedTuple):
    train: Length
    test: Length
    anchored: bool = False  # every training window begins at the first traded bar


class Window(NamedTuple):
    """Rows of the market. Training ends where the test begins."""

    train_start: int
    test_start: int
    test_stop: int


def _length(value: Any) -> Length:
    for unit, (spellings, days) in UNITS.items():
        match = re.fullmatch(rf"(\d{{1,9}}) ?(?:{unit}|{spellings})", str(value).strip().lower())
        if match and int(match[1]) > 0 and int(match[1]) * days <= LONGEST:
            return Length(int(match[1]), unit)
    raise ValueError


LENGTH = Kind("LENGTH", "a length such as 2y, 6mo, 8w, 30d, 12h or 2000 bars", _length)
KEYS = {"train": LENGTH, "test": LENGTH, "anchored": SWITCH}


def read_scheme(entry: Entry | None, given: dict[str, Any]) -> Scheme:
    """From a file's `walkforward` entry, and the caller's own values, which beat it."""
    entries = entry.named(KEYS) if entry and entry.value not in ("", None) else {}
    entries |= {name: Entry(value) for name, value in given.items() if value is not None}
    if missing := [name for name in ("train", "test") if name not in entries]:
        (entry or Entry(None)).refuse(
            f"A walk-forward needs {' and '.join(missing)}. "
            "Add, say, `walkforward: {train: 12mo, test: 3mo}`."
        )
    return Scheme(**{name: item.read(name, KEYS[name]) for name, item in entries.items()})


def cut_windows(scheme: Scheme, market: Market) -> list[Window]:
    """Test windows follow one another to the last bar, so the last may be short."""
    time, (train, test, anchored) = market.bars.time, scheme

    def at_row(row: int) -> tuple[int, datetime]:
        return row, time[min(row, market.stop - 1)].item()

    def at_moment(moment: datetime) -> tuple[int, datetime]:
        return int(time.searchsorted(np.datetime64(moment, "s"))), moment

    def moved(edge: tuple[int, datetime], length: Length, times: int) -> tuple[int, datetime]:
        if length.unit == "bars":
            return at_row(max(edge[0] + length.size * times, 0))
        return at_moment(length.after(edge[1], times))

    first = moved((market.start, _origin(scheme, market)), train, 1)
    _require_room(scheme, market, first[0])
    edges = takewhile(lambda edge: edge[0] < market.stop, (moved(first, test, k) for k in count()))
    # A window with no bars, such as a Saturday, starts at the same row as the next and is dropped.
    starts = dict(islice(edges, 10 * MAX_FOLDS))
    if len(starts) > MAX_FOLDS or next(edges, None):
        raise SettingsError(f"test: {test} makes over {MAX_FOLDS:,} folds. Lengthen it.")

    windows: list[Window] = []
    for edge, stop in zip(starts.items(), [*list(starts)[1:], market.stop], strict=True):
        rolled = min(moved(edge, train, -1)[0], edge[0] - FEWEST_TRAINING_BARS)
        grows = anchored or not windows
        windows.append(Window(market.start if grows else max(rolled, market.start), edge[0], stop))
    return windows


def _origin(scheme: Scheme, market: Market) -> datetime:
    """Months count from `start` or the 1st, if only a weekend or holiday has no bars after it."""
    first_bar, start = market.bars.time[market.start], market.settings.start
    origins = [first_bar.astype("datetime64[h]" if scheme.train.unit == "h" else "datetime64[D]")]
    if scheme.train.unit in ("mo", "y"):
        asked = [start_of(start)] if start else []
        origins = [*asked, first_bar.astype("datetime64[M]"), *origins]
    moments = (origin.astype("datetime64[s]") for origin in origins)
    origin: datetime = next(m for m in moments if first_bar - m < LONG_WEEKEND).item()
    return origin


def _require_room(scheme: Scheme, market: Market, first_test_row: int) -> None:
    bars = market.bars
    if first_test_row - market.start < FEWEST_TRAINING_BARS:
        raise SettingsError(
            f"train: {scheme.train} holds fewer than {FEWEST_TRAINING_BARS} bars of {bars.tf}. "
            "Lengthen it."
        )
    if first_test_row > market.stop - 2:
        raise DataError(
            f"train: {scheme.train} leaves nothing to test: the {market.stop - market.start:,} "
            f"traded bars run from {bars.stamp(market.start)} to {bars.stamp(-1)}. "
            "Shorten it, or widen the dates."
        )
