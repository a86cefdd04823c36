"""`tdsignal sweep`."""

from typing import Any

import click

from tdsignal.cli import options


@click.command("sweep", cls=options.Command)
@options.search_options
@click.option(
    "--permutations",
    type=int,
    metavar="N",
    help="Repeat the whole search on N shuffles of the bars (19 or more), for a p-value.",
)
@options.output_options
@options.setting_options()
def command(**flags: Any) -> None:
    """Backtest the configurations of a YAML file, and rank them.

    With --out, the same command resumes a run that was broken off. Flags beat the file.

    \b
    Example:
      tdsignal sweep configs/quick.yaml --out sweep
    """
    options.run_and_show("sweep", progress=True, **flags)
