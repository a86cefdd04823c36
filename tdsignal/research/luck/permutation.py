"""Bars in a random order, on which a search can find nothing but luck."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from tdsignal.market.bars import Bars
from tdsignal.market.clock import HOUR, WEEK, new_york_seconds
from tdsignal.settings.batch import Rows

FEWEST_PERMUTATIONS = 19  # with fewer, no p-value can reach 0.05


def shuffled(
    series: Sequence[Bars], first_rows: Sequence[int], stop_rows: Sequence[int], seed: int
) -> list[Bars]:
    """Each series with its rows [first, stop) shuffled, within the hour of the week.

    Give the rows that the search is scored on. They keep their total move, so the bars learnt
    from before them and the holdout after them stay as they are. Series of one timeframe are
    shuffled together: bars that shared a time still do.
    """
    rng = np.random.default_rng(seed)
    # The first bar of all has no close before it to be measured from, so it stays.
    spans = [slice(max(first, 1), stop) for first, stop in zip(first_rows, stop_rows, strict=True)]
    result = list(series)
    for tf in sorted({bars.tf for bars in series}):
        members = [number for number, bars in enumerate(series) if bars.tf == tf]
        times = [series[number].time[spans[number]] for number in members]
        orders = _orders(times, series[members[0]].intraday, rng)
        for number, order in zip(members, orders, strict=True):
            result[number] = _rearranged(series[number], spans[number], order)
    return result


def _orders(
    times: list[NDArray[np.datetime64]], intraday: bool, rng: np.random.Generator
) -> list[Rows]:
    """For each series, the row that moves to each row."""
    moments, places = np.unique(np.concatenate(times), return_inverse=True)
    places_of = np.split(places, np.cumsum([len(own) for own in times])[:-1])
    # New York's clock keeps the rollover and the sessions in their hours all year.
    groups = (new_york_seconds(moments) if intraday else moments.view(np.int64)) % WEEK // HOUR
    for own in places_of:
        # Moments swap only if the same series have bars at both.
        groups *= 2
        groups[own] += 1
        groups = (np.cumsum(np.bincount(groups) > 0) - 1)[groups]
    mixed = rng.permutation(len(moments))
    source = np.empty(len(moments), np.intp)
    source[np.argsort(groups, kind="stable")] = mixed[np.argsort(groups[mixed], kind="stable")]
    return [np.searchsorted(own, source[own]) for own in places_of]


def _rearranged(bars: Bars, span: slice, order: Rows) -> Bars:
    """Each bar keeps its gap and its shape, as ratios to the close before it."""
    rows = span.start + order
    was_before = bars.close[rows - 1]
    now_before = np.cumprod(np.r_[bars.close[span.start - 1], bars.close[rows] / was_before])[:-1]
    columns = {}
    for name in ("open", "high", "low", "close", "volume", "spread"):
        if (column := getattr(bars, name)) is not None:
            is_price = name not in ("volume", "spread")
            columns[name] = column.copy()
            columns[name][span] = (
                column[rows] / was_before * now_before if is_price else column[rows]
            )
    return replace(bars, **columns)


def permutation_p_value(score: float, shuffled_scores: Sequence[float]) -> float:
    """Higher scores are better. A shuffle in which no setting qualified scores NaN."""
    as_good = sum(bool(other >= score) for other in shuffled_scores)
    return (1 + as_good) / (1 + len(shuffled_scores))
