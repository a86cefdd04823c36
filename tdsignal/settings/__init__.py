"""Every setting, declared once. Flags, YAML checks, columns and the reference derive from here."""

from tdsignal.settings.declared import SPECS, Settings, Spec, names_in
from tdsignal.settings.layers import parse, parse_one, resolve
from tdsignal.settings.values import Distance, Hours, plain, timeframe_seconds

__all__ = [
    "SPECS",
    "Distance",
    "Hours",
    "Settings",
    "Spec",
    "names_in",
    "parse",
    "parse_one",
    "plain",
    "resolve",
    "timeframe_seconds",
]
