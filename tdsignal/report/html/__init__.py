"""report.html: one file that needs no network.

Each module here works out one part of a page, `templates` lay the parts out, and `scripts` draw
the charts in the browser.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tdsignal.report.html.backtest import backtest_page
    from tdsignal.report.html.sweep import sweep_page
    from tdsignal.report.html.walkforward import walkforward_page

__all__ = ["backtest_page", "sweep_page", "walkforward_page"]


def __getattr__(name: str) -> Any:
    """A page is imported when asked for, so that a backtest does not wait for the sweep's code."""
    if name not in __all__:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{name.removesuffix('_page')}"), name)
