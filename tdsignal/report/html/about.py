"""What a result rests on: its bars, its assumptions and its settings."""

from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

from tdsignal.learner.relevance import LEARNER_SETTINGS, without_effect
from tdsignal.market.bars import Bars
from tdsignal.market.symbols import identify
from tdsignal.report import words
from tdsignal.report.html.pieces import Part
from tdsignal.research.market import Market
from tdsignal.settings import SPECS, resolve
from tdsignal.settings.declared import BARS


class Setting(NamedTuple):
    name: str
    text: str
    meaning: str
    kind: str  # changed (from the preset), idle (it cannot change a signal), or neither


def about(market: Market, start: int, statistics: dict[str, Any], by_fold: Collection[str]) -> Part:
    """`by_fold` names the settings that have no one value."""
    title, _, span = words.headline(market, start).rpartition(", ")
    conditions = words.conditions(market, start, statistics)
    conditions["Orders"] += ", in the latest fold" * bool(by_fold)
    return {
        "title": title,
        "span": span,
        "warnings": words.warnings(market, statistics),
        "conditions": conditions | {"Assumed": _assumptions(market.bars)} | _origin(market),
        "settings": _settings(market, by_fold),
    }


def _assumptions(bars: Bars) -> str:
    text = "The risk-free rate is 0. Buy and hold pays no costs."
    symbol = identify(bars.symbol)
    if symbol.kind == "stock" and f"Yahoo {symbol.yahoo}," in f"{bars.origin},":
        text += " Prices are adjusted for splits and dividends."
    return text


def _origin(market: Market) -> dict[str, str]:
    lines = {"Bars' hash": market.bars.digest}
    if market.findings:
        lines["Found in them"] = "; ".join(finding.message for finding in market.findings)
    return lines


def _settings(market: Market, by_fold: Collection[str]) -> dict[str, list[Setting]]:
    usual = resolve({"preset": market.settings.preset})
    idle = without_effect(market.settings) if market.signals is None else LEARNER_SETTINGS
    groups: dict[str, list[Setting]] = {}
    for name, spec in SPECS.items():
        value = getattr(market.settings, name)
        if spec.group == BARS and not value:
            continue
        # A page is passed around, and a whole path tells of its owner's machine.
        text = value.name if isinstance(value, Path) else words.setting(value)
        changed = spec.group != BARS and getattr(market.asked, name) != getattr(usual, name)
        kind = "idle" if name in idle else "changed" if changed else ""
        if name in by_fold:
            text, kind = "by fold", "changed"
        title = spec.group[0].upper() + spec.group[1:]
        groups.setdefault(title, []).append(Setting(name, text, spec.help, kind))
    return groups
