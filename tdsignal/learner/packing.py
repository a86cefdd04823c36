"""Configurations into records: LANES to a pack, with one critic for each run of like lanes."""

from collections.abc import Callable
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdsignal.jit.records import allocate
from tdsignal.jit.width import LANES
from tdsignal.learner import layout
from tdsignal.learner.pipeline import Records, Scratch
from tdsignal.learner.states import NO_STATE
from tdsignal.market.bars import Bars
from tdsignal.settings import SPECS, Settings
from tdsignal.settings.batch import Batch, Rows


class Packed(NamedTuple):
    design: Records
    packs: Records
    critics: Records
    scratch: Scratch
    critic_rows: Rows  # a row of the batch that each critic serves


def _number(name: str) -> Callable[[Any], Any]:
    """How a setting's value goes into a record: a choice by its number, and None as 0."""
    choices = SPECS[name].kind.choices
    return choices.index if choices else lambda value: value or 0


def _stream(seeds: NDArray[np.uint64], purpose: int) -> NDArray[np.uint32]:
    """Unrelated, non-zero starts for xorshift from neighbouring seeds: SplitMix64's mixer."""
    word = (2 * seeds + np.uint64(purpose + 1)) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        word = (word ^ (word >> np.uint64(shift))) * np.uint64(factor)
    return np.maximum(word >> np.uint64(32), 1).astype(np.uint32)


def _design(settings: Settings) -> Records:
    design, article = allocate(1, layout.DESIGN), settings.preset == "article"
    for name in ("preset", "activation") if article else ("preset", "activation", "head", "label"):
        design[name] = _number(name)(getattr(settings, name))
    sizes = [int(size) for size in settings.hidden.split("x")]
    design["networks"] = 2 if article else settings.head == "network"
    design["layers"], design["units"] = len(sizes), sum(sizes)
    design["links"] = sum(a * b for a, b in pairwise(sizes))
    design["layer_starts"][0, 1 : len(sizes) + 1] = list(accumulate(sizes))
    return design


def _scratch(design: Records, critics: Records) -> Scratch:
    networks, slots = max(design["networks"].item(), 1), min(len(critics), LANES)
    return (
        allocate(2 * layout.BLOCK, layout.LESSON),
        allocate(networks, layout.OUTPUT),
        allocate(networks * design["units"].item(), layout.UNIT),
        allocate(networks * design["links"].item(), layout.LINK),
        allocate(slots * design["steps_kept"].item(), layout.STEP),
        np.zeros((slots, critics["markov_window"].max() + 2), np.int8),
    )


def pack(batch: Batch, kinds: Rows, bars: Bars) -> Packed:
    """Pack rows that agree on PACK_SETTINGS. Neighbours of one kind share a critic."""
    count = -(-batch.size // LANES)
    rows = np.minimum(np.arange(count * LANES), batch.size - 1).reshape(count, LANES)
    opens = np.diff(kinds[rows], prepend=-1) != 0
    owner = np.nonzero(opens)[0]
    critic_of_lane = np.cumsum(opens).reshape(count, LANES) - 1
    served = batch.take(rows[opens])

    critics = allocate(len(owner), layout.CRITIC)
    critics["mine"] = critic_of_lane[owner] == np.arange(len(owner))[:, None]
    critics["state"] = NO_STATE
    for name in layout.LANE_SETTINGS:
        critics[name] = batch.column(name, _number(name))[rows[owner]]
    for name in set(layout.CRITIC_SETTINGS) - {"learn_from"}:
        critics[name] = served.column(name, _number(name))
    critics["learn_from"] = served.column("learn_from", lambda t: bars.first_from(t) if t else 0)
    critics["memory"] = 2 / np.maximum(critics["alpha"], 1e-30)
    critics["root_scale"] = np.sqrt(critics["scale"])
    critics["markov_window"] = np.minimum(critics["markov_window"], len(bars))

    settings = batch.settings(0)
    if settings.preset == "article":
        critics["markov_window"] = critics["scale"] - 1
        critics["off_policy"] = served.column("policy", _number("policy"))

    seeds = batch.column("seed", int, np.uint64)
    critics["draw"] = _stream(seeds, 1)[rows[owner]]
    packs = allocate(count, layout.PACK)
    packs["draw"], packs["healthy"] = _stream(seeds, 0)[rows], 1
    packs["first_critic"], packs["end_critic"] = critic_of_lane[:, 0], critic_of_lane[:, -1] + 1

    design = _design(settings)
    design["steps_kept"] = max(critics["n_steps"].max(), critics["episode_bars"].max())
    return Packed(design, packs, critics, _scratch(design, critics), rows[opens])
