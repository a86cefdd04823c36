"""report.html: one file that needs no network.

Each module here works out one part of a page, `templates` lay the parts out, and `scripts` draw
the charts in the browser.
"""

from tdsignal.report.html.backtest import backtest_page
from tdsignal.report.html.sweep import sweep_page
from tdsignal.report.html.walkforward import walkforward_page

__all__ = ["backtest_page", "sweep_page", "walkforward_page"]
