"""From raw values to one `Settings`: flags beat the file, and the file beats the preset."""

import re
import reprlib
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from tdsignal.errors import SettingsError
from tdsignal.settings.declared import (
    INSTRUMENT_SETTINGS,
    PRESETS,
    SIZE,
    SPECS,
    Settings,
    names_in,
)

NOTHING = ("none", "null", "~", "off", "no", "false", "all")
# Within each of these a layer picks one, and its pick replaces a lower layer's.
SIZE_RULES = names_in(SIZE)
BAR_SOURCES = ("data", "sample", "data_dir")


def known_name(key: object, known: Iterable[str], what: str = "setting") -> str:
    """The member of `known` that `key` spells, in any letter case and with - or a space for _."""
    name, known = re.sub(r"[-\s]+", "_", str(key).strip().lower()), list(known)
    if name in known:
        return name
    from difflib import get_close_matches

    nearest = get_close_matches(name[:100], known, n=1, cutoff=0.5)
    cure = f"Did you mean {nearest[0]}?" if nearest else f"The names are: {', '.join(known)}."
    raise SettingsError(f"Unknown {what} {reprlib.repr(key)}. {cure}")


def parse_one(name: str, value: Any) -> Any:
    """The canonical form of one setting's value."""
    if name == "instruments":
        return _parse_instruments(value)
    spec = SPECS[name]
    if value is None or (isinstance(value, str) and not value.strip()):
        return None if name in SIZE_RULES else spec.default
    # ALL is a ticker, and `spread: none` must not bring back the instrument's spread.
    can_be_off = spec.default is None and name not in ("symbol", *INSTRUMENT_SETTINGS)
    if (can_be_off or name in SIZE_RULES) and str(value).strip().lower() in NOTHING:
        return None
    return spec.kind.parse(name, value)


def _parse_instruments(table: Any) -> dict[str, dict[str, Any]]:
    table = table or {}
    if not isinstance(table, Mapping) or not all(isinstance(v, Mapping) for v in table.values()):
        raise SettingsError("instruments must map symbols to settings: {GBPUSD: {spread: 1.2}}.")
    return {str(symbol): parse(values, INSTRUMENT_SETTINGS) for symbol, values in table.items()}


def parse(raw: Mapping[str, Any], known: Iterable[str] = (*SPECS, "instruments")) -> dict[str, Any]:
    """One layer of settings, with canonical names and values."""
    named = {known_name(key, known): value for key, value in raw.items()}
    return {name: parse_one(name, value) for name, value in named.items()}


def resolve(*layers: Mapping[str, Any]) -> Settings:
    """The settings in force, from parsed layers given lowest first."""
    presets = [layer["preset"] for layer in layers if "preset" in layer]
    settings = Settings()
    for layer in (PRESETS[presets[-1] if presets else "default"], *layers):
        settings = overlay(settings, layer)
    if settings.risk_pct and not (settings.stop_loss or settings.trailing_stop):
        raise SettingsError("risk_pct sizes by the loss at the stop: set stop_loss too.")
    return settings


def overlay(settings: Settings, layer: Mapping[str, Any]) -> Settings:
    """`settings` with one parsed layer laid over it."""
    changes = dict(layer)
    for rivals in (SIZE_RULES, BAR_SOURCES):
        chosen = [name for name in rivals if layer.get(name)]
        if len(chosen) > 1:
            raise SettingsError(f"{' and '.join(chosen)} exclude each other: give one of them.")
        if chosen:
            changes |= {name: parse_one(name, None) for name in rivals if name not in chosen}
    result = replace(settings, **changes)
    if not any(getattr(result, name) for name in SIZE_RULES):
        return replace(result, notional_pct=SPECS["notional_pct"].default)
    return result
