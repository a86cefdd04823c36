"""What the learner learnt: its grid, its Markov matrix, and how often its calls were right."""

from math import sqrt
from typing import NamedTuple

import numpy as np

from tdsignal.learner.states import ACTIONS, BUY, HOLD, MOVES, SELL, STATES, state_in_words
from tdsignal.report.html.arrays import Array, Groups, packed
from tdsignal.report.html.pieces import Part, tone
from tdsignal.research.backtest import Backtest, Learnt

LARGEST_DRAWN = 1e12  # a table on its way to diverging holds values that no axis can show


class HitRate(NamedTuple):
    label: str
    calls: int
    hit_pct: float
    base_pct: float

    @property
    def margin_pct(self) -> float:
        """By chance, 95% of hit rates lie this near the base rate."""
        return 1.96 * sqrt(self.base_pct * (100 - self.base_pct) / self.calls)

    @property
    def reach_pct(self) -> float:
        """How far from the base rate a chart must go to show this one."""
        return max(abs(self.hit_pct - self.base_pct), 2 * self.margin_pct, 1.0)


def learner(run: Backtest) -> Part | None:
    if run.learnt is None:
        return None
    journal, start = run.learnt.journal, run.market.start
    states, projected = (np.ascontiguousarray(journal[name]) for name in ("state", "projected"))
    # The article's listing values, and acts on, the state that it projects.
    article = run.market.settings.preset == "article"
    acted_on = projected if article else states
    return {
        "article": article,
        "moves": MOVES,
        "states": grid(run.learnt, acted_on, run.votes),
        "markov": markov(run.learnt.transitions),
        "transitions": int(run.learnt.transitions.sum()),
        "hit_rates": hit_rates(run.votes[start:], run.market.bars.close[start:]),
        "projection": projection(states[start:], projected[start:]),
        "series": _series(journal[start:], acted_on[start:]),
    }


def grid(learnt: Learnt, states: Array, votes: Array) -> list[Part]:
    actions = np.int16(HOLD) + (votes < 0) - (votes > 0)
    # Bars before the learner begins have state -1, and fall in a first row that is dropped.
    calls = np.bincount((states + 1) * 3 + actions, minlength=3 * STATES + 3).reshape(-1, 3)[1:]
    strongest, backwards = np.abs(learnt.q_v).max() or 1.0, states[::-1].copy()
    cells = []
    for state, (counts, value) in enumerate(zip(calls, learnt.q_v.tolist(), strict=True)):
        visits = int(counts.sum())
        latest = actions[-1 - np.argmax(backwards == state)]
        cells.append(
            {
                "name": state_in_words(state),
                "visits": visits,
                "share": visits / max(calls.sum(), 1),
                "value": value,
                "tone": tone(value),
                "shade": abs(value) / strongest,
                "action": ACTIONS[latest] if visits else None,
                "calls": dict(zip(ACTIONS, counts / max(visits, 1), strict=True)),
                "worths": dict(zip(ACTIONS, learnt.q_sa[state].tolist(), strict=True)),
            }
        )
    return cells


def markov(transitions: Array) -> list[list[Part]]:
    odds = transitions / np.maximum(transitions.sum(axis=1, keepdims=True), 1)
    shades = odds / (odds.max() or 1)
    return [
        [{"count": int(n), "odds": p, "shade": shade} for n, p, shade in zip(*row, strict=True)]
        for row in zip(transitions.tolist(), odds.tolist(), shades.tolist(), strict=True)
    ]


def hit_rates(votes: Array, close: Array) -> list[HitRate]:
    """Calls against the next close. Bars that close unchanged count for neither side."""
    rose, fell, calls = close[1:] > close[:-1], close[1:] < close[:-1], votes[:-1]
    moved, found = rose | fell, []
    for action, called, right in ((BUY, calls > 0, rose), (SELL, calls < 0, fell)):
        if count := int(np.count_nonzero(called & moved)):
            hits = np.count_nonzero(called & right) / count
            base = np.count_nonzero(right) / np.count_nonzero(moved)
            found.append(HitRate(f"{ACTIONS[action].title()} calls", count, 100 * hits, 100 * base))
    if len(found) == 2:
        weights = [rate.calls for rate in found]
        hit_pct, base_pct = np.average([rate[2:] for rate in found], 0, weights).tolist()
        found.append(HitRate("All calls", sum(weights), hit_pct, base_pct))
    return found


def projection(states: Array, projected: Array) -> HitRate | None:
    """The projected next state, against always naming the commonest."""
    begun = projected[:-1] >= 0
    if not len(came := states[1:][begun]):
        return None
    hits = np.count_nonzero(came == projected[:-1][begun])
    commonest = int(np.bincount(came).max())
    return HitRate("Next state", len(came), 100 * hits / len(came), 100 * commonest / len(came))


def _series(journal: Array, states: Array) -> Part:
    groups = Groups(len(journal))
    values = groups.last(journal["value"]).clip(-LARGEST_DRAWN, LARGEST_DRAWN)
    errors = np.clip(journal["td_error"], -LARGEST_DRAWN, LARGEST_DRAWN)
    return {
        "names": [state_in_words(state) for state in range(STATES)],
        "state": packed(groups.last(states)),
        "value": packed(values, 4),
        "error": groups.curve(errors, 3),
        "buy": packed(groups.mean(journal["p_buy"]), 2),
        "sell": packed(groups.mean(journal["p_sell"]), 2),
    }
