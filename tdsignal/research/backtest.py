"""One configuration in full, with the evidence on whether its result was luck."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdsignal.broker import Ledger, Leg, record, statistics
from tdsignal.errors import SettingsError
from tdsignal.learner.pipeline import Records
from tdsignal.learner.run import Votes, new_journal
from tdsignal.research.engine import vote
from tdsignal.research.luck import Luck, judge
from tdsignal.research.market import Market
from tdsignal.research.variants import Variants, growth_share, later_starts, other_seeds, traded


class Learnt(NamedTuple):
    """What the learner saw on each bar of the market, and its tables after the last."""

    journal: Records  # state, projected, value, td_error, p_buy, p_hold, p_sell
    transitions: NDArray[np.float32]  # [state, next state], counts
    q_v: NDArray[np.float32]  # [state]
    q_sa: NDArray[np.float32]  # [state, action]


class Replay(NamedTuple):
    leg: Leg
    ledger: Ledger
    learnt: Learnt | None  # None, like seeds, where signals replace the learner
    seeds: Votes | None  # which come free, in the pack's spare lanes


@dataclass(frozen=True, eq=False)
class Backtest:
    market: Market
    votes: NDArray[np.float32]  # for each bar of the market, from learn_from on
    ledger: Ledger
    statistics: dict[str, Any]  # None where undefined
    learnt: Learnt | None
    luck: Luck
    variants: dict[str, Variants]  # "seeds", led by the run's own, and "starts", if any


def replay(market: Market) -> Replay:
    """Learn and trade, and no more."""
    votes, learnt, seeds = market.signals, None, None
    if votes is None:
        learnt, seeds = _learn(market)
        votes = seeds.votes[0].copy()  # so that the others' can be freed
    leg = Leg(market.settings, votes, market.start, market.stop)
    return Replay(leg, record(market.tape, [leg]), learnt, seeds)


def run_backtest(market: Market) -> Backtest:
    # The other runs take as long as this one and its tests, so they get a second core.
    with ThreadPoolExecutor(1) as aside:
        others = {"starts": aside.submit(later_starts, market)} if market.signals is None else {}
        leg, ledger, learnt, seeds = replay(market)
        if seeds:
            others = {"seeds": aside.submit(traded, market, seeds), **others}
        figures, luck = statistics_of(market, ledger), judge(market, [leg], ledger)
    variants = {name: runs for name, pending in others.items() if (runs := pending.result())}
    if "starts" in variants:
        luck = replace(luck, start_share=growth_share(figures["return_pct"], variants["starts"]))
    return Backtest(market, leg.votes, ledger, figures, learnt, luck, variants)


def statistics_of(market: Market, ledger: Ledger) -> dict[str, Any]:
    columns = statistics(market.tape, ledger.accounts, ledger.start, ledger.stop)
    return {name: None if np.isnan(c[0]) else c[0].item() for name, c in columns.items()}


def _learn(market: Market) -> tuple[Learnt, Votes]:
    journal = new_journal(market.stop)
    (done,) = vote(market, other_seeds(market), journal)
    if (sound := int(done.healthy_bars[0])) < market.stop:
        raise SettingsError(
            f"The learner diverged at {market.bars.stamp(sound)}, so it is not traded. "
            "Lower learning_rate, or alpha, gamma or trace_decay."
        )
    assert done.critic is not None
    tables = (done.critic["counts"], done.critic["q_v"][..., 0], done.critic["q_sa"][..., 0])
    return Learnt(journal, *tables), done
