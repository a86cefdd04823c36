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
        parts.labelled(fold_lines(run) | words.luck_lines(run.luck)),
        parts.verdict(run.luck.verdict, run.luck.reason),
    )


def _folds(run: WalkForward) -> Group:
    plan, (train, test, anchored) = run.plan, run.scheme
    title = (
        f"{len(run.folds):,} fold{'s' * (len(run.folds) > 1)} of {test}. Each trades the best of "
        f"{plan.configs:,} configurations by {plan.rank_by} over "
        + (f"all the bars before it, {train} at first" if anchored else f"the {train} before it")
    )
    rows = [
        [
            str(number),
            words.moment(run.market.bars.stamp(fold.window.test_start)).split()[0],
            *("-" if fold.chosen is None else words.setting(fold.chosen[n]) for n in plan.axes),
            words.figure(plan.rank_by, fold.train[plan.rank_by]),
            *(words.figure(name, fold.test[name]) for name in ("sharpe", "return_pct", "trades")),
        ]
        for number, fold in enumerate(run.folds, 1)
    ]
    headers = [*plan.axes, f"train_{plan.rank_by}", "test_sharpe", "test_return", "test_trades"]
    table = parts.numbers(
        ["#", "from", *(header.replace("_", "\n") for header in headers)], rows[-LATEST_FOLDS:]
    )
    if len(rows) > LATEST_FOLDS:
        title += f". These are the latest {LATEST_FOLDS}; --out saves them all"
    return Group(parts.text(f"{title}.", "bold"), table)


def fold_lines(run: WalkForward) -> dict[str, str]:
    summary = run.summary()
    lines = {"Folds": f"{summary['profitable_folds']:,} of {summary['folds']:,} made a profit"}
    if idle := summary["idle_folds"]:
        lines["Folds"] += (
            f"; {idle:,} stayed flat, as no setting had a {run.plan.rank_by} and min_trades "
            f"({run.plan.min_trades}) trades in training"
        )
    if run.efficiency_pct is not None:
        lines["Efficiency"] = f"{run.efficiency_pct:,.0f}% of the winners' pace in training"
    if summary["stability_pct"] is not None:
        usual = (f"{s.name} {words.setting(s.usual)} ({s.usual_pct:.0f}%)" for s in run.steadiness)
        lines["Stability"] = f"{summary['stability_pct']:.0f}% of folds kept the setting before"
        lines["Stability"] += f"; most chosen: {', '.join(usual)}" * bool(run.steadiness)
    return lines
