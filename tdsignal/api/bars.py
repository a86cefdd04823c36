"""`tdsignal.load_bars`."""

import logging
from typing import TYPE_CHECKING, Any

from tdsignal.api.inputs import AnyPath, Data, read_inputs
from tdsignal.market import sources
from tdsignal.report.outputs import as_written
from tdsignal.report.tables import data_frame
from tdsignal.settings import resolve

if TYPE_CHECKING:
    import pandas as pd


def load_bars(
    data: Data = None, *, config: AnyPath | None = None, **settings: Any
) -> "pd.DataFrame":
    """Clean bars from `start` to `end`, indexed by their open in UTC.

    `attrs` holds the symbol, timeframe, price side, origin and what was repaired or is suspect.
    """
    inputs = read_inputs(data, config, settings)
    chosen = resolve(*inputs.layers)
    bars = sources.load_bars(chosen, inputs.frame)
    first = bars.first_from(chosen.start) if chosen.start else 0
    bars = bars[first : bars.first_after(chosen.end) if chosen.end else None]
    for finding in (finding for finding in bars.findings if finding.serious):
        logging.getLogger("tdsignal").warning(finding.message)

    names = ("open", "high", "low", "close", "volume", "spread")
    columns = {name: getattr(bars, name) for name in names if getattr(bars, name) is not None}
    frame = data_frame({"time": as_written(bars, bars.time), **columns}, index="time")
    frame.attrs = {name: getattr(bars, name) for name in ("symbol", "tf", "price_side", "origin")}
    frame.attrs["findings"] = [finding.message for finding in bars.findings]
    return frame
