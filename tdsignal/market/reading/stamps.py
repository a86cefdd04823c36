"""Finds a table's time columns and reads them, be they text, numbers or parsed times."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tdsignal.errors import DataError
from tdsignal.market.arrow import to_numpy
from tdsignal.market.clock import (
    DAY,
    HOUR,
    SATURDAY,
    Seconds,
    Zone,
    find_zone,
    server_weeks,
    weekday,
    zone_setting,
)
from tdsignal.market.reading import epochs
from tdsignal.market.reading.dates import HALVES, UNREADABLE, looks_dated, read_clock, read_dates
from tdsignal.market.reading.table import SAMPLE_ROWS, Column, Table, distinct, sample
from tdsignal.settings import Settings

# Ways to part a date from its time of day. The last fits anything, and is six times slower.
SPLITS = (
    r"^\W*(?P<date>\d{8}|\d{6})[-\sT_;]*(?P<clock>.*)$",
    r"^(?P<date>[0-9]+[./-][0-9]+[./-][0-9]+)(?:[ TD]+(?P<clock>[0-9][ -~]*))?$",
    rf"^(?P<date>.*?)(?:[\sT_,@-]+(?P<clock>(?:(?:{'|'.join(HALVES)}) ?)?"
    r"\d\d?(?:[:h]\d\d|[- ]?[AaPp][Mm]\b).*))?$",
)
BARE_CLOCK = re.compile(r"\d\d?[:h]\d\d.*|\d\d?(\.\d\d){1,2}|\d{1,6}|\d\d? ?[APap][Mm]")
HAS_CLOCK = re.compile(
    r"\d[:h]\d\d|\d[- ]?[ap]m\b|\d{6}[-\sT_;]+\d|^\d{12}(\d\d)?$|\d{4} \d\d?\.\d\d", re.IGNORECASE
)
ZONE_IN_HEADER = re.compile(
    r"((?:utc|gmt)(?: ?[-+][\d:]+)?)|\((\w+/\w+)\)|[ (_]([a-z]{1,3}t)\)?$", re.IGNORECASE
)


class Stamps(NamedTuple):
    written: Seconds  # the clock as the file shows it; UNREADABLE where it shows no time
    utc: Seconds
    zoned: bool  # whether the stamps say which zone they are in

    @property
    def readable(self) -> NDArray[np.bool_]:
        return self.written != UNREADABLE


def read_stamps(table: Table, date: int, clock: int | None, settings: Settings) -> Stamps:
    """The times in column `date`, with the time of day from column `clock` if they have none."""
    zone = _stated_zone(table, date, clock, settings)
    stamps = _read_column(table, table.columns[date], zone, settings.date_order)
    if clock is None or (stamps.written[stamps.readable] % DAY).any():
        return stamps
    return _with_clock(stamps.written, table.columns[clock], zone, table)


def unreadable_time(table: Table, date: int, clock: int | None, row: int) -> DataError:
    cells = " ".join(table.cell(at, row) for at in (date, clock) if at is not None)
    return table.error(row, f"{cells} is not a time. Mend that row, or check --date-order.")


def trading_dates(stamps: Stamps, settings: Settings, closing: bool = False) -> Seconds:
    """Midnight of the date that each daily bar trades on.

    A stamp in UTC may fall on the evening before: New York's 17:00 opens the next day's bar, and
    Tokyo's midnight is 15:00. Such stamps show as bars on Sundays, or as two on one date.
    """
    readable, dates = stamps.readable, stamps.written.copy()
    written, utc = stamps.written[readable], stamps.utc[readable]
    for seconds in (written, utc, zone_setting(settings.tz).wall(utc)):
        if not (seconds % DAY).any():
            dates[readable] = seconds - DAY * closing
            return dates

    def oddness(days: Seconds, wins_a_tie: bool = False) -> int:
        weekend = int(np.count_nonzero(weekday(days) >= SATURDAY))
        # A market that trades every day has bars at weekends however its stamps are read.
        if weekend >= len(days) / 4:
            weekend = len(days) - wins_a_tie
        return weekend - 2 * len(np.unique(days))

    same, later = written // DAY * DAY, (written + 12 * HOUR) // DAY * DAY
    # No day opens at 15:20, nor in the afternoon of a clock that is ahead of UTC.
    may_open = np.mean((written % (HOUR // 2) == 0) & (written <= utc)) > 0.5
    opens_early = may_open and oddness(later, wins_a_tie=not closing) < oddness(same)
    dates[readable] = later if opens_early else same
    return dates


def precision(column: Column) -> int:
    """How well a column tells the time: 0 not at all, 1 the date, 2 the minute, 3 the zone too."""
    if pa.types.is_timestamp(column.type):
        times = to_numpy(column.slice(0, SAMPLE_ROWS))
        return 1 if (times == times.astype("datetime64[D]")).all() else 3 if column.type.tz else 2
    if pa.types.is_date(column.type):
        return 1
    cells = sample(column)
    dated = [cell for cell in cells if looks_dated(cell)]
    if 2 * len(dated) <= len(cells):
        return 0
    # Unix times that a spreadsheet has rounded to 1.6E+09 repeat, and closing ones end in 9.
    if epochs.NUMBER.fullmatch(dated[0]) and abs(float(dated[0].replace(",", "."))) >= 1e8:
        repeats = len(set(dated)) <= len(dated) / 2
        return 1 if repeats else 2 if dated[0].endswith("9") else 3
    if not HAS_CLOCK.search(dated[0]):
        return 1
    return 3 if re.search(r":\d\d.*(Z|UTC|GMT|[-+]\d\d:?\d\d)$", dated[0]) else 2


def is_clock(column: Column) -> bool:
    """Whether a column can be times of day."""
    if pa.types.is_time(column.type) or pa.types.is_duration(column.type):
        return True
    cells = sample(column)
    fits = sum(bool(BARE_CLOCK.fullmatch(cell)) for cell in cells)
    return 2 * fits > len(cells)


def _read_column(table: Table, column: Column, zone: Zone | None, order: str | None) -> Stamps:
    if pa.types.is_timestamp(column.type) or pa.types.is_date(column.type):
        seconds = to_numpy(column).astype("datetime64[s]", copy=False).view(np.int64)
        seconds[(seconds < epochs.EARLIEST) | (seconds > epochs.LATEST)] = UNREADABLE
        if name := getattr(column.type, "tz", None):
            return Stamps(_each(seconds, (find_zone(name) or Zone()).wall), seconds, True)
        return _in_zone(seconds, zone)
    if (numbers := epochs.as_numbers(column)) is not None:
        if epochs.are_days(numbers):
            return _in_zone(epochs.from_days(numbers), zone)
        if not epochs.are_digits(numbers):
            # Unix time is UTC, except that MetaTrader counts it by its server's clock.
            seconds = epochs.from_unix(numbers)
            return _in_zone(seconds, zone if server_weeks(seconds[seconds > 0]) else Zone())
        column = epochs.as_digits(numbers)
    dates, clocks = _split(column)
    texts, codes = distinct(dates)
    days = read_dates(texts, order, table.source)[codes]
    return _in_zone(days, zone) if clocks is None else _with_clock(days, clocks, zone, table)


def _stated_zone(table: Table, date: int, clock: int | None, settings: Settings) -> Zone | None:
    """The zone of stamps that carry none: from a header such as Gmt time, or from the setting."""
    setting = zone_setting(settings.tz)
    headers = [table.names[at] for at in (date, clock) if at is not None]
    match = next(filter(None, map(ZONE_IN_HEADER.search, headers)), None)
    own = find_zone(match[1] or match[2] or match[3]) if match else None
    unknown = match and not own and re.fullmatch(r"\([A-Z]+\)", match[0])
    if unknown and setting == Zone() and (clock is not None or precision(table.columns[date]) == 2):
        raise DataError(
            f"{table.source}: the header's {unknown[0]} could be several zones. Give it as --tz, "
            "such as Asia/Kolkata or UTC+8."
        )
    # Vendors use names such as EET loosely, so only UTC in a header beats the setting.
    return own if setting == Zone() or own == Zone() else setting


def _in_zone(written: Seconds, zone: Zone | None) -> Stamps:
    return Stamps(written, _each(written, (zone or Zone()).utc), zone is not None)


def _each(seconds: Seconds, convert: Callable[[Seconds], Seconds]) -> Seconds:
    readable = seconds != UNREADABLE
    if readable.all():
        return convert(seconds)
    converted = seconds.copy()
    converted[readable] = convert(seconds[readable])
    return converted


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
    # 100 is 01:00 beside 2300, but 00:01:00 beside 230000.
    width = max((len(text) for text in texts if text.isdecimal()), default=0)
    texts = [text.zfill(min(width + width % 2, 6)) if text.isdecimal() else text for text in texts]
    seconds, labels = zip(*map(read_clock, texts), strict=True)
    of_day = np.array(seconds)[codes]
    written = np.where((days == UNREADABLE) | (of_day == UNREADABLE), UNREADABLE, days + of_day)
    if not any(labels):
        return _in_zone(written, zone)
    names, label_codes = np.unique(labels, return_inverse=True)
    utc, label_of_row = written.copy(), label_codes[codes]
    for at, label in enumerate(names.tolist()):
        rows = np.flatnonzero(label_of_row == at)
        own = find_zone(label) if label else zone or Zone()
        own = own or (zone if label.isalpha() else None)
        if own is None:
            problem = f"{label[:40]!r} is not a known zone. Mend it, or give the zone as --tz."
            raise table.error(rows[0], problem)
        utc[rows] = _each(written[rows], own.utc)
    return Stamps(written, utc, True)
