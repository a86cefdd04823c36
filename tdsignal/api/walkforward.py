"""`tdsignal.walkforward`."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

from tdsignal.api.inputs import AnyPath, Data, checked_folder
from tdsignal.api.result import REPORT, AccountResult, Writers
from tdsignal.api.searching import read_plan, running
from tdsignal.report.tables import data_frame
from tdsignal.report.walkforward_outputs import fold_columns, walkforward_summary
from tdsignal.research.market import Supplied
from tdsignal.research.walkforward.result import WalkForward
from tdsignal.research.walkforward.run import check_plan, run_walkforward
from tdsignal.research.walkforward.windows import read_scheme

if TYPE_CHECKING:
    import pandas as pd
    from rich.console import RenderableType


class WalkforwardResult(AccountResult):
    """`folds` is folds.csv; `summary`, `trades` and `equity` are of the joined test windows."""

    command = "walkforward"
    files = ("folds.csv", "summary.csv", "trades.csv", "equity.csv", REPORT)
    _run: WalkForward

    def __init__(self, run: WalkForward) -> None:
        self._run = run
        self.summary = walkforward_summary(run)

    @cached_property
    def folds(self) -> "pd.DataFrame":
        return data_frame(fold_columns(self._run))

    def html(self) -> str:
        from tdsignal.report.html import walkforward_page

        return walkforward_page(self._run)

    def _writers(self) -> Writers:
        return self._table_writers({"folds.csv": fold_columns(self._run)})

    def __rich__(self) -> "RenderableType":
        from tdsignal.report.terminal.walkforward import view

        return view(self._run)


def walkforward(
    source: Data = None,
    /,
    *,
    train: str | int | None = None,
    test: str | int | None = None,
    anchored: bool | None = None,
    config: AnyPath | None = None,
    out: AnyPath | None = None,
    overwrite: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    **settings: Any,
) -> WalkforwardResult:
    """Pick a setting on each training window, trade it on the next test window, and judge that.

    `train` and `test` are lengths such as "12mo" or a number of bars. They and `anchored` beat
    those of the `walkforward` key. The rest is as for `sweep`.
    """
    plan, inputs = read_plan(source, config, settings)
    scheme = read_scheme(plan.walkforward, {"train": train, "test": test, "anchored": anchored})
    check_plan(plan)
    folder = checked_folder(out, "walkforward", overwrite, WalkforwardResult.files, inputs, plan)
    with running(plan, folder, jobs, scheduler, progress) as how:
        run = run_walkforward(plan, scheme, Supplied(inputs.frame, inputs.signals), how)
    result = WalkforwardResult(run)
    if folder:
        result._save(folder)
    return result
