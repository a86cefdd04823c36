"""The JIT options of every kernel."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from tdsignal.jit.cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

# No fastmath: results must not depend on how the compiler orders sums. No runtime (_nrt): kernels
# fill their caller's buffers, so arrays need no reference counts.
OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    dispatcher: Any = numba.njit(nogil=True, **OPTIONS)(function)
    dispatcher._cache = KernelCache(function)
    return cast(Function, dispatcher)


def inline(function: Function) -> Function:
    """Compile a function that only kernels call, into its callers."""
    options = {**OPTIONS, "no_cpython_wrapper": True, "forceinline": True}
    return cast(Function, numba.njit(**options)(function))


def routine(function: Function) -> Function:
    """Compile a function that only kernels call, and that is too large or rare to copy in."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, **OPTIONS)(function))
