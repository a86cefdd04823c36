"""The bars of a run, cut to its dates and laid out for the broker."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdsignal.broker import TAPE_SETTINGS, Tape, lay_tape
from tdsignal.errors import DataError, SettingsError
from tdsignal.market.bars import Bars, Finding
from tdsignal.market.instruments import conversion_symbols, with_instrument
from tdsignal.market.sources import find_bars, load_bars
from tdsignal.settings import Settings, names_in
from tdsignal.settings.declared import BARS

# Configurations that differ in one of these need a Market each.
MARKET_SETTINGS = {*names_in(BARS), *TAPE_SETTINGS, "contract_size", "preset", "signals"}


class Supplied(NamedTuple):
    """What a Python caller handed over in place of the files `data` and `signals`."""

    frame: Any = None
    signals: Any = None


@dataclass(frozen=True, eq=False)
class Market:
    asked: Settings  # as given, with learn_from and end pinned to bars
    settings: Settings  # and with the instrument's defaults filled in
    bars: Bars  # from learn_from to end
    start: int  # the first row that is traded
    tape: Tape
    conversion: Bars | None  # the pair that converts profit into the account's currency
    signals: NDArray[np.float32] | None  # votes that replace the learner's
    findings: tuple[Finding, ...]

    @property
    def stop(self) -> int:
        return len(self.bars)

    @property
    def doubts(self) -> str | None:
        """The serious findings, in one line."""
        found = [finding.message for finding in self.findings if finding.serious]
        spreads = self.bars.spread if self.settings.spread == "file" else None
        if spreads is not None and (free := np.mean(spreads[self.start :] == 0)) > 0.05:
            found.append(f"the file's spread is 0 on {free:.0%} of the bars, which trade for free")
        return "; ".join(found) or None

    def with_bars(self, bars: Bars) -> "Market":
        """The same market with other prices at the same times."""
        return replace(self, bars=bars, tape=lay_tape(bars, self.settings, self.conversion))

    def narrowed(self, asked: Settings, stop: int) -> "Market":
        """The same market up to row `stop`, for a configuration that agrees on MARKET_SETTINGS."""
        bars = self.bars[:stop] if stop < self.stop else self.bars
        asked = _pinned(asked, bars)
        signals = None if self.signals is None else self.signals[:stop]
        changed = replace(self, asked=asked, settings=with_instrument(asked, bars), signals=signals)
        return changed if bars is self.bars else changed.with_bars(bars)

    def saved_settings(self) -> dict[str, Any]:
        """A layer that repeats a run here. The instrument's defaults go under its symbol."""
        asked = vars(self.asked)
        defaults = {name: v for name, v in vars(self.settings).items() if v != asked[name]}
        own = {name: value for name, value in asked.items() if name not in defaults}
        return own | {"instruments": {self.bars.symbol or self.bars.origin: defaults}}


def _pinned(settings: Settings, bars: Bars) -> Settings:
    return replace(settings, learn_from=bars.stamp(0), end=bars.stamp(-1), tf=bars.tf)


def open_market(settings: Settings, supplied: Supplied, series: Bars | None = None) -> Market:
    """`series` is what `load_bars` gives for these settings, if the caller has it already."""
    series = load_bars(settings, supplied.frame) if series is None else series
    first, start, stop = _rows(settings, series)
    bars = series[first:stop]
    asked = _pinned(settings, bars)
    filled = with_instrument(asked, bars)

    pairs = (find_bars(symbol, filled) for symbol in conversion_symbols(filled, bars))
    conversion = next((pair for pair in pairs if pair is not None), None)
    signals, findings = None, bars.findings
    if (source := settings.signals if supplied.signals is None else supplied.signals) is not None:
        from tdsignal.market.signals import read_signals

        signals, unmatched = read_signals(source, series, settings)
        signals, findings = signals[first:stop], (*findings, *unmatched)
    tape = lay_tape(bars, filled, conversion)
    return Market(asked, filled, bars, start - first, tape, conversion, signals, findings)


def _rows(settings: Settings, series: Bars) -> tuple[int, int, int]:
    """Where learning begins, where trading begins, and where both stop."""
    learn_from = settings.learn_from or (settings.start if settings.preset == "article" else None)
    first = series.first_from(learn_from) if learn_from else 0
    start = series.first_from(settings.start) if settings.start else first
    stop = series.first_after(settings.end) if settings.end else len(series)
    if first > start:
        raise SettingsError(
            f"learn_from ({learn_from}) is after start ({settings.start}): move one."
        )
    if stop - start < 2:
        wanted = f"{settings.start or learn_from or 'the first'} to {settings.end or 'the last'}"
        raise DataError(
            f"Trading needs 2 bars or more, and {series.origin} has {max(stop - start, 0)} from "
            f"{wanted}. Its bars run from {series.stamp(0)} to {series.stamp(-1)}: "
            "set start before end, within those."
        )
    return first, start, stop
