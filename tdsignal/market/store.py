"""The bar store: one Parquet file for each symbol and timeframe, each from one feed."""

import json
import logging
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

import numpy as np
import pyarrow as pa

from tdsignal.errors import DataError, TdsignalError
from tdsignal.folders import store_folder
from tdsignal.market.arrow import from_numpy, to_numpy
from tdsignal.market.bars import Bars
from tdsignal.market.clock import WEEK

FORMAT = 1
YAHOO, IMPORT = "yahoo", "import"
PRICES = ("open", "high", "low", "close")
DESCRIPTION = ("symbol", "tf", "digits", "price_side", "origin")

logger = logging.getLogger("tdsignal")


class Stored(NamedTuple):
    bars: Bars
    feed: str  # YAHOO or IMPORT
    updated: int  # seconds since 1970


def path_of(symbol: str, tf: str) -> Path:
    return store_folder() / "bars" / f"{quote(symbol, safe='=')}_{tf}.parquet"


def contents() -> list[tuple[str, str]]:
    """The symbol and timeframe of each stored series."""
    files = sorted((store_folder() / "bars").glob("*_[0-9]*[mhdw].parquet"))
    parts = (path.stem.rpartition("_") for path in files)
    return [(unquote(symbol), tf) for symbol, _, tf in parts if tf[:-1].isdecimal()]


def everything(damaged: list[str]) -> Iterator[Stored]:
    """Each stored series in turn. A damaged one is noted, and does not hide the others."""
    for symbol, tf in contents():
        try:
            yield from filter(None, [read(symbol, tf)])
        except DataError as error:
            logger.warning("%s", error)
            damaged.append(str(path_of(symbol, tf)))


def read(symbol: str, tf: str) -> Stored | None:
    path = path_of(symbol, tf)
    if not path.exists():
        return None
    from pyarrow.parquet import ParquetFile

    try:
        # Windows cannot replace a file that is open, so it is held for as short a time as can be.
        data = pa.BufferReader(path.read_bytes())
        table = ParquetFile(data, page_checksum_verification=True).read()
        about = json.loads(table.schema.metadata[b"tdsignal"])
        if about["format"] > FORMAT:
            raise DataError(f"{path} was stored by a newer tdsignal. Upgrade to read it.")
        columns = {name: to_numpy(table[name]) for name in table.column_names}
        columns["time"] = columns["time"].astype("datetime64[s]")
        bars = Bars(**columns, **{name: about[name] for name in DESCRIPTION})  # type: ignore[arg-type]
        return Stored(bars, about["feed"], about["updated"])
    except DataError:
        raise
    except (OSError, ValueError, KeyError, TypeError, pa.ArrowException):
        raise DataError(
            f"The stored bars in {path} are damaged. Move that file away, then fetch or import "
            "them again."
        ) from None


def update(
    fresh: Bars, feed: str, join: Callable[[Stored], Bars], overwrite: bool
) -> tuple[Stored, int]:
    """Store `fresh`, or what `join` makes of it and the stored bars. Also counts the new bars.

    Updates take turns, and each sees the one before it.
    """
    from filelock import FileLock

    path = path_of(fresh.symbol, fresh.tf)
    with _explained(path), FileLock(path.with_suffix(".lock")):
        old = None if overwrite else read(fresh.symbol, fresh.tf)
        new = Stored(join(old) if old else fresh, old.feed if old else feed, int(time.time()))
        _write(new, path)
    return new, len(new.bars) - (len(old.bars) if old else 0)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise TdsignalError(
            f"Cannot write {path}: {error.strerror or error}. The stored bars are as they were. "
            "Free some space, or set TDSIGNAL_STORE to a folder of your own."
        ) from None


def import_bars(bars: Bars, merge: bool = False, overwrite: bool = False) -> tuple[Stored, int]:
    """Add a file's bars to the store. `merge` joins them to another feed's."""
    if not bars.symbol:
        raise DataError(f"{bars.origin} does not say which symbol it holds. Give --symbol.")

    def join(stored: Stored) -> Bars:
        old = stored.bars
        doubt = "they are Yahoo's" if stored.feed == YAHOO else _why_another_feed(old, bars)
        if doubt and not merge:
            raise DataError(
                f"The store has other {bars.symbol} {bars.tf} bars: {doubt}. Give --merge to join "
                "the two series, or --replace to store the file in their place."
            )
        # A stored bar stands, but for the last, which may have been forming when it was exported.
        last = np.flatnonzero(bars.time == old.time[-1])
        both = joined(bars, old[:-1] if len(last) and _grew(old[-1:], bars[last]) else old)
        origin = f"{old.origin.removesuffix(' and more')} and more"
        origin = origin if len(both) > len(old) else old.origin
        return replace(both, origin=origin, findings=bars.findings)

    return update(bars, IMPORT, join, overwrite)


def joined(weaker: Bars, stronger: Bars) -> Bars:
    """The bars of both. Where both have a time, `stronger` has its way."""
    time, rows = np.unique(np.r_[stronger.time, weaker.time], return_index=True)
    columns: dict[str, Any] = {}
    for name in (*PRICES, "volume", "spread"):
        parts = [(getattr(bars, name), len(bars)) for bars in (stronger, weaker)]
        if any(part is not None for part, _ in parts):
            columns[name] = np.concatenate([np.zeros(n) if p is None else p for p, n in parts])[
                rows
            ]
    return replace(stronger, time=time, digits=max(weaker.digits, stronger.digits), **columns)


def _why_another_feed(old: Bars, new: Bars) -> str:
    """A reason to doubt that two series come from one feed, if there is one."""
    if old.price_side != new.price_side:
        return f"they are {old.price_side} prices, and the file's are {new.price_side}"
    shared, here, there = np.intersect1d(old.time, new.time, True, return_indices=True)
    differs = np.zeros(len(shared), bool)
    for name in PRICES:
        differs |= ~np.isclose(getattr(old, name)[here], getattr(new, name)[there], 1e-7, 0)
    if len(shared) > 1:  # the last bar of either may have been forming
        one, other = old[here[-1:]], new[there[-1:]]
        differs[-1] &= not (_grew(one, other) or _grew(other, one))
    if differs.any():
        return f"{differs.sum():,} differ from the file's, first at {old.stamp(here[differs][0])}"
    if len(shared):
        return ""
    if _carries_on(*sorted((old, new), key=lambda bars: bars.time[0])):
        return ""
    return "they share no bar with the file, so nothing shows that both are from one feed"


def _grew(forming: Bars, later: Bars) -> bool:
    """Whether one bar can be the other, seen later."""
    wider = later.high[0] >= forming.high[0] and later.low[0] <= forming.low[0]
    return bool(later.open[0] == forming.open[0] and wider)


def _carries_on(early: Bars, late: Bars) -> bool:
    """Whether files of one layout meet: as a numbered set, or with no more than a usual gap."""
    layouts = {(bars.digits, bars.volume is None, bars.spread is None) for bars in (early, late)}
    pause = int((late.time[0] - early.time[-1]).astype(np.int64))
    jump = abs(late.open[0] / early.close[-1] - 1)
    if len(layouts) > 1 or not 0 < pause <= WEEK or jump >= 0.05:
        return False
    if len({re.sub(r"\d+| and more$", "", bars.origin) for bars in (early, late)}) == 1:
        return True
    alike = np.abs(np.diff(early.time.view(np.int64)) / pause - 1) < 0.5
    usual = np.abs(early.open[1:] / early.close[:-1] - 1)[alike]
    return bool(len(usual) and jump <= np.quantile(usual, 0.99))


def _write(stored: Stored, path: Path) -> None:
    """The file is whole on disk before it takes the old one's name."""
    from pyarrow.parquet import write_table

    bars = stored.bars
    about = {name: getattr(bars, name) for name in DESCRIPTION}
    about |= {"format": FORMAT, "feed": stored.feed, "updated": stored.updated}
    columns = {"time": from_numpy(bars.time).view(pa.timestamp("s", "UTC"))}
    for name in (*PRICES, "volume", "spread"):
        if getattr(bars, name) is not None:
            columns[name] = from_numpy(getattr(bars, name))
    table = pa.Table.from_arrays(
        list(columns.values()), list(columns), metadata={"tdsignal": json.dumps(about)}
    )
    partial = path.with_suffix(".partial")
    try:
        with partial.open("wb") as file:
            write_table(table, file, write_page_checksum=True)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
