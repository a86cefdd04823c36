"""From a path to a table, whatever the container. The first bytes decide, not the file's name."""

import bz2
import gzip
import io
import lzma
import mmap
import re
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from tdsignal.errors import DataError
from tdsignal.market.reading.documents import json_as_csv
from tdsignal.market.reading.layout import Data, from_text
from tdsignal.market.reading.names import is_known
from tdsignal.market.reading.table import Table

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

MB = 1_000_000
MAX_BYTES = 1_500 * MB  # after unpacking
MAX_JSON_BYTES = 200 * MB
MAPPED_FROM = 10 * MB  # mapping saves a copy, but locks the file on Windows
HEAD_BYTES = 1 << 16
MAX_ROWS = 30_000_000
# Bars shrink about fivefold. A large file that shrank far more is refused before it fills memory.
MAX_EXPANSION, ALWAYS_UNPACKED = 100, 50 * MB
UNPACKERS: dict[bytes, Any] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": lambda file: pa.CompressedInputStream(file, "zstd"),
}
ENCODINGS = [
    *("utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"),
    *("cp1252", "cp1250", "cp1251", "cp1254", "cp932", "gb18030", "cp949", "big5"),
]
DAMAGE = (
    EOFError,
    UnicodeDecodeError,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    pa.ArrowException,
)


def read_table(path: Path, least: int, decimal: str | None) -> Table:
    """The table in a file. A row of it has at least `least` cells."""
    name = path.name or str(path)
    if path.is_dir():
        raise DataError(f"{path} is a folder. Name a file, or give the folder as --data-dir.")
    try:
        data = _unpacked(path)
        if data[:6].startswith((b"PAR1", b"ARROW1")):
            return _from_arrow(bytes(data), name)
    except FileNotFoundError:
        raise DataError(f"There is no file {path}.") from None
    except (OSError, NotImplementedError, *DAMAGE) as error:
        reason = getattr(error, "strerror", None) or str(error).partition("\n")[0]
        raise DataError(f"{name} cannot be read ({reason}). Export or copy it again.") from None
    data = _utf8(data, name)
    if re.match(rb'\s*(\[\s*[\[{]|\{\s*")', data):
        if len(data) > MAX_JSON_BYTES:
            raise _too_large(name, f"{MAX_JSON_BYTES // MB} MB of JSON")
        table = from_text(json_as_csv(bytes(data), name), name, least, decimal)
        return replace(table, unit="row", first=1)
    return from_text(data, name, least, decimal)


def _too_large(name: str, limit: str) -> DataError:
    return DataError(f"{name} is too large: the limit is {limit}. Export a shorter span.")


def _unpacked(path: Path) -> Data:
    size = path.stat().st_size
    _check_size(size, path.name)
    with path.open("rb") as file:
        start = file.peek(8)
        if start.startswith(b"PK\x03\x04"):
            return _read_limited(_member(file, path.name), path.name, size)
        for magic, unpack in UNPACKERS.items():
            if start.startswith(magic):
                return _read_limited(unpack(file), path.name, size)
        if size > MAPPED_FROM:
            return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        return _read_limited(file, path.name, MAX_BYTES)  # a pipe has no size to go by


def _check_size(size: int, name: str) -> None:
    if size > MAX_BYTES:
        raise _too_large(name, f"{MAX_BYTES // MB:,} MB, unpacked")


def _read_limited(stream: IO[bytes], name: str, packed: int) -> bytes:
    data = io.BytesIO()
    while data.write(stream.read(MB)):
        _check_size(data.tell(), name)
        if data.tell() > max(ALWAYS_UNPACKED, packed * MAX_EXPANSION):
            raise _too_large(name, f"{MAX_EXPANSION} times its packed size")
    return data.getvalue()


def _member(file: IO[bytes], name: str) -> IO[bytes]:
    archive = zipfile.ZipFile(file)
    if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
        raise DataError(f"{name} is a spreadsheet. Save it as CSV.")
    files = [m for m in archive.infolist() if m.file_size and not m.filename.startswith("__MACOSX")]
    # HistData packs a report, as .txt, beside the bars.
    tables = [m for m in files if m.filename.lower().endswith(".csv")] or files
    if len(tables) != 1:
        raise DataError(f"{name} holds {len(tables)} files. Unpack it, and name the one to read.")
    if tables[0].flag_bits & 1:
        raise DataError(f"{name} needs a password. Unpack it first.")
    _check_size(tables[0].file_size, name)
    return archive.open(tables[0])


def _from_arrow(data: bytes, name: str) -> Table:
    if data.startswith(b"PAR1"):
        from pyarrow.parquet import ParquetFile

        file = ParquetFile(pa.BufferReader(data))
        schema, rows, batches = file.schema_arrow, file.metadata.num_rows, file.iter_batches()
    else:
        file = pa.ipc.open_file(data)
        schema, rows = file.schema, 0
        batches = map(file.get_batch, range(file.num_record_batches))
    if b'"period[' in (schema.metadata or {}).get(b"pandas", b""):
        raise DataError(f"{name} holds pandas periods, not times. Save it after to_timestamp().")
    kept, size, count = [], 0, 0
    for batch in batches:
        kept.append(batch)
        size, count = size + batch.nbytes, count + len(batch)
        _check_size(size, name)
        if max(rows, count) > MAX_ROWS:
            raise _too_large(name, f"{MAX_ROWS:,} rows")
    table = pa.Table.from_batches(kept, schema)
    table.validate(full=True)
    return Table(name, table.column_names, table.columns, [""] * table.num_columns)


def _utf8(data: Data, name: str) -> Data:
    if np.frombuffer(data, np.uint8).max(initial=0) < 128 and b"\0" not in data[:100]:
        return data
    from charset_normalizer import from_bytes

    head = data[:HEAD_BYTES]  # cut between characters: wide ones hold zeros, the rest end lines
    head = head[: len(head) // 4 * 4] if b"\0" in head else head[: head.rfind(b"\n") + 1] or head
    readings = from_bytes(head, cp_isolation=ENCODINGS, threshold=1.0)
    if not readings or b"\0" * 8 in head:
        raise DataError(f"{name} is not text, Parquet or Feather. Export it as CSV.")
    # Rows of numbers say little about a language, so the headers choose among the readings.
    return str(data, max(readings, key=_fitness).encoding, "replace").lstrip("\ufeff").encode()


def _fitness(reading: "CharsetMatch") -> tuple[bool, int]:
    words = re.split(r'[,;|"\t\r\n]+', str(reading)[:2000])
    return "utf_8" in reading.could_be_from_charset and "\0" not in words[0], sum(
        map(is_known, words)
    )
