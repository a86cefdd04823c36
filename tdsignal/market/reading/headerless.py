"""Tells the columns of a table without a header by how their numbers behave."""

from dataclasses import replace

import numpy as np

from tdsignal.errors import DataError
from tdsignal.market.bars import Prices
from tdsignal.market.reading.columns import Roles, time_columns
from tdsignal.market.reading.names import PRICES
from tdsignal.market.reading.numbers import read_prices
from tdsignal.market.reading.stamps import is_clock, read_stamps
from tdsignal.market.reading.table import SAMPLE_ROWS, Table
from tdsignal.settings import Settings


def guess_columns(table: Table, chosen: Roles, settings: Settings) -> Roles:
    """The prices are the first four columns after the time that act so; volume is the next."""
    if set(PRICES) <= set(chosen):
        return chosen
    times = time_columns(table, chosen)
    after = max(times.date, times.clock or 0) + 1
    head = replace(table, columns=[column.slice(0, SAMPLE_ROWS) for column in table.columns])
    numbers = np.array(read_prices(head, [*range(after, len(head.names))], settings.decimal)[0])
    for first in range(len(numbers) - 3):
        block = numbers[first : first + 4]
        block = block[:, np.isfinite(block).all(axis=0)]
        if not (order := _price_order(block)):
            continue
        if _close_comes_first(block[order[0]], block[order[3]], head, settings, chosen):
            order[0], order[3] = order[3], order[0]
        roles = {role: after + first + at for role, at in zip(PRICES, order, strict=True)}
        low, high = numbers[first + order[2]], numbers[first + order[1]]
        for at in range(first + 4, len(numbers)):
            # A column that stays within each bar's range is a mean price.
            if np.mean((low <= numbers[at]) & (numbers[at] <= high)) < 0.9:
                roles["volume"] = after + at
                break
        if first == 1 and times.clock is None and is_clock(table.columns[after]):
            roles |= {"date": times.date, "time": after}
        return roles | chosen
    raise DataError(
        f"{table.source} has no header, and no four columns act as open, high, low and close. "
        "Number them, as in --columns open=2,high=3,low=4,close=5."
    )


def _price_order(block: Prices) -> list[int]:
    """Which of four series is the high and which the low, between the other two."""
    top, bottom = block.max(axis=0), block.min(axis=0)
    if not block.size or np.mean(top - bottom < np.abs(top) / 3) < 0.8:
        return []
    at_top, at_bottom = (block == top).mean(axis=1), (block == bottom).mean(axis=1)
    # On a tie, as with flat bars, the usual order stands.
    high = max((1, 2, 0, 3), key=lambda at: at_top[at])
    low = max((at for at in (2, 3, 0, 1) if at != high), key=lambda at: at_bottom[at])
    one, other = (at for at in range(4) if at not in (high, low))
    return [one, high, low, other] if min(at_top[high], at_bottom[low]) >= 0.8 else []


def _close_comes_first(
    one: Prices, other: Prices, head: Table, settings: Settings, chosen: Roles
) -> bool:
    """A bar opens near the close before it."""
    times = time_columns(head, chosen)
    # Either order of day and month shows which way the rows run.
    stamps = read_stamps(head, times.date, times.clock, replace(settings, date_order="dmy"))
    steps = np.sign(np.diff(stamps.written[stamps.readable]))
    if len(one) < 6 or abs(steps.sum()) < 0.8 * len(one):
        return False
    if steps.sum() < 0:
        one, other = one[::-1], other[::-1]
    return bool(np.mean(np.abs(other[1:] - one[:-1]) < np.abs(one[1:] - other[:-1])) > 0.8)
