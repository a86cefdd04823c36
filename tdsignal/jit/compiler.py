"""The JIT options of every kernel, and their cache under the user's cache directory."""

import hashlib
import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache

from tdsignal.folders import cache_folder
from tdsignal.jit.width import LANES

Function = TypeVar("Function", bound=Callable[..., Any])

# No fastmath: results must not depend on how the compiler orders sums. No runtime (_nrt): kernels
# fill their caller's buffers, so arrays need no reference counts.
OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    dispatcher: Any = numba.njit(nogil=True, **OPTIONS)(function)
    dispatcher._cache = _KernelCache(function)
    return cast(Function, dispatcher)


def inline(function: Function) -> Function:
    """Compile a function that only kernels call, into its callers."""
    options = {**OPTIONS, "no_cpython_wrapper": True, "forceinline": True}
    return cast(Function, numba.njit(**options)(function))


def routine(function: Function) -> Function:
    """Compile a function that only kernels call, and that is too large or rare to copy in."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, **OPTIONS)(function))


@cache
def _folder_for(package: Path) -> Path:
    """numba misses edits to a callee in another file, so the folder's name hashes them all."""
    digest = hashlib.sha256(f"{LANES} {numba.__version__}".encode())
    for source in sorted([*package.glob("*.py"), *Path(__file__).parent.glob("*.py")]):
        digest.update(source.read_bytes())
    return cache_folder() / "kernels" / digest.hexdigest()[:16]


@cache
def _say_compiling() -> None:
    logging.getLogger("tdsignal").info("Compiling kernels for this machine; later runs reuse them.")


class _KernelCache:
    """numba's disk cache, in our folder. If that is damaged or read-only, kernels just compile."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.folder = _folder_for(Path(function.__code__.co_filename).parent)
        self.cache_path = str(self.folder)
        self.disk: Any = None
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, self.cache_path
        with suppress(RuntimeError):
            self.disk = FunctionCache(function)
        numba.config.CACHE_DIR = usual

    def load_overload(self, signature: Any, context: Any) -> Any:
        compiled = None
        try:
            # The public method first loads all that compiling needs, which takes 0.3 s.
            compiled = self.disk._load_overload(signature, context)
        except Exception:
            with suppress(Exception):
                self.disk.flush()
        if compiled is None:
            _say_compiling()
        return compiled

    def save_overload(self, signature: Any, compiled: Any) -> None:
        from filelock import FileLock

        # Unlocked, two processes could give one file name to different signatures.
        with suppress(Exception), FileLock(self.folder / "lock", timeout=10):
            self.disk.save_overload(signature, compiled)
