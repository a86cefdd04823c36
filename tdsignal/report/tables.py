"""Columns of numbers, times and text, as CSV files and as DataFrames."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import csv

from tdsignal.market.arrow import from_numpy
from tdsignal.market.clock import DAY
from tdsignal.settings import plain
from tdsignal.settings.batch import Axis

if TYPE_CHECKING:
    import pandas as pd

# A column is an array, in which NaN, NaT and masked items are empty, or picks from a few values.
# Times are datetime64: in seconds for a bar's open in UTC, in days for a trading date.
Columns = Mapping[str, NDArray[Any] | Axis]

ROWS_AT_ONCE = 100_000
_FORMULA = re.compile(r"\s*[=+@-]|[\t\r]")
_NEGATIVE_NUMBER = re.compile(r"-[\d.e+-]+(%|atr)?")


def one_row(values: Mapping[str, Any]) -> Columns:
    return {name: np.array([np.nan if value is None else value]) for name, value in values.items()}


def write_csv(path: Path, columns: Columns) -> None:
    cells = {name: _picked(c) for name, c in columns.items() if _is_text(c)}
    quoted = any(re.search('[",\r\n]', text) for texts, _ in cells.values() for text in texts)
    style = "needed" if quoted else "none"
    first = next(iter(columns.values()))
    count = len(first.picks if isinstance(first, Axis) else first)
    with path.open("wb") as file:
        for row in range(0, max(count, 1), ROWS_AT_ONCE):
            rows = slice(row, row + ROWS_AT_ONCE)
            arrays = [_arrow(cells.get(name, column), rows) for name, column in columns.items()]
            options = csv.WriteOptions(
                include_header=not row, quoting_style=style, quoting_header="none"
            )
            csv.write_csv(pa.Table.from_arrays(arrays, list(columns)), file, options)


def _is_text(column: NDArray[Any] | Axis) -> bool:
    values = column.values if isinstance(column, Axis) else column
    return not isinstance(values, np.ndarray) or values.dtype.kind in "UOT"


def _picked(column: NDArray[Any] | Axis) -> Axis:
    values, picks = column if isinstance(column, Axis) else np.unique(column, return_inverse=True)
    return Axis([_cell(plain(value)) for value in values], picks)


def _cell(value: Any) -> str:
    """A value as text. What a spreadsheet would run as a formula gets a leading apostrophe."""
    text = "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
    return f"'{text}" if _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text) else text


def _arrow(column: NDArray[Any] | Axis, rows: slice) -> pa.Array:
    if isinstance(column, Axis) and isinstance(column.values, np.ndarray):
        return from_numpy(column.values[column.picks[rows]])
    if isinstance(column, Axis):
        texts = from_numpy(np.array(column.values, object))
        return pa.DictionaryArray.from_arrays(from_numpy(column.picks[rows]), texts)
    if isinstance(column, np.ma.MaskedArray):
        return from_numpy(np.ma.filled(column[rows].astype(float), np.nan))
    if column.dtype == "datetime64[s]":
        return _iso_times(column[rows])
    return from_numpy(column[rows])


def _iso_times(times: NDArray[np.datetime64]) -> pa.Array:
    """2022-01-03T07:00:00Z, with each day, minute and second spelt out only once."""
    text = np.empty(len(times), [("day", "S10"), ("minute", "S7"), ("second", "S3")])
    days, seconds = np.divmod(times.view(np.int64), DAY)
    first, last = (days.min(), days.max()) if len(days) else (0, 0)
    text["day"] = np.arange(first, last + 1).astype("datetime64[D]").astype("S10")[days - first]
    text["minute"] = np.array([f"T{m // 60:02}:{m % 60:02}:" for m in range(1440)], "S")[
        seconds // 60
    ]
    text["second"] = np.array([f"{s:02}Z" for s in range(60)], "S")[seconds % 60]
    offsets = np.arange(len(times) + 1, dtype=np.int32) * np.int32(text.itemsize)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(text.tobytes())]
    return pa.Array.from_buffers(pa.string(), len(times), buffers)


def data_frame(columns: Columns, index: str | None = None) -> "pd.DataFrame":
    import pandas as pd

    def series(column: NDArray[Any] | Axis) -> Any:
        if isinstance(column, Axis) and isinstance(column.values, np.ndarray):
            return column.values[column.picks]
        if isinstance(column, Axis):
            return pd.Series([plain(value) for value in column.values]).array.take(column.picks)
        if isinstance(column, np.ma.MaskedArray):
            return pd.arrays.IntegerArray(column.data.astype(np.int64), np.ma.getmaskarray(column))
        return pd.to_datetime(column, utc=True) if column.dtype == "datetime64[s]" else column

    frame = pd.DataFrame({name: series(column) for name, column in columns.items()})
    return frame.set_index(index) if index else frame
