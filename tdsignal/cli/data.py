"""`tdsignal data`: fetch, import, list and check bars."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from tdsignal.cli.options import Command, given, json_option, setting_options
from tdsignal.errors import SettingsError
from tdsignal.settings import Settings, parse, resolve

file_argument = click.argument("file", type=click.Path(path_type=Path, readable=False))
reading_options = setting_options(
    ("symbol", "tf", "start", "end", "tz", "price_side", "columns", "date_order", "decimal")
)
replace_option = click.option(
    "--replace",
    "overwrite",
    is_flag=True,
    help="Discard the stored bars of this symbol and timeframe.",
)


@click.group("data")
def command() -> None:
    """Fetch, import, list and check bars.

    \b
    Example:
      tdsignal data check export.csv
    """


@command.command(cls=Command)
@click.argument("names", metavar="[SYMBOL]...", nargs=-1)
@click.option("--symbol", "symbols", multiple=True, help="A symbol to fetch. Repeat it for more.")
@click.option("--tf", metavar="TF", help="Timeframe. [1h]")
@replace_option
@json_option
def fetch(
    names: tuple[str, ...], symbols: tuple[str, ...], tf: str | None, overwrite: bool, as_json: bool
) -> None:
    """Download Yahoo's bars into the store, or update those that are there.

    With no symbol, updates every series that came from Yahoo.

    \b
    Example:
      tdsignal data fetch --symbol GBPUSD --symbol AAPL --tf 1h
    """
    from tdsignal.market.fetching import fetch_all
    from tdsignal.report.data import show_updates

    if overwrite and not (names or symbols):
        raise SettingsError("--replace discards stored bars, so it needs a --symbol.")
    show_updates(fetch_all((*names, *symbols), _settings(tf=tf).tf, overwrite), as_json)


@command.command("import", cls=Command)
@file_argument
@click.option("--merge", is_flag=True, help="Join the file to stored bars of another feed.")
@replace_option
@json_option
@reading_options
def import_(file: Path, merge: bool, overwrite: bool, as_json: bool, **flags: Any) -> None:
    """Add a file's bars to the store, so that --symbol finds them.

    \b
    Example:
      tdsignal data import export.csv --symbol GBPUSD --tz NY+7
    """
    from tdsignal.market.sources import load_span
    from tdsignal.market.store import import_bars
    from tdsignal.report.data import show_updates

    if merge and overwrite:
        raise SettingsError("--merge and --replace exclude each other: give one of them.")
    bars = load_span(replace(_settings(**flags), data=file))
    show_updates([import_bars(bars, merge, overwrite)], as_json)


@command.command("list", cls=Command)
@json_option
def list_(as_json: bool) -> None:
    """Show what the store holds.

    \b
    Example:
      tdsignal data list
    """
    from tdsignal.market.store import everything
    from tdsignal.report.data import show_store

    damaged: list[str] = []
    show_store(everything(damaged), damaged, as_json)
    click.get_current_context().exit(int(bool(damaged)))


@command.command(cls=Command)
@file_argument
@click.option("--out", type=click.Path(path_type=Path), help="Write the bars as a clean CSV file.")
@click.option("--overwrite", is_flag=True, help="Let --out replace a file.")
@json_option
@reading_options
def check(file: Path, out: Path | None, overwrite: bool, as_json: bool, **flags: Any) -> None:
    """Show how a file is understood, what was repaired and what is suspect.

    \b
    Example:
      tdsignal data check export.csv --out clean.csv
    """
    from tdsignal.market.sources import load_span
    from tdsignal.report.data import show_check, write_clean

    bars = load_span(replace(_settings(**flags), data=file))
    if out:
        write_clean(bars, out, file, overwrite)
    show_check(bars, out, as_json)


def _settings(**flags: Any) -> Settings:
    return resolve(parse(given(flags)))
