"""A walk-forward's folds.csv, and the summary that --json prints."""

from typing import Any

import numpy as np

from tdsignal.report.outputs import as_written, run_summary
from tdsignal.report.tables import Columns
from tdsignal.research.walkforward.result import WalkForward
from tdsignal.settings.batch import Axis


def fold_columns(run: WalkForward) -> Columns:
    """Each window is given by its first and last bar."""
    bars, folds, each = run.market.bars, run.folds, np.arange(len(run.folds))
    train_start, test_start, test_stop = np.array([fold.window for fold in folds]).T
    rows = {
        "train_start": train_start,
        "train_end": test_start - 1,
        "test_start": test_start,
        "test_end": test_stop - 1,
    }
    columns: dict[str, Any] = {"fold": each + 1}
    columns |= {name: as_written(bars, bars.time[at]) for name, at in rows.items()}
    columns["status"] = Axis(["idle" if f.chosen is None else "chosen" for f in folds], each)
    for name in run.plan.axes:
        columns[name] = Axis([(fold.chosen or {}).get(name) for fold in folds], each)
    for part in ("train", "test"):
        for name in getattr(folds[0], part):
            columns[f"{part}_{name}"] = np.array([getattr(f, part)[name] for f in folds], float)
    return columns


def walkforward_summary(run: WalkForward) -> dict[str, Any]:
    return run_summary(run.market, run.ledger, run.statistics) | run.summary() | run.luck.summary()
