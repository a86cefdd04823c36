"""A sweep at a glance: its best rows, which settings mattered, and the verdict."""

import numpy as np
from rich.console import Group
from rich.table import Table

from tdsignal.broker import STATISTICS
from tdsignal.report import words
from tdsignal.report.terminal import parts
from tdsignal.research.sweep.ranking import RANKED
from tdsignal.research.sweep.run import Sweep

BEST_SETTINGS = 10
COLUMNS = {"return_pct": "return", "max_drawdown_pct": "drawdown", "trades": "trades"}


def view(sweep: Sweep) -> Group:
    market, plan = sweep.best.market, sweep.plan
    seeds = f", the median of {plan.seeds:,} seeds" * (plan.seeds > 1)
    title = f"{sweep.batch.size:,} configurations, ranked by {plan.rank_by}{seeds}"
    best = {"Best on": words.headline(market, market.start)}
    return parts.paragraphs(
        Group(parts.text(title, "bold"), _best_rows(sweep)),
        _effects(sweep),
        parts.labelled(best | words.conditions(market, market.start, sweep.best.statistics)),
        parts.cautions(words.warnings(market, sweep.best.statistics)),
        parts.labelled(words.luck_lines(sweep.luck.best) | words.search_lines(sweep)),
        parts.verdict(sweep.luck.verdict, sweep.luck.reason),
    )


def _best_rows(sweep: Sweep) -> Table:
    plan, rank_by = sweep.plan, sweep.plan.rank_by
    columns = {name: title for name, title in COLUMNS.items() if name != rank_by}
    if sweep.holdout_start:
        columns |= {f"holdout_{rank_by}": f"holdout\n{rank_by}"}
        columns |= {"holdout_return_pct": "holdout\nreturn"}
    rows = []
    for place, row in enumerate(sweep.ranking.rows[:: plan.seeds][:BEST_SETTINGS]):
        setting, record = row // plan.seeds, sweep.measured.records[sweep.measured.place[row]]
        rows.append(
            [
                str(place + 1) if sweep.ranking.standing.status[setting] == RANKED else "-",
                *map(words.setting, sweep.batch.values(row).values()),
                words.figure(rank_by, sweep.ranking.standing.median[setting]),
                *(words.figure(name.removeprefix("holdout_"), record[name]) for name in columns),
            ]
        )
    names = [name.replace("_", "\n") for name in sweep.batch.axes]
    return parts.numbers(["#", *names, rank_by, *columns.values()], rows)


def _effects(sweep: Sweep) -> Group | None:
    rank_by, lines = sweep.plan.rank_by, {}
    for effect in (effect for effect in sweep.effects if not np.isnan(effect.means).all()):
        merits = effect.means * STATISTICS[rank_by].better
        best, worst = (
            f"{effect.labels[at]} ({words.figure(rank_by, effect.means[at])})"
            for at in (np.nanargmax(merits), np.nanargmin(merits))
        )
        alike = np.nanmax(merits) == np.nanmin(merits)
        lines[effect.name] = f"{effect.share:4.0%}  " + (
            "no difference" if alike else f"best {best}, worst {worst}"
        )
    title = f"What mattered: share of the variance in {rank_by}, and its mean by value"
    return Group(parts.text(title, "bold"), parts.labelled(lines)) if lines else None
