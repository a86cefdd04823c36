"""The page of a sweep. Its charts count each setting once, by the median of its seeds."""

from itertools import combinations

import numpy as np

from tdsignal.broker import STATISTICS
from tdsignal.report import words
from tdsignal.report.html import pieces
from tdsignal.report.html.arrays import Array, packed, some_rows
from tdsignal.report.html.backtest import backtest_parts
from tdsignal.report.html.evidence import luckiest_trial, search_checks
from tdsignal.report.html.page import render
from tdsignal.report.html.pieces import Part, Tile, defined, figure_column, mark, text_column
from tdsignal.research.sweep.ranking import DIVERGED, RANKED, STATUSES, standing
from tdsignal.research.sweep.run import Sweep

MOST_LISTED = 200
MOST_DOTS = 4_000
LISTED_FIGURES = ("return_pct", "sharpe", "max_drawdown_pct", "profit_factor", "trades")


def sweep_page(sweep: Sweep) -> str:
    plan, pooled = sweep.plan, sweep.ranking.standing
    ranked = pooled.status == RANKED
    winner = sweep.batch.values(int(sweep.ranking.rows[0]))
    search = {
        "configs": sweep.batch.size,
        "settings": len(ranked),
        "ranked": int(ranked.sum()),
        "seeds": plan.seeds,
        "method": plan.search,
        "label": STATISTICS[plan.rank_by].label,
        "winner": {name: words.setting(value) for name, value in winner.items()},
        "tiles": _tiles(sweep),
        "lines": words.search_lines(sweep),
        "ranking": ranking(sweep),
        "effects": _effects(sweep),
        "heat_maps": heat_maps(sweep, ranked),
        "holdout": holdout(sweep, ranked),
        "field": _against_winner(sweep, pooled.median[ranked], "Settings"),
        "luckiest": luckiest_trial(sweep.luck),
        "shuffled": _shuffled(sweep),
    }
    verdict = {"luck": sweep.luck, "checks": search_checks(sweep.luck)}
    return render("sweep", search=search, **verdict, **backtest_parts(sweep.best))


def _score(sweep: Sweep) -> float:
    return float(sweep.ranking.standing.median[sweep.ranking.settings[0]])


def _tiles(sweep: Sweep) -> list[Tile]:
    luck, rank_by, (pbo, loss) = sweep.luck, sweep.plan.rank_by, sweep.overfitting

    def shown(value: float | None, style: str) -> str:
        return words.UNDEFINED if value is None else format(value, style)

    def tile(label: str, name: str, value: float | None, note: str) -> Tile:
        return Tile(label, words.figure(name, value), note, pieces.tone_of(name, value))

    held_out = Tile("Holdout return", "none", "no bars were kept back")
    if sweep.holdout_start:
        since = f"from {sweep.holdout_start[:10]} on"
        held_out = tile(held_out.label, "return_pct", luck.holdout_return_pct, since)
    returned = sweep.best.statistics["return_pct"]
    deflated, lucky = shown(luck.deflated_sharpe, ".3f"), shown(luck.luck_sharpe, ".2f")
    return [
        Tile("Configurations", f"{sweep.batch.size:,}", f"{luck.trials:,} distinct results"),
        tile("Best score", rank_by, _score(sweep), STATISTICS[rank_by].label),
        tile("Its return", "return_pct", returned, "on the bars that chose it"),
        held_out,
        Tile("Deflated Sharpe", deflated, f"luck reaches {lucky}"),
        Tile("Odds of overfitting", shown(pbo, ".0%"), f"loses in {shown(loss, '.0%')} of splits"),
    ]


def ranking(sweep: Sweep) -> Part:
    """The best settings, each with the figures of its median seed."""
    plan, pooled = sweep.plan, sweep.ranking.standing
    rows = sweep.ranking.rows[:: plan.seeds][:MOST_LISTED]
    records, status = sweep.measured.records[sweep.measured.place[rows]], pooled.status
    settings, places = rows // plan.seeds, range(1, len(rows) + 1)
    ranks = [
        str(place) if code == RANKED else STATUSES[code]
        for place, code in zip(places, status[settings].tolist(), strict=True)
    ]
    columns = [text_column("#", ranks, list(places))]
    scores = pooled.median[settings].tolist()
    columns.append(figure_column(STATISTICS[plan.rank_by].label, plan.rank_by, scores))
    for name, (values, picks) in sweep.batch.take(rows).axes.items():
        texts = [words.setting(values[pick]) for pick in picks]
        columns.append(text_column(name, texts, picks.tolist()) | {"setting": True})
    for name in (name for name in LISTED_FIGURES if name != plan.rank_by):
        columns.append(figure_column(STATISTICS[name].label, name, records[name].tolist()))
    for name in dict.fromkeys((plan.rank_by, "return_pct")) if sweep.holdout_start else ():
        title = f"Holdout: {STATISTICS[name].label}"
        columns.append(figure_column(title, name, records[f"holdout_{name}"].tolist()))
    return {"count": len(rows), "columns": columns}


def _effects(sweep: Sweep) -> list[Part]:
    """On one scale, so that a setting which matters little looks it."""
    rank_by = sweep.plan.rank_by
    reach = [mean for effect in sweep.effects for mean in effect.means.tolist() if defined(mean)]

    def row(label: str, mean: float) -> tuple[str, str, str, float, float]:
        end = mean if defined(mean) else 0.0
        return label, words.figure(rank_by, mean), pieces.tone_of(rank_by, mean), 0.0, end

    return [
        {
            "name": name,
            "share": share,
            "spans": pieces.spans(map(row, labels, means.tolist()), reach),
        }
        for name, share, labels, means, _ in (sweep.effects if reach else ())
    ]


def heat_maps(sweep: Sweep, ranked: Array) -> Part | None:
    """For each pair of axes: the count, mean and best of the ranked settings in each cell."""
    effects = [effect for effect in sweep.effects if len(effect.labels) > 1]
    if len(effects) < 2 or not ranked.any():
        return None
    rank_by = sweep.plan.rank_by
    better, merits = STATISTICS[rank_by].better, sweep.ranking.standing.merit[ranked]
    groups = [effect.groups[ranked].astype(np.int16) for effect in effects]
    pairs = {}
    for down, across in combinations(range(len(effects)), 2):
        height, width = len(effects[down].labels), len(effects[across].labels)
        cells = (groups[down] * width + groups[across]).astype(np.intp)
        counts = np.bincount(cells, minlength=height * width)
        best = np.full(len(counts), -np.inf)
        np.maximum.at(best, cells, merits)
        means = np.bincount(cells, merits, len(counts)) / np.maximum(counts, 1)
        pairs[f"{down},{across}"] = {
            "counts": counts.tolist(),
            **{
                name: figure_column("", rank_by, np.where(counts, better * values, np.nan).tolist())
                for name, values in (("mean", means), ("best", best))
            },
        }
    axes = [{"name": effect.name, "labels": effect.labels} for effect in effects]
    return {"axes": axes, "pairs": pairs, "better": better}


def holdout(sweep: Sweep, ranked: Array) -> Part | None:
    """Each ranked setting's score before the holdout and in it, best first."""
    if not sweep.holdout_start:
        return None
    plan, order = sweep.plan, sweep.ranking.settings
    later = standing(
        plan, *(sweep.measured.column(f"holdout_{n}") for n in (plan.rank_by, "trades"))
    )
    places = np.flatnonzero(
        (ranked & np.isfinite(later.median) & (later.status != DIVERGED))[order]
    )
    if not len(places):
        return None
    before, after = sweep.ranking.standing.median[order[places]], later.median[order[places]]
    varied = np.ptp(before) > 0 and np.ptp(after) > 0
    rows = some_rows(MOST_DOTS, before, after)
    return {
        "total": len(places),
        "drawn": len(rows),
        "correlation": float(np.corrcoef(before, after)[0, 1]) if varied else None,
        "titles": ("In sample", "In the holdout"),
        "noun": "Rank",
        "ringed": 1,
        "numbers": packed(places[rows] + 1),
        "x": packed(before[rows], 5),
        "y": packed(after[rows], 5),
    }


def _against_winner(sweep: Sweep, scores: Array, counted: str) -> Part | None:
    rank_by, score = sweep.plan.rank_by, _score(sweep)
    marks = [mark(f"the winner {words.figure(rank_by, score)}", score)] if defined(score) else []
    return pieces.histogram(scores, (STATISTICS[rank_by].label, counted), marks)


def _shuffled(sweep: Sweep) -> Part | None:
    scores = np.array(sweep.shuffled_scores) * STATISTICS[sweep.plan.rank_by].better
    return _against_winner(sweep, scores, "Searches")
