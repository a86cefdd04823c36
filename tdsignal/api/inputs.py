"""From a call's keywords to layers of settings, with DataFrames and Series set aside."""

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, Union

from tdsignal.errors import SettingsError
from tdsignal.report.folder import Folder
from tdsignal.settings import parse
from tdsignal.settings.entries import Entry
from tdsignal.settings.layers import BAR_SOURCES
from tdsignal.settings.values import PATH, SWITCH

if TYPE_CHECKING:
    import pandas as pd

    from tdsignal.research.sweep.plan import Plan

AnyPath: TypeAlias = str | os.PathLike[str]
Data: TypeAlias = Union[AnyPath, "pd.DataFrame", None]
# What saved settings hold in place of a path, so that they never run on other data in silence.
STAND_INS = {"data": "(DataFrame)", "signals": "(Series)"}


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
    objects = {name: given[name] for name in STAND_INS if hasattr(given.get(name), "iloc")}
    for name, stand_in in STAND_INS.items():
        if not (name in objects or isinstance(given.get(name), str | os.PathLike | None)):
            kind = type(given[name]).__name__
            raise SettingsError(f"{name} must be a path or a pandas {stand_in[1:-1]}, not {kind}.")
    layer = parse(given | {name: STAND_INS[name] for name in objects})
    if "data" in objects:
        described = objects["data"].attrs  # as load_bars leaves them
        layer = parse({n: described[n] for n in ("symbol", "price_side") if n in described}) | layer
    for name, stand_in in STAND_INS.items():
        replaced = name == "data" and any(layer.get(source) for source in BAR_SOURCES[1:])
        path = (saved | layer).get(name)
        if path and path.name == stand_in and name not in objects and not replaced:
            raise SettingsError(
                f"These settings were run on a pandas {stand_in}: give {name} again."
            )
    return Inputs((saved, layer), entries, objects.get("data"), objects.get("signals"))


def output_folder(out: AnyPath, command: str, overwrite: bool) -> Folder:
    return Folder(PATH.parse("out", out), command, SWITCH.parse("overwrite", overwrite or False))


def checked_folder(
    out: AnyPath | None,
    command: str,
    overwrite: bool,
    names: Iterable[str],
    inputs: Inputs,
    plan: "Plan | None" = None,
) -> Folder | None:
    """The output folder, refused before the work if it could not take these files."""
    if out is None:
        return None
    read = [layer.get(name) for layer in inputs.layers for name in STAND_INS]
    if plan:
        read += [entry.path for entry in inputs.entries.values()]
        read += [path for name in STAND_INS if name in plan.axes for path in plan.axes[name].values]
    folder = output_folder(out, command, overwrite)
    folder.check(names, read)
    return folder
