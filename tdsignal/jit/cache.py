"""Compiled kernels, kept under the user's cache directory.

numba's own cache misses an edit to a callee in another file, writes beside the source, and
crashes on a damaged file. This one goes by all of a package's source, and checks what it loads.
"""

import hashlib
import logging
import pickle
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps

from tdsignal.folders import cache_folder, read_cached, write_cached
from tdsignal.jit.width import LANES


@cache
def _source_hash(package: Path) -> str:
    """Kernels call only kernels of their own package and of this one."""
    sources = sorted([*package.glob("*.py"), *Path(__file__).parent.glob("*.py")])
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()


@cache
def _say_compiling() -> None:
    logging.getLogger("tdsignal").info("Compiling kernels for this machine; later runs reuse them.")


class KernelCache:
    """What a numba dispatcher asks of its cache. Where that fails, kernels just compile."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self.cache_path = cache_folder() / "kernels"

    def _name(self, signature: Any, context: Any) -> str:
        source = _source_hash(Path(self.function.__code__.co_filename).parent)
        machine = (sys.version, numba.__version__, context.codegen().magic_tuple(), LANES)
        key = hashlib.sha256(repr((source, machine, str(signature))).encode()).hexdigest()[:24]
        return f"kernels/{self.function.__module__}.{self.function.__name__}-{key}"

    def load_overload(self, signature: Any, context: Any) -> Any:
        if compiled := read_cached(self._name(signature, context)):
            return CompileResult._rebuild(context, *pickle.loads(compiled))
        _say_compiling()
        return None

    def save_overload(self, signature: Any, result: CompileResult) -> None:
        write_cached(self._name(signature, result.target_context), dumps(result._reduce()))
