"""Backtest a temporal-difference trading signal, and tell skill from luck."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tdsignal.errors import DataError, DownloadError, InputError, SettingsError, TdsignalError

if TYPE_CHECKING:
    from tdsignal.api.backtest import BacktestResult, backtest
    from tdsignal.api.bars import load_bars
    from tdsignal.api.signal import signal
    from tdsignal.api.sweep import SweepResult, sweep
    from tdsignal.api.walkforward import WalkforwardResult, walkforward

__version__ = "0.1.0"
__all__ = [
    "BacktestResult",
    "DataError",
    "DownloadError",
    "InputError",
    "SettingsError",
    "SweepResult",
    "TdsignalError",
    "WalkforwardResult",
    "backtest",
    "load_bars",
    "signal",
    "sweep",
    "walkforward",
]


def __getattr__(name: str) -> Any:
    """The API loads on first use, as numba and NumPy take far longer to import than --help."""
    if name not in __all__:
        raise AttributeError(f"module 'tdsignal' has no attribute {name!r}")
    module = name.lower().removeprefix("load_").removesuffix("result")
    return getattr(import_module(f"tdsignal.api.{module}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
