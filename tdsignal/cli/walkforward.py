"""`tdsignal walkforward`."""

from typing import Any

import click

from tdsignal.cli import options


@click.command("walkforward", cls=options.Command)
@options.search_options
@click.option("--train", metavar="LENGTH", help="Each training window: 2y, 6mo, 8w, 2000bars.")
@click.option("--test", metavar="LENGTH", help="Each test window, and the step between folds.")
@click.option(
    "--anchored/--rolling", default=None, help="Grow the training window, or move it. [rolling]"
)
@options.output_options
@options.setting_options()
def command(**flags: Any) -> None:
    """Pick settings on past bars only, and trade them on the next.

    FILE is a sweep's, with `walkforward: {train: 12mo, test: 3mo}`. The test windows are traded
    as one account. With --out, the same command resumes a run that was broken off.

    \b
    Example:
      tdsignal walkforward configs/walkforward.yaml --out wf
    """
    options.run_and_show("walkforward", progress=True, **flags)
