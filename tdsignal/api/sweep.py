"""`tdsignal.sweep`."""

from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from tdsignal.api.backtest import BacktestResult
from tdsignal.api.inputs import AnyPath, Data, checked_folder
from tdsignal.api.result import REPORT, Result, Writers, yaml_writer
from tdsignal.api.searching import read_plan, running
from tdsignal.report.sweep_outputs import result_columns, sweep_summary
from tdsignal.report.tables import data_frame, write_csv
from tdsignal.research.market import Supplied
from tdsignal.research.sweep.run import Sweep, run_sweep
from tdsignal.settings.values import whole

if TYPE_CHECKING:
    import pandas as pd
    from rich.console import RenderableType

MAX_PERMUTATIONS = 100_000


class SweepResult(Result):
    """`rows` is results.csv as a DataFrame, and `best` the backtest of best.yaml."""

    command = "sweep"
    files = ("results.csv", "best.yaml", REPORT)

    def __init__(self, sweep: Sweep) -> None:
        self._sweep = sweep
        self.summary = sweep_summary(sweep)

    @cached_property
    def rows(self) -> "pd.DataFrame":
        return data_frame(result_columns(self._sweep))

    @cached_property
    def best(self) -> BacktestResult:
        """Its own verdict ignores the search that chose it; this result's does not."""
        return BacktestResult(self._sweep.best)

    def html(self) -> str:
        from tdsignal.report.html import sweep_page

        return sweep_page(self._sweep)

    def _writers(self) -> Writers:
        return {
            "results.csv": partial(write_csv, columns=result_columns(self._sweep)),
            "best.yaml": yaml_writer(self._sweep.best.market.saved_settings()),
        }

    def __rich__(self) -> "RenderableType":
        from tdsignal.report.terminal.sweep import view

        return view(self._sweep)


def sweep(
    source: Data = None,
    /,
    *,
    config: AnyPath | None = None,
    out: AnyPath | None = None,
    overwrite: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    permutations: int = 0,
    progress: bool = False,
    **settings: Any,
) -> SweepResult:
    """Backtest many configurations, rank them, and judge the best against luck.

    `source` is a sweep's YAML file, or bars as `data` takes them. Keywords are the keys of that
    file, such as `sweep={"alpha": [0.001, 0.01]}`, and beat it. With `out`, results are stored
    there as they come, and the same call resumes a broken run.
    """
    plan, inputs = read_plan(source, config, settings)
    permutations = whole(0, MAX_PERMUTATIONS).parse("permutations", permutations)
    folder = checked_folder(out, "sweep", overwrite, SweepResult.files, inputs, plan)
    with running(plan, folder, jobs, scheduler, progress, permutations) as how:
        found = run_sweep(plan, Supplied(inputs.frame, inputs.signals), how, permutations)
    result = SweepResult(found)
    if folder:
        result._save(folder)
    return result
