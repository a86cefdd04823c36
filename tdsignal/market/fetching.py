"""Keeps Yahoo's bars in the store: fetches what is new, and joins it on without a false jump."""

import logging
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from tdsignal.errors import DataError, DownloadError, SettingsError
from tdsignal.market import store, yahoo
from tdsignal.market.bars import Bars
from tdsignal.market.clock import DAY, age, end_of, start_of
from tdsignal.market.filenames import best_timeframe
from tdsignal.market.store import PRICES, YAHOO, Stored
from tdsignal.market.symbols import Symbol, identify
from tdsignal.settings import Settings

OVERLAP = 10  # stored bars that are fetched again, to show a new adjustment
SMALLEST_ADJUSTMENT = 1e-5

logger = logging.getLogger("tdsignal")


def interval_for(tf: str) -> str:
    """The interval to ask Yahoo for. Others, such as 4h and 1w, are resampled from it."""
    return best_timeframe(list(yahoo.HISTORY_DAYS), tf) or "1m"


def fetch(symbol: Symbol, interval: str, overwrite: bool = False) -> tuple[Stored, int]:
    """Bring a stored series up to date, or start it. Also counts the new bars."""
    known = None if overwrite else store.read(symbol.name, interval)
    since = int(_yahoos(known).time.view(np.int64)[-OVERLAP:][0]) - DAY if known else None
    logger.info("Downloading %s %s from Yahoo...", symbol.yahoo, interval)
    fresh = yahoo.download(symbol, interval, since)

    def join(stored: Stored) -> Bars:
        old = _yahoos(stored)
        both = store.joined(_readjusted(old, fresh, symbol), fresh)
        return replace(both, digits=old.digits, origin=old.origin)

    return store.update(fresh, YAHOO, join, overwrite)


def fetch_all(symbols: Iterable[str], tf: str | None, overwrite: bool) -> list[tuple[Stored, int]]:
    """Fetch these symbols or, with none, every stored series of Yahoo's."""
    interval = interval_for(tf or "1h")
    wanted = [(symbol, interval) for symbol in symbols] or [
        (bars.symbol, bars.tf)
        for bars, feed, _ in store.everything(damaged=[])
        if feed == YAHOO and (not tf or bars.tf == interval)
    ]
    if not wanted:
        raise SettingsError("Say what to fetch, as in --symbol GBPUSD --tf 1h.")
    return [fetch(identify(symbol), its_interval, overwrite) for symbol, its_interval in wanted]


def from_yahoo(symbol: Symbol, settings: Settings, stored: Stored | None, refresh: bool) -> Bars:
    """Yahoo's bars for these settings: the stored ones, unless they end too soon."""
    interval = interval_for(settings.tf or (stored.bars.tf if stored else "1h"))
    same = stored if stored and stored.bars.tf == interval else None
    _check_history(interval, settings, stored)
    if same and not refresh and not _ends_too_soon(same, settings):
        return _with_age(same, "`tdsignal data fetch` updates them.")
    try:
        return fetch(symbol, interval)[0].bars
    except (DownloadError, DataError) as error:
        if stored is None:
            raise
        return _with_age(stored, str(error).partition(". ")[0] + ".")


def _with_age(stored: Stored, reason: str) -> Bars:
    bars = stored.bars
    old = age(yahoo.now() - int(bars.time.view(np.int64)[-1]) - bars.bar_seconds)
    logger.info("Using stored %s bars; the last is %s old. %s", bars.symbol, old, reason)
    return bars


def _yahoos(stored: Stored) -> Bars:
    bars = stored.bars
    if stored.feed != YAHOO:
        raise DataError(
            f"The stored {bars.symbol} {bars.tf} bars are from {bars.origin}, and Yahoo's "
            "are another feed. Give --replace to store Yahoo's in their place."
        )
    return bars


def _ends_too_soon(stored: Stored, settings: Settings) -> bool:
    """Whether the settings ask for bars that closed after the last update."""
    bars = stored.bars
    if settings.start and bars.first_from(settings.start) == len(bars):
        return True
    if not settings.end:
        return False
    over = end_of(settings.end)
    next_open = int(bars.time.view(np.int64)[-1]) + bars.bar_seconds
    return next_open < int(over.astype(np.int64)) > stored.updated - bars.bar_seconds


def _check_history(interval: str, settings: Settings, stored: Stored | None) -> None:
    """Refuse a span that ends before any bar to be had, and note one that starts so."""
    first = np.datetime64(yahoo.earliest(interval), "s")
    first = min(first, stored.bars.time[0]) if stored else first
    limit = (
        f"Yahoo keeps {interval} bars for {yahoo.HISTORY_DAYS[interval] + 1} days, so there are "
        f"none before {str(first)[:10]}."
    )
    if settings.end and end_of(settings.end) <= first:
        raise DataError(f"{limit} For earlier ones, use --tf 1d, or a file with --data FILE.")
    if settings.start and start_of(settings.start) < first.astype("M8[D]"):
        logger.warning("%s The run starts there; earlier bars need a file.", limit)


def _readjusted(old: Bars, fresh: Bars, symbol: Symbol) -> Bars:
    """Stored bars, adjusted for the same splits and dividends as the fresh ones."""
    if symbol.kind not in ("stock", "unknown"):
        return old
    _, here, there = np.intersect1d(old.time, fresh.time, True, return_indices=True)
    if len(here):
        factor = float(np.median(fresh.close[there[:3]] / old.close[here[:3]]))
    else:
        factor = yahoo.adjustment_since(symbol, int(old.time.view(np.int64)[-1]))
    if abs(factor - 1) < SMALLEST_ADJUSTMENT:
        return old
    logger.info(
        "A split or dividend: the stored %s prices are multiplied by %.6g.", old.symbol, factor
    )
    prices = {name: yahoo.rounded(getattr(old, name) * factor, symbol) for name in PRICES}
    return replace(old, **prices)  # type: ignore[arg-type]
