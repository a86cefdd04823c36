"""From a call's keywords to layers of settings, with DataFrames and Series set aside."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, Union

from tdsignal.report.folder import Folder
from tdsignal.settings import parse
from tdsignal.settings.entries import Entry
from tdsignal.settings.values import PATH

if TYPE_CHECKING:
    import pandas as pd

AnyPath: TypeAlias = str | os.PathLike[str]
Data: TypeAlias = Union[AnyPath, "pd.DataFrame", None]


class Inputs(NamedTuple):
    layers: tuple[dict[str, Any], dict[str, Any]]  # the file's, then the call's
    entries: dict[str, Entry]  # of the `extra` keys
    frame: Any
    signals: Any


def read_inputs(
    data: Data, config: AnyPath | None, keywords: Mapping[str, Any], extra: Iterable[str] = ()
) -> Inputs:
    saved: dict[str, Any] = {}
    entries: dict[str, Entry] = {}
    if config is not None:
        from tdsignal.settings.files import read_settings

        saved, entries = read_settings(PATH.parse("config", config), extra)
    given = {**keywords} if data is None else {**keywords, "data": data}
    entries |= {name: Entry.of(given.pop(name)) for name in extra if name in given}
    objects = {
        name: given[name] for name in ("data", "signals") if hasattr(given.get(name), "iloc")
    }
    layer = parse(given | dict.fromkeys(objects))
    if "data" in objects:
        layer = {"sample": False} | layer
    return Inputs((saved, layer), entries, objects.get("data"), objects.get("signals"))


def checked_folder(
    out: AnyPath | None, command: str, overwrite: bool, names: Iterable[str], inputs: Inputs
) -> Folder | None:
    """The output folder, refused before the work if it could not take these files."""
    if out is None:
        return None
    folder = Folder(PATH.parse("out", out), command, overwrite)
    read: list[Path | None] = [la.get(name) for la in inputs.layers for name in ("data", "signals")]
    folder.check(names, read)
    return folder
