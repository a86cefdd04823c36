"""Finds the rows in a JSON document, and hands them on as CSV."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from tdsignal.errors import DataError


def json_as_csv(data: bytes, name: str) -> bytes:
    try:
        if re.search(rb"[\]}]\s*\n[\[{]", data):  # one value a line
            data = b"[" + re.sub(rb"(?<=[\]}])\s*\n(?=[\[{])", b",", data) + b"]"
        rows = max(_row_lists(json.loads(data)), key=len, default=[])
    except (ValueError, TypeError, RecursionError) as error:
        raise DataError(f"{name} is damaged JSON ({error}). Export it again.") from None
    records = [_flat(row) for row in rows if isinstance(row, dict | list)]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(key for row in records for key in row)))
    writer.writeheader()
    writer.writerows(records)
    return text.getvalue().encode(errors="replace")


def _row_lists(value: Any) -> Iterator[list[Any]]:
    """Every part of a JSON document that could be the rows."""
    if isinstance(value, list):
        yield value
    elif isinstance(value, dict):
        parts = value.values()
        if value and all(isinstance(part, dict) for part in parts):
            if _are_times(value):
                yield [{"time": time, **row} for time, row in value.items()]
                return
            if all(map(_are_times, parts)) and len({len(part) for part in parts}) == 1:
                # pandas' default: each column by its times.
                times = next(iter(parts))
                yield [
                    {"time": t} | {key: part.get(t) for key, part in value.items()} for t in times
                ]
                return
        if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
            rows = [dict(zip(value["columns"], row, strict=True)) for row in value["data"]]
            labels = value.get("index") or [""] * len(rows)
            yield [{"": label, **row} for label, row in zip(labels, rows, strict=True)]
            return
        lists = {key: part for key, part in value.items() if isinstance(part, list)}
        if len(lists) > 1 and len(set(map(len, lists.values()))) == 1:  # one list a column
            yield [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
        for part in parts:
            yield from _row_lists(part)


def _are_times(keys: Iterable[str]) -> bool:
    return all(key[:1].isdigit() for key in keys)


def _flat(row: dict[str, Any] | list[Any]) -> dict[str, Any]:
    cells: dict[str, Any] = {}
    for key, value in row.items() if isinstance(row, dict) else enumerate(row):
        inner = value if isinstance(value, dict) else {"": value}
        cells |= {f"{key} {part}".strip(): cell for part, cell in inner.items()}
    return cells
