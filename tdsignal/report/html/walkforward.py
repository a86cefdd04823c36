"""The page of a walk-forward."""

import numpy as np

from tdsignal.broker import STATISTICS
from tdsignal.report import words
from tdsignal.report.html.about import about
from tdsignal.report.html.account import account
from tdsignal.report.html.arrays import packed
from tdsignal.report.html.evidence import checks, evidence
from tdsignal.report.html.page import render
from tdsignal.report.html.pieces import Part, Span, figure_column, spans, text_column, tone
from tdsignal.research.walkforward.result import WalkForward

TICKS = 5


def walkforward_page(result: WalkForward) -> str:
    market, ledger = result.market, result.ledger
    tested = [[row - ledger.start for row in fold.window[1:]] for fold in result.folds]
    folds = {
        "scheme": words.scheme_line(result),
        "lines": words.fold_lines(result),
        "timeline": timeline(result),
        "table": _table(result) | {"stretches": tested},
        "steadiness": _steadiness(result),
        "carried": _carried(result),
    }
    return render(
        "walkforward",
        luck=result.luck,
        checks=checks(result.luck),
        folds=folds,
        about=about(market, ledger.start, result.statistics, by_fold=result.plan.axes),
        account=account(ledger, result.statistics),
        overlays={"bands": {"step": 1, "ranges": []}, "folds": tested},
        evidence=evidence(result.luck, result.statistics["sharpe"], {}),
        learner=None,
    )


def _day(result: WalkForward, row: int) -> str:
    return result.market.bars.stamp(row)[:10]


def timeline(result: WalkForward) -> Part:
    """Each fold's windows, in percent of the bars that the folds cover."""
    first, stop = result.folds[0].window.train_start, result.folds[-1].window.test_stop
    rows = []
    for window, chosen, _, test in result.folds:
        begins, turns, ends = (100 * (row - first) / (stop - first) for row in window)
        rows.append(
            {
                "before": round(begins, 3),
                "train": round(turns - begins, 3),
                "test": round(ends - turns, 3),
                "text": words.figure("return_pct", test["return_pct"]) if chosen else "flat",
                "tone": tone(test["return_pct"]) if chosen else "",
                "title": f"Trained from {_day(result, window.train_start)}, traded from "
                f"{_day(result, window.test_start)} to {_day(result, window.test_stop - 1)}",
            }
        )
    ticks = np.linspace(first, stop - 1, TICKS).astype(int).tolist()
    return {"rows": rows, "ticks": [_day(result, row) for row in ticks]}


def _table(result: WalkForward) -> Part:
    plan, folds = result.plan, result.folds
    numbers = list(range(1, len(folds) + 1))
    starts = [words.moment(result.market.bars.stamp(fold.window.test_start)) for fold in folds]
    columns = [text_column("#", list(map(str, numbers)), numbers)]
    columns.append(text_column("Traded from", starts, numbers))
    for name, (values, _) in plan.axes.items():
        places = {value: place for place, value in enumerate(values)}
        texts = [words.setting(fold.chosen[name]) if fold.chosen else "-" for fold in folds]
        order = [places[fold.chosen[name]] if fold.chosen else None for fold in folds]
        columns.append(text_column(name, texts, order) | {"setting": True})
    shown = [("train", plan.rank_by), *(("test", n) for n in ("sharpe", "return_pct", "trades"))]
    for window, name in shown:
        title = f"{window.title()}: {STATISTICS[name].label}"
        columns.append(figure_column(title, name, [getattr(fold, window)[name] for fold in folds]))
    return {"count": len(folds), "columns": columns}


def _steadiness(result: WalkForward) -> list[Span]:
    rows = [
        (f"{name} = {words.setting(usual)}", f"{share:.0f}%", "", 0.0, share)
        for name, usual, share, _ in result.steadiness
    ]
    return spans(rows, reach=[100.0])


def _carried(result: WalkForward) -> Part | None:
    """Each winner's Sharpe ratio in training, and then in its test."""
    sharpes = np.array(
        [(fold.train["sharpe"], fold.test["sharpe"]) for fold in result.folds], float
    )
    if not len(rows := np.flatnonzero(np.isfinite(sharpes).all(axis=1))):
        return None
    return {
        "titles": ("Sharpe in training", "Sharpe in the test"),
        "noun": "Fold",
        "numbers": packed(rows + 1),
        "x": packed(sharpes[rows, 0], 2),
        "y": packed(sharpes[rows, 1], 2),
    }
