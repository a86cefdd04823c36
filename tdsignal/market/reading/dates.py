"""Dates and times of day as text. The order of day, month and year is settled over a column."""

import re
from contextlib import suppress
from datetime import date, time
from functools import cache
from operator import itemgetter

import numpy as np

from tdsignal.errors import DataError
from tdsignal.market.clock import DAY, HOUR, Seconds
from tdsignal.market.reading.names import fold

UNREADABLE = np.iinfo(np.int64).min  # NaT
FIRST_YEAR = 1700
CENTURY_TURNS_AT = 50  # 49 is 2049, and 50 is 1950
EPOCH_DAY = date(1970, 1, 1).toordinal()
ORDERS = ("ymd", "dmy", "mdy")
# How each month's name begins, in the languages of `names`.
MONTHS = (
    "jan|ene|gen|sty|oca|янв",
    "feb|fev|lut|sub|фев",
    "mar|mrz|mrt|maa|maer|мар",
    "apr|avr|abr|kwi|nis|апр",
    "may|mai|mag|mei|maj|ма",
    "jun|juin|giu|cze|haz|июн",
    "jul|juil|lug|lip|tem|июл",
    "aug|aou|ago|sie|agu|авг",
    "sep|set|wrz|eyl|сен",
    "oct|okt|out|ott|paz|eki|окт",
    "nov|lis|kas|ноя",
    "dec|dez|dic|gru|ara|дек",
)
DATED = re.compile(
    r"""[="']*(?:[^\W\d]+\.?,?\ )?(?:
        \d{1,4}(?:st|nd|rd|th)?(?:[-/.\ 年년]\ ?)+(?:de\ )?(?:\d\d?|[^\W\d]+)
            (?:[-/.,\ 月월]|de)+\d{1,4}
        |\d\d?[^\W\d]{3}\d{2,4}
        |[^\W\d]{3,}[-/.\ ]+\d\d?(?:st|nd|rd|th)?[-/,\ ]+\d{2,4}
        |\d{6}(?:\d\d)?[-\ T_;]+\d\d
    )[^;|\t]{0,70}|-?\d{5,19}(?:[.,]\d+)?|\d[.,]\d+[eE]\+\d\d""",
    re.VERBOSE,
)
# Chinese, Japanese and Korean put the half of the day before the time.
HALVES = dict(zip(["上午", "下午", "午前", "午後", "오전", "오후"], ["am", "pm"] * 3, strict=True))
CLOCK = re.compile(
    r"(\d\d?)(?:[:.h]?(\d\d)(?:[:.]?(\d\d)(?:[.,:]\d+)?)?)?(?:[-\s]*([ap])\.? ?m\b\.?)?\s*(.*?)"
    r"(?: \(.*\)|\[.*\]|(?<=\d\d) [A-Z]{3,4})?",  # a zone's name, after its offset
    re.IGNORECASE,
)


def looks_dated(cell: str) -> bool:
    return len(cell) < 100 and bool(DATED.fullmatch(cell))


def read_dates(texts: list[str], order: str | None, source: str) -> Seconds:
    """Midnight of each date, or UNREADABLE. The texts differ, and come in the file's order."""
    parts = [_parts(text) for text in texts]
    readings = {name: _read(parts, name) for name in ORDERS}
    # A date that begins with its year has one order, whatever the other dates have.
    for name, days in readings.items():
        fixed = [row for row, part in enumerate(parts) if part and part[0] > 99]
        days[fixed] = readings["ymd"][fixed]
        if name == order:
            return days
    failures = {name: np.count_nonzero(days == UNREADABLE) for name, days in readings.items()}
    fitting = {n: days for n, days in readings.items() if failures[n] == min(failures.values())}
    fitting = _likely(fitting, texts)
    first, *others = fitting.values()
    for other in others:
        for row in np.flatnonzero((other != first) & (other != UNREADABLE) & (first != UNREADABLE)):
            one, another = (str(days.view("datetime64[s]")[row])[:10] for days in (first, other))
            raise DataError(
                f"{source}: {texts[row]} could be {one} or {another}, and no date settles it. "
                f"Give {' or '.join(f'--date-order {name}' for name in fitting)}."
            )
    return first


def read_clock(text: str) -> tuple[int, str]:
    """Seconds since midnight, or UNREADABLE, and whatever follows the time: its zone."""
    if half := HALVES.get(text[:2]):
        text = text[2:].strip() + half
    if not (match := CLOCK.fullmatch(text or "00")):
        return UNREADABLE, ""
    hour, minute, second = (int(part or 0) for part in match.group(1, 2, 3))
    if match[4] and hour <= 12:
        hour = hour % 12 + 12 * (match[4].lower() == "p")
    try:
        time(0 if (hour, minute, second) == (24, 0, 0) else hour, minute, second)
    except ValueError:
        return UNREADABLE, ""
    return hour * HOUR + minute * 60 + second, match[5]


Parts = tuple[int, ...]  # three numbers; then, for a named month, that month


def _parts(text: str) -> Parts:
    numbers = re.findall("[0-9]+", text[:60])
    if len(numbers) == 1 and len(digits := numbers[0]) in (6, 8):
        year_first = len(digits) == 8 and "17" <= digits[:2] <= "29" and digits[4:6] <= "12"
        cut = 4 if year_first else 2
        numbers = [digits[:cut], digits[cut : cut + 2], digits[cut + 2 :]]
    if len(numbers) == 3 and max(map(len, numbers)) <= 4:
        return tuple(map(int, numbers))
    months = [month for word in re.findall(r"[^\W\d]+", text[:60]) if (month := _month(word))]
    if len(numbers) != 2 or not months or max(map(len, numbers)) > 4:
        return ()
    return int(numbers[0]), months[-1], int(numbers[1]), months[-1]


@cache
def _month(word: str) -> int:
    return next((at for at, starts in enumerate(MONTHS, 1) if re.match(starts, fold(word))), 0)


def _read(parts: list[Parts], order: str) -> Seconds:
    pick = itemgetter(*map(order.index, "ymd"))
    pick_named = itemgetter(0, 1, 2) if order == "ymd" else itemgetter(2, 1, 0)
    days = np.full(len(parts), UNREADABLE)
    for row, part in enumerate(parts):
        if part and (order == "ymd" or part[0] <= 31):
            year, month, day = (pick_named if len(part) > 3 else pick)(part)
            if year < 100:
                year += 2000 if year < CENTURY_TURNS_AT else 1900
            with suppress(ValueError):
                if year >= FIRST_YEAR:
                    days[row] = (date(year, month, day).toordinal() - EPOCH_DAY) * DAY
    return days


def _likely(readings: dict[str, Seconds], texts: list[str]) -> dict[str, Seconds]:
    """Leaves out a reading that puts the rows years apart, or 01.02.2024 in January."""
    steps = {name: _usual_step(days) for name, days in readings.items()}
    likely = {name: days for name, days in readings.items() if steps[name] < 300 * DAY} or readings
    if "dmy" in likely and "." in texts[0] and steps["dmy"] < steps.get("mdy", 0):
        likely.pop("mdy", None)
    return likely


def _usual_step(days: Seconds) -> int:
    steps = np.sort(np.abs(np.diff(days[days != UNREADABLE])))
    return int(steps[len(steps) // 2]) if len(steps) else 0
