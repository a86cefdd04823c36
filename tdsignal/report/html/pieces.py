"""The small displays that pages are made of. templates/pieces.html lays them out."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from tdsignal.report import words
from tdsignal.report.html.arrays import Array

Part = dict[str, Any]  # what a template or a script needs to show one thing
FEWEST_BINS, MOST_BINS = 16, 40
# Statistics for which zero divides good from bad.
SIGNED = ("net_profit", "return_pct", "sharpe", "sortino", "cagr_pct", "expected_payoff")


class Tile(NamedTuple):
    label: str
    text: str
    note: str
    tone: str = ""


class Span(NamedTuple):
    """A row of a bar chart. The bar's place is in percent of the chart's width."""

    label: str
    text: str
    tone: str
    left: float
    width: float
    zero: float


def defined(value: Any) -> bool:
    return value is not None and bool(np.isfinite(value))


def tone(value: float | None) -> str:
    return "" if not value or not defined(value) else "good" if value > 0 else "bad"


def tone_of(name: str, value: float | None) -> str:
    return tone(value) if name in SIGNED else ""


def spans(
    rows: Iterable[tuple[str, str, str, float, float]], reach: Sequence[float] = ()
) -> list[Span]:
    """From (label, text, tone, from, to), on one scale that covers zero and `reach`."""
    rows = list(rows)
    ends = [0.0, *reach, *(end for row in rows for end in row[3:])]
    low, scale = min(ends), 100 / (max(ends) - min(ends) or 1)
    return [
        Span(
            label, text, colour, *(round(scale * x, 2) for x in (min(a, b) - low, abs(b - a), -low))
        )
        for label, text, colour, a, b in rows
    ]


def mark(label: str, value: float, colour: str = "accent") -> Part:
    return {"label": label, "value": float(value), "colour": colour}


def edges_over(values: Array, marks: Sequence[Part], bins: int = MOST_BINS) -> Array:
    """Equal bins that cover the values and the marks."""
    ends = np.r_[values.min(), values.max(), [m["value"] for m in marks]]
    margin = 0.02 * np.ptp(ends) or 0.02 * abs(ends[0]) or 1.0
    return np.linspace(ends.min() - margin, ends.max() + margin, bins + 1)


def columns(edges: Array, heights: Array, titles: Sequence[str], marks: Sequence[Part]) -> Part:
    """For the `histogram` script. `titles` are those of the two axes."""
    return {
        "edges": [float(f"{edge:.9g}") for edge in edges],
        "heights": heights.round(2).tolist(),
        "titles": titles,
        "marks": marks,
    }


def histogram(values: Array, titles: Sequence[str], marks: Sequence[Part]) -> Part | None:
    if not len(values := values[np.isfinite(values)]):
        return None
    bins = min(max(int(1.5 * len(values) ** 0.5), FEWEST_BINS), MOST_BINS)
    edges = edges_over(values, marks, bins)
    counts, _ = np.histogram(values, bins, (edges[0], edges[-1]))
    return columns(edges, counts, titles, marks)


def text_column(title: str, texts: Sequence[str], order: Sequence[Any]) -> Part:
    """For the `table` script, which sorts by `order`."""
    return {"title": title, "texts": texts, "order": order}


def figure_column(title: str, name: str, values: Sequence[Any]) -> Part:
    """The same for values of the statistic `name`."""
    order = [float(f"{value:.9g}") if defined(value) else None for value in values]
    texts = [words.figure(name, value) for value in values]
    return text_column(title, texts, order) | {"signed": name in SIGNED}
