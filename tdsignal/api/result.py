"""What the results of every command have in common."""

import html
import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from tdsignal.api.inputs import AnyPath, output_folder
from tdsignal.report.folder import Folder
from tdsignal.report.outputs import equity_columns, trade_columns
from tdsignal.report.tables import Columns, data_frame, one_row, write_csv

if TYPE_CHECKING:
    import pandas as pd
    from rich.console import RenderableType

    from tdsignal.research.backtest import Backtest
    from tdsignal.research.walkforward.result import WalkForward

REPORT = "report.html"
Writers = dict[str, Callable[[Path], object]]


class Result(ABC):
    command: ClassVar[str]
    files: ClassVar[tuple[str, ...]]  # that `save` writes
    summary: dict[str, Any]  # what --json prints

    @property
    def verdict(self) -> str:
        """`edge`, `inconclusive` or `no edge`. `summary["reason"]` says why."""
        return str(self.summary["verdict"])

    def save(self, out: AnyPath, overwrite: bool = False) -> None:
        """Write the files of --out. Files that an earlier run did not write need `overwrite`."""
        folder = output_folder(out, self.command, overwrite)
        folder.check(self.files)
        self._save(folder)

    def _save(self, folder: Folder) -> None:
        # The page goes first and comes last, so it never describes other files than those there.
        with folder.turn(self.files):
            folder.write(self._writers(), outdated=[REPORT])
            try:
                page = self.html()
            except Exception as error:
                message = f"The CSV files are saved, but {REPORT} could not be drawn: {error!r}"
                logging.getLogger("tdsignal").warning(message)
            else:
                folder.write({REPORT: lambda path: path.write_text(page, "utf-8", "replace")})

    @abstractmethod
    def html(self) -> str:
        """The report, as one self-contained page."""

    @abstractmethod
    def _writers(self) -> Writers: ...

    @abstractmethod
    def __rich__(self) -> "RenderableType": ...

    def __repr__(self) -> str:
        from tdsignal.report.terminal.parts import as_text

        return as_text(self)

    def _repr_html_(self) -> str:
        return f'<pre style="line-height:1.2">{html.escape(repr(self))}</pre>'


class AccountResult(Result):
    """A result that is one account's run."""

    _run: "Backtest | WalkForward"

    @cached_property
    def trades(self) -> "pd.DataFrame":
        return data_frame(trade_columns(self._run.ledger))

    @cached_property
    def equity(self) -> "pd.DataFrame":
        return data_frame(equity_columns(self._run.ledger), index="time")

    def _table_writers(self, others: Mapping[str, Columns]) -> Writers:
        tables = {
            "summary.csv": one_row(self.summary),
            "trades.csv": trade_columns(self._run.ledger),
            "equity.csv": equity_columns(self._run.ledger),
            **others,
        }
        return {name: partial(write_csv, columns=columns) for name, columns in tables.items()}


def yaml_writer(layer: Mapping[str, Any]) -> Callable[[Path], object]:
    from tdsignal.settings.files import settings_yaml

    return lambda path: path.write_text(settings_yaml(layer), "utf-8")
