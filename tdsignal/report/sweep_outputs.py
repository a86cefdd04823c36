"""A sweep's results.csv, and the summary that --json prints."""

from typing import Any

import numpy as np

from tdsignal.report.outputs import run_summary
from tdsignal.report.tables import Columns
from tdsignal.research.sweep.ranking import DIVERGED, STATUSES
from tdsignal.research.sweep.run import Sweep
from tdsignal.settings import plain
from tdsignal.settings.batch import Axis


def result_columns(sweep: Sweep) -> Columns:
    """Best first. The figures are picked as they are written, so no sorted copy is held."""
    rows, pooled, records = sweep.ranking.rows, sweep.ranking.standing, sweep.measured.records
    settings, places = rows // sweep.plan.seeds, sweep.measured.place[rows]
    status = np.where(np.isnan(records["trades"][places]), DIVERGED, pooled.status[settings])
    columns: dict[str, Any] = {
        "rank": np.arange(len(rows)) // sweep.plan.seeds + 1,
        **sweep.batch.take(rows).axes,
        **{name: Axis(records[name], places) for name in sweep.names},
        f"median_{sweep.plan.rank_by}": Axis(pooled.median, settings),
        "status": Axis(STATUSES, status.astype(np.int8)),
    }
    held_out = [f"holdout_{name}" for name in sweep.names if sweep.holdout_start]
    return columns | {name: Axis(records[name], places) for name in held_out}


def sweep_summary(sweep: Sweep) -> dict[str, Any]:
    """The search's figures and verdict, then the best row's."""
    best, row = sweep.best, int(sweep.ranking.rows[0])
    record = sweep.measured.records[sweep.measured.place[row]]
    held_out = [f"holdout_{name}" for name in sweep.names if sweep.holdout_start]
    return {
        "configs": sweep.batch.size,
        "computed": len(sweep.measured.records),
        "diverged": int(np.isnan(sweep.measured.column("trades")).sum()),
        "rank_by": sweep.plan.rank_by,
        "best": {name: plain(value) for name, value in sweep.batch.values(row).items()},
        **sweep.luck.summary(),
        **sweep.overfitting._asdict(),
        "holdout_start": sweep.holdout_start,
        **{
            name: None if np.isnan(record[name]) else plain(record[name].item())
            for name in held_out
        },
        **run_summary(best.market, best.ledger, best.statistics),
    }
