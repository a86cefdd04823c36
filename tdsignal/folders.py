"""Where tdsignal keeps things between runs, and how runs share those places."""

import hashlib
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

CHECK_BYTES = hashlib.sha256().digest_size


def cache_folder() -> Path:
    """Compiled kernels and templates. Safe to delete."""
    return Path(os.environ.get("TDSIGNAL_CACHE") or platformdirs.user_cache_dir("tdsignal", False))


def store_folder() -> Path:
    """The bar store."""
    return Path(os.environ.get("TDSIGNAL_STORE") or platformdirs.user_data_dir("tdsignal", False))


def read_cached(name: str) -> bytes | None:
    """None unless the file is as it was written: loading damaged code would crash the process."""
    with suppress(OSError):
        content = (cache_folder() / name).read_bytes()
        if content[:CHECK_BYTES] == hashlib.sha256(content[CHECK_BYTES:]).digest():
            return content[CHECK_BYTES:]
    return None


def write_cached(name: str, content: bytes) -> None:
    """Where the cache cannot be written, the next run just does the work again."""
    path = cache_folder() / name
    draft = path.with_name(f"{path.name}.{os.getpid()}")
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(hashlib.sha256(content).digest() + content)
        draft.replace(path)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Runs take turns in an output folder."""
    from filelock import FileLock, Timeout

    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / ".tdsignal-lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        logging.getLogger("tdsignal").info(f"Waiting for another run that is using {folder}.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
