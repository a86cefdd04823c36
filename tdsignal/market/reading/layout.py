"""Finds the table in a text file: its separator, its header, and its first and last line."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from mmap import mmap

import pyarrow as pa
from pyarrow import csv as arrow_csv

from tdsignal.errors import DataError
from tdsignal.market.reading.dates import looks_dated
from tdsignal.market.reading.names import fold, is_known
from tdsignal.market.reading.table import BLANKS, SAMPLE_ROWS, Table

Data = bytes | mmap
Cells = list[str]
SEPARATORS = "\t;|, "  # those that are seldom part of a cell come first
EDGE_BYTES = 1 << 18  # titles and footers are looked for this far from each end
MAX_COLUMNS = 2_000
REPEATING_TEXT = pa.dictionary(pa.int32(), pa.string())
NULLS = [spelling for blank in BLANKS for spelling in (blank, blank.upper())] + ["NaN", "None"]
WHOLLY_QUOTED = re.compile(rb'(?m)^"([^"\r\n]*)"(?=\r?$)')
NUMBER = re.compile(r"\W{0,3}\d[\d.,' ]*(?:[eE][-+]?\d+)?\W{0,2}")
PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?")
DECIMAL_COMMA = re.compile(r"[-+]?[\d.]+,(?:\d\d?|\d{4,})\D*")
ISO_STAMP = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(\.\d{1,9})?)?(Z|[-+]\d\d:?\d\d)?")


def from_text(data: Data, source: str, least: int, decimal: str | None) -> Table:
    """The table in UTF-8 text. A row has a time and at least `least` cells."""
    lines = data[:EDGE_BYTES].splitlines(keepends=True)[:SAMPLE_ROWS]
    separator = _separator(lines, least)
    if separator == " ":
        return from_text(_tabbed(data), source, least, decimal)
    if separator:
        return _table(data, lines, separator, source, least, decimal)
    if WHOLLY_QUOTED.match(data):  # as a spreadsheet saves a single column
        return from_text(WHOLLY_QUOTED.sub(rb"\1", data), source, least, decimal)
    if least > 2:  # a narrower table lets a message say which columns are missing
        return from_text(data, source, 2, decimal)
    begins = next(filter(bytes.strip, lines), b"").decode(errors="replace").strip()[:80]
    problem = f"has no row with a time and a value: it begins {begins!r}" if begins else "is empty"
    raise DataError(f"{source} {problem}. Export it again, as CSV.")


def _table(
    data: Data, lines: list[bytes], separator: str, source: str, least: int, decimal: str | None
) -> Table:
    head = [_cells(line, separator) for line in lines]
    header, first = _header_and_first_row(head, least)
    rows = [cells for cells in head[first:] if _is_row(cells, least)]
    names, tickers = _names_and_tickers(header, head[:first], rows)
    if len(names) > MAX_COLUMNS:
        raise DataError(f"{source} has {len(names):,} columns; the limit is {MAX_COLUMNS:,}.")
    start = sum(map(len, lines[:first]))
    end, below = _end(data, start, separator, rows[0])
    above = 0 if any(tickers) else sum(map(any, head[:first])) - bool(header)

    table = Table(source, names, [], tickers, "line", first + 1, above + below)
    body, quoted = pa.py_buffer(data)[start:end], data.find(b'"', start, end) >= 0
    types = _types(rows, len(names), decimal)
    return replace(table, columns=_columns(body, separator, types, quoted, table))


def _names_and_tickers(header: Cells, above: list[Cells], rows: list[Cells]) -> tuple[Cells, Cells]:
    """Each column's name and, from the row that yfinance labels Ticker, its symbol."""
    labels = (row for row in above if row is not header and len(row) == len(header) > 0)
    tickers = next((["", *row[1:]] for row in labels if fold(row[0]) == "ticker"), [])
    timeless = not any(is_known(name, "time") for name in header)
    if timeless and len(header) == len(rows[0]) - 1 and rows[0][-1]:
        header = ["", *header]  # R gives its row labels no name
    width = max(len(header), *map(len, rows[:1] if header else rows))
    return _padded(header, width), _padded(tickers, width)


def _padded(cells: Cells, width: int) -> Cells:
    return cells[:width] + [""] * (width - len(cells))


def _cells(line: bytes, separator: str) -> Cells:
    text = line.decode(errors="replace").strip("\r\n\0")[: csv.field_size_limit()]
    cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def _is_row(cells: Cells, least: int) -> bool:
    dated = cells if sum(map(bool, cells)) >= least else cells[:1]
    return len(cells) >= least and any(map(looks_dated, dated))


def _numbers(cells: Cells) -> int:
    return sum(bool(NUMBER.fullmatch(cell)) for cell in cells)


def _separator(lines: list[bytes], least: int) -> str:
    counts = {
        mark: sum(_is_row(_cells(line, mark), least) for line in lines if mark.encode() in line)
        for mark in SEPARATORS
    }
    return next((mark for mark, n in counts.items() if n and 2 * n >= max(counts.values())), "")


def _tabbed(data: Data) -> bytes:
    """Columns set apart by spaces, with tabs in their place. A time of day stays with its date."""
    cells = re.sub(rb"(?m)^[ \t]+|[ \t]+(?=\r?$)", b"", data)
    joined = not re.search(rb"(?i)date\W+time", data[:EDGE_BYTES])
    tabbed = re.sub(rb"[ \t]+(?![ \t]|\d\d?:\d\d)" if joined else rb"[ \t]+", b"\t", cells)
    return tabbed.replace(b" ", b"T")


def _header_and_first_row(head: list[Cells], least: int) -> tuple[Cells, int]:
    rows = [at for at, cells in enumerate(head) if _is_row(cells, least)]
    # A title may hold a date or two, so the header can come after what look like rows.
    known = [sum(map(is_known, cells)) for cells in head[: rows[min(len(rows) - 1, 3)]]]
    if max(known, default=0) >= 2:
        header = known.index(max(known))
        below = range(header + 1, len(head))
        return head[header], next(at for at in below if at in rows or _numbers(head[at]) > 2)
    # Unknown names still make a header, if there are enough of them not to be a title.
    last = next(filter(any, reversed(head[: rows[0]])), [])
    is_header = _numbers(last) <= 2 and sum(map(bool, last)) >= max(2, least - 1)
    return last if is_header else [], rows[0]


def _end(data: Data, start: int, separator: str, row: Cells) -> tuple[int, int]:
    """Where the rows end, and how many lines of text follow them."""
    dated = [at for at, cell in enumerate(row) if looks_dated(cell)]
    at = min(dated, key=lambda at: bool(PLAIN_NUMBER.fullmatch(row[at])))
    end, skipped = len(data), 0
    for line in reversed(data[max(start, end - EDGE_BYTES) :].splitlines(keepends=True)[1:]):
        cells = _cells(line, separator)
        time = _padded(cells, len(row))[at]
        cut_off = len(cells) < len(row) and row[-1] and not line.endswith((b"\n", b"\r"))
        if not cut_off and (looks_dated(time) or (time[:1].isdigit() and _numbers(cells) > 2)):
            break
        end, skipped = end - len(line), skipped + any(cells)
    return end, skipped


def _types(rows: list[Cells], width: int, decimal: str | None) -> list[pa.DataType]:
    """Arrow parses the columns that begin with plain numbers or ISO times. The rest stay text."""
    columns = zip(*(_padded(row, width) for row in rows), strict=True)
    samples = [[cell for cell in cells if cell.lower() not in BLANKS] for cells in columns]
    commas = decimal == "comma" or any(any(map(DECIMAL_COMMA.fullmatch, s)) for s in samples)
    return [_type(cells, commas) for cells in samples]


def _type(cells: Cells, commas: bool) -> pa.DataType:
    if cells and all(map(PLAIN_NUMBER.fullmatch, cells)):
        return REPEATING_TEXT if commas and "." in "".join(cells) else pa.float64()
    stamps = [match for cell in cells if (match := ISO_STAMP.fullmatch(cell))]
    # Arrow drops offsets, which daily bars need for their date.
    if len(stamps) == len(cells) > 1.2 * len({cell[:10] for cell in cells}):
        return pa.timestamp("ns" if stamps[0][1] else "s", "UTC" if stamps[0][2] else None)
    return pa.string() if cells and len(cells[0]) > 12 else REPEATING_TEXT


def _columns(
    body: pa.Buffer, separator: str, types: list[pa.DataType], quoted: bool, table: Table
) -> list[pa.ChunkedArray]:
    as_text = [pa.string()] * len(types)
    for attempt in (types, as_text):
        with suppress(pa.ArrowInvalid):
            columns = _parse(body, separator, attempt)
            # A quote that is never closed swallows the lines after it.
            if not quoted or len(columns[0]) >= body.to_pybytes().count(b"\n"):
                return columns
    text = io.StringIO()
    csv.writer(text).writerows(_squared(body, separator, table))
    return _parse(pa.py_buffer(text.getvalue().encode()), ",", as_text)


def _parse(body: pa.Buffer, separator: str, types: list[pa.DataType]) -> list[pa.ChunkedArray]:
    named = {str(at): kind for at, kind in enumerate(types)}
    table = arrow_csv.read_csv(
        pa.BufferReader(body),
        arrow_csv.ReadOptions(column_names=list(named)),
        arrow_csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
        arrow_csv.ConvertOptions(column_types=named, null_values=NULLS),
    )
    return list(table.columns)


def _squared(body: pa.Buffer, separator: str, table: Table) -> Iterator[Cells]:
    """One row of the full width for each line, so that rows keep their line numbers."""
    lines = io.TextIOWrapper(io.BytesIO(body), "utf-8", newline=None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    width, row = len(table.names), 0
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells[width:]):
                problem = f"{len(cells)} cells where other rows have {width}. Mend or delete it."
                raise table.error(row, problem)
            yield _padded([cell.replace("\n", " ")[:200] for cell in cells], width)
            yield from [[""] * width] * (reader.line_num - row - 1)
            row = reader.line_num
    except csv.Error:
        raise table.error(row, "a quotation mark is out of place. Mend or delete it.") from None
