"""From a table to bars."""

from dataclasses import replace
from typing import Any

import numpy as np

from tdsignal.errors import DataError
from tdsignal.market.bars import Bars, Finding, Prices
from tdsignal.market.clock import DAY
from tdsignal.market.reading.columns import (
    PriceColumns,
    Roles,
    TimeColumns,
    chosen_columns,
    named,
    pick_symbol,
    price_columns,
    time_columns,
)
from tdsignal.market.reading.headerless import guess_columns
from tdsignal.market.reading.names import PRICES
from tdsignal.market.reading.numbers import read_amounts, read_prices
from tdsignal.market.reading.stamps import Stamps, read_stamps, trading_dates, unreadable_time
from tdsignal.market.reading.table import Table, distinct, is_numeric
from tdsignal.market.repairs import Mask, counted, priced_rows, repaired, with_whole_spread
from tdsignal.market.suspects import server_clock
from tdsignal.market.symbols import identify
from tdsignal.market.timeframes import resampled, spacing
from tdsignal.settings import Settings
from tdsignal.settings.values import LARGEST, timeframe_name

CELLS_IN_A_BAR = 5
MAX_SPREAD = 0.005  # of the price


def read_bars(table: Table, settings: Settings) -> Bars:
    """The table's bars, repaired. Their symbol and side are those that the table states."""
    chosen = chosen_columns(table, settings)
    if not any(name and not name.isdecimal() for name in table.names):
        chosen = guess_columns(table, chosen, settings)
    times, columns = time_columns(table, chosen), price_columns(table, chosen, settings)
    stamps = read_stamps(table, times.date, times.clock, settings)
    prices, decimal = read_prices(table, columns.prices, settings.decimal)
    for column in prices:  # such as MetaTrader's mark for an empty value, 1.8e308
        if not 1 / LARGEST <= column.min(initial=1) <= column.max(initial=1) <= LARGEST:
            column[(column > LARGEST) | (column > 0) & (column < 1 / LARGEST)] = np.inf
    symbol, own = _symbol_rows(table, chosen, columns, settings)
    keep, findings = _rows_with_bars(table, times, columns, stamps, prices, own)
    step = spacing(stamps.utc if keep.all() else stamps.utc[keep], table.source)
    time = trading_dates(stamps, settings, times.closing) if step >= DAY else stamps.utc
    if times.closing and step < DAY:
        time = time + time % 2 - step  # from 13:59:59 or 14:00:00

    side: Any = columns.side or "bid"
    spread, in_points = _spread(table, chosen, columns, decimal, prices[0])
    bars = Bars(
        time.view("datetime64[s]"),
        **dict(zip(PRICES, prices, strict=True)),
        symbol=symbol,
        tf="" if step % 60 else timeframe_name(step),
        digits=0,
        volume=_volume(table, chosen, columns, decimal),
        spread=spread,
        price_side=side,
        origin=table.source,
        findings=findings,
    )
    bars = repaired(bars, keep & priced_rows(bars, keep, settings, table.place), table.place)
    bars = with_whole_spread(bars, 10**bars.digits if in_points else 1)
    if not bars.tf:
        return _from_seconds(bars, step, settings)
    return bars if stamps.zoned else replace(bars, findings=bars.findings + server_clock(bars))


def _symbol_rows(
    table: Table, chosen: Roles, columns: PriceColumns, settings: Settings
) -> tuple[str, Mask | bool]:
    """The symbol that the table names, and the rows that are its own."""
    found = named(table, "symbol", chosen)
    texts, codes = distinct(table.columns[found[0]]) if found else ([], np.empty(0, np.intp))
    # One number throughout may be the vendor's own key. Several still tell instruments apart.
    if not found or (is_numeric(table.columns[found[0]]) and len(texts) <= 2):
        return identify(table.tickers[columns.prices[-1]]).name, True
    # A header that is repeated further down is no symbol.
    symbols = ["" if text == table.names[found[0]] else identify(text).name for text in texts]
    symbol = pick_symbol(list(dict.fromkeys(filter(None, symbols))), settings, table.source)
    return symbol, np.isin(symbols, ("", symbol))[codes]


def _rows_with_bars(
    table: Table,
    times: TimeColumns,
    columns: PriceColumns,
    stamps: Stamps,
    prices: list[Prices],
    own: Mask | bool,
) -> tuple[Mask, tuple[Finding, ...]]:
    """Passes over blank rows and stray text, and refuses a row that is part bar and part text."""
    numbers = sum(np.isfinite(column).view(np.int8) for column in prices)
    timed = stamps.readable
    keep = timed & (numbers == len(PRICES)) & own
    rest = np.flatnonzero(~keep & own)
    numbers, timed = np.asarray(numbers)[rest], timed[rest]
    text = np.array([np.isinf(column[rest]) for column in prices])
    for at in np.flatnonzero((timed & text.any(axis=0)) | (~timed & (numbers > 1)))[:1]:
        if not timed[at]:
            raise unreadable_time(table, times.date, times.clock, rest[at])
        price = int(text[:, at].argmax())
        cell = table.cell(columns.prices[price], rest[at])
        problem = f"the {PRICES[price]} is {cell}, which is not a price. Mend or delete that row."
        raise table.error(rest[at], problem)

    notes = table.skipped + np.count_nonzero(~timed & text.any(axis=0))
    partial = rest[timed & (numbers > 0)]
    where = f", the first on {table.place(partial[0])}" if len(partial) else ""
    return keep, (
        *counted("text", notes, "skipped {} line(s) of text that held no bar"),
        *counted(
            "blank", np.count_nonzero(timed & (numbers == 0)), "skipped {} row(s) without prices"
        ),
        *counted("partial", len(partial), "skipped {} row(s) with a price missing" + where, True),
    )


def _volume(table: Table, chosen: Roles, columns: PriceColumns, decimal: str) -> Prices | None:
    """The first volume column that holds any. MetaTrader has two, and one is usually all zeros."""
    own = ("", table.tickers[columns.prices[-1]])
    found = named(table, "volume", chosen)
    volumes = (read_amounts(table, at, decimal) for at in found if table.tickers[at] in own)
    return next((volume for volume in volumes if (volume > 0).any()), None)


def _spread(
    table: Table, chosen: Roles, columns: PriceColumns, decimal: str, bid: Prices
) -> tuple[Prices | None, bool]:
    """The spread at each open, and whether it is in points, as MetaTrader's whole numbers are."""
    if columns.ask_open is not None:
        return np.maximum(read_amounts(table, columns.ask_open, decimal) - bid, 0).round(10), False
    if not (found := named(table, "spread", chosen)):
        return None, False
    spread = read_amounts(table, found[0], decimal)
    if not (spread > np.floor(spread)).any():
        return spread, True
    # Fractions too large to be prices are in some unit that the file does not state, such as pips.
    return (None if np.mean(spread > MAX_SPREAD * np.abs(bid)) > 0.5 else spread), False


def _from_seconds(bars: Bars, step: int, settings: Settings) -> Bars:
    if not settings.tf:
        raise DataError(
            f"{bars.origin} has bars of {step} seconds. Give --tf 1m, or longer, to join them."
        )
    return resampled(bars, settings.tf, settings.tz, step)
