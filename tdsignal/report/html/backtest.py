"""The page of a backtest."""

from tdsignal.report.html.about import about
from tdsignal.report.html.account import account
from tdsignal.report.html.curves import bands
from tdsignal.report.html.evidence import checks, evidence
from tdsignal.report.html.learner import learner
from tdsignal.report.html.page import render
from tdsignal.report.html.pieces import Part
from tdsignal.research.backtest import Backtest


def backtest_page(run: Backtest) -> str:
    return render("backtest", luck=run.luck, checks=checks(run.luck), **backtest_parts(run))


def backtest_parts(run: Backtest) -> Part:
    return {
        "about": about(run.market, run.market.start, run.statistics, by_fold=()),
        "account": account(run.ledger, run.statistics),
        "overlays": {"bands": bands(run), "folds": []},
        "evidence": evidence(run.luck, run.statistics["sharpe"], run.variants),
        "learner": learner(run),
    }
