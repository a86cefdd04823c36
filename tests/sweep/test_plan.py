from pathlib import Path

import numpy as np
import pytest

from tdsignal import SettingsError
from tdsignal.api.searching import read_plan
from tdsignal.research.sweep import search
from tdsignal.settings import plain


def plan(text, **flags):
    Path("s.yaml").write_text(text)
    return read_plan("s.yaml", None, flags)[0]


@pytest.mark.parametrize(
    ("line", "values"),
    [
        ("policy: [on, off, ON]", ["on", "off"]),
        ("seed: {from: 0, to: 3}", [0, 1, 2, 3]),
        ("scale: {from: 2, to: 9, step: 3}", [2, 5, 8]),
        ("scale: {from: 2, to: 4, steps: 9}", [2, 3, 4]),
        ("gamma: {from: 0.1, to: 0.3, step: 0.1}", [0.1, 0.2, 0.3]),
        ("alpha: {from: 4e-4, to: 0.04, steps: 3, log: true}", [0.0004, 0.004, 0.04]),
        ("stop_loss: {from: 0, to: 1%, step: 0.5%}", [None, "0.5%", "1%"]),
        ("entry_offset: {from: -1atr, to: 1atr, steps: 3}", ["-1atr", 0, "1atr"]),
        ("hidden: {from: 4, to: 16, steps: 3, log: yes}", ["4", "8", "16"]),
        ("take_profit: [none, 20]", [None, 20]),
        ("tf: H4", ["4h"]),
    ],
)
def test_the_values_of_an_axis(line, values):
    (axis,) = plan(f"sweep:\n  {line}").axes.values()
    assert [plain(value) for value in axis.values] == values


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sweep:\n  seed: [1]\n  aplha: [0.1]", "line 3: .* Did you mean alpha"),
        ("sweep:\n  alpha: []", "line 2: alpha has no values"),
        ("sweep:\n  seed: {from: 5, to: 1}", "line 2: .* is empty"),
        ("sweep:\n  alpha: {from: 0.1, to: 0.2}", "needs step or steps"),
        ("sweep:\n  alpha: {from: 0.1, to: 0.2, step: 0}", "step must be"),
        ("sweep:\n  alpha: {from: 0.1, to: 3, steps: 2}", "alpha must be"),
        ("sweep:\n  gamma: {from: 0, to: 1, steps: 3, log: true}", "start above 0"),
        ("sweep:\n  gamma: {from: 0, to: 1, step: 1e-19}", "over 1,000,000 values"),
        ("sweep:\n  stop_loss: {from: 1%, to: 50, steps: 2}", "mixes units"),
        ("sweep:\n  policy: {from: on, to: off}", "needs numbers"),
        ("sweep:\n  seed: [1]\n  seed: [2]", "line 3: seed is a duplicate"),
        (
            "sweep:\n  seed: {from: 1, to: 9000}\n  scale: {from: 2, to: 9000}",
            "limit is 10,000,000",
        ),
        ("sweep:\n  lots: [1]\n  risk_pct: [1]", "exclude each other"),
        ("risk_pct: 1\nsweep:\n  stop_loss: [10, none]", "set stop_loss"),
        ("rank_by: sharp\nsweep: {seed: [1]}", "line 1: .* Did you mean sharpe"),
        ("search: random\nsweep: {seed: [1]}", "needs trials"),
        ("holdout: 25\nsweep: {seed: [1]}", "holdout must be"),
        ("seed: 1", "nothing to sweep"),
    ],
)
def test_bad_plans_are_refused_at_once(text, message):
    with pytest.raises(SettingsError, match=message):
        plan(text)


def test_a_flag_pins_a_swept_setting():
    pinned = plan("sweep:\n  scale: [3, 4]\n  lots: [1, 2]\n  seed: [0, 1]", scale=7, margin_pct=5)
    assert list(pinned.axes) == ["seed"]
    assert (pinned.settings({}).scale, pinned.settings({}).margin_pct) == (7, 5)


def test_a_guided_search_that_forgets_old_trials_still_closes_in(monkeypatch):
    monkeypatch.setattr(search, "REMEMBERED", 64)
    axes = {name: {"from": 0, "to": 1} for name in ("gamma", "caution")}
    plan = read_plan(None, None, {"sweep": axes, "search": "optuna", "trials": 224})[0]
    points = search.guided_points(plan, lambda some: -np.abs(some - 700.0).sum(axis=1))
    assert len(np.unique(points, axis=0)) == 224
    assert np.median(np.abs(points[-32:] - 700)) < 120  # at random it is 250
