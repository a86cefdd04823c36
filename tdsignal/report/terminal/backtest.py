"""A backtest at a glance."""

from rich.console import Group

from tdsignal.learner.states import ACTIONS, state_in_words
from tdsignal.report import words
from tdsignal.report.terminal import parts
from tdsignal.research.backtest import Backtest


def view(run: Backtest) -> Group:
    market = run.market
    evidence = words.luck_lines(run.luck)
    if run.variants:
        evidence = {"Range": "; ".join(words.variant_ranges(run.variants))} | evidence
    return parts.paragraphs(
        Group(
            parts.text(words.headline(market, market.start), "bold"),
            parts.labelled(words.conditions(market, market.start, run.statistics)),
        ),
        parts.cautions(words.warnings(market, run.statistics)),
        parts.figures(run.statistics),
        parts.EquityPlot(run.ledger.equity, run.ledger.deposit),
        parts.labelled(evidence | {"Signal": _latest(run)}),
        parts.verdict(run.luck.verdict, run.luck.reason),
    )


def _latest(run: Backtest) -> str:
    vote = run.votes[-1]
    action = ACTIONS[1 - int(vote > 0) + int(vote < 0)] + f" (vote {vote:+.0f})" * bool(vote)
    state = f", a {state_in_words(run.learnt.journal['state'][-1])}" if run.learnt else ""
    return f"{action} on the bar of {words.moment(run.market.bars.stamp(-1))}{state}"
