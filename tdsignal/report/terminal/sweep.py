"""A sweep at a glance: its best rows, which settings mattered, and the verdict."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from rich.console import Group

from tdsignal.broker import STATISTICS
from tdsignal.report import words
from tdsignal.report.terminal import parts
from tdsignal.research.sweep.ranking import RANKED
from tdsignal.research.sweep.run import Sweep

MOST_SETTING_COLUMNS = 5
BEST_SETTINGS = 10
LEADERS_LOOKED_AT = 10_000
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


def _best_rows(sweep: Sweep) -> Group:
    """The leading settings that differ in result. What they all share is said once, below."""
    plan, rank_by, pooled = sweep.plan, sweep.plan.rank_by, sweep.ranking.standing
    columns = {name: title for name, title in COLUMNS.items() if name != rank_by}
    if sweep.holdout_start:
        columns |= {f"holdout_{rank_by}": f"holdout\n{rank_by}"}
        columns |= {"holdout_return_pct": "holdout\nreturn"}
    leaders = sweep.ranking.rows[:: plan.seeds][:LEADERS_LOOKED_AT]
    records = sweep.measured.records[sweep.measured.place[leaders]]
    results = records[["fingerprint", "net_profit"]]
    ranks = np.sort(np.unique(results, return_index=True)[1])[:BEST_SETTINGS]
    values = [sweep.batch.values(row) for row in leaders[ranks]]
    shared = {n: v for n, v in values[0].items() if all(other[n] == v for other in values)}
    differing = [name for name in values[0] if name not in shared]
    # Too many columns would be cut up in the middle of their numbers.
    listed = len(differing) > MOST_SETTING_COLUMNS

    def setting_cells(own: dict[str, Any]) -> list[str]:
        return [_spelt(own, differing)] if listed else [words.setting(own[n]) for n in differing]

    rows = [
        [
            str(rank + 1) if pooled.status[leaders[rank] // plan.seeds] == RANKED else "-",
            *setting_cells(own),
            words.figure(rank_by, pooled.median[leaders[rank] // plan.seeds]),
            *(words.figure(name.removeprefix("holdout_"), records[name][rank]) for name in columns),
        ]
        for rank, own in zip(ranks, values, strict=True)
    ]
    titles = [*(["settings"] if listed else differing), rank_by, *columns.values()]
    table = parts.numbers(["#", *(title.replace("_", "\n") for title in titles)], rows)
    if listed:
        table.columns[1].justify = "left"
    common = parts.text(f"All with {_spelt(shared, shared)}", "dim")
    return Group(table, common) if shared else Group(table)


def _spelt(values: dict[str, Any], names: Iterable[str]) -> str:
    return ", ".join(f"{name} {words.setting(values[name])}" for name in names)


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
