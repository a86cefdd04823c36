"""Times as numbers: Unix time in any unit, a spreadsheet's days, and digits such as 20220103."""

import re

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tdsignal.market.arrow import from_numpy, to_numpy
from tdsignal.market.clock import DAY, Seconds
from tdsignal.market.reading.dates import UNREADABLE
from tdsignal.market.reading.table import Column, distinct, is_numeric, sample

Numbers = NDArray[np.float64]
EARLIEST, LATEST = -8_520_336_000, 253_370_764_800  # the years 1700 and 9999
RECENT = (631_152_000, 4_102_444_800)  # 1990 and 2100
SPREADSHEET_DAYS = (10_000, 100_000)  # 1927 to 2173
SPREADSHEET_1970 = 25_569
UNITS = np.array([1, 1e3, 1e6, 1e9])  # in a second
UNIT_LIMITS = 2e10 * UNITS[:-1]  # a larger number is in the next unit
NUMBER = re.compile(r"-?\d+(?:[.,]\d+)?(?:[eE]\+?\d+)?")


def as_numbers(column: Column) -> Numbers | None:
    """The column's numbers, if that is what it mostly holds."""
    if is_numeric(column):
        return to_numpy(column).astype(np.float64, copy=False)
    cells = sample(column)
    if 2 * sum(bool(NUMBER.fullmatch(cell)) for cell in cells) <= len(cells):
        return None
    if any(cell.startswith("0") and len(cell) in (6, 8) for cell in cells):
        return None  # a date such as 050103
    texts, codes = distinct(column)
    plain = [text.replace(",", ".") if NUMBER.fullmatch(text) else "nan" for text in texts]
    return np.array(plain, np.float64)[codes]


def are_days(numbers: Numbers) -> bool:
    return _typical(numbers) < SPREADSHEET_DAYS[1]


def are_digits(numbers: Numbers) -> bool:
    """Whether the numbers spell dates, as 220103, 20220103 and 202201031400 do."""
    size, some = _typical(numbers), numbers[:50][np.isfinite(numbers[:50])]
    if SPREADSHEET_DAYS[1] <= size < 1e8:
        return not (len(some) > 2 and (np.diff(some) % 60 == 0).all())  # Unix times near 1970
    # With the time of day they are as long as Unix milliseconds, but begin with a year and month.
    units = [unit for unit in (1e6, 1e8) if 190_000 <= size / unit < 210_000]
    return any((some // unit % 100 <= 12).all() for unit in units)


def from_days(numbers: Numbers) -> Seconds:
    days = np.where(numbers >= SPREADSHEET_DAYS[0], numbers, np.nan) - SPREADSHEET_1970
    return _whole((days * DAY / 60).round() * 60)  # a day with few decimals is only near its minute


def from_unix(numbers: Numbers) -> Seconds:
    # Times near 1970 are small in any unit, but their steps still show it.
    step = _typical(np.diff(np.sort(numbers[:1000][np.isfinite(numbers[:1000])])))
    seconds = numbers / UNITS[np.searchsorted(UNIT_LIMITS, max(_typical(numbers), 1000 * step))]
    if not _recent(seconds):  # some vendors changed their unit part of the way through
        each = numbers / UNITS[np.searchsorted(UNIT_LIMITS, np.abs(numbers))]
        seconds = each if _recent(each) else seconds
    return _whole(seconds)


def as_digits(numbers: Numbers) -> Column:
    """Numbers that spell dates, as text, with the leading zeros that each may have lost."""
    values, codes = np.unique(numbers, return_inverse=True)
    texts = [f"{value:.0f}" if value.is_integer() else "" for value in values.tolist()]
    padded = [text.zfill(max(6, len(text) + len(text) % 2)) for text in texts]
    return pa.chunked_array([from_numpy(np.array(padded, object)).take(from_numpy(codes))])


def _typical(numbers: Numbers) -> float:
    """The size of a middling number, which one damaged cell cannot move."""
    some = numbers[:: len(numbers) // 1000 + 1]
    sizes = np.sort(np.abs(some[np.isfinite(some)]))
    return float(sizes[len(sizes) // 2]) if len(sizes) else 0.0


def _recent(seconds: Numbers) -> bool:
    return not ((seconds < RECENT[0]) | (seconds > RECENT[1])).any()


def _whole(seconds: Numbers) -> Seconds:
    readable = (seconds >= EARLIEST) & (seconds <= LATEST)
    return np.where(readable, seconds.round(), UNREADABLE).astype(np.int64)
