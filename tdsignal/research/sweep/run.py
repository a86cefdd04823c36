"""A whole sweep: search, rank, repeat on shuffled bars, and judge the winner."""

import logging
from dataclasses import dataclass

import numpy as np

from tdsignal.errors import SettingsError
from tdsignal.research.backtest import Backtest, run_backtest
from tdsignal.research.luck import (
    FEWEST_PERMUTATIONS,
    Overfitting,
    SearchLuck,
    judge_search,
    overfitting,
)
from tdsignal.research.market import Supplied
from tdsignal.research.sweep.holdout import holdout_rows
from tdsignal.research.sweep.markets import open_markets
from tdsignal.research.sweep.measure import HEADLINE, Figures, Shuffles
from tdsignal.research.sweep.plan import Plan
from tdsignal.research.sweep.ranking import RANKED, Effect, Ranking, effects, rank, standing
from tdsignal.research.sweep.runner import Measured, Runner, Running, open_runner
from tdsignal.research.sweep.search import Points, batch_of, blind_points, guided_points
from tdsignal.settings.batch import Batch


@dataclass(frozen=True, eq=False)
class Sweep:
    plan: Plan
    batch: Batch  # every row, with a setting's seeds side by side
    measured: Measured  # the statistics in `names`, and `holdout_` ones if there is a holdout
    names: tuple[str, ...]
    ranking: Ranking
    effects: list[Effect]
    best: Backtest  # the best setting's median seed, up to the holdout
    holdout_start: str | None
    luck: SearchLuck
    overfitting: Overfitting
    shuffled_scores: list[float]  # the best merit of each search on shuffled bars


def run_sweep(plan: Plan, supplied: Supplied, running: Running, permutations: int = 0) -> Sweep:
    if 0 < permutations < FEWEST_PERMUTATIONS:
        raise SettingsError(
            f"Use {FEWEST_PERMUTATIONS} permutations or more: fewer cannot show p = 0.05."
        )
    markets = open_markets(plan, supplied)
    cuts = holdout_rows(markets.opened, plan.holdout)
    names = tuple(dict.fromkeys((*HEADLINE, plan.rank_by)))
    with open_runner(plan, markets, running, "sweep", Shuffles(cuts, plan.search_seed)) as runner:
        batch, measured = _search(plan, runner, Figures(names, cuts), 0)
        narrow = Figures(tuple(dict.fromkeys(("trades", plan.rank_by))), cuts, in_full=False)
        scores = [_shuffled_score(plan, runner, narrow, n + 1) for n in range(permutations)]

    ranking = rank(plan, measured)
    row, setting = int(ranking.rows[0]), ranking.settings[0]
    if ranking.standing.status[setting] != RANKED:
        logging.getLogger("tdsignal").warning(
            f"No setting has both a {plan.rank_by} and min_trades ({plan.min_trades}) trades."
        )
    number = int(markets.numbers(batch.take(slice(row, row + 1)))[0])
    market, cut = markets.opened[number], cuts[number]
    best = run_backtest(market.narrowed(plan.settings(batch.values(row)), cut))

    held_out = cut < market.stop
    # A learner that diverged in the holdout has not confirmed anything.
    holdout_return = _holdout_return(measured, row) if held_out else None
    trials = len(np.unique(measured.records["fingerprint"][~np.isnan(measured.records["trades"])]))
    luck = judge_search(best.luck, trials, holdout_return, ranking.standing.merit[setting], scores)
    return Sweep(
        plan,
        batch,
        measured,
        names,
        ranking,
        effects(plan, batch, ranking.standing),
        best,
        market.bars.stamp(cut) if held_out else None,
        luck,
        _overfitting(plan, measured, ranking),
        scores,
    )


def _holdout_return(measured: Measured, row: int) -> float:
    return float(np.nan_to_num(measured.records["holdout_return_pct"][measured.place[row]]))


def _merits(plan: Plan, measured: Measured) -> np.typing.NDArray[np.float64]:
    return standing(plan, measured.column(plan.rank_by), measured.column("trades")).merit


def _search(
    plan: Plan, runner: Runner, figures: Figures, permutation: int
) -> tuple[Batch, Measured]:
    rounds: list[Measured] = []

    def measure(points: Points) -> Measured:
        key = f"{permutation}/{len(rounds)}"
        rounds.append(runner.run(key, batch_of(plan, points), figures, permutation))
        return rounds[-1]

    if plan.search != "optuna":
        points = blind_points(plan)
        measured = measure(points)
        return batch_of(plan, points), measured
    points = guided_points(plan, lambda points: _merits(plan, measure(points)))
    records = np.concatenate([some.records[some.place] for some in rounds])
    return batch_of(plan, points), Measured(records, np.arange(len(records)))


def _shuffled_score(plan: Plan, runner: Runner, figures: Figures, permutation: int) -> float:
    key = f"score/{permutation}"
    if (score := runner.store.get(key)) is not None:
        runner.progress(plan.configs, True)
    else:
        score = _merits(plan, _search(plan, runner, figures, permutation)[1]).max(keepdims=True)
        runner.store.put(key, score, replaces=f"{permutation}/*")
    return float(score[0])


def _overfitting(plan: Plan, measured: Measured, ranking: Ranking) -> Overfitting:
    """Among the settings that could have won, with seeds pooled."""
    places = measured.place.reshape(-1, plan.seeds)[ranking.standing.status == RANKED]
    places = places[np.unique(places[:, 0], return_index=True)[1]]
    returns, squares = (
        measured.records[f"block_{name}"][places].mean(axis=1) for name in ("returns", "squares")
    )
    return overfitting(returns, squares)
