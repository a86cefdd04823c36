"""Where tdsignal keeps things between runs."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """Compiled kernels. Safe to delete."""
    return Path(os.environ.get("TDSIGNAL_CACHE") or platformdirs.user_cache_dir("tdsignal", False))


def store_folder() -> Path:
    """The bar store."""
    return Path(os.environ.get("TDSIGNAL_STORE") or platformdirs.user_data_dir("tdsignal", False))
