"""Time zones over whole arrays of seconds since 1970."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

import numpy as np
from numpy.typing import NDArray

from tdsignal.errors import SettingsError
from tdsignal.settings.values import SECONDS_IN

Seconds = NDArray[np.int64]
HOUR, DAY, WEEK = (SECONDS_IN[unit] for unit in "hdw")
SATURDAY, SUNDAY = 5, 6
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
NICKNAMES = {"ny": "America/New_York", "et": "America/New_York", "ct": "America/Chicago"}
# Abbreviations that mean one offset wherever they are used, in hours. CST and IST do not.
FIXED = {
    **{"": 0, "z": 0, "utc": 0, "gmt": 0, "bst": 1, "cest": 2, "eest": 3, "msk": 3},
    **{"hkt": 8, "sgt": 8, "jst": 9, "kst": 9, "aest": 10, "aedt": 11},
    **{"edt": -4, "est": -5, "cdt": -5, "pdt": -7, "pst": -8},
}


@dataclass(frozen=True)
class Zone:
    """A place's clock, if any, set ahead by `shift` seconds."""

    place: tzinfo | None = None
    shift: int = 0

    def wall(self, utc: Seconds) -> Seconds:
        """What the clock shows at these moments."""
        changes, offsets = self._changes(utc)
        if not len(changes):
            return utc + offsets[0] if offsets[0] else utc
        return utc + offsets[np.searchsorted(changes, utc, "right")]

    def utc(self, wall: Seconds) -> Seconds:
        """The moments at which the clock shows these times, which come oldest or newest first."""
        changes, offsets = self._changes(wall)
        if not len(changes):
            return wall - offsets[0] if offsets[0] else wall
        if wall[0] > wall[-1]:
            return self.utc(wall[::-1])[::-1]
        early, late = changes + offsets[:-1], changes + offsets[1:]
        period = np.searchsorted(np.maximum(early, late), wall, "right")
        # The hour that autumn repeats is in its second pass once the stamps have stepped back.
        repeated = np.flatnonzero(np.searchsorted(late, wall, "right") > period)
        for rows in np.split(repeated, np.flatnonzero(np.diff(period[repeated])) + 1):
            period[rows[1:]] += np.logical_or.accumulate(np.diff(wall[rows]) <= 0)
        return wall - offsets[period]

    def _changes(self, near: Seconds) -> tuple[Seconds, Seconds]:
        """When the clock changes around these times, and its offset before and after each."""
        if self.place is None or not len(near):
            return np.empty(0, np.int64), np.array([self.shift])
        first, last = int(near.min()) - DAY, int(near.max()) + DAY
        changes, offsets = [], [self._offset(first)]
        for before in range(first, last, WEEK):
            after = min(before + WEEK, last)
            if self._offset(after) == offsets[-1]:
                continue
            while after - before > 1:
                middle = (before + after) // 2
                unchanged = self._offset(middle) == offsets[-1]
                before, after = (middle, after) if unchanged else (before, middle)
            changes.append(after)
            offsets.append(self._offset(after))
        return np.array(changes, np.int64), np.array(offsets)

    def _offset(self, utc: int) -> int:
        offset = (EPOCH + timedelta(0, utc)).astimezone(self.place).utcoffset() or timedelta()
        return int(offset.total_seconds()) + self.shift


@cache
def find_zone(text: str) -> Zone | None:
    """The zone named Europe/London, UTC+2, +05:30, EST or NY+7, in any letter case."""
    spelt = text.strip().replace("\u2212", "-")
    match = re.fullmatch(r"(.*?) *(?:([-+]) *(0?\d|1[0-4])(?::?([0-5]\d))?h?)?", spelt)
    if not match:
        return None
    name, sign, hours, minutes = match.groups(default="")
    if name.lower() == "etc/gmt":  # a name of its own, in which the sign is reversed
        name, sign = spelt, ""
    shift = int(f"{sign}1") * (int(hours) * HOUR + int(minutes or 0) * 60) if sign else 0
    if name.lower() in FIXED:
        return Zone(None, FIXED[name.lower()] * HOUR + shift)
    place = _place(NICKNAMES.get(name.lower(), name).replace(" ", "_"))
    return Zone(place, shift) if place else None


def zone_setting(text: str) -> Zone:
    if zone := find_zone(text):
        return zone
    raise SettingsError(f"tz must be a zone such as Europe/London, UTC+2 or NY+7, not {text!r}.")


def new_york_seconds(times: NDArray[np.datetime64]) -> Seconds:
    """New York's wall clock at these UTC times, as seconds since 1970."""
    return zone_setting("NY").wall(times.astype("datetime64[s]", copy=False).view(np.int64))


def start_of(moment: str) -> np.datetime64:
    """When a setting's year, month, day or second begins."""
    return np.datetime64(moment.removesuffix("Z"), "s")


def end_of(moment: str) -> np.datetime64:
    """The first second after it."""
    period = np.datetime64(moment.removesuffix("Z"))
    unit: Any = np.datetime_data(period.dtype)
    over: np.datetime64 = period + np.timedelta64(1, unit)
    return over.astype("datetime64[s]")


def weekday(seconds: Seconds) -> Seconds:
    """0 for Monday to 6 for Sunday."""
    return (seconds // DAY + 3) % 7


def _place(name: str) -> ZoneInfo | None:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        spellings = (key for key in _places() if f"/{key}".lower().endswith(f"/{name.lower()}"))
        return next(map(ZoneInfo, spellings), None)


@cache
def _places() -> list[str]:
    return sorted(available_timezones())


def server_weeks(times: Seconds) -> int:
    """How many weekends these stamps have, if they run from Saturday 00:00 to Monday 00:00.

    A round-the-clock market has such weeks only on a MetaTrader server's clock.
    """
    times = np.sort(times[-200_000:])
    steps = np.diff(times)
    breaks = np.flatnonzero(steps > DAY + 12 * HOUR)
    if len(breaks) < 2 or (step := int(np.median(steps[:1000]))) >= DAY:
        return 0
    closes, opens = times[breaks] + step, times[breaks + 1]
    fits = (weekday(opens) == 0) & (opens % DAY <= HOUR + 300) & (weekday(closes + 600) == SATURDAY)
    return len(breaks) if fits.mean() >= 0.7 else 0


def age(seconds: float) -> str:
    for unit, length in (("day", DAY), ("hour", HOUR), ("minute", 60)):
        if (count := int(seconds // length)) >= 2:
            return f"{count:,} {unit}s"
    return "a minute"
