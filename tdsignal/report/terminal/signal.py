"""Today's call for each symbol."""

from typing import Any

from rich.console import Group

from tdsignal.market.clock import age
from tdsignal.report import words
from tdsignal.report.terminal import parts

POSITIONS = {1: "long", 0: "flat", -1: "short"}
STYLES = {"buy": "bold green", "hold": "bold", "sell": "bold red"}


def view(calls: list[dict[str, Any]]) -> Group:
    return parts.paragraphs(*(_call(call) for call in calls if "error" not in call))


def _call(call: dict[str, Any]) -> Group:
    title = parts.text(f"{call['symbol']} {call['tf']}: {call['action']}", STYLES[call["action"]])
    if call["stale"]:
        title.append("  STALE: newer bars are missing", "bold yellow")
    lines = {
        "Bar": f"{words.moment(call['time'])}, closed {age(call['age_seconds'])} ago at "
        f"{call['close']:.8g}",
        "Position": f"{POSITIONS[call['position']]} at that close; vote {call['vote']:.0f}",
    }
    if "state" in call:
        odds = (f"{action} {call[f'p_{action}']:.0%}" for action in STYLES)
        lines |= {"Odds": ", ".join(odds), "State": call["state_words"]}
        lines["Next"] = f"most likely a {call['projected_words']}"
    doubts = [parts.text(f"! {call['data_warnings']}", "yellow")] if call["data_warnings"] else []
    return Group(title, *doubts, parts.labelled(lines))
