"""Which column is which: by its header, or by the `columns` setting."""

import re
from itertools import pairwise
from typing import NamedTuple

import pyarrow as pa

from tdsignal.errors import DataError, SettingsError
from tdsignal.market.reading.names import PRICES, SIDES, fold, meaning, unnumbered
from tdsignal.market.reading.stamps import is_clock, precision
from tdsignal.market.reading.table import Table, sample
from tdsignal.market.symbols import identify
from tdsignal.settings import Settings

Roles = dict[str, int]
PANDAS_INDEX = "__index_level_0__"
SETTABLE = ("time", "date", *PRICES, "volume", "spread", "symbol")


class TimeColumns(NamedTuple):
    date: int
    clock: int | None
    closing: bool = False  # the stamps name the end of each bar


class PriceColumns(NamedTuple):
    prices: list[int]  # open, high, low, close
    side: str  # bid, mid or ask, where the headers say
    ask_open: int | None  # beside bid prices


def chosen_columns(table: Table, settings: Settings) -> Roles:
    """The columns that the `columns` setting names, by header or by number."""
    roles: Roles = {}
    pairs = re.split(r"[,;](?=\s*\w+\s*[=:])", settings.columns) if settings.columns else []
    for pair in pairs:
        role, header = (part.strip() for part in [*re.split("[=:]", pair, maxsplit=1), ""][:2])
        if role.lower() not in SETTABLE and header.lower() in SETTABLE:
            role, header = header, role
        if role.lower() not in SETTABLE or not header:
            raise SettingsError(
                f"columns must look like time=When,close=Settle, not {pair.strip()!r}. "
                f"Before each = stands one of {', '.join(SETTABLE)}."
            )
        roles[role.lower()] = _find(table, header)
    return roles


def named(table: Table, role: str, chosen: Roles | None = None) -> list[int]:
    """The column chosen for this role, or else those whose headers have it, likeliest first."""
    if chosen and role in chosen:
        return [chosen[role]]
    meanings = {at: meaning(name) for at, name in enumerate(table.names)}
    return sorted((at for at in meanings if meanings[at][0] == role), key=meanings.__getitem__)


def time_columns(table: Table, chosen: Roles) -> TimeColumns:
    picked = [chosen[role] for role in ("date", "time") if role in chosen]
    indexes = [
        at
        for at, name in enumerate(table.names)
        if name in ("", PANDAS_INDEX) and pa.types.is_timestamp(table.columns[at].type)
    ]
    opening = list(dict.fromkeys([*picked, *named(table, "time"), *indexes]))
    closing = named(table, "close time")
    # Prices and volumes can look like times too, so a number must have no header and come early.
    unnamed = [
        at
        for at, name in enumerate(table.names)
        if not _is_number(table, at) or (at < 3 and not name.strip("0123456789"))
    ]
    for group in (picked, opening, closing, unnamed):
        if not (scores := {at: score for at in group if (score := precision(table.columns[at]))}):
            continue
        if group is unnamed:
            date = _first_but_row_labels(table, scores)
        else:
            date = max(scores, key=lambda at: (scores[at], "utc" in fold(table.names[at])))
        clock = _clock(table, date, opening)
        # A plain date under Close Date is the trading day itself.
        whole_day = scores[date] == 1 and fold(table.names[date]).endswith("date")
        return TimeColumns(date, clock, clock in closing or (date in closing and not whole_day))
    raise DataError(
        f"{table.source} has no column of dates or times. {_listing(table)} "
        "Call it time or, for bars, name it as in --columns time=When."
    )


def price_columns(table: Table, chosen: Roles, settings: Settings) -> PriceColumns:
    """The four prices by their headers. With several sets, as for bid and ask, the one wanted."""
    sets = _price_sets(table, settings)
    complete = [key for key, roles in sets.items() if len(roles) == len(PRICES)]
    sides = {side: key for side in SIDES for key in complete if side in key}
    symbol = identify(settings.symbol or "")
    own = (settings.symbol, symbol.quote) if settings.symbol else ()
    preferred = (sides.get(settings.price_side or ""), "", *sides.values(), *map(fold, own))
    keys = next(([key] for key in preferred if key in complete), complete)
    if len(keys) > 1 and not set(PRICES) <= set(chosen):
        raise DataError(
            f"{table.source} has several sets of prices. {_listing(table)} "
            "Choose one with --symbol or --columns."
        )
    key = keys[0] if keys else ""
    roles = sets[key] | chosen
    if missing := [role for role in PRICES if role not in roles]:
        example = ",".join(f"{role}=NAME" for role in missing)
        raise DataError(
            f"{table.source} has no column for {', '.join(missing)}. {_listing(table)} "
            f"Name them: --columns {example}."
        )
    side = next((side for side in sides if sides[side] == key), "") if "close" not in chosen else ""
    ask_open = sets[sides["ask"]].get("open") if side == "bid" and "ask" in sides else None
    return PriceColumns([roles[role] for role in PRICES], side, ask_open)


def _price_sets(table: Table, settings: Settings) -> dict[str, Roles]:
    """Price columns, grouped by what their headers add to the price's name: bid, adj, AAPL."""
    own = _own_columns(table, settings)
    opens = [at for at in sorted(named(table, "open")) if at in own]
    repeats = [b for a, b in pairwise(opens) if b - a > 3]  # a study's columns, after the bars'
    ours = [at for at in own if at < min(repeats, default=at + 1)]
    plain: Roles = {}
    for role in PRICES:
        # A column that is often blank, as a future's Last is, gives way to one that is not.
        if found := [at for at in named(table, role) if at in ours]:
            plain[role] = min(found, key=lambda at: _is_patchy(table, at))
    sets: dict[str, Roles] = {}
    for at in own:
        name = fold(unnumbered(table.names[at]))
        for role in PRICES:
            words = [match.span() for match in re.finditer(role, name)]
            if not words and name[:-1] in SIDES and name[-1] == role[0]:
                words = [(len(name) - 1, len(name))]
            for start, end in words:
                if rest := name[:start] + name[end:]:
                    sets.setdefault(rest, {}).setdefault(role, at)
    # Of Open (Ask) and Open (Bid), neither is the plain one.
    rivals = {roles["open"] for roles in sets.values() if len(roles) == len(PRICES)} & set(opens)
    return {"": {} if len(rivals) > 1 and plain.get("open") in rivals else plain, **sets}


def _is_patchy(table: Table, at: int) -> bool:
    return bool(table.columns[at].null_count > len(table.columns[at]) / 20)


def _own_columns(table: Table, settings: Settings) -> list[int]:
    """All columns but those of other symbols."""
    symbols = [identify(ticker).name for ticker in table.tickers]
    present = list(dict.fromkeys(filter(None, symbols)))
    wanted = pick_symbol(present, settings, table.source)
    return [at for at, symbol in enumerate(symbols) if symbol in ("", wanted)]


def pick_symbol(present: list[str], settings: Settings, source: str) -> str:
    """The one to read of the symbols in a table."""
    if len(present) <= 1:
        return "".join(present)
    if (wanted := identify(settings.symbol or "").name) in present:
        return wanted
    listed = ", ".join(present[:8]) + (", ..." if len(present) > 8 else "")
    raise DataError(f"{source} holds several symbols: {listed}. Choose one with --symbol.")


def _first_but_row_labels(table: Table, scores: dict[int, int]) -> int:
    """Labels that count up from 20000 would pass for a spreadsheet's days."""
    first, *later = scores
    cells = sample(table.columns[first])
    labels = [int(cell) for cell in cells if cell.isdecimal()]
    counts = {b - a for a, b in pairwise(labels)} in ({1}, {-1})
    surer = (at for at in later if scores[at] > 1 or not _is_number(table, at))
    return next(surer, first) if counts else first


def _clock(table: Table, date: int, timed: list[int]) -> int | None:
    """The column with the time of day: one named so, or else the next, if it reads like 14:00."""
    following = [
        at for at in range(len(table.names))[date + 1 : date + 2] if not _is_number(table, at)
    ]
    return next(
        (at for at in (*timed, *following) if at != date and is_clock(table.columns[at])), None
    )


def _is_number(table: Table, at: int) -> bool:
    cells = sample(table.columns[at])
    return bool(cells) and bool(re.fullmatch(r"[-+]?\d*([.,]\d{3})*([.,]\d*)?", cells[0]))


def _find(table: Table, header: str) -> int:
    for spell in (str, fold):
        if spell(header) and spell(header) in (names := list(map(spell, table.names))):
            return names.index(spell(header))
    if header.isdecimal() and 1 <= int(header) <= len(table.names):
        return int(header) - 1
    raise DataError(f"{table.source} has no column {header!r}. {_listing(table)}")


def _listing(table: Table) -> str:
    names = [repr(name[:30]) for name in table.names if name]
    if not names:
        return f"It has no header, so its columns go by number, 1 to {len(table.names)}."
    return f"Its columns are {', '.join(names[:20])}{', ...' if len(names) > 20 else ''}."
