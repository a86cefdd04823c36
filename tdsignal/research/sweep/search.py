"""Which of a plan's configurations are tried: all, a random few, or those that Optuna suggests."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tdsignal.errors import SettingsError
from tdsignal.research.sweep.plan import Plan
from tdsignal.settings.batch import Axis, Batch

Points = NDArray[np.int32]  # [setting, searched axis]: which of the axis's values
GUIDED_ROUND = 32  # settings suggested together, so that the lanes stay full
REMEMBERED = 400  # the latest trials that guide the next, beside the best of the older ones


def batch_of(plan: Plan, points: Points) -> Batch:
    """Each setting with each of its seeds."""
    picks = dict(zip(plan.searched, points.T.repeat(plan.seeds, axis=1), strict=True))
    picks.setdefault("seed", np.tile(np.arange(plan.seeds, dtype=np.int32), len(points)))
    axes = {name: Axis(axis.values, picks[name]) for name, axis in plan.axes.items()}
    base = plan.settings({name: values[at[0]] for name, (values, at) in axes.items()})
    return Batch(base, axes, len(points) * plan.seeds)


def blind_points(plan: Plan) -> Points:
    """The whole grid, or `trials` different points of it drawn at random."""
    sizes, count = [len(axis.values) for axis in plan.searched.values()], plan.configs // plan.seeds
    rng = np.random.default_rng(plan.search_seed)
    if plan.space >= 2**62:  # too many to number, and to meet one twice
        return rng.integers(0, sizes, (count, len(sizes)), np.int32)
    numbers = np.arange(count) if count == plan.space else rng.choice(plan.space, count, False)
    points = np.empty((count, len(sizes)), np.int32)
    for axis in reversed(range(len(sizes))):
        numbers, points[:, axis] = np.divmod(numbers, sizes[axis])
    return points


def guided_points(plan: Plan, score: Callable[[Points], NDArray[np.float64]]) -> Points:
    """Ask Optuna for a round of points, `score` them (higher is better), and tell it."""
    try:
        import optuna
    except ImportError:
        raise SettingsError('search: optuna needs that extra: pip install ".[optuna]"') from None
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler = optuna.samplers.TPESampler(seed=plan.search_seed)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    spare = list(map(tuple, blind_points(plan).tolist()))
    wanted, tried = len(spare), dict[tuple[int, ...], None]()

    def ask() -> Any:
        trial = study.ask()
        point = tuple(
            trial.suggest_int(name, 0, len(values) - 1)
            if ordered
            else trial.suggest_categorical(name, range(len(values)))
            for name, (values, ordered) in plan.searched.items()
        )
        if point not in tried:
            tried[point] = None
            return trial
        # A repeat would teach nothing, so a random untried point takes its place.
        study.tell(trial, state=optuna.trial.TrialState.FAIL)
        while spare[-1] in tried:
            spare.pop()
        study.enqueue_trial(dict(zip(plan.searched, spare[-1], strict=True)))
        return ask()

    while len(tried) < wanted:
        trials = [ask() for _ in range(min(GUIDED_ROUND, wanted - len(tried)))]
        scores = score(np.array(list(tried)[-len(trials) :], np.int32))
        for trial, value in zip(trials, scores.tolist(), strict=True):
            study.tell(trial, value)
        # Each suggestion looks at every trial, so the cost would grow with their square.
        told = study.get_trials(deepcopy=False, states=[optuna.trial.TrialState.COMPLETE])
        if len(told) > 2 * REMEMBERED:
            best = sorted(told[:-REMEMBERED], key=lambda trial: trial.values)[-REMEMBERED // 4 :]
            study = optuna.create_study(direction="maximize", sampler=sampler)
            study.add_trials([*best, *told[-REMEMBERED:]])
    return np.array(list(tried), np.int32)
