"""The values that a sweep tries for one setting: a list, or a range."""

import math
from typing import Any, NamedTuple

import numpy as np

from tdsignal.settings import SPECS, Distance, parse_one
from tdsignal.settings.declared import INSTRUMENT_SETTINGS
from tdsignal.settings.entries import MAX_VALUES, Entry
from tdsignal.settings.layers import SIZE_RULES
from tdsignal.settings.values import SWITCH, number, whole

FINE_STEPS = 1000  # in a range that gives no step, for a search to draw from


class Values(NamedTuple):
    values: list[Any]  # canonical and distinct
    ordered: bool  # a range, in which neighbours are alike


def read_values(name: str, entry: Entry, sampled: bool) -> Values:
    """`sampled` searches, unlike a grid, can use a range that has no steps."""
    if isinstance(entry.value, dict):
        parts = entry.named(("from", "to", "step", "steps", "log"))
        return Values(list(dict.fromkeys(_range(name, entry, parts, sampled))), ordered=True)
    items = entry.value if isinstance(entry.value, list) else [entry]
    values = list(dict.fromkeys(item.setting(name) for item in items))
    if not values:
        entry.refuse(f"{name} has no values to try. List some: {name}: [a, b].")
    if None in values and name in (*INSTRUMENT_SETTINGS, *SIZE_RULES):
        entry.refuse(f"{name} has an empty value. Give each as a number.")
    return Values(values, ordered=False)


def _bound(name: str, entry: Entry) -> tuple[float, str]:
    """One end of a range, as a number and its unit."""
    value = entry.setting(name)
    if value is None and SPECS[name].kind.metavar == "DISTANCE":
        return 0.0, ""
    if isinstance(value, Distance):
        return value.value, value.unit if value.value else ""
    if isinstance(value, bool) or not str(value).lstrip("-").replace(".", "", 1)[:1].isdigit():
        entry.refuse(f"A range needs numbers. List the values instead: {name}: [a, b].")
    with entry.blamed():
        return number(-math.inf).parse("A range's end", value), ""


def _range(name: str, entry: Entry, parts: dict[str, Entry], sampled: bool) -> list[Any]:
    if not {"from", "to"} <= parts.keys():
        entry.refuse(f"The range of {name} needs both ends: {{from: 1, to: 5}}.")
    (low, low_unit), (high, high_unit) = _bound(name, parts["from"]), _bound(name, parts["to"])
    log = "log" in parts and parts["log"].read("log", SWITCH)
    integers, unit = SPECS[name].kind.whole, low_unit or high_unit
    problems = {
        f"is empty: from ({low:g}) is above to ({high:g}). Swap them.": low > high,
        "mixes units. Give both ends in the same one.": high_unit not in ("", unit),
        "has both step and steps. Keep one.": "step" in parts and "steps" in parts,
        "is logarithmic, so it takes steps, not step.": log and "step" in parts,
        "is logarithmic, so it must start above 0.": log and low <= 0,
    }
    for problem in filter(problems.get, problems):
        entry.refuse(f"The range of {name} {problem}")

    if "step" in parts or (integers and not log and "steps" not in parts):
        step = _step(parts["step"], unit, integers) if "step" in parts else 1
        count = math.floor(min((high - low) / step + 1e-9, MAX_VALUES)) + 1
        if count > MAX_VALUES:
            entry.refuse(f"The range of {name} has over {MAX_VALUES:,} values. Take longer steps.")
        points, digits = (low + step * np.arange(count)).round(12), 12
    elif "steps" in parts or sampled:
        count = (
            parts["steps"].read("steps", whole(1, MAX_VALUES)) if "steps" in parts else FINE_STEPS
        )
        points = np.geomspace(low, high, count) if log else np.linspace(low, high, count).round(12)
        digits = 3 + len(str(count))
    else:
        entry.refuse(f"The range of {name} needs step or steps: {{from: 1, to: 5, steps: 9}}.")

    if integers and name != "hidden":
        return list(points.round().astype(int).tolist())
    inner = [f"{round(point) if integers else point:.{digits}g}" for point in points.tolist()]
    inner[0] = f"{low:.15g}"
    with entry.blamed():
        return [parse_one(name, text + unit) for text in inner]


def _step(entry: Entry, unit: str, integers: bool) -> float:
    kind = whole(1, 2**31) if integers else number(0, above=True, suffix=unit)
    return float(entry.read("step", kind))
