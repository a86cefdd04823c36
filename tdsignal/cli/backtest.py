"""`tdsignal backtest`."""

from typing import Any

import click

from tdsignal.cli import options


@click.command("backtest", cls=options.Command)
@options.config_option
@options.output_options
@options.setting_options()
def command(**flags: Any) -> None:
    """Backtest one configuration, and judge it against luck.

    \b
    Examples:
      tdsignal backtest --sample
      tdsignal backtest --symbol GBPUSD --tf 1h
      tdsignal backtest --data export.csv --symbol GBPUSD --start 2022-01-01 --out run
    """
    options.run_and_show("backtest", **flags)
