"""Finds the command, and turns each failure into a message and exit status."""

import logging
from contextlib import suppress
from importlib import import_module
from typing import Any

import click

from tdsignal import __version__
from tdsignal.cli.process import INTERRUPTED
from tdsignal.errors import TdsignalError

COMMANDS = ("backtest", "sweep", "walkforward", "signal", "data")


class Commands(click.Group):
    """Each command is `command` in the module of its name, imported when it is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"tdsignal.cli.{cmd_name}").command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except TdsignalError as error:
            status, message = error.exit_status, f"Error: {error}"
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)
        except MemoryError:
            status, message = 1, "Error: Out of memory. Use fewer bars, or close other programs."
        except BrokenPipeError:
            raise  # click ends quietly
        except OSError as error:
            status, message = 1, f"Error: {error}"
        click.echo(message, err=True)
        ctx.exit(status)


class Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):  # a notice that nobody reads is no reason to stop
            click.echo(record.getMessage(), err=True)


@click.group(
    cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(__version__, prog_name="tdsignal")
def cli() -> None:
    """Backtest a temporal-difference trading signal, and tell skill from luck.

    \b
    Example:
      tdsignal backtest --sample
    """
    logger = logging.getLogger("tdsignal")
    logger.handlers = [Notices()]
    logger.setLevel(logging.INFO)
