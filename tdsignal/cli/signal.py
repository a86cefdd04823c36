"""`tdsignal signal`."""

from typing import Any

import click

import tdsignal
from tdsignal.cli import options
from tdsignal.settings import SPECS


@click.command("signal", cls=options.Command)
@click.option("--symbol", "symbols", multiple=True, help="An instrument. Give one flag for each.")
@options.config_option
@options.json_option
@options.setting_options(name for name in SPECS if name != "symbol")
def command(symbols: tuple[str, ...], as_json: bool, **flags: Any) -> None:
    """Show the call for the last closed bar. Places no orders.

    \b
    Examples:
      tdsignal signal --symbol GBPUSD --symbol EURUSD --tf 1h
      tdsignal signal --config sweep/best.yaml --json
    """
    from tdsignal.report.terminal import parts, signal

    calls, status = [], 0
    for symbol in symbols or (None,):
        try:
            calls.append(tdsignal.signal(**options.given(flags | {"symbol": symbol})))
        except tdsignal.TdsignalError as error:
            if len(symbols) < 2:
                raise
            click.echo(f"Error: {symbol}: {error}", err=True)
            calls.append({"symbol": symbol, "error": str(error)})
            status = max(status, error.exit_status)
    if as_json:
        parts.show_json({"signals": calls})
    else:
        parts.show(signal.view(calls))
    click.get_current_context().exit(status)
