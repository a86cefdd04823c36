"""`tdsignal.backtest`."""

import logging
from functools import cached_property
from typing import TYPE_CHECKING, Any

from tdsignal.api.inputs import STAND_INS, AnyPath, Data, checked_folder, read_inputs
from tdsignal.api.result import REPORT, AccountResult, Writers, yaml_writer
from tdsignal.learner.relevance import LEARNER_SETTINGS, without_effect
from tdsignal.report import outputs
from tdsignal.report.tables import data_frame
from tdsignal.research.backtest import Backtest, run_backtest
from tdsignal.research.market import Market, Supplied, open_market
from tdsignal.settings import plain, resolve

if TYPE_CHECKING:
    import pandas as pd
    from rich.console import RenderableType


class BacktestResult(AccountResult):
    """`summary` is a dict; `trades`, `equity` and `signals` are DataFrames like the CSV files."""

    command = "backtest"
    files = ("summary.csv", "trades.csv", "equity.csv", "signals.csv", "config.yaml", REPORT)
    _run: Backtest

    def __init__(self, run: Backtest) -> None:
        self._run = run
        self.summary = outputs.backtest_summary(run)

    @property
    def settings(self) -> dict[str, Any]:
        """Every setting in force, as config.yaml has them: `backtest(**settings)` repeats this.

        A DataFrame or Series is left out, and must be given again.
        """
        saved = plain(self._run.market.saved_settings())
        return {
            name: v for name, v in saved.items() if name not in STAND_INS or v != STAND_INS[name]
        }

    @cached_property
    def signals(self) -> "pd.DataFrame":
        return data_frame(outputs.signal_columns(self._run), index="time")

    def html(self) -> str:
        from tdsignal.report.html import backtest_page

        return backtest_page(self._run)

    def _writers(self) -> Writers:
        writers = self._table_writers({"signals.csv": outputs.signal_columns(self._run)})
        return writers | {"config.yaml": yaml_writer(self._run.market.saved_settings())}

    def __rich__(self) -> "RenderableType":
        from tdsignal.report.terminal.backtest import view

        return view(self._run)


def backtest(
    data: Data = None,
    *,
    config: AnyPath | None = None,
    out: AnyPath | None = None,
    overwrite: bool = False,
    **settings: Any,
) -> BacktestResult:
    """Backtest one configuration, and judge it against luck.

    `data` is a file or a DataFrame of bars, and `signals` may be a Series. Keywords beat the
    YAML file `config`. With `out`, the result's files are saved in that folder.
    """
    inputs = read_inputs(data, config, settings)
    chosen = resolve(*inputs.layers)
    folder = checked_folder(out, "backtest", overwrite, BacktestResult.files, inputs)
    market = open_market(chosen, Supplied(inputs.frame, inputs.signals))
    _say_what_is_idle(market, inputs.layers[-1])
    result = BacktestResult(run_backtest(market))
    if folder:
        result._save(folder)
    return result


def _say_what_is_idle(market: Market, given: dict[str, Any]) -> None:
    idle = without_effect(market.settings) if market.signals is None else LEARNER_SETTINGS
    usual = resolve({"preset": market.settings.preset})
    if names := [n for n, value in given.items() if n in idle and value != getattr(usual, n)]:
        message = f"Note: with these settings, {', '.join(names)} cannot change a signal."
        logging.getLogger("tdsignal").warning(message)
