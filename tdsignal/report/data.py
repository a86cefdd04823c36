"""What the `data` commands print and write."""

import errno
import filecmp
import json
import tempfile
import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click
import numpy as np

from tdsignal.errors import InputError, TdsignalError
from tdsignal.folders import store_folder
from tdsignal.market.bars import Bars
from tdsignal.market.store import PRICES, Stored, path_of
from tdsignal.market.symbols import identify
from tdsignal.report.tables import write_csv

LABEL_WIDTH, LINE_WIDTH = 11, 100


def show_check(bars: Bars, out: Path | None, as_json: bool) -> None:
    ends = {"first": 0, "last": -1}
    if as_json:
        shown = {f"{end}_bar": _bar(bars, row) for end, row in ends.items()}
        click.echo(json.dumps(_described(bars) | shown | {"out": out and str(out)}))
        return
    extras = [name for name in ("volume", "spread") if getattr(bars, name) is not None]
    symbol = f"{bars.symbol} ({identify(bars.symbol).kind})" if bars.symbol else "not stated"
    _line("File", bars.origin)
    _line("Symbol", symbol)
    _line("Timeframe", bars.tf)
    _line("Span", f"{len(bars):,} bars, {bars.stamp(0)} to {bars.stamp(-1)}")
    _line(
        "Prices",
        ", ".join([bars.price_side, f"{bars.digits} decimals", *(f"with {e}" for e in extras)]),
    )
    for end, row in ends.items():
        prices = (f"{name} {getattr(bars, name)[row]:.{bars.digits}f}" for name in PRICES)
        _line(f"{end.title()} bar", "  ".join(prices))
    _findings(bars)
    if not bars.findings:
        _line("Findings", "none: nothing was repaired, and nothing is suspect")
    if out:
        _line("Written", str(out))


def show_updates(updates: list[tuple[Stored, int]], as_json: bool) -> None:
    if as_json:
        click.echo(json.dumps({"series": [_entry(stored) | {"added": n} for stored, n in updates]}))
        return
    for (bars, _, _), added in updates:
        span = f"{bars.stamp(0)} to {bars.stamp(-1)}"
        _line("Stored", f"{bars.symbol} {bars.tf}: {len(bars):,} bars ({added:,} new), {span}")
        _findings(bars)


def show_store(series: Iterable[Stored], damaged: list[str], as_json: bool) -> None:
    entries = [_entry(stored) for stored in series]
    if as_json:
        click.echo(
            json.dumps({"store": str(store_folder()), "series": entries, "damaged": damaged})
        )
        return
    if not entries:
        state = "has nothing readable" if damaged else "is empty"
        click.echo(f"The store {state}. Fill it with `tdsignal data fetch` or `data import`.")
        return
    keys = ("symbol", "tf", "bars", "first", "last", "updated", "origin")
    rows = [
        keys,
        *([f"{e[k]:,}" if k == "bars" else _printable(e[k]) for k in keys] for e in entries),
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = zip(keys, row, widths, strict=True)
        click.echo(
            "  ".join(c.rjust(w) if k == "bars" else c.ljust(w) for k, c, w in cells).rstrip()
        )
    click.echo(f"\nIn {store_folder()}")


def write_clean(bars: Bars, path: Path, source: Path, overwrite: bool) -> None:
    """Write a file that reads back as the same bars. It arrives whole or not at all."""
    if path.is_dir() or (path.exists() and path.samefile(source)):
        raise InputError(f"The clean file would replace {path}. Give --out another file name.")
    columns: dict[str, Any] = {"time": bars.time if bars.intraday else bars.time.astype("M8[D]")}
    columns |= {name: getattr(bars, name) for name in PRICES}
    if bars.volume is not None:
        columns["volume"] = bars.volume
    if bars.spread is not None:
        columns["spread"] = (bars.spread * 10**bars.digits).round()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as staging:
            written = Path(staging, "clean.csv")
            write_csv(written, columns)
            if path.exists() and not overwrite and not filecmp.cmp(written, path, shallow=False):
                raise InputError(f"{path} exists. Give --out another name, or add --overwrite.")
            written.replace(path)
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EFBIG)
        raise (TdsignalError if full else InputError)(
            f"Cannot write {path}: {error.strerror}. Give --out another place."
        ) from None


def _described(bars: Bars) -> dict[str, Any]:
    return {
        "symbol": bars.symbol or None,
        "tf": bars.tf,
        "bars": len(bars),
        "first": bars.stamp(0),
        "last": bars.stamp(-1),
        "digits": bars.digits,
        "price_side": bars.price_side,
        "origin": bars.origin,
        "hash": bars.digest,
        "findings": [finding._asdict() for finding in bars.findings],
    }


def _entry(stored: Stored) -> dict[str, Any]:
    return _described(stored.bars) | {
        "feed": stored.feed,
        "updated": f"{np.datetime64(stored.updated, 's')}Z",
        "path": str(path_of(stored.bars.symbol, stored.bars.tf)),
    }


def _bar(bars: Bars, row: int) -> dict[str, Any]:
    return {"time": bars.stamp(row)} | {name: float(getattr(bars, name)[row]) for name in PRICES}


def _findings(bars: Bars) -> None:
    for finding in sorted(bars.findings, key=lambda finding: not finding.serious):
        label, colour = ("Warning", "yellow") if finding.serious else ("Note", None)
        _line(label, finding.message, colour)


def _line(label: str, text: str, colour: str | None = None) -> None:
    lines = textwrap.wrap(
        _printable(text), LINE_WIDTH - LABEL_WIDTH, break_long_words=False, break_on_hyphens=False
    )
    styled = click.style(label.ljust(LABEL_WIDTH), fg=colour, bold=True)
    click.echo(styled + ("\n" + " " * LABEL_WIDTH).join(lines))


def _printable(text: str) -> str:
    """File names and symbols stay text: no character of theirs may steer the terminal."""
    return "".join(character if character.isprintable() else "?" for character in text)
