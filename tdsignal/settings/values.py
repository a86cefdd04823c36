"""The kinds of value that a setting can take.

Each kind reads a flag's text, a YAML scalar or a Python value into one canonical form, and
raises ValueError for anything else. `expects` completes the sentence "<setting> must be ...".
"""

import math
import os
import re
import reprlib
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from pathlib import Path
from typing import Any, Literal

from tdsignal.errors import SettingsError

SMALLEST, LARGEST = 1e-20, 1e15  # sizes of a number, so that no product overflows
MAX_HIDDEN_UNITS = 256
MAX_HIDDEN_LAYERS = 4
MINUTES_A_DAY = 1440
SECONDS_IN = {"w": 604_800, "d": 86_400, "h": 3_600, "m": 60}


@dataclass(frozen=True)
class Kind:
    metavar: str
    expects: str
    read: Callable[[Any], Any]
    whole: bool = False  # a range of these holds whole numbers only
    choices: tuple[str, ...] = ()

    def parse(self, name: str, value: Any) -> Any:
        try:
            return self.read(value)
        except SettingsError:
            raise
        except FloatingPointError:
            sizes = f"from {SMALLEST:g} to {LARGEST:g}"
            raise SettingsError(f"{name} must be {sizes} in size, not {value}.") from None
        except (ValueError, OverflowError):
            message = f"{name} must be {self.expects}, not {reprlib.repr(value)}."
            raise SettingsError(message) from None


@dataclass(frozen=True, order=True)
class Distance:
    """A price distance: pips, a percentage of the price, or a multiple of the ATR."""

    value: float
    unit: Literal["pips", "%", "atr"] = "pips"

    def __str__(self) -> str:
        return f"{plain(self.value)}{'' if self.unit == 'pips' else self.unit}"


@dataclass(frozen=True, order=True)
class Hours:
    """Minutes after midnight UTC: from `first` up to, not including, `last`. May wrap."""

    first: int
    last: int

    def __str__(self) -> str:
        return "-".join(f"{minute // 60:02}:{minute % 60:02}" for minute in (self.first, self.last))


def plain(value: Any) -> Any:
    """A canonical value as YAML, JSON and CSV hold it; reading that back gives the value again."""
    if isinstance(value, Distance) and value.unit == "pips":
        value = value.value
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return str(value) if isinstance(value, Distance | Hours | Path) else value


def _require(condition: object) -> None:
    if not condition:
        raise ValueError


def _word(value: Any) -> str:
    return str(value).strip().lower()


def _finite(value: Any) -> float:
    text = _word(value)
    # "0,5" can only be a decimal comma; "1,000" could be either and stays refused.
    if re.fullmatch(r"[-+]?(0,\d+|\d+,(\d{1,2}|\d{4,}))", text):
        text = text.replace(",", ".")
    elif re.fullmatch(r"[-+]?\d{1,3}((,\d{3})+\.\d*|(,\d{3}){2,})", text):
        text = text.replace(",", "")
    result = float(text)
    _require(math.isfinite(result))
    if result and not SMALLEST <= abs(result) <= LARGEST:
        raise FloatingPointError
    return result + 0.0


def number(low: float, high: float = math.inf, *, above: bool = False, suffix: str = "") -> Kind:
    def read(value: Any) -> float:
        result = _finite(_word(value).removesuffix(suffix))
        _require((low < result if above else low <= result) and result <= high)
        return result

    if math.isinf(low):
        limits = "that is finite"
    elif math.isinf(high):
        limits = f"above {low:g}" if above else f"of {low:g} or more"
    else:
        limits = f"above {low:g} and up to {high:g}" if above else f"from {low:g} to {high:g}"
    return Kind("NUMBER", f"a number {limits}", read)


def whole(low: int, high: int) -> Kind:
    def read(value: Any) -> int:
        result = _finite(value)
        _require(result.is_integer() and low <= result <= high)
        return int(result)

    return Kind("N", f"a whole number from {low} to {high:,}", read, whole=True)


def choice(*options: str, **aliases: str) -> Kind:
    def read(value: Any) -> str:
        word = aliases.get(_word(value), _word(value))
        _require(word in options)
        return word

    expects = f"{', '.join(options[:-1])} or {options[-1]}"
    return Kind("|".join(options), expects, read, choices=options)


def distance(expects: str, *, signed: bool = False, atr: bool = True, word: str = "") -> Kind:
    def read(value: Any) -> Distance | str:
        text = _word(value)
        if word and text == word:
            return word
        size = _finite(re.sub(r"\s*(pips?|%|[x*]?\s*atr)$", "", text))
        _require((signed or size >= 0) and (atr or not text.endswith("atr")))
        if size and text.endswith("%"):
            _require(abs(size) < 100)
            return Distance(size, "%")
        return Distance(size, "atr" if size and text.endswith("atr") else "pips")

    return Kind("DISTANCE", expects, read)


def _level(value: Any) -> Distance | None:
    result: Distance = DISTANCE.read(value)
    return result if result.value else None  # 0 switches a level off, as in MetaTrader


def _switch(value: Any) -> bool:
    _require(_word(value) in ("true", "yes", "on", "1", "false", "no", "off", "0"))
    return _word(value) in ("true", "yes", "on", "1")


def _text(value: Any) -> str:
    text = str(value).strip()
    _require(isinstance(value, str | int) and 0 < len(text) <= 500 and text.isprintable())
    return text


def _path(value: Any) -> Path:
    _require(isinstance(value, str | os.PathLike) and os.fspath(value) and "\0" not in str(value))
    return Path(os.path.expanduser(value))


def _currency(value: Any) -> str:
    _require(re.fullmatch("[a-z]{3,5}", _word(value)))
    return _word(value).upper()


def timeframe_seconds(timeframe: str) -> int:
    """The length of a canonical timeframe such as "4h"."""
    return int(timeframe[:-1]) * SECONDS_IN[timeframe[-1]]


def timeframe_name(seconds: int) -> str:
    """The canonical name of a whole number of minutes: 14400 is "4h"."""
    unit = next(unit for unit, length in SECONDS_IN.items() if seconds % length == 0)
    return f"{seconds // SECONDS_IN[unit]}{unit}"


def _timeframe(value: Any) -> str:
    text = {"hourly": "1h", "daily": "1d", "weekly": "1w"}.get(_word(value), _word(value))
    text = re.sub(r"^([mhdw])(\d+)$", r"\2\1", text)  # MetaTrader's H1
    match = re.fullmatch(r"(\d{1,5}) ?(m|min|h|hr|hour|d|day|w|wk|week)s?", text)
    if not match:
        raise ValueError
    seconds = int(match[1]) * SECONDS_IN[match[2][0]]
    _require(seconds == SECONDS_IN["w"] or 0 < seconds <= SECONDS_IN["d"])
    return timeframe_name(seconds)


def _moment(value: Any) -> str:
    """ISO 8601 in UTC, as precise as it was given: a year, a month, a day or a second."""
    text = value.isoformat() if isinstance(value, date) else str(value).strip()
    if re.fullmatch(r"[12]\d{3}(-(0[1-9]|1[0-2]))?", text):
        return text
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        moment = _spelt_moment(text)
    if moment.time() == time() and ":" not in text:
        return moment.date().isoformat()
    if moment.tzinfo:
        moment = moment.astimezone(UTC)
    return moment.replace(tzinfo=None).isoformat(timespec="seconds") + "Z"


def _spelt_moment(text: str) -> datetime:
    from dateutil import parser

    orders = [False] if re.match(r"\d{4}", text) else [False, True]
    # A part that is missing, or that could be the day or the month, gives two readings.
    readings = {
        parser.parse(text, dayfirst=dayfirst, default=default)
        for dayfirst in orders
        for default in (datetime(2000, 1, 1), datetime(2001, 3, 3))
    }
    _require(len(readings) == 1)
    return readings.pop()


def _hours(value: Any) -> Hours:
    clock = r"(\d{1,2})(?::([0-5]\d))?"
    match = re.fullmatch(rf"{clock}\s*(?:-|\u2013|to)\s*{clock}", _word(value))
    if not match:
        raise ValueError
    first, last = (int(match[at]) * 60 + int(match[at + 1] or 0) for at in (1, 3))
    _require(first < MINUTES_A_DAY and last <= MINUTES_A_DAY and first != last)
    return Hours(first, last)


def _layers(value: Any) -> str:
    sizes = [int(size) for size in re.split("[x\u00d7]", _word(value))]
    _require(len(sizes) <= MAX_HIDDEN_LAYERS and 1 <= min(sizes) <= max(sizes) <= MAX_HIDDEN_UNITS)
    return "x".join(map(str, sizes))


DISTANCE = distance("a distance of 0 or more: pips (50), percent (0.5%) or ATRs (2atr)")
LEVEL = Kind(DISTANCE.metavar, DISTANCE.expects, _level)
SWITCH = Kind("", "true or false", _switch)
TEXT = Kind("TEXT", "one line of text", _text)
PATH = Kind("PATH", "a path", _path)
CURRENCY = Kind("CODE", "a currency code such as USD", _currency)
TIMEFRAME = Kind("TF", "a timeframe from 1m to 1w, such as 15m, 4h, 1d or H1", _timeframe)
MOMENT = Kind("DATE", "a date with the year first, such as 2022-01-31 or 2022-01-31T14:00", _moment)
HOURS = Kind("HH-HH", "a span of the day in UTC, such as 8-17 or 22:30-06:00", _hours)
LAYERS = Kind(
    "UNITS",
    f"1 to {MAX_HIDDEN_LAYERS} layers of 1 to {MAX_HIDDEN_UNITS} units, such as 9 or 16x8",
    _layers,
    whole=True,
)
