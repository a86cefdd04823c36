"""The console, and the pieces that the commands' summaries share."""

import io
import json
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from rich.console import Console, ConsoleOptions, Group, RenderableType
from rich.table import Table
from rich.text import Text

from tdsignal.broker import STATISTICS
from tdsignal.market.bars import Prices
from tdsignal.report import words

VERDICT_STYLES = {"edge": "bold green", "inconclusive": "bold yellow", "no edge": "bold red"}
PIPED_WIDTH = 100
AGAINST_HOLDING = ("return_pct", "sharpe", "max_drawdown_pct")
FIGURES = (
    ("net_profit", "cagr_pct", "sortino"),
    ("trades", "win_rate_pct", "profit_factor"),
    ("expected_payoff", "exposure_pct", "total_costs"),
)


def console(file: Any = None) -> Console:
    """Strings are never read as markup, so users' text stays text."""
    file = file or sys.stdout
    width = None if file.isatty() else PIPED_WIDTH
    return Console(file=file, width=width, markup=False, emoji=False, highlight=False)


def show(view: RenderableType) -> None:
    if sys.stdout.isatty():
        console().print(view)
    else:
        print(as_text(view, sys.stdout.encoding), flush=True)


def show_json(summary: Mapping[str, Any]) -> None:
    print(json.dumps(summary, allow_nan=False), flush=True)


def as_text(view: RenderableType, encoding: str = "utf-8") -> str:
    """Without colour or padding. Plots keep to the characters that `encoding` has."""
    file = io.TextIOWrapper(io.BytesIO(), encoding, errors="replace")
    console(file).print(view)
    file.seek(0)
    return "\n".join(line.rstrip() for line in file)


def text(line: str, style: str = "") -> Text:
    """A file's name can hold the codes that steer a terminal; those become ?."""
    return Text("".join(letter if letter.isprintable() else "?" for letter in line), style)


def paragraphs(*parts: RenderableType | None) -> Group:
    """The parts that are there, with a blank line between them."""
    return Group(*[piece for part in parts if part is not None for piece in ("", part)][1:])


def labelled(lines: Mapping[str, str]) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(style="dim", min_width=8, no_wrap=True)
    table.add_column(overflow="fold")
    for label, line in lines.items():
        table.add_row(text(label), text(line))
    return table


def verdict(word: str, reason: str) -> Text:
    return Text.assemble((f"Verdict: {word}. ", VERDICT_STYLES[word]), reason)


def cautions(lines: list[str]) -> Group | None:
    return Group(*(text(f"! {line}", "yellow") for line in lines)) if lines else None


def numbers(headers: Iterable[str], rows: Iterable[Iterable[str]]) -> Table:
    table = Table(box=None, pad_edge=False, header_style="dim")
    for header in headers:
        table.add_column(header, justify="right", overflow="fold")
    for row in rows:
        table.add_row(*map(text, row))
    return table


def figures(statistics: Mapping[str, Any]) -> Group:
    """The dozen statistics that matter, the first three beside buy-and-hold."""

    def shown(name: str) -> str:
        return words.figure(name, statistics[name])

    rows = [(STATISTICS[n].label, shown(n), shown(f"buy_hold_{n}")) for n in AGAINST_HOLDING]
    against = numbers(("", "Strategy", "Buy and hold"), rows)
    against.columns[0].justify, against.columns[0].style = "left", "dim"
    against.columns[1].style = "bold"
    rest = Table.grid(padding=(0, 2))
    for _ in FIGURES:
        rest.add_column(style="dim")
        rest.add_column(justify="right")
    for names in zip(*FIGURES, strict=True):
        rest.add_row(*(cell for name in names for cell in (STATISTICS[name].label, shown(name))))
    return paragraphs(against, rest)


@dataclass(frozen=True)
class EquityPlot:
    """A line that keeps each stretch's high and low, so that no drawdown is smoothed away."""

    equity: Prices
    deposit: float
    lines: int = 6

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Text]:
        equity = np.r_[self.deposit, self.equity]
        low, high = equity.min(), equity.max()
        if low == high:
            yield Text(f"Equity stayed at {low:,.2f}.", "dim")
            return
        labels = {0: f"{high:,.0f}", self.lines - 1: f"{low:,.0f}"}
        margin = max(map(len, labels.values()))
        width = max(min(options.max_width - margin - 2, 70), 1)
        firsts = np.arange(width) * (len(equity) - 1) // width
        depth = np.minimum((high - equity) / (high - low) * 2 * self.lines, 2 * self.lines - 1)
        halves = depth.astype(int)
        tops = np.minimum.reduceat(np.minimum(halves[:-1], halves[1:]), firsts)
        bottoms = np.maximum.reduceat(np.maximum(halves[:-1], halves[1:]), firsts)
        marks = " '.:" if options.ascii_only else " \u2580\u2584\u2588"
        style = "green" if equity[-1] >= self.deposit else "red"
        for line in range(self.lines):
            upper, lower = ((tops <= h) & (h <= bottoms) for h in (2 * line, 2 * line + 1))
            plot = "".join(marks[mark] for mark in upper + 2 * lower)
            yield Text.assemble((f"{labels.get(line, ''):>{margin}} |", "dim"), (plot, style))
