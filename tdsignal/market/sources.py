"""Finds the bars that the settings ask for: the sample, a file, a folder, the store or Yahoo."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from tdsignal.errors import DataError, SettingsError
from tdsignal.market import store
from tdsignal.market.bars import Bars
from tdsignal.market.fetching import from_yahoo
from tdsignal.market.filenames import PAIRED, best_timeframe, find_file, side_in, symbol_in
from tdsignal.market.reading.files import read_table
from tdsignal.market.reading.reader import CELLS_IN_A_BAR, read_bars
from tdsignal.market.reading.table import from_frame
from tdsignal.market.repairs import counted, priced_rows
from tdsignal.market.suspects import suspects
from tdsignal.market.symbols import identify
from tdsignal.market.timeframes import resampled
from tdsignal.settings import Settings

SAMPLE = Path(__file__).parent / "sample" / "EURUSD_1h.csv.gz"
DEFAULT_FOLDER = Path("data")


def load_bars(settings: Settings, frame: Any = None, refresh: bool = False) -> Bars:
    """The whole series that the settings name, or that of a DataFrame, in their timeframe.

    `refresh` first brings stored Yahoo bars up to date.
    """
    if frame is not None:
        bars = _named(read_bars(from_frame(frame, "DataFrame"), settings), settings)
    elif settings.sample:
        bars = _sample(settings)
    elif settings.data:
        bars = read_file(settings.data, settings)
    else:
        bars = _by_symbol(settings, refresh)
    side: Any = settings.price_side or bars.price_side
    bars = replace(bars, price_side=side, findings=bars.findings + suspects(bars))
    return resampled(bars, settings.tf or bars.tf, settings.tz)


def load_span(settings: Settings) -> Bars:
    """Only the bars from `start` to `end`."""
    bars = load_bars(settings)
    first = bars.first_from(settings.start) if settings.start else 0
    span = bars[first : bars.first_after(settings.end) if settings.end else len(bars)]
    if not len(span):
        known = f"{bars.stamp(0)} to {bars.stamp(-1)}"
        raise DataError(f"{bars.origin} runs from {known}. Move --start and --end inside that.")
    return span


def find_bars(symbol: str, settings: Settings) -> Bars | None:
    """Another symbol's bars, in their own timeframe, if they are at hand without a network."""
    name = identify(symbol).name
    own = replace(settings, symbol=name, columns=None, price_side=None)
    folders = [
        settings.data_dir or DEFAULT_FOLDER,
        *([settings.data.parent] if settings.data else []),
    ]
    for tf in dict.fromkeys((settings.tf, None)):
        for folder in folders:
            if path := find_file(folder, name, tf):
                return read_file(path, own)
        if stored := _stored(name, tf):
            return _priced(stored.bars, own)
    return None


def read_file(path: Path, settings: Settings) -> Bars:
    """A file's bars, in its own timeframe."""
    bars = read_bars(read_table(path, CELLS_IN_A_BAR, settings.decimal), settings)
    pa.default_memory_pool().release_unused()
    side: Any = side_in(path.name) if bars.price_side == "bid" and bars.spread is None else ""
    bars = replace(bars, price_side=side or bars.price_side)
    if bars.symbol or not (hinted := symbol_in(path.name)):
        return _named(bars, settings)
    bars = _named(bars, replace(settings, symbol=settings.symbol or hinted))
    # A name is weaker evidence than a column, so it draws a warning and no refusal.
    doubt = f"the file is named for {hinted}, but is traded as {bars.symbol}"
    doubts = counted("symbol", _contradicts(hinted, bars.symbol), doubt, serious=True)
    return replace(bars, findings=bars.findings + doubts)


def _sample(settings: Settings) -> Bars:
    if identify(settings.symbol or "EURUSD").name != "EURUSD":
        raise SettingsError(
            f"The sample is EURUSD, not {settings.symbol}. Leave out one of the two."
        )
    return replace(read_file(SAMPLE, Settings()), price_side="ask", origin="the bundled sample")


def _by_symbol(settings: Settings, refresh: bool) -> Bars:
    if not settings.symbol:
        raise SettingsError(
            "Say which bars to use: --symbol GBPUSD, a file with --data FILE, or --sample."
        )
    symbol = identify(settings.symbol)
    if path := find_file(settings.data_dir or DEFAULT_FOLDER, symbol.name, settings.tf):
        return read_file(path, settings)
    if folder := settings.data_dir:
        if not folder.is_dir():
            raise DataError(f"There is no folder {folder}. For one file, use --data.")
        example = f"{symbol.name}_{settings.tf or '1h'}.csv"
        raise DataError(f"{folder} has no file named like {example}, nor one of finer bars.")
    stored = _stored(symbol.name, settings.tf)
    if stored and stored.feed != store.YAHOO:
        return replace(stored.bars, origin=f"the store, from {stored.bars.origin}")
    return _priced(from_yahoo(symbol, settings, stored, refresh), settings)


def _stored(symbol: str, tf: str | None) -> store.Stored | None:
    best = best_timeframe([its_tf for name, its_tf in store.contents() if name == symbol], tf)
    return store.read(symbol, best) if best else None


def _priced(bars: Bars, settings: Settings) -> Bars:
    keep = priced_rows(bars, np.ones(len(bars), bool), settings, bars.stamp)
    if not keep.any():
        raise DataError(f"{bars.origin} has no prices above zero on these dates.")
    return bars if keep.all() else bars[keep]


def _named(bars: Bars, settings: Settings) -> Bars:
    symbol = identify(settings.symbol or "").name
    if _contradicts(bars.symbol, symbol):
        raise DataError(f"{bars.origin} holds {bars.symbol}, not {symbol}. Leave out --symbol.")
    return replace(bars, symbol=symbol or bars.symbol)


def _contradicts(stated: str, wanted: str) -> bool:
    """Whether two names are surely two instruments. BTCUSDT may stand for BTC-USD."""
    one, other = identify(stated), identify(wanted)
    if one.kind in PAIRED and other.kind in PAIRED:
        return (one.base, one.quote[:3]) != (other.base, other.quote[:3])
    roots = {symbol.name.partition(".")[0] for symbol in (one, other)}
    return one.kind == other.kind == "stock" and len(roots) > 1
