"""A table of columns that are not yet understood, and where each row came from."""

import unicodedata
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tdsignal.errors import DataError
from tdsignal.market.arrow import from_numpy, to_numpy
from tdsignal.market.reading.names import SIDES

Column: TypeAlias = pa.ChunkedArray
Codes = NDArray[np.intp]
SAMPLE_ROWS = 200
BLANKS = ("", "-", "--", "\u2013", "\u2014", ".", "null", "nan", "nat", "na", "n/a", "#n/a", "none")


@dataclass(frozen=True)
class Table:
    source: str  # what messages call it
    names: list[str]  # empty texts where there is no header
    columns: list[Column]
    tickers: list[str]  # each column's symbol, where a second header row gives one
    unit: str = "row"
    first: int = 1  # the number of the first row, in that unit
    skipped: int = 0  # lines of text above and below

    def place(self, row: int) -> str:
        return f"{self.unit} {self.first + row}"

    def error(self, row: int, problem: str) -> DataError:
        return DataError(f"{self.source}, {self.place(row)}: {problem}")

    def cell(self, column: int, row: int) -> str:
        """A cell as a message quotes it."""
        cell = self.columns[column][int(row)]
        return repr(_text(cell.value if pa.types.is_temporal(cell.type) else cell.as_py())[:60])


def is_numeric(column: Column) -> bool:
    return bool(pa.types.is_floating(column.type) or pa.types.is_integer(column.type))


def sample(column: Column) -> list[str]:
    """The first cells that hold anything, as text; none of a column of parsed times."""
    if pa.types.is_temporal(column.type) or pa.types.is_nested(column.type):
        return []
    return list(filter(None, map(_text, column.slice(0, SAMPLE_ROWS).to_pylist())))


def distinct(column: Column) -> tuple[list[str], Codes]:
    """Each different cell once, in order of appearance, and each row's place in that list.

    Dates, clock times and prices repeat so much that parsing each once costs next to nothing.
    The last text is empty, and stands for null.
    """
    if pa.types.is_nested(column.type) or pa.types.is_null(column.type):
        return [""], np.zeros(len(column), np.intp)
    if not pa.types.is_dictionary(column.type):
        column = column.dictionary_encode()
    chunks = column.unify_dictionaries().chunks
    texts = [*map(_text, chunks[0].dictionary.to_pylist()), ""] if chunks else [""]
    codes = to_numpy(pa.chunked_array([chunk.indices for chunk in chunks], column.type.index_type))
    return texts, np.nan_to_num(codes, copy=False, nan=len(texts) - 1).astype(np.intp)


def from_frame(frame: Any, source: str) -> Table:
    """A pandas DataFrame or Series, with its index as the first columns."""
    import pandas as pd

    if isinstance(frame, pd.Series):
        frame = frame.to_frame("signal")
    if not isinstance(frame, pd.DataFrame):
        raise DataError(f"Expected a path or a pandas DataFrame, not {type(frame).__name__}.")
    levels = [frame.index.get_level_values(at) for at in range(frame.index.nlevels)]
    index = [level for level in levels if not isinstance(level, pd.RangeIndex)]
    names, tickers = frame.columns, [""] * frame.shape[1]
    if names.nlevels == 2:  # yfinance has prices over tickers, or tickers over prices
        upper, lower = names.get_level_values(0), names.get_level_values(1)
        names, tickers = (lower, upper) if "close" in map(_lower, lower) else (upper, lower)
    if set(map(_lower, tickers)) <= {*SIDES, "price", "volume"}:  # as from resample().ohlc()
        names = [f"{group} {name}" for group, name in zip(tickers, names, strict=True)]
        tickers = [""] * len(names)
    values = [*index, *(frame.iloc[:, at] for at in range(frame.shape[1]))]
    return Table(
        source,
        [name if isinstance(name, str) else "" for name in (*(i.name for i in index), *names)],
        [pa.chunked_array([_from_pandas(column)]) for column in values],
        [""] * len(index) + [str(ticker) for ticker in tickers],
    )


def _from_pandas(values: Any) -> pa.Array:
    if values.dtype.kind == "M":
        return pa.array(values)
    if values.dtype.kind in "biuf":
        return from_numpy(values.to_numpy(np.float64, na_value=np.nan))
    return from_numpy(values.to_numpy(object, na_value=None))


def _lower(name: object) -> str:
    return str(name).lower()


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = unicodedata.normalize("NFKC", str(value)).strip()  # full-width digits, odd spaces
    return "" if text.lower() in BLANKS else text
