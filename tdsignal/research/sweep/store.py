"""The sweep store: each finished task's results in SQLite, so that a broken run can resume.

Format 1 has two tables. `about` holds one JSON text that identifies the sweep. `results` maps
a task's key to its rows, as a NumPy .npy file, and their checksum.
"""

import hashlib
import io
import json
import sqlite3
import zlib
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tdsignal.errors import InputError, TdsignalError
from tdsignal.folders import locked

FILE_NAME = "sweep.sqlite"
FORMAT_VERSION = 1
APPLICATION_ID = 0x74647367  # "tdsg"


@cache
def engine_version() -> str:
    """A hash of the source that results depend on."""
    package, digest = Path(__file__).parents[2], hashlib.sha256()
    for part in ("jit", "learner", "broker", "research"):
        for source in sorted((package / part).rglob("*.py"), key=Path.as_posix):
            digest.update(source.read_text("utf-8").encode())
    return digest.hexdigest()[:16]


class Store:
    """With no database it keeps nothing, for a sweep that has no output folder."""

    def __init__(self, database: sqlite3.Connection | None = None) -> None:
        self.database = database

    def get(self, key: str) -> NDArray[Any] | None:
        if self.database is None:
            return None
        found = self.database.execute("SELECT rows FROM results WHERE key = ?", (key,)).fetchone()
        return np.load(io.BytesIO(found[0])) if found else None

    def put(self, key: str, rows: NDArray[Any], replaces: str | None = None) -> None:
        """Keep rows under `key`, in place of all whose keys match the pattern `replaces`."""
        if self.database is None:
            return
        content = io.BytesIO()
        np.save(content, rows)
        with self.database:
            if replaces:
                self.database.execute("DELETE FROM results WHERE key GLOB ?", (replaces,))
            row = (key, zlib.crc32(content.getvalue()), content.getvalue())
            self.database.execute("INSERT INTO results VALUES (?, ?, ?)", row)


@contextmanager
def open_store(folder: Path | None, about: Mapping[str, Any], overwrite: bool) -> Iterator[Store]:
    """The folder's store, held by this process alone. `about` must match what it was made for."""
    if folder is None:
        yield Store()
        return
    path, about = folder / FILE_NAME, {**about, "engine version": engine_version()}
    with locked(folder):
        try:
            if path.exists() and (problem := _mismatch(path, about)):
                if not overwrite:
                    raise InputError(
                        f"{path} {problem}. Give --out another folder, or add --overwrite to "
                        "discard it."
                    )
                for suffix in ("-wal", "-shm", ""):
                    Path(f"{path}{suffix}").unlink(missing_ok=True)
            with closing(sqlite3.connect(path)) as database:
                _prepare(database, about)
                yield Store(database)
        except sqlite3.Error as error:
            raise TdsignalError(
                f"Cannot write {path}: {error}. Free some space and run the same command: "
                "finished work is kept."
            ) from None


def _mismatch(path: Path, about: Mapping[str, Any]) -> str | None:
    """Why this file cannot be resumed, if it cannot."""
    try:
        with closing(sqlite3.connect(path)) as database:
            if not database.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
                return None  # the run that made it ended before its first write
            marks = "SELECT * FROM pragma_application_id, pragma_user_version"
            if database.execute(marks).fetchone() != (APPLICATION_ID, FORMAT_VERSION):
                return f"is not a sweep store of format {FORMAT_VERSION}"
            stored = json.loads(database.execute("SELECT json FROM about").fetchone()[0])
            for rows, check in database.execute("SELECT rows, crc32 FROM results"):
                if zlib.crc32(rows) != check:
                    return "is damaged"
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_ERROR:
            raise  # the disk's fault, not the file's
        return "is damaged"
    except (sqlite3.DatabaseError, ValueError, TypeError):
        return "is damaged"
    differing = [name for name in about if json.dumps(stored.get(name)) != json.dumps(about[name])]
    return f"holds a different sweep (not the same {', '.join(differing)})" if differing else None


def _prepare(database: sqlite3.Connection, about: Mapping[str, Any]) -> None:
    # With a write-ahead log, a commit survives a killed process without waiting for the disk.
    # Held exclusively, that log needs no shared memory, so it works on network drives too.
    database.executescript(f"""
        PRAGMA locking_mode = EXCLUSIVE;
        PRAGMA journal_mode = WAL;
        PRAGMA synchronous = NORMAL;
        BEGIN;
        PRAGMA application_id = {APPLICATION_ID};
        PRAGMA user_version = {FORMAT_VERSION};
        CREATE TABLE IF NOT EXISTS about (json TEXT UNIQUE);
        CREATE TABLE IF NOT EXISTS results (key TEXT PRIMARY KEY, crc32 INTEGER, rows BLOB);
    """)
    database.execute("INSERT OR IGNORE INTO about VALUES (?)", (json.dumps(about),))
    database.commit()
