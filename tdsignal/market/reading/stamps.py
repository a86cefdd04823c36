"""Finds a table's time columns and reads them, be they text, numbers or parsed times."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tdsignal.errors import DataError
from tdsignal.market.arrow import from_numpy, to_numpy
from tdsignal.market.clock import (
    DAY,
    HOUR,
    SATURDAY,
    Seconds,
    Zone,
    find_zone,
    weekday,
    zone_setting,
)
from tdsignal.market.reading.dates import UNREADABLE, looks_dated, read_clock, read_dates
from tdsignal.market.reading.table import Column, Table, distinct, is_numeric, sample
from tdsignal.settings import Settings

EARLIEST, LATEST = -8_520_336_000, 253_370_764_800  # the years 1700 and 9999
RECENT = (631_152_000, 4_102_444_800)  # 1990 and 2100
EXCEL_DAY_OF_1970 = 25_569
NUMBER = re.compile(r"-?\d+(?:[.,]\d+)?(?:[eE]\+?\d+)?")
# Ways to part a date from its time of day. The last fits anything, and is six times slower.
SPLITS = (
    r"^\W*(?P<date>\d{8}|\d{6})[-\sT_;]*(?P<clock>.*)$",
    r"^(?P<date>[0-9./-]+)(?:[ T]+(?P<clock>[0-9][ -~]*))?$",
    r"^(?P<date>.*?)(?:[\sT_,@-]+(?P<clock>\d\d?(?:[:h]\d\d|[- ]?[AaPp][Mm]\b).*))?$",
)
HAS_CLOCK = re.compile(r"\d[:h]\d\d|\d[- ]?[ap]m\b|\d{6}[-\sT_;]+\d|^\d{12}(\d\d)?$", re.IGNORECASE)


class Stamps(NamedTuple):
    written: Seconds  # the clock as the file shows it; UNREADABLE where it shows no time
    utc: Seconds
    zoned: bool  # whether the stamps say which zone they are in

    @property
    def readable(self) -> NDArray[np.bool_]:
        return self.written != UNREADABLE


def read_stamps(table: Table, date: int, clock: int | None, settings: Settings) -> Stamps:
    """The times in column `date`, with the time of day from column `clock` if they have none."""
    column, zone = table.columns[date], _header_zone(table.names[date], settings)
    if pa.types.is_timestamp(column.type) or pa.types.is_date(column.type):
        written = to_numpy(column).astype("datetime64[s]", copy=False).view(np.int64)
        written[(written < EARLIEST) | (written > LATEST)] = UNREADABLE
        if name := getattr(column.type, "tz", None):
            return Stamps(_each(written, (find_zone(name) or Zone()).wall), written, True)
    elif (numbers := _as_numbers(column)) is not None and not _is_compact(numbers):
        written, is_unix = _from_numbers(numbers)
        if is_unix:
            return Stamps(written, written, True)
    else:
        column, clocks = _split(column if numbers is None else _digits(numbers))
        texts, codes = distinct(column)
        written = read_dates(texts, settings.date_order, table.source)[codes]
        if clocks is not None:
            stamps = _with_clock(written, clocks, zone, table)
            if clock is None or (stamps.written[stamps.readable] % DAY).any():
                return stamps
    if clock is not None and not (written[written != UNREADABLE] % DAY).any():
        return _with_clock(written, table.columns[clock], zone, table)
    return Stamps(written, _each(written, (zone or Zone()).utc), zone is not None)


def unreadable_time(table: Table, date: int, clock: int | None, row: int) -> DataError:
    cells = " ".join(table.cell(at, row) for at in (date, clock) if at is not None)
    return table.error(row, f"{cells} is not a time. Mend that row, or check --date-order.")


def trading_dates(stamps: Stamps) -> Seconds:
    """Midnight of the date that each daily bar trades on.

    A stamp in UTC may fall on the evening before: New York's 17:00 opens the next day's bar, and
    Tokyo's midnight is 15:00. Such stamps show as bars on Sundays, or as two on one date.
    """
    readable = stamps.readable
    for seconds in (stamps.written, stamps.utc):
        if not (seconds[readable] % DAY).any():
            return seconds
    written = stamps.written[readable]

    def oddness(dates: Seconds) -> int:
        weekend = int(np.count_nonzero(weekday(dates) >= SATURDAY))
        # A market that trades every day has bars at weekends however its stamps are read.
        return (weekend if weekend < len(dates) / 4 else len(dates)) - 2 * len(np.unique(dates))

    dates = stamps.written.copy()
    dates[readable] = min(written // DAY * DAY, (written + 12 * HOUR) // DAY * DAY, key=oddness)
    return dates


def precision(column: Column) -> int:
    """How well a column tells the time: 0 not at all, 1 the date, 2 the minute, 3 the zone too."""
    if pa.types.is_timestamp(column.type):
        return 3 if column.type.tz else 2
    if pa.types.is_date(column.type):
        return 1
    cells = sample(column)
    dated = [cell for cell in cells if looks_dated(cell)]
    if 2 * len(dated) <= len(cells):
        return 0
    if NUMBER.fullmatch(dated[0]) and abs(float(dated[0].replace(",", "."))) >= 1e8:
        return 3 if len(set(dated)) > len(dated) / 2 or len(dated) == 1 else 1
    if not HAS_CLOCK.search(dated[0]):
        return 1
    return 3 if re.search(r":\d\d.*(Z|UTC|GMT|[-+]\d\d:?\d\d)$", dated[0]) else 2


def is_clock(column: Column) -> bool:
    """Whether a column can be times of day."""
    if pa.types.is_time(column.type) or pa.types.is_duration(column.type):
        return True
    cells = sample(column)
    fits = sum(
        bool(re.fullmatch(r"\d\d?[:h]\d\d.*|\d\d?(\.\d\d){1,2}|\d{1,6}|\d\d? ?[APap][Mm]", c))
        for c in cells
    )
    return 2 * fits > len(cells)


def _header_zone(header: str, settings: Settings) -> Zone | None:
    """The zone for stamps without one: the setting's, else that of a header like Time (EET)."""
    zone = zone_setting(settings.tz)
    if zone != Zone():
        return zone
    match = re.search(r"\(([A-Z]{3,4}|\w+/\w+|UTC[-+][\d:]+)\)|(?i:(gmt|utc))", header)
    return find_zone(match[1] or match[2]) if match else None


def _each(seconds: Seconds, convert: Callable[[Seconds], Seconds]) -> Seconds:
    readable = seconds != UNREADABLE
    if readable.all():
        return convert(seconds)
    converted = seconds.copy()
    converted[readable] = convert(seconds[readable])
    return converted


def _as_numbers(column: Column) -> NDArray[np.float64] | None:
    if is_numeric(column):
        return to_numpy(column).astype(np.float64, copy=False)
    cells = sample(column)
    if 2 * sum(bool(NUMBER.fullmatch(cell)) for cell in cells) <= len(cells):
        return None
    if any(cell.startswith("0") and len(cell) in (6, 8) for cell in cells):
        return None  # a date such as 050103
    texts, codes = distinct(column)
    return np.array([t.replace(",", ".") if NUMBER.fullmatch(t) else "nan" for t in texts], float)[
        codes
    ]


def _middle(numbers: NDArray[np.float64]) -> float:
    """The size of a typical number, which one damaged cell cannot move."""
    some = numbers[:: len(numbers) // 1000 + 1]
    sizes = np.sort(np.abs(some[np.isfinite(some)]))
    return float(sizes[len(sizes) // 2]) if len(sizes) else 0.0


def _is_compact(numbers: NDArray[np.float64]) -> bool:
    """Whether the numbers spell dates, as 220103, 20220103 or 202201031400 do."""
    size = _middle(numbers)
    some = numbers[:50][np.isfinite(numbers[:50])]
    if 1e5 <= size < 1e8:
        return not (len(some) > 2 and (np.diff(some) % 60 == 0).all())  # Unix times near 1970
    return any(19 * unit <= size < 21 * unit for unit in (1e10, 1e12)) and bool(
        (some // 10 ** (len(str(int(size))) - 6) % 100 <= 12).all()
    )


def _from_numbers(numbers: NDArray[np.float64]) -> tuple[Seconds, bool]:
    """Seconds from a spreadsheet's day numbers or from Unix time in any unit, and whether Unix."""
    size = _middle(numbers)
    if size < 1e5:
        seconds = (np.where(numbers >= 1e4, numbers, np.nan) - EXCEL_DAY_OF_1970) * DAY
    else:
        limits, units = [2e10, 2e13, 2e16], np.array([1, 1e3, 1e6, 1e9])
        # Times near 1970 are small in any unit, but their steps still show it.
        step = _middle(np.diff(np.sort(numbers[:1000])))
        seconds = numbers / units[np.searchsorted(limits, max(size, 1000 * step))]
        if ((seconds < RECENT[0]) | (seconds > RECENT[1])).any():
            # Some vendors changed their unit part of the way through.
            each = numbers / units[np.searchsorted(limits, np.abs(numbers))]
            if not ((each < RECENT[0]) | (each > RECENT[1])).any():
                seconds = each
    readable = (seconds >= EARLIEST) & (seconds <= LATEST)
    whole = np.where(readable, seconds, 0).round().astype(np.int64)
    if size < 1e5:  # a day number with few decimals is only near its minute
        whole = (whole + 30) // 60 * 60
    whole[~readable] = UNREADABLE
    return whole, size >= 1e5


def _digits(numbers: NDArray[np.float64]) -> Column:
    """Numbers that spell dates, as text, with the leading zero that each may have lost."""
    values, codes = np.unique(numbers, return_inverse=True)
    texts = [f"{value:.0f}" if value.is_integer() else "" for value in values.tolist()]
    padded = np.array(
        [text.zfill(max(6, len(text) + len(text) % 2)) for text in texts], dtype=object
    )
    return pa.chunked_array([from_numpy(padded).take(from_numpy(codes))])


def _split(column: Column) -> tuple[Column, Column | None]:
    """The dates, and the times of day if the text has any."""
    cells = sample(column) + sample(column.slice(max(len(column) - 5, 0)))
    if not any(map(HAS_CLOCK.search, cells)):
        return column, None
    import pyarrow.compute as pc

    pattern = next((split for split in SPLITS if re.match(split, cells[0])), SPLITS[-1])
    parts = pc.extract_regex(column.cast(pa.string()), pattern)
    if parts.null_count > column.null_count:
        parts = pc.coalesce(parts, pc.extract_regex(column.cast(pa.string()), SPLITS[-1]))
    dates, clocks = parts.flatten()
    return dates, clocks


def _with_clock(days: Seconds, clocks: Column, zone: Zone | None, table: Table) -> Stamps:
    texts, codes = distinct(clocks)
    width = max((len(text) for text in texts if text.isdecimal()), default=0)
    texts = [text.zfill(min(width + width % 2, 6)) if text.isdecimal() else text for text in texts]
    seconds, labels = zip(*map(read_clock, texts), strict=True)
    of_day = np.array(seconds)[codes]
    written = np.where((days == UNREADABLE) | (of_day == UNREADABLE), UNREADABLE, days + of_day)
    if not any(labels):
        return Stamps(written, _each(written, (zone or Zone()).utc), zone is not None)
    names, label_codes = np.unique(labels, return_inverse=True)
    utc, label_of_row = written.copy(), label_codes[codes]
    for at, label in enumerate(names.tolist()):
        rows = np.flatnonzero(label_of_row == at)
        own = (find_zone(label) if label else None) or (
            zone if label.isalpha() or not label else None
        )
        if label and own is None and len(rows):
            problem = f"{label[:40]!r} is not a known zone. Mend it, or give the zone as --tz."
            raise table.error(rows[0], problem)
        utc[rows] = _each(written[rows], (own or Zone()).utc)
    return Stamps(written, utc, True)
