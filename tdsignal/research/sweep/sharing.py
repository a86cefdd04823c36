"""Find the configurations that cannot differ, so that each result is computed once."""

from typing import Any

import numpy as np

from tdsignal.learner.relevance import DECIDING_SETTINGS, LEARNER_SETTINGS, without_effect
from tdsignal.research.engine import VOTE_SETTINGS
from tdsignal.settings import SPECS
from tdsignal.settings.batch import Axis, Batch, Rows

THRESHOLDS = ("threshold_open", "threshold_close")


def distinct(batch: Batch, own_signals: bool) -> tuple[Rows, Rows]:
    """One market's distinct rows, in the order that packs best, and which each row equals."""
    picks: dict[str, Any] = {name: axis.picks.copy() for name, axis in batch.axes.items()}
    for rows in batch.groups(DECIDING_SETTINGS):
        idle = LEARNER_SETTINGS if own_signals else without_effect(batch.settings(rows[0]))
        for name in picks.keys() & idle:
            picks[name][rows] = 0
    if "expiration" in picks:
        picks["expiration"][batch.column("entry_offset", lambda offset: offset.value == 0)] = 0
    if own_signals or batch.base.preset == "article":
        # Votes are 0 or 100 strong, so every threshold above 0 acts alike.
        for name in picks.keys() & THRESHOLDS:
            picks[name] = batch.column(name, lambda threshold: threshold > 0, np.int32)
    axes = {name: Axis(axis.values, picks[name]) for name, axis in batch.axes.items()}
    order = dict.fromkeys((*VOTE_SETTINGS, *SPECS))
    return Batch(batch.base, axes, batch.size).classes(order)
