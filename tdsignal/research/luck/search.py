"""Does the winner of a search beat the winner that luck would have found?"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt
from typing import Any

from tdsignal.research.luck.permutation import permutation_p_value
from tdsignal.research.luck.sharpe import NORMAL, deflated_sharpe, expected_best
from tdsignal.research.luck.verdict import FEWEST_TRADES, TIMING_LEVEL, Luck, Verdict, p_text

SIGNIFICANCE = 0.05


@dataclass(frozen=True, eq=False)
class SearchLuck:
    best: Luck  # the winner, judged as if it had been the only trial
    trials: int
    deflated_sharpe: float | None
    luck_sharpe: float | None  # the annual Sharpe ratio expected of the best of worthless trials
    search_shift_p_value: float | None  # that any of the trials is timed this well by luck
    holdout_return_pct: float | None
    permutations: int
    permutation_p_value: float | None

    @property
    def verdict(self) -> Verdict:
        return "edge" if self.objection is None else self.best.short_of_edge

    @property
    def reason(self) -> str:
        if self.objection:
            return self.objection
        confirmed = ["the same positions at other times", f"{self._best_of} by luck"]
        confirmed += ["the same search on shuffled bars"] if self.permutations else []
        return (
            f"The best setting pays after costs, with {self.best.interval}"
            f"{'' if self.holdout_return_pct is None else ', and profits in the holdout'}. "
            f"It beats {', '.join(confirmed[:-1])} and {confirmed[-1]}."
        )

    @property
    def _best_of(self) -> str:
        return f"the best of {self.trials:,} trial{'s' * (self.trials != 1)}"

    @property
    def objection(self) -> str | None:
        """The first test that the winner fails."""
        best = self.best
        # Of a winner's faults, the one to name is that a search this wide would find it anyway.
        flattered = self.trials > 1 and best.trades >= FEWEST_TRADES and not best.wiped_out
        if best.objection and not (flattered and best.short_of_edge == "inconclusive"):
            return best.objection
        assert self.deflated_sharpe is not None
        pays = f"The best setting has {best.interval}"
        if self.deflated_sharpe < 1 - SIGNIFICANCE:
            return (
                f"{pays}, but {self._best_of} reaches about {self.luck_sharpe:.2f} by luck alone. "
                f"Its deflated Sharpe ratio is {self.deflated_sharpe:.3f}, and an edge needs "
                f"{1 - SIGNIFICANCE}."
            )
        if best.objection:
            return best.objection
        assert self.search_shift_p_value is not None
        if self.search_shift_p_value >= TIMING_LEVEL:
            return (
                f"{pays}, but {self._best_of} can be timed as well by luck "
                f"({p_text(self.search_shift_p_value)}). The profit may be the market's drift."
            )
        if self.holdout_return_pct is not None and self.holdout_return_pct <= 0:
            return f"{pays}, but it returned {self.holdout_return_pct:.2f}% in the holdout."
        if self.permutation_p_value is not None and self.permutation_p_value > SIGNIFICANCE:
            return (
                f"{pays}, but the same search finds as good a result on shuffled bars "
                f"({p_text(self.permutation_p_value)})."
            )
        return None

    def summary(self) -> dict[str, Any]:
        """Flat and ready for JSON: the winner's figures, under the search's verdict."""
        own = {name: value for name, value in vars(self).items() if name != "best"}
        return self.best.summary() | {"verdict": self.verdict, "reason": self.reason} | own


def judge_search(
    best: Luck,
    trials: int,
    holdout_return_pct: float | None = None,
    score: float | None = None,
    shuffled_scores: Sequence[float] = (),
) -> SearchLuck:
    """`best` is the winning row up to the holdout, and `trials` the distinct rows that it beat.

    `score` is what the search ranked it by, with higher better, and `shuffled_scores` the same
    for the winner of each search on shuffled bars.
    """
    deflated = luck_sharpe = shift_p_value = permuted = None
    if best.moments is not None:
        sharpe, periods, skew, kurtosis = best.moments
        deflated = deflated_sharpe(sharpe, periods, trials, skew, kurtosis)
        luck_sharpe = expected_best(trials, best.bars_per_year / periods)
        if best.timing_sharpe is not None:
            # In a drifting market every long trial pays, and the search picks the luckiest timing.
            timing = best.timing_sharpe * sqrt(periods / best.bars_per_year)
            shift_p_value = 1 - NORMAL.cdf(timing) ** trials
    if score is not None and len(shuffled_scores):
        permuted = permutation_p_value(score, shuffled_scores)
    return SearchLuck(
        best,
        trials,
        deflated,
        luck_sharpe,
        shift_p_value,
        holdout_return_pct,
        len(shuffled_scores),
        permuted,
    )
