"""A walk-forward at a glance: its folds, the joined run, and the verdict."""

from rich.console import Group

from tdsignal.report import words
from tdsignal.report.terminal import parts
from tdsignal.research.walkforward.result import WalkForward

LATEST_FOLDS = 40


def view(run: WalkForward) -> Group:
    market, ledger = run.market, run.ledger
    conditions = words.conditions(market, ledger.start, run.statistics)
    conditions["Orders"] += ", in the latest fold"
    return parts.paragraphs(
        _folds(run),
        Group(
            parts.text(f"Out of sample: {words.headline(market, ledger.start)}", "bold"),
            parts.labelled(conditions),
        ),
        parts.cautions(words.warnings(market, run.statistics)),
        parts.figures(run.statistics),
        parts.EquityPlot(ledger.equity, ledger.deposit),
        parts.labelled(words.fold_lines(run) | words.luck_lines(run.luck)),
        parts.verdict(run.luck.verdict, run.luck.reason),
    )


def _folds(run: WalkForward) -> Group:
    """A setting that never changed gets no column, as the line on stability gives it."""
    rank_by, varied = run.plan.rank_by, [s.name for s in run.steadiness if s.changes]
    rows = [
        [
            str(number),
            words.moment(run.market.bars.stamp(fold.window.test_start)).split()[0],
            *("-" if fold.chosen is None else words.setting(fold.chosen[name]) for name in varied),
            words.figure(rank_by, fold.train[rank_by]),
            *(words.figure(name, fold.test[name]) for name in ("sharpe", "return_pct", "trades")),
        ]
        for number, fold in enumerate(run.folds, 1)
    ]
    headers = [*varied, f"train_{rank_by}", "test_sharpe", "test_return", "test_trades"]
    table = parts.numbers(
        ["#", "from", *(header.replace("_", "\n") for header in headers)], rows[-LATEST_FOLDS:]
    )
    title = words.scheme_line(run)
    if len(rows) > LATEST_FOLDS:
        title += f" These are the latest {LATEST_FOLDS}; --out saves them all."
    return Group(parts.text(title, "bold"), table)
