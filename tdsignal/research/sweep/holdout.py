"""Where the holdout begins: the end of the data, which no ranking sees."""

import numpy as np

from tdsignal.errors import SettingsError
from tdsignal.market.clock import start_of
from tdsignal.research.market import Market


def holdout_rows(markets: list[Market], holdout: float | str | None) -> list[int]:
    """Each market's first held-out row.

    Markets move together, so all are cut at one moment, the earliest that any asks for. A bar
    that is still open at that moment is held out.
    """
    if holdout is None:
        return [market.stop for market in markets]
    if isinstance(holdout, str):
        moment = start_of(holdout)
    else:
        moment = min(
            m.bars.time[m.stop - max(round(holdout * (m.stop - m.start)), 1)] for m in markets
        )
    rows = []
    for market in markets:
        bars = market.bars
        last_open = moment - np.timedelta64(bars.bar_seconds, "s")
        rows.append(int(np.searchsorted(bars.time, last_open, "right")))
        if not market.start + 2 <= rows[-1] <= market.stop - 2:
            raise SettingsError(
                f"A holdout from {moment} leaves nothing on one side of it in {bars.origin}, which "
                f"is traded from {bars.stamp(market.start)} to {bars.stamp(-1)}. Move the holdout, "
                "or set start and end to dates that every market has."
            )
    return rows
