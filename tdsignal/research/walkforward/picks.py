"""Each fold's winner, by the sweep's own ranking of its training window."""

import numpy as np

from tdsignal.learner.pipeline import Records
from tdsignal.research.sweep.plan import Plan
from tdsignal.research.sweep.ranking import rank, standing
from tdsignal.research.sweep.runner import Measured, Runner
from tdsignal.research.sweep.search import Points, batch_of
from tdsignal.research.walkforward.training import Training

SCORES_AT_ONCE = 4_000_000  # configurations times folds, so that memory stays bounded
# `point` is a row of the search's points, and `seed` a place among its seeds.
PICK = np.dtype([("merit", np.float64), ("point", np.int64), ("seed", np.int64)])


def pick_winners(plan: Plan, points: Points, training: Training, runner: Runner) -> Records:
    """A PICK for each fold. Its merit is -inf where no setting qualified."""
    best = _no_picks(len(training.windows))
    step = max(SCORES_AT_ONCE // (len(best) * plan.seeds), 1)
    for first in range(0, len(points), step):
        some, key = points[first : first + step], f"from {first}"
        picks = runner.store.get(key)
        if picks is None:
            picks = _winners(plan, runner.run(key, batch_of(plan, some), training), len(best))
            runner.store.put(key, picks, replaces=f"{key}/*")
        else:
            runner.progress(len(some) * plan.seeds, True)
        better = picks["merit"] > best["merit"]  # of equals, the first in the search wins
        best[better] = picks[better]
        best["point"][better] += first
    return best


def _no_picks(folds: int) -> Records:
    picks = np.zeros(folds, PICK)
    picks["merit"] = -np.inf
    return picks


def _winners(plan: Plan, measured: Measured, folds: int) -> Records:
    picks = _no_picks(folds)
    records, place = measured
    for fold in range(folds):
        scores = np.empty(len(place), [(plan.rank_by, np.float64), ("trades", np.float64)])
        for name in (plan.rank_by, "trades"):
            scores[name] = records[name][place, fold]
        merits = standing(plan, scores[plan.rank_by], scores["trades"]).merit
        point = int(merits.argmax())
        seeds = Measured(scores, point * plan.seeds + np.arange(plan.seeds))
        picks[fold] = merits[point], point, rank(plan, seeds).rows[0]
    return picks
