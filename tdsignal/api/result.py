"""What the results of every command have in common."""

import html
import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from tdsignal.api.inputs import AnyPath
from tdsignal.report.folder import Folder
from tdsignal.settings.values import PATH

if TYPE_CHECKING:
    from rich.console import RenderableType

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
        folder = Folder(PATH.parse("out", out), self.command, overwrite)
        folder.check(self.files)
        self._save(folder)

    def _save(self, folder: Folder) -> None:
        # The page goes first and comes last, so it never describes other files than those there.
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


def yaml_writer(layer: Mapping[str, Any]) -> Callable[[Path], object]:
    from tdsignal.settings.files import settings_yaml

    return lambda path: path.write_text(settings_yaml(layer), "utf-8")
