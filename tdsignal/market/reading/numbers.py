"""Numbers as people write them: 1,234.5 or 1.234,5, with currency signs and spaces."""

import re
from collections.abc import Iterable

import numpy as np

from tdsignal.errors import DataError
from tdsignal.market.arrow import to_numpy
from tdsignal.market.bars import Prices
from tdsignal.market.reading.table import Table, distinct, is_numeric, sample
from tdsignal.market.symbols import CURRENCIES

APOSTROPHE = r"^'|'$|['\u2019](?=\d\d\d)"  # not that of 150'04, a bond's price in 32nds
DECORATION = re.compile(rf"[\s\"=%€£¥₹₽₺₩]|{APOSTROPHE}|(?:US|[ACR])?\$|zł|kr\.?|{CURRENCIES}")
FORMS = {
    "point": re.compile(r"[-+]?([1-9]\d{0,2}(,\d\d\d?)*,\d{3}|\d*)(\.\d*)?([eE][-+]?\d+)?"),
    "comma": re.compile(r"[-+]?([1-9]\d{0,2}(\.\d{3})+|\d*)(,\d*)?([eE][-+]?\d+)?"),
}
MULTIPLES = {"k": 1e3, "m": 1e6, "b": 1e9}
EVIDENCE = 2_000  # cells of each column that settle the decimal mark


def read_prices(table: Table, columns: list[int], decimal: str | None) -> tuple[list[Prices], str]:
    """These columns, with NaN for blanks and infinity for text, and their decimal mark."""
    texts = {at: distinct(table.columns[at]) for at in columns if not is_numeric(table.columns[at])}
    decimal = decimal or _decimal_mark(table, [cells for cells, _ in texts.values()])
    prices = []
    for at in columns:
        if at in texts:
            cells, codes = texts[at]
            values = np.array([_number(cell, decimal) for cell in cells])[codes]
        else:
            values = to_numpy(table.columns[at]).astype(np.float64, copy=False)
        prices.append(values)
    return prices, decimal


def read_amounts(table: Table, at: int, decimal: str) -> Prices:
    """A column that no price depends on, such as volume: 1.2M counts, and anything odd is NaN."""
    column = table.columns[at]
    if is_numeric(column):
        values = to_numpy(column).astype(np.float64, copy=False)
    else:
        cells, codes = distinct(column)
        values = np.array([_amount(cell, decimal) for cell in cells])[codes]
    values[np.isinf(values)] = np.nan
    return values


def _bare(cell: str) -> str:
    return DECORATION.sub("", cell).replace("\u2212", "-")


def _number(cell: str, decimal: str) -> float:
    """NaN for a blank, and infinity for text."""
    if not cell:
        return np.nan
    form = FORMS[decimal]
    if not (form.fullmatch(cell) or ("%" not in cell and form.fullmatch(cell := _bare(cell)))):
        return np.inf
    plain = cell.replace(",", "") if decimal == "point" else cell.replace(".", "").replace(",", ".")
    try:
        return float(plain)
    except ValueError:
        return np.inf


def _amount(cell: str, decimal: str) -> float:
    multiple = MULTIPLES.get(cell[-1:].lower())
    return _number(cell[:-1], decimal) * multiple if multiple else _number(cell, decimal)


def _decimal_mark(table: Table, columns: list[list[str]]) -> str:
    cells = [_bare(cell) for texts in columns for cell in texts[:: len(texts) // EVIDENCE + 1]]
    if not cells or (mark := _vote(cells)):
        return mark if cells else "point"
    others = (_bare(cell).rstrip("KMB") for column in table.columns for cell in sample(column))
    if mark := _vote(others):
        return mark
    if doubtful := next((c for c in cells if "," in c and FORMS["comma"].fullmatch(c)), None):
        raise DataError(
            f"{table.source}: the comma in {doubtful} could mark decimals or thousands. "
            "Give --decimal comma or, for thousands, --decimal point."
        )
    return "point"


def _vote(cells: Iterable[str]) -> str:
    """The mark under which more of the cells are numbers, if there is one."""
    lead = sum(bool(FORMS["point"].fullmatch(c)) - bool(FORMS["comma"].fullmatch(c)) for c in cells)
    return "point" if lead > 0 else "comma" if lead < 0 else ""
